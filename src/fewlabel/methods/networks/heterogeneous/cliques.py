"""The first level of clusters: overlapping cliques of strong pairs, grown greedily."""

import numpy as np

from fewlabel._numba.compiling import kernel
from fewlabel.methods.networks.heterogeneous.strength import Strengths


def strong_cliques(strengths: Strengths, beta: float, overlap: int, rng: np.random.RandomState) -> list[np.ndarray]:
    """Grow a clique from each pair with s ≥ β, the strongest first.

    A pair is passed over if a clique holds it already, or if both its nodes are in `overlap` cliques. Chance
    breaks ties, as tables are often sorted by class.
    """
    S = strengths.matrix
    seeds = rng.permutation(np.flatnonzero(strengths.pairs() & (np.float32(beta) <= S)))
    seeds = seeds[np.argsort(-S.ravel()[seeds], kind="stable")]
    covered, memberships, order = np.zeros(S.shape, bool), np.zeros(len(S), int), rng.permutation(len(S))
    cliques, at = [], 0
    while (at := _next_open(seeds, at, covered, memberships, overlap)) < len(seeds):
        a, b = divmod(int(seeds[at]), len(S))
        inside = np.zeros(len(S), bool)
        _grow(S, strengths.kinds, strengths.compared, np.float32(beta), a, b, order.copy(), inside)
        cliques.append(np.flatnonzero(inside))
        covered[cliques[-1]] |= inside
        memberships += inside
    return cliques


@kernel
def _next_open(seeds: np.ndarray, at: int, covered: np.ndarray, memberships: np.ndarray, overlap: int) -> int:
    while at < len(seeds):
        a, b = seeds[at] // len(covered), seeds[at] % len(covered)
        if not covered[a, b] and (memberships[a] < overlap or memberships[b] < overlap):
            break
        at += 1
    return at


@kernel
def _grow(
    S: np.ndarray,
    kinds: np.ndarray,
    compared: np.ndarray,
    beta: np.float32,
    a: int,
    b: int,
    candidates: np.ndarray,
    inside: np.ndarray,
) -> None:
    """Mark a, b, and then each time the node that keeps the clique a clique with the highest cohesiveness."""
    pull = np.zeros(len(S))  # A candidate's summed strength to the members.
    partners = np.zeros(len(compared))  # The members that a node of each type is compared with.
    total, n_pairs, left, node = 0.0, 0.0, len(S), a
    while node >= 0:
        inside[node] = True
        total += pull[node]
        n_pairs += partners[kinds[node]]
        row, against = S[node], compared[kinds[node]]
        for kind in range(len(partners)):
            partners[kind] += against[kind]
        kept, best, best_h = 0, -1, -1.0
        for k in range(left):
            other = candidates[k]
            if other == node or (against[kinds[other]] and row[other] < beta):
                continue
            candidates[kept] = other
            kept += 1
            pull[other] += row[other]
            if partners[kinds[other]]:
                h = (total + pull[other]) / (n_pairs + partners[kinds[other]])
                h += 1e-9 * partners[kinds[other]]  # At a tie the rarer type joins, or cliques would be stars.
                if h > best_h:
                    best, best_h = other, h
        left, node = kept, best if inside[b] else b
