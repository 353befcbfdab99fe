"""Run the views of each experiment, and save what they give.

A view is a module of `report/views` with any of the generators `findings`, `tables` and `figures`. Each takes
the experiment's `Results`, and yields sentences, `Table`s or `Figure`s. Further lines of a finding are its details.
The first of an experiment's views that has `contests` says which of its scores answer "What should I use?".
"""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import matplotlib as mpl

from fewlabel.report.answers import Answer, Contest, answers_table, decide
from fewlabel.report.figures import STYLE
from fewlabel.report.results import Results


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
    views = {name: import_module(f"fewlabel.report.views.{name}") for name in results.views if len(results.ok)}
    makers = [(name, getattr(view, part)) for name, view in views.items() if hasattr(view, part)]
    for name, make in makers[:1] if part == "contests" else makers:
        # A failed fit can leave a view without scores that it counts on, and that must not cost the whole report.
        try:
            for made in make(results):
                yield from decide(results, made) if isinstance(made, Contest) else [made]
        except Exception as error:
            logging.getLogger(__name__).exception("%s: %s", results.name, name)
            faults.append(f"{results.name}: the {part} of the view {name} failed: {type(error).__name__}: {error}")
