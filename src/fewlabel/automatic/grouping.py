"""Which labelled rows to hide together, so that hiding them mimics predicting the others."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse, stats
from scipy.spatial import KDTree

from fewlabel.automatic.design import Design
from fewlabel.automatic.out_of_fold import MIN_GROUPS
from fewlabel.columns.features import Columns
from fewlabel.core.errors import option
from fewlabel.core.identifiers import ID_ENDING
from fewlabel.core.learning.targets import Targets

MAX_ROWS = 5000
MIN_WANTED = 5
# An id gives the label away if it explains this share of the labels' variance.
PURE = 0.9
# Blocks cost precision, so the rows to predict must lie clearly farther from the labels than hidden rows do.
FARTHER = 1.25
ORDER = "the order of the rows"


@dataclass(frozen=True)
class Grouping:
    """Rows with one of the `codes` share a fold.

    `id_column` names the feature that they come from, and `blocked_by` what they are blocks of. `in_order` says that
    neighbouring rows share labels.
    """

    codes: np.ndarray
    id_column: str = ""
    blocked_by: str = ""
    in_order: bool = False

    def sentences(self) -> list[str]:
        """The finding in plain words, if there is any."""
        said = []
        if self.id_column:
            said.append(
                f"The column {self.id_column!r} names groups of rows, and the rows to predict are of other groups. "
                "So it is not learnt from, and a group's labels are hidden together."
            )
        if self.in_order:
            said.append("Neighbouring rows share their labels, as they do in time order.")
        if self.blocked_by:
            said.append(f"Labels are hidden in whole blocks by {self.blocked_by}, to test on rows away from any label.")
        elif self.in_order:
            said.append(f"The score is for rows among the labelled ones; for a later period, give {option('time')}.")
        return said


def find_id_column(values: Any, columns: Columns, targets: Targets) -> int | None:
    """The feature with the fewest repeated values that the labelled rows share, and the rows to predict do not.

    With no row to predict, it must give the label away, and have a name such as `id` or come in runs.
    """
    if sparse.issparse(values):
        return None
    labeled, others = (np.flatnonzero(own) for own in (targets.labeled, ~targets.labeled))
    labeled, others = labeled[:MAX_ROWS], others[:: len(others) // MAX_ROWS + 1]
    known, found = values[labeled, : columns.n_plain], {}
    for j in np.flatnonzero((known == known.round()).all(axis=0) & (np.ptp(known, axis=0) > 1)).tolist():
        _, codes, sizes = np.unique(known[:, j], return_inverse=True, return_counts=True)
        # By Good and Turing, this share of the other rows has a new value if rows were labelled at random.
        alone = np.mean(sizes[codes] == 1)
        if len(sizes) < MIN_GROUPS or alone > 0.3:
            continue
        is_named, is_nominal = bool(ID_ENDING.search(columns.names[j])), j in columns.categories
        is_pure = _explained(Targets(targets.values[labeled], targets.outputs), codes) >= PURE
        if len(others) >= MIN_WANTED:
            cells = values[others, j]
            is_new = ~np.isin(cells, values[targets.labeled, j]) & ~np.isnan(cells)
            is_id = is_new.mean() > alone + 0.3 and (is_named or is_nominal or is_pure)
        else:
            is_id = is_pure and (is_named or np.count_nonzero(np.diff(codes)) < len(sizes))
        if is_id:
            found[j] = len(sizes)
    return min(found, key=found.__getitem__, default=None)


def _explained(targets: Targets, codes: np.ndarray) -> float:
    """The share of the labels' variance that lies between groups, allowing for their number."""
    scores = pd.DataFrame(targets.as_scores())
    within = np.square(scores - scores.groupby(codes).transform("mean")).sum(axis=None)
    total = scores.var().sum()
    return float(1 - within / (len(codes) - codes.max() - 1) / total) if total else 0


