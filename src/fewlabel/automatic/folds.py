"""Plans the cross-validation: the order of the rows, which of them are independent, and their folds."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from fewlabel.automatic import defaults, limits
from fewlabel.automatic.records import Grouping
from fewlabel.core.learning.folds import fold_ids
from fewlabel.core.learning.targets import Targets
from fewlabel.core.typing import Matrix
from fewlabel.methods.graph.search import distinct_rows


@dataclass(frozen=True)
class FoldPlan:
    """The positions of the `labeled` rows in random order, with their `groups` and `folds`.

    The `probes` are a sample of the unlabelled rows. Each is predicted with one of the `probe_folds` hidden, so that
    its predictions can be compared with those of the labelled rows.
    """

    labeled: np.ndarray
    groups: np.ndarray
    folds: np.ndarray
    probes: np.ndarray
    probe_folds: np.ndarray

    @property
    def n_folds(self) -> int:
        """The number of folds, which is 1 if all labelled rows are one group."""
        return int(self.folds.max()) + 1

    @property
    def tested(self) -> np.ndarray:
        """The positions of the labelled rows and then of the probes."""
        return np.concatenate([self.labeled, self.probes])

    @property
    def tested_folds(self) -> np.ndarray:
        """The folds of those rows."""
        return np.concatenate([self.folds, self.probe_folds])


def shuffle_rows(targets: Targets, from_votes: np.ndarray, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The positions of the labelled and of the unlabelled rows in random order, so that the first are a fair sample.

    Gold labels, and those of a target that few rows know, come early, where no candidate's limit cuts them off.
    """
    random = np.random.default_rng(seed)
    labeled = random.permutation(np.flatnonzero(targets.labeled))
    unlabeled = random.permutation(np.flatnonzero(~targets.labeled))

    known = ~np.isnan(targets.values[labeled])
    turn = np.where(known, known.cumsum(axis=0), len(known)).min(axis=1)
    return labeled[np.lexsort((turn, from_votes[labeled]))], unlabeled


def plan_folds(
    values: Matrix,
    targets: Targets,
    labeled: np.ndarray,
    unlabeled: np.ndarray,
    grouping: Grouping,
    n_folds: int | None,
    seed: int,
) -> FoldPlan:
    """Assign the rows to folds. Rows with equal `values` are copies, and `targets` are the `labeled` rows'."""
    if grouping.blocked_by or grouping.id_column:  # Equal rows of different periods, places or ids are separate cases.
        groups = pd.factorize(grouping.codes[labeled])[0]
    else:
        groups = merge_duplicate_groups(values[labeled], grouping.codes[labeled])

    if n_folds is None:
        n_folds = defaults.MANY_FOLDS if len(labeled) <= defaults.MANY_LABELS else defaults.FEW_FOLDS
    is_stratified = targets.outputs.target_type == "classes" and len(targets.outputs.names) == 1
    folds = fold_ids(targets.values if is_stratified else None, groups, n_folds=n_folds, random_state=seed)

    probes = unlabeled[one_of_each(grouping.codes[unlabeled])[: limits.MAX_COMPARED_ROWS]]
    tested = np.concatenate([labeled, probes])
    return FoldPlan(labeled, groups, folds, probes, folds_of_probes(values[tested], grouping.codes[tested], folds))


def one_of_each(groups: np.ndarray) -> np.ndarray:
    """The position of the first row of each group, in order."""
    return np.sort(np.unique(groups, return_index=True)[1])


def merge_duplicate_groups(values: Matrix, groups: np.ndarray) -> np.ndarray:
    """Number the sets of rows that must share a fold: those joined by equal features or by one of the `groups`."""
    n_rows = len(groups)
    copies = _copies(values)
    # A graph with a node for each distinct row and for each group, in which each row joins one to the other.
    ends = copies, n_rows + pd.factorize(groups)[0]
    joins = sparse.coo_array((np.ones(n_rows, bool), ends), shape=(2 * n_rows, 2 * n_rows))
    return pd.factorize(connected_components(joins, directed=False)[1][copies])[0]


def folds_of_probes(values: Matrix, groups: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Folds for the unlabelled rows that follow the labelled ones in `values` and `groups`.

    A probe joins its labelled copies or replicates, so that it is as new to the model as they are.
    """
    n_labeled = len(folds)
    probe_folds = np.arange(len(groups) - n_labeled) % (folds.max() + 1)
    for keys in (groups, _copies(values)):
        fold_of_key = np.full(keys.max() + 1, -1)
        fold_of_key[keys[:n_labeled]] = folds
        shared = fold_of_key[keys[n_labeled:]]
        probe_folds = np.where(shared < 0, probe_folds, shared)
    return probe_folds


def _copies(values: Matrix) -> np.ndarray:
    """Number the distinct rows. Gaps count as equal."""
    return distinct_rows(np.where(np.isnan(values), np.inf, values) if isinstance(values, np.ndarray) else values)
