"""Kriging in space and time: a covariance fitted by maximum likelihood, and each cell from its known neighbours.

A cell has the mean kᵀK⁻¹z and the variance k₀ − kᵀK⁻¹k, where z holds its neighbours' values, K their covariances, k
their covariances with the cell, and k₀ its own variance (Cressie, 1993). The kernels and the neighbours are ours.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from fewlabel._numba.compiling import inlined, kernel, span

# A cell's neighbours: those of the same time step, and those before and after it at its own and the closest nodes.
SAME_TIME = 14
OWN_STEPS = 3
CLOSEST_NODES = 5
MAX_NEIGHBORS = SAME_TIME + 2 * (OWN_STEPS + CLOSEST_NODES)
# The likelihood is that of this many blocks of this many cells, so its cost does not grow with the table.
N_BLOCKS = 200
BLOCK_SIZE = 24
# A block's cells are sought within this many time steps of its centre, unless there are too few.
BLOCK_REACH = 200
# The steps that fit the variances, and the most by which one step multiplies or divides a variance.
N_ITERATIONS = 25
MAX_FACTOR = 10
# The ranges, in time steps, of the kernels that decay exponentially.
TIME_RANGES = (3, 15, 75)
# Is added to the diagonal of a covariance matrix, so that it can be inverted.
JITTER = 1e-5


@dataclass(frozen=True)
class Covariance:
    """A covariance of cells: Cov(y[t, i], y[u, j]) = Σ_b in_space[i, j, b] · in_time[|t − u|, b]."""

    in_space: np.ndarray
    in_time: np.ndarray

    @classmethod
    def of(cls, variances: np.ndarray, in_space: list[np.ndarray], in_time: np.ndarray) -> "Covariance":
        """The sum of all products of a kernel in space and one in time, with the `variances` of `fit_variances`."""
        return cls(np.stack(in_space, axis=2) @ variances, in_time)

    def krige(self, Z: np.ndarray, times: np.ndarray, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the standard deviation of these unknown cells, given the known cells of `Z`, whose mean is 0."""
        # For each node, the other nodes in order of falling covariance at the same time.
        at_lag_zero = self.in_space.sum(axis=2)
        np.fill_diagonal(at_lag_zero, -np.inf)
        by_similarity = np.argsort(-at_lag_zero, axis=1, kind="stable")[:, :-1]
        before, after = known_before_and_after(Z)
        tables = map(np.ascontiguousarray, (Z, before, after, by_similarity, self.in_space, self.in_time, times, nodes))
        means, variances = _krige(*tables)
        return means, np.sqrt(np.maximum(variances, 0))


def time_kernels(n_times: int) -> np.ndarray:
    """The candidate correlations in time, as lags × kernels: no memory, exponential decays, and a constant."""
    lags = np.arange(n_times)[:, None]
    return np.hstack([lags == 0, np.exp(-lags / np.array(TIME_RANGES)), np.ones_like(lags)])