def in_blocks(design: Design, id_column: str, points: np.ndarray, targets: Targets, labeled: np.ndarray) -> Grouping:
    """Block by the design's positions, or else by the order of the rows if that matters.

    `points` and `targets` are those of the rows at `labeled`.
    """
    groups, is_labeled = design.groups, np.isin(np.arange(len(design.groups)), labeled)
    positions, axes, in_order = design.positions, design.axes, False
    if positions is None and design.graph is None and groups.max() + 1 == len(groups):
        order = np.argsort(labeled[: len(points)])
        in_order = are_in_order(points[order], replace(targets, values=targets.values[order]))
        if in_order and np.sum(~is_labeled) >= MIN_WANTED:
            positions, axes = np.arange(len(groups), dtype=float)[:, None], ORDER
    found = None if positions is None else blocks(positions, is_labeled, groups)
    return Grouping(groups if found is None else found, id_column, "" if found is None else axes, in_order)


def blocks(positions: np.ndarray, labeled: np.ndarray, groups: np.ndarray) -> np.ndarray | None:
    """Each row's cell in a grid, or None if the `groups` will do. A group stays whole.

    The cells are of the size at which a hidden row lies as far from the remaining labels as an unlabelled row does
    from all of them (Linnenbrink and others, 2024). With no unlabelled row, they are as large as ten blocks allow.
    """
    positions = pd.DataFrame(positions).groupby(groups).transform("mean").to_numpy()
    is_placed = ~np.isnan(positions).any(axis=1)
    known, wanted = positions[labeled & is_placed], positions[~labeled & is_placed]
    if not len(known):
        return None
    sides = _cell_sides(known)
    side = next(sides)
    if len(wanted) >= MIN_WANTED:
        goal = np.sqrt(KDTree(known).query(wanted[:: len(wanted) // MAX_ROWS + 1])[0])
        if goal.mean() <= FARTHER * np.sqrt(_gaps(known, groups[labeled & is_placed])).mean():
            return None
        side = min(
            (side, *sides),
            key=lambda own: stats.wasserstein_distance(np.sqrt(_gaps(known, _cells(known, known, own))), goal),
        )
    return pd.factorize(np.where(is_placed, _cells(np.nan_to_num(positions), known, side), -1 - groups))[0]


def _cell_sides(known: np.ndarray) -> Iterator[float]:
    """Those that make at least ten cells, and then about twice as many each time."""
    side, n_places, n_wanted = np.ptp(known, axis=0).max() * (1 + 1e-9) or 1, len(np.unique(known, axis=0)), MIN_GROUPS
    cuts = np.unique(np.geomspace(1, 2**20, 60).round())
    for n_cuts in cuts:
        n_cells = _cells(known, known, side / n_cuts).max() + 1
        if n_cells >= min(n_wanted, n_places) or n_cuts == cuts[-1]:
            yield side / n_cuts
            if (n_wanted := 2 * n_cells) > n_places:
                return


def _cells(positions: np.ndarray, known: np.ndarray, side: float) -> np.ndarray:
    cells = pd.DataFrame(np.floor((positions - known.min(axis=0)) / side))
    return cells.groupby(list(cells)).ngroup().to_numpy()


def _gaps(positions: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each row's distance to the nearest in another fold."""
    codes = pd.factorize(groups)[0]
    folds, gaps = np.random.default_rng(0).permutation(codes.max() + 1)[codes] % MIN_GROUPS, np.zeros(len(codes))
    for fold in np.unique(folds) if folds.any() else ():
        gaps[folds == fold] = KDTree(positions[folds != fold]).query(positions[folds == fold])[0]
    return gaps


def are_in_order(points: np.ndarray, targets: Targets) -> bool:
    """Whether each labelled row has the label of the next, and resembles it more than other rows of that label.

    The second condition tells a recording from a table that was only sorted by its labels.
    """
    labels = np.nan_to_num(targets.as_scores())
    if len(labels) < 2 * MIN_GROUPS:
        return False
    shuffled = np.random.default_rng(0).permutation(len(labels))
    by_label = shuffled[np.lexsort(targets.values[shuffled].T)]

    def is_smoother(rows: np.ndarray, order: np.ndarray, share: float) -> bool:
        own, usual = (np.abs(np.diff(each, axis=0)).sum(axis=1) for each in (rows, rows[order]))
        return bool(own.mean() < share * usual.mean() and stats.mannwhitneyu(own, usual).pvalue < 0.001)

    return is_smoother(labels, shuffled, 0.75) and is_smoother(points, by_label, 0.9)
