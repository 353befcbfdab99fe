"""What is known of how the rows came about: replicates, times, places, links, and which were drawn at random."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from fewlabel.columns.features import check_features
from fewlabel.columns.table_encoder import TableEncoder
from fewlabel.core.errors import InputError, option
from fewlabel.core.learning.folds import check_groups
from fewlabel.core.learning.inputs import aligned, indexable
from fewlabel.methods.graph.builder import check_graph


@dataclass(frozen=True)
class Design:
    """`positions` is rows × coordinates in time or space, as `axes` says. `at_random` is 1, 0 or NaN for unknown."""

    groups: np.ndarray
    positions: np.ndarray | None
    axes: str
    graph: Any
    at_random: np.ndarray


def check_design(X: Any, n_rows: int, groups: Any, time: Any, coordinates: Any, graph: Any, at_random: Any) -> Design:
    """Read the arguments of `fit` that describe the rows."""
    axes = {}
    if time is not None:  # By their order, so that a pause or a stray date sets no scale.
        axes["time"] = stats.rankdata(_numbers(time, "time", X, n_rows), axis=0, nan_policy="omit")
    if coordinates is not None:
        axes["place"] = _numbers(coordinates, "coordinates", X, n_rows)
    positions = [own / (np.sqrt(pd.DataFrame(own).var(ddof=0).sum()) or 1) for own in axes.values()]
    return Design(
        check_groups(aligned(groups, X, "groups"), n_rows),
        np.hstack(positions) if positions else None,
        " and ".join(axes),
        None if graph is None else check_graph(graph, n_rows, X),
        np.full(n_rows, np.nan) if at_random is None else _numbers(at_random, "at_random", X, n_rows)[:, 0],
    )


def _numbers(given: Any, name: str, X: Any, n_rows: int) -> np.ndarray:
    reader: Any = TableEncoder()
    numbers = check_features(reader, pd.DataFrame(indexable(aligned(given, X, name))).convert_dtypes(), reset=True)
    if len(numbers) != n_rows or reader.columns_.categories:
        raise InputError(f"{option(name)} needs a number or a date for each of the {n_rows} rows, or a gap")
    return numbers
