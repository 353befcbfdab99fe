"""A table's rows as the candidates see them. Nothing here reads a label, so all folds share it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from fewlabel.core.learning.encoding import TableEncoder
from fewlabel.core.learning.features import Columns
from fewlabel.methods.graph.builder import NeighborGraph
from fewlabel.methods.graph.solver import solve

MAX_SPARSE_COLUMNS = 2000
MAX_QUANTILES = 256
# The labelled rows that the graph kernel spans: each costs two solves.
MAX_SOURCES = 300
DAMPING = 0.01
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Rows:
    """Rows in three scalings, and their links to the rows of the pool, whose weights sum to 1.

    `ranged` maps the labelled rows to [0, 1], `standard` holds z-scores, and `mixed` is halfway between `ranged` and
    quantiles, which evens out skewed columns. All are clipped, so that no candidate extrapolates far.
    """

    ranged: np.ndarray
    standard: np.ndarray
    mixed: np.ndarray
    links: Any = None

    def __getitem__(self, at: Any) -> "Rows":
        return Rows(self.ranged[at], self.standard[at], self.mixed[at], None if self.links is None else self.links[at])

    def __len__(self) -> int:
        return len(self.ranged)


class Scaling:
    """Learns the scalings of `Rows` from the output of `check_features`, and applies them by calling.

    Word counts share one unit, so they keep one scale. The 2,000 that are most often filled are used.
    """

    def __init__(self, values: Any, columns: Columns) -> None:
        self.encoder = TableEncoder().fit_checked(values, columns)
        self.filled, self.origins = None, self.encoder.origins_
        if self.encoder.are_counts_:
            counts = np.asarray((self.encoder.encode(values) != 0).sum(axis=0)).ravel()
            self.filled = np.sort(np.argsort(-counts, kind="stable")[:MAX_SPARSE_COLUMNS])
            self.filled = self.filled[self.origins[self.filled] >= 0]
            cells = self._cells(values)
            self.unit, self.mean = np.abs(cells).max() or 1, cells.mean(axis=0)
            self.spread = np.sqrt(cells.var(axis=0).mean()) or 1
            self.origins = self.origins[self.filled]
            return
        self.n_numeric = len(self.encoder.numeric_)
        ranged = self.encoder.encode(values)
        self.mean, self.spread = ranged.mean(axis=0), ranged.std(axis=0)
        self.spread[(self.spread == 0) | (np.arange(len(self.mean)) >= self.n_numeric)] = 0.5
        self.quantiles = [_quantiles(column) for column in ranged[:, : self.n_numeric].T]

    def __call__(self, values: Any) -> Rows:
        """Scale rows."""
        if self.filled is not None:
            cells = self._cells(values)
            ranged = np.clip(cells / self.unit, -1.5, 1.5)
            return Rows(ranged, (ranged * self.unit - self.mean) / self.spread, ranged)
        ranged = self.encoder.encode(values)
        standard = np.clip((ranged - self.mean) / self.spread, -4, 4)
        np.clip(ranged, -0.5, 1.5, out=ranged)
        mixed = 0.75 * ranged
        for j, (knots, levels) in enumerate(self.quantiles):
            mixed[:, j] = (ranged[:, j] + np.interp(ranged[:, j], knots, levels)) / 2
        return Rows(ranged, standard, mixed)

    def _cells(self, values: Any) -> np.ndarray:
        cells = self.encoder.encode(values)[:, self.filled]
        return cells.toarray() if sparse.issparse(cells) else cells


def _quantiles(column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Some of a column's values, and the share of rows below each, counting ties as half."""
    ordered = np.sort(column)
    knots = np.unique(ordered[:: len(ordered) // MAX_QUANTILES + 1])
    return knots, (ordered.searchsorted(knots) + ordered.searchsorted(knots, "right")) / (2 * len(ordered))


class Pool:
    """The labelled rows, then a sample of the unlabelled ones, and the neighbour graph over them all."""

    def __init__(self, values: Any, columns: Columns, n_labeled: int, scaling: Scaling) -> None:
        self.n_labeled = n_labeled
        self.encoder = TableEncoder().fit_checked(values, columns)
        self.graph = NeighborGraph(scale=None).fit(self.encoder.encode(values))
        self.rows = scaling(values)
        self.degrees = self.graph.weights_.sum(axis=1)

    def links(self, values: Any) -> sparse.csr_array:
        """The share of each pool row in the neighbourhood of each of these rows."""
        links = self.graph.links(self.encoder.encode(values))
        return sparse.csr_array(links / links.sum(axis=1)[:, None])

    @cached_property
    def kernel(self) -> np.ndarray:
        """G·D·G with G = (L + τ·D)⁻¹, from all rows to the first labelled ones: how much their influences overlap."""
        weights, degrees = self.graph.weights_, self.degrees
        sources = np.eye(len(degrees), min(self.n_labeled, MAX_SOURCES))
        influence = solve(weights, (1 + DAMPING) * degrees, sources, TOLERANCE)
        return solve(weights, (1 + DAMPING) * degrees, influence * degrees[:, None], TOLERANCE)

    @cached_property
    def denoised(self) -> np.ndarray:
        """The rows after four steps towards the mean of their neighbours."""
        weights, points = self.graph.weights_, self.rows.ranged
        for _ in range(4):
            points = (points + 3 * (weights @ points) / self.degrees[:, None]) / 4
        return points
