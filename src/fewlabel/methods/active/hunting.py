"""Active search: the rows that are likeliest to be of one class."""

from typing import Any

import numpy as np

from fewlabel.core.errors import InputError, nearest
from fewlabel.core.learning.inputs import spelling, take_rows
from fewlabel.core.learning.targets import Outputs, Targets, check_classes
from fewlabel.methods.active.learner import FittedLearner

# With positives alone, so many unlabelled rows for each stand for the other class.
CONTRASTED = 10


def column_of(wanted: Any, outputs: Outputs) -> int:
    """The score column of a class, or of a label of a label set, in any letter case."""
    names = (
        outputs.names if outputs.kind == "label_sets" else [spelling(own) for each in outputs.classes for own in each]
    )
    if not names:
        raise InputError("only a class can be found, and the target holds numbers")
    for form in (str, str.casefold):
        if form(spelling(wanted)) in (formed := list(map(form, names))):
            return formed.index(form(spelling(wanted)))
    raise InputError(f"no row is labelled so yet: {nearest('class', wanted, names)}")


def chances(X: Any, targets: Targets, pool: np.ndarray, wanted: Any, estimator: Any, seed: int) -> np.ndarray:
    """Each row of the `pool`'s chance of being of the `wanted` class, or a score in that order."""
    column = column_of(wanted, targets.outputs)
    if targets.outputs.width > 1:
        return FittedLearner(estimator, X, targets, seed).scores(take_rows(X, pool))[:, column]
    # Each half of the pool is told from the positives by a learner that took the other half for negatives.
    found, halves = np.zeros(len(pool)), (slice(0, None, 2), slice(1, None, 2))
    for own, other in (halves, halves[::-1]) if len(pool) > 1 else ():
        y = targets.values[:, 0] + 1
        y[pool[other][: CONTRASTED * targets.labeled.sum()]] = 0
        found[own] = FittedLearner(estimator, X, check_classes(y), seed).scores(take_rows(X, pool[own]))[:, 1]
    return found
