"""The tests of trees and forests in Ceci's lecture, beside ours under the authors' conventions and under our own.

A cell of the lecture's tables is one method on one task with one label count. Each cell gets several answers: the
published p-value, and our tests of several pairs of methods. The experiment's `roles` tell those methods by the endings
of their names.

A method's twin is the same method without unlabelled rows.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fewlabel.core.protocol.scores import CONSTANT
from fewlabel.core.protocol.significance import ALPHA, wilcoxon
from fewlabel.report.evidence import p_cell
from fewlabel.report.formatting import REAL, SIMULATED, counted, marked, metric_name, signed, task_name
from fewlabel.report.panel import Panel
from fewlabel.report.results import Results
from fewlabel.report.tables import ReportTable
from fewlabel.report.view import View

PUBLISHED = "Published"
DIRECTION_MARKS = {1: "↑", -1: "↓", 0: "="}


def cell_tests(results: Results, setting: str) -> pd.DataFrame:
    """A row for each answer in each cell, for the methods that were also run under the authors' conventions.

    `direction` is 1 if the semi-supervised method has the larger rank sum, −1 if the other has, and else 0.
    """
    tests = []
    for panel in results.panels(setting):
        for origin, part in panel.by_origin():
            for method, twin in part.pairs:
                if method + results.roles.authors_suffix in part.labels:
                    tests += _method_tests(results, part, origin, method, twin)
    return pd.DataFrame(tests)


def _method_tests(results: Results, panel: Panel, origin: str, method: str, twin: str) -> list[dict[str, object]]:
    """The answers for one method on one task, at each label count."""
    their_method = method + results.roles.authors_suffix
    their_twin = twin + results.roles.authors_suffix
    published_method = method + results.roles.published_suffix
    pair_of_answer = {
        "Their conventions against their twin": (their_method, their_twin),
        "Ours against our twin": (method, twin),
        "Their conventions against our twin": (their_method, twin),
        "Their conventions against the constant": (their_method, CONSTANT),
    }

    tests: list[dict[str, object]] = []
    for budget, at_budget in panel.by_budget():
        cell = {"task": panel.task, "origin": origin, "metric": panel.metric, "method": method, "n_labeled": budget}
        p = results.published_value(metric="p", task=panel.task, method=published_method, n_labeled=budget)
        if origin == REAL and not np.isnan(p):
            tests.append({**cell, "answer": PUBLISHED, "p": p, "direction": 1})  # All published sums favour the method.

        for answer, pair in pair_of_answer.items():
            gains = at_budget.gains(*pair)
            if len(gains):
                test = wilcoxon(gains.to_numpy())
                tests.append({**cell, "answer": answer, "direction": np.sign(test.effect), **vars(test)})
    return tests


def tally(tests: pd.DataFrame) -> pd.DataFrame:
    """Count by method and answer the cells that are `ahead` or `behind`, and significantly `better` or `worse`."""
    ahead = tests["direction"] > 0
    behind = tests["direction"] < 0
    significant = tests["p"] < ALPHA
    outcomes = tests.assign(ahead=ahead, behind=behind, better=ahead & significant, worse=behind & significant)
    return outcomes.groupby(["method", "answer"], sort=False, as_index=False).agg(
        cells=("p", "size"),
        ahead=("ahead", "sum"),
        behind=("behind", "sum"),
        better=("better", "sum"),
        worse=("worse", "sum"),
        mean_gain=("mean_gain", "mean"),
    )


def findings(results: Results) -> Iterator[str]:
    """A finding for each method, with the counts of each answer as its details."""
    tests = cell_tests(results, results.main_setting)
    if tests.empty:
        return
    for method, answers in tally(tests).groupby("method", sort=False):
        details = [
            f"{row.answer}: the better rank sum in {row.ahead} of {counted(row.cells, 'cell')}, significantly in "
            f"{row.better}; the worse in {row.behind}, significantly in {row.worse}."
            for row in answers.itertuples()
        ]
        yield "\n".join([f"{method} by task and label count, under the authors' conventions and under ours.", *details])


def tables(results: Results) -> Iterator[ReportTable]:
    """A table for each setting, with a section for each task and method, and a column for each label count."""
    for setting in results.settings:
        tests = cell_tests(results, setting)
        if tests.empty:
            continue

        budgets = results.in_budget_order(tests["n_labeled"])
        sections = []
        for (task, origin, metric, method), cells in tests.groupby(["task", "origin", "metric", "method"], sort=False):
            heading = f"{marked(task_name(task), origin == SIMULATED)}, {metric_name(metric)}: {method}"
            sections.append((heading, _rows(cells, budgets)))

        caption = (
            f"The lecture's tests, three ways, {setting} setting. A cell has the p-value of a Wilcoxon test over "
            f"datasets, uncorrected as in the lecture and bold below {ALPHA}. "
            "↑ means that the semi-supervised method has the larger rank sum, ↓ the other. Their conventions "
            "are our emulation of the authors' program, with the papers' rule for w. Ours are as the experiment sets "
            "them: the shipped experiments prune trees and shrink nothing, whereas the estimators shrink by default. "
            "Published values are from other datasets."
        )
        header = ["Labelled rows", *budgets, "Mean gain"]
        yield ReportTable(f"reproduction_{setting}", caption, tests, header, sections)


def _rows(tests: pd.DataFrame, budgets: list[str]) -> list[list[str]]:
    """A row for each answer, with its p-value at each of the `budgets` and its mean gain."""
    rows = []
    for answer, its_tests in tests.groupby("answer", sort=False):
        cells = dict.fromkeys(budgets, "")
        for test in its_tests.itertuples():
            mark = DIRECTION_MARKS[test.direction]
            cells[test.n_labeled] = mark if np.isnan(test.p) else p_cell(test.p, f" {mark}")
        gain = "" if answer == PUBLISHED else signed(its_tests["mean_gain"].mean())
        rows.append([str(answer), *cells.values(), gain])
    return rows


VIEW = View(
    question="Does the lecture's result return under the authors' conventions?", findings=findings, tables=tables
)
