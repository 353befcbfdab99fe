"""Any estimator as the learner behind a query: fit it on what is labelled, and ask how unsure it is."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor, RandomForestClassifier, RandomForestRegressor
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from fewlabel.core.errors import InputError
from fewlabel.core.learning.inputs import take_rows
from fewlabel.core.learning.targets import Targets, check_classes, check_numbers
from fewlabel.core.task import TaskHint, holds_numbers
from fewlabel.methods.active.uncertainty import MEASURES, vote_entropy
from fewlabel.methods.base import Learner
from fewlabel.methods.trees.forest import PCTForestClassifier, PCTForestRegressor

FORESTS = (ExtraTreesClassifier, ExtraTreesRegressor, RandomForestClassifier, RandomForestRegressor)
COMMITTEE = 10  # bootstrap fits, for a learner that is no forest
CHUNK_CELLS = 100_000  # rows × outputs that are predicted at once, by each member of a committee


def read_targets(y: Any, task: TaskHint, estimator: Any, unlabeled: Any) -> Targets:
    """Read `y` as classes or as numbers: as `task` says, else as the estimator takes it, else as it looks."""
    if task == "auto" and estimator is not None and (is_classifier(estimator) or is_regressor(estimator)):
        task = "classification" if is_classifier(estimator) else "regression"
    if holds_numbers(y, unlabeled, task):
        return check_numbers(y, unlabeled)
    return check_classes(y, unlabeled)


def takes_unlabeled(estimator: Any) -> bool:
    """Whether it is, or ends in, one of our estimators or one of scikit-learn's semi-supervised ones."""
    final = estimator[-1] if isinstance(estimator, Pipeline) else estimator
    return isinstance(final, Learner) or type(final).__module__.startswith("sklearn.semi_supervised")


