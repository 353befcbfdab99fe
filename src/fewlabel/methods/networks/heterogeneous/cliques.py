"""The first level of clusters: overlapping cliques of pairs with a strength s ≥ β. The greedy growth is ours."""

import numpy as np

from fewlabel._numba.compiling import kernel
from fewlabel.methods.networks.heterogeneous.strength import Strengths

# Among equally good nodes, one of the type that is rarer in the clique joins, or cliques would be stars.
_TIE_BREAK_WEIGHT = 1e-9
_NO_NODE = -1


def strong_cliques(strengths: Strengths, beta: float, overlap: int, rng: np.random.RandomState) -> list[np.ndarray]:
    """Grow a clique from each pair with s ≥ β, the strongest first, and return the positions of each one's nodes.

    A pair is passed over if a clique holds it already, or if both its nodes are in `overlap` cliques. Chance
    breaks ties, as tables are often sorted by class.
    """
    S = strengths.matrix
    n_nodes = len(S)
    threshold = np.float32(beta)

    # A seed is a strong pair, given by its position in the flattened S.
    seeds = rng.permutation(np.flatnonzero(strengths.pairs() & (threshold <= S)))
    seeds = seeds[np.argsort(-S.ravel()[seeds], kind="stable")]
    node_order = rng.permutation(n_nodes)

    cliques: list[np.ndarray] = []
    share_a_clique = np.zeros(S.shape, bool)
    n_memberships = np.zeros(n_nodes, int)
    position = 0
    while True:
        position = _next_usable_seed(seeds, position, share_a_clique, n_memberships, overlap)
        if position == len(seeds):
            return cliques

        a, b = divmod(int(seeds[position]), n_nodes)
        is_member = np.zeros(n_nodes, bool)
        _grow_clique(S, strengths.node_types, strengths.compared, threshold, a, b, node_order.copy(), is_member)

        members = np.flatnonzero(is_member)
        cliques.append(members)
        share_a_clique[members] |= is_member
        n_memberships[members] += 1


@kernel
def _next_usable_seed(
    seeds: np.ndarray, position: int, share_a_clique: np.ndarray, n_memberships: np.ndarray, overlap: int
) -> int:
    """Return the first position from `position` on whose seed is not passed over, or else the number of seeds."""
    n_nodes = len(share_a_clique)
    while position < len(seeds):
        a = seeds[position] // n_nodes
        b = seeds[position] % n_nodes
        if not share_a_clique[a, b] and (n_memberships[a] < overlap or n_memberships[b] < overlap):
            break
        position += 1
    return position


@kernel
def _grow_clique(
    S: np.ndarray,
    node_types: np.ndarray,
    compared: np.ndarray,
    beta: np.float32,
    a: int,
    b: int,
    candidates: np.ndarray,
    is_member: np.ndarray,
) -> None:
    """Grow a clique from the pair (a, b), and mark its nodes in `is_member`.

    Each step adds the candidate that gives the highest cohesiveness, and drops those whose strength to the new member
    is below β. `candidates` starts as all nodes, in the order that breaks ties, and is overwritten.
    """
    strength_to_members = np.zeros(len(S))
    n_pairs_added = np.zeros(len(compared))  # By type: the members that a new node would be compared with.
    total_strength = 0.0
    n_pairs = 0.0
    n_candidates = len(S)

    node = a
    while node != _NO_NODE:
        is_member[node] = True
        total_strength += strength_to_members[node]
        n_pairs += n_pairs_added[node_types[node]]
        strength_to_node = S[node]
        is_compared = compared[node_types[node]]
        for node_type in range(len(n_pairs_added)):
            n_pairs_added[node_type] += is_compared[node_type]

        # One pass moves the remaining candidates to the front, and finds the best of them.
        n_kept = 0
        best = _NO_NODE
        best_h = -1.0
        for position in range(n_candidates):
            candidate = candidates[position]
            if candidate == node or (is_compared[node_types[candidate]] and strength_to_node[candidate] < beta):
                continue
            candidates[n_kept] = candidate
            n_kept += 1
            strength_to_members[candidate] += strength_to_node[candidate]

            n_new_pairs = n_pairs_added[node_types[candidate]]
            if n_new_pairs:
                h = (total_strength + strength_to_members[candidate]) / (n_pairs + n_new_pairs)
                h += _TIE_BREAK_WEIGHT * n_new_pairs
                if h > best_h:
                    best = candidate
                    best_h = h

        n_candidates = n_kept
        node = best if is_member[b] else b
