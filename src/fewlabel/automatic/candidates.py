"""The learners of the portfolio. Each learns when it is built, and scores `ScaledRows` when it is called."""

import math
import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.tree import ExtraTreeRegressor

from fewlabel.automatic.ridge import GaussianRidge, KernelRidge
from fewlabel.automatic.views import DAMPING, MAX_SOURCES, TOLERANCE, ScaledRows
from fewlabel.core.learning.targets import Outputs, Targets
from fewlabel.methods.classic.gaussian_mixture import GaussianMixtureClassifier
from fewlabel.methods.graph.neighbors import vote
from fewlabel.methods.graph.search import NeighborIndex
from fewlabel.methods.graph.solver import solve
from fewlabel.methods.trees.bagging import grow_forest
from fewlabel.methods.trees.conventions import FOREST_PRESETS
from fewlabel.methods.trees.nodes import as_rows
from fewlabel.methods.trees.training import TrainingSet

MAX_ROWS = 20_000
MAX_KERNEL_ROWS = 1000
# Extra trees split on this many random mixtures of wider labels.
MAX_TREE_OUTPUTS = 32


@dataclass(frozen=True)
class TrainingFold:
    """What a candidate learns from: `rows` with their `targets`, which are at the positions `known` of the `pool`."""

    rows: ScaledRows
    targets: Targets
    known: np.ndarray
    pool: Any
    n_trees: int
    seed: int

    @cached_property
    def labels(self) -> np.ndarray:
        """The targets as scores. An unknown cell gets its column's mean."""
        scores = self.targets.as_scores()
        return np.where(np.isnan(scores), np.nanmean(scores, axis=0), scores)

    def with_unlabeled(self, count: int) -> tuple[ScaledRows, np.ndarray]:
        """The rows followed by some others, the unlabelled ones first, and the target values that may be seen."""
        others = np.roll(np.arange(len(self.pool.rows)), -self.pool.n_labeled)
        at = np.concatenate([self.known, others[~np.isin(others, self.known)][:count]])
        values = np.full((len(at), self.targets.values.shape[1]), np.nan)
        values[: len(self.known)] = self.targets.values
        return self.pool.rows[at], values


class Candidate:
    """It learns from the first `max_rows` labelled rows, which are in random order."""

    name: ClassVar[str]
    uses_unlabeled: ClassVar[bool] = False
    uses_links: ClassVar[bool] = False
    max_rows: ClassVar[int] = MAX_ROWS

    def __init__(self, fold: TrainingFold) -> None:
        raise NotImplementedError

    def __call__(self, rows: ScaledRows) -> np.ndarray:
        """Scores in the layout of `Outputs`. They need not be calibrated, nor lie between 0 and 1."""
        raise NotImplementedError

    @classmethod
    def applies(cls, outputs: Outputs, n_columns: int) -> bool:
        """Whether it can learn such outputs from so many encoded columns."""
        return True


class Forest(Candidate):
    """Predictive clustering trees whose nodes try most columns, which finds the few that matter."""

    name = "random forest"

    def __init__(self, fold: TrainingFold) -> None:
        X = fold.rows.ranged
        self._grow(fold, X, fold.targets.values, 1, fold.n_trees, math.ceil(0.6 * X.shape[1]))

    def _grow(
        self, fold: TrainingFold, X: np.ndarray, y: np.ndarray, w: float, n_trees: int, max_features: int
    ) -> None:
        outputs = fold.targets.outputs
        training = TrainingSet(X, np.zeros(X.shape[1], np.int64), Targets(y, outputs), np.ones(len(X)))
        seeds = np.random.default_rng(fold.seed).integers(2**62, size=n_trees).tolist()
        leaf = 1 if outputs.kind == "classes" and w == 1 else 2
        options = {"max_features": max_features, "min_samples_leaf": leaf, "conventions": FOREST_PRESETS["default"]}
        self.trees = grow_forest(training, w, seeds, None, None, **options)
        self.width = outputs.width

    def __call__(self, rows: ScaledRows) -> np.ndarray:
        """The mean of the trees."""
        X, at, scores = as_rows(rows.ranged), np.arange(len(rows)), np.zeros((len(rows), self.width))
        for tree in self.trees:
            tree.add_predictions(X, at, scores)
        return scores / len(self.trees)


