"""Steady states of a regulatory network in which a few genes control many."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt

from fewlabel.core.settings import Settings
from fewlabel.core.types.genes import GeneNetwork

TASKS = ("gene_network",)


class Options(Settings):
    """Both a gene's own variation and that of measuring it have the standard deviation `noise`."""

    n_genes: Annotated[int, Field(ge=10)] = 50
    n_samples: Annotated[int, Field(ge=3)] = 60
    noise: Annotated[float, Field(gt=0)] = 0.5
    seed: NonNegativeInt = 0


def load(options: Options, task: str | None) -> GeneNetwork:
    """Draw the network and its expression levels.

    The first tenth of the genes vary freely. Each other gene follows one to three earlier ones, and saturates.
    """
    rng = np.random.default_rng(options.seed)
    n_genes = options.n_genes
    n_free = max(3, n_genes // 10)
    names = [f"G{gene + 1}" for gene in range(n_genes)]

    levels = rng.normal(size=(options.n_samples, n_genes))
    # A gene attracts targets in proportion to one more than it has, so that a few become hubs.
    attraction = np.ones(n_genes)
    links = []
    for gene in range(n_free, n_genes):
        n_regulators = rng.choice([1, 1, 2, 3])
        regulators = rng.choice(gene, n_regulators, replace=False, p=attraction[:gene] / attraction[:gene].sum())
        attraction[regulators] += 1
        links += [(names[regulator], names[gene]) for regulator in regulators]

        signs = rng.choice([1, 1, -1], n_regulators)
        effects = signs * rng.uniform(0.5, 1.5, n_regulators)
        levels[:, gene] = np.tanh(levels[:, regulators] @ effects) + options.noise * levels[:, gene]

    measured = np.exp((levels + options.noise * rng.normal(size=levels.shape)) / 2)
    # The genes are shuffled, or their order would give the regulators away.
    expression = pd.DataFrame(measured, columns=names).iloc[:, rng.permutation(n_genes)]
    return GeneNetwork(expression, pd.DataFrame(links, columns=["regulator", "target"]))
