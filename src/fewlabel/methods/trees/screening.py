"""Keep a category of many levels out of the trees, unless the labels show that it matters.

With a level for every few labelled rows, some subset of the levels fits any target, and beats every honest test.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import fdtrc

from fewlabel.columns.coding import dummy_codes
from fewlabel.columns.features import Columns
from fewlabel.core.learning.targets import Targets

MIN_LEVELS = 20
MAX_ROWS_A_LEVEL = 5
SIGNIFICANCE = 0.01


def chance_columns(values: Any, columns: Columns, targets: Targets) -> np.ndarray:
    """Mark the categories, coded or as dummies, whose many levels tell the labels no better than chance."""
    screened, n_categories = np.zeros(values.shape[1], bool), columns.n_categories
    groups = [np.array([j]) for j in np.flatnonzero(n_categories >= MIN_LEVELS)]
    groups += [group for group in columns.coding.dummies if len(group) >= MIN_LEVELS]
    if groups:
        known = values[targets.labeled]
        scores = Targets(targets.values[targets.labeled], targets.outputs).as_scores()
        for group in groups:
            screened[group] = _is_chance(dummy_codes(known[:, group]) if len(group) > 1 else known[:, group[0]], scores)
    # With nothing else to test, the few levels that were seen are all there is.
    return screened & ~screened.all()


def blanked(values: Any, screened: np.ndarray) -> Any:
    """The values with these columns constant."""
    if not screened.any():
        return values
    return sparse.csr_array(values.multiply(~screened)) if sparse.issparse(values) else np.where(screened, 0, values)


def _is_chance(codes: np.ndarray, scores: np.ndarray) -> bool:
    """By a one-way analysis of variance of the standardised scores, with the degrees of freedom of one target."""
    levels, level_of, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    between, within = len(levels) - 1, len(codes) - len(levels)
    if not between or len(codes) > MAX_ROWS_A_LEVEL * len(levels):
        return False
    known = np.ma.masked_invalid(scores)
    standard = np.ma.filled((known - known.mean(axis=0)) / known.std(axis=0), 0)
    sums = np.zeros((len(levels), standard.shape[1]))
    np.add.at(sums, level_of, standard)
    explained = np.sum(sums**2 / sizes[:, None])
    left = max(np.sum(standard**2) - explained, 1e-12)
    return not within or bool(fdtrc(between, within, explained / between / (left / within)) > SIGNIFICANCE)