class ExtraTrees(Candidate):
    """Trees with random thresholds. A row gets the labels of the training rows that share its leaves."""

    name = "extra trees"

    def __init__(self, fold: TrainingFold) -> None:
        random, X = np.random.RandomState(fold.seed), fold.rows.ranged.astype(np.float32)
        self.labels = y = fold.labels
        if y.shape[1] > MAX_TREE_OUTPUTS:
            y = y @ random.normal(size=(y.shape[1], MAX_TREE_OUTPUTS))
        tree = ExtraTreeRegressor(max_features="sqrt", random_state=random)
        self.trees = [tree.fit(X, y, check_input=False).tree_ for _ in range(fold.n_trees)]
        members = self._leaves(fold.rows).T
        self.members = sparse.csr_array(members / np.maximum(members.sum(axis=1), 1)[:, None])

    def __call__(self, rows: ScaledRows) -> np.ndarray:
        """The mean of the trees."""
        return self._leaves(rows) @ self.members @ self.labels / len(self.trees)

    def _leaves(self, rows: ScaledRows) -> sparse.csr_array:
        """Rows × the nodes of all trees, with 1 for a row's leaves."""
        X, starts = rows.ranged.astype(np.float32), np.cumsum([0, *(tree.node_count for tree in self.trees)])
        leaves = np.column_stack([tree.apply(X) for tree in self.trees]) + starts[:-1]
        pointers = np.arange(len(X) + 1) * len(self.trees)
        return sparse.csr_array((np.ones(leaves.size), leaves.ravel(), pointers), shape=(len(X), starts[-1]))


class Ridge(Candidate):
    """Least squares on z-scores, with a tuned penalty."""

    name = "ridge"
    max_rows = MAX_KERNEL_ROWS

    def __init__(self, fold: TrainingFold) -> None:
        self.points = fold.rows.standard
        self.ridge = KernelRidge([self.points @ self.points.T], fold.labels)

    def __call__(self, rows: ScaledRows) -> np.ndarray:
        """The fitted plane."""
        return self.ridge(rows.standard @ self.points.T)


class Gaussian(Candidate):
    """Kernel ridge regression with a Gaussian kernel."""

    name = "kernel ridge"
    max_rows = MAX_KERNEL_ROWS

    def __init__(self, fold: TrainingFold) -> None:
        self.ridge = GaussianRidge(fold.rows.mixed, fold.labels)

    def __call__(self, rows: ScaledRows) -> np.ndarray:
        """The fitted surface."""
        return self.ridge(rows.mixed)


class WeightedGaussian(Candidate):
    """The same on z-scores, each multiplied by the size of its correlation with the labels."""

    name = "weighted kernel ridge"
    max_rows = MAX_KERNEL_ROWS

    def __init__(self, fold: TrainingFold) -> None:
        X, y = (part - part.mean(axis=0) for part in (fold.rows.standard, fold.labels))
        squares = (X.T @ y) ** 2 / (np.outer(np.square(X).sum(axis=0), np.square(y).sum(axis=0)) + 1e-9)
        self.weights = np.sqrt(squares.mean(axis=1))
        self.ridge = GaussianRidge(fold.rows.standard * self.weights, fold.labels)

    def __call__(self, rows: ScaledRows) -> np.ndarray:
        """The fitted surface."""
        return self.ridge(rows.standard * self.weights)


class Neighbours(Candidate):
    """The twin of the graph methods. Without it, what any local vote gains would be credited to unlabelled rows."""

    name = "nearest neighbours"
    max_rows = 5000

    def __init__(self, fold: TrainingFold) -> None:
        self.search, self.labels = NeighborIndex(fold.rows.ranged), fold.labels

    def __call__(self, rows: ScaledRows) -> np.ndarray:
        """The weighted vote."""
        return vote(self.search, self.labels, rows.ranged)


class _ByTarget(Candidate):
    """A classifier on z-scores for each target with classes."""

    def __init__(self, fold: TrainingFold) -> None:
        self.outputs, self.guess = fold.targets.outputs, fold.labels.mean(axis=0)
        rows, values = fold.with_unlabeled(1000) if self.uses_unlabeled else (fold.rows, fold.targets.values)
        with warnings.catch_warnings():
            # A rough fit will do, and very few labels look to scikit-learn like a regression.
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")
            self.models = [self._fit(rows.standard, y) if np.nanmax(y) > np.nanmin(y) else None for y in values.T]

    def _fit(self, X: np.ndarray, y: np.ndarray) -> Any:
        raise NotImplementedError

    def __call__(self, rows: ScaledRows) -> np.ndarray:
        """The probabilities, with 0 for the classes that it did not see."""
        scores = np.tile(self.guess, (len(rows), 1))
        for model, block in zip(self.models, self.outputs.blocks, strict=True):
            if model is not None:
                scores[:, block.start + model.classes_.astype(int)] = model.predict_proba(rows.standard)
        return scores

    @classmethod
    def applies(cls, outputs: Outputs, n_columns: int) -> bool:
        """For classes."""
        return outputs.kind == "classes"


