"""Run the views of each experiment, and save what they give.

A view is a module of `report/views` with any of the generators `findings`, `tables` and `figures`. Each takes
the experiment's `Results`, and yields sentences, `Table`s or `Figure`s. Further lines of a finding are its details.
"""

import logging
import pickle
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from typing import Any

import matplotlib as mpl

from fewlabel.report.figures import STYLE
from fewlabel.report.results import Results


@dataclass
class Contents:
    """What the views gave, by experiment, for the page to show. `faults` lists the views that broke."""

    findings: dict[str, list[str]] = field(default_factory=dict)
    tables: dict[str, list[Any]] = field(default_factory=dict)
    figures: dict[str, list[tuple[str, str]]] = field(default_factory=dict)  # File stem and caption.
    faults: list[str] = field(default_factory=list)

    def save(self, path: Path) -> None:
        """Keep for the page."""
        path.write_bytes(pickle.dumps(self))


def write_tables(experiments: list[Results], folder: Path) -> Contents:
    """Run the significance tests and write all tables, as CSV and LaTeX."""
    folder.mkdir(exist_ok=True)
    contents = Contents()
    for results in experiments:
        contents.findings[results.name] = list(_from_views(results, "findings", contents.faults))
        contents.tables[results.name] = list(_from_views(results, "tables", contents.faults))
        for table in contents.tables[results.name]:
            table.save(folder / f"{results.name}_{table.name}")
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
    for view in results.views if len(results.ok) else ():
        # A failed fit can leave a view without scores that it counts on, and that must not cost the whole report.
        try:
            yield from getattr(import_module(f"fewlabel.report.views.{view}"), part, lambda _: ())(results)
        except Exception as error:
            logging.getLogger(__name__).exception("%s: %s", results.name, view)
            faults.append(f"{results.name}: the {part} of the view {view} failed: {type(error).__name__}: {error}")
