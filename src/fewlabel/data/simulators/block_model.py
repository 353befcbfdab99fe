"""A network of communities, whose nodes hold a few words that hint at their community."""

from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from fewlabel.core.learning.params import Fraction
from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table
from fewlabel.data.links import adjacency, side_by_side

TASKS = ("multiclass", "mlc", "regression")
WORDS_A_COMMUNITY, WORDS_A_NODE = 40, 12


class Options(Settings):
    """`homophily` is the share of links inside a community, and `signal` the share of words from its vocabulary.

    `test_network` adds a second network of the same kind to predict on.
    """

    n_nodes: Annotated[int, Field(ge=20)] = 600
    n_communities: Annotated[int, Field(ge=3, le=20)] = 4
    mean_degree: PositiveInt = 6
    homophily: Fraction = 0.85
    signal: Fraction = 0.3
    test_network: bool = False
    seed: int = 0


def load(options: Options, task: str | None) -> Table:
    """The class is the community. A label set is the community and the next one; a number is its rank plus noise."""
    rng = np.random.default_rng(options.seed)
    network = _draw(options, task, rng)
    return side_by_side([network], _draw(options, task, rng)) if options.test_network else network


def _draw(options: Options, task: str | None, rng: np.random.Generator) -> Table:
    from scipy import sparse

    n, k = options.n_nodes, options.n_communities
    community = np.arange(n) % k
    starts = rng.integers(n, size=n * options.mean_degree // 2)
    hops = np.where(rng.random(len(starts)) < options.homophily, 0, rng.integers(1, k, len(starts)))
    ends = rng.integers(n // k, size=len(starts)) * k + (community[starts] + hops) % k
    shape = (n, WORDS_A_NODE)
    topics = np.where(rng.random(shape) < options.signal, community[:, None], rng.integers(k, size=shape))
    words = topics * WORDS_A_COMMUNITY + rng.integers(WORDS_A_COMMUNITY, size=shape)
    counts = np.zeros((n, k * WORDS_A_COMMUNITY))
    np.add.at(counts, (np.arange(n)[:, None], words), 1)
    graph = adjacency(np.column_stack([starts, ends]), n)
    return Table(sparse.csr_array(counts), _targets(community, k, task, rng), graph=graph)


def _targets(community: np.ndarray, k: int, task: str | None, rng: np.random.Generator) -> Any:
    if task == "regression":
        return pd.Series(community + rng.normal(0, 0.3, len(community)), name="value")
    if task == "mlc":
        return pd.DataFrame({f"label {j}": (j - community) % k < 2 for j in range(k)}, dtype=np.int8)
    return pd.Series(community, dtype="category", name="community")
