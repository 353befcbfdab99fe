"""Whether linked or nearby things are alike: Moran's I for numbers, and homophily for classes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial import KDTree
from sklearn.utils import check_random_state

from fewlabel.core.errors import InputError, nearest
from fewlabel.core.learning.inputs import aligned, indexable
from fewlabel.core.learning.labels import merged_spellings, read_labels
from fewlabel.core.learning.params import Seed
from fewlabel.core.types.places import on_sphere
from fewlabel.methods.graph.builder import check_graph

Alternative = Literal["two-sided", "greater", "less"]


@dataclass(frozen=True)
class Autocorrelation:
    """A `statistic`, its `expected` value if values fell on nodes at random, and a permutation test's `p_value`.

    `n` counts the nodes with a value, and `null` holds the statistic of each permutation.
    """

    statistic: float
    expected: float
    p_value: float
    n: int
    null: np.ndarray = field(repr=False)

    @property
    def adjusted(self) -> float:
        """(statistic − expected) / (1 − expected): 0 by chance, and 1 if all neighbours agree."""
        return (self.statistic - self.expected) / (1 - self.expected)


def morans_i(
    values: Any,
    graph: Any = None,
    *,
    coordinates: Any = None,
    n_neighbors: int = 8,
    geographic: bool = False,
    standardize: bool = True,
    permutations: int = 999,
    alternative: Alternative = "two-sided",
    random_state: Seed = 0,
) -> Autocorrelation:
    """Moran's I, the spatial or network autocorrelation of a number, with a permutation test.

    I = (n / Σ w_ij) · Σ w_ij z_i z_j / Σ z_i², with z the values less their mean. By chance it is −1 / (n − 1).

    Give either `graph` or `coordinates`. Nodes without a value are left out, and pandas objects are aligned by their
    index.

    Parameters
    ----------
    values : array-like of shape (n_nodes,)
        A number for each node.
    graph : matrix of shape (n_nodes, n_nodes), default=None
        The link weights.
    coordinates : array-like of shape (n_nodes, n_dimensions), default=None
        Places, each of which gives weight to its nearest.
    n_neighbors : int, default=8
        The number of those nearest.
    geographic : bool, default=False
        Whether the coordinates are latitude and longitude in degrees, told apart by their names or else in that order.
    standardize : bool, default=True
        Whether each node's weights are scaled to sum to 1.
    permutations : int, default=999
        The number of shuffles in the test.
    alternative : {"two-sided", "greater", "less"}, default="two-sided"
        The test's alternative hypothesis.
    random_state : int, RandomState or None, default=0
        The seed.

    Returns
    -------
    Autocorrelation
        The `statistic`, its `expected` value by chance, the `adjusted` one (0 by chance, 1 if all neighbours agree),
        the `p_value`, the `n` nodes with a value, and the `null` distribution, of shape (permutations,).

    Examples
    --------
    >>> result = morans_i([1, 2, 3, 4, 5, 6, 7, 8], coordinates=range(8), n_neighbors=2)
    >>> round(result.statistic, 2), result.p_value < 0.05
    (0.75, True)
    """
    values = indexable(values)
    try:
        x = pd.Series(values).to_numpy(float, na_value=np.nan)
    except (TypeError, ValueError):
        raise InputError("Moran's I needs one number a node; for classes, use homophily") from None
    if np.isinf(x).any():
        raise InputError(f"value {np.isinf(x).argmax()} is infinite; use NaN for a missing value")
    known = ~np.isnan(x)
    W = link_weights(values, known, graph, coordinates, n_neighbors, geographic, standardize)
    if np.ptp(x[known]) == 0:
        raise InputError("all values are the same, so Moran's I is not defined")
    z = x[known] - x[known].mean()
    z /= np.sqrt(np.mean(z**2) * W.sum())
    return _test(lambda v: v @ (W @ v), z, -1 / (len(z) - 1), permutations, alternative, random_state)


def homophily(
    classes: Any,
    graph: Any = None,
    *,
    coordinates: Any = None,
    n_neighbors: int = 8,
    geographic: bool = False,
    permutations: int = 999,
    alternative: Alternative = "two-sided",
    random_state: Seed = 0,
) -> Autocorrelation:
    """The share of link weight that joins two nodes of one class. By chance it is Σ n_c (n_c − 1) / (n (n − 1)).

    Give either `graph` or `coordinates`. Only links between two labelled nodes count.

    Parameters
    ----------
    classes : array-like of shape (n_nodes,)
        Each node's class, missing where unknown.
    graph : matrix of shape (n_nodes, n_nodes), default=None
        The link weights.
    coordinates : array-like of shape (n_nodes, n_dimensions), default=None
        Places, each of which gives weight to its nearest.
    n_neighbors : int, default=8
        The number of those nearest.
    geographic : bool, default=False
        Whether the coordinates are latitude and longitude in degrees, told apart by their names or else in that order.
    permutations : int, default=999
        The number of shuffles in the test.
    alternative : {"two-sided", "greater", "less"}, default="two-sided"
        The test's alternative hypothesis.
    random_state : int, RandomState or None, default=0
        The seed.

    Returns
    -------
    Autocorrelation
        The `statistic`, `expected`, `adjusted`, `p_value`, `n` and `null`, as `morans_i` gives them.

    Examples
    --------
    >>> ring = np.roll(np.eye(6), 1, axis=1)
    >>> result = homophily(list("aaabbb"), ring)
    >>> round(result.statistic, 2), result.expected
    (0.67, 0.4)
    """
    labels = read_labels(classes)
    if len(labels.names) > 1:
        raise InputError("homophily needs one class a node")
    W = link_weights(classes, labels.labeled, graph, coordinates, n_neighbors, geographic, standardize=False).tocoo()
    codes, _ = merged_spellings(labels.cells[labels.labeled, 0])
    sizes = np.bincount(codes)
    if len(sizes) < 2:
        raise InputError("homophily needs two classes or more")
    expected, shares = float(sizes @ (sizes - 1) / (len(codes) * (len(codes) - 1))), W.data / W.sum()
    return _test(lambda c: shares @ (c[W.row] == c[W.col]), codes, expected, permutations, alternative, random_state)


def link_weights(
    values: Any, known: np.ndarray, graph: Any, coordinates: Any, n_neighbors: int, geographic: bool, standardize: bool
) -> sparse.csr_array:
    """The weights among the `known` nodes, without those of a node to itself."""
    if (graph is None) == (coordinates is None):
        raise InputError("give either a graph or coordinates")
    if known.sum() < 3:
        raise InputError(f"autocorrelation needs at least three nodes with a value, not {known.sum()}")
    if graph is None:
        W = _nearest(aligned(indexable(coordinates), values, "coordinates"), known, n_neighbors, geographic)
    else:
        W = check_graph(graph, len(known), values)[known][:, known]
    W = sparse.csr_array(W - sparse.diags_array(W.diagonal()))
    W.eliminate_zeros()
    if not W.nnz:
        raise InputError("no link joins two nodes that both have a value")
    if standardize:
        W.data /= np.repeat(W.sum(axis=1), np.diff(W.indptr))
    return W


def _nearest(coordinates: Any, known: np.ndarray, k: int, geographic: bool) -> sparse.csr_array:
    frame = pd.DataFrame(coordinates).infer_objects()
    points = frame.to_numpy(float, na_value=np.nan)
    if len(points) != len(known):
        raise InputError(f"there are {len(known)} values but {len(points)} rows of coordinates")
    if (unplaced := known & ~np.isfinite(points).all(axis=1)).any():
        raise InputError(f"coordinates: row {unplaced.argmax()} has a value but no place")
    n = known.sum()
    if not 1 <= k < n - 1:
        raise InputError(f"n_neighbors must be from 1 to {n - 2} for {n} points, not {k}")
    points = (on_sphere("coordinates", frame) if geographic else points)[known]
    # Among points in one place, row order would pick the neighbours, and files are often sorted by value.
    order = np.random.default_rng(0).permutation(n)
    found = order[KDTree(points[order]).query(points, k + 1)[1]]
    others = np.take_along_axis(found, np.argsort(found == np.arange(n)[:, None], kind="stable")[:, :k], axis=1)
    return sparse.csr_array((np.ones(n * k), others.ravel(), np.arange(n + 1) * k), shape=(n, n))


def _test(
    statistic: Callable[[np.ndarray], float],
    values: np.ndarray,
    expected: float,
    permutations: int,
    alternative: str,
    random_state: Seed,
) -> Autocorrelation:
    rng = check_random_state(random_state)
    observed = float(statistic(values))
    null = np.array([statistic(rng.permutation(values)) for _ in range(permutations)])
    greater, less = ((1 + np.sum(sign * (null - observed) >= -1e-12)) / (len(null) + 1) for sign in (1, -1))
    p_values = {"greater": greater, "less": less, "two-sided": min(1, 2 * min(greater, less))}
    if alternative not in p_values:
        raise InputError(nearest("alternative", alternative, p_values))
    return Autocorrelation(observed, expected, float(p_values[alternative]), len(values), null)
