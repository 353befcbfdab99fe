"""Approximate neighbours of many rows: k-means divides the points into cells, and a row searches the nearest cells.

Cells have a fixed size, and the nearest cells are found by another such index over their centres, so the time grows
little faster than the number of rows.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import sparse

from fewlabel._numba.compiling import kernel
from fewlabel._numba.prefetch import fetch_ahead

# The mean number of points in a cell, and the number of cells that a row searches. More of either finds more of the
# true neighbours, and takes longer.
CELL_SIZE = 128
N_PROBES = 12
# With fewer points than this, one cell holds them all, and the search is exact.
MIN_POINTS = 16 * CELL_SIZE
# Distances are taken in blocks of about this many, which fit the processor's cache.
BLOCK_VALUES = 2**17

# How rough the cells may be: the points for each centre in the sample of k-means, its rounds, and the cells that are
# searched for a point's nearest centre.
_SAMPLE_PER_CENTRE = 24
_N_LLOYD_ROUNDS = 4
_N_ASSIGNMENT_PROBES = 3
# The square of a larger difference would not fit single precision.
_MAX_DIFFERENCE = 1e15


class InvertedFileIndex:
    """Inverted-file index for approximate nearest neighbours. The same points always give the same cells."""

    def __init__(self, points: np.ndarray) -> None:
        self.points = points
        if len(points) < MIN_POINTS:
            self.centres = points.mean(axis=0, keepdims=True)
            self.members = [np.arange(len(points))]
            return

        centres = _k_means(points, len(points) // CELL_SIZE)
        members_by_cell = dict(_positions_by_key(_nearest_centres(points, centres)))
        self.centres = centres[list(members_by_cell)]
        self.members = list(members_by_cell.values())
        self.centre_index = InvertedFileIndex(self.centres)

    def kneighbors(
        self, rows: np.ndarray, k: int, return_distance: bool = False, n_probes: int = N_PROBES
    ) -> np.ndarray:
        """The positions of k near points for each row. It is called as scikit-learn's index is."""
        squared_distances = np.full((len(rows), k), np.inf, np.float32)
        neighbors = np.full((len(rows), k), -1, np.int32)
        n_cells = len(self.members)
        if n_cells == 1:
            self._scan_cell(0, rows, np.arange(len(rows)), squared_distances, neighbors)
            return neighbors

        # A row's own cell comes first. After it, few points of the others come near enough to be kept.
        n_probes = min(n_probes, n_cells)
        probes = self.centre_index.kneighbors(rows, n_probes)
        for cells in (probes[:, :1], probes[:, 1:]):
            for cell, positions in _positions_by_key(cells.ravel()):
                self._scan_cell(cell, rows, positions // cells.shape[1], squared_distances, neighbors)

        # A row whose cells held fewer than k points searches more of them.
        is_short = neighbors[:, -1] < 0
        if is_short.any() and n_probes < n_cells:
            neighbors[is_short] = self.kneighbors(rows[is_short], k, n_probes=4 * n_probes)
        return neighbors

    def _scan_cell(
        self, cell: int, rows: np.ndarray, queries: np.ndarray, squared_distances: np.ndarray, neighbors: np.ndarray
    ) -> None:
        """Offer the points of one cell as neighbours to the rows at the positions `queries`."""
        members = self.members[cell]
        centre = self.centres[cell]
        # Measured from the cell's centre, distances survive single precision.
        points, point_norms = _centre_rows(self.points, members, centre)

        block_size = BLOCK_VALUES // len(members) + 1
        for start in range(0, len(queries), block_size):
            block = queries[start : start + block_size]
            block_rows, query_norms = _centre_rows(rows, block, centre)
            _keep_nearest(block_rows @ points.T, query_norms, point_norms, block, members, squared_distances, neighbors)


def _nearest_centres(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    """The position of a near centre for each point, nearly always the nearest."""
    return InvertedFileIndex(centres).kneighbors(points, 1, n_probes=_N_ASSIGNMENT_PROBES)[:, 0]


def _k_means(points: np.ndarray, n_centres: int) -> np.ndarray:
    """At most `n_centres` centres, from a few rounds of Lloyd's algorithm on a sample of the points."""
    sample = points[np.random.default_rng(0).choice(len(points), _SAMPLE_PER_CENTRE * n_centres, replace=False)]
    centres = sample[:n_centres]
    for _ in range(_N_LLOYD_ROUNDS):
        nearest = _nearest_centres(sample, centres)
        membership = sparse.csr_array((np.ones(len(sample)), (nearest, np.arange(len(sample)))))
        sizes = membership.sum(axis=1)
        centres = (membership @ sample)[sizes > 0] / sizes[sizes > 0, None]
    return centres


def _positions_by_key(keys: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Yield each key that occurs, with the positions at which it does."""
    if not len(keys):
        return
    by_key = sparse.csr_array((np.ones(len(keys), bool), (keys, np.arange(len(keys)))))  # A counting sort.
    for key in np.flatnonzero(np.diff(by_key.indptr)):
        yield int(key), by_key.indices[by_key.indptr[key] : by_key.indptr[key + 1]].astype(np.int64)


@partial(kernel, fastmath={"reassoc", "contract"})
def _centre_rows(rows: np.ndarray, chosen: np.ndarray, centre: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Compute `rows[chosen] − centre` in single precision, and the squared norm of each row."""
    centred = np.empty((len(chosen), len(centre)), np.float32)
    norms = np.empty(len(chosen), np.float32)
    for i in range(len(chosen)):
        fetch_ahead(rows, chosen, i)
        row = rows[chosen[i]]
        norm = 0.0
        for j in range(len(centre)):
            difference = min(max(row[j] - centre[j], -_MAX_DIFFERENCE), _MAX_DIFFERENCE)
            centred[i, j] = difference
            norm += difference * difference
        norms[i] = norm
    return centred, norms


@kernel
def _keep_nearest(
    products: np.ndarray,
    query_norms: np.ndarray,
    point_norms: np.ndarray,
    queries: np.ndarray,
    members: np.ndarray,
    squared_distances: np.ndarray,
    neighbors: np.ndarray,
) -> None:
    """Insert the members that are near enough into each query's sorted `squared_distances` and its `neighbors`."""
    last = squared_distances.shape[1] - 1
    for i in range(len(queries)):
        fetch_ahead(squared_distances, queries, i)
        fetch_ahead(neighbors, queries, i)
        row = queries[i]
        farthest = squared_distances[row, last]

        for j in range(len(members)):
            # Subtracting twice stays in single precision, where a factor of 2 would not.
            distance = query_norms[i] + point_norms[j] - products[i, j] - products[i, j]
            if distance < farthest:
                place = last
                while place > 0 and squared_distances[row, place - 1] > distance:
                    squared_distances[row, place] = squared_distances[row, place - 1]
                    neighbors[row, place] = neighbors[row, place - 1]
                    place -= 1
                squared_distances[row, place] = distance
                neighbors[row, place] = members[j]
                farthest = squared_distances[row, last]
