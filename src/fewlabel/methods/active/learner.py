"""The learner behind a query: any estimator, fitted on the labels so far, and how unsure it is of other rows."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, is_classifier, is_regressor
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor, RandomForestClassifier, RandomForestRegressor
from sklearn.frozen import FrozenEstimator

from fewlabel.core.errors import InputError
from fewlabel.core.learning.inputs import spelling, take_rows
from fewlabel.core.learning.targets import Targets, check_classes, check_numbers
from fewlabel.core.task import TaskHint, holds_numbers
from fewlabel.core.typing import ArrayLike, Estimator, MatrixLike
from fewlabel.methods.active.uncertainty import MEASURES, vote_entropy
from fewlabel.methods.adapter import (
    FittedEstimator,
    classes_by_target,
    fit_estimator,
    predict_probabilities,
    response_method,
)
from fewlabel.methods.trees.forest import PCTForestClassifier, PCTForestRegressor

SKLEARN_FORESTS = (ExtraTreesClassifier, ExtraTreesRegressor, RandomForestClassifier, RandomForestRegressor)
N_BOOTSTRAPS = 10  # The committee of a learner that is not a forest. Each member costs a whole fit.
MAX_CHUNK_CELLS = 100_000  # Rows × outputs that each member of a committee predicts at once, to bound the memory.


def read_targets(y: ArrayLike, task: TaskHint, estimator: Estimator | None, unlabeled: object) -> Targets:
    """Read `y` as classes or as numbers. `task` decides, or else the estimator's type, or else the values of `y`."""
    if task == "auto" and estimator is not None:
        model = estimator.estimator if isinstance(estimator, FrozenEstimator) else estimator
        if not isinstance(model, BaseEstimator):  # A plain class has no tags that tell its type.
            if response_method(model) != "predict":
                task = "classification"
        elif is_classifier(estimator):
            task = "classification"
        elif is_regressor(estimator):
            task = "regression"
    if holds_numbers(y, unlabeled, task):
        return check_numbers(y, unlabeled)
    return check_classes(y, unlabeled)


