"""Say why a finished study cannot give a job its scores, by comparing the descriptions of their fits."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from fewlabel.core.protocol.scores import CONSTANT
from fewlabel.study.hub_models import moved_models
from fewlabel.study.keys import JobDescription, MethodDescription
from fewlabel.study.reuse import FinishedJob, FinishedStudy

# This many datasets or methods are named in one sentence. The others are counted.
MAX_NAMES = 4

# A sentence with `{}` in the place of names, and one such name.
Reason = tuple[str, str]


def explain_reuse(study: FinishedStudy, n_spared: int, others: Sequence[tuple[JobDescription, bool]]) -> list[str]:
    """Say how many jobs a study spares, and what keeps it from sparing the `others`.

    Each of those comes with whether its experiment keeps its predictions.
    """
    if not study.has_keys:
        return [f"{study.folder} spares no fit: an earlier version of fewlabel wrote it, so the code differs."]

    names_by_sentence: dict[str, dict[str, None]] = defaultdict(dict)
    for description, keeps_predictions in others:
        for sentence, name in _reasons(study, description, keeps_predictions):
            names_by_sentence[sentence][name] = None

    lines = [f"{study.folder} spares {n_spared} of this study's {n_spared + len(others)} fit jobs."]
    if others:
        lines[0] += " The others take from it each fit that is the same, and:"
    for sentence, names in names_by_sentence.items():
        lines.append(f"- {sentence.replace('{}', _list_names(list(names)), 1)}")
    return lines


def _reasons(study: FinishedStudy, wanted: JobDescription, keeps_predictions: bool) -> Iterator[Reason]:
    """Yield what differs between each of a job's methods and its nearest counterpart in the study."""
    kind = wanted.settings["kind"]
    jobs = [job for job in study.jobs[wanted.dataset] if job.description.settings["kind"] == kind]
    if not jobs:
        yield f"it has no experiment of the kind {kind} on {{}}", wanted.dataset
        return

    methods = [method for method in wanted.methods if method.name != CONSTANT]
    if not methods:  # An experiment that measures the data.
        yield from min((_job_differences(wanted, job, keeps_predictions) for job in jobs), key=len)

    for method in methods:
        candidates = []
        for job in jobs:
            for counterpart in job.description.methods:
                if (counterpart.name, counterpart.variant) == (method.name, method.variant):
                    differences = _method_differences(method, counterpart)
                    candidates.append(differences + _job_differences(wanted, job, keeps_predictions))

        if candidates:
            yield from min(candidates, key=len)
        else:
            label = f"{method.name} ({method.variant})" if method.variant else method.name
            yield "it has no such fits of {}", label


def _method_differences(wanted: MethodDescription, found: MethodDescription) -> list[Reason]:
    reasons = []
    if wanted.parameters != found.parameters:
        reasons.append(("the class or parameters of {} differ", wanted.name))
    elif wanted.code != found.code:  # Another class has other code, which goes without saying.
        reasons.append(("the code of {} differs", wanted.name))
    if wanted.files != found.files:
        reasons.append(("a file or model folder that {} reads differs", wanted.name))
    return reasons


def _job_differences(wanted: JobDescription, job: FinishedJob, keeps_predictions: bool) -> list[Reason]:
    """List the differences in what all fits of a job share, and what the finished job lacks."""
    found = job.description
    reasons = []
    if wanted.data != found.data:
        reasons.append(("the entry, files or reader of {} differ", wanted.dataset))
    if wanted.code != found.code:
        reasons.append(("the code that splits and scores differs for the kind {}", wanted.settings["kind"]))
    if wanted.files != found.files:
        reasons.append(("a file that {} names differs", "`params`"))
    reasons += [("the code of {} differs", path) for path in _names_with_other_digests(wanted.plugins, found.plugins)]
    reasons += [("the model {} has another revision here", name) for name in moved_models(job.models)]
    reasons += _differing_keys({"seed": wanted.seed, **wanted.settings}, {"seed": found.seed, **found.settings})

    for sentence, name in _differing_keys(wanted.cases, found.cases):
        reasons.append((f"{sentence}, so only new cases are fitted", name))
    if job.has_failed:
        reasons.append(("some of its fits on {} failed", wanted.dataset))
    return reasons + _missing_outputs(wanted, job, keeps_predictions)


def _missing_outputs(wanted: JobDescription, job: FinishedJob, keeps_predictions: bool) -> list[Reason]:
    """List the metrics and predictions that are wanted, and that the finished job did not store."""
    reasons = []
    if list(wanted.metrics.items()) != list(job.description.metrics.items()):
        if job.has_predictions:
            reasons.append(("{} differ, so its predictions are scored again", "`metrics`"))
        else:
            reasons.append(("{} differ and it has no predictions, so a metric that it lacks needs a fit", "`metrics`"))

    if keeps_predictions and job.has_predictions:
        reasons.append(("its predictions on {} are copied", wanted.dataset))
    elif keeps_predictions:
        reasons.append(
            ("it has no predictions on {}, so the fits that it gives are not in predictions/", wanted.dataset)
        )
    return reasons


def _differing_keys(wanted: Mapping[str, object], found: Mapping[str, object]) -> Iterator[Reason]:
    for key, value in wanted.items():
        if value != found.get(key):
            yield f"{{}} is {json.dumps(value)} here and {json.dumps(found.get(key))} there", f"`{key}`"


def _names_with_other_digests(wanted: Mapping[str, str], found: Mapping[str, str]) -> list[str]:
    """List the names that both have, with different digests."""
    return [name for name in wanted if name in found and wanted[name] != found[name]]


def _list_names(names: list[str]) -> str:
    if len(names) <= MAX_NAMES:
        return ", ".join(names)
    return f"{', '.join(names[:MAX_NAMES])} and {len(names) - MAX_NAMES} more"
