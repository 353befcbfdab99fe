"""Training data, prepared once for any number of trees. This is the way into the grower."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from fewlabel.core.errors import InputError
from fewlabel.core.learning.targets import Targets
from fewlabel.methods.trees.columns import SortedColumns, has_infinity, simplify_categories, sort_columns
from fewlabel.methods.trees.conventions import TREE_PRESETS, Conventions
from fewlabel.methods.trees.grower import Options, grow
from fewlabel.methods.trees.nodes import Tree
from fewlabel.methods.trees.prototypes import list_labels, with_prior
from fewlabel.methods.trees.scaling import NO_COLUMNS, ScaledColumns, scale_columns
from fewlabel.methods.trees.search import make_search


class TrainingSet:
    """The columns to test, sorted, and the columns of the impurity, scaled.

    `X` is a float array or CSR matrix with NaN for missing values. `n_categories` has, for each column, 0 if it is
    numeric, or (in an array) the number of its codes 0, 1, … `descriptive` is another such pair, for the feature
    part of the impurity; by default that is `X` too. Tests may meet ±∞, which the impurity counts as missing.

    It keeps the rows with a positive weight, the labelled ones first. `rows` gives their positions in the input, and
    all its other arrays follow that order. The features are prepared when they are first needed.
    """

    def __init__(
        self,
        X: Any,
        n_categories: np.ndarray,
        targets: Targets,
        weights: np.ndarray,
        *,
        descriptive: tuple[Any, np.ndarray] | None = None,
    ) -> None:
        labeled = targets.labeled
        first = np.flatnonzero(labeled & (weights > 0))
        if not len(first):
            raise InputError("no labelled row has a positive sample_weight")
        self._tested, self._descriptive = (X, n_categories), descriptive
        self._importances: np.ndarray | None = None
        rows = np.concatenate([first, np.flatnonzero(~labeled & (weights > 0))])
        # Sizes are sums of weights, so a typical labelled row must weigh 1, whatever the unit.
        self._set_rows(rows, weights[rows] / np.median(weights[first]))
        self._set_targets(replace(targets, values=targets.values[first]))

    def _set_rows(self, rows: np.ndarray, weights: np.ndarray) -> None:
        self.rows, self.weights = rows, weights
        self._forget("columns", "X_labeled", "_scaled_features", "_retired_targets")

    def _set_targets(self, targets: Targets) -> None:
        outputs, n_targets = targets.outputs, targets.values.shape[1]
        self.targets, self.scores, self.n_labeled = targets, targets.as_scores(), len(targets.values)
        n_classes = list(map(len, outputs.classes)) if outputs.kind == "classes" else np.zeros(n_targets, np.int64)
        self._target_columns = sort_columns(targets.values, np.asarray(n_classes))
        self._shares = np.full(n_targets, 1 / n_targets) if outputs.hierarchy is None else outputs.hierarchy.weights()
        self._labels = list_labels(self.scores)
        self._forget("_units")
        self._weigh_targets()

    def _weigh_targets(self) -> None:
        weights, is_hierarchy = self.weights[: self.n_labeled], self.targets.outputs.hierarchy is not None
        self._labels = with_prior(self._labels, weights)
        self._scaled_targets = scale_columns(self._target_columns, weights, self._shares, together=is_hierarchy)
        self._forget("_retired_targets")

    def _forget(self, *names: str) -> None:
        for name in names:
            vars(self).pop(name, None)

    @cached_property
    def columns(self) -> SortedColumns:
        """The columns to test."""
        X, n_categories = self._tested
        return sort_columns(*simplify_categories(_take(X, self.rows), n_categories))

    @cached_property
    def X_labeled(self) -> Any:
        """The labelled rows of `X`."""
        return self._tested[0][self.rows[: self.n_labeled]]

    @cached_property
    def _scaled_features(self) -> ScaledColumns:
        columns = self.columns
        if self._descriptive is not None or has_infinity(columns):
            X, n_categories = self._descriptive or self._tested
            X = X[self.rows].toarray() if sparse.issparse(X) else X[self.rows]
            columns = sort_columns(*simplify_categories(np.where(np.isinf(X), np.nan, X), n_categories))
        importances = np.ones(len(columns.minima)) if self._importances is None else self._importances
        return scale_columns(columns, self.weights, importances / len(importances))

    @cached_property
    def _retired_targets(self) -> tuple[ScaledColumns, np.ndarray]:
        """Numbers scaled by their retired variance, and each row's sum of their squares, with the mean for a gap."""
        y, weights = np.ma.masked_invalid(self.scores), self.weights[: self.n_labeled]
        deviations = y - np.ma.average(y, axis=0, weights=weights)
        squares = np.ma.filled(np.ma.average(y * y, axis=0, weights=weights), 0)
        variances = np.ma.filled(np.ma.average(deviations**2, axis=0, weights=weights), 0)
        retired = variances + squares * (1 - weights.sum() / self.weights.sum()) / max(weights.sum() - 1, 1)
        factors = np.divide(self._shares, retired, out=np.zeros(len(retired)), where=variances > 1e-24 * squares)
        scaled = scale_columns(self._target_columns, weights, factors * variances)
        return scaled, np.where(np.isnan(self.scores), squares, self.scores**2) @ factors

    @cached_property
    def _units(self) -> np.ndarray | float:
        if self.targets.outputs.kind != "numbers":
            return 1.0
        known = np.ma.masked_invalid(self.scores) if np.isnan(self.scores).any() else self.scores
        return np.where(np.ma.filled(known.max(axis=0) > known.min(axis=0), False), known.std(axis=0), np.inf)

    def labeled_only(self) -> Self:
        """All that a supervised tree needs."""
        other = copy(self)
        other._set_rows(self.rows[: self.n_labeled], self.weights[: self.n_labeled])
        return other

    def sampled(self, n_labeled: int, n_unlabeled: int, seed: int) -> Self:
        """At most so many rows of each kind, drawn at random and weighted to keep the two kinds in proportion."""
        all_labeled, all_unlabeled = self.n_labeled, len(self.rows) - self.n_labeled
        n_labeled = min(n_labeled, all_labeled)
        in_proportion = all_unlabeled * n_labeled / all_labeled
        n_unlabeled = min(n_unlabeled, math.ceil(in_proportion))
        if (n_labeled, n_unlabeled) == (all_labeled, all_unlabeled):
            return self
        rng, other = np.random.default_rng(seed), copy(self)
        labeled = np.sort(rng.choice(all_labeled, n_labeled, replace=False))
        kept = np.concatenate([labeled, all_labeled + rng.choice(all_unlabeled, n_unlabeled, replace=False)])
        weights = self.weights[kept]
        weights[n_labeled:] *= in_proportion / max(n_unlabeled, 1)
        other._set_rows(self.rows[kept], weights)
        if n_labeled < all_labeled:
            other._set_targets(replace(self.targets, values=self.targets.values[labeled]))
        return other

    def with_targets(self, targets: Targets) -> Self:
        """The same rows with other targets, such as residuals, given for the labelled rows in the order of `rows`."""
        other = copy(self)
        other.columns = self.columns
        other._set_targets(targets)
        return other

    def with_importances(self, importances: np.ndarray) -> Self:
        """The same rows, with each descriptive column's part of the impurity multiplied by its importance σ."""
        other = copy(self)
        other._importances = importances
        other._forget("_scaled_features")
        return other

    def without(self, held_out: np.ndarray) -> Self:
        """The same rows, where some labelled ones weigh nothing and do not count in the targets' scale."""
        other = copy(self)
        other._scaled_features, other.columns = self._scaled_features, self.columns  # They involve no label.
        other.weights = self.weights.copy()
        other.weights[held_out] = 0
        other._weigh_targets()
        return other

    def losses(self, scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The squared error of these labelled rows' scores, over their known targets. A number counts in its own SD."""
        errors = scores - self.scores[rows]
        errors[np.isnan(self.scores[rows])] = 0
        return np.square(errors / self._units).sum(axis=1)

    def errors(self, scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """For targets with classes, how many known ones these scores get wrong. For other targets, `losses`."""
        if self.targets.outputs.kind != "classes":
            return self.losses(scores, rows)
        truth = self.targets.values[rows]
        return ((self.codes(scores) != truth) & ~np.isnan(truth)).sum(axis=1)

    def codes(self, scores: np.ndarray) -> np.ndarray:
        """Scores as predictions, coded as `targets.values` is."""
        outputs = self.targets.outputs
        if outputs.kind == "classes":
            return np.column_stack([scores[:, own].argmax(axis=1) for own in outputs.blocks])
        return scores > 0.5 if outputs.kind == "label_sets" else scores

    def grow(self, supervision: float, *, counts: np.ndarray | None = None, seed: int = 0, **options: Any) -> Tree:
        """One tree of `grow_many`."""
        counts = np.ones(len(self.rows)) if counts is None else counts
        return self.grow_many(supervision, [seed], counts[None], **options)[0]

    def grow_many(
        self,
        supervision: float,
        seeds: Sequence[int],
        counts: np.ndarray,
        *,
        min_samples_leaf: float = 2,
        max_depth: int | None = None,
        max_features: int | None = None,
        split_pure: bool = True,
        measure_leaves: bool = True,
        conventions: Conventions = TREE_PRESETS["default"],
    ) -> list[Tree]:
        """Grow an unpruned tree for each seed, with the GIL released. Its `counts` multiply the rows' weights."""
        weights, rows_per_label = counts * self.weights, np.zeros(len(seeds))
        outputs, targets, raw_squares = self.targets.outputs, self._scaled_targets, np.empty(0)
        if supervision == 1:
            weights[:, self.n_labeled :] = 0
        elif conventions.retired_variance and outputs.kind == "numbers":
            targets, raw_squares = self._retired_targets
        elif conventions.child_weights == "labeled_rows" or outputs.hierarchy is not None:
            labeled = weights[:, : self.n_labeled].sum(axis=1)
            np.divide(weights.sum(axis=1), labeled, out=rows_per_label, where=labeled > 0)
        options = Options(
            -1 if max_depth is None else int(max_depth),
            int(min(max_features or np.inf, len(self.columns.minima))),
            bool(split_pure),
            bool(measure_leaves),
            conventions.draw_more_features,
            conventions.thresholds == "midpoint",
        )
        features = self._scaled_features if supervision < 1 else NO_COLUMNS
        search = make_search(self.columns, targets, features, float(supervision), raw_squares, float(min_samples_leaf))
        return grow(search, self._labels, options, weights, rows_per_label, np.array(seeds, np.int64))


def _take(X: Any, rows: np.ndarray) -> Any:
    """`X[rows]`. A frame's values lie column by column, as sorting wants them, and stay so."""
    return X[rows] if sparse.issparse(X) or not X.flags.f_contiguous else X.T.take(rows, axis=1).T
