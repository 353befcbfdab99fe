"""The feature sets of one node type in a heterogeneous network. Nothing here sees a label, and the recipe is ours.

A route is a matrix B from the target type to another, along one link or two. With G = B·D^−½, where D holds the sums of
B's columns, G·Gᵀ links the targets that share a neighbour, and a rare neighbour counts more. The step S is Σ G·Gᵀ over
all routes, symmetrically normalised. Neither product is ever formed, since one popular neighbour would fill it.

    each route    B's TF-IDF, the leading eigenvectors of G·Gᵀ, and mean attributes along it
    all routes    the leading eigenvectors of S, and diffusions by S of the attributes, the routes and random columns

Links among the targets themselves give the feature sets of `multiview.links`.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, aslinearoperator
from sklearn.preprocessing import normalize

from fewlabel.columns.encoder_choice import ColumnEncoders
from fewlabel.columns.features import check_features
from fewlabel.columns.table_encoder import TableEncoder
from fewlabel.core.learning.memory import check_memory
from fewlabel.core.types.network import HeterogeneousNetwork, Nodes
from fewlabel.methods.embedding.smoothing import smooth
from fewlabel.methods.multiview.kernels import NamedFeatures
from fewlabel.methods.multiview.links import (
    BYTES_PER_NODE,
    N_COARSE,
    N_SKETCHED,
    N_STEPS,
    N_SUMMARY,
    RESTART,
    Summary,
    link_feature_sets,
    summarise_attributes,
)
from fewlabel.methods.multiview.summaries import (
    components,
    directions,
    gaussian_columns,
    inverse_root,
    leading_eigenvectors,
    tf_idf,
)
from fewlabel.methods.multiview.table import TableFeatureSets
from fewlabel.methods.networks.nodes.features import attribute_blocks

# A step of S crosses two links, so attributes are diffused less far than along the links of one type.
N_ATTRIBUTE_STEPS = 6
ATTRIBUTE_RESTART = 0.2
# The chains of two links that all routes together may hold. A route through very popular nodes is left out.
MAX_CHAINS = 10_000_000
# The bytes of dense features that each route adds to a target node. S adds about as much as two routes.
BYTES_PER_NODE_AND_ROUTE = 1100


def node_feature_sets(network: HeterogeneousNetwork, target: str) -> list[NamedFeatures]:
    """All feature sets of the nodes of type `target`: from their attributes, their own links and their routes."""
    graphs = {step.link: network.matrix(step) for step in network.steps() if step.start == step.end == target}
    routes = _routes(network, target)
    n_nodes = len(network.nodes[target])
    n_routes = len(routes) + len(graphs)
    check_memory(
        n_nodes * (BYTES_PER_NODE + (n_routes + 2) * BYTES_PER_NODE_AND_ROUTE),
        f"the features of {n_nodes:,} nodes along {n_routes:,} routes",
        "leave out some link types or nodes",
    )

    feature_sets, summary = _attributes(network.nodes[target])
    if graphs:
        feature_sets += link_feature_sets(sum(graphs.values()), summary)
    if len(graphs) > 1:  # One type may join like nodes, and another unlike ones.
        for name, graph in graphs.items():
            feature_sets.append(NamedFeatures(f"{name} links", tf_idf(graph)))
            if summary is not None:
                feature_sets.append(summary.features(f"attributes along {name}", normalize(graph, "l1") @ summary.rows))

    summary_by_type = {end: _attributes(network.nodes[end])[1] for end in {end for _, end in routes}}
    for (name, end), route in routes.items():
        feature_sets += _route_feature_sets(name, route, summary, summary_by_type[end])
    return feature_sets + _joint_feature_sets(list(routes.values()), summary)


def _routes(network: HeterogeneousNetwork, target: str) -> dict[tuple[str, str], sparse.csr_array]:
    """The matrices from the `target` type to the others, by the route's name and the type at its end.

    Routes of two links are added, the smallest first, as long as they stay within `MAX_CHAINS` together.
    """
    first_steps = [step for step in network.steps() if step.start == target != step.end]
    routes = {(step.link, step.end): network.matrix(step) for step in first_steps}

    n_chains = {}
    for first in first_steps:
        for second in network.steps():
            if second.start == first.end and second.end != target:
                arriving = network.matrix(first).sum(axis=0, dtype=float)
                n_chains[first, second] = arriving @ network.matrix(second).sum(axis=1)

    n_held = 0
    for first, second in sorted(n_chains, key=lambda steps: (n_chains[steps], steps)):
        n_held += n_chains[first, second]
        if n_chains[first, second] and n_held <= MAX_CHAINS:
            route = normalize(network.matrix(first), "l1") @ normalize(network.matrix(second), "l1")
            routes[f"{first.link} then {second.link}", second.end] = route
    return routes


def _attributes(nodes: Nodes) -> tuple[list[NamedFeatures], Summary | None]:
    """The feature sets of the nodes' blocks of attributes and their similarities, and one summary of all, if any."""
    feature_sets = []
    summaries = []
    for name, block in attribute_blocks(nodes).items():
        reader = TableEncoder()
        values = check_features(reader, block, reset=True, encoders=ColumnEncoders(offline=True))
        for features in TableFeatureSets(values, reader.columns_)(values):
            feature_sets.append(replace(features, name=name))
        further_sets, summary = summarise_attributes(name, values, reader.columns_)
        feature_sets += further_sets
        summaries.append(summary)

    if nodes.similarity is not None:
        summaries.append(Summary(directions(components(nodes.similarity, N_SUMMARY)), by_angle=True))
        feature_sets.append(NamedFeatures("similarities", summaries[-1].rows))

    if len(summaries) <= 1:
        return feature_sets, next(iter(summaries), None)
    joined = np.hstack([directions(summary.rows) for summary in summaries])
    return feature_sets, Summary(directions(components(joined, N_SUMMARY)), by_angle=True)


