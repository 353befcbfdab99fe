"""Approximate neighbours of many rows: k-means divides the points into cells, and a row searches the nearest cells.

Cells have a fixed size, and the nearest cells are found by an index of this same kind over their centres, so the
time grows little faster than the number of rows.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import sparse

from fewlabel._numba.compiling import kernel
from fewlabel._numba.prefetch import fetch_ahead

CELL_SIZE = 128
N_PROBES = 12
# With fewer points than this, one cell holds them all, and the search is exact.
MIN_POINTS = 16 * CELL_SIZE
BLOCK_VALUES = 2**17


class InvertedFileIndex:
    """It has no random state: the same points give the same cells."""

    def __init__(self, points: np.ndarray) -> None:
        self.points = points
        if len(points) < MIN_POINTS:
            self.centres, self.members = points.mean(axis=0, keepdims=True), [np.arange(len(points))]
            return
        centres = _k_means(points, len(points) // CELL_SIZE)
        cell_of_point = InvertedFileIndex(centres).kneighbors(points, 1, n_probes=3)[:, 0]
        cells = dict(_groups(cell_of_point))
        self.centres, self.members = centres[list(cells)], list(cells.values())
        self.coarse = InvertedFileIndex(self.centres)

    def kneighbors(
        self, rows: np.ndarray, k: int, return_distance: bool = False, n_probes: int = N_PROBES
    ) -> np.ndarray:
        """The positions of k near points for each row. It is called as scikit-learn's index is."""
        best, found = np.full((len(rows), k), np.inf, np.float32), np.full((len(rows), k), -1, np.int32)
        if len(self.members) == 1:
            self._scan(rows, np.arange(len(rows)), 0, best, found)
            return found
        # Each cell holds a point, so k cells hold enough; far fewer nearly always do.
        n_probes = min(n_probes, len(self.members))
        probes = self.coarse.kneighbors(rows, n_probes)
        # After a row's own cell, few points of the others come near enough to be kept.
        for cells in (probes[:, :1], probes[:, 1:]):
            for cell, asking in _groups(cells.ravel()):
                self._scan(rows, asking // cells.shape[1], cell, best, found)
        short = found[:, -1] < 0
        if short.any() and n_probes < len(self.members):
            found[short] = self.kneighbors(rows[short], k, n_probes=4 * n_probes)
        return found

    def _scan(self, rows: np.ndarray, asking: np.ndarray, cell: int, best: np.ndarray, found: np.ndarray) -> None:
        """Offer the points of one cell to the rows that ask for it."""
        members, centre = self.members[cell], self.centres[cell]
        # Measured from the cell's centre, distances survive single precision.
        points, norms = _centred(self.points, members, centre)
        step = BLOCK_VALUES // len(members) + 1
        for start in range(0, len(asking), step):
            block = asking[start : start + step]
            queries, own_norms = _centred(rows, block, centre)
            _keep_nearest(queries @ points.T, own_norms, norms, block, members, best, found)


def _k_means(points: np.ndarray, n_centres: int) -> np.ndarray:
    """A few of Lloyd's rounds, on a sample."""
    sample = points[np.random.default_rng(0).choice(len(points), 24 * n_centres, replace=False)]
    centres = sample[:n_centres]
    for _ in range(4):
        nearest = InvertedFileIndex(centres).kneighbors(sample, 1, n_probes=3)[:, 0]
        members = sparse.csr_array((np.ones(len(sample)), (nearest, np.arange(len(sample)))))
        sizes = members.sum(axis=1)
        centres = (members @ sample)[sizes > 0] / sizes[sizes > 0, None]
    return centres


def _groups(keys: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each key that occurs, and its positions."""
    if not len(keys):
        return
    by_key = sparse.csr_array((np.ones(len(keys), bool), (keys, np.arange(len(keys)))))  # A counting sort.
    for key in np.flatnonzero(np.diff(by_key.indptr)):
        yield int(key), by_key.indices[by_key.indptr[key] : by_key.indptr[key + 1]].astype(np.int64)


@partial(kernel, fastmath={"reassoc", "contract"})
def _centred(rows: np.ndarray, chosen: np.ndarray, centre: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    centred, norms = np.empty((len(chosen), len(centre)), np.float32), np.empty(len(chosen), np.float32)
    for i in range(len(chosen)):
        fetch_ahead(rows, chosen, i)
        row, norm = rows[chosen[i]], 0.0
        for j in range(len(centre)):
            gap = min(max(row[j] - centre[j], -1e15), 1e15)  # Its square must fit single precision.
            centred[i, j] = gap
            norm += gap * gap
        norms[i] = norm
    return centred, norms


@kernel
def _keep_nearest(
    products: np.ndarray,
    own_norms: np.ndarray,
    norms: np.ndarray,
    asking: np.ndarray,
    members: np.ndarray,
    best: np.ndarray,
    found: np.ndarray,
) -> None:
    """Insert the members that are near enough into each row's sorted list of squared distances."""
    last = best.shape[1] - 1
    for i in range(len(asking)):
        fetch_ahead(best, asking, i)
        fetch_ahead(found, asking, i)
        row = asking[i]
        worst = best[row, last]
        for j in range(len(members)):
            distance = own_norms[i] + norms[j] - products[i, j] - products[i, j]
            if distance < worst:
                place = last
                while place > 0 and best[row, place - 1] > distance:
                    best[row, place], found[row, place] = best[row, place - 1], found[row, place - 1]
                    place -= 1
                best[row, place], found[row, place] = distance, members[j]
                worst = best[row, last]
