"""The strength s(a, b) of each pair of target nodes, from the meta-paths between their types."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from itertools import combinations
from typing import Literal

import numpy as np
from scipy import sparse

from fewlabel._numba.compiling import kernel
from fewlabel.core.errors import InputError, NotApplicable
from fewlabel.core.types.meta_paths import MetaPath
from fewlabel.core.types.network import HeterogeneousNetwork
from fewlabel.methods.networks.heterogeneous.similarity import Similarity

OverPaths = Literal["max", "mean"]
MAX_NODES = 10_000  # of the target types together
MAX_COMPARED = 50_000  # nodes of another type on a path, if they have attributes
MAX_PATHS = 1000
MAX_CELLS = 2 * MAX_NODES**2  # of the best matches along one path
_BLOCK = 256


@dataclass(frozen=True)
class Strengths:
    """`matrix` is symmetric, over the nodes of all target types, of which `spans` gives each type's positions.

    `kinds` numbers each node's type, and `compared` (types × types) says whose pairs have a strength. `linked`
    marks the pairs that a link joins directly.
    """

    matrix: np.ndarray
    spans: dict[str, slice]
    kinds: np.ndarray
    compared: np.ndarray
    linked: np.ndarray
    meta_paths: list[MetaPath]

    def between(self, a: str, b: str) -> np.ndarray:
        """Nodes of type `a` × nodes of type `b`."""
        return self.matrix[self.spans[a], self.spans[b]]

    def pairs(self) -> np.ndarray:
        """A mask of the pairs that have a strength, each once."""
        return np.triu(self.compared[:, self.kinds][self.kinds], 1)

    def cohesiveness(self, members: np.ndarray) -> float:
        """h, the mean strength of the pairs among these nodes."""
        counts = np.bincount(self.kinds[members], minlength=len(self.compared))
        n_pairs = counts @ self.compared @ counts - counts @ self.compared.diagonal()
        return float(2 * _sum_of_pairs(self.matrix, members.astype(int)) / max(n_pairs, 1))


@kernel
def _sum_of_pairs(S: np.ndarray, members: np.ndarray) -> float:
    total = 0.0
    for at in range(len(members)):
        row = S[members[at]]
        for other in members[:at]:
            total += row[other]
    return total


def pair_strengths(
    network: HeterogeneousNetwork, targets: Sequence[str], n_paths: int, max_length: int, over_paths: OverPaths
) -> Strengths:
    """Pairs are those across two target types or, if there is one target type, those within it."""
    sizes = [len(network.nodes_of(kind)) for kind in targets]
    if sum(sizes) > MAX_NODES:
        raise NotApplicable(f"{sum(sizes):,} nodes of type {', '.join(targets)} are past the limit of {MAX_NODES:,}")
    ends = list(combinations(range(len(targets)), 2)) or [(0, 0)]
    routes = {(i, j): network.meta_paths(targets[i], targets[j], n_paths, max_length) for i, j in ends}
    if not (used := [path for paths in routes.values() for path in paths]):
        raise InputError(f"no meta-path of up to {max_length} links joins the nodes of type {' and '.join(targets)}")
    similarity = cache(lambda kind: Similarity(network, kind, is_target=kind in targets))
    _check_size(used, similarity)
    spans = {kind: slice(end - n, end) for kind, n, end in zip(targets, sizes, np.cumsum(sizes).tolist(), strict=True)}
    S, linked = np.zeros((sum(sizes),) * 2, np.float32), np.zeros((sum(sizes),) * 2, bool)
    compared = np.zeros((len(targets),) * 2, bool)
    for (i, j), paths in routes.items():
        a, b = spans[targets[i]], spans[targets[j]]
        if paths:
            s = _over_paths((path_scores(network, path, similarity) for path in paths), over_paths)
            S[a, b] = s
            S[b, a] = np.maximum(s, s.T) if i == j else s.T
            for path in paths:
                if len(path.steps) == 1:
                    linked[a, b] |= network.matrix(path.steps[0]).astype(bool).toarray()
            compared[i, j] = compared[j, i] = True
    np.fill_diagonal(S, 0)
    return Strengths(S, spans, np.repeat(np.arange(len(targets)), sizes), compared, linked, used)


def _check_size(paths: list[MetaPath], similarity: Callable[[str], Similarity]) -> None:
    """Refuse, before any pair is scored, what would take hours or all memory."""
    if len(paths) > MAX_PATHS:
        raise NotApplicable(f"{len(paths):,} meta-paths are past the limit of {MAX_PATHS:,}; use fewer link types")
    for path in paths:
        alike = [similarity(kind) for kind in path.types]
        for at, kind in enumerate(path.types):
            if not alike[at]:
                continue
            if alike[at].n > MAX_COMPARED:
                raise NotApplicable(
                    f"{alike[at].n:,} nodes of type {kind} are past the limit of {MAX_COMPARED:,} that are compared "
                    "by their attributes; give the type without attributes"
                )
            # `_best_match` keeps a row for each node on the way to the nearer end, and a column for each at the other.
            near, far = (alike[:at], alike[-1]) if 2 * at < len(alike) else (alike[at + 1 :], alike[0])
            if max((own.n for own in near), default=0) * far.n > MAX_CELLS:
                raise NotApplicable(f"the meta-path {path} passes through too many nodes; lower max_length")


def _over_paths(scored: Iterator[tuple[np.ndarray, np.ndarray]], how: OverPaths) -> np.ndarray:
    """A path's weight is the share of pairs that it leaves apart: one that joins them all tells nothing."""
    s, weights = np.float32(0), []
    for scores, joined in scored:
        weights.append(max(1 - float(joined.mean()), 1e-6))
        scores *= weights[-1]
        s = (np.maximum if how == "max" else np.add)(s, scores, out=scores)
    return np.asarray(s) / np.float32(max(weights) if how == "max" else sum(weights))


