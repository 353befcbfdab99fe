"""Tables whose targets follow clusters of the features, for every type of target."""

from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt

from fewlabel.core.errors import InputError
from fewlabel.core.learning.params import Fraction
from fewlabel.core.settings import Settings
from fewlabel.core.task import TABLE_TASKS, Task
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.core.types.table import Table

TASKS = TABLE_TASKS


class Options(Settings):
    """Rows are unit Gaussians around `n_clusters` centres, which have the standard deviation `spread`.

    A row takes its cluster's targets, or with probability `noise` those of a random cluster. One feature is nominal,
    and a share `missing` of the numbers is unknown. `shape` is that of the hierarchy.
    """

    n_rows: Annotated[int, Field(ge=1, le=1_000_000)] = 400
    n_features: Annotated[int, Field(ge=2, le=50)] = 8
    n_targets: Annotated[int, Field(ge=2, le=50)] = 4
    n_clusters: Annotated[int, Field(ge=4, le=50)] = 8
    spread: Annotated[float, Field(ge=0)] = 1.5
    noise: Fraction = 0.1
    missing: Fraction = 0.0
    shape: Literal["tree", "dag"] = "tree"
    seed: NonNegativeInt = 0


def load(options: Options, task: str | None) -> Table:
    """Draw a table for `task`. The same options give the same features for every task."""
    if task is None:
        raise InputError(f"set the `task` to simulate: one of {', '.join(TASKS)}")
    rng = np.random.default_rng(options.seed)
    clusters = rng.integers(options.n_clusters, size=options.n_rows)
    X = _draw_features(clusters, options, rng)
    clusters = _replace_at_random(clusters, options.noise, options.n_clusters, rng)

    if task == "hmlc":
        hierarchy = _build_hierarchy(options)
        leaves = np.array([f"leaf{cluster}" for cluster in clusters])
        is_leaf = leaves[:, None] == np.array(hierarchy.classes)
        with_ancestors = hierarchy.close(is_leaf.astype(np.int8))
        return Table(X, pd.DataFrame(with_ancestors, columns=hierarchy.classes), hierarchy)

    n_targets = 1 if Task(task).is_single else options.n_targets
    y = pd.DataFrame({f"y{number + 1}": _draw_target(clusters, task, options, rng) for number in range(n_targets)})
    return Table(X, y if n_targets > 1 else y["y1"])


def _draw_features(clusters: np.ndarray, options: Options, rng: np.random.Generator) -> pd.DataFrame:
    """Draw numbers around each cluster's centre, and one nominal feature that hints at the cluster."""
    centres = rng.normal(scale=options.spread, size=(options.n_clusters, options.n_features - 1))
    numbers = rng.normal(centres[clusters])
    numbers[rng.random(numbers.shape) < options.missing] = np.nan
    X = pd.DataFrame(numbers, columns=[f"x{j + 1}" for j in range(numbers.shape[1])])

    codes = _replace_at_random(clusters % 3, share=0.5, n_values=3, rng=rng)
    return X.assign(kind=pd.Categorical.from_codes(codes, ["a", "b", "c"]))


def _replace_at_random(values: np.ndarray, share: float, n_values: int, rng: np.random.Generator) -> np.ndarray:
    """Replace about a `share` of the values by random integers below `n_values`."""
    is_replaced = rng.random(len(values)) < share
    return np.where(is_replaced, rng.integers(n_values, size=len(values)), values)


def _draw_target(
    clusters: np.ndarray, task: str, options: Options, rng: np.random.Generator
) -> np.ndarray | pd.Categorical:
    """Draw one target that depends on the cluster alone: a noisy number, a 0/1 label or a class."""
    if Task(task).target_type == "numbers":
        cluster_means = rng.normal(size=options.n_clusters)
        return rng.normal(cluster_means[clusters], 0.3)

    # Dealing the clusters out in turn gives every class some rows.
    n_classes = 2 if task == "binary" else 3
    codes = (rng.permutation(options.n_clusters) % n_classes)[clusters]
    if task == "mlc":
        return (codes == 0).astype(np.int8)
    return pd.Categorical.from_codes(codes, ["A", "B", "C"][:n_classes])


def _build_hierarchy(options: Options) -> Hierarchy:
    """Build a hierarchy with a leaf for each cluster, a branch for two leaves, and a trunk for two branches.

    In a DAG, the odd leaves have a second branch as a parent.
    """
    n_branches = (options.n_clusters + 1) // 2
    edges = [(f"trunk{branch // 2}", f"branch{branch}") for branch in range(n_branches)]
    edges += [(f"branch{leaf // 2}", f"leaf{leaf}") for leaf in range(options.n_clusters)]
    if options.shape == "dag":
        edges += [(f"branch{(leaf // 2 + 1) % n_branches}", f"leaf{leaf}") for leaf in range(1, options.n_clusters, 2)]
    return Hierarchy.from_edges(edges)
