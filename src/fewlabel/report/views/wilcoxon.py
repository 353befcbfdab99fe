"""The tables of Ceci's lecture: does a method significantly beat its twin, the same method without unlabelled rows?

A family is the tests of one method and its twin on one task, with a test for each label budget. Holm's correction runs
over a family.
"""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from fewlabel.core.protocol.significance import ALPHA, DECIMALS, MIN_DATASETS
from fewlabel.report.evidence import ABOUT_TESTS, outcome_cell, p_cell, record_cell
from fewlabel.report.formatting import (
    CLASSIFICATION,
    POOLED_TASKS,
    REAL,
    SIMULATED,
    as_sentence,
    budgets_text,
    count_or_none,
    counted,
    listed,
    marked,
    metric_name,
    signed,
    task_name,
)
from fewlabel.report.leaders import task_contests
from fewlabel.report.pairs import TOO_FEW, TWIN_FAMILY_COLUMNS, Outcome, PairTestRow, twin_tests
from fewlabel.report.panel import DATASET_JOINER
from fewlabel.report.results import Results
from fewlabel.report.tables import ReportTable
from fewlabel.report.view import View


def _task_heading(task: str, origin: str) -> str:
    return marked(task_name(task), origin == SIMULATED)


def tables(results: Results) -> Iterator[ReportTable]:
    """A table for each setting, with a section for each family and a column for each label budget."""
    for setting in results.settings:
        tests = twin_tests(results, results.pool_classification(results.panels(setting)))
        if tests.empty:
            continue

        budgets = results.in_budget_order(tests["n_labeled"])
        sections = []
        for (task, origin, metric, method, twin), family in tests.groupby(TWIN_FAMILY_COLUMNS, sort=False):
            heading = f"{_task_heading(task, origin)}, {metric_name(metric)}: {method} against {twin}"
            sections.append((heading, _evidence_rows(family, budgets) + _untested_rows(family, budgets)))

        caption = (
            f"Tests against the supervised twin, {setting} setting. {ABOUT_TESTS} ↑ means that the semi-supervised "
            "method has the larger rank sum, ↓ its twin. Holm's correction runs along a row, and decides the outcome."
        )
        if tests["p_published"].notna().any():
            caption += f" Published values are from {listed(results.published['source'].unique())}, on other datasets."
        data = tests.drop(columns="gains")
        folded = setting != results.main_setting
        yield ReportTable(f"wilcoxon_{setting}", caption, data, ["Labels", *budgets], sections, folded)


def _evidence_rows(family: pd.DataFrame, budgets: list[str]) -> list[list[str]]:
    """The rows of a family's section, such as its p-values and its mean gains. Empty rows are left out."""
    tests = {test.n_labeled: test for test in family.itertuples()}
    rows = []

    def add_row(name: str, cell_of: Callable[[PairTestRow], str]) -> None:
        cells = [cell_of(tests[budget]) if budget in tests else "" for budget in budgets]
        rows.append([name, *cells])

    is_tested = family["p"].notna().any()
    add_row("p", lambda test: TOO_FEW if np.isnan(test.p) else _p_with_arrow(test.p, test.effect))
    if is_tested:
        add_row("p, Holm", lambda test: _p_with_arrow(test.p_holm, test.effect))
    if family["p_published"].notna().any():
        add_row("p, published", lambda test: _p_with_arrow(test.p_published, effect=1))

    add_row("wins/ties/losses", record_cell)
    if family["wins_not_over_constant"].any():
        add_row("wins not over the constant", lambda test: f"{test.wins_not_over_constant:.0f}")

    add_row("mean gain (r)", lambda test: f"{signed(test.mean_gain)} ({signed(test.effect, 2)})")
    if is_tested:
        add_row("95% CI", _bounds_cell)
        add_row("outcome", outcome_cell)
    return rows


def _untested_rows(family: pd.DataFrame, budgets: list[str]) -> list[list[str]]:
    """A row with each dataset's own gain, at the budgets that have too few datasets for a test."""
    cells: dict[str, dict[str, str]] = {}
    for test in family[family["p"].isna()].itertuples():
        for dataset, gain in test.gains.items():
            cells.setdefault(dataset, dict.fromkeys(budgets, ""))[test.n_labeled] = signed(gain)
    return [[f"gain on {dataset}", *by_budget.values()] for dataset, by_budget in cells.items()]


def _p_with_arrow(p: float, effect: float) -> str:
    """A p-value's cell, with an arrow for the sign of the effect."""
    if effect == 0:
        return p_cell(p)
    return p_cell(p, " ↑" if effect > 0 else " ↓")


def _bounds_cell(test: PairTestRow) -> str:
    return "" if np.isnan(test.p) else f"{signed(test.gain_low)} to {signed(test.gain_high)}"


def findings(results: Results) -> Iterator[str]:
    """A finding for each method and its twin: who is ahead, where significantly, and whether the publication agrees."""
    tests = twin_tests(results, results.pool_classification(results.leading_panels()))
    if tests.empty:
        return
    rows_of = results.scores.groupby("dataset")["rows_of"].first()

    for _, of_pair in tests.groupby(["method", "twin"], sort=False):
        lines = [_family_summary(family) for _, family in of_pair.groupby(TWIN_FAMILY_COLUMNS, sort=False)]
        if len(lines) > 1:
            lines.insert(0, _pair_summary(of_pair, rows_of))
        yield "\n".join(lines)


