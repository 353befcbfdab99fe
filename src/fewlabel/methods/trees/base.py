"""What trees and forests share: the steps of a fit, the rankings and the averaging of trees."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from fewlabel.core.learning.params import Count, Fraction, Seed
from fewlabel.methods.base import Learner, check_weights
from fewlabel.methods.trees.bagging import permutation_importances
from fewlabel.methods.trees.conventions import TREE_PRESETS, PresetOrChanges, resolve_conventions
from fewlabel.methods.trees.joined import Trees
from fewlabel.methods.trees.nodes import Tree, as_rows, average
from fewlabel.methods.trees.screening import blanked, chance_columns
from fewlabel.methods.trees.training import TrainingSet
from fewlabel.methods.trees.tuning import N_FOLDS, RULES, Rule, choose_supervision, held_out_rows, trial_rows

Supervision = Fraction | Literal["auto"]
Grid = Annotated[Sequence[Fraction], Field(min_length=1)]
MaxFeatures = Count | Annotated[float, Field(gt=0, le=1)] | Literal["auto", "sqrt", "log2", "log2+1"] | None


class PCTBase(Learner):
    """A model made of predictive clustering trees. A subclass says how `_grow` makes them."""

    _many_targets = True
    _presets = TREE_PRESETS
    _n_screened = 0
    supervision: Supervision
    supervision_grid: Grid
    supervision_rule: Rule = "clear_gain"
    min_samples_leaf: Count
    max_depth: Count | None
    max_features: MaxFeatures
    feature_weighting: bool
    conventions: PresetOrChanges = "default"
    random_state: Seed

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from the labelled and the unlabelled rows.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            The labelled and the unlabelled rows.
        y : array-like of shape (n_rows,) or (n_rows, n_targets)
            The targets, missing where unknown.
        sample_weight : array-like of shape (n_rows,), default=None
            The rows' weights. Only their ratios count.

        Returns
        -------
        Self
            The fitted model.
        """
        values, targets = self._check_fit(X, y)
        self.conventions_ = resolve_conventions(self.conventions, self._presets)
        screened = np.zeros(values.shape[1], bool)
        if self.conventions_.screen_categories:
            screened = chance_columns(values, self.columns_, targets)
        values, self._n_screened = blanked(values, screened), int(screened.sum())
        grid = np.array(sorted(set(self.supervision_grid)) if self.supervision == "auto" else [self.supervision], float)
        training = TrainingSet(
            values,
            self.columns_.n_categories,
            targets,
            check_weights(sample_weight, values.shape[0], X),
            descriptive=self._descriptive(values),
        )
        if self.outputs_.kind == "numbers":
            training.targets.refuse_empty_target("value")
        self._has_partial_labels = bool(np.isnan(training.targets.values).any())
        seed = _seed(self.random_state)
        self.supervision_by_rule_ = dict.fromkeys(RULES, float(grid[-1]))
        if len(grid) > 1 and training.n_labeled >= N_FOLDS:
            trial = trial_rows(training, seed)
            losses, weights = self._held_out_losses(trial, grid, seed), trial.weights[: trial.n_labeled]
            self.supervision_by_rule_ = {rule: choose_supervision(grid, losses, weights, rule) for rule in RULES}
        self.supervision_ = self.supervision_by_rule_[self.supervision_rule]
        if self.supervision_ == 1:
            training = training.labeled_only()
        self.trees_ = Trees(self._grow(self._weighted(training, self.supervision_, seed), self.supervision_, seed))
        self._finish(training, seed, values.shape[0])
        return self

    def _descriptive(self, values: Any) -> tuple[Any, np.ndarray] | None:
        """Other columns than the tested ones for the feature part of the impurity, as `TrainingSet` takes them."""
        return None

    def _grow(self, training: TrainingSet, supervision: float, seed: int, trial: bool = False) -> list[Tree]:
        """The model's trees. Those of a `trial` serve only to choose w."""
        raise NotImplementedError

    def _finish(self, training: TrainingSet, seed: int, n_rows: int) -> None:
        """Record whatever else needs the training data."""

    def _limits(self) -> dict[str, Any]:
        n_columns, wanted = len(self.columns_.names) - self._n_screened, self.max_features
        if isinstance(wanted, str):
            counts = {"sqrt": math.sqrt(n_columns), "log2": math.log2(n_columns), "log2+1": n_columns.bit_length()}
            wanted = math.ceil(counts[self.conventions_.n_features if wanted == "auto" else wanted]) or 1
        elif isinstance(wanted, float | np.floating):
            wanted = max(1, round(wanted * n_columns))
        if wanted is not None:  # Screened columns are drawn too, and give no test.
            wanted = round(wanted * len(self.columns_.names) / n_columns)
        return {
            "min_samples_leaf": self.min_samples_leaf,
            "max_depth": self.max_depth,
            "max_features": wanted,
            "conventions": self.conventions_,
        }

    def _weighted(self, training: TrainingSet, supervision: float, seed: int) -> TrainingSet:
        if not self.feature_weighting or supervision == 1:
            return training
        return training.with_importances(permutation_importances(training.labeled_only(), seed))

    def _held_out_losses(self, training: TrainingSet, grid: np.ndarray, seed: int) -> np.ndarray:
        """The loss of each w on each labelled row, by cross-validation."""
        losses = np.empty((len(grid), training.n_labeled))
        for rows in held_out_rows(training, seed):
            rest, X = self._weighted(training.without(rows), grid[0], seed), training.X_labeled[rows]
            for index, supervision in enumerate(grid):
                scores = average(self._grow(rest, supervision, seed, trial=True), X)
                losses[index, rows] = self._trial_losses(training, scores, rows)
        return losses

    def _trial_losses(self, training: TrainingSet, scores: np.ndarray, rows: np.ndarray) -> np.ndarray:
        return training.losses(scores, rows)

    def _scores(self, values: Any) -> np.ndarray:
        scores = self.trees_.average(values)
        # Frequencies among different rows could put a class above its parent.
        return self.outputs_.under_parents(scores) if self._has_partial_labels else scores

    def _leaves(self, X: Any) -> np.ndarray:
        values = as_rows(self._check_predict(X))
        return np.column_stack([tree.apply(values) for tree in self.trees_])

    @property
    def feature_importances_(self) -> np.ndarray:
        """The Genie3 ranking: each feature's share of `Σ |E| · h` over all tests."""
        return self._ranking(symbolic=False)

    @property
    def symbolic_importances_(self) -> np.ndarray:
        """The symbolic ranking: each feature's share of `Σ |E|` over all tests."""
        return self._ranking(symbolic=True)

    def _ranking(self, symbolic: bool) -> np.ndarray:
        check_is_fitted(self, "trees_")
        scores = np.sum([tree.ranking(len(self.columns_.names), symbolic) for tree in self.trees_], axis=0)
        return scores / (scores.sum() or 1)


def _seed(random_state: Seed) -> int:
    if isinstance(random_state, int | np.integer) and 0 <= random_state < 2**32:
        return int(random_state)  # Building a RandomState from it takes as long as a small tree.
    return int(check_random_state(random_state).randint(2**31))
