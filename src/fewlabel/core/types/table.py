"""A dataset of rows, features and targets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.learning.labels import labeled_rows
from fewlabel.core.protocol.splits import Split
from fewlabel.core.task import Task, infer_task
from fewlabel.core.types.database import Examples
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.core.typing import Adjacency, MatrixLike


class WithTargets:
    """Gives data that keeps its true labels in `y` what a split needs to know of them."""

    y: pd.Series | pd.DataFrame

    @property
    def known(self) -> np.ndarray:
        """Which rows know at least one target."""
        return labeled_rows(self.y, np.nan)

    @property
    def strata(self) -> np.ndarray | None:
        """An integer for each row's class, if there is one target."""
        return pd.factorize(self.y)[0] if self.y.ndim == 1 else None


@dataclass(frozen=True)
class Table(WithTargets):
    """A dataset of features `X` and targets `y`, with what else the source knows about the rows.

    `X` is a DataFrame, or a SciPy sparse matrix for very wide sets. `y` is a Series for one target and a
    DataFrame for several, missing where unknown. `graph` is a sparse rows × rows matrix of link weights.
    `schema` is the `TableSchema` of a table that was read from a file. `at_random` is 1 for a row that was drawn at
    random to be labelled, 0 for one that a query picked, and else NaN.
    """

    X: MatrixLike
    y: pd.Series | pd.DataFrame
    hierarchy: Hierarchy | None = None
    graph: Adjacency | None = None
    splits: Sequence[Split] = ()
    image_shape: tuple[int, ...] | None = None
    schema: Any = None
    at_random: np.ndarray | None = None

    def features_without(self, rows: np.ndarray) -> MatrixLike:
        """`X` as a fit may see it when these rows are held out. Those of a database reach each other by links."""
        return self.X.without(rows) if isinstance(self.X, Examples) else self.X

    @property
    def task(self) -> Task:
        """What the types of `y` stand for, as a dataset's entry gives them: categories, floats, or 0/1 labels."""
        if self.hierarchy is not None:
            return Task.HMLC
        y = pd.DataFrame(self.y)
        dtype = y.dtypes.iloc[0]
        if dtype == np.float64:
            return Task.REGRESSION if self.y.ndim == 1 else Task.MTR
        if self.y.ndim == 2 and dtype != "category":
            return Task.MLC
        return infer_task(y)
