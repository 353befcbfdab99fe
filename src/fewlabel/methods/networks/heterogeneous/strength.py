"""The strength s(a, b) of each pair of target nodes, from the meta-paths between their types.

    s(a, b) = the weighted maximum or mean over the meta-paths P of s_P(a, b)

s_P is 1 if a chain of links along P joins a and b. Otherwise it is the mean, over the positions of P, of the highest
similarity between a node that is reached there from a and one that is reached there from b. The idea is that of Ceci's
lecture on HENPC and LP-HCLUS; taking each position by itself, and weighing the paths, are our choices.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Literal

import numpy as np
from scipy import sparse

from fewlabel._numba.compiling import kernel
from fewlabel.core.errors import InputError, NotApplicable
from fewlabel.core.types.meta_paths import MetaPath
from fewlabel.core.types.network import HeterogeneousNetwork
from fewlabel.methods.networks.heterogeneous.similarity import NodeSimilarity

OverPaths = Literal["max", "mean"]

# Time and memory grow with the square of the nodes, so larger networks are refused at once.
MAX_NODES = 10_000  # Of the target types together.
MAX_COMPARED = 50_000  # Nodes of another type on a path, if they have attributes.
MAX_PATHS = 1000
MAX_CELLS = 2 * MAX_NODES**2  # Of the maximum similarities along one path.
# The nodes that are compared with all others at once, which bounds memory.
_BLOCK_SIZE = 256
# The weight of a path that joins all pairs. It is above zero, since that path may be the only one.
_MIN_PATH_WEIGHT = 1e-6


@dataclass(frozen=True)
class Strengths:
    """The strengths of all pairs of nodes of the target types.

    Attributes
    ----------
    matrix : ndarray of shape (n_nodes, n_nodes)
        The symmetric strengths, with the nodes of one type after those of another.
    spans : dict
        The slice of the nodes that each type takes up.
    node_types : ndarray of shape (n_nodes,)
        The number of each node's type.
    compared : ndarray of shape (n_types, n_types)
        Whether the pairs of two types have a strength.
    linked : ndarray of shape (n_nodes, n_nodes)
        Marks the pairs that a link joins directly.
    meta_paths : list of MetaPath
        The paths that the strengths come from.
    """

    matrix: np.ndarray
    spans: dict[str, slice]
    node_types: np.ndarray
    compared: np.ndarray
    linked: np.ndarray
    meta_paths: list[MetaPath]

    def between(self, row_type: str, column_type: str) -> np.ndarray:
        """Return the strengths between the nodes of two types."""
        return self.matrix[self.spans[row_type], self.spans[column_type]]

    def pairs(self) -> np.ndarray:
        """Return a mask of the pairs that have a strength, each once."""
        return np.triu(self.compared[:, self.node_types][self.node_types], 1)

    def cohesiveness(self, members: np.ndarray) -> float:
        """Return the cohesiveness of a cluster: the mean strength of the pairs among its `members`."""
        type_counts = np.bincount(self.node_types[members], minlength=len(self.compared))
        n_self_pairs = type_counts @ self.compared.diagonal()
        n_ordered_pairs = type_counts @ self.compared @ type_counts - n_self_pairs
        return float(2 * _sum_over_pairs(self.matrix, members.astype(int)) / max(n_ordered_pairs, 1))


@kernel
def _sum_over_pairs(S: np.ndarray, members: np.ndarray) -> float:
    """Return the sum of S over the pairs of `members`, each once."""
    total = 0.0
    for position in range(len(members)):
        row = S[members[position]]
        for earlier in members[:position]:
            total += row[earlier]
    return total


def pair_strengths(
    network: HeterogeneousNetwork, target_types: Sequence[str], n_paths: int, max_length: int, over_paths: OverPaths
) -> Strengths:
    """Compute the strengths of pairs of nodes: across each two target types or, if there is only one, within it.

    Refuse a network past the limits, or one in which no meta-path joins the target types.
    """
    sizes = [len(network.nodes_of(node_type)) for node_type in target_types]
    n_nodes = sum(sizes)
    n_types = len(target_types)
    if n_nodes > MAX_NODES:
        raise NotApplicable(f"{n_nodes:,} nodes of type {', '.join(target_types)} are past the limit of {MAX_NODES:,}")

    type_pairs = list(combinations(range(n_types), 2)) if n_types > 1 else [(0, 0)]
    paths_between = {
        (i, j): network.meta_paths(target_types[i], target_types[j], n_paths, max_length) for i, j in type_pairs
    }
    all_paths = [path for paths in paths_between.values() for path in paths]
    if not all_paths:
        names = " and ".join(target_types)
        raise InputError(f"no meta-path of up to {max_length} links joins the nodes of type {names}")

    @cache
    def similarity_of(node_type: str) -> NodeSimilarity:
        return NodeSimilarity(network, node_type, is_target=node_type in target_types)

    _check_size(all_paths, similarity_of)

    bounds = np.cumsum([0, *sizes]).tolist()
    spans = {node_type: slice(bounds[i], bounds[i + 1]) for i, node_type in enumerate(target_types)}
    S = np.zeros((n_nodes, n_nodes), np.float32)
    linked = np.zeros((n_nodes, n_nodes), bool)
    compared = np.zeros((n_types, n_types), bool)

    for (i, j), paths in paths_between.items():
        if not paths:
            continue
        rows = spans[target_types[i]]
        columns = spans[target_types[j]]
        compared[i, j] = compared[j, i] = True

        s = _combine_paths((path_strengths(network, path, similarity_of) for path in paths), over_paths)
        S[rows, columns] = s
        S[columns, rows] = np.maximum(s, s.T) if i == j else s.T
        for path in paths:
            if len(path.steps) == 1:
                linked[rows, columns] |= network.matrix(path.steps[0]).astype(bool).toarray()

    np.fill_diagonal(S, 0)
    node_types = np.repeat(np.arange(n_types), sizes)
    return Strengths(S, spans, node_types, compared, linked, all_paths)


def _check_size(paths: list[MetaPath], similarity_of: Callable[[str], NodeSimilarity]) -> None:
    """Refuse, before any strength is computed, what would take hours or all memory."""
    if len(paths) > MAX_PATHS:
        raise NotApplicable(f"{len(paths):,} meta-paths are past the limit of {MAX_PATHS:,}; use fewer link types")

    for path in paths:
        sizes = [similarity_of(node_type).n_nodes for node_type in path.types]
        for position, node_type in enumerate(path.types):
            if not similarity_of(node_type).is_defined:
                continue
            if sizes[position] > MAX_COMPARED:
                raise NotApplicable(
                    f"{sizes[position]:,} nodes of type {node_type} are past the limit of {MAX_COMPARED:,} that are "
                    "compared by their attributes; give the type without attributes"
                )

            # `_max_similarities` keeps a row for each node on the way to the nearer end, and a column for each at the
            # other.
            if 2 * position < len(sizes):
                n_cells = max(sizes[:position], default=0) * sizes[-1]
            else:
                n_cells = max(sizes[position + 1 :], default=0) * sizes[0]
            if n_cells > MAX_CELLS:
                raise NotApplicable(f"the meta-path {path} passes through too many nodes; lower max_length")


def _combine_paths(per_path: Iterator[tuple[np.ndarray, np.ndarray]], over_paths: OverPaths) -> np.ndarray:
    """Return the weighted maximum or mean of the results of `path_strengths`, which it overwrites.

    A path's weight is the share of pairs that it leaves apart: one that joins them all tells nothing.
    """
    accumulate = np.maximum if over_paths == "max" else np.add
    combined = np.zeros((), np.float32)
    weights = []
    for s, is_joined in per_path:
        weight = max(1 - float(is_joined.mean()), _MIN_PATH_WEIGHT)
        weights.append(weight)
        s *= weight
        combined = accumulate(combined, s, out=s)

    scale = max(weights) if over_paths == "max" else sum(weights)
    return combined / np.float32(scale)


def path_strengths(
    network: HeterogeneousNetwork, path: MetaPath, similarity_of: Callable[[str], NodeSimilarity]
) -> tuple[np.ndarray, np.ndarray]:
    """Return s_P for the pairs at the two ends of a path, and a mask of the pairs that a chain of its links joins."""
    forward = [network.matrix(step) for step in path.steps]
    backward = [links.T.tocsr() for links in forward]
    positions = [position for position, node_type in enumerate(path.types) if similarity_of(node_type).is_defined]
    # On a path that reads the same from both ends, the second half gives the transposes of the first.
    is_symmetric = path == path.reversed()

    s = np.zeros((forward[0].shape[0], forward[-1].shape[1]), np.float32)
    for position in positions:
        similarity = similarity_of(path.types[position])
        to_start = backward[:position][::-1]
        to_end = forward[position:]
        if len(to_start) <= len(to_end):
            best = _max_similarities(similarity, to_start, to_end)
            s += best
            if is_symmetric and len(to_start) < len(to_end):
                s += best.T
        elif not is_symmetric:
            s += _max_similarities(similarity, to_end, to_start).T
    s /= len(positions)

    is_joined = _joined_pairs(forward)
    s[is_joined] = 1
    return s, is_joined


def _joined_pairs(chain: list[sparse.csr_array]) -> np.ndarray:
    """Return a mask of first nodes × last nodes that a chain of link matrices joins."""
    masks = []
    for block in _blocks(chain[0].shape[0]):
        n_walks = chain[0][block]
        for links in chain[1:]:
            n_walks = n_walks @ links
        masks.append(n_walks.astype(bool).toarray())
    return np.vstack(masks)


def _max_similarities(
    similarity: NodeSimilarity, near: list[sparse.csr_array], far: list[sparse.csr_array]
) -> np.ndarray:
    """Return, for each pair of end nodes (a, b), the highest similarity of a node that leads to a and one to b.

    `near` and `far` are the chains of link matrices from the compared nodes to the two ends of the path. The result
    has a row for each node at the end of `near`, and a column for each at the end of `far`.
    """
    first_links = near[0] if near else sparse.eye_array(similarity.n_nodes, format="csr")
    best = np.zeros((first_links.shape[1], far[-1].shape[1]), np.float32)
    for block in _blocks(similarity.n_nodes):
        best_at_far_end = _max_along_chain(similarity.to(block), far)
        _max_along_links(best_at_far_end.T, first_links[block], out=best)
    return _max_along_chain(best, near[1:])


def _blocks(n_nodes: int) -> Iterator[slice]:
    """Cut the positions of the nodes into slices."""
    return (slice(start, start + _BLOCK_SIZE) for start in range(0, n_nodes, _BLOCK_SIZE))


def _max_along_chain(values: np.ndarray, chain: list[sparse.csr_array]) -> np.ndarray:
    """Give each node at the end of a chain of link matrices the maximum of the rows of `values` that lead to it."""
    for links in chain:
        maxima = np.zeros((links.shape[1], values.shape[1]), np.float32)
        _max_along_links(values, links, out=maxima)
        values = maxima
    return values


def _max_along_links(values: np.ndarray, links: sparse.csr_array, out: np.ndarray) -> None:
    """Raise each node's row of `out` to the maximum of the rows of `values` whose nodes link to it."""
    values = np.ascontiguousarray(values, np.float32)
    _max_along_csr(values, links.indptr.astype(int), links.indices.astype(int), out)


@kernel
def _max_along_csr(values: np.ndarray, indptr: np.ndarray, indices: np.ndarray, out: np.ndarray) -> None:
    """The compiled loop of `_max_along_links`, on the arrays of the links' CSR matrix."""
    for node in range(len(values)):
        row = values[node]
        for link in range(indptr[node], indptr[node + 1]):
            best = out[indices[link]]
            for j in range(len(row)):
                best[j] = max(best[j], row[j])
