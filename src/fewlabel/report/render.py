"""Run the views of each experiment, and save what they give."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import matplotlib as mpl
import pandas as pd

from fewlabel.report import overview
from fewlabel.report.figures import STYLE, Figure
from fewlabel.report.leaders import Contest, Leader, find_leaders, leaders_table
from fewlabel.report.results import Results
from fewlabel.report.tables import Table
from fewlabel.report.view import load_view, subject_of

STUDY = ""  # In place of an experiment's name, for what is about them all.


@dataclass
class Contents:
    """What the views gave, by experiment, for the page to show. `faults` lists the views that broke."""

    leaders: list[Leader] = field(default_factory=list)
    twin_gains: pd.DataFrame = field(default_factory=pd.DataFrame)
    findings: dict[str, list[str]] = field(default_factory=dict)
    tables: dict[str, list[Table]] = field(default_factory=dict)
    figures: dict[str, list[tuple[str, str]]] = field(default_factory=dict)  # File stem and caption.
    faults: list[str] = field(default_factory=list)


def file_stem(experiment: str, part: Table | Figure) -> str:
    """The name of a table's or figure's files."""
    return f"{experiment}_{part.name}" if experiment else part.name


def write_tables(experiments: list[Results], folder: Path) -> Contents:
    """Run the significance tests and write all tables, as CSV and LaTeX."""
    folder.mkdir(exist_ok=True)
    contents = Contents()
    for results in experiments:
        contents.findings[results.name] = list(_from_views(results, "findings", contents.faults))
        contents.tables[results.name] = list(_from_views(results, "tables", contents.faults))
    contests = _contests(experiments, contents.faults)
    contents.leaders = [leader for contest in contests for leader in find_leaders(contest)]
    contents.twin_gains = overview.twin_gains(contests)
    contents.tables[STUDY] = [overview.table(contents.twin_gains)] if len(contents.twin_gains) else []
    contents.tables[STUDY] += [leaders_table(contents.leaders)] if contents.leaders else []
    for name, tables in contents.tables.items():
        for table in tables:
            table.save(folder / file_stem(name, table))
    return contents


def draw_figures(experiments: list[Results], folder: Path) -> Contents:
    """Draw all figures, as PDF and PNG."""
    folder.mkdir(exist_ok=True)
    contents = Contents()

    def save(experiment: str, figure: Figure) -> None:
        figure.save(folder / file_stem(experiment, figure))
        contents.figures.setdefault(experiment, []).append((file_stem(experiment, figure), figure.caption))

    with mpl.rc_context(STYLE):
        if len(gains := overview.twin_gains(_contests(experiments, faults=[]))):  # The tables report these faults.
            save(STUDY, overview.figure(gains))
        for results in experiments:
            for figure in _from_views(results, "figures", contents.faults):
                save(results.name, figure)
    return contents


def _contests(experiments: list[Results], faults: list[str]) -> list[Contest]:
    found = []
    for results in experiments:
        datasets = results.scores["dataset"].unique()
        data = subject_of(results) or (datasets[0] if len(datasets) == 1 else "")
        found += [replace(own, experiment=results.name, data=data) for own in _from_views(results, "contests", faults)]
    return found


def _from_views(results: Results, part: str, faults: list[str]) -> Iterator[Any]:
    declared = {name: vars(load_view(name))[part] for name in results.views if len(results.ok)}
    makers = [(name, make) for name, make in declared.items() if make]
    for name, make in makers[:1] if part == "contests" else makers:
        # A failed fit can leave a view without scores that it counts on, and that must not cost the whole report.
        try:
            yield from make(results)
        except Exception as error:
            logging.getLogger(__name__).exception("%s: %s", results.name, name)
            faults.append(f"{results.name}: the {part} of the view {name} failed: {type(error).__name__}: {error}")
