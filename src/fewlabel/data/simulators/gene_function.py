"""Genes in complexes that share functions, on a network of interactions with hubs and false links."""

from collections.abc import Hashable
from itertools import pairwise
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt, PositiveInt

from fewlabel.core.learning.params import Fraction
from fewlabel.core.settings import Settings
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.core.types.table import Table
from fewlabel.data.annotations import annotated_network

TASKS = ("hmlc",)
WIDTHS = (4, 12, 36)
COMPLEX_SIZE = 15
ANNOTATED = 0.85


class Options(Settings):
    """`homophily` is the share of links inside a complex, and `second_parents` that of the functions that have two."""

    n_genes: Annotated[int, Field(ge=100)] = 900
    mean_degree: PositiveInt = 8
    homophily: Fraction = 0.7
    second_parents: Fraction = 0.0
    n_features: NonNegativeInt = 10
    seed: int = 0


def load(options: Options, task: str | None) -> Table:
    """A complex has two functions, and each gene most of these and one of its own. Features hint at its functions."""
    rng, n = np.random.default_rng(options.seed), options.n_genes
    hierarchy, n_complexes = _hierarchy(options.second_parents, rng), n // COMPLEX_SIZE
    leaves, complexes = np.array(hierarchy.classes[-WIDTHS[-1] :]), np.arange(n) % n_complexes
    shared = rng.integers(len(leaves), size=(n_complexes, 2))[complexes]
    functions = np.column_stack([shared, rng.integers(len(leaves), size=n)])
    has = rng.random(functions.shape) < [0.9, 0.6, 0.5]
    effects = rng.normal(size=(len(leaves), options.n_features))[functions] * has[..., None]
    features = pd.DataFrame(effects.sum(axis=1) + rng.normal(0, 2, (n, options.n_features))).add_prefix("x")

    activity = rng.lognormal(size=n)
    starts = np.append(np.arange(n), rng.choice(n, n * options.mean_degree // 2, p=activity / activity.sum()))
    partners = rng.integers(COMPLEX_SIZE, size=len(starts)) * n_complexes + complexes[starts]
    ends = np.where(rng.random(len(starts)) < options.homophily, partners, rng.permutation(starts))

    genes, slots = np.nonzero(has & (rng.random((n, 1)) < ANNOTATED))
    annotations = pd.DataFrame({"gene": genes, "function": leaves[functions[genes, slots]]})
    links = pd.DataFrame({"from": starts, "to": ends})
    return annotated_network(links, annotations, hierarchy, features if options.n_features else None)


def _hierarchy(second_parents: float, rng: np.random.Generator) -> Hierarchy:
    levels = [[f"F{depth + 1}.{number + 1}" for number in range(width)] for depth, width in enumerate(WIDTHS)]
    parents: dict[Hashable, list[str]] = {name: [] for name in levels[0]}
    for above, level in pairwise(levels):
        for number, name in enumerate(level):
            second = [above[rng.integers(len(above))]] if rng.random() < second_parents else []
            parents[name] = [above[number % len(above)], *second]
    return Hierarchy(parents)
