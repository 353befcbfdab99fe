"""The scores that the known links R give a pair of nodes. r and c are the degrees of R's rows and columns.

- Paths of three links: R · Mᵀ · R, where M is R / √(rc) or R / (rc), after Kovács and others (2019).
- Neighbours: the votes of the nodes with the most alike links, weighted by cosine⁴, and by EASE (Steck 2019).
- Low rank: the best approximation of R / (rc)^¼ of rank 8 and of rank 32, scaled back.

The exponents, the ranks and EASE's penalty are our choice.
"""

from collections.abc import Iterator

import numpy as np
from scipy import linalg, sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from fewlabel.core.types.network import Links
from fewlabel.methods.networks.links.pair_scores import DotProduct, End, PairScore, PathSum
from fewlabel.methods.networks.links.products import largest_entries

# This many weights between the nodes of one type are kept, the largest of each node. Up to 1,581 nodes, that is all.
MAX_WEIGHTS = 2_500_000
# EASE inverts a matrix of nodes × nodes. It is left out for a type with more nodes, where that takes seconds.
MAX_EASE_NODES = 2_000
# A high power leaves the vote to the few nodes that are most alike.
COSINE_POWER = 4
RANKS = (8, 32)
# This power of the degrees is divided out before the SVD, so that hubs do not take all of its components.
DEGREE_POWER = 0.25


def ends_of(links: Links) -> Iterator[tuple[End, str, sparse.csr_array]]:
    """Yield each end of the links, its node type, and the link matrix with those nodes as rows.

    Links within one node type have only one end.
    """
    R = links.undirected()
    yield "source", links.source, R
    if links.source != links.target:
        yield "target", links.target, sparse.csr_array(R.T)


def link_scores(links: Links, seed: int) -> Iterator[PairScore]:
    """Yield the path, neighbour and low-rank scores of these links."""
    yield from _path_scores(links)
    yield from _neighbor_scores(links)
    yield from _low_rank_scores(links.undirected(), seed)


def _path_scores(links: Links) -> Iterator[PathSum]:
    """Yield the counts of paths, in which a path through hubs counts less."""
    R = links.undirected()
    r = R.sum(axis=1).clip(1)
    c = R.sum(axis=0).clip(1)
    transposed = sparse.csr_array(R.T)
    for name, power in (("√(rc)", 0.5), ("rc", 1)):
        M = _scale_rows_and_columns(R, r**-power, c**-power)
        weights = _strongest_weights(R, M)
        yield PathSum(f"paths of three links, over {name}", "paths", "source", links.source, weights, transposed)

    if links.source == links.target:
        # The resource allocation index of Zhou, Lü and Zhang (2009).
        weights = _scale_rows_and_columns(R, np.ones_like(r), 1 / c)
        yield PathSum("common neighbours, over their degree", "paths", "source", links.source, weights, R)


def _neighbor_scores(links: Links) -> Iterator[PathSum]:
    """Yield, from each end, the votes of the nodes that have alike links."""
    for end, node_type, R in ends_of(links):
        transposed = sparse.csr_array(R.T)
        unit_rows = sparse.csr_array(normalize(R))
        weights = _strongest_weights(unit_rows, unit_rows).power(COSINE_POWER)
        yield PathSum(f"votes of {node_type} by shared links", "neighbours", end, node_type, weights, transposed)

        if R.shape[0] <= MAX_EASE_NODES:
            weights = sparse.csr_array(ease_weights(R))
            name = f"votes of {node_type} by EASE"
            yield PathSum(name, "neighbours", end, node_type, weights, transposed, is_dense=True)


def ease_weights(R: sparse.csr_array, penalty: float | None = None) -> np.ndarray:
    """Return W, whose row i holds the coefficients of a ridge regression of R's row i on the other rows.

    With P = (R·Rᵀ + λI)⁻¹, W[i, j] = −P[i, j] / P[i, i] and W[i, i] = 0. The default λ is 2 Σd² / Σd for the degrees d.
    """
    if penalty is None:
        degrees = R.sum(axis=1).astype(float)
        penalty = max(2 * (degrees @ degrees) / max(degrees.sum(), 1), 1)
    gram = (R @ R.T).toarray()
    gram[np.diag_indices_from(gram)] += penalty

    P = linalg.inv(gram, overwrite_a=True, assume_a="pos")
    weights = P / -P.diagonal()[:, None]
    np.fill_diagonal(weights, 0)
    return weights


def _low_rank_scores(R: sparse.csr_array, seed: int) -> Iterator[DotProduct]:
    """Yield the reconstructions of R from its leading singular vectors."""
    row_scales = R.sum(axis=1).clip(1) ** DEGREE_POWER
    column_scales = R.sum(axis=0).clip(1) ** DEGREE_POWER
    balanced = _scale_rows_and_columns(R, 1 / row_scales, 1 / column_scales)
    U, singular_values, Vt = randomized_svd(balanced, min(max(RANKS), *R.shape), random_state=seed)

    of_sources = U * singular_values * row_scales[:, None]
    of_targets = Vt.T * column_scales[:, None]
    for rank in RANKS:
        yield DotProduct(f"rank {rank}", "low rank", of_sources[:, :rank].copy(), of_targets[:, :rank].copy())


def _strongest_weights(left: sparse.csr_array, right: sparse.csr_array) -> sparse.csr_array:
    """Return left · rightᵀ without its diagonal, cut to `MAX_WEIGHTS` values."""
    n_nodes = left.shape[0]
    return largest_entries(left, right, max(MAX_WEIGHTS // n_nodes, 1), sparse.eye_array(n_nodes, format="csr"))


def _scale_rows_and_columns(R: sparse.csr_array, of_rows: np.ndarray, of_columns: np.ndarray) -> sparse.csr_array:
    """Return R with each row and each column multiplied by its factor."""
    return sparse.csr_array(sparse.diags_array(of_rows) @ R @ sparse.diags_array(of_columns))
