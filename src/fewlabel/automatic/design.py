"""What is known of how the rows and their labels came about, as `fit` is told it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from fewlabel.columns.features import check_features
from fewlabel.columns.table_encoder import TableEncoder
from fewlabel.core.errors import InputError, option
from fewlabel.core.learning.folds import check_groups
from fewlabel.core.learning.inputs import aligned, indexable
from fewlabel.core.typing import Adjacency, ArrayLike, MatrixLike
from fewlabel.methods.graph.builder import check_graph


@dataclass(frozen=True)
class Design:
    """The arguments of `fit` that describe the rows.

    `positions` is rows × coordinates in time or space, as `axes` says. `at_random` is 1, 0 or NaN for unknown.
    `from_votes` marks the rows whose labels are learnt from, and never scored.
    """

    groups: np.ndarray
    positions: np.ndarray | None
    axes: str
    graph: Adjacency | None
    at_random: np.ndarray
    from_votes: np.ndarray


def check_design(
    X: MatrixLike,
    n_rows: int,
    groups: ArrayLike | None = None,
    time: ArrayLike | None = None,
    coordinates: ArrayLike | None = None,
    graph: MatrixLike | None = None,
    at_random: ArrayLike | None = None,
    from_votes: ArrayLike | None = None,
) -> Design:
    """Read the arguments of `fit` that describe the rows, and align them with `X`.

    Times become ranks. Times and coordinates are each scaled to a total variance of 1.
    """
    axes = {}
    if time is not None:  # By their order, so that a pause or a stray date sets no scale.
        axes["time"] = stats.rankdata(_numbers(time, "time", X, n_rows), axis=0, nan_policy="omit")
    if coordinates is not None:
        axes["place"] = _numbers(coordinates, "coordinates", X, n_rows)
    positions = [axis / (np.sqrt(pd.DataFrame(axis).var(ddof=0).sum()) or 1) for axis in axes.values()]

    return Design(
        groups=check_groups(aligned(groups, X, "groups"), n_rows),
        positions=np.hstack(positions) if positions else None,
        axes=" and ".join(axes),
        graph=None if graph is None else check_graph(graph, n_rows, X),
        at_random=_flags(at_random, "at_random", X, n_rows),
        from_votes=_flags(from_votes, "from_votes", X, n_rows) == 1,
    )


def _numbers(given: ArrayLike, name: str, X: MatrixLike, n_rows: int) -> np.ndarray:
    """Read an argument as rows × numbers, aligned with `X`. Dates become numbers, and anything else is refused."""
    reader = TableEncoder()
    numbers = check_features(reader, pd.DataFrame(indexable(aligned(given, X, name))).convert_dtypes(), reset=True)
    if len(numbers) != n_rows or reader.columns_.categories:
        raise InputError(f"{option(name)} needs a number or a date for each of the {n_rows} rows, or a gap")
    return numbers


def _flags(given: ArrayLike | None, name: str, X: MatrixLike, n_rows: int) -> np.ndarray:
    """Read an argument as 1 for true, 0 for false and NaN for a gap, aligned with `X`. Refuse anything else."""
    if given is None:
        return np.full(n_rows, np.nan)
    cells = np.asarray(indexable(aligned(given, X, name)), dtype=object).reshape(-1)
    cells = np.where(pd.isna(cells), np.nan, cells)
    if len(cells) != n_rows or not ((cells == 0) | (cells == 1) | pd.isna(cells)).all():
        raise InputError(f"{option(name)} needs true, false or a gap for each of the {n_rows} rows")
    return cells.astype(float)
