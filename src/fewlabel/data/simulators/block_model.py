"""A stochastic block model: a network of communities, whose nodes hold a few words that hint at their community."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from fewlabel.core.learning.params import Fraction
from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table
from fewlabel.data.links import adjacency, side_by_side

TASKS = ("multiclass", "mlc", "regression")
VOCABULARY_SIZE = 40  # Of each community.
WORDS_PER_NODE = 12


class Options(Settings):
    """The parameters of the block model.

    `homophily` is the share of links inside a community, and `signal` the share of words from its vocabulary.

    `test_network` adds a second network, drawn in the same way, to predict on.
    """

    n_nodes: Annotated[int, Field(ge=20)] = 600
    n_communities: Annotated[int, Field(ge=3, le=20)] = 4
    mean_degree: PositiveInt = 6
    homophily: Fraction = 0.85
    signal: Fraction = 0.3
    test_network: bool = False
    seed: int = 0


def load(options: Options, task: str | None) -> Table:
    """Draw the network, and beside it the test network if one is asked for."""
    rng = np.random.default_rng(options.seed)
    network = _draw_network(options, task, rng)
    if not options.test_network:
        return network
    return side_by_side([network], _draw_network(options, task, rng))


def _draw_network(options: Options, task: str | None, rng: np.random.Generator) -> Table:
    """Draw one network's links, word counts and targets."""
    from scipy import sparse

    n_nodes = options.n_nodes
    n_communities = options.n_communities
    community = np.arange(n_nodes) % n_communities

    # A link ends at a random member of its start's community, or of another one.
    n_links = n_nodes * options.mean_degree // 2
    starts = rng.integers(n_nodes, size=n_links)
    stays_inside = rng.random(n_links) < options.homophily
    shifts = np.where(stays_inside, 0, rng.integers(1, n_communities, n_links))
    end_communities = (community[starts] + shifts) % n_communities
    ends = rng.integers(n_nodes // n_communities, size=n_links) * n_communities + end_communities
    graph = adjacency(np.column_stack([starts, ends]), n_nodes)

    # A word comes from the vocabulary of the node's community, or of a random one.
    shape = (n_nodes, WORDS_PER_NODE)
    is_signal = rng.random(shape) < options.signal
    vocabularies = np.where(is_signal, community[:, None], rng.integers(n_communities, size=shape))
    words = vocabularies * VOCABULARY_SIZE + rng.integers(VOCABULARY_SIZE, size=shape)
    counts = np.zeros((n_nodes, n_communities * VOCABULARY_SIZE))
    np.add.at(counts, (np.arange(n_nodes)[:, None], words), 1)

    return Table(sparse.csr_array(counts), _draw_targets(community, n_communities, task, rng), graph=graph)


def _draw_targets(
    community: np.ndarray, n_communities: int, task: str | None, rng: np.random.Generator
) -> pd.Series | pd.DataFrame:
    """Draw targets: the community as a class, it and the next as a label set, or its number plus noise."""
    if task == "regression":
        return pd.Series(community + rng.normal(0, 0.3, len(community)), name="value")
    if task == "mlc":
        labels = {f"label {label}": (label - community) % n_communities < 2 for label in range(n_communities)}
        return pd.DataFrame(labels, dtype=np.int8)
    return pd.Series(community, dtype="category", name="community")
