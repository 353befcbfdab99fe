"""Find each row's nearest points: exactly, or approximately where there are many."""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.extmath import row_norms, safe_sparse_dot

MAX_EXACT = 20_000
# Up to here a k-d tree is exact and quick, however many points there are.
MAX_TREE_COLUMNS = 5
CHUNK_VALUES = 2**17


class NeighborIndex:
    """An index of dense or sparse `points`, by Euclidean distance."""

    def __init__(self, points: Any) -> None:
        self.points = points
        n, d = points.shape
        if sparse.issparse(points) or (n <= MAX_EXACT and d > MAX_TREE_COLUMNS):
            self.index: Any = _BruteForceIndex(points)
        elif d <= MAX_TREE_COLUMNS:
            self.index = NearestNeighbors(algorithm="kd_tree").fit(points)
        else:
            from fewlabel.methods.graph.inverted_file import InvertedFileIndex

            self.index = InvertedFileIndex(points)

    def nearest(self, rows: Any, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The distances to each row's k nearest points, nearest first, and their positions. k is capped."""
        k = min(k, self.points.shape[0])
        found = self.index.kneighbors(rows, k, return_distance=False)
        # An index works with |a|² − 2a·b + |b|², which leaves equal rows a little apart.
        width = rows.nnz // rows.shape[0] + 1 if sparse.issparse(rows) else rows.shape[1]
        step = CHUNK_VALUES // (k * width) + 1
        distances = np.vstack([
            _distances(rows[start : start + step], self.points, found[start : start + step])
            for start in range(0, len(found), step)
        ])  # fmt: skip
        order = np.argsort(distances, axis=1, kind="stable")
        return np.take_along_axis(distances, order, axis=1), np.take_along_axis(found, order, axis=1)


class _BruteForceIndex:
    """Compares all pairs. scikit-learn's is slower, and on sparse rows holds a gigabyte of distances."""

    def __init__(self, points: Any) -> None:
        self.points, self.half_norms = points, row_norms(points, squared=True) / 2

    def kneighbors(self, rows: Any, k: int, return_distance: bool) -> np.ndarray:
        (n, d), is_sparse = self.points.shape, sparse.issparse(self.points)
        columns = sparse.csr_array(self.points.T) if is_sparse else self.points.T
        # Each dense product reads all points, which must be worth it.
        step = min(max(2 * CHUNK_VALUES // n, 0 if is_sparse else min(d, 128)) + 1, rows.shape[0])
        depth = math.isqrt(n // k)
        found, remoteness = np.empty((rows.shape[0], k), np.intp), np.full((step, n + -n % depth), np.inf)
        for start in range(0, len(found), step):
            products = safe_sparse_dot(rows[start : start + step], columns, dense_output=True)
            np.subtract(self.half_norms, products, out=remoteness[: len(products), :n])
            found[start : start + step] = _smallest(remoteness[: len(products)], k, depth)
        return found.clip(max=n - 1)  # Where distances overflow, the padding may win.


def _smallest(values: np.ndarray, k: int, depth: int) -> np.ndarray:
    """The positions of each row's k least values. Of its groups of `depth`, the k with the least minima hold them."""
    n_groups, rows = values.shape[1] // depth, np.arange(len(values))[:, None]
    groups = values.reshape(-1, depth, n_groups).min(axis=1).argpartition(k - 1, axis=1)[:, :k]
    members = (groups[:, :, None] + n_groups * np.arange(depth)).reshape(len(values), -1)
    return members[rows, values[rows, members].argpartition(k - 1, axis=1)[:, :k]]


def _distances(rows: Any, points: Any, found: np.ndarray) -> np.ndarray:
    if sparse.issparse(rows):
        gaps = points[found.ravel()] - rows[np.arange(len(found)).repeat(found.shape[1])]
        return np.sqrt(gaps.multiply(gaps).sum(axis=1)).reshape(found.shape)
    gaps = points[found]
    gaps -= rows[:, None]
    return np.sqrt(np.einsum("ijk,ijk->ij", gaps, gaps))


def link_matrix(weights: np.ndarray, found: np.ndarray, width: int) -> sparse.csr_array:
    """A sparse rows × `width` matrix, with each row's `weights` at the positions `found`."""
    starts = np.arange(len(weights) + 1, dtype=np.int32) * weights.shape[1]
    return sparse.csr_array((weights.ravel(), found.ravel().astype(np.int32), starts), shape=(len(weights), width))


def distinct_rows(rows: Any) -> np.ndarray:
    """Number the distinct rows 0, 1, … in order of first appearance, and return each row's number."""
    if sparse.issparse(rows):
        rows = sparse.csr_array(rows, copy=True)
        rows.sum_duplicates()
        rows.eliminate_zeros()
        spans = map(slice, rows.indptr[:-1], rows.indptr[1:])
        keys = [rows.indices[span].tobytes() + rows.data[span].tobytes() for span in spans]
    else:
        keys = [row.tobytes() for row in rows + 0.0]  # Adding zero turns −0 into 0.
    return pd.factorize(np.array(keys, dtype=object))[0]
