"""What trees and forests share: the steps of a fit, the rankings and the averaging of trees."""

import math
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from fewlabel.core.learning.params import Count, Fraction, Seed
from fewlabel.core.typing import ArrayLike, Matrix, MatrixLike
from fewlabel.methods.base import Learner, check_weights
from fewlabel.methods.trees.bagging import permutation_importances
from fewlabel.methods.trees.conventions import TREE_PRESETS, PresetOrChanges, resolve_conventions
from fewlabel.methods.trees.joined import Trees
from fewlabel.methods.trees.nodes import Tree, as_rows, mean_prediction
from fewlabel.methods.trees.screening import blank_columns, chance_columns
from fewlabel.methods.trees.training import TrainingSet
from fewlabel.methods.trees.tuning import (
    COARSE_GRID,
    DEFAULT_GRID,
    N_FOLDS,
    RULES,
    Rule,
    choose_supervision,
    held_out_rows,
    trial_rows,
)

Supervision = Fraction | Literal["auto"]
Grid = Annotated[Sequence[Fraction], Field(min_length=1)]
MaxFeatures = Count | Annotated[float, Field(gt=0, le=1)] | Literal["auto", "sqrt", "log2", "log2+1"] | None


class PCTBase(Learner):
    """Base class of the models that are made of predictive clustering trees. A subclass implements `_grow`."""

    _many_targets = True
    _presets = TREE_PRESETS
    _n_screened = 0
    supervision: Supervision
    supervision_grid: Grid | None
    supervision_rule: Rule = "clear_gain"
    min_samples_leaf: Count
    max_depth: Count | None
    max_features: MaxFeatures
    feature_weighting: bool
    conventions: PresetOrChanges = "default"
    random_state: Seed

    def fit(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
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
        self.conventions_ = resolve_conventions(self.conventions, self._presets, self._can_shrink())

        is_screened = np.zeros(values.shape[1], bool)
        if self.conventions_.screen_categories:
            is_screened = chance_columns(values, self.columns_, targets)
        values = blank_columns(values, is_screened)
        self._n_screened = int(is_screened.sum())

        weights = check_weights(sample_weight, values.shape[0], X)
        descriptive = self._descriptive(values)
        training = TrainingSet(values, self.columns_.n_categories, targets, weights, descriptive=descriptive)
        if self.outputs_.target_type == "numbers":
            training.targets.refuse_empty_target("value")
        self._has_partial_labels = bool(np.isnan(training.targets.values).any())

        seed = _integer_seed(self.random_state)
        self.supervision_by_rule_ = self._tune(training, seed)
        self.supervision_ = self.supervision_by_rule_[self.supervision_rule]
        if self.supervision_ == 1:
            training = training.labeled_only()

        weighted = self._with_feature_weights(training, self.supervision_, seed)
        self.trees_ = Trees(self._grow(weighted, self.supervision_, seed))
        self._learn_out_of_bag(training, seed, values.shape[0])
        return self

    def _can_shrink(self) -> bool:
        """Whether the convention `shrinkage` applies. For classes it has shown no gain."""
        return self.outputs_.target_type != "classes"

    def _descriptive(self, values: Matrix) -> tuple[Matrix, np.ndarray] | None:
        """The columns of the impurity's feature term, as `TrainingSet` takes them. None means the tested columns."""
        return None

    def _grow(self, training: TrainingSet, supervision: float, seed: int, trial: bool = False) -> list[Tree]:
        """Grow the model's trees. Those of a `trial` serve only to choose w."""
        raise NotImplementedError

    def _learn_out_of_bag(self, training: TrainingSet, seed: int, n_rows: int) -> None:
        """Set the attributes that come from out-of-bag rows, in a model that has them."""

    def _growth_options(self) -> dict[str, Any]:
        """The keyword arguments of `TrainingSet.grow` that follow from the parameters."""
        return {
            "min_samples_leaf": self.min_samples_leaf,
            "max_depth": self.max_depth,
            "max_features": self._n_features_to_draw(),
            "conventions": self.conventions_,
        }

    def _n_features_to_draw(self) -> int | None:
        """The number of columns that a node draws by `max_features`, or None for all.

        It is raised to make up for the screened columns, which give no test.
        """
        if self.max_features is None:
            return None
        n_columns = len(self.columns_.names)
        n_usable = n_columns - self._n_screened

        if isinstance(self.max_features, str):
            rule = self.conventions_.n_features if self.max_features == "auto" else self.max_features
            counts = {"sqrt": math.sqrt(n_usable), "log2": math.log2(n_usable), "log2+1": n_usable.bit_length()}
            n_features = max(1, math.ceil(counts[rule]))
        elif isinstance(self.max_features, float | np.floating):
            n_features = max(1, round(self.max_features * n_usable))
        else:
            n_features = self.max_features
        # Screened columns are drawn too, and give no test.
        return round(n_features * n_columns / n_usable)

    def _with_feature_weights(self, training: TrainingSet, supervision: float, seed: int) -> TrainingSet:
        """The training set with the importances σ, if `feature_weighting` asks for them and the features count."""
        if not self.feature_weighting or supervision == 1:
            return training
        return training.with_importances(permutation_importances(training.labeled_only(), seed))

    def _supervision_candidates(self) -> np.ndarray:
        """The values of w to choose from, in rising order."""
        if self.supervision != "auto":
            return np.array([self.supervision], float)
        if self.supervision_grid is None:
            return np.array(COARSE_GRID if self.conventions_.shrinkage else DEFAULT_GRID)
        return np.array(sorted(set(self.supervision_grid)), float)

    def _tune(self, training: TrainingSet, seed: int) -> dict[Rule, float]:
        """The w that each rule chooses. With too few labels to try them, it is the largest of the grid."""
        grid = self._supervision_candidates()
        if len(grid) == 1 or training.n_labeled < N_FOLDS:
            return dict.fromkeys(RULES, float(grid[-1]))

        trial = trial_rows(training, seed)
        losses = self._held_out_losses(trial, grid, seed)
        weights = trial.weights[: trial.n_labeled]
        return {rule: choose_supervision(grid, losses, weights, rule) for rule in RULES}

    def _held_out_losses(self, training: TrainingSet, grid: np.ndarray, seed: int) -> np.ndarray:
        """The loss of each w on each labelled row, by cross-validation."""
        losses = np.empty((len(grid), training.n_labeled))
        for rows in held_out_rows(training, seed):
            fold = self._with_feature_weights(training.without(rows), grid[0], seed)
            X_held_out = training.X_labeled[rows]
            for index, trees in enumerate(self._trial_models(fold, grid, seed)):
                losses[index, rows] = self._trial_losses(training, mean_prediction(trees, X_held_out), rows)
        return losses

    def _trial_models(self, fold: TrainingSet, grid: np.ndarray, seed: int) -> Iterable[list[Tree]]:
        """Grow the trees of each w of the grid on one fold."""
        return (self._grow(fold, supervision, seed, trial=True) for supervision in grid)

    def _trial_losses(self, training: TrainingSet, predictions: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The losses by which the values of w are compared on these held-out rows."""
        return training.losses(predictions, rows)

    def _raw_predictions(self, values: Matrix) -> np.ndarray:
        predictions = self._shrink_predictions(self.trees_.average(values))
        # Frequencies among different rows could put a class above its parent.
        return self.outputs_.enforce_hierarchy(predictions) if self._has_partial_labels else predictions

    def _shrink_predictions(self, predictions: np.ndarray) -> np.ndarray:
        """Turn the trees' predictions into the model's. Only a forest changes them."""
        return predictions

    def _leaves(self, X: MatrixLike) -> np.ndarray:
        """Rows × trees: the node number of each row's leaf."""
        batch = as_rows(self._check_predict(X))
        return np.column_stack([tree.apply(batch) for tree in self.trees_])

    @property
    def feature_importances_(self) -> np.ndarray:
        """The Genie3 ranking: each feature's share of `Σ |E| · h` over all tests."""
        return self._importances(symbolic=False)

    @property
    def symbolic_importances_(self) -> np.ndarray:
        """The symbolic ranking: each feature's share of `Σ |E|` over all tests."""
        return self._importances(symbolic=True)

    def _importances(self, symbolic: bool) -> np.ndarray:
        """The trees' summed rankings, scaled to a sum of 1. They are all 0 if no tree has a test."""
        check_is_fitted(self, "trees_")
        importances = np.sum([tree.ranking(len(self.columns_.names), symbolic) for tree in self.trees_], axis=0)
        total = importances.sum()
        return importances / total if total else importances


def _integer_seed(random_state: Seed) -> int:
    """Turn `random_state` into a whole number."""
    if isinstance(random_state, int | np.integer) and 0 <= random_state < 2**32:
        return int(random_state)  # Building a RandomState from it takes as long as a small tree.
    return int(check_random_state(random_state).randint(2**31))
