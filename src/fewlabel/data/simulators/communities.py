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
    """The parameters of the simulated network.

    `n_nodes` RNAs, half as many diseases and twice as many genes. A share `noise` of links ignores communities.
    """

    n_nodes: Annotated[int, Field(ge=40)] = 200
    n_communities: Annotated[int, Field(ge=2)] = 5
    noise: Fraction = 0.25
    seed: NonNegativeInt = 0


def load(options: Options, task: str | None) -> LinkTask | NodeTask:
    """Draw the network. The task is to predict RNA–disease links, or each RNA's community."""
    rng = np.random.default_rng(options.seed)
    n_rnas = options.n_nodes
    n_diseases = n_rnas // 2
    n_genes = 2 * n_rnas
    n_communities = options.n_communities

    sizes = {"rna": n_rnas, "disease": n_diseases, "gene": n_genes}
    community = {node_type: rng.permutation(size) % n_communities for node_type, size in sizes.items()}
    popularity = {node_type: rng.lognormal(0, 0.7, size) for node_type, size in sizes.items()}

    def draw_links(source: str, target: str, n_links: int) -> pd.DataFrame:
        """Draw pairs of nodes of two types, which are likelier if they are popular and share a community."""
        share_community = community[source][:, None] == community[target]
        affinity = options.noise + np.where(share_community, (1 - options.noise) * n_communities, 0)
        weights = np.outer(popularity[source], popularity[target]) * affinity
        pairs = rng.choice(weights.size, n_links, p=weights.ravel() / weights.sum())
        sources, targets = np.unravel_index(pairs, weights.shape)
        return pd.DataFrame({source: sources, target: targets})

    # A disease's tissue and an RNA's length hint at the community. The GC content is noise.
    tissue_is_telling = rng.random(n_diseases) < 0.5
    tissue = np.where(tissue_is_telling, community["disease"], rng.integers(n_communities, size=n_diseases))
    nodes = {
        "rna": pd.DataFrame({"length": rng.normal(community["rna"], 2), "gc content": rng.random(n_rnas)}),
        "disease": pd.DataFrame({"tissue": pd.Categorical(tissue)}),
        "gene": range(n_genes),
    }
    links = {
        "associated": draw_links("rna", "disease", 4 * n_rnas),
        "regulates": draw_links("rna", "gene", 3 * n_rnas),
        "causes": draw_links("gene", "disease", 3 * n_rnas),
    }

    network = HeterogeneousNetwork(nodes, links)
    if task == "node_classification":
        return NodeTask(network, "rna", pd.Series(community["rna"]))
    return LinkTask(network, "associated")