class Logistic(_ByTarget):
    """Logistic regression with a light penalty."""

    name = "logistic regression"

    def _fit(self, X: np.ndarray, y: np.ndarray) -> Any:
        return LogisticRegression(C=10, tol=1e-3, max_iter=60).fit(X[~np.isnan(y)], y[~np.isnan(y)].astype(int))


class Mixture(_ByTarget):
    """One Gaussian a class, with one covariance, after a few steps of EM."""

    name = "Gaussian mixture"
    uses_unlabeled = True
    max_rows = 5000

    def _fit(self, X: np.ndarray, y: np.ndarray) -> Any:
        return GaussianMixtureClassifier(max_iter=10).fit(X, y)

    @classmethod
    def applies(cls, outputs: Outputs, n_columns: int) -> bool:
        """For classes, while a covariance is cheap."""
        return outputs.kind == "classes" and n_columns <= 300


class SemiSupervisedForest(Forest):
    """Predictive clustering trees whose impurity is half that of the targets and half that of the features."""

    name = "semi-supervised forest"
    uses_unlabeled = True
    max_rows = 2000

    def __init__(self, fold: TrainingFold) -> None:
        rows, values = fold.with_unlabeled(max(400, len(fold.known)))
        n_trees, n_tried = math.ceil(fold.n_trees / 2), math.ceil(math.sqrt(rows.ranged.shape[1]))
        self._grow(fold, rows.ranged, values, 0.5, n_trees, n_tried)


class _OnGraph(Candidate):
    uses_unlabeled = uses_links = True


class Harmonic(_OnGraph):
    """The harmonic function of a walk that gives up with a small chance at each step, which makes it quick to solve."""

    name = "harmonic function"

    def __init__(self, fold: TrainingFold) -> None:
        weights, labels, known = fold.pool.graph.weights_, fold.labels, fold.known
        # It is linear in the labels, so with more columns than labelled rows it is cheaper to spread the rows.
        self.labels = labels if labels.shape[1] > len(labels) else None
        sources = labels if self.labels is None else np.eye(len(labels))
        free, mean = np.setdiff1d(np.arange(weights.shape[0]), known), sources.mean(axis=0)
        outgoing = weights[free]
        border = outgoing[:, known] @ np.column_stack([sources - mean, np.ones(len(known))])
        found = (
            solve(outgoing[:, free], (1 + DAMPING) * fold.pool.degrees[free], border, TOLERANCE)
            if len(free)
            else border
        )
        self.spread = np.empty((weights.shape[0], sources.shape[1]))
        # The last column is the chance of reaching a label. Where that is lost in the solver's error, the mean is left.
        self.spread[free] = mean + found[:, :-1] / np.maximum(found[:, -1:], 10 * TOLERANCE)
        self.spread[known] = sources

    def __call__(self, rows: ScaledRows) -> np.ndarray:
        """The mean over the linked rows."""
        scores = rows.links @ self.spread
        return scores if self.labels is None else scores @ self.labels


class GraphKernel(_OnGraph):
    """Kernel ridge regression with the graph's kernel. Unlike the harmonic function, it may doubt a label."""

    name = "graph kernel ridge"
    max_rows = MAX_SOURCES

    def __init__(self, fold: TrainingFold) -> None:
        self.kernel = fold.pool.kernel[:, fold.known]
        self.ridge = KernelRidge([self.kernel[fold.known]], fold.labels)

    def __call__(self, rows: ScaledRows) -> np.ndarray:
        """The mean over the linked rows."""
        return self.ridge(rows.links @ self.kernel)


class Denoised(_OnGraph):
    """Kernel ridge regression on features that were smoothed along the graph."""

    name = "denoised kernel ridge"
    max_rows = MAX_KERNEL_ROWS

    def __init__(self, fold: TrainingFold) -> None:
        self.points = fold.pool.denoised
        self.ridge = GaussianRidge(fold.rows.links @ self.points, fold.labels)

    def __call__(self, rows: ScaledRows) -> np.ndarray:
        """The fitted surface, at the mean of the linked rows."""
        return self.ridge(rows.links @ self.points)


OF_TABLE: tuple[type[Candidate], ...] = (
    Forest, ExtraTrees, Logistic, Ridge, Gaussian, WeightedGaussian, Neighbours,
    Harmonic, GraphKernel, Denoised, Mixture, SemiSupervisedForest,
)  # fmt: skip
