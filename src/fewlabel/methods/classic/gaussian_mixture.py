"""A classifier whose classes are mixtures of Gaussians, fitted by EM on labelled and unlabelled rows."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.cluster import kmeans_plusplus
from sklearn.metrics import pairwise_distances_argmin
from sklearn.utils import check_random_state

from fewlabel.core.learning.memory import check_memory
from fewlabel.core.learning.params import Count, NonNegative, Seed
from fewlabel.methods.classic.em import Generative, normalise
from fewlabel.methods.classic.gaussians import CovarianceType, Estimate, Gaussians, SubspaceGaussians


class GaussianMixtureClassifier(Generative):
    """A mixture of Gaussians for each class, fitted by expectation–maximisation (EM) on labelled and unlabelled rows.

    It maximises Σ_labelled log p(x, y | θ) + λ·Σ_unlabelled log Σ_y p(x, y | θ), on standardised columns.

    Parameters
    ----------
    n_components : int, default=1
        The Gaussians of each class.
    covariance_type : {"full", "tied", "diag", "spherical"}, default="tied"
        The form of a covariance. "tied" is one full matrix for all components.
    estimate : {"ml", "map", "bayes"}, default="map"
        Maximum likelihood, maximum a posteriori, or variational Bayes. The last two have a prior that shrinks a
        covariance towards the identity, or a full one towards the tied one, so they work with more columns than labels.
    unlabeled_weight : float, default=1.0
        λ, the weight of an unlabelled row. At 0, only the labelled rows count.
    n_init : int, default=3
        With several components a class, the number of random seedings, of which the best is kept.
    max_iter : int, default=100
        The most steps of EM.
    tol : float, default=0.001
        EM stops when a step gains less than this for each row.
    unlabeled : scalar, default=None
        A value of `y` that marks an unlabelled row, besides NaN and None, such as −1.
    random_state : int, RandomState or None, default=0
        The seed.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, in the order of the probabilities.
    transduction_ : ndarray of shape (n_rows,)
        The class of each training row.
    label_distributions_ : ndarray of shape (n_rows, n_classes)
        The class probabilities of each training row.
    objective_ : ndarray of shape (n_steps,)
        The objective after each step.
    converged_ : bool
        Whether a step gained less than `tol`.
    mixture_ : Gaussians
        The `weights`, `means` and `covariances`, class by class, of the standardised columns.

    Examples
    --------
    >>> X, y = [[0], [1], [2], [8], [9], [10]], ["a", None, None, None, None, "b"]
    >>> GaussianMixtureClassifier().fit(X, y).transduction_.tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    """

    _takes_encoded = True

    def __init__(
        self,
        n_components: Count = 1,
        *,
        covariance_type: CovarianceType = "tied",
        estimate: Estimate = "map",
        unlabeled_weight: NonNegative = 1.0,
        n_init: Count = 3,
        max_iter: Count = 100,
        tol: NonNegative = 1e-3,
        unlabeled: Any = None,
        random_state: Seed = 0,
    ) -> None:
        self.n_components = n_components
        self.covariance_type = covariance_type
        self.estimate = estimate
        self.unlabeled_weight = unlabeled_weight
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.unlabeled = unlabeled
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Run EM until a step gains under `tol` for each row."""
        values, targets = self._check_fit(X, y)
        self.encoder_ = self._fit_encoder(_dense(values), "standard")
        rows, labeled, labels = self._rows(values), targets.labeled, targets.as_scores()
        d, rng = rows.shape[1], check_random_state(self.random_state)
        basis = None
        if self.covariance_type == "tied" and d > len(rows):
            basis, triangle = np.linalg.qr(rows.T)
            rows = triangle.T
        matrices = {"full": len(self.classes_) * self.n_components, "tied": 1}.get(self.covariance_type, 0)
        check_memory(48 * matrices * rows.shape[1] ** 2, f"covariances of {d:,} columns", "use covariance_type='diag'")
        target = None
        if self.covariance_type == "full":
            # Shrunk towards the identity, a small class would be too wide, and lose its rows to a large one.
            pooled = Gaussians("tied", "map", d)
            pooled.update(rows, self._first_counts(pooled, rows, labeled, labels))
            target = pooled.covariances[0]
        counts = self._first_counts(Gaussians(self.covariance_type, "map", d, target), rows, labeled, labels)
        allowed = (labels != 0).repeat(self.n_components, axis=1)
        runs = (
            self._run_em(Gaussians(self.covariance_type, self.estimate, d, target), rows, allowed, labeled, seeded)
            for seeded in (self._seed(rows, counts, rng) for _ in range(self.n_init if self.n_components > 1 else 1))
        )
        self._keep(max(runs, key=lambda run: run.objective[-1]))
        if basis is not None:
            self.mixture_ = SubspaceGaussians(self.mixture_, basis, counts.sum())
        return self

    def _first_counts(self, start: Gaussians, rows: np.ndarray, labeled: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """Share the rows among the classes by a model of the labelled rows alone, which needs its prior."""
        start.update(rows[labeled], labels[labeled])
        return np.where(labeled[:, None], labels, self.unlabeled_weight * normalise(start.log_joint(rows))[0])

    def _seed(self, rows: np.ndarray, counts: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
        """Divide each class's counts among its components, by the nearest of some k-means++ centres."""
        if self.n_components == 1:
            return counts
        parts = []
        for own in counts.T:
            centres, _ = kmeans_plusplus(rows, min(self.n_components, len(rows)), sample_weight=own, random_state=rng)
            parts.append(own[:, None] * np.eye(self.n_components)[pairwise_distances_argmin(rows, centres)])
        return np.hstack(parts)

    def _rows(self, values: Any) -> np.ndarray:
        return self.encoder_.encode(_dense(values))


def _dense(values: Any) -> np.ndarray:
    if not sparse.issparse(values):
        return values
    n, d = values.shape
    check_memory(48 * n * d, f"Gaussians on {n:,} × {d:,} sparse values", "for counts, use NaiveBayesEM")
    return values.toarray()
