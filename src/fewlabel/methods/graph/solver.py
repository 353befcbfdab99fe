"""The one sparse solver, for systems in a graph's Laplacian, and the harmonic function that rests on it."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra, reverse_cuthill_mckee
from scipy.sparse.linalg import bicgstab, splu

MAX_STEPS = 1000
# A link that a walk takes less often than this is lost in rounding, and counts as none.
MIN_CHANCE = 1e-10


def solve(weights: sparse.csr_array, diagonal: np.ndarray, sources: np.ndarray, tolerance: float = 1e-8) -> np.ndarray:
    """Solve (D − W)·U = sources, where the diagonal D is at least the row sums of W, and the system is regular.

    It iterates: conjugate gradients if W is symmetric, and BiCGSTAB if not. Iteration is slow on graphs with narrow
    necks, such as chains. Those are the ones that factorise with little fill, so LU takes over.
    """
    symmetric = is_symmetric(weights)
    # In this order linked rows lie close in memory, which makes a product on a large graph three times as quick.
    order = reverse_cuthill_mckee(weights, symmetric_mode=symmetric)
    scale = 1 / np.sqrt(diagonal[order, None])
    system = sparse.csr_array(sparse.eye_array(len(order)) - weights[order][:, order] * scale * scale.T)
    sources = sources[order] * scale
    iterate = _conjugate_gradients if symmetric else _bicgstab
    solution = iterate(system, sources, tolerance)
    if solution is None:
        solution = factorise(system, sources)
    return (solution * scale)[np.argsort(order)]


def factorise(system: sparse.sparray, sources: np.ndarray) -> np.ndarray:
    """Solve by LU. A diagonally dominant system needs no pivots."""
    return splu(sparse.csc_array(system), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0).solve(sources)


def is_symmetric(weights: sparse.csr_array) -> bool:
    """Whether each link weighs the same both ways, up to rounding. Two products with one vector tell."""
    probe = np.random.default_rng(0).uniform(1, 2, weights.shape[0])
    return np.allclose(weights @ probe, weights.T @ probe, rtol=1e-11, atol=0)


def _conjugate_gradients(system: sparse.csr_array, sources: np.ndarray, tolerance: float) -> np.ndarray | None:
    """All columns at once, which reads the matrix once a step."""
    solution, residual, direction = np.zeros_like(sources), sources.copy(), sources.copy()
    squares = _dots(residual, residual)
    goal = tolerance**2 * squares
    for _ in range(MAX_STEPS):
        going = squares > goal
        if not going.any():
            return solution
        image = system @ direction
        step = np.divide(squares, _dots(direction, image), out=np.zeros_like(squares), where=going)
        image *= step
        residual -= image
        solution += np.multiply(direction, step, out=image)
        previous, squares = squares, _dots(residual, residual)
        direction *= np.divide(squares, previous, out=np.zeros_like(squares), where=going)
        direction += residual
    return None


def _dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", left, right)


def _bicgstab(system: sparse.csr_array, sources: np.ndarray, tolerance: float) -> np.ndarray | None:
    # From a start of zero, the method breaks down on sources as sparse as ours.
    start, columns = np.random.default_rng(0).uniform(size=len(sources)), []
    for source in sources.T:
        with np.errstate(all="ignore"):
            column, _ = bicgstab(system, source, start * source.std(), rtol=tolerance, maxiter=MAX_STEPS)
            if not np.linalg.norm(system @ column - source) <= 10 * tolerance * np.linalg.norm(source):
                return None
        columns.append(column)
    return np.column_stack(columns)


def without_loops(weights: sparse.csr_array) -> sparse.csr_array:
    """Drop the links from a row to itself. They only delay a walk."""
    return weights - sparse.diags_array(weights.diagonal()) if weights.diagonal().any() else weights


def reaches(weights: sparse.csr_array, known: np.ndarray) -> np.ndarray:
    """Which rows have a path of links to a known row."""
    taken = weights.copy()
    taken.data = (weights.data > MIN_CHANCE * weights.sum(axis=1).repeat(np.diff(weights.indptr))).astype(float)
    taken.eliminate_zeros()
    return np.isfinite(dijkstra(taken.T, indices=np.flatnonzero(known), min_only=True))


def harmonic(weights: sparse.csr_array, known: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Extend the `values` of the `known` rows so that each other row is the weighted mean of those it links to.

    A row with no path to a known one gets NaN, and the links to it are left out.
    """
    weights = without_loops(weights)
    free = reaches(weights, known) & ~known
    scores = np.full((len(known), values.shape[1]), np.nan)
    scores[known] = values
    if free.any():
        inner, border = weights[free][:, free], weights[free][:, known]
        degrees = inner.sum(axis=1) + border.sum(axis=1)
        # The answer for the last column is all ones. A small residual with another answer means a weak link.
        low, high = values.min(axis=0), values.max(axis=0)
        sources = border @ np.column_stack([values - low, np.ones(len(values))])
        solution = solve(inner, degrees, sources)
        if not np.allclose(solution[:, -1], 1, rtol=0, atol=1e-4):
            solution = factorise((sparse.diags_array(degrees) - inner) / degrees[:, None], sources / degrees[:, None])
        scores[free] = np.clip(low + solution[:, :-1] / solution[:, -1:], low, high)
    return scores
