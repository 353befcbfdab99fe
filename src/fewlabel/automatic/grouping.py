"""Finds which labelled rows to hide together, so that hiding them mimics predicting the others."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse, stats
from scipy.spatial import KDTree

from fewlabel.automatic import defaults, limits
from fewlabel.automatic.design import Design
from fewlabel.automatic.records import Grouping
from fewlabel.columns.features import Columns
from fewlabel.core.identifiers import is_id_name
from fewlabel.core.learning.folds import fold_ids
from fewlabel.core.learning.targets import Targets
from fewlabel.core.typing import Matrix

ROW_ORDER = "the order of the rows"
# The numbers of cuts along an axis that a grid may have: from one to a million, each about a quarter more.
CUTS = np.unique(np.geomspace(1, 2**20, 60).round())


def find_id_column(values: Matrix, columns: Columns, targets: Targets) -> int | None:
    """Find the feature that holds the ids of groups of rows, or return None.

    An id is a whole number that repeats among the labelled rows, and is often new among the rows to predict. It must
    also have a name such as `id`, be categorical, or give the label away. Of several such features, the one with the
    fewest values wins.

    With no row to predict, it must give the label away, and have a name such as `id` or come in runs.
    """
    if sparse.issparse(values):
        return None
    labeled = np.flatnonzero(targets.labeled)[: limits.MAX_GROUPING_ROWS]
    others = np.flatnonzero(~targets.labeled)
    others = others[:: len(others) // limits.MAX_GROUPING_ROWS + 1]
    known = values[labeled, : columns.n_plain]
    labels = Targets(targets.values[labeled], targets.outputs)

    n_ids = {}
    are_whole_numbers = (known == known.round()).all(axis=0) & (np.ptp(known, axis=0) > 1)
    for column in np.flatnonzero(are_whole_numbers).tolist():
        _, codes, sizes = np.unique(known[:, column], return_inverse=True, return_counts=True)
        # By Good and Turing, this share of the other rows has a new value if rows were labelled at random.
        single_share = np.mean(sizes[codes] == 1)
        if len(sizes) < defaults.MIN_SCORED or single_share > defaults.MAX_SINGLE_IDS:
            continue

        is_named = is_id_name(columns.names[column])
        if len(others) >= defaults.MIN_OTHER_ROWS:
            cells = values[others, column]
            is_new = ~np.isin(cells, values[targets.labeled, column]) & ~np.isnan(cells)
            are_many_new = is_new.mean() > single_share + defaults.MIN_NEW_IDS
            is_id = are_many_new and (is_named or column in columns.categories or _gives_away(labels, codes))
        else:
            comes_in_runs = np.count_nonzero(np.diff(codes)) < len(sizes)
            is_id = (is_named or comes_in_runs) and _gives_away(labels, codes)
        if is_id:
            n_ids[column] = len(sizes)
    return min(n_ids, key=n_ids.__getitem__, default=None)


def _gives_away(targets: Targets, codes: np.ndarray) -> bool:
    """Whether nearly all of the labels' variance lies between the groups, allowing for their number."""
    labels = pd.DataFrame(targets.as_predictions())
    total = labels.var().sum()
    within = np.square(labels - labels.groupby(codes).transform("mean")).sum(axis=None)
    degrees_of_freedom = len(codes) - codes.max() - 1
    return bool(total and 1 - within / degrees_of_freedom / total >= defaults.MIN_EXPLAINED_BY_ID)


def group_rows(design: Design, id_column: str, points: np.ndarray, targets: Targets, labeled: np.ndarray) -> Grouping:
    """Decide which rows share a fold: the design's groups, or else blocks by its positions or by the rows' order.

    `targets` are those of the rows at `labeled`, and `points` the features of the first of them.
    """
    groups = design.groups
    is_labeled = np.isin(np.arange(len(groups)), labeled)
    positions = design.positions
    axes = design.axes

    in_order = False
    is_nothing_known = positions is None and design.graph is None and groups.max() + 1 == len(groups)
    if is_nothing_known:
        order = np.argsort(labeled[: len(points)])
        in_order = are_in_order(points[order], replace(targets, values=targets.values[order]))
    if in_order and np.sum(~is_labeled) >= defaults.MIN_OTHER_ROWS:
        positions = np.arange(len(groups), dtype=float)[:, None]
        axes = ROW_ORDER

    cells = None if positions is None else blocks(positions, is_labeled, groups)
    if cells is None:
        return Grouping(groups, id_column, in_order=in_order)
    return Grouping(cells, id_column, axes, in_order)


