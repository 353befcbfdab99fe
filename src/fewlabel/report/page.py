"""The self-contained report page."""

from base64 import b64encode
from pathlib import Path

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from fewlabel.core.protocol.scores import FAILED, OK, SKIPPED
from fewlabel.report.leaders import HEADER, RULE, by_question
from fewlabel.report.render import Contents
from fewlabel.report.results import Results, labels_of
from fewlabel.report.tables import Bold
from fewlabel.report.words import counted, listed


def render(template: str, **values: object) -> str:
    """Fill a template of `report/templates`. All text is escaped."""
    environment = Environment(
        loader=PackageLoader("fewlabel.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["bold"] = lambda cell: isinstance(cell, Bold)
    environment.filters["png"] = lambda image: "data:image/png;base64," + b64encode(image).decode()
    return environment.get_template(template).render(values)


def problems(experiments: list[Results], *contents: Contents) -> list[str]:
    """A sentence for each thing that went wrong. The run ends non-zero if there is any."""
    found = [f"{results.name}: {line}" for results in experiments for line in _with_status(results.scores, FAILED)]
    for results in experiments:
        if not results.scores["status"].str.startswith((OK, FAILED)).any():
            reasons = "; ".join(_with_status(results.scores, SKIPPED)) or "no split has rows to score"
            found.append(f"{results.name}: nothing was scored: {reasons}")
    return found + [fault for part in contents for fault in part.faults]


def study_page(name: str, experiments: list[Results], tables: Contents, figures: Contents, folder: Path) -> str:
    """The page: problems, what to use, and then each experiment's findings, figures (read from `folder`) and tables."""
    sections = [
        {
            "name": results.name,
            "title": results.title,
            "extent": _extent(results.ok),
            "findings": tables.findings.get(results.name, []),
            "tables": tables.tables.get(results.name, []),
            "figures": [(folder / f"{stem}.png", caption) for stem, caption in figures.figures.get(results.name, [])],
            "skipped": _with_status(results.scores, SKIPPED),
        }
        for results in experiments
    ]
    return render(
        "study.html",
        name=name,
        problems=problems(experiments, tables, figures),
        questions=by_question(tables.answers),
        header=HEADER,
        rule=RULE,
        titles={results.name: results.title for results in experiments},
        sections=sections,
    )


def _extent(ok: pd.DataFrame) -> str:
    if ok.empty:
        return "No scores."
    datasets = ok.groupby("simulated")["dataset"].nunique()
    kinds = [counted(n, "simulated dataset" if simulated else "real dataset") for simulated, n in datasets.items()]
    return f"{listed(kinds)}, {counted(ok['repeat'].nunique(), 'repeat')}."


def _with_status(scores: pd.DataFrame, status: str) -> list[str]:
    """One line for each method and reason."""
    rows = scores[scores["status"].str.startswith(status)]
    return [
        f"{label} on {listed(fits['dataset'].unique())} ({counted(len(fits), 'fit')}) {reason}"
        for (label, reason), fits in rows.groupby([labels_of(rows), "status"], sort=False)
    ]
