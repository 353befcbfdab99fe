"""Training data, prepared once for any number of trees. This is the way into the grower."""

from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from fewlabel.core.errors import InputError
from fewlabel.core.targets import Targets
from fewlabel.methods.trees.columns import SortedColumns, simplify_categories, sort_columns
from fewlabel.methods.trees.grower import Limits, grow
from fewlabel.methods.trees.nodes import Tree
from fewlabel.methods.trees.prototypes import make_labels
from fewlabel.methods.trees.space import NO_COLUMNS, Space, make_space


class TrainingSet:
    """The columns to test, sorted, and the columns of the impurity, scaled.

    `X` is a float array or sparse matrix with NaN for missing values. `n_categories` has, for each column, 0 if it is
    numeric, or the number of its codes 0, 1, … `descriptive` is another such pair, for the feature part of the
    impurity; by default that is `X` too. Tests may meet ±∞, which the impurity counts as missing.

    It keeps the rows with a positive weight, the labelled ones first, and with `supervised` those alone. `rows` gives
    their positions in the input, and all its other arrays follow that order.
    """

    def __init__(
        self,
        X: Any,
        n_categories: np.ndarray,
        targets: Targets,
        weights: np.ndarray,
        *,
        descriptive: tuple[Any, np.ndarray] | None = None,
        supervised: bool = False,
    ) -> None:
        labeled = targets.labeled
        first = np.flatnonzero(labeled & (weights > 0))
        if not len(first):
            raise InputError("no labelled row has a positive sample_weight")
        self.n_labeled = len(first)
        self.rows = first if supervised else np.concatenate([first, np.flatnonzero(~labeled & (weights > 0))])
        # Sizes are sums of weights, so weights that were scaled to sum to 1 would allow no test at all.
        self.weights = weights[self.rows] / min(weights[first].max(), 1)
        self.X_labeled = X[first].toarray() if sparse.issparse(X) else X[first]
        self.columns = sort_columns(*simplify_categories(X[self.rows], n_categories))
        self._descriptive = descriptive
        if descriptive is None and np.isinf(self.columns.values).any() | np.isneginf(self.columns.minima).any():
            self._descriptive = X, n_categories
        self._importances: np.ndarray | None = None
        self._set_targets(replace(targets, values=targets.values[first]))

    def _set_targets(self, targets: Targets) -> None:
        outputs, weights = targets.outputs, self.weights[: self.n_labeled]
        self.targets, self.scores = targets, targets.as_scores()
        self._labels = make_labels(self.scores, weights)
        vars(self).pop("_units", None)
        n_targets = len(outputs.names)
        n_classes = list(map(len, outputs.classes)) if outputs.kind == "classes" else np.zeros(n_targets, np.int64)
        self._target_columns = sort_columns(targets.values, np.asarray(n_classes))
        self._shares = np.full(n_targets, 1 / n_targets) if outputs.hierarchy is None else outputs.hierarchy.weights()
        self._target_space = make_space(self._target_columns, weights, self._shares, outputs.hierarchy is not None)

    @cached_property
    def _feature_columns(self) -> SortedColumns:
        if self._descriptive is None:
            return self.columns
        X, n_categories = self._descriptive
        X = X[self.rows].toarray() if sparse.issparse(X) else X[self.rows]
        return sort_columns(*simplify_categories(np.where(np.isinf(X), np.nan, X), n_categories))

    @cached_property
    def _feature_space(self) -> Space:
        n_columns = len(self._feature_columns.minima)
        importances = np.ones(n_columns) if self._importances is None else self._importances
        return make_space(self._feature_columns, self.weights, importances / n_columns)

    @cached_property
    def _units(self) -> np.ndarray | float:
        if self.targets.outputs.kind != "numbers":
            return 1.0
        varies = np.nanmax(self.scores, axis=0) > np.nanmin(self.scores, axis=0)
        return np.where(varies, np.nanstd(self.scores, axis=0), np.inf)

    def with_targets(self, targets: Targets) -> Self:
        """The same rows with other targets, such as residuals, given for the labelled rows in the order of `rows`."""
        other = copy(self)
        other._set_targets(targets)
        return other

    def with_importances(self, importances: np.ndarray) -> Self:
        """The same rows, with each descriptive column's part of the impurity multiplied by its importance σ."""
        other = copy(self)
        other._importances = importances
        vars(other).pop("_feature_space", None)
        return other

    def without(self, held_out: np.ndarray) -> Self:
        """The same rows, where some labelled ones weigh nothing and do not count in the targets' scale."""
        self._feature_space  # noqa: B018  # It involves no label, so the folds share it.
        other = copy(self)
        other.weights = self.weights.copy()
        other.weights[held_out] = 0
        weights, is_hierarchy = other.weights[: self.n_labeled], self.targets.outputs.hierarchy is not None
        other._labels = make_labels(self.scores, weights)
        other._target_space = make_space(self._target_columns, weights, self._shares, is_hierarchy)
        return other

    def losses(self, scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The squared error of these labelled rows' scores, over their known targets. A number counts in its own SD."""
        errors = scores - self.scores[rows]
        errors[np.isnan(self.scores[rows])] = 0
        return np.square(errors / self._units).sum(axis=1)

    def grow(
        self,
        supervision: float,
        *,
        min_samples_leaf: float = 2,
        max_depth: int | None = None,
        max_features: int | None = None,
        split_pure: bool = True,
        counts: np.ndarray | None = None,
        seed: int = 0,
    ) -> Tree:
        """Grow an unpruned tree, with the GIL released. `counts` multiplies the weights, as a bootstrap does."""
        weights = self.weights.copy() if counts is None else self.weights * counts
        if supervision == 1:
            weights[self.n_labeled :] = 0
        limits = Limits(
            float(min_samples_leaf),
            -1 if max_depth is None else int(max_depth),
            len(self.columns.minima) if max_features is None else int(max_features),
            bool(split_pure),
        )
        features = self._feature_space if supervision < 1 else NO_COLUMNS
        arrays = grow(
            self.columns, self._target_space, features, self._labels, weights, float(supervision), limits, int(seed)
        )
        nodes, subsets, slots, values = (array.copy() for array in arrays)  # The grower's have room to spare.
        return Tree(nodes, subsets, slots, values, self.scores.shape[1])