def blocks(positions: np.ndarray, labeled: np.ndarray, groups: np.ndarray) -> np.ndarray | None:
    """Each row's cell in a grid, or None if the `groups` will do. A group stays whole.

    The cells are of the size at which a hidden row lies as far from the remaining labels as an unlabelled row does
    from all of them (Linnenbrink and others, 2024). With no unlabelled row, they are as large as ten blocks allow.
    """
    positions = pd.DataFrame(positions).groupby(groups).transform("mean").to_numpy()
    is_placed = ~np.isnan(positions).any(axis=1)
    known = positions[labeled & is_placed]
    wanted = positions[~labeled & is_placed]
    if not len(known):
        return None

    sides = _cell_sides(known)
    side = next(sides)
    if len(wanted) >= defaults.MIN_OTHER_ROWS:
        # Distances are compared by their roots, so that a few far rows do not decide.
        sample = wanted[:: len(wanted) // limits.MAX_GROUPING_ROWS + 1]
        goal = np.sqrt(KDTree(known).query(sample)[0])
        if goal.mean() <= defaults.MIN_GAP_RATIO * np.sqrt(_gaps(known, groups[labeled & is_placed])).mean():
            return None

        def mismatch(tried_side: float) -> float:
            return stats.wasserstein_distance(np.sqrt(_gaps(known, _cells(known, known, tried_side))), goal)

        side = min((side, *sides), key=mismatch)
    return pd.factorize(np.where(is_placed, _cells(np.nan_to_num(positions), known, side), -1 - groups))[0]


def _cell_sides(known: np.ndarray) -> Iterator[float]:
    """The sides of the grids that make at least ten cells, and then about twice as many each time."""
    extent = np.ptp(known, axis=0).max() * (1 + 1e-9) or 1  # A little more, so that the last row starts no new cell.
    n_places = len(np.unique(known, axis=0))
    n_wanted = defaults.MIN_SCORED
    for n_cuts in CUTS:
        n_cells = _cells(known, known, extent / n_cuts).max() + 1
        if n_cells >= min(n_wanted, n_places) or n_cuts == CUTS[-1]:
            yield extent / n_cuts
            n_wanted = 2 * n_cells
            if n_wanted > n_places:
                return


def _cells(positions: np.ndarray, known: np.ndarray, side: float) -> np.ndarray:
    """Number the cells of a grid that starts at the corner of the `known` positions."""
    cells = pd.DataFrame(np.floor((positions - known.min(axis=0)) / side))
    return cells.groupby(list(cells)).ngroup().to_numpy()


def _gaps(positions: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each row's distance to the nearest in another fold."""
    folds = fold_ids(None, groups, n_folds=defaults.MANY_FOLDS)
    gaps = np.zeros(len(folds))
    if not folds.any():
        return gaps
    for fold in np.unique(folds):
        is_hidden = folds == fold
        gaps[is_hidden] = KDTree(positions[~is_hidden]).query(positions[is_hidden])[0]
    return gaps


def are_in_order(points: np.ndarray, targets: Targets) -> bool:
    """Whether each labelled row has the label of the next, and resembles it more than other rows of that label.

    The second condition tells a recording from a table that was only sorted by its labels.
    """
    labels = np.nan_to_num(targets.as_predictions())
    if len(labels) < defaults.MIN_FOR_VERDICT:
        return False
    shuffled = np.random.default_rng(0).permutation(len(labels))
    by_label = shuffled[np.lexsort(targets.values[shuffled].T)]
    if not _has_smaller_steps(labels, labels[shuffled], defaults.MAX_LABEL_STEP):
        return False
    return _has_smaller_steps(points, points[by_label], defaults.MAX_FEATURE_STEP)


def _has_smaller_steps(rows: np.ndarray, reordered: np.ndarray, share: float) -> bool:
    """Whether the steps from row to row are clearly under a `share` of those in another order."""
    steps = np.abs(np.diff(rows, axis=0)).sum(axis=1)
    usual = np.abs(np.diff(reordered, axis=0)).sum(axis=1)
    return bool(steps.mean() < share * usual.mean() and stats.mannwhitneyu(steps, usual).pvalue < defaults.ORDER_ALPHA)
