"""Where the nodes of a network lie relative to each other: their distances, and candidate correlations."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from fewlabel.core.errors import InputError
from fewlabel.core.learning.inputs import spelling
from fewlabel.core.types.places import on_sphere
from fewlabel.core.typing import MatrixLike
from fewlabel.methods.graph.builder import check_graph
from fewlabel.methods.graph.solver import solve, without_loops

# The chance that a walk on the graph takes another step: for a short range, and a long one.
PERSISTENCES = (0.7, 0.98)
# The kernels on coordinates. Their ranges are spaced geometrically, from that of near neighbours to the network's.
N_EXPONENTIAL_KERNELS = 3
N_GAUSSIAN_KERNELS = 2


@dataclass(frozen=True)
class Layout:
    """The nodes' `distances`, and candidate correlations of several ranges as `kernels`. All are nodes × nodes."""

    distances: np.ndarray
    kernels: list[np.ndarray]

    def inverse_distances(self) -> np.ndarray:
        """Shepard's weights 1 / d², at most 1, from each node to the others. Without a path they are 0."""
        closest = self.distances[self.distances > 0].min(initial=np.finfo(float).max)
        weights = (closest / 2 / np.maximum(self.distances, closest / 2)) ** 2
        np.fill_diagonal(weights, 0)
        return weights


def check_layout(nodes: pd.Index, coordinates: MatrixLike, graph: MatrixLike, geographic: bool) -> Layout:
    """Check the nodes' coordinates and graph, and build their layout.

    Distances are straight lines between `coordinates`, or else shortest paths, a link being 1 / weight long.
    """
    if coordinates is None and graph is None:
        raise InputError("give the nodes' coordinates, a graph of their links, or both")

    # Noise at each node alone, which is the nugget, and a level that all nodes share.
    kernels = [np.eye(len(nodes)), np.ones((len(nodes), len(nodes)))]
    if graph is not None:
        weights = _check_link_weights(graph, nodes)
        kernels += [_diffusion_kernel(weights, persistence) for persistence in PERSISTENCES]

    if coordinates is None:
        weights.data = 1 / weights.data
        return Layout(shortest_path(weights), kernels)

    points = _check_points(coordinates, nodes, geographic)
    distances = cdist(points, points)
    return Layout(distances, kernels + _distance_kernels(distances))


def _check_link_weights(graph: MatrixLike, nodes: pd.Index) -> sparse.csr_array:
    """Check a graph, and return its weights in the nodes' order: loop-free, symmetric, and scaled by the largest."""
    if isinstance(graph, pd.DataFrame):
        graph = _in_node_order(graph, nodes, "graph")
        graph = _in_node_order(graph.T, nodes, "graph").T
    weights = without_loops(check_graph(graph, len(nodes)))
    largest = weights.max()
    return (weights + weights.T) / (largest if largest > 0 else 1)


def _distance_kernels(distances: np.ndarray) -> list[np.ndarray]:
    """Exponential and Gaussian kernels of several ranges. There are none if all nodes lie at one place."""
    are_apart = distances > 0
    if not are_apart.any():
        return []

    spacing = np.median(np.min(distances, axis=1, where=are_apart, initial=np.inf))
    diameter = distances.max()
    exponential_ranges = np.geomspace(spacing, diameter, N_EXPONENTIAL_KERNELS)
    gaussian_ranges = np.geomspace(3 * spacing, diameter / 2, N_GAUSSIAN_KERNELS)
    exponential = [np.exp(-distances / reach) for reach in exponential_ranges]
    gaussian = [np.exp(-((distances / reach) ** 2)) for reach in gaussian_ranges]
    return exponential + gaussian


def _check_points(coordinates: MatrixLike, nodes: pd.Index, geographic: bool) -> np.ndarray:
    """Check the coordinates, and return a point for each node. Geographic ones become points on a sphere."""
    frame = _in_node_order(pd.DataFrame(coordinates), nodes, "coordinates")
    if len(frame) != len(nodes):
        raise InputError(f"Y has {len(nodes)} nodes, a column each, but coordinates has {len(frame)} rows")
    try:
        points = on_sphere("coordinates", frame) if geographic else frame.to_numpy(float, na_value=np.nan)
    except TypeError:
        raise InputError("coordinates must be numbers") from None

    has_place = np.isfinite(points).all(axis=1)
    if not has_place.all():
        raise InputError(f"coordinates: the node {nodes[has_place.argmin()]!r} has no place")
    return points


def _in_node_order(frame: pd.DataFrame, nodes: pd.Index, name: str) -> pd.DataFrame:
    """Rows in the order of the nodes: by name if both have names, and else as they are.

    Names that are repeated or absent are refused.
    """
    if any(index.equals(pd.RangeIndex(len(index))) for index in (frame.index, nodes)):
        return frame
    names = frame.index.map(spelling)
    if names.has_duplicates:
        raise InputError(f"{name} names the node {names[names.duplicated()][0]!r} twice")

    rows = names.get_indexer(nodes.map(spelling))
    if (rows < 0).any():
        raise InputError(f"{name} has no row named {nodes[rows.argmin()]!r}; pass an array to match nodes by position")
    return frame.iloc[rows]


def _diffusion_kernel(weights: sparse.csr_array, persistence: float) -> np.ndarray:
    """The correlations of a random walk on the graph: (D − persistence · W)⁻¹, scaled to a diagonal of 1."""
    degrees = weights.sum(axis=1)
    inverse = solve(persistence * weights, np.where(degrees > 0, degrees, 1), np.eye(len(degrees)), 1e-10)
    scales = np.sqrt(np.diag(inverse))
    return (inverse + inverse.T) / 2 / scales / scales[:, None]
