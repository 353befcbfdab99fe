"""The lectures' tables: is a semi-supervised method significantly better than its twin?"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.protocol.significance import ALPHA, DECIMALS, MIN_DATASETS
from fewlabel.report.formatting import (
    CLASSIFICATION,
    POOLED_TASKS,
    budgets_text,
    counted,
    listed,
    marked,
    metric_name,
    signed,
    task_name,
)
from fewlabel.report.leaders import contests
from fewlabel.report.pairs import METHOD, ROW, TOO_FEW, Outcome, outcome_cell, p_cell, record_cell, twin_tests
from fewlabel.report.panel import TOGETHER
from fewlabel.report.results import Results
from fewlabel.report.tables import Table
from fewlabel.report.view import View


def tables(results: Results) -> Iterator[Table]:
    """One table for each setting."""
    for setting in results.ok["setting"].unique():
        tests = twin_tests(results, results.pool_classification(results.panels(setting)))
        if tests.empty:
            continue
        counts = [count for count in results.ok["count"].cat.categories if count in set(tests["n_labeled"])]
        sections = [
            (f"{_subject(task, origin)}, {metric_name(metric)}: {method} against {twin}", _rows(row, counts))
            for (task, origin, metric, method, twin), row in tests.groupby(ROW, sort=False)
        ]
        caption = (
            f"Tests against the supervised twin, {setting} setting. {METHOD} ↑ means that the semi-supervised method "
            "has the larger rank sum, ↓ its twin. Holm's correction runs along a row, and decides the outcome."
        )
        if tests["p_published"].notna().any():
            caption += f" Published values are from {listed(results.published['source'].unique())}, on other datasets."
        folded = setting != results.main_setting
        yield Table(f"wilcoxon_{setting}", caption, tests.drop(columns="gains"), ["Labels", *counts], sections, folded)


def _rows(row: pd.DataFrame, counts: list[str]) -> list[list[str]]:
    tests = {test.n_labeled: test for test in row.itertuples()}

    def line(name: str, cell: Any) -> list[str]:
        return [name, *(cell(tests[count]) if count in tests else "" for count in counts)]

    lines = [line("p", lambda test: TOO_FEW if np.isnan(test.p) else _p_cell(test.p, test.effect))]
    if row["p"].notna().any():
        lines.append(line("p, Holm", lambda test: _p_cell(test.p_holm, test.effect)))
    if row["p_published"].notna().any():
        lines.append(line("p, published", lambda test: _p_cell(test.p_published, 1)))
    lines.append(line("wins/ties/losses", record_cell))
    if row["wins_not_over_constant"].any():
        lines.append(line("wins not over the constant", lambda test: f"{test.wins_not_over_constant:.0f}"))
    lines.append(line("mean gain (r)", lambda test: f"{signed(test.mean_gain)} ({signed(test.effect, 2)})"))
    if row["p"].notna().any():
        lines.append(
            line("95% CI", lambda t: "" if np.isnan(t.p) else f"{signed(t.gain_low)} to {signed(t.gain_high)}")
        )
        lines.append(line("outcome", outcome_cell))
    untested = {count: test.gains.to_dict() for count, test in tests.items() if np.isnan(test.p)}
    for dataset in dict.fromkeys(dataset for gains in untested.values() for dataset in gains):
        gains = (untested.get(count, {}).get(dataset) for count in counts)
        lines.append([f"gain on {dataset}", *("" if gain is None else signed(gain) for gain in gains)])
    return lines


def _p_cell(p: float, effect: float) -> str:
    return p_cell(p, " ↑" if effect > 0 else " ↓" if effect < 0 else "")


def _subject(task: str, origin: str) -> str:
    return marked(task_name(task), origin == "simulated")


def findings(results: Results) -> Iterator[str]:
    """For each pair: who is ahead, where that is significant, and whether the publication agrees."""
    tests = twin_tests(results, results.pool_classification(results.leading_panels()))
    if tests.empty:
        return
    rows_of = results.scores.groupby("dataset")["rows_of"].first()
    for _, pair in tests.groupby(["method", "twin"], sort=False):
        details = [_about_task(row) for _, row in pair.groupby(ROW, sort=False)]
        yield details[0] if len(details) == 1 else "\n".join([_about_pair(pair, rows_of), *details])


def _about_pair(pair: pd.DataFrame, rows_of: pd.Series) -> str:
    origin = "real" if "real" in set(pair["origin"]) else "simulated"
    pair = pair[pair["origin"] == origin]
    compared = _compared(pair)
    if (pair["task"] == CLASSIFICATION).any():
        pair = pair[~pair["task"].isin(POOLED_TASKS)]
    # One set of rows may serve two tasks. It counts once, by its signs, as the tasks' metrics differ.
    gains = np.sign(pd.concat(_mean_gains(row) for _, row in pair.groupby(ROW)))
    gains = gains.groupby(lambda names: rows_of[names.partition(TOGETHER)[0]]).mean()
    opening = f"{_record(pair, gains, f'{origin} dataset')}.{_hollow_wins(pair)}"
    tested = pair[pair["p"].notna()]
    if tested.empty:
        return f"{opening} No task has the {MIN_DATASETS} datasets that a test needs."
    better, worse = ((tested["outcome"] == side).sum() or "none" for side in (Outcome.BETTER, Outcome.WORSE))
    agreeing = len(compared) - len(_disagreements(compared))
    closing = f"; before correction, {agreeing} of {len(compared)} published outcomes recur." if len(compared) else "."
    return (
        f"{opening} Of {counted(len(tested), 'test')} by task and label budget, it helps in {better} and hurts in "
        f"{worse}{closing}"
    )


def _about_task(row: pd.DataFrame) -> str:
    first, gains = row.iloc[0], _mean_gains(row)
    subject, score = _subject(first["task"], first["origin"]), f"{first['setting']} {metric_name(first['metric'])}"
    if row["p"].isna().all():
        each = listed(f"{signed(gain)} on {dataset}" for dataset, gain in gains.items())
        pair = f"{first['method']} over {first['twin']}"
        return f"{subject}: the gain of {pair} in {score} is {each} ({TOO_FEW} for a test).{_hollow_wins(row)}"
    agreement = ""
    if len(_compared(row)):
        differing = _disagreements(row)["n_labeled"]
        agreement = " The published outcome, on other datasets, " + (
            f"differs at {budgets_text(differing)}." if len(differing) else "is the same."
        )
    return (
        f"{subject}: {_record(row, gains, 'dataset')}; the mean gain in {score} is {signed(gains.mean())}. "
        f"{_significance(row[row['p'].notna()])}{_hollow_wins(row)}{agreement}"
    )


def _mean_gains(row: pd.DataFrame) -> pd.Series:
    """Each dataset's gain, averaged over the label counts."""
    return pd.concat(list(row["gains"]), axis=1).mean(axis=1).round(DECIMALS)


