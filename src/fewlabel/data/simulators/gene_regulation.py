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
    """The first tenth of the genes vary freely. Each other follows one to three earlier ones, and saturates."""
    rng = np.random.default_rng(options.seed)
    n = options.n_genes
    levels, n_targets, links = rng.normal(size=(options.n_samples, n)), np.ones(n), []
    for gene in range(max(3, n // 10), n):
        regulators = rng.choice(
            gene, rng.choice([1, 1, 2, 3]), replace=False, p=n_targets[:gene] / n_targets[:gene].sum()
        )
        n_targets[regulators] += 1
        effects = rng.choice([1, 1, -1], len(regulators)) * rng.uniform(0.5, 1.5, len(regulators))
        levels[:, gene] = np.tanh(levels[:, regulators] @ effects) + options.noise * levels[:, gene]
        links += [(f"G{regulator + 1}", f"G{gene + 1}") for regulator in regulators]
    measured = np.exp((levels + options.noise * rng.normal(size=levels.shape)) / 2)
    expression = pd.DataFrame(measured, columns=[f"G{gene + 1}" for gene in range(n)])
    return GeneNetwork(expression.iloc[:, rng.permutation(n)], pd.DataFrame(links, columns=["regulator", "target"]))
