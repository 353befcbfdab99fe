"""How an interval or a test of a pair of methods reads in a table or a sentence."""

from collections.abc import Mapping

import numpy as np

from fewlabel.core.protocol.significance import ALPHA, MIN_DATASETS, Interval
from fewlabel.report.formatting import counted, listed, p_phrase, p_value, signed
from fewlabel.report.pairs import Outcome, PairTestRow
from fewlabel.report.tables import Bold

# The header above `pair_cells`.
PAIR_HEADER = ["Against", "W/T/L", "Mean gain (95% CI)", "r", "p, Holm", "Outcome"]
# For the captions of tables of tests, and of intervals.
ABOUT_TESTS = (
    "Exact two-sided Wilcoxon signed-rank tests on one mean a dataset, with tied datasets left out; bold is "
    f"p < {ALPHA}. W/T/L counts wins, ties and losses. A positive gain is an improvement, its t interval is not "
    "corrected, and r is the rank-biserial correlation."
)
ABOUT_INTERVALS = (
    "They are not corrected for their number, and one that holds zero does not show that there is no effect."
)


def interval_text(interval: Interval, decimals: int = 3) -> str:
    """An estimate with its bounds. In a table, it is bold if the interval leaves out zero.

    >>> interval_text(Interval(0.25, -0.1, 0.5), 2)
    '+0.25 (−0.10 to +0.50)'
    """
    if np.isnan(interval.value):
        return "not defined"
    text = signed(interval.value, decimals)
    if not np.isnan(interval.low):
        text += f" ({signed(interval.low, decimals)} to {signed(interval.high, decimals)})"
    return text if interval.sign == 0 else Bold(text)


def names_by_sign(intervals: Mapping[str, Interval], above: str, below: str, across: str) -> str:
    """The names, grouped by whether their intervals lie above zero, below it or across it, each group after its words.

    >>> names_by_sign({"a": Interval(2, 1, 3), "b": Interval(1, -1, 3)}, "up for", "down for", "unclear for")
    'up for a; unclear for b'
    """
    clauses = []
    for sign, words in ((1, above), (-1, below), (0, across)):
        names = [name for name, interval in intervals.items() if interval.sign == sign]
        if names:
            clauses.append(f"{words} {listed(names)}")
    return "; ".join(clauses)


def p_cell(p: float, mark: str = "") -> str:
    """A p-value and a `mark` in a table: bold if it is significant, and empty if there was no test."""
    if np.isnan(p):
        return ""
    text = p_value(p) + mark
    return Bold(text) if p < ALPHA else text


def record_cell(test: PairTestRow) -> str:
    """A test's wins, ties and losses, such as `7/1/2`."""
    return f"{test.wins}/{test.ties}/{test.losses}"


def gain_cell(test: PairTestRow) -> str:
    """A test's mean gain with its interval. It is never bold, which would claim more than the corrected test."""
    return str(interval_text(Interval(test.mean_gain, test.gain_low, test.gain_high)))


def outcome_cell(test: PairTestRow) -> str:
    """A test's outcome, with the gain that `no difference` rules out."""
    if test.outcome == Outcome.NO_DIFFERENCE:
        return f"{test.outcome} (±{test.negligible_gain:g})"
    return str(test.outcome)


def pair_cells(test: PairTestRow) -> list[str]:
    """A test as the cells under `PAIR_HEADER`."""
    effect = signed(test.effect, 2)
    return [test.against, record_cell(test), gain_cell(test), effect, p_cell(test.p_holm), outcome_cell(test)]


def p_values_text(test: PairTestRow) -> str:
    """A test's p-value inside a sentence, with the corrected one if that differs."""
    if np.isnan(test.p):
        return f"a test needs {MIN_DATASETS} datasets"
    if test.p_holm == test.p:
        return p_phrase(test.p)
    return f"{p_phrase(test.p)}, and {p_phrase(test.p_holm)} after Holm's correction"


def pair_sentence(test: PairTestRow, origin: str, measure: str) -> str:
    """A test in words. It names the side that is mostly ahead, so that a loss never reads as a win."""
    if test.losses > test.wins:
        verb = "trails"
        holds = test.gains < 0
    else:
        verb = "beats"
        holds = test.gains > 0

    datasets = counted(test.datasets, f"{origin} dataset")
    sentence = (
        f"{test.method} {verb} {test.against} in {measure} on {holds.sum()} of {datasets}, with a mean gain of "
        f"{gain_cell(test)}; {p_values_text(test)}."
    )
    if holds.any() and not holds.all():
        sentence += f" Exceptions: {listed(holds.index[~holds])}."
    return sentence
