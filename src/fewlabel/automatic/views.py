"""A table's rows as the candidates see them: its plain columns, and its embeddings. No label is read here."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from fewlabel.columns.encoder_choice import is_ngrams
from fewlabel.columns.features import Columns
from fewlabel.columns.table_encoder import TableEncoder
from fewlabel.methods.embedding.smoothing import SmoothedEmbedding
from fewlabel.methods.graph.builder import NeighborGraph
from fewlabel.methods.graph.solver import solve

MAX_SPARSE_COLUMNS = 2000
MAX_QUANTILES = 256
# The labelled rows that the graph kernel spans: each costs two solves.
MAX_SOURCES = 300
DAMPING = 0.01
TOLERANCE = 1e-4
# The n-grams of a text count for less than a pretrained model's view of it.
SECOND_VIEW = 0.7


@dataclass(frozen=True)
class ScaledRows:
    """Rows in three scalings, and their links to the rows of the pool, whose weights sum to 1.

    `ranged` maps the labelled rows to [0, 1], `standard` holds z-scores, and `mixed` is halfway between `ranged` and
    quantiles, which evens out skewed columns. All are clipped, so that no candidate extrapolates far.
    """

    ranged: np.ndarray
    standard: np.ndarray
    mixed: np.ndarray
    links: Any = None

    def __getitem__(self, at: Any) -> "ScaledRows":
        ranged = self.ranged[at]
        standard, mixed = (ranged if own is self.ranged else own[at] for own in (self.standard, self.mixed))
        return ScaledRows(ranged, standard, mixed, None if self.links is None else self.links[at])

    def __len__(self) -> int:
        return len(self.ranged)


class Scaling:
    """Learns the scalings of `ScaledRows` from the output of `check_features`, and applies them by calling.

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

    def __call__(self, values: Any) -> ScaledRows:
        """Scale rows."""
        if self.filled is not None:
            ranged = self._cells(values)
            np.clip(np.divide(ranged, self.unit, out=ranged), -1.5, 1.5, out=ranged)
            standard = ranged * (self.unit / self.spread)
            standard -= self.mean / self.spread
            return ScaledRows(ranged, standard, ranged)
        ranged = self.encoder.encode(values)
        standard = np.clip((ranged - self.mean) / self.spread, -4, 4)
        np.clip(ranged, -0.5, 1.5, out=ranged)
        mixed = 0.75 * ranged
        for j, (knots, levels) in enumerate(self.quantiles):
            mixed[:, j] = (ranged[:, j] + np.interp(ranged[:, j], knots, levels)) / 2
        return ScaledRows(ranged, standard, mixed)

    def _cells(self, values: Any) -> np.ndarray:
        cells = self.encoder.encode(values)[:, self.filled]
        return cells.toarray() if sparse.issparse(cells) else cells


def _quantiles(column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Some of a column's values, and the share of rows below each, counting ties as half."""
    ordered = np.sort(column)
    knots = np.unique(ordered[:: len(ordered) // MAX_QUANTILES + 1])
    return knots, (ordered.searchsorted(knots) + ordered.searchsorted(knots, "right")) / (2 * len(ordered))


class EmbeddingScaling:
    """Joins the embeddings, and the plain columns if `table` scales them, in rows of about length 1.

    Each part is centred, and varies as much as its weight says. The three scalings of `ScaledRows` are the same.
    """

    def __init__(self, values: Any, blocks: list[tuple[slice, float]], table: "PlainColumns | None" = None) -> None:
        self.blocks, self.table = [block for block, _ in blocks], table
        parts = self._parts(values)
        weights = np.array([weight for _, weight in blocks] + [1.0] * (table is not None))
        spreads = np.array([np.sqrt(part.var(axis=0).sum()) for part in parts])
        self.means = [part.mean(axis=0) for part in parts]
        self.factors = weights / np.linalg.norm(weights) / np.where(spreads > 1e-9, spreads, 1)

    def _parts(self, values: Any) -> list[np.ndarray]:
        return [*(values[:, block] for block in self.blocks), *([self.table(values).standard] if self.table else [])]

    def __call__(self, values: Any) -> ScaledRows:
        """Scale rows."""
        parts = zip(self._parts(values), self.means, self.factors, strict=True)
        points = np.hstack([(part - mean) * factor for part, mean, factor in parts])
        return ScaledRows(points, points, points)


class PlainColumns(Scaling):
    """`Scaling` of the columns that are part of no embedding."""

    def __init__(self, values: Any, columns: Columns) -> None:
        self.columns = replace(columns, names=columns.names[: columns.n_plain], embedders=(), blocks=())
        super().__init__(self.of(values), self.columns)

    def of(self, values: Any) -> Any:
        """Those columns, as they are."""
        return values if values.shape[1] == len(self.columns.names) else values[:, : len(self.columns.names)]

    def __call__(self, values: Any) -> ScaledRows:
        """Scale rows."""
        return super().__call__(self.of(values))


def embedding_views(values: Any, columns: Columns, table: PlainColumns | None) -> dict[str, EmbeddingScaling]:
    """By name: all embeddings together; if they differ in kind, each kind alone; and all columns."""
    encoders = [encoder for _, encoder in columns.embedders] or [None]
    ngrams = [block for block, own in zip(columns.blocks, encoders, strict=False) if is_ngrams(own)]
    others = [block for block in columns.blocks if block not in ngrams]
    both = [(block, 1.0) for block in others] + [(block, SECOND_VIEW if others else 1.0) for block in ngrams]
    if not both:
        return {}
    views = {"embedding" if others else "n-grams": EmbeddingScaling(values, both)}
    if ngrams and others:
        views = {"embedding and n-grams": views["embedding"]}
        views["embedding"] = EmbeddingScaling(values, [(block, 1.0) for block in others])
        views["n-grams"] = EmbeddingScaling(values, [(block, 1.0) for block in ngrams])
    if table:
        views["all columns"] = EmbeddingScaling(values, both, table)
    return views


class Pool:
    """The labelled rows, then a sample of the unlabelled ones, and the neighbour graph over them all."""

    def __init__(self, values: Any, n_labeled: int, scaling: PlainColumns) -> None:
        self.n_labeled, self.scaling, self.rows = n_labeled, scaling, scaling(values)
        self.encoder = TableEncoder().fit_checked(scaling.of(values), scaling.columns)
        self.graph = NeighborGraph(scale=None).fit(self.encoder.encode(scaling.of(values)))

    def links(self, values: Any) -> sparse.csr_array:
        """The share of each pool row in the neighbourhood of each of these rows."""
        links = self.graph.links(self.encoder.encode(self.scaling.of(values)))
        return sparse.csr_array(links / links.sum(axis=1)[:, None])

    @cached_property
    def degrees(self) -> np.ndarray:
        """The sum of each row's weights."""
        return self.graph.weights_.sum(axis=1)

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
        points = self.rows.ranged
        step = sparse.csr_array(sparse.eye_array(len(points)) + 3 * self.graph.weights_ / self.degrees[:, None]) / 4
        for _ in range(4):
            points = step @ points
        return points


class EmbeddingPool(Pool):
    """A pool whose rows are linked by their angle, and smoothed."""

    def __init__(self, values: Any, n_labeled: int, scaling: EmbeddingScaling) -> None:
        self.n_labeled, self.joined, self.rows = n_labeled, scaling, scaling(values)
        self.space = SmoothedEmbedding(self.rows.ranged)
        self.graph = self.space.graph

    def links(self, values: Any) -> sparse.csr_array:
        """The share of each pool row in the neighbourhood of each of these rows."""
        return self.space.links(self.joined(values).ranged)
