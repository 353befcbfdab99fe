"""The labelled rows whose score says most about the unlabelled ones."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fewlabel.automatic.out_of_fold import MIN_GROUPS, OutOfFoldScores
from fewlabel.automatic.population import Population


@dataclass(frozen=True)
class Sample:
    """The `rows` to score. Either they were drawn at random, or are taken to be, or a `caveat` says why not."""

    rows: OutOfFoldScores
    is_random: bool = False
    caveat: str = ""


def fairest_sample(
    validated: OutOfFoldScores,
    at_random: np.ndarray,
    population: Population,
    check: Callable[[np.ndarray], Population],
) -> Sample:
    """Rows that were drawn at random, if there are enough. Else those that no query picked, if they pass the `check`.

    `population` is what the check says of all labelled rows.
    """
    drawn, unpicked = (np.flatnonzero(own) for own in (at_random == 1, at_random != 0))
    random = validated.take(drawn)
    if random.n_groups >= 2 * MIN_GROUPS and not random.obstacle:
        return Sample(random, is_random=True)
    rest, caveat = validated.take(unpicked), "a query picked the labelled rows, so they are no random sample"
    if len(unpicked) == len(at_random) or not rest.obstacle:
        found = population if len(unpicked) == len(at_random) else check(unpicked)
        if not found.differs:
            return Sample(rest)
        caveat = f"the labelled rows do not look like a random sample, as {found.sign}"
    return Sample(validated, caveat=caveat) if random.obstacle else Sample(random, is_random=True)
