"""Chooses the labelled rows whose score says most about the unlabelled ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fewlabel.automatic import defaults
from fewlabel.automatic.out_of_fold import OutOfFold
from fewlabel.automatic.records import Difference, Population, Reason


@dataclass(frozen=True)
class Sample:
    """The `rows` to score, among all rows with a `gold` label.

    They were drawn at random if `is_random`. Else they are taken to be, unless `why_limited` says why not.
    `why_none` says why they can vouch for no figure.
    """

    rows: OutOfFold
    gold: OutOfFold
    is_random: bool = False
    why_limited: Reason | None = None
    why_none: Reason | None = None


def fairest_sample(
    out_of_fold: OutOfFold,
    at_random: np.ndarray,
    is_gold: np.ndarray,
    population: Population,
    compare_with_others: Callable[[np.ndarray], Difference],
) -> Sample:
    """Choose the gold rows to score: those that best stand for the unlabelled rows.

    They are the rows drawn at random, if there are enough. Otherwise they are those that no query picked, if a test
    finds them like the others. Failing that, they are a smaller random sample, or all gold rows with a caveat.

    `at_random` is 1, 0 or NaN for each row. `compare_with_others` tests the rows that a mask marks, and
    `population` is its result for all gold rows.
    """
    gold = out_of_fold.take(np.flatnonzero(is_gold))
    if gold.n_groups < defaults.MIN_SCORED and not is_gold.all():
        return Sample(gold, gold, why_none=Reason("too_few_gold", gold.n_groups, defaults.MIN_SCORED))
    if gold.why_unscorable is not None:
        return Sample(gold, gold, why_none=gold.why_unscorable)

    drawn = out_of_fold.take(np.flatnonzero(is_gold & (at_random == 1)))
    if drawn.why_unscorable is None and drawn.n_groups >= defaults.MIN_RANDOM_ALONE:
        return Sample(drawn, gold, is_random=True)

    is_unpicked = is_gold & (at_random != 0)
    unpicked = out_of_fold.take(np.flatnonzero(is_unpicked))
    if unpicked.why_unscorable is None:
        difference = population.difference if (is_unpicked == is_gold).all() else compare_with_others(is_unpicked)
        if not difference.is_significant:
            return Sample(unpicked, gold)
        why_limited = Reason("not_random", difference=difference)
    elif drawn.n_groups == 0:
        why_limited = Reason("picked_by_query")
    elif drawn.n_groups < defaults.MIN_SCORED:
        why_limited = Reason("too_few_random", drawn.n_groups, defaults.MIN_SCORED)
    else:
        why_limited = Reason("random_rows_alike")

    if drawn.why_unscorable is None:
        return Sample(drawn, gold, is_random=True)
    return Sample(gold, gold, why_limited=why_limited)
