"""Wilcoxon tests of pairs of methods, with Holm's correction, and how they read in a table or a sentence."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.protocol.significance import ALPHA, DECIMALS, MIN_DATASETS, holm, wilcoxon
from fewlabel.report.panel import Panel
from fewlabel.report.results import Results
from fewlabel.report.tables import Bold
from fewlabel.report.words import counted, listed, p_phrase, p_value, signed

HEADER = ["Method", "Against", "Wins/ties/losses", "Mean gain (r)", "p", "p, Holm"]
METHOD = (
    "Exact two-sided Wilcoxon signed-rank tests on one mean a dataset, with tied datasets left out; bold is "
    f"p < {ALPHA}. A positive gain is an improvement, and r is the rank-biserial correlation."
)
TOO_FEW = "too few datasets"
ROW = ["task", "origin", "metric", "method", "twin"]  # One row of a table of twins; its columns are label counts.


def pooled_panels(scores: pd.DataFrame) -> Iterator[tuple[str, Panel]]:
    """A panel for each setting and metric, whatever the task: of the `real` datasets, then of the `simulated`."""
    for (setting, metric), own in scores.groupby(["setting", "metric"], sort=False):
        yield from Panel("", setting, metric, own).by_origin()


def _family(comparisons: Iterable[tuple[dict[str, Any], pd.Series]]) -> list[dict[str, Any]]:
    """Test the gains of each comparison that has any, and correct over those tests."""
    tests = [
        {**about, "datasets": len(gains), "gains": gains, **vars(wilcoxon(gains.to_numpy()))}
        for about, gains in comparisons
        if len(gains)
    ]
    corrected = holm(np.array([test["p"] for test in tests]))
    return [test | {"p_holm": p} for test, p in zip(tests, corrected, strict=True)]


def pair_tests(panel: Panel, pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
    """One test for each pair that shares a dataset, corrected over the pairs. `gains` holds what went into it."""
    return pd.DataFrame(_family(({"method": own, "against": other}, panel.gains(own, other)) for own, other in pairs))


def twin_tests(results: Results, setting: str) -> pd.DataFrame:
    """One test for each task, method with a twin, and label count, corrected over the label counts."""
    tests = []
    for panel in results.panels(setting):
        for origin, part in panel.by_origin():
            for method, twin in part.pairs:
                row = dict(zip(ROW, (panel.task, origin, panel.metric, method, twin), strict=True), setting=setting)
                tests += _family(
                    (row | {"n_labeled": count}, cell.gains(method, twin)) for count, cell in part.by_count()
                )
    for test in tests:
        published = results.published_value(metric="p", **{key: test[key] for key in ("task", "method", "n_labeled")})
        test["p_published"] = published if test["origin"] == "real" else np.nan
    return pd.DataFrame(tests)


def p_cell(p: float, mark: str = "") -> str:
    """A p-value in a table, in bold if it is significant."""
    return "" if np.isnan(p) else Bold(p_value(p) + mark) if p < ALPHA else p_value(p) + mark


def record_cell(test: Any) -> str:
    """Wins, ties and losses."""
    return f"{test.wins}/{test.ties}/{test.losses}"


def gain_cell(test: Any) -> str:
    """The mean gain, and the effect size."""
    return f"{signed(test.mean_gain)} ({signed(test.effect, 2)})"


def cells(test: Any) -> list[str]:
    """A row of `pair_tests` as text, under `HEADER`."""
    return [
        test.method,
        test.against,
        record_cell(test),
        gain_cell(test),
        p_cell(test.p) or TOO_FEW,
        p_cell(test.p_holm),
    ]


def evidence(test: Any) -> str:
    """The p-values of a row of `pair_tests`, in words."""
    if np.isnan(test.p):
        return f"a test needs {MIN_DATASETS} datasets"
    corrected = f", and {p_phrase(test.p_holm)} after Holm's correction" if test.p_holm != test.p else ""
    return p_phrase(test.p) + corrected


def sentence(test: Any, origin: str, measure: str) -> str:
    """A row of `pair_tests` in words. It names the side that is mostly ahead, so that a loss never reads as a win."""
    verb, side = ("trails", -1) if test.losses > test.wins else ("beats", 1)
    holds = side * test.gains.round(DECIMALS) > 0
    exceptions = f" Exceptions: {listed(holds.index[~holds])}." if holds.any() and not holds.all() else ""
    datasets = counted(test.datasets, f"{origin} dataset")
    return (
        f"{test.method} {verb} {test.against} in {measure} on {holds.sum()} of {datasets} "
        f"(mean gain {signed(test.mean_gain)}; {evidence(test)}).{exceptions}"
    )
