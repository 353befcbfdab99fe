"""Tests whether the labelled rows look like a random sample of the table."""

from dataclasses import replace

import numpy as np

from fewlabel.automatic import defaults, limits
from fewlabel.automatic.diagnostics.two_sample import independent_sample, two_sample_test
from fewlabel.automatic.records import Difference
from fewlabel.columns.features import Columns
from fewlabel.core.typing import Matrix


def compare_labeled(
    values: Matrix,
    columns: Columns,
    groups: np.ndarray,
    is_known: np.ndarray,
    chosen: np.ndarray,
    others: np.ndarray,
    seed: int = 0,
) -> Difference:
    """Compare the labelled rows at the positions `chosen` with the `others`, taking one row of each of the `groups`.

    `is_known` is rows × targets. If the chosen rows know only some targets, those that know the rarest are also
    compared with the rest of them.
    """
    known = is_known[chosen]
    has_rarest = known[:, known.sum(axis=0).argmin()]

    results = []
    for sides in ((chosen, others), (chosen[has_rarest], chosen[~has_rarest])):
        first, second = (rows[independent_sample(groups[rows], limits.MAX_COMPARED_ROWS, seed)] for rows in sides)
        if min(len(first), len(second)) >= defaults.MIN_OTHER_ROWS:
            results.append(two_sample_test(values[first], values[second], columns, seed))
    if not results:
        return Difference()

    clearest = min(results, key=lambda result: result.p_value)
    return replace(clearest, p_value=min(1.0, len(results) * clearest.p_value))  # Bonferroni's correction
