"""Run the views of each experiment, and save what they give."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib as mpl

from fewlabel.report.figures import STYLE
from fewlabel.report.leaders import Answer, Contest, answers_table, decide
from fewlabel.report.results import Results
from fewlabel.report.view import load_view


@dataclass
class Contents:
    """What the views gave, by experiment, for the page to show. `faults` lists the views that broke."""

    answers: list[Answer] = field(default_factory=list)
    findings: dict[str, list[str]] = field(default_factory=dict)
    tables: dict[str, list[Any]] = field(default_factory=dict)
    figures: dict[str, list[tuple[str, str]]] = field(default_factory=dict)  # File stem and caption.
    faults: list[str] = field(default_factory=list)


def write_tables(experiments: list[Results], folder: Path) -> Contents:
    """Run the significance tests and write all tables, as CSV and LaTeX."""
    folder.mkdir(exist_ok=True)
    contents = Contents()
    for results in experiments:
        contents.findings[results.name] = list(_from_views(results, "findings", contents.faults))
        contents.tables[results.name] = list(_from_views(results, "tables", contents.faults))
        for table in contents.tables[results.name]:
            table.save(folder / f"{results.name}_{table.name}")
        contents.answers += _from_views(results, "contests", contents.faults)
    if contents.answers:
        table = answers_table(contents.answers)
        table.save(folder / table.name)
    return contents


def draw_figures(experiments: list[Results], folder: Path) -> Contents:
    """Draw all figures, as PDF and PNG."""
    folder.mkdir(exist_ok=True)
    contents = Contents()
    with mpl.rc_context(STYLE):
        for results in experiments:
            for figure in _from_views(results, "figures", contents.faults):
                stem = f"{results.name}_{figure.name}"
                figure.save(folder / stem)
                contents.figures.setdefault(results.name, []).append((stem, figure.caption))
    return contents


def _from_views(results: Results, part: str, faults: list[str]) -> Iterator[Any]:
    declared = {name: vars(load_view(name))[part] for name in results.views if len(results.ok)}
    makers = [(name, make) for name, make in declared.items() if make]
    for name, make in makers[:1] if part == "contests" else makers:
        # A failed fit can leave a view without scores that it counts on, and that must not cost the whole report.
        try:
            for made in make(results):
                yield from decide(results, made) if isinstance(made, Contest) else [made]
        except Exception as error:
            logging.getLogger(__name__).exception("%s: %s", results.name, name)
            faults.append(f"{results.name}: the {part} of the view {name} failed: {type(error).__name__}: {error}")
