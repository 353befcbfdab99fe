"""The scores that the rest of a network gives a pair of nodes: attributes, similarities, other links, and degrees."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from fewlabel.core.types.meta_paths import Step
from fewlabel.core.types.network import HeterogeneousNetwork
from fewlabel.methods.graph.search import NeighborIndex, link_matrix
from fewlabel.methods.networks.links.link_scores import ends_of
from fewlabel.methods.networks.links.pair_scores import DotProduct, End, NodeValue, PairScore, PathSum
from fewlabel.methods.networks.links.products import largest_entries
from fewlabel.methods.networks.nodes.features import attribute_matrix

# This many of the most alike nodes vote on a node's links.
N_VOTERS = 10
# Wider attributes are reduced to this many columns, in which the nearest of 100,000 nodes are found in seconds.
MAX_ATTRIBUTE_COLUMNS = 64
# Noise of this size makes the voters among equal nodes a random choice. A k-d tree would compare all of those.
TIE_BREAK_NOISE = 1e-6
DEGREES = "degrees"


@dataclass(frozen=True)
class Voters:
    """The nodes that are most like each node of a type, by one sort of `evidence`. `weights` is nodes × nodes."""

    evidence: str
    weights: sparse.csr_array


class Context:
    """What a network says about the pairs of one link type, apart from those links. It is prepared once for a fit."""

    def __init__(self, network: HeterogeneousNetwork, link: str, seed: int) -> None:
        self.link = link
        self.voters: dict[str, list[Voters]] = {}
        self.attributes: dict[str, np.ndarray] = {}
        for _, node_type, _ in ends_of(network.links[link]):
            self.attributes[node_type] = _attribute_rows(network, node_type, seed)
            self.voters[node_type] = list(self._find_voters(network, node_type, seed))

    def _find_voters(self, network: HeterogeneousNetwork, node_type: str, seed: int) -> Iterator[Voters]:
        """Yield a type's most alike nodes by its attributes, its given similarity, and each of its other link types."""
        identity = sparse.eye_array(len(network.nodes[node_type]), format="csr")
        if self.attributes[node_type].any():
            yield Voters(f"attributes of {node_type}", _nearest_rows(self.attributes[node_type], seed))

        similarity = network.nodes[node_type].similarity
        if similarity is not None:
            yield Voters(f"similarity of {node_type}", largest_entries(similarity, identity, N_VOTERS, identity))

        for step in network.steps():
            if step.start == node_type and step.link != self.link:
                unit_rows = _unit_rows(network.matrix(step))
                yield Voters(f"{step.link} links", largest_entries(unit_rows, unit_rows, N_VOTERS, identity))

    def scores(self, network: HeterogeneousNetwork) -> Iterator[PairScore]:
        """Yield the scores, given a copy of the network that may lack some of the predicted links."""
        links = network.links[self.link]
        for end, node_type, R in ends_of(links):
            transposed = sparse.csr_array(R.T)
            for voters in self.voters[node_type]:
                shares = sparse.csr_array(normalize(voters.weights, "l1"))
                name = f"votes of {node_type} by {voters.evidence}"
                yield PathSum(name, voters.evidence, end, node_type, shares, transposed)

        if links.source == links.target:
            yield from self._likeness_scores(network, links.source)
        yield from self._direct_scores(network)
        yield from self._route_scores(network)
        yield from self._degree_scores(network, "source", links.source)
        yield from self._degree_scores(network, "target", links.target)

    def _likeness_scores(self, network: HeterogeneousNetwork, node_type: str) -> Iterator[PairScore]:
        """Yield how alike the two nodes of a pair are, for links within one type."""
        identity = sparse.eye_array(len(network.nodes[node_type]), format="csr")
        for voters in self.voters[node_type]:
            yield PathSum(f"nearest by {voters.evidence}", voters.evidence, "source", None, voters.weights, identity)

        if self.attributes[node_type].any():
            unit_rows = normalize(self.attributes[node_type])
            yield DotProduct("cosine of the attributes", f"attributes of {node_type}", unit_rows, unit_rows)
        similarity = network.nodes[node_type].similarity
        if similarity is not None:
            evidence = f"similarity of {node_type}"
            yield PathSum("given similarity", evidence, "source", None, similarity, identity, is_dense=True)

    def _direct_scores(self, network: HeterogeneousNetwork) -> Iterator[PathSum]:
        """Yield whether a link of each other type joins the pair."""
        links = network.links[self.link]
        identity = sparse.eye_array(links.matrix.shape[1], format="csr")
        for step in network.steps():
            if step.link != self.link and (step.start, step.end) == (links.source, links.target):
                evidence = f"{step.link} links"
                yield PathSum(f"joined by {step.link}", evidence, "source", None, network.matrix(step), identity)

    def _route_scores(self, network: HeterogeneousNetwork) -> Iterator[PathSum]:
        """Yield the cosine of the two nodes' links to a middle type, for each route of two links."""
        for first, second in routes(network, self.link):
            names = dict.fromkeys(step.link for step in (first, second) if step.link != self.link)
            evidence = f"{' and '.join(names)} links"
            name = f"{first.start} -{first.link}- {first.end} -{second.link}- {second.start}"
            of_sources = _unit_rows(network.matrix(first))
            of_targets = _unit_rows(network.matrix(second))
            yield PathSum(name, evidence, "source", first.end, of_sources, of_targets)

    def _degree_scores(self, network: HeterogeneousNetwork, end: End, node_type: str) -> Iterator[NodeValue]:
        """Yield, for each link type, the log degree of the node at one end, and whether it has any such link."""
        links = network.links[self.link]
        node = node_type
        if links.source == links.target:
            node = "the less linked node" if end == "source" else "the more linked node"

        for step in network.steps():
            if step.start == node_type:
                degrees = network.matrix(step).sum(axis=1)
                yield NodeValue(f"ln(1 + {step.link} links) of {node}", DEGREES, end, np.log1p(degrees))
                yield NodeValue(f"any {step.link} link of {node}", DEGREES, end, np.sign(degrees))


