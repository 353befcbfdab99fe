"""The lecture's tests of trees and forests, beside ours under the authors' conventions and under our own."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fewlabel.core.protocol.scores import CONSTANT
from fewlabel.core.protocol.significance import ALPHA, wilcoxon
from fewlabel.report.formatting import counted, marked, metric_name, signed, task_name
from fewlabel.report.pairs import p_cell
from fewlabel.report.results import Results
from fewlabel.report.tables import Table
from fewlabel.report.view import View

# The endings of a method's name under the preset, and under the papers' rule for w, to which published tests belong.
_PRESET, _PAPERS_RULE = "-clus", "-lowest"
_PUBLISHED = "Published"


def _answers(method: str, twin: str) -> dict[str, tuple[str, str]]:
    return {
        "Their conventions against their twin": (method + _PRESET, twin + _PRESET),
        "Ours against our twin": (method, twin),
        "Their conventions against our twin": (method + _PRESET, twin),
        "Their conventions against the constant": (method + _PRESET, CONSTANT),
    }


def cell_tests(results: Results, setting: str) -> pd.DataFrame:
    """Each answer for each task, label count and method that was also run under the preset."""
    tests = []
    for panel in results.panels(setting):
        for origin, part in panel.by_origin():
            for method, twin in (pair for pair in part.pairs if pair[0] + _PRESET in part.labels):
                for count, cell in part.by_budget():
                    where = {"task": panel.task, "origin": origin, "metric": panel.metric, "method": method}
                    where["n_labeled"] = count
                    p = results.published_value(
                        metric="p", task=panel.task, method=method + _PAPERS_RULE, n_labeled=count
                    )
                    if origin == "real" and not np.isnan(p):  # The published rank sums all favour the method.
                        tests.append(where | {"answer": _PUBLISHED, "p": p, "direction": 1})
                    for answer, pair in _answers(method, twin).items():
                        if len(gains := cell.gains(*pair)):
                            test = wilcoxon(gains.to_numpy())
                            tests.append(where | {"answer": answer, "direction": np.sign(test.effect)} | vars(test))
    return pd.DataFrame(tests)


def tally(tests: pd.DataFrame) -> pd.DataFrame:
    """For each method and answer: in how many cells it has the better rank sum, and significantly so."""
    significant = tests["p"] < ALPHA
    return (
        tests.assign(ahead=tests["direction"] > 0, behind=tests["direction"] < 0)
        .assign(better=lambda t: t["ahead"] & significant, worse=lambda t: t["behind"] & significant)
        .groupby(["method", "answer"], sort=False, as_index=False)
        .agg(
            cells=("p", "size"),
            **{name: (name, "sum") for name in ("ahead", "behind", "better", "worse")},
            mean_gain=("mean_gain", "mean"),
        )
    )


def tables(results: Results) -> Iterator[Table]:
    """One table for each setting."""
    for setting in results.ok["setting"].unique():
        tests = cell_tests(results, setting)
        if tests.empty:
            continue
        counts = [count for count in results.ok["count"].cat.categories if count in set(tests["n_labeled"])]
        sections = [
            (f"{marked(task_name(task), origin == 'simulated')}, {metric_name(metric)}: {method}", _rows(own, counts))
            for (task, origin, metric, method), own in tests.groupby(["task", "origin", "metric", "method"], sort=False)
        ]
        caption = (
            f"The lecture's tests, three ways, {setting} setting. A cell has the p-value of a Wilcoxon test over "
            f"datasets, uncorrected as in the lecture and bold below {ALPHA}. "
            "↑ means that the semi-supervised method has the larger rank sum, ↓ the other. Their conventions "
            "are our emulation of the authors' program, with the papers' rule for w; ours are the defaults. "
            "Published values are from other datasets."
        )
        yield Table(f"reproduction_{setting}", caption, tests, ["Labelled rows", *counts, "Mean gain"], sections)


def _rows(tests: pd.DataFrame, counts: list[str]) -> list[list[str]]:
    rows = []
    for answer, own in tests.groupby("answer", sort=False):
        marks = own["direction"].map({1: " ↑", -1: " ↓", 0: " ="})
        cells = {
            n: p_cell(p, mark) or mark.strip() for n, p, mark in zip(own["n_labeled"], own["p"], marks, strict=True)
        }
        gain = "" if answer == _PUBLISHED else signed(own["mean_gain"].mean())
        rows.append([str(answer), *(cells.get(count, "") for count in counts), gain])
    return rows


def findings(results: Results) -> Iterator[str]:
    """For each method, the counts of each answer."""
    tests = cell_tests(results, results.main_setting)
    if tests.empty:
        return
    for method, answers in tally(tests).groupby("method", sort=False):
        lines = [
            f"{own.answer}: the better rank sum in {own.ahead} of {counted(own.cells, 'cell')}, significantly in "
            f"{own.better}; the worse in {own.behind}, significantly in {own.worse}."
            for own in answers.itertuples()
        ]
        yield "\n".join([f"{method} by task and label count, under the authors' conventions and under ours.", *lines])


VIEW = View(
    question="Does the lecture's result return under the authors' conventions?", findings=findings, tables=tables
)