def path_scores(
    network: HeterogeneousNetwork, path: MetaPath, similarity: Callable[[str], Similarity]
) -> tuple[np.ndarray, np.ndarray]:
    """The score of each pair (a, b) at the two ends of a path, and whether a chain of links along it joins them.

    A joined pair scores 1. Otherwise each position of the path gives the highest similarity between a node that is
    reached there from a and one that is reached there from b, and the score is the mean over positions.
    """
    forward = [network.matrix(step) for step in path.steps]
    back = [links.T.tocsr() for links in forward]
    scores = np.zeros((forward[0].shape[0], forward[-1].shape[1]), np.float32)
    positions = [at for at, kind in enumerate(path.types) if similarity(kind)]
    is_mirrored = path == path.reversed()
    for at in positions:
        alike, to_start, to_end = similarity(path.types[at]), back[:at][::-1], forward[at:]
        if len(to_start) <= len(to_end):
            scores += (best := _best_match(alike, to_start, to_end))
            if is_mirrored and len(to_start) < len(to_end):
                scores += best.T
        elif not is_mirrored:
            scores += _best_match(alike, to_end, to_start).T
    scores /= len(positions)
    chains = (reduce(lambda a, b: a @ b, forward[1:], forward[0][some]) for some in _blocks(len(scores)))
    joined = np.vstack([block.astype(bool).toarray() for block in chains])
    scores[joined] = 1
    return scores, joined


def _best_match(similarity: Similarity, near: list[sparse.csr_array], far: list[sparse.csr_array]) -> np.ndarray:
    """Nodes at the end of `near` × nodes at the end of `far`: the highest similarity of two nodes that lead there."""
    first = near[0] if near else sparse.eye_array(similarity.n, format="csr")
    best = np.zeros((first.shape[1], far[-1].shape[1]), np.float32)
    for some in _blocks(similarity.n):
        _push(_spread(similarity.to(some), far).T, first[some], best)
    return _spread(best, near[1:])


def _blocks(n: int) -> Iterator[slice]:
    return (slice(start, start + _BLOCK) for start in range(0, n, _BLOCK))


def _spread(values: np.ndarray, chain: list[sparse.csr_array]) -> np.ndarray:
    for links in chain:
        values = _push(values, links, np.zeros((links.shape[1], values.shape[1]), np.float32))
    return values


def _push(values: np.ndarray, links: sparse.csr_array, out: np.ndarray) -> np.ndarray:
    """Raise each node's row of `out` to the largest of the rows of `values` whose nodes link to it."""
    _push_rows(np.ascontiguousarray(values, np.float32), links.indptr.astype(int), links.indices.astype(int), out)
    return out


@kernel
def _push_rows(values: np.ndarray, indptr: np.ndarray, indices: np.ndarray, out: np.ndarray) -> None:
    for node in range(len(values)):
        row = values[node]
        for link in range(indptr[node], indptr[node + 1]):
            best = out[indices[link]]
            for j in range(len(row)):
                best[j] = max(best[j], row[j])