def routes(network: HeterogeneousNetwork, link: str) -> Iterator[tuple[Step, Step]]:
    """Yield the steps from a source and from a target that meet at one type of node.

    Where they meet at the source's or the target's own type, two different other link types make no route: a network
    with many link types within one node type would have the square of their number.
    """
    links = network.links[link]
    from_sources = [step for step in network.steps() if step.start == links.source]
    from_targets = [step for step in network.steps() if step.start == links.target]
    for position, first in enumerate(from_sources):
        # Within one type, a route and its reverse are the same.
        for second in from_targets[position:] if links.source == links.target else from_targets:
            other_links = {first.link, second.link} - {link}
            meets_at_third_type = first.end not in (links.source, links.target)
            if first.end == second.end and (meets_at_third_type or len(other_links) == 1):
                yield first, second


def _attribute_rows(network: HeterogeneousNetwork, node_type: str, seed: int) -> np.ndarray:
    """Return the nodes' attributes as a few dense columns. A node without any has zeros."""
    attributes = attribute_matrix(network, node_type)
    if attributes.shape[1] <= MAX_ATTRIBUTE_COLUMNS:
        return attributes.toarray()
    _, _, components = randomized_svd(attributes, min(MAX_ATTRIBUTE_COLUMNS, attributes.shape[0]), random_state=seed)
    return normalize(attributes @ components.T)


def _nearest_rows(rows: np.ndarray, seed: int) -> sparse.csr_array:
    """Return nodes × nodes, with the weight 1 / (1 + distance) for each node's nearest others that have attributes."""
    described = np.flatnonzero(rows.any(axis=1))
    points = np.random.default_rng(seed).normal(rows[described], TIE_BREAK_NOISE)
    distances, neighbors = NeighborIndex(points).nearest(points, N_VOTERS + 1)
    weights = link_matrix(1 / (1 + distances), neighbors, len(described)).tocoo()

    is_other = weights.row != weights.col
    positions = (described[weights.row[is_other]], described[weights.col[is_other]])
    return sparse.csr_array((weights.data[is_other], positions), shape=(len(rows), len(rows)))


def _unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    """Return the matrix with rows of length 1, whose products are cosines."""
    return sparse.csr_array(normalize(matrix))
