"""Summaries of the matrices that describe a network's nodes: weighted words, components, eigenvectors, normal scores.

Nothing here sees a label. Dense results are float32, since a large network has a dozen of them.
"""

import numpy as np
from scipy import linalg, sparse, special, stats
from scipy.sparse.linalg import LinearOperator, eigsh
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.utils.extmath import randomized_svd, row_norms

from fewlabel.core.typing import Matrix

# The seed of the random projections. They only approximate fixed quantities, so it is no parameter.
SEED = 0
# The power iterations of the randomised SVD. More hardly change the space that the components span.
N_POWER_STEPS = 4
# Up to this many nodes, a dense solver finds eigenvectors sooner than an iterative one, which also needs many nodes.
MAX_DENSE_NODES = 200
# The relative error of the eigenvalues. Features need no more digits.
EIGEN_TOLERANCE = 1e-3
# A row that is shorter than this share of the longest one is float32's rounding, and has no direction.
ROUNDING = 1e-4


def tf_idf(counts: Matrix) -> sparse.csr_array:
    """Weigh each column by its rarity, and give the rows length 1."""
    return sparse.csr_array(TfidfTransformer().fit_transform(sparse.csr_array(counts, dtype=np.float32)))


def components(rows: Matrix, n_components: int) -> np.ndarray:
    """The rows on their leading singular directions. Dense rows are centred first, which gives principal components."""
    if not sparse.issparse(rows):
        rows = rows - rows.mean(axis=0)
    n_components = min(n_components, *rows.shape)
    vectors, sizes, _ = randomized_svd(rows, n_components, n_iter=N_POWER_STEPS, random_state=SEED)
    return (vectors * sizes).astype(np.float32)


def directions(rows: np.ndarray) -> np.ndarray:
    """Centre the rows, and give them length 1. A row at the centre stays there."""
    centred = rows - rows.mean(axis=0, dtype=float).astype(rows.dtype)
    lengths = row_norms(centred)
    has_direction = lengths > ROUNDING * row_norms(rows).max()
    centred /= np.where(has_direction, lengths, np.inf)[:, None]
    return centred


def normal_scores(numbers: np.ndarray) -> np.ndarray:
    """Replace each value by the normal quantile of its rank in its column, which tames long tails."""
    ranks = stats.rankdata(numbers, axis=0)
    return special.ndtri((ranks - 0.5) / len(numbers)).astype(np.float32)


def leading_eigenvectors(symmetric: sparse.csr_array | LinearOperator, n_vectors: int) -> np.ndarray:
    """The eigenvectors of the largest eigenvalues, each times its eigenvalue, or times 0 if that is negative."""
    n_nodes = symmetric.shape[0]
    if n_nodes <= MAX_DENSE_NODES:
        values, vectors = linalg.eigh(symmetric @ np.eye(n_nodes))
    else:
        rng = np.random.default_rng(SEED)
        values, vectors = eigsh(symmetric, n_vectors, which="LA", tol=EIGEN_TOLERANCE, rng=rng)
    return (vectors * values.clip(0))[:, -n_vectors:].astype(np.float32)


def gaussian_columns(n_rows: int, n_columns: int) -> np.ndarray:
    """Random columns. A matrix times these keeps the inner products of its rows, roughly."""
    return np.random.default_rng(SEED).standard_normal((n_rows, n_columns), np.float32)


def inverse_root(degrees: np.ndarray) -> sparse.dia_array:
    """The diagonal matrix D^−½, with 0 for a node without links."""
    return sparse.diags_array(np.where(degrees > 0, degrees, np.inf) ** -0.5, dtype=np.float32)