class FittedLearner:
    """A clone of `estimator`, fitted on `X` and `targets`. By default it is a random forest of the labelled rows.

    Our estimators and scikit-learn's semi-supervised ones get all rows, and any other the labelled rows.
    """

    def __init__(self, estimator: Any, X: Any, targets: Targets, seed: int) -> None:
        self.X, self.targets, self.seed = X, targets, seed
        self.numbers = targets.outputs.kind == "numbers"
        self.is_fitted = isinstance(estimator, FrozenEstimator)
        self.estimator = estimator.estimator if self.is_fitted else estimator
        self.labeled = np.flatnonzero(targets.labeled)
        if estimator is None:
            forest = PCTForestRegressor if self.numbers else PCTForestClassifier
            self.estimator = forest(supervision=1, min_samples_leaf=1, random_state=seed)
            if X.ndim == 1:
                raise InputError("X must be rows × features, or a list of texts or of paths of images")
        final = self.estimator[-1] if isinstance(self.estimator, Pipeline) else self.estimator
        self.is_ours = isinstance(final, Learner)
        sees_unlabeled = estimator is not None and takes_unlabeled(self.estimator)
        self.others = np.flatnonzero(~targets.labeled & sees_unlabeled)

    @cached_property
    def model(self) -> Any:
        """The fit on all labelled rows."""
        return self.estimator if self.is_fitted else self._fit(self.labeled)

    def predict(self, X: Any) -> np.ndarray:
        """Predictions in the user's own values."""
        if self.is_fitted:  # Its classes need not be those of `targets`.
            return self.model.predict(X)
        return self.targets.outputs.decode(self._scores(self.model, X))

    def scores(self, X: Any) -> np.ndarray:
        """Rows × outputs, in the layout of `Outputs`, with 0 for a class that has no label."""
        scores, outputs = self._scores(self.model, X), self.targets.outputs
        if scores.shape[1] == outputs.width:
            return scores
        return scores @ np.eye(outputs.width)[(self.targets.as_scores() == 1).any(axis=0)]

    def uncertainty(self, X: Any, strategy: str) -> np.ndarray:
        """One value for each row of `X`; higher is less sure. For numbers, every strategy means the variance."""
        step = max(CHUNK_CELLS // self.targets.outputs.width, 1)
        chunks = (np.arange(start, min(start + step, X.shape[0])) for start in range(0, X.shape[0], step))
        return np.concatenate([self._uncertainty(take_rows(X, rows), strategy) for rows in chunks])

    def _uncertainty(self, X: Any, strategy: str) -> np.ndarray:
        if self.numbers:
            # In units of each target's own variance, so that all count alike.
            scale = np.ma.masked_invalid(self.targets.values[self.labeled]).var(axis=0).filled(0)
            return (self._members(X).var(axis=0) / np.where(scale > 0, scale, np.inf)).mean(axis=1)
        if strategy in MEASURES:
            values = [MEASURES[strategy](part) for part in self._by_target(self._scores(self.model, X))]
        else:
            parts = self._by_target(self._members(X))
            values = [
                vote_entropy(part) if strategy == "committee" else part.var(axis=0).sum(axis=-1) for part in parts
            ]
        return np.hstack(values).mean(axis=1)

    def _by_target(self, scores: np.ndarray) -> Iterator[np.ndarray]:
        """Probabilities as … × rows × targets × classes, in as many parts as their shapes demand."""
        if self.targets.outputs.kind == "label_sets":
            yield np.stack([1 - scores, scores], axis=-1)
        elif self.targets.outputs.is_vector:  # A model that came fitted may know more classes than `y` has.
            yield scores[..., None, :]
        else:
            yield from (scores[..., None, block] for block in self.targets.outputs.blocks)

    def _members(self, X: Any) -> np.ndarray:
        """Members × rows × outputs. A forest's trees are its committee; any other learner is refitted on bootstraps."""
        if hasattr(self.estimator, "predict_trees"):
            return self.model.predict_trees(X)
        if isinstance(self.estimator, FORESTS):
            values = X if sparse.issparse(X) else np.asarray(X, np.float32)
            return np.array([self._scores(tree, values) for tree in self.model.estimators_])
        return np.array([self._scores(member, X) for member in self._bootstrap_fits])

    @cached_property
    def _bootstrap_fits(self) -> list[Any]:
        """Each keeps one row of every class, so that all can be fitted, and their columns line up."""
        rng, values = np.random.default_rng(self.seed), self.targets.values[self.labeled]
        fits = []
        for _ in range(COMMITTEE):
            order = rng.permutation(len(values))
            strata = np.isnan(values) if self.numbers else values
            kept = np.unique(np.concatenate([np.unique(own, return_index=True)[1] for own in strata[order].T]))
            drawn = rng.integers(len(values), size=len(values) - len(kept))
            fits.append(self._fit(self.labeled[np.concatenate([order[kept], drawn])]))
        return fits

    def _fit(self, labeled: np.ndarray) -> Any:
        if not self.is_ours:  # Other estimators cannot take a row that knows only some targets.
            labeled = labeled[~np.isnan(self.targets.values[labeled]).any(axis=1)]
        rows = np.sort(np.concatenate([labeled, self.others]))
        y = self.targets.values[rows]
        if not self.numbers and not self.is_ours:
            y = np.nan_to_num(y, nan=-1).astype(int)
        elif self.targets.outputs.kind == "classes" and y.shape[1] > 1:
            y = y + 1  # Columns of 0 and 1 would be read as a label set.
        model = clone(self.estimator)
        unseeded = [
            name for name, value in model.get_params().items() if name.endswith("random_state") and value is None
        ]
        model.set_params(**dict.fromkeys(unseeded, self.seed))
        if "unlabeled" in model.get_params():  # The rows are marked with NaN by now.
            model.set_params(unlabeled=None)
        return model.fit(take_rows(self.X, rows), y[:, 0] if y.shape[1] == 1 else y)

    def _scores(self, model: Any, X: Any) -> np.ndarray:
        """Rows × outputs, in the layout of `Outputs`."""
        outputs = self.targets.outputs
        if self.numbers:
            return np.reshape(model.predict(X), (X.shape[0], -1))
        if not hasattr(model, "predict_proba"):
            return _from_distances(model, X, outputs.kind == "label_sets")
        scores = model.predict_proba(X)
        if not isinstance(scores, list):
            return scores
        # scikit-learn gives an array for each target, with a column for each value that it saw.
        if outputs.kind == "label_sets":
            return np.column_stack([p @ (own == 1) for p, own in zip(scores, model.classes_, strict=True)])
        parts = []
        for p, seen, own in zip(scores, model.classes_, outputs.classes, strict=True):
            if len(seen) > len(own):
                raise InputError("with several targets, y must hold every class that the fitted estimator knows")
            # Another package's estimator has not seen a class that only partly labelled rows have.
            codes = np.arange(len(seen)) if self.is_fitted or self.is_ours else seen.astype(int)
            parts.append(p @ np.eye(len(own))[codes])
        return np.hstack(parts)


def _from_distances(model: Any, X: Any, label_sets: bool) -> np.ndarray:
    """A softmax of the decision function: with two classes, the smallest margin is the row nearest the boundary."""
    if not hasattr(model, "decision_function"):
        raise InputError(f"{type(model).__name__} has neither predict_proba nor decision_function")
    distances = model.decision_function(X)
    if label_sets or distances.ndim == 1:
        both = softmax(np.stack([np.zeros_like(distances), distances], axis=-1), axis=-1)
        return both[..., 1] if label_sets else both
    return softmax(distances, axis=1)
