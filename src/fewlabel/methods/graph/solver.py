"""The one sparse solver, for systems in a graph's Laplacian, and the harmonic function that rests on it."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra, reverse_cuthill_mckee
from scipy.sparse.linalg import bicgstab, splu

from fewlabel.core.errors import InputError

# The steps to try before factorising, and the most on a graph that is too large for that.
STEPS, MAX_STEPS = 500, 20_000
MAX_FILL = 5e7
FINEST = 1e-13
# Up to so many, a product is not worth loading compiled code for.
FEW_VALUES = 2**18


def solve(weights: sparse.csr_array, diagonal: np.ndarray, sources: np.ndarray, tolerance: float) -> np.ndarray:
    """Solve (D − W)·U = sources, where the diagonal D is at least the row sums of W, and the system is regular.

    It iterates: conjugate gradients if W is symmetric, and BiCGSTAB if not. Iteration is slow on graphs with narrow
    necks, such as chains. There, and at the `FINEST` tolerance, LU takes over if its factors are sure to be small.
    """
    symmetric = is_symmetric(weights)
    # In this order linked rows lie close in memory, which makes a product on a large graph three times as quick.
    order = reverse_cuthill_mckee(weights, symmetric_mode=symmetric)
    scale, identity = 1 / np.sqrt(diagonal[order, None]), sparse.eye_array(len(order))
    system = sparse.csr_array(identity - weights[order][:, order] * scale * scale.T)
    sources, small = sources[order] * scale, _envelope(system) <= MAX_FILL
    iterate = _conjugate_gradients if symmetric else _bicgstab
    solution = (
        None if small and tolerance <= FINEST else iterate(system, sources, tolerance, STEPS if small else MAX_STEPS)
    )
    if solution is None:
        if not small:
            raise InputError(
                "the graph's weights are too uneven to solve at this size; use a larger sigma, or fewer rows"
            )
        # The shift keeps the pivots above their rounding errors.
        factors = splu((system + FINEST * identity).tocsc(), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0)
        solution = factors.solve(sources)
    return (solution * scale)[np.argsort(order)]


def _envelope(system: sparse.csr_array) -> int:
    """The entries between each row's first link and the diagonal: a generous estimate of a factor's size."""
    return np.sum(np.arange(system.shape[0]) - np.minimum.reduceat(system.indices, system.indptr[:-1]))


def is_symmetric(weights: sparse.csr_array) -> bool:
    """Whether each link weighs the same both ways, up to rounding. Two products with one vector tell."""
    probe = np.random.default_rng(0).uniform(1, 2, weights.shape[0])
    return np.allclose(weights @ probe, weights.T @ probe, rtol=1e-11, atol=0)


def _conjugate_gradients(
    system: sparse.csr_array, sources: np.ndarray, tolerance: float, steps: int
) -> np.ndarray | None:
    """All columns at once, which reads the matrix once a step."""
    solution, residual, direction = np.zeros_like(sources), sources.copy(), sources.copy()
    image, squares = np.empty_like(direction), _dots(residual, residual)
    goal = tolerance**2 * squares
    for _ in range(steps):
        going = squares > goal
        if not going.any():
            return solution
        image = _product(system, direction, image)
        step = np.divide(squares, _dots(direction, image), out=np.zeros_like(squares), where=going)
        image *= step
        residual -= image
        solution += np.multiply(direction, step, out=image)
        previous, squares = squares, _dots(residual, residual)
        direction *= np.divide(squares, previous, out=np.zeros_like(squares), where=going)
        direction += residual
    return None


def _product(system: sparse.csr_array, columns: np.ndarray, spare: np.ndarray) -> np.ndarray:
    """`system @ columns`, which may overwrite `spare`."""
    if columns.size <= FEW_VALUES:
        return system @ columns
    from fewlabel.methods.graph.sparse_product import multiply

    multiply(system.indptr, system.indices, system.data, columns, spare)
    return spare


def _dots(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", left, right)


def _bicgstab(system: sparse.csr_array, sources: np.ndarray, tolerance: float, steps: int) -> np.ndarray | None:
    # From a start of zero, the method breaks down on sources as sparse as ours.
    start, columns = np.random.default_rng(0).uniform(size=len(sources)), []
    for source in sources.T:
        with np.errstate(all="ignore"):
            column, _ = bicgstab(system, source, start * source.std(), rtol=tolerance, maxiter=steps)
            if not np.linalg.norm(system @ column - source) <= 10 * tolerance * np.linalg.norm(source):
                return None
        columns.append(column)
    return np.column_stack(columns)


def without_loops(weights: sparse.csr_array) -> sparse.csr_array:
    """Drop the links from a row to itself. They only delay a walk."""
    return weights - sparse.diags_array(weights.diagonal()) if weights.diagonal().any() else weights


def reaches(weights: sparse.csr_array, known: np.ndarray) -> np.ndarray:
    """Which rows have a path of links to a known row."""
    return np.isfinite(dijkstra(weights.T > 0, indices=np.flatnonzero(known), min_only=True))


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
        solution = solve(inner, degrees, sources, 1e-8)
        if not np.allclose(solution[:, -1], 1, rtol=0, atol=1e-4):
            solution = solve(inner, degrees, sources, FINEST)
        # Behind a link that is lost in rounding all columns are small, but their ratios still hold.
        arrived = np.where(solution[:, -1:] > 0, solution[:, -1:], np.nan)
        scores[free] = np.clip(low + solution[:, :-1] / arrived, low, high)
    return scores