def _record(tests: pd.DataFrame, gains: pd.Series, noun: str) -> str:
    method, twin = tests.iloc[0][["method", "twin"]]
    return (
        f"{method} beats {twin} on {(gains > 0).sum()} of {counted(len(gains), noun)} and loses on {(gains < 0).sum()}"
    )


def _hollow_wins(tests: pd.DataFrame) -> str:
    if not (hollow := tests["wins_not_over_constant"].sum()):
        return ""
    wins = counted(tests["wins"].sum(), "win")
    return f" In {hollow:.0f} of its {wins} by dataset and budget, it does not beat the constant predictor."


def _significance(tested: pd.DataFrame) -> str:
    verbs = {
        Outcome.BETTER: "it helps",
        Outcome.TWIN_ONLY: "it beats the twin but not the constant predictor",
        Outcome.WORSE: "it hurts",
        Outcome.NO_DIFFERENCE: f"a gain or loss of {tested['negligible_gain'].iloc[0]:g} is ruled out",
        Outcome.UNDECIDED: "the test is undecided",
    }
    budgets = tested.groupby("outcome")["n_labeled"].agg(budgets_text)
    text = "; ".join(f"{verb} at {budgets[outcome]}" for outcome, verb in verbs.items() if outcome in budgets)
    return f"{text[0].upper()}{text[1:]}."


def _compared(tests: pd.DataFrame) -> pd.DataFrame:
    return tests[tests["p"].notna() & tests["p_published"].notna()]


def _disagreements(tests: pd.DataFrame) -> pd.DataFrame:
    """The published tables favour the semi-supervised method throughout, so a significant loss never agrees."""
    compared = _compared(tests)
    return compared[np.sign(compared["effect"]) * (compared["p"] < ALPHA) != (compared["p_published"] < ALPHA)]


VIEW = View(findings=findings, tables=tables, contests=contests)
