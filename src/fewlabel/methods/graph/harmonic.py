"""The harmonic function of Zhu, Ghahramani and Lafferty (2003), for classes, label sets and numbers."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.metaestimators import available_if

from fewlabel.columns.table_encoder import Scale
from fewlabel.core.learning.labels import read_labels
from fewlabel.core.learning.params import Positive
from fewlabel.core.learning.targets import Targets, check_numbers
from fewlabel.core.task import holds_fractions
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.methods.base import Classifier, Regressor
from fewlabel.methods.graph.base import GraphLearner
from fewlabel.methods.graph.builder import N_NEIGHBORS, Neighbors
from fewlabel.methods.graph.contrast import CONTRAST, Contrast, stretch
from fewlabel.methods.graph.solver import harmonic


class _Harmonic(GraphLearner):
    _many_targets = True

    def __init__(
        self,
        n_neighbors: Neighbors = N_NEIGHBORS,
        *,
        sigma: Positive | None = None,
        scale: Scale = "range",
        contrast: Contrast = CONTRAST,
        unlabeled: Any = None,
    ) -> None:
        super().__init__(n_neighbors, sigma=sigma, scale=scale, unlabeled=unlabeled)
        self.contrast = contrast

    def _spread(self, weights: sparse.csr_array, known: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return stretch(harmonic(weights, known, labels), known, self.contrast, self.outputs_.kind)


def _has_classes(model: Any) -> bool:
    return not hasattr(model, "outputs_") or model.outputs_.kind != "numbers"


class HarmonicFunction(_Harmonic, Classifier):
    """The harmonic function on a graph, or Gaussian random field, for classes and label sets.

    f_i = Pr(a walk from row i first hits a labelled row of that class), stepping to j with w_ij / Σ_k w_ik. So f_U =
    (D_UU − W_UU)⁻¹ W_UL Y_L. With few labels a walk forgets its start, and f is nearly the same in all rows, which
    `contrast` mends for classes and numbers.

    `y` holds classes, several targets or a label set, and a row may know only some of its targets. A partly labelled
    `y` with fractions is read as numbers, as `HarmonicRegressor` reads any `y`. For label sets, `DiffusionVote` is
    usually better.

    Parameters
    ----------
    n_neighbors : int or "all", default=10
        The neighbours of a row in the `NeighborGraph`, or "all" for the complete graph.
    sigma : float, default=None
        The width of that graph's Gaussian kernel. By default it follows the distances between neighbours.
    scale : {"range", "standard"} or None, default="range"
        How numeric columns are scaled before distances are taken, as in `TableEncoder`.
    contrast : float or None, default=0.6
        Scores that vary less than this many times as much as the labels are stretched until they do. None gives the
        textbook form.
    hierarchy : Hierarchy, default=None
        The class hierarchy of a label set, as a tree or a directed acyclic graph.
    unlabeled : scalar, default=None
        A value of `y` that marks an unlabelled row, besides NaN and None, such as −1.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,), or a list of them
        The classes of each target, or the labels of a label set.
    transduction_ : ndarray of shape (n_rows,) or (n_rows, n_targets)
        The prediction for each training row.
    label_distributions_ : ndarray of shape (n_rows, n_outputs)
        Their probabilities, with the classes of several targets side by side.
    unreached_ : ndarray of shape (n_rows,)
        Marks the rows with no path to a label. A warning counts them, and their predictions are guesses.
    graph_ : NeighborGraph
        The graph.

    Examples
    --------
    >>> chain = [[0, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 0]]
    >>> model = HarmonicFunction().fit(None, ["a", None, None, "b"], graph=chain)
    >>> model.transduction_.tolist(), model.label_distributions_[:, 1].round(2).tolist()
    (['a', 'a', 'b', 'b'], [0.0, 0.33, 0.67, 1.0])
    """

    def __init__(
        self,
        n_neighbors: Neighbors = N_NEIGHBORS,
        *,
        sigma: Positive | None = None,
        scale: Scale = "range",
        contrast: Contrast = CONTRAST,
        hierarchy: Hierarchy | None = None,
        unlabeled: Any = None,
    ) -> None:
        super().__init__(n_neighbors, sigma=sigma, scale=scale, contrast=contrast, unlabeled=unlabeled)
        self.hierarchy = hierarchy

    def _read_targets(self, y: Any) -> Targets:
        # A classifier of scikit-learn must refuse a full column of fractions.
        is_partial = read_labels(y, self.unlabeled).missing.any()
        if self.hierarchy is None and is_partial and holds_fractions(y, self.unlabeled):
            return check_numbers(y, self.unlabeled)
        return super()._read_targets(y)

    predict_proba = available_if(_has_classes)(Classifier.predict_proba)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy on the known labels, or R² for numbers."""
        if _has_classes(self):
            return super().score(X, y, sample_weight)
        regressor = HarmonicRegressor()
        regressor.__setstate__(self.__getstate__())
        return regressor.score(X, y, sample_weight)


class HarmonicRegressor(_Harmonic, Regressor):
    """The harmonic function for numbers: the mean target of the labelled row that a walk from row i first hits.

    Parameters
    ----------
    n_neighbors : int or "all", default=10
        The neighbours of a row in the `NeighborGraph`, or "all" for the complete graph.
    sigma : float, default=None
        The width of that graph's Gaussian kernel. By default it follows the distances between neighbours.
    scale : {"range", "standard"} or None, default="range"
        How numeric columns are scaled before distances are taken, as in `TableEncoder`.
    contrast : float or None, default=0.6
        Scores that vary less than this many times as much as the labels are stretched until they do. None gives the
        textbook form.
    unlabeled : scalar, default=None
        A value of `y` that marks an unlabelled row, besides NaN and None, such as −1.

    Attributes
    ----------
    transduction_ : ndarray of shape (n_rows,) or (n_rows, n_targets)
        The prediction for each training row.
    unreached_ : ndarray of shape (n_rows,)
        Marks the rows with no path to a label. A warning counts them, and their predictions are guesses.
    graph_ : NeighborGraph
        The graph.

    Examples
    --------
    >>> chain = [[0, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 1], [0, 0, 1, 0]]
    >>> HarmonicRegressor().fit(None, [0, None, None, 6], graph=chain).transduction_.round(3).tolist()
    [0.0, 2.0, 4.0, 6.0]
    """
