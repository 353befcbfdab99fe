"""Wilcoxon tests of pairs of methods, what each shows, and how it reads in a table or a sentence."""

from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.protocol.scores import CONSTANT
from fewlabel.core.protocol.significance import ALPHA, DECIMALS, MIN_DATASETS, Interval, holm, wilcoxon
from fewlabel.report.formatting import counted, listed, p_phrase, p_value, signed, usual_metric
from fewlabel.report.intervals import interval_text
from fewlabel.report.panel import Panel
from fewlabel.report.results import Results
from fewlabel.report.tables import Bold

HEADER = ["Against", "W/T/L", "Mean gain (95% CI)", "r", "p, Holm", "Outcome"]
METHOD = (
    "Exact two-sided Wilcoxon signed-rank tests on one mean a dataset, with tied datasets left out; bold is "
    f"p < {ALPHA}. W/T/L counts wins, ties and losses. A positive gain is an improvement, its t interval is not "
    "corrected, and r is the rank-biserial correlation."
)
TOO_FEW = "too few datasets"
ROW = ["task", "origin", "metric", "method", "twin"]  # One row of a table of twins; its columns are label budgets.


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


def pooled_panels(
    scores: pd.DataFrame, negligible_gain: Mapping[str, float] | None = None
) -> Iterator[tuple[str, Panel]]:
    """A panel for each setting and metric, whatever the task: of the `real` datasets, then of the `simulated`."""
    for (setting, metric), own in scores.groupby(["setting", "metric"], sort=False):
        yield from Panel("", setting, metric, own, (negligible_gain or {}).get(metric)).by_origin()


def pair_tests(panel: Panel, pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
    """One test for each pair that shares a dataset, corrected over the pairs. `gains` holds what went into it."""
    return pd.DataFrame(_family(({"method": own, "against": other}, panel, own, other) for own, other in pairs))


def twin_tests(results: Results, panels: Iterable[Panel]) -> pd.DataFrame:
    """One test for each panel, method with a twin, and label budget, corrected over the budgets."""
    tests = []
    for panel in panels:
        for origin, part in panel.by_origin():
            for method, twin in part.pairs:
                row = dict(zip(ROW, (panel.task, origin, panel.metric, method, twin), strict=True))
                cells = part.by_budget()
                tests += _family((row | {"setting": panel.setting, "n_labeled": n}, c, method, twin) for n, c in cells)
    for test in tests:
        published = results.published_value(metric="p", **{key: test[key] for key in ("task", "method", "n_labeled")})
        is_comparable = test["origin"] == "real" and test["metric"] == usual_metric(test["task"])
        test["p_published"] = published if is_comparable else np.nan
    return pd.DataFrame(tests)


def _family(comparisons: Iterable[tuple[dict[str, Any], Panel, str, str]]) -> list[dict[str, Any]]:
    """Test each comparison that has gains, and correct over those tests."""
    tests, p_over_both = [], []
    for about, panel, method, other in comparisons:
        if not len(gains := panel.gains(method, other).round(DECIMALS)):
            continue
        test = {**about, "datasets": len(gains), "gains": gains, **vars(wilcoxon(gains.to_numpy()))}
        test |= {"negligible_gain": panel.negligible_gain, "wins_not_over_constant": np.nan}
        p_over_both.append(test["p"])
        if (method, other) in panel.pairs and CONSTANT in panel.labels:
            over_constant = panel.gains(method, CONSTANT).reindex(gains.index).round(DECIMALS)
            test["wins_not_over_constant"] = ((gains > 0) & (over_constant <= 0)).sum()
            over_both = wilcoxon(np.fmin(gains, over_constant).to_numpy())
            p_over_both[-1] = over_both.p if over_both.effect > 0 else max(over_both.p, 1)
        tests.append(test)
    corrected = zip(tests, holm([test["p"] for test in tests]), holm(p_over_both), strict=True)
    return [test | {"p_holm": p, "outcome": _outcome(test, p, over_both)} for test, p, over_both in corrected]


def _outcome(test: dict[str, Any], p: float, p_over_both: float) -> Outcome:
    if np.isnan(p):
        return Outcome.UNTESTED
    if p < ALPHA:
        return Outcome.WORSE if test["effect"] < 0 else Outcome.BETTER if p_over_both < ALPHA else Outcome.TWIN_ONLY
    gain = Interval(test["mean_gain"], test["gain_low"], test["gain_high"])
    return Outcome.NO_DIFFERENCE if gain.within(test["negligible_gain"]) else Outcome.UNDECIDED


def p_cell(p: float, mark: str = "") -> str:
    """A p-value in a table, in bold if it is significant."""
    return "" if np.isnan(p) else Bold(p_value(p) + mark) if p < ALPHA else p_value(p) + mark


def record_cell(test: Any) -> str:
    """Wins, ties and losses."""
    return f"{test.wins}/{test.ties}/{test.losses}"


def gain_cell(test: Any) -> str:
    """The mean gain with its interval. It is never bold, which would claim more than the corrected test."""
    return str(interval_text(Interval(test.mean_gain, test.gain_low, test.gain_high)))


def outcome_cell(test: Any) -> str:
    """The outcome, with the gain that `no difference` rules out."""
    return str(test.outcome) + (f" (±{test.negligible_gain:g})" if test.outcome == Outcome.NO_DIFFERENCE else "")


def cells(test: Any) -> list[str]:
    """A row of `pair_tests` as text, under `HEADER`."""
    effect = signed(test.effect, 2)
    return [test.against, record_cell(test), gain_cell(test), effect, p_cell(test.p_holm), outcome_cell(test)]


def evidence(test: Any) -> str:
    """The p-values of a row of `pair_tests`, in words."""
    if np.isnan(test.p):
        return f"a test needs {MIN_DATASETS} datasets"
    corrected = f", and {p_phrase(test.p_holm)} after Holm's correction" if test.p_holm != test.p else ""
    return p_phrase(test.p) + corrected


def sentence(test: Any, origin: str, measure: str) -> str:
    """A row of `pair_tests` in words. It names the side that is mostly ahead, so that a loss never reads as a win."""
    verb, side = ("trails", -1) if test.losses > test.wins else ("beats", 1)
    holds = side * test.gains > 0
    exceptions = f" Exceptions: {listed(holds.index[~holds])}." if holds.any() and not holds.all() else ""
    datasets = counted(test.datasets, f"{origin} dataset")
    return (
        f"{test.method} {verb} {test.against} in {measure} on {holds.sum()} of {datasets}, with a mean gain of "
        f"{gain_cell(test)}; {evidence(test)}.{exceptions}"
    )
