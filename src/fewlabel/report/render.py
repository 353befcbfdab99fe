"""Run the views of each experiment, and save their tables and figures.

A view is a module of `report/views`: one way to look at an experiment, as findings, tables and figures.
"""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import matplotlib.style
import pandas as pd

from fewlabel.report import overview, run_times, tuned
from fewlabel.report.appearance import FigureSettings
from fewlabel.report.figures import FIXED_STYLE, STYLE, Figure
from fewlabel.report.leaders import Contest, Leader, find_leaders, leaders_table
from fewlabel.report.results import Results
from fewlabel.report.tables import ReportTable
from fewlabel.report.view import load_view, subject_of

# Stands in place of an experiment's name, for the tables and figures that are about them all.
WHOLE_STUDY = ""


@dataclass
class PageContents:
    """What the views gave, for the page to show. The mappings are by experiment."""

    leaders: list[Leader] = field(default_factory=list)
    twin_gains: pd.DataFrame = field(default_factory=pd.DataFrame)
    findings: dict[str, list[str]] = field(default_factory=dict)
    tables: dict[str, list[ReportTable]] = field(default_factory=dict)
    # Each figure's file stem and caption.
    figures: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    # A sentence for each view that raised an error.
    faults: list[str] = field(default_factory=list)


def file_stem(experiment: str, item: ReportTable | Figure) -> str:
    """The name of a table's or figure's files, without their ending."""
    return item.name if experiment == WHOLE_STUDY else f"{experiment}_{item.name}"


def write_tables(experiments: list[Results], folder: Path) -> PageContents:
    """Run the significance tests, word the findings, and write all tables as CSV and LaTeX."""
    contents = PageContents()
    for results in experiments:
        contents.findings[results.name] = list(_run_views(results, "findings", contents.faults))
        contents.tables[results.name] = list(_run_views(results, "tables", contents.faults))
        contents.tables[results.name] += [*tuned.tables(results), *run_times.tables(results)]

    contests = _all_contests(experiments, contents.faults)
    contents.leaders = [leader for contest in contests for leader in find_leaders(contest)]
    contents.twin_gains = overview.twin_gains(contests)
    contents.tables[WHOLE_STUDY] = []
    if len(contents.twin_gains):
        contents.tables[WHOLE_STUDY].append(overview.table(contents.twin_gains))
    if contents.leaders:
        contents.tables[WHOLE_STUDY].append(leaders_table(contents.leaders))

    folder.mkdir(exist_ok=True)
    for experiment, tables in contents.tables.items():
        for table in tables:
            table.save(folder / file_stem(experiment, table))
    return contents


def draw_figures(experiments: list[Results], folder: Path, settings: FigureSettings | None = None) -> PageContents:
    """Draw all figures, and write them as PNG and in the formats of the `settings`."""
    settings = settings or FigureSettings()
    folder.mkdir(exist_ok=True)
    contents = PageContents()

    def save(experiment: str, figure: Figure) -> None:
        stem = file_stem(experiment, figure)
        figure.save(folder / stem, settings.formats)
        contents.figures.setdefault(experiment, []).append((stem, figure.caption))

    contests = _all_contests(experiments, faults=[])  # `write_tables` reports these faults.
    twin_gains = overview.twin_gains(contests)
    with matplotlib.style.context([STYLE, *settings.styles(), FIXED_STYLE]):
        if len(twin_gains):
            save(WHOLE_STUDY, overview.figure(twin_gains))
        for results in experiments:
            for figure in _run_views(results, "figures", contents.faults):
                save(results.name, figure)
    return contents


def _all_contests(experiments: list[Results], faults: list[str]) -> list[Contest]:
    """The contests of all experiments, each marked with its experiment and with the data that it is about."""
    contests = []
    for results in experiments:
        subject = subject_of(results)
        datasets = results.scores["dataset"].unique()
        if not subject and len(datasets) == 1:
            subject = datasets[0]
        for contest in _run_views(results, "contests", faults):
            contests.append(replace(contest, experiment=results.name, data=subject))
    return contests


def _run_views(
    results: Results, part: Literal["findings", "tables", "figures", "contests"], faults: list[str]
) -> Iterator[Any]:
    """Call one part of each of an experiment's views, and yield what they give. Their errors are added to `faults`."""
    if results.ok.empty:
        return
    names = [name for name in dict.fromkeys(results.views) if getattr(load_view(name), part)]
    if part == "contests":
        names = names[:1]

    for name in names:
        # A failed fit can leave a view without scores that it counts on, and that must not cost the whole report.
        try:
            yield from getattr(load_view(name), part)(results)
        except Exception as error:
            logging.getLogger(__name__).exception("%s: %s", results.name, name)
            faults.append(f"{results.name}: the {part} of the view {name} failed: {type(error).__name__}: {error}")
