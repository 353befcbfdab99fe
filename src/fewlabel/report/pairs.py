"""Wilcoxon tests of pairs of methods over datasets, with Holm's correction, and the outcome of each.

A method's twin is the same method without unlabelled rows. The constant predictor ignores the features.

The tests come as a frame with a row for each. It has the fields of `PairedTest`, and these columns:

- `gains`, a series with the mean gain on each dataset, and `datasets`, its length;
- `wins_not_over_constant`: on how many datasets a method beat its twin, but not the constant predictor;
- `negligible_gain`, `p_holm` and `outcome`.
"""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from fewlabel.core.protocol.scores import CONSTANT
from fewlabel.core.protocol.significance import ALPHA, DECIMALS, Interval, holm, wilcoxon
from fewlabel.report.formatting import REAL, usual_metric
from fewlabel.report.panel import Panel
from fewlabel.report.results import Results

# One test, as `itertuples` gives it from a frame of tests. pandas makes that type at run time.
PairTestRow: TypeAlias = Any
# One test by column, before it joins the frame.
_TestRecord: TypeAlias = dict[str, Any]

TOO_FEW = "too few datasets"
# The columns of `twin_tests` that a family of tests shares. Its members differ in the label budget.
TWIN_FAMILY_COLUMNS = ["task", "origin", "metric", "method", "twin"]


class Outcome(StrEnum):
    """What a test shows of a method against another, after Holm's correction."""

    BETTER = "better"
    # The gain is significant over the twin, but not over the better of the twin and the constant on each dataset.
    TWIN_ONLY = "beats the twin, not the constant"
    WORSE = "worse"
    # The interval rules out a gain and a loss of the panel's `negligible_gain`.
    NO_DIFFERENCE = "no difference"
    UNDECIDED = "undecided"
    UNTESTED = TOO_FEW


class _Pairing(NamedTuple):
    """Two methods of a panel to test, and the first columns of the test's row."""

    panel: Panel
    method: str
    against: str
    columns: dict[str, str]


def pair_tests(panel: Panel, pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
    """A test for each pair (`method`, `against`) that shares a dataset, corrected over the pairs."""
    pairings = [_Pairing(panel, method, against, {"method": method, "against": against}) for method, against in pairs]
    return pd.DataFrame(_corrected_tests(pairings))


def twin_tests(results: Results, panels: Iterable[Panel]) -> pd.DataFrame:
    """A test for each panel, method with a twin, and label budget, corrected over the budgets.

    `n_labeled` names the budget, and `p_published` is the p-value that the experiment's publication gives for it.
    """
    tests = []
    for panel in panels:
        for origin, part in panel.by_origin():
            for method, twin in part.pairs:
                family = {
                    "task": panel.task,
                    "origin": origin,
                    "metric": panel.metric,
                    "method": method,
                    "twin": twin,
                    "setting": panel.setting,
                }
                tests += _corrected_tests(
                    _Pairing(at_budget, method, twin, family | {"n_labeled": budget})
                    for budget, at_budget in part.by_budget()
                )
    return pd.DataFrame([test | {"p_published": _published_p(results, test)} for test in tests])


def _published_p(results: Results, test: _TestRecord) -> float:
    """The published p-value of a test, or NaN. Publications use real datasets, and each task's usual metric."""
    if test["origin"] != REAL or test["metric"] != usual_metric(test["task"]):
        return np.nan
    return results.published_value(metric="p", task=test["task"], method=test["method"], n_labeled=test["n_labeled"])


def _corrected_tests(pairings: Iterable[_Pairing]) -> list[_TestRecord]:
    """Test each pairing that shares a dataset, and apply Holm's correction over those tests.

    Each test also gets its `Outcome`. Against its twin, a method counts as better only if it beats the constant
    predictor too.
    """
    tests: list[_TestRecord] = []
    p_over_both = []  # For a method and its twin, the p-value of its gain over both the twin and the constant.
    for panel, method, against, columns in pairings:
        gains = panel.gains(method, against).round(DECIMALS)
        if gains.empty:
            continue
        result = wilcoxon(gains.to_numpy())
        test = {**columns, "datasets": len(gains), "gains": gains, **vars(result)}
        test["negligible_gain"] = panel.negligible_gain

        if (method, against) in panel.pairs and CONSTANT in panel.labels:
            over_constant = panel.gains(method, CONSTANT).reindex(gains.index).round(DECIMALS)
            test["wins_not_over_constant"] = ((gains > 0) & (over_constant <= 0)).sum()
            p_over_both.append(_p_of_gain(np.fmin(gains.to_numpy(), over_constant.to_numpy())))
        else:
            test["wins_not_over_constant"] = np.nan
            p_over_both.append(result.p)
        tests.append(test)

    p_holm = holm([test["p"] for test in tests])
    for test, p, p_both in zip(tests, p_holm, holm(p_over_both), strict=True):
        test["p_holm"] = p
        test["outcome"] = _outcome(test, p_both)
    return tests


def _p_of_gain(gains: np.ndarray) -> float:
    """Wilcoxon's p-value if the gains favour the method, and 1 if they do not. It is NaN with too few datasets."""
    test = wilcoxon(gains)
    return test.p if test.effect > 0 or np.isnan(test.p) else 1.0


def _outcome(test: _TestRecord, p_over_both: float) -> Outcome:
    """What a corrected test shows. `p_over_both` is the corrected p-value over both the twin and the constant."""
    if np.isnan(test["p_holm"]):
        return Outcome.UNTESTED
    if test["p_holm"] < ALPHA:
        if test["effect"] < 0:
            return Outcome.WORSE
        return Outcome.BETTER if p_over_both < ALPHA else Outcome.TWIN_ONLY
    gain = Interval(test["mean_gain"], test["gain_low"], test["gain_high"])
    return Outcome.NO_DIFFERENCE if gain.within(test["negligible_gain"]) else Outcome.UNDECIDED
