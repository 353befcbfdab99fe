"""Fit one family of methods on one dataset, over all label counts and repeats, and score the predictions."""

import json
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fewlabel.core.protocol.scores import CONSTANT, FAILED, SKIPPED
from fewlabel.core.protocol.splits import load_splits
from fewlabel.core.sources import edited_since
from fewlabel.core.task import Task
from fewlabel.study import hub_models
from fewlabel.study.cache import FitCache
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import FitId
from fewlabel.study.experiment import read_experiment
from fewlabel.study.fitting import JobRunner
from fewlabel.study.keys import JobDescription, digest
from fewlabel.study.method import Method
from fewlabel.study.records import FitRecord, JobOutcome
from fewlabel.study.reuse import FinishedStudy
from fewlabel.study.running import store


def run(
    job: str,
    prepared: str,
    splits: list[str],
    outcome: str,
    *,
    results: str,
    reuse: Sequence[str],
    models_note: str,
    source_dates: Mapping[str, int],
) -> None:
    """Run the job that `Plan.describe_job` describes on the `prepared` dataset, and save its `outcome`.

    `splits` names one file, or none for an experiment that needs no splits. The other arguments are those of
    `Plan.job_surroundings`.
    """
    entry = json.loads(job)
    experiment = read_experiment(entry["experiment"])
    description = JobDescription.model_validate(entry["description"])
    task, data = store.load(prepared)
    drawn_splits = [split for path in splits for split in load_splits(Path(path))]

    if experiment.uses_splits and not drawn_splits:
        reason = f"too few rows for any of n_labeled with {experiment.min_unlabeled} rows (min_unlabeled) left over"
        store.save(_outcome_without_fits(entry, task, f"{SKIPPED}: {reason}"), outcome)
        return

    # The keys stand for the code that the run found at its start, and this process has imported today's.
    edited = edited_since(source_dates)
    if edited:
        logging.warning("%s was edited during the run, so this job's fits are not cached", edited[0])

    methods = [Method.model_validate(method) for method in entry["methods"]]
    evaluation = Evaluation(description.dataset, Task(task), data, drawn_splits, methods, experiment.params)
    evaluation.study_seed = description.seed
    evaluation.caches_predictions = entry["cache_predictions"]

    studies = [FinishedStudy(Path(folder)) for folder in reuse]
    runner = JobRunner(experiment, evaluation, description, FitCache(Path(results)), studies, saves_fits=not edited)
    job_outcome = runner.run()
    hub_models.save_note(job_outcome.models, Path(models_note))
    store.save(job_outcome, outcome)


def record_crash(job: str, prepared: str, reason: str, outcome: str) -> None:
    """Save the outcome of a job whose process crashed: a failed fit for each of its methods."""
    task, _ = store.load(prepared)
    store.save(_outcome_without_fits(json.loads(job), task, f"{FAILED}: {reason}"), outcome)


def _outcome_without_fits(entry: dict[str, Any], task: str, status: str) -> JobOutcome:
    """Make one record with this status for each method of a job."""
    names = [method["name"] for method in entry["methods"] if method["name"] != CONSTANT]
    if not names:
        names = [entry["experiment"]["kind"]]

    fits = []
    for name in dict.fromkeys(names):
        key = digest(entry["description"], name)
        fits.append(FitRecord(key=key, columns=FitId(name).columns, status=status))
    return JobOutcome(task=task, fits=fits)