def _route_feature_sets(
    name: str, route: sparse.csr_array, summary: Summary | None, end_summary: Summary | None
) -> list[NamedFeatures]:
    """The feature sets of one route. `summary` is of the targets' attributes, and `end_summary` of those at its end."""
    feature_sets = [NamedFeatures(f"{name} links", tf_idf(route))]
    if end_summary is not None:
        feature_sets.append(end_summary.features(f"attributes along {name}", normalize(route, "l1") @ end_summary.rows))

    shared = _shared_neighbors(route)
    if not shared.nnz:
        return feature_sets
    feature_sets.append(NamedFeatures(f"{name} links, eigenvectors", _eigenvectors(shared)))
    if summary is not None:
        means = inverse_root(_degrees(shared)).power(2) @ (shared @ (shared.T @ summary.rows))
        feature_sets.append(summary.features(f"attributes of those that share {name}", means))
    return feature_sets


def _joint_feature_sets(routes: list[sparse.csr_array], summary: Summary | None) -> list[NamedFeatures]:
    """The feature sets that rest on S, the step along all routes together."""
    if not routes:
        return []
    shared = sparse.hstack([_shared_neighbors(route) for route in routes], format="csr")
    if not shared.nnz:
        return []
    step = _step(shared, _degrees(shared))

    all_links = sparse.hstack([tf_idf(route) for route in routes], format="csr")
    of_routes = Summary(directions(components(all_links, N_SUMMARY)), by_angle=True)
    walks = smooth(gaussian_columns(shared.shape[0], N_SKETCHED), step, N_STEPS, restart=0)
    feature_sets = [
        NamedFeatures("all routes, eigenvectors", _eigenvectors(shared)),
        *of_routes.with_components("all routes, diffused", smooth(of_routes.rows, step, N_STEPS, RESTART)),
        *of_routes.with_components("all routes, random walks", walks),
    ]
    if summary is not None:
        diffused = smooth(summary.rows, step, N_ATTRIBUTE_STEPS, ATTRIBUTE_RESTART)
        feature_sets += summary.with_components("all routes, diffused attributes", diffused)
    return feature_sets


def _shared_neighbors(route: sparse.csr_array) -> sparse.csr_array:
    """G = B·D^−½, without the columns that only one target reaches."""
    shared = route[:, np.flatnonzero(route.count_nonzero(axis=0) > 1)]
    return sparse.csr_array(shared @ inverse_root(shared.sum(axis=0)))


def _degrees(shared: sparse.csr_array) -> np.ndarray:
    """The row sums of G·Gᵀ."""
    return shared @ shared.sum(axis=0)


def _step(shared: sparse.csr_array, degrees: np.ndarray) -> LinearOperator:
    """G·Gᵀ, symmetrically normalised by these `degrees`, as an operator."""
    scaled = inverse_root(degrees) @ shared
    return aslinearoperator(scaled) @ aslinearoperator(scaled.T.tocsr())


def _eigenvectors(shared: sparse.csr_array) -> np.ndarray:
    """The directions of the nodes among the leading eigenvectors of G·Gᵀ, normalised by degree plus mean degree."""
    degrees = _degrees(shared)
    return directions(leading_eigenvectors(_step(shared, degrees + degrees.mean()), N_COARSE))