def known_before_and_after(Y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each cell, the time of its node's last known cell before it and of the first after it, or −1 and len(Y)."""
    steps = np.arange(len(Y), dtype=np.int32)[:, None]
    is_known = ~np.isnan(Y)

    before = np.full(Y.shape, -1, np.int32)
    before[1:] = np.maximum.accumulate(np.where(is_known, steps, -1))[:-1]
    after = np.full(Y.shape, len(Y), np.int32)
    after[:-1] = np.minimum.accumulate(np.where(is_known, steps, len(Y))[::-1])[::-1][1:]
    return before, after


def fit_variances(Z: np.ndarray, in_space: list[np.ndarray], in_time: np.ndarray, similarity: np.ndarray) -> np.ndarray:
    """Fit the variance of each product of a space and a time kernel, to make small blocks of known cells most likely.

    Each step multiplies a variance by zᵀK⁻¹BK⁻¹z / tr(K⁻¹B), summed over the blocks, where B is its product kernel.
    The result is space kernels × time kernels. `similarity`, nodes × nodes, decides which nodes share a block.
    """
    variances = np.full((len(in_space), in_time.shape[1]), 1 / len(in_space) / in_time.shape[1])
    if np.isnan(Z).all():
        return variances

    times, nodes = _draw_blocks(Z, similarity, across_time=bool(in_time[1:].any()))
    z = Z[times, nodes]
    block_size = times.shape[1]
    # Each kernel's value for every pair of cells within a block, as pairs × kernels.
    space = np.stack([matrix[nodes[:, :, None], nodes[:, None]].ravel() for matrix in in_space], axis=1)
    time = in_time[np.abs(times[:, :, None] - times[:, None]).ravel()]

    for _ in range(N_ITERATIONS):
        K = np.einsum("pb,pb->p", space @ variances, time).reshape(-1, block_size, block_size)
        inverses = np.linalg.inv(K + JITTER * np.eye(block_size))
        solved = inverses @ z[:, :, None]
        observed = space.T @ (time * (solved * solved.mT).reshape(-1, 1))
        expected = space.T @ (time * inverses.reshape(-1, 1))
        variances *= np.clip(observed / expected, 1 / MAX_FACTOR, MAX_FACTOR)
    return variances


def _draw_blocks(Z: np.ndarray, similarity: np.ndarray, across_time: bool) -> tuple[np.ndarray, np.ndarray]:
    """Draw blocks of the known cells around random ones. Return their times and their nodes, as blocks × cells."""
    times, nodes = np.nonzero(~np.isnan(Z))
    ranks = np.argsort(np.argsort(-similarity, axis=1, kind="stable"), axis=1)
    size = min(BLOCK_SIZE, len(times))
    rng = np.random.default_rng(0)

    blocks = []
    for centre in rng.permutation(len(times))[:N_BLOCKS]:
        first, last = np.searchsorted(times, times[centre] + np.array([-BLOCK_REACH, BLOCK_REACH]))
        near = slice(max(min(first, centre - size), 0), max(last, centre + size))

        # One time step counts as 1/4 to 16 ranks of nodes, so that some blocks are long and some wide. Without
        # correlation in time it counts as all of them, and a block fills its own time step first.
        ranks_per_step = 4 ** rng.uniform(-1, 2) if across_time else len(ranks)
        remoteness = np.abs(times[near] - times[centre]) * ranks_per_step + ranks[nodes[centre], nodes[near]]
        blocks.append(near.start + np.argpartition(remoteness, size - 1)[:size])
    return times[blocks], nodes[blocks]


@partial(kernel, fastmath={"reassoc", "contract"})
def _krige(
    Z: np.ndarray,
    before: np.ndarray,
    after: np.ndarray,
    by_similarity: np.ndarray,
    in_space: np.ndarray,
    in_time: np.ndarray,
    times: np.ndarray,
    nodes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Compute the mean and the variance of each cell (time t, node i), given its n known neighbours."""
    across_time = in_time[1:].any()
    means = np.empty(len(times))
    variances = np.empty(len(times))
    # The time and the node of each neighbour, and after them of the cell itself.
    cells = np.empty((MAX_NEIGHBORS + 1, 2), np.int64)
    K = np.empty((MAX_NEIGHBORS + 2, MAX_NEIGHBORS + 2))

    for target in range(len(times)):
        t = times[target]
        i = nodes[target]
        n = _add_same_time(Z, t, by_similarity[i], cells, SAME_TIME if across_time else MAX_NEIGHBORS)
        if across_time:
            n = _add_before_and_after(before, after, t, i, OWN_STEPS, cells, n)
            for j in by_similarity[i, :CLOSEST_NODES]:
                n = _add_before_and_after(before, after, t, j, 1, cells, n)
        cells[n, 0] = t
        cells[n, 1] = i

        # The upper triangle of the cells' covariances, with their values in one more column.
        for a in span(0, n + 1):
            for b in span(a, n + 1):
                lag = abs(cells[a, 0] - cells[b, 0])
                total = 0.0
                for k in span(0, in_time.shape[1]):
                    total += in_space[cells[a, 1], cells[b, 1], k] * in_time[lag, k]
                K[a, b] = total
            K[a, a] += JITTER
            K[a, n + 1] = Z[cells[a, 0], cells[a, 1]]
        K[n, n + 1] = 0

        _eliminate(K, n)
        means[target] = -K[n, n + 1]
        variances[target] = K[n, n]
    return means, variances


@inlined
def _add_same_time(Z: np.ndarray, t: int, others: np.ndarray, cells: np.ndarray, limit: int) -> int:
    """Start `cells` with the first `others` that are known at time t, up to `limit`. Return their number."""
    n = 0
    for j in others:
        if n == limit:
            break
        if not np.isnan(Z[t, j]):
            cells[n, 0] = t
            cells[n, 1] = j
            n += 1
    return n


@inlined
def _add_before_and_after(
    before: np.ndarray, after: np.ndarray, t: int, j: int, limit: int, cells: np.ndarray, n: int
) -> int:
    """Add to the n `cells` the nearest known cells of node j, up to `limit` on each side of t. Return the new n."""
    for steps in (before, after):
        u = t
        for _ in range(limit):
            u = steps[u, j]
            if u < 0 or u == len(steps):
                break
            cells[n, 0] = u
            cells[n, 1] = j
            n += 1
    return n


@inlined
def _eliminate(K: np.ndarray, n: int) -> None:
    """Gaussian elimination of n neighbours from the upper triangle of [K | z]. It conditions the last row on them."""
    for pivot in range(n):
        inverse = 1 / K[pivot, pivot]
        for a in span(pivot + 1, n + 1):
            factor = K[pivot, a] * inverse
            for b in span(a, n + 2):
                K[a, b] -= factor * K[pivot, b]
