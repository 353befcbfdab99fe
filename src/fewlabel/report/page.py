"""The self-contained report page."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from fewlabel.core.protocol.scores import FAILED, OK, SKIPPED
from fewlabel.report import overview
from fewlabel.report.formatting import counted, listed
from fewlabel.report.panel import SPLIT
from fewlabel.report.render import STUDY, Contents, file_stem
from fewlabel.report.results import Results, labels_of
from fewlabel.report.templating import render
from fewlabel.report.view import load_view, subject_of


def problems(experiments: list[Results], *contents: Contents) -> list[str]:
    """A sentence for each thing that went wrong. The run ends non-zero if there is any."""
    found = [f"{results.name}: {line}" for results in experiments for line in _with_status(results.scores, FAILED)]
    for results in experiments:
        if not results.scores["status"].str.startswith((OK, FAILED)).any():
            reasons = "; ".join(_with_status(results.scores, SKIPPED)) or "no split has rows to score"
            found.append(f"{results.name}: nothing was scored: {reasons}")
    return found + [fault for part in contents for fault in part.faults]


def study_page(
    name: str, experiments: list[Results], tables: Contents, figures: Contents, scores: Path, code: Mapping[str, Any]
) -> str:
    """The page: problems, the overview, and the experiments by kind of data. It lies beside `scores`.

    `code` is that part of the provenance.
    """

    def files(experiment: str) -> dict[str, list]:
        drawn = figures.figures.get(experiment, [])
        return {
            "tables": [(file_stem(experiment, table), table) for table in tables.tables.get(experiment, [])],
            "figures": [(scores.parent / "figures" / f"{stem}.png", caption) for stem, caption in drawn],
        }

    groups: dict[str, list[dict[str, Any]]] = {}
    for results in experiments:
        about = {"name": results.name, "title": results.title, "extent": _extent(results.ok)}
        section = about | _text(results, tables) | files(results.name)
        groups.setdefault(subject_of(results) or "Experiments", []).append(section)
    return render(
        "study.html",
        name=name,
        code=code,
        scores_file=scores.name,
        problems=problems(experiments, tables, figures),
        summary=list(overview.sentences(tables.twin_gains, tables.leaders)),
        overview=files(STUDY),
        groups=groups,
    )


def _text(results: Results, contents: Contents) -> dict[str, Any]:
    """The question, its answer, and the other findings, each as its lines."""
    findings = [finding.splitlines() for finding in contents.findings.get(results.name, [])]
    gains = contents.twin_gains
    if len(gains) and len(gains := gains[gains["experiment"] == results.name]):
        question, answer = "Do unlabelled rows help?", " ".join(overview.effect_sentences(gains.assign(data="")))
    else:
        question = next(filter(None, (load_view(view).question for view in results.views)), "")
        answer = findings.pop(0)[0] if findings and len(findings[0]) == 1 else ""
    skipped = _with_status(results.scores, SKIPPED)
    return {"question": question, "answer": answer, "findings": findings, "skipped": skipped}


def _extent(ok: pd.DataFrame) -> str:
    if ok.empty:
        return "No scores."
    datasets = ok.groupby("simulated")["dataset"].nunique()
    kinds = [counted(n, "simulated dataset" if simulated else "real dataset") for simulated, n in datasets.items()]
    return f"{listed(kinds)}, {counted(ok['repeat'].nunique(), 'repeat')}."


def _with_status(scores: pd.DataFrame, status: str) -> list[str]:
    """One line for each method and reason. Of reasons that differ only in their numbers, the first is shown."""
    rows = scores[scores["status"].str.startswith(status)]
    reasons = rows["status"].str.replace(r"\d+", "", regex=True)
    return [
        f"{label} on {listed(fits['dataset'].unique())} ({counted(len(fits.drop_duplicates(SPLIT)), 'fit')}) "
        + fits["status"].iloc[0]
        for (label, _), fits in rows.groupby([labels_of(rows), reasons], sort=False)
    ]