class FittedLearner:
    """The learner of a query, which is fitted on `X` and `targets` when it is first needed.

    Without an `estimator` it is a random forest of the labelled rows. A `FrozenEstimator` is used as it came.
    """

    def __init__(self, estimator: Estimator | None, X: MatrixLike, targets: Targets, seed: int) -> None:
        self.X = X
        self.targets = targets
        self.seed = seed
        self.labeled = np.flatnonzero(targets.labeled)
        self.predicts_numbers = targets.outputs.target_type == "numbers"
        self.is_frozen = isinstance(estimator, FrozenEstimator)
        self.uses_unlabeled = estimator is not None

        if estimator is None:
            if X.ndim == 1:
                raise InputError("X must be rows × features, or a list of texts or of paths of images")
            forest = PCTForestRegressor if self.predicts_numbers else PCTForestClassifier
            # Shrinking would pull the trees together, and the strategies read how far they disagree.
            estimator = forest(supervision=1, min_samples_leaf=1, conventions={"shrinkage": False}, random_state=seed)
        self.estimator: Estimator = estimator.estimator if self.is_frozen else estimator

    def fitted_model(self) -> Estimator:
        """The fitted estimator itself, for a strategy that is a function."""
        if self._model is None:
            name = type(self.estimator).__name__
            raise InputError(f"a strategy of your own takes one model, and {name} cannot learn these targets together")
        return self._model

    def labels(self) -> np.ndarray:
        """The labels as the fitted model knows them, with NaN for the others. One target gives a vector."""
        labels = self.targets.values.copy()
        outputs = self.targets.outputs
        if self.is_frozen and outputs.target_type == "classes":  # Its classes are the user's own values.
            columns = [
                pd.Series(codes).map(dict(enumerate(classes)))
                for codes, classes in zip(labels.T, outputs.classes, strict=True)
            ]
            labels = np.column_stack(columns)
        return labels[:, 0] if outputs.is_vector else labels

    def predict(self, X: MatrixLike) -> np.ndarray:
        """Predict each row's targets, in the user's own values."""
        if self.is_frozen:  # Its classes need not be those of `targets`.
            return self.estimator.predict(X)
        return self.targets.outputs.decode(self._full_fit.predict(X))

    def predictions(self, X: MatrixLike) -> np.ndarray:
        """Predict probabilities or numbers, in the layout of `Outputs`."""
        predictions = self._predictions(X)
        if not self.is_frozen or self.targets.outputs.target_type != "classes":
            return predictions

        # The classes of a frozen model are the user's own values, and are matched by name.
        columns = []
        for classes, seen, block in zip(
            self.targets.outputs.classes, classes_by_target(self.estimator), self._blocks, strict=True
        ):
            by_name = pd.DataFrame(predictions[:, block], columns=list(map(spelling, seen)))
            columns.append(by_name.reindex(columns=list(map(spelling, classes)), fill_value=0.0))
        return np.hstack(columns)

    def uncertainty(self, X: MatrixLike, strategy: str) -> np.ndarray:
        """How unsure the learner is of each row of `X`. For numbers, every strategy means the variance."""
        n_rows = X.shape[0]
        chunk_size = max(MAX_CHUNK_CELLS // self.targets.outputs.width, 1)
        chunks = np.split(np.arange(n_rows), range(chunk_size, n_rows, chunk_size))
        return np.concatenate([self._uncertainty(take_rows(X, rows), strategy) for rows in chunks])

    def _uncertainty(self, X: MatrixLike, strategy: str) -> np.ndarray:
        """The uncertainty of one chunk of rows, averaged over the targets."""
        if self.predicts_numbers:
            # In units of each target's variance, so that all targets count alike.
            label_variance = np.ma.masked_invalid(self.targets.values[self.labeled]).var(axis=0).filled(0)
            unit = np.where(label_variance > 0, label_variance, np.inf)
            return (self._committee_predictions(X).var(axis=0) / unit).mean(axis=1)

        if strategy in MEASURES:
            self._require_graded_predictions()
            by_target = [MEASURES[strategy](part) for part in self._by_target(self._predictions(X))]
        elif strategy == "committee":
            by_target = [vote_entropy(part) for part in self._by_target(self._committee_predictions(X))]
        else:
            by_target = [part.var(axis=0).sum(axis=-1) for part in self._by_target(self._committee_predictions(X))]
        return np.hstack(by_target).mean(axis=1)

    def _require_graded_predictions(self) -> None:
        """Refuse a classifier that gives bare classes, since all rows would tie."""
        models = [self._model] if self.is_frozen else [fit.model for fit in (self._full_fit, *self._full_fit.parts)]
        for model in models:
            if model is not None and response_method(model) == "predict":
                raise InputError(f"{type(model).__name__} has neither predict_proba nor decision_function")

    @cached_property
    def _full_fit(self) -> FittedEstimator:
        """The fit on all labels."""
        return fit_estimator(self.estimator, self.X, self.targets, self.seed, use_unlabeled=self.uses_unlabeled)

    @property
    def _model(self) -> Estimator | None:
        """The fitted estimator itself, if one predicts all targets."""
        return self.estimator if self.is_frozen else self._full_fit.model

    def _predictions(self, X: MatrixLike) -> np.ndarray:
        """Rows × outputs. A frozen model has a column for each class that it knows, which `y` may lack."""
        return self._predict_with(self.estimator, X) if self.is_frozen else self._full_fit.predict(X)

    def _predict_with(self, model: Estimator, X: MatrixLike) -> np.ndarray:
        """Rows × outputs from a frozen model or from one tree of a forest."""
        if self.predicts_numbers:
            return np.reshape(model.predict(X), (X.shape[0], -1))
        return predict_probabilities(model, X, is_label_set=self.targets.outputs.target_type == "label_sets")

    @cached_property
    def _blocks(self) -> list[slice]:
        """The columns of `_predictions` that belong to each target with classes."""
        outputs = self.targets.outputs
        if self.is_frozen:
            outputs = replace(outputs, classes=classes_by_target(self.estimator))
        return outputs.blocks

    def _by_target(self, probabilities: np.ndarray) -> Iterator[np.ndarray]:
        """Yield … × rows × outputs as … × rows × targets × classes: a label set at once, other targets one by one."""
        outputs = self.targets.outputs
        if outputs.target_type == "label_sets":
            yield np.stack([1 - probabilities, probabilities], axis=-1)
        elif outputs.is_vector:
            yield probabilities[..., None, :]
        else:
            for block in self._blocks:
                yield probabilities[..., None, block]

    def _committee_predictions(self, X: MatrixLike) -> np.ndarray:
        """Members × rows × outputs. A forest's trees are its committee; any other learner is refitted on bootstraps."""
        is_our_forest = hasattr(self.estimator, "predict_trees")
        is_forest = is_our_forest or isinstance(self.estimator, SKLEARN_FORESTS)
        forest = self._model if is_forest else None
        if forest is None:
            return np.array([member.predict(X) for member in self._bootstrap_fits])
        if is_our_forest:
            return forest.predict_trees(X)

        values = X if sparse.issparse(X) else np.asarray(X, np.float32)
        return np.array([self._predict_with(tree, values) for tree in forest.estimators_])

    @cached_property
    def _bootstrap_fits(self) -> list[FittedEstimator]:
        """Fits to bootstrap samples of the labelled rows. Each sample keeps one row of every class."""
        rng = np.random.default_rng(self.seed)
        values = self.targets.values[self.labeled]
        strata = np.isnan(values) if self.predicts_numbers else values
        unlabeled = np.flatnonzero(~self.targets.labeled)

        fits = []
        for _ in range(N_BOOTSTRAPS):
            order = rng.permutation(len(values))
            firsts = [np.unique(column, return_index=True)[1] for column in strata[order].T]
            kept = order[np.unique(np.concatenate(firsts))]
            drawn = rng.integers(len(values), size=len(values) - len(kept))
            rows = np.sort(np.concatenate([self.labeled[kept], self.labeled[drawn], unlabeled]))
            sample = replace(self.targets, values=self.targets.values[rows])
            X = take_rows(self.X, rows)
            fits.append(fit_estimator(self.estimator, X, sample, self.seed, use_unlabeled=self.uses_unlabeled))
        return fits
