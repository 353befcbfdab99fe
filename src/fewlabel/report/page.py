"""The self-contained report page of a study."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from fewlabel.core.protocol.scores import FAILED, OK, SKIPPED
from fewlabel.report import overview
from fewlabel.report.formatting import counted, listed, origin_name
from fewlabel.report.panel import SPLIT_COLUMNS
from fewlabel.report.render import WHOLE_STUDY, PageContents, file_stem
from fewlabel.report.results import Results, labels_of
from fewlabel.report.templating import render
from fewlabel.report.view import question_of, subject_of


def problems(experiments: list[Results], *contents: PageContents) -> list[str]:
    """List a sentence for each failed fit, empty experiment and failed view. Any of them makes the run fail."""
    sentences = []
    for results in experiments:
        sentences += [f"{results.name}: {line}" for line in _status_lines(results.scores, FAILED)]

    for results in experiments:
        if not results.scores["status"].str.startswith((OK, FAILED)).any():
            skipped = _status_lines(results.scores, SKIPPED)
            reasons = "; ".join(skipped) if skipped else "no split has rows to score"
            sentences.append(f"{results.name}: nothing was scored: {reasons}")

    for part in contents:
        sentences += part.faults
    return sentences


def study_page(
    name: str,
    experiments: list[Results],
    tables: PageContents,
    figures: PageContents,
    scores: Path,
    code: Mapping[str, object],
) -> str:
    """The HTML of the page: the problems, the overview, and the experiments grouped by their subject.

    The page is to lie beside the file `scores`. `code` is the part of the provenance that has the version and commit.
    """

    def tables_and_figures(experiment: str) -> dict[str, list]:
        its_tables = tables.tables.get(experiment, [])
        its_figures = figures.figures.get(experiment, [])
        return {
            "tables": [(file_stem(experiment, table), table) for table in its_tables],
            "figures": [(scores.parent / "figures" / f"{stem}.png", caption) for stem, caption in its_figures],
        }

    sections_by_subject: dict[str, list[dict[str, object]]] = {}
    for results in experiments:
        section = _section_text(results, tables) | tables_and_figures(results.name)
        sections_by_subject.setdefault(subject_of(results) or "Experiments", []).append(section)

    return render(
        "study.html",
        name=name,
        code=code,
        scores_file=scores.name,
        problems=problems(experiments, tables, figures),
        summary=list(overview.sentences(tables.twin_gains, tables.leaders)),
        overview=tables_and_figures(WHOLE_STUDY),
        groups=sections_by_subject,
    )


def _section_text(results: Results, contents: PageContents) -> dict[str, object]:
    """The words of an experiment's section: its question, the answer, and the other findings, each as its lines."""
    findings = [finding.splitlines() for finding in contents.findings.get(results.name, [])]
    twin_gains = contents.twin_gains
    if len(twin_gains):
        twin_gains = twin_gains[twin_gains["experiment"] == results.name]

    if len(twin_gains):
        question = "Do unlabelled rows help?"
        answer = " ".join(overview.effect_sentences(twin_gains.assign(data="")))
    else:
        question = question_of(results)
        answer = ""
        if findings and len(findings[0]) == 1:  # The first finding is the answer, unless it has details.
            (answer,) = findings.pop(0)

    return {
        "name": results.name,
        "title": results.title,
        "extent": _extent(results.ok),
        "question": question,
        "answer": answer,
        "findings": findings,
        "skipped": _status_lines(results.scores, SKIPPED),
    }


def _extent(scores: pd.DataFrame) -> str:
    """The size of an experiment in words, such as `10 real datasets, 3 repeats.`."""
    if scores.empty:
        return "No scores."
    n_datasets = scores.groupby("simulated")["dataset"].nunique()
    datasets = [counted(n, f"{origin_name(simulated)} dataset") for simulated, n in n_datasets.items()]
    return f"{listed(datasets)}, {counted(scores['repeat'].nunique(), 'repeat')}."


def _status_lines(scores: pd.DataFrame, status: str) -> list[str]:
    """A line for each method and reason among the fits that were skipped, or that failed.

    Of reasons that differ only in their numbers, the first is shown.
    """
    rows = scores[scores["status"].str.startswith(status)]
    reasons = rows["status"].str.replace(r"\d+", "", regex=True)

    lines = []
    for (label, _), fits in rows.groupby([labels_of(rows), reasons], sort=False):
        datasets = listed(fits["dataset"].unique())
        n_fits = len(fits.drop_duplicates(SPLIT_COLUMNS))
        lines.append(f"{label} on {datasets} ({counted(n_fits, 'fit')}) {fits['status'].iloc[0]}")
    return lines
