"""Kriging in space and time: a covariance fitted by maximum likelihood, and each cell from its known neighbours."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from fewlabel._numba.compiling import inlined, kernel, span

# A cell's neighbours: those of the same time step, and those before and after it at its own and the closest nodes.
SAME_TIME, OWN_STEPS, CLOSEST_NODES = 14, 3, 5
MAX_NEIGHBORS = SAME_TIME + 2 * (OWN_STEPS + CLOSEST_NODES)
N_BLOCKS, BLOCK_SIZE, N_ITERATIONS = 200, 24, 25
JITTER = 1e-5


@dataclass(frozen=True)
class Covariance:
    """Cov(y[t, i], y[u, j]) = Σ_b in_space[i, j, b] · in_time[|t − u|, b]."""

    in_space: np.ndarray
    in_time: np.ndarray

    @classmethod
    def of(cls, variances: np.ndarray, in_space: list[np.ndarray], in_time: np.ndarray) -> "Covariance":
        """The sum of all products of a kernel in space and one in time, with the `variances` of `fit_variances`."""
        return cls(np.stack(in_space, axis=2) @ variances, in_time)

    def krige(self, Z: np.ndarray, times: np.ndarray, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the standard deviation of these unknown cells, given the known cells of `Z`, whose mean is 0."""
        at_once = self.in_space.sum(axis=2)
        np.fill_diagonal(at_once, -np.inf)
        by_likeness = np.ascontiguousarray(np.argsort(-at_once, axis=1, kind="stable")[:, :-1])
        before, after = known_before_and_after(Z)
        tables = map(np.ascontiguousarray, (Z, before, after, by_likeness, self.in_space, self.in_time, times, nodes))
        means, variances = _krige(*tables)
        return means, np.sqrt(np.maximum(variances, 0))


def time_kernels(n_times: int) -> np.ndarray:
    """Lags × kernels: no memory, exponential decay over three ranges, and a constant."""
    lags = np.arange(n_times)[:, None]
    return np.hstack([lags == 0, np.exp(-lags / np.array([3, 15, 75])), np.ones_like(lags)])


def known_before_and_after(Y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each cell, the time of its node's last known cell before it and of the first after it, or −1 and len(Y)."""
    steps, known = np.arange(len(Y), dtype=np.int32)[:, None], ~np.isnan(Y)
    before, after = np.full(Y.shape, -1, np.int32), np.full(Y.shape, len(Y), np.int32)
    before[1:] = np.maximum.accumulate(np.where(known, steps, -1))[:-1]
    after[:-1] = np.minimum.accumulate(np.where(known, steps, len(Y))[::-1])[::-1][1:]
    return before, after


def fit_variances(Z: np.ndarray, in_space: list[np.ndarray], in_time: np.ndarray, likeness: np.ndarray) -> np.ndarray:
    """Space kernels × time kernels: the variances of the products that make small blocks of known cells most likely.

    Each step multiplies a variance by zᵀK⁻¹BK⁻¹z / tr(K⁻¹B), summed over the blocks, where B is its product kernel.
    """
    variances = np.full((len(in_space), in_time.shape[1]), 1 / len(in_space) / in_time.shape[1])
    if np.isnan(Z).all():
        return variances
    times, nodes = _blocks(Z, likeness, bool(in_time[1:].any()))
    z, size = Z[times, nodes], times.shape[1]
    space = np.stack([own[nodes[:, :, None], nodes[:, None]].ravel() for own in in_space], axis=1)
    time = in_time[np.abs(times[:, :, None] - times[:, None]).ravel()]
    for _ in range(N_ITERATIONS):
        K = np.einsum("pb,pb->p", space @ variances, time).reshape(-1, size, size)
        inverses = np.linalg.inv(K + JITTER * np.eye(size))
        solved = inverses @ z[:, :, None]
        seen, expected = (space.T @ (time * own.reshape(-1, 1)) for own in (solved * solved.mT, inverses))
        variances *= np.clip(seen / expected, 0.1, 10)
    return variances


def _blocks(Z: np.ndarray, likeness: np.ndarray, across_time: bool) -> np.ndarray:
    """The times and the nodes, blocks × cells, of the known cells around random ones. Blocks are long or wide."""
    times, nodes = np.nonzero(~np.isnan(Z))
    ranks = np.argsort(np.argsort(-likeness, axis=1, kind="stable"), axis=1)
    size, blocks, rng = min(BLOCK_SIZE, len(times)), [], np.random.default_rng(0)
    for centre in rng.permutation(len(times))[:N_BLOCKS]:
        first, last = np.searchsorted(times, times[centre] + np.array([-200, 200]))
        near = slice(max(min(first, centre - size), 0), max(last, centre + size))
        aspect = 4 ** rng.uniform(-1, 2) if across_time else len(ranks)
        remoteness = np.abs(times[near] - times[centre]) * aspect + ranks[nodes[centre], nodes[near]]
        blocks.append(near.start + np.argpartition(remoteness, size - 1)[:size])
    return np.array([times[blocks], nodes[blocks]])


@partial(kernel, fastmath={"reassoc", "contract"})
def _krige(
    Z: np.ndarray,
    before: np.ndarray,
    after: np.ndarray,
    by_likeness: np.ndarray,
    in_space: np.ndarray,
    in_time: np.ndarray,
    times: np.ndarray,
    nodes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    across_time = in_time[1:].any()
    means, variances = np.empty(len(times)), np.empty(len(times))
    cells, K = np.empty((MAX_NEIGHBORS + 1, 2), np.int64), np.empty((MAX_NEIGHBORS + 2, MAX_NEIGHBORS + 2))
    for target in range(len(times)):
        t, i = times[target], nodes[target]
        n = _same_time(Z, t, by_likeness[i], cells, SAME_TIME if across_time else MAX_NEIGHBORS)
        if across_time:
            n = _in_time(before, after, t, i, OWN_STEPS, cells, n)
            for j in by_likeness[i, :CLOSEST_NODES]:
                n = _in_time(before, after, t, j, 1, cells, n)
        cells[n, 0], cells[n, 1] = t, i
        for a in span(0, n + 1):
            for b in span(a, n + 1):
                lag, total = abs(cells[a, 0] - cells[b, 0]), 0.0
                for k in span(0, in_time.shape[1]):
                    total += in_space[cells[a, 1], cells[b, 1], k] * in_time[lag, k]
                K[a, b] = total
            K[a, a] += JITTER
            K[a, n + 1] = Z[cells[a, 0], cells[a, 1]]
        K[n, n + 1] = 0
        _eliminate(K, n)
        means[target], variances[target] = -K[n, n + 1], K[n, n]
    return means, variances


@inlined
def _same_time(Z: np.ndarray, t: int, others: np.ndarray, cells: np.ndarray, most: int) -> int:
    n = 0
    for j in others:
        if n == most:
            break
        if not np.isnan(Z[t, j]):
            cells[n, 0], cells[n, 1] = t, j
            n += 1
    return n


@inlined
def _in_time(before: np.ndarray, after: np.ndarray, t: int, j: int, most: int, cells: np.ndarray, n: int) -> int:
    for steps in (before, after):
        u = t
        for _ in range(most):
            u = steps[u, j]
            if u < 0 or u == len(steps):
                break
            cells[n, 0], cells[n, 1] = u, j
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
