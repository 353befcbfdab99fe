"""Label propagation (Zhu and Ghahramani, 2002)."""

from typing import Any

import numpy as np
from scipy import sparse

from fewlabel.core.learning.encoding import Scale
from fewlabel.core.learning.estimator import Classifier
from fewlabel.core.learning.params import Count, Positive
from fewlabel.methods.graph.base import GraphLearner
from fewlabel.methods.graph.builder import N_NEIGHBORS, Neighbors
from fewlabel.methods.graph.contrast import CONTRAST, Contrast, stretch
from fewlabel.methods.graph.solver import harmonic


class LabelPropagation(GraphLearner, Classifier):
    """With T_ij = w_ij / Σ_k w_kj, repeat: Y ← T·Y, normalise the rows of Y, and clamp the labelled rows.

    By default the limit of those rounds is solved for directly. `n_steps` runs that many instead, from Y = 0 on the
    unlabelled rows. The default graph links 10 neighbours. `n_neighbors="all"` gives the complete graph,
    w_ij = exp(−‖x_i − x_j‖² / σ²); see `NeighborGraph` for its parameters and `fit` for what is learnt.
    Scores flatter than `contrast` are stretched, as for `HarmonicFunction`; None gives the textbook form.

    >>> X, y = [[0], [1], [2], [3], [5], [6]], ["a", None, None, None, "b", None]
    >>> LabelPropagation("all", sigma=0.7, scale=None).fit(X, y).transduction_.tolist()
    ['a', 'a', 'a', 'a', 'b', 'b']
    """

    def __init__(
        self,
        n_neighbors: Neighbors = N_NEIGHBORS,
        *,
        sigma: Positive | None = None,
        scale: Scale = "range",
        n_steps: Count | None = None,
        contrast: Contrast = CONTRAST,
        unlabeled: Any = None,
    ) -> None:
        super().__init__(n_neighbors, sigma=sigma, scale=scale, unlabeled=unlabeled)
        self.n_steps = n_steps
        self.contrast = contrast

    def _spread(self, weights: sparse.csr_array, known: np.ndarray, labels: np.ndarray) -> np.ndarray:
        return stretch(self._propagate(weights, known, labels), known, self.contrast)

    def _propagate(self, weights: sparse.csr_array, known: np.ndarray, labels: np.ndarray) -> np.ndarray:
        totals = weights.sum(axis=0)
        inverse = sparse.diags_array(1 / np.where(totals > 0, totals, 1))
        T = weights @ inverse
        if self.n_steps is None:
            # The limit is harmonic for T. Scaling T's rows leaves it the same, and keeps a symmetric graph symmetric.
            return harmonic(inverse @ T, known, labels)
        Y = np.zeros((len(known), labels.shape[1]))
        Y[known] = labels
        for _ in range(self.n_steps):
            Y = T @ Y
            Y /= np.maximum(Y.sum(axis=1, keepdims=True), np.finfo(float).tiny)
            Y[known] = labels
        return np.where(Y.any(axis=1, keepdims=True), Y, np.nan)
