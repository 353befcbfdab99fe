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
# The number of functions at each level of the hierarchy.
LEVEL_SIZES = (4, 12, 36)
GENES_PER_COMPLEX = 15
# The chances that a gene has the first and the second function of its complex, and a function of its own.
FUNCTION_CHANCES = (0.9, 0.6, 0.5)
# The share of genes whose functions are recorded.
ANNOTATED_SHARE = 0.85


class Options(Settings):
    """The parameters of the simulated genes.

    `homophily` is the share of links inside a complex, and `second_parents` that of the functions that have two.
    """

    n_genes: Annotated[int, Field(ge=100)] = 900
    mean_degree: PositiveInt = 8
    homophily: Fraction = 0.7
    second_parents: Fraction = 0.0
    n_features: NonNegativeInt = 10
    seed: int = 0


def load(options: Options, task: str | None) -> Table:
    """Draw the genes' functions, features and links.

    A complex has two functions, and each gene most of these and one of its own. Features hint at a gene's functions.
    """
    rng = np.random.default_rng(options.seed)
    n_genes = options.n_genes
    n_complexes = n_genes // GENES_PER_COMPLEX
    complex_of_gene = np.arange(n_genes) % n_complexes
    hierarchy = _draw_hierarchy(options.second_parents, rng)
    leaves = np.array(hierarchy.classes[-LEVEL_SIZES[-1] :])

    complex_functions = rng.integers(len(leaves), size=(n_complexes, 2))
    private_function = rng.integers(len(leaves), size=n_genes)
    functions = np.column_stack([complex_functions[complex_of_gene], private_function])
    has_function = rng.random(functions.shape) < FUNCTION_CHANCES

    function_effects = rng.normal(size=(len(leaves), options.n_features))
    signal = np.where(has_function[..., None], function_effects[functions], 0).sum(axis=1)
    features = pd.DataFrame(signal + rng.normal(0, 2, signal.shape)).add_prefix("x")

    links = _draw_links(complex_of_gene, n_complexes, options, rng)

    is_annotated = rng.random((n_genes, 1)) < ANNOTATED_SHARE
    genes, slots = np.nonzero(has_function & is_annotated)
    annotations = pd.DataFrame({"gene": genes, "function": leaves[functions[genes, slots]]})
    return annotated_network(links, annotations, hierarchy, features if options.n_features else None)


def _draw_links(
    complex_of_gene: np.ndarray, n_complexes: int, options: Options, rng: np.random.Generator
) -> pd.DataFrame:
    """Draw links, most of them within a complex. Each gene starts one, and the active genes start many more."""
    n_genes = len(complex_of_gene)
    activity = rng.lognormal(size=n_genes)
    further_starts = rng.choice(n_genes, n_genes * options.mean_degree // 2, p=activity / activity.sum())
    starts = np.append(np.arange(n_genes), further_starts)

    partners_in_complex = rng.integers(GENES_PER_COMPLEX, size=len(starts)) * n_complexes + complex_of_gene[starts]
    stays_inside = rng.random(len(starts)) < options.homophily
    ends = np.where(stays_inside, partners_in_complex, rng.permutation(starts))
    return pd.DataFrame({"from": starts, "to": ends})


def _draw_hierarchy(second_parents: float, rng: np.random.Generator) -> Hierarchy:
    """Draw a tree of functions, in which a share `second_parents` get one more parent."""
    levels = []
    for depth, size in enumerate(LEVEL_SIZES, start=1):
        levels.append([f"F{depth}.{number + 1}" for number in range(size)])

    parents: dict[Hashable, list[str]] = {name: [] for name in levels[0]}
    for above, level in pairwise(levels):
        for number, name in enumerate(level):
            parents[name] = [above[number % len(above)]]
            if rng.random() < second_parents:
                parents[name].append(above[rng.integers(len(above))])
    return Hierarchy(parents)
