"""The lectures' tables: is a semi-supervised method significantly better than its twin?"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.significance import ALPHA, MIN_DATASETS
from fewlabel.report.results import Results
from fewlabel.report.tables import Bold, Table
from fewlabel.report.twins import ROW, twin_tests
from fewlabel.report.words import counted, listed, metric_name, p_value, signed, task_name

TOO_FEW = "too few datasets"


def tables(results: Results) -> Iterator[Table]:
    """One table for each setting."""
    for setting in results.ok["setting"].unique():
        tests = twin_tests(results, setting)
        if tests.empty:
            continue
        counts = [count for count in results.ok["count"].cat.categories if count in set(tests["n_labeled"])]
        sections = [
            (f"{_subject(task, origin)}, {metric_name(metric)}: {method} against {twin}", _rows(row, counts))
            for (task, origin, metric, method, twin), row in tests.groupby(ROW, sort=False)
        ]
        caption = (
            f"Wilcoxon signed-rank tests against the supervised twin, {setting} setting: exact, two-sided, with tied "
            "datasets left out. ↑ means that the semi-supervised method has the larger rank sum, ↓ its twin; bold is "
            f"p < {ALPHA}. Holm's correction runs along a row. A positive gain is an improvement, and r is the "
            "rank-biserial correlation."
        )
        if tests["p_published"].notna().any():
            caption += f" Published values are from {listed(results.published['source'].unique())}, on other datasets."
        data = tests.drop(columns="gains").assign(note=np.where(tests["p"].isna(), TOO_FEW, ""))
        folded = setting != results.main_setting
        yield Table(f"wilcoxon_{setting}", caption, data, ["Labelled rows", *counts], sections, folded)


def _rows(row: pd.DataFrame, counts: list[str]) -> list[list[str]]:
    tests = {test.n_labeled: test for test in row.itertuples()}

    def line(name: str, cell: Any) -> list[str]:
        return [name, *(cell(tests[count]) if count in tests else "" for count in counts)]

    lines = [line("p", lambda test: TOO_FEW if np.isnan(test.p) else _p_cell(test.p, test.effect))]
    if row["p"].notna().any():
        lines.append(line("p, Holm", lambda test: _p_cell(test.p_holm, test.effect)))
    if row["p_published"].notna().any():
        lines.append(line("p, published", lambda test: _p_cell(test.p_published, 1)))
    lines.append(line("wins/ties/losses", lambda test: f"{test.wins}/{test.ties}/{test.losses}"))
    lines.append(line("mean gain (r)", lambda test: f"{signed(test.mean_gain)} ({signed(test.effect, 2)})"))
    untested = pd.DataFrame({count: test.gains for count, test in tests.items() if np.isnan(test.p)})
    for dataset, gains in untested.reindex(columns=counts).iterrows():
        lines.append([f"gain on {dataset}", *("" if np.isnan(gain) else signed(gain) for gain in gains)])
    return lines


def _p_cell(p: float, effect: float) -> str:
    if np.isnan(p):
        return ""
    text = p_value(p) + (" ↑" if effect > 0 else " ↓" if effect < 0 else "")
    return Bold(text) if p < ALPHA else text


def _subject(task: str, origin: str) -> str:
    return task_name(task) + (" (simulated)" if origin == "simulated" else "")


def findings(results: Results) -> Iterator[str]:
    """For each pair and task: who is ahead, where that is significant, and whether the publication agrees."""
    tests = twin_tests(results, results.main_setting)
    if tests.empty:
        return
    for _, pair in tests.groupby(["method", "twin"], sort=False):
        for (task, origin, metric, method, twin), row in pair.groupby(ROW, sort=False):
            gains = pd.concat(list(row["gains"]), axis=1).mean(axis=1).round(10)
            over = ", averaged over the label counts," if len(row) > 1 else ""
            yield (
                f"{_subject(task, origin)}: {method}{over} beats {twin} on {(gains > 0).sum()} of "
                f"{counted(len(gains), 'dataset')} and loses on {(gains < 0).sum()}; its {results.main_setting} "
                f"{metric_name(metric)} is {_by(gains.mean())}. {_significance(row)}{_agreement(row)}"
            )


def _by(gain: float) -> str:
    if round(gain, 3) == 0:
        return "the same on average"
    return f"{'better' if gain > 0 else 'worse'} by {abs(gain):.3f} on average"


def _significance(row: pd.DataFrame) -> str:
    tested = row[row["p"].notna()]
    if tested.empty:
        return f"A test needs {MIN_DATASETS} datasets."
    significant = tested[tested["p"] < ALPHA]
    if significant.empty:
        return "No difference is significant."
    sides = significant.groupby(np.where(significant["effect"] > 0, "better", "worse"))
    verdict = listed(f"{side} at {listed(part['n_labeled'])} labels" for side, part in sides)
    corrected = tested.loc[tested["p_holm"] < ALPHA, "n_labeled"]
    holm = f"at {listed(corrected)}" if len(corrected) else "at none"
    return f"It is significantly {verdict}" + (f" ({holm} after Holm's correction)." if len(tested) > 1 else ".")


def _agreement(row: pd.DataFrame) -> str:
    compared = row[row["p"].notna() & row["p_published"].notna()]
    if compared.empty:
        return ""
    # The published tables favour the semi-supervised method throughout, so a significant loss never agrees.
    ours = np.sign(compared["effect"]) * (compared["p"] < ALPHA)
    differing = compared.loc[ours != (compared["p_published"] < ALPHA), "n_labeled"]
    if differing.empty:
        return " The published tests agree."
    return f" The published tests disagree at {listed(differing)} labels."
