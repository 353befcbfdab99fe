"""Tests of chosen pairs of methods, over the datasets of all tasks that share a metric."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.protocol.significance import ALPHA, DECIMALS, MIN_DATASETS, holm, wilcoxon
from fewlabel.report.results import Panel
from fewlabel.report.tables import Bold
from fewlabel.report.words import counted, listed, p_value, signed

HEADER = ["Method", "Against", "Wins/ties/losses", "Mean gain (r)", "p", "p, Holm"]
METHOD = (
    "Exact two-sided Wilcoxon signed-rank tests on one mean a dataset, with tied datasets left out; bold is "
    f"p < {ALPHA}. Holm's correction runs down a section. A positive gain is an improvement, and r is the "
    "rank-biserial correlation."
)


def pooled_panels(scores: pd.DataFrame) -> Iterator[tuple[str, Panel]]:
    """A panel for each setting and metric, whatever the task: of the `real` datasets, then of the `simulated`."""
    for (setting, metric), own in scores.groupby(["setting", "metric"], sort=False):
        yield from Panel("", setting, metric, own).by_origin()


def pair_tests(panel: Panel, pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
    """One test for each pair that shares a dataset. `not_ahead` lists the datasets on which the method does not win."""
    tests = []
    for method, other in pairs:
        if len(gains := panel.gains(method, other).round(DECIMALS)):
            test = asdict(wilcoxon(gains.to_numpy()))
            behind = ", ".join(gains.index[gains <= 0])
            tests.append({"method": method, "against": other, "datasets": len(gains), **test, "not_ahead": behind})
    frame = pd.DataFrame(tests)
    return frame.assign(p_holm=holm(frame["p"].to_numpy())) if tests else frame


def cells(test: Any) -> list[str]:
    """A row of `pair_tests` as text, under `HEADER`."""
    p_cells = [Bold(p_value(p)) if p < ALPHA else p_value(p) for p in (test.p, test.p_holm)]
    gain = f"{signed(test.mean_gain)} ({signed(test.effect, 2)})"
    record = f"{test.wins}/{test.ties}/{test.losses}"
    return [test.method, test.against, record, gain, *(["too few datasets", ""] if np.isnan(test.p) else p_cells)]


def sentence(test: Any, origin: str, measure: str) -> str:
    """A row of `pair_tests` in words, with the datasets on which the method does not win."""
    verdict = f"p = {p_value(test.p)}, {p_value(test.p_holm)} after Holm's correction".replace("= <", "< ")
    if np.isnan(test.p):
        verdict = f"a test needs {MIN_DATASETS} datasets"
    exceptions = f" It does not on {listed(test.not_ahead.split(', '))}." if test.wins and test.not_ahead else ""
    datasets = counted(test.datasets, f"{origin} dataset")
    return (
        f"{test.method} beats {test.against} in {measure} on {test.wins} of {datasets} "
        f"(mean gain {signed(test.mean_gain)}; {verdict}).{exceptions}"
    )