def _pair_summary(tests: pd.DataFrame, rows_of: pd.Series) -> str:
    """Sentences on one method and its twin over all tasks. `rows_of` names the rows of each dataset."""
    origin = REAL if REAL in set(tests["origin"]) else SIMULATED
    tests = tests[tests["origin"] == origin]
    with_published = _with_published(tests)
    if (tests["task"] == CLASSIFICATION).any():
        tests = tests[~tests["task"].isin(POOLED_TASKS)]

    # One set of rows may serve two tasks. It counts once, by its signs, as the tasks' metrics differ.
    signs = np.sign(pd.concat(_mean_gains(family) for _, family in tests.groupby(TWIN_FAMILY_COLUMNS)))
    signs = signs.groupby(lambda names: rows_of[names.split(DATASET_JOINER)[0]]).mean()
    opening = f"{_record_text(tests, signs, f'{origin} dataset')}.{_constant_caveat(tests)}"

    outcomes = list(tests.loc[tests["p"].notna(), "outcome"])
    if not outcomes:
        return f"{opening} No task has the {MIN_DATASETS} datasets that a test needs."
    text = (
        f"{opening} Of {counted(len(outcomes), 'test')} by task and label budget, it helps in "
        f"{count_or_none(outcomes.count(Outcome.BETTER))} and hurts in {count_or_none(outcomes.count(Outcome.WORSE))}"
    )
    if len(with_published):
        n_agreeing = len(with_published) - len(_disagreements(with_published))
        text += f"; before correction, {n_agreeing} of {len(with_published)} published outcomes recur"
    return f"{text}."


def _family_summary(family: pd.DataFrame) -> str:
    """Sentences on one method and its twin on one task."""
    first = family.iloc[0]
    task = _task_heading(first["task"], first["origin"])
    measure = f"{first['setting']} {metric_name(first['metric'])}"
    gains = _mean_gains(family)

    tested = family[family["p"].notna()]
    if tested.empty:
        each_gain = listed(f"{signed(gain)} on {dataset}" for dataset, gain in gains.items())
        return (
            f"{task}: the gain of {first['method']} over {first['twin']} in {measure} is {each_gain} "
            f"({TOO_FEW} for a test).{_constant_caveat(family)}"
        )

    text = (
        f"{task}: {_record_text(family, gains, 'dataset')}; the mean gain in {measure} is {signed(gains.mean())}. "
        f"{_outcomes_sentence(tested)}{_constant_caveat(family)}"
    )
    with_published = _with_published(family)
    if len(with_published):
        differing = _disagreements(with_published)["n_labeled"]
        agreement = f"differs at {budgets_text(differing)}" if len(differing) else "is the same"
        text += f" The published outcome, on other datasets, {agreement}."
    return text


def _mean_gains(family: pd.DataFrame) -> pd.Series:
    """Each dataset's gain, averaged over the label budgets."""
    return pd.concat(list(family["gains"]), axis=1).mean(axis=1).round(DECIMALS)


def _record_text(tests: pd.DataFrame, gains: pd.Series, noun: str) -> str:
    """On how many datasets the method of the `tests` beats its twin, and on how many it loses."""
    method, twin = tests.iloc[0][["method", "twin"]]
    n_won = (gains > 0).sum()
    n_lost = (gains < 0).sum()
    return f"{method} beats {twin} on {n_won} of {counted(len(gains), noun)} and loses on {n_lost}"


def _constant_caveat(tests: pd.DataFrame) -> str:
    """A space and a sentence on the wins over the twin that do not beat the constant predictor, if there are any."""
    n_not_over_constant = tests["wins_not_over_constant"].sum()
    if n_not_over_constant == 0:
        return ""
    wins = counted(tests["wins"].sum(), "win")
    return (
        f" In {n_not_over_constant:.0f} of its {wins} by dataset and budget, it does not beat the constant predictor."
    )


def _outcomes_sentence(tested: pd.DataFrame) -> str:
    """A sentence with the label budgets of one family, grouped by their outcome."""
    phrases = {
        Outcome.BETTER: "it helps",
        Outcome.TWIN_ONLY: "it beats the twin but not the constant predictor",
        Outcome.WORSE: "it hurts",
        Outcome.NO_DIFFERENCE: f"a gain or loss of {tested['negligible_gain'].iloc[0]:g} is ruled out",
        Outcome.UNDECIDED: "the test is undecided",
    }
    budgets = tested.groupby("outcome")["n_labeled"].agg(budgets_text)
    clauses = [f"{phrase} at {budgets[outcome]}" for outcome, phrase in phrases.items() if outcome in budgets]
    return as_sentence("; ".join(clauses))


def _with_published(tests: pd.DataFrame) -> pd.DataFrame:
    """The tests that have both our p-value and a published one."""
    return tests[tests["p"].notna() & tests["p_published"].notna()]


def _disagreements(tests: pd.DataFrame) -> pd.DataFrame:
    """Of tests with a published p-value, those whose uncorrected outcome differs from the published one.

    The published tables favour the semi-supervised method throughout, so a significant loss never agrees.
    """
    our_direction = np.where(tests["p"] < ALPHA, np.sign(tests["effect"]), 0)
    published_direction = np.where(tests["p_published"] < ALPHA, 1, 0)
    return tests[our_direction != published_direction]


VIEW = View(findings=findings, tables=tables, contests=task_contests)
