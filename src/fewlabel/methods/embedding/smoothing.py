"""Embeddings moved towards their neighbours. Nothing here reads a label."""

from functools import cached_property
from hashlib import sha256

import numpy as np
from scipy import linalg, sparse
from sklearn.preprocessing import normalize

from fewlabel.methods.graph.builder import NeighborGraph

N_NEIGHBORS = 15
SMOOTHING = 0.7
N_STEPS = 4
MAX_VARIANCE = 0.025


class SmoothedEmbedding:
    """The `points` z, centred and of length 1, and their `smoothed` form f, on the graph of their nearest neighbours.

    A direction with over 2.5% of the variance is shrunk to that share, or it would drown the others.
    f starts at z, and takes four steps of f ← (1 − α)·z + α·(the neighbours' mean f), where α is `smoothing`.
    """

    def __init__(self, rows: np.ndarray, n_neighbors: int = N_NEIGHBORS, smoothing: float = SMOOTHING) -> None:
        self.centre, self.position_of = rows.mean(axis=0), {_key(row): at for at, row in enumerate(rows)}
        directions = normalize(rows - self.centre)
        cap = max(MAX_VARIANCE, 2 / rows.shape[1])
        variances, axes = linalg.eigh(_smaller_gram(directions) / len(rows), subset_by_value=(cap, np.inf))
        self.strong_axes = directions.T @ axes / np.sqrt(len(rows) * variances) if _is_wide(rows) else axes
        self.excess = 1 - np.sqrt(cap / variances)
        self.points = smoothed = self.centred(rows)
        self.graph = NeighborGraph(n_neighbors, scale=None).fit(self.points)
        walk = normalize(self.graph.weights_, "l1")
        for _ in range(N_STEPS):
            smoothed = (1 - smoothing) * self.points + smoothing * (walk @ smoothed)
        self.smoothed = normalize(smoothed - smoothed.mean(axis=0))
        self.halfway = normalize(self.points + self.smoothed)

    def centred(self, rows: np.ndarray) -> np.ndarray:
        """The z of any rows."""
        rows = rows - self.centre
        return normalize(rows - (rows @ self.strong_axes * self.excess) @ self.strong_axes.T)

    def links(self, rows: np.ndarray) -> sparse.csr_array:
        """The share of each fitted row in the neighbourhood of each of these rows. A fitted row links to itself."""
        own = np.array([self.position_of.get(_key(row), -1) for row in rows])
        old, new = np.flatnonzero(own >= 0), np.flatnonzero(own < 0)
        links = sparse.csr_array((np.ones(len(old)), (old, own[old])), shape=(len(rows), len(self.points)))
        if len(new):
            found = normalize(self.graph.links(self.centred(rows[new])), "l1")
            links += sparse.eye_array(len(rows), format="csc")[:, new] @ found
        return links

    def place(self, rows: np.ndarray, links: sparse.csr_array) -> tuple[np.ndarray, np.ndarray]:
        """The z of any rows, and the direction halfway between it and the f of their `links`."""
        points = self.centred(rows)
        return points, normalize(points + normalize(links @ self.smoothed))

    def regress(self, targets: np.ndarray) -> np.ndarray:
        """The coefficients of a ridge regression from the z of all fitted rows to centred `targets`."""
        targets = targets - targets.mean(axis=0)
        if not _is_wide(self.points):
            return linalg.cho_solve(self._factor, self.points.T @ targets)
        dual = linalg.cho_solve(self._factor, targets)
        return self.points.T @ (dual - dual.mean(axis=0))

    @cached_property
    def _factor(self) -> tuple[np.ndarray, bool]:
        scatter = _smaller_gram(self.points - self.points.mean(axis=0))
        # The penalty is the variance of a typical direction, Σλ²/Σλ, so weaker directions count for little.
        penalty = np.square(scatter).sum() / (np.trace(scatter) or 1) or 1
        return linalg.cho_factor(scatter + penalty * np.eye(len(scatter)))


def _is_wide(rows: np.ndarray) -> bool:
    return rows.shape[1] > len(rows)


def _smaller_gram(rows: np.ndarray) -> np.ndarray:
    """The inner products of the columns or, if they are fewer, of the rows. Both have the same spectrum."""
    return rows @ rows.T if _is_wide(rows) else rows.T @ rows


def _key(row: np.ndarray) -> bytes:
    return sha256(row.tobytes()).digest()
