"""Where the nodes of a network lie relative to each other: their distances, and candidate correlations."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from fewlabel.core.errors import InputError
from fewlabel.core.learning.inputs import spelling
from fewlabel.core.types.places import on_sphere
from fewlabel.methods.graph.builder import check_graph
from fewlabel.methods.graph.solver import solve, without_loops

# The chance that a walk on the graph takes another step: for a short range, and a long one.
PERSISTENCES = (0.7, 0.98)


@dataclass(frozen=True)
class Layout:
    """Nodes × nodes: the `distances`, and correlation matrices of several ranges as `kernels`."""

    distances: np.ndarray
    kernels: list[np.ndarray]

    def inverse_distances(self) -> np.ndarray:
        """Shepard's weights 1 / d², at most 1, from each node to the others. Without a path they are 0."""
        closest = self.distances[self.distances > 0].min(initial=np.finfo(float).max)
        weights = (closest / 2 / np.maximum(self.distances, closest / 2)) ** 2
        np.fill_diagonal(weights, 0)
        return weights


def check_layout(nodes: pd.Index, coordinates: Any, graph: Any, geographic: bool) -> Layout:
    """Distances are straight lines between `coordinates`, or else shortest paths, a link being 1 / weight long."""
    if coordinates is None and graph is None:
        raise InputError("give the nodes' coordinates, a graph of their links, or both")
    kernels = [np.eye(len(nodes)), np.ones((len(nodes), len(nodes)))]
    if graph is not None:
        if isinstance(graph, pd.DataFrame):
            graph = _by_node(_by_node(graph, nodes, "graph").T, nodes, "graph").T
        weights = without_loops(check_graph(graph, len(nodes)))
        weights = (weights + weights.T) / (weights.max() or 1)
        kernels += [_diffusion(weights, persistence) for persistence in PERSISTENCES]
    if coordinates is None:
        weights.data = 1 / weights.data
        return Layout(shortest_path(weights), kernels)
    points = _points(coordinates, nodes, geographic)
    distances = cdist(points, points)
    if (apart := distances > 0).any():
        closest = np.median(np.min(distances, axis=1, where=apart, initial=np.inf))
        kernels += [np.exp(-distances / reach) for reach in np.geomspace(closest, distances.max(), 3)]
        kernels += [np.exp(-((distances / reach) ** 2)) for reach in np.geomspace(3 * closest, distances.max() / 2, 2)]
    return Layout(distances, kernels)


def _points(coordinates: Any, nodes: pd.Index, geographic: bool) -> np.ndarray:
    frame = _by_node(pd.DataFrame(coordinates), nodes, "coordinates")
    if len(frame) != len(nodes):
        raise InputError(f"Y has {len(nodes)} nodes, a column each, but coordinates has {len(frame)} rows")
    try:
        points = on_sphere("coordinates", frame) if geographic else frame.to_numpy(float, na_value=np.nan)
    except TypeError:
        raise InputError("coordinates must be numbers") from None
    if not (placed := np.isfinite(points).all(axis=1)).all():
        raise InputError(f"coordinates: the node {nodes[placed.argmin()]!r} has no place")
    return points


def _by_node(frame: pd.DataFrame, nodes: pd.Index, name: str) -> pd.DataFrame:
    """Rows in the order of the nodes: by name if both have names, and else as they are."""
    if any(index.equals(pd.RangeIndex(len(index))) for index in (frame.index, nodes)):
        return frame
    names = frame.index.map(spelling)
    if names.has_duplicates:
        raise InputError(f"{name} names the node {names[names.duplicated()][0]!r} twice")
    if ((rows := names.get_indexer(nodes.map(spelling))) < 0).any():
        raise InputError(f"{name} has no row named {nodes[rows.argmin()]!r}; pass an array to match nodes by position")
    return frame.iloc[rows]


def _diffusion(weights: sparse.csr_array, persistence: float) -> np.ndarray:
    """(D − persistence · W)⁻¹, scaled to a diagonal of 1."""
    degrees = weights.sum(axis=1)
    inverse = solve(persistence * weights, np.where(degrees > 0, degrees, 1), np.eye(len(degrees)), 1e-10)
    scales = np.sqrt(np.diag(inverse))
    return (inverse + inverse.T) / 2 / scales / scales[:, None]
