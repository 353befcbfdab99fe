"""How an interval reads in a table or a sentence."""

from collections.abc import Mapping

import numpy as np

from fewlabel.core.protocol.significance import Interval
from fewlabel.report.formatting import listed, signed
from fewlabel.report.tables import Bold

CAVEAT = "They are not corrected for their number, and one that holds zero does not show that there is no effect."


def interval_text(interval: Interval, decimals: int = 3) -> str:
    """For a sentence or a cell, where it is bold if it leaves out zero.

    >>> interval_text(Interval(0.25, -0.1, 0.5), 2)
    '+0.25 (−0.10 to +0.50)'
    """
    if np.isnan(interval.value):
        return "not defined"
    value, low, high = (signed(number, decimals) for number in interval)
    text = value if np.isnan(interval.low) else f"{value} ({low} to {high})"
    return Bold(text) if interval.sign else text


def verdicts(intervals: Mapping[str, Interval], above: str, below: str, across: str) -> str:
    """The names, grouped by whether their intervals lie above zero, below it or across it.

    >>> verdicts({"a": Interval(2, 1, 3), "b": Interval(1, -1, 3)}, "up for", "down for", "unclear for")
    'up for a; unclear for b'
    """
    sides = {1: above, -1: below, 0: across}
    groups = {words: [name for name, own in intervals.items() if own.sign == sign] for sign, words in sides.items()}
    return "; ".join(f"{words} {listed(names)}" for words, names in groups.items() if names)
