"""A network of RNAs, genes and diseases whose links fall mostly within hidden communities."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt

from fewlabel.core.learning.params import Fraction
from fewlabel.core.settings import Settings
from fewlabel.core.types.network import HeterogeneousNetwork
from fewlabel.core.types.network_tasks import LinkTask, NodeTask

TASKS = ("link_prediction", "node_classification")


class Options(Settings):
    """`n_nodes` RNAs, half as many diseases and twice as many genes. A share `noise` of links ignores communities."""

    n_nodes: Annotated[int, Field(ge=40)] = 200
    n_communities: Annotated[int, Field(ge=2)] = 5
    noise: Fraction = 0.25
    seed: NonNegativeInt = 0


def load(options: Options, task: str | None) -> LinkTask | NodeTask:
    """The task is to predict RNA–disease links, or each RNA's community."""
    rng = np.random.default_rng(options.seed)
    n, k = options.n_nodes, options.n_communities
    sizes = {"rna": n, "disease": n // 2, "gene": 2 * n}
    community = {kind: rng.permutation(size) % k for kind, size in sizes.items()}
    fame = {kind: rng.lognormal(0, 0.7, size) for kind, size in sizes.items()}

    def draw(a: str, b: str, n_links: int) -> pd.DataFrame:
        same = community[a][:, None] == community[b]
        chances = np.outer(fame[a], fame[b]) * (options.noise + (1 - options.noise) * k * same)
        pairs = np.unravel_index(rng.choice(chances.size, n_links, p=chances.ravel() / chances.sum()), chances.shape)
        return pd.DataFrame(dict(zip((a, b), pairs, strict=True)))

    tissue = np.where(rng.random(n // 2) < 0.5, community["disease"], rng.integers(k, size=n // 2))
    nodes = {
        "rna": pd.DataFrame({"length": rng.normal(community["rna"], 2), "gc content": rng.random(n)}),
        "disease": pd.DataFrame({"tissue": pd.Categorical(tissue)}),
        "gene": range(2 * n),
    }
    links = {
        "associated": draw("rna", "disease", 4 * n),
        "regulates": draw("rna", "gene", 3 * n),
        "causes": draw("gene", "disease", 3 * n),
    }
    network = HeterogeneousNetwork(nodes, links)
    return (
        NodeTask(network, "rna", pd.Series(community["rna"]))
        if task == "node_classification"
        else LinkTask(network, "associated")
    )
