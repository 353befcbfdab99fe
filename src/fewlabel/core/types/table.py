"""A dataset of rows, features and targets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from fewlabel.core.protocol.splits import Split
from fewlabel.core.types.database import Examples
from fewlabel.core.types.hierarchy import Hierarchy

CLASS_TASKS = ("binary", "multiclass", "mtc")
LABEL_SET_TASKS = ("mlc", "hmlc")
NUMBER_TASKS = ("regression", "mtr")


class WithTargets:
    """Gives data that keeps its true labels in `y` what a split needs to know of them."""

    y: Any

    @property
    def known(self) -> np.ndarray:
        """Which rows know at least one target."""
        return labeled_rows(self.y)

    @property
    def strata(self) -> np.ndarray | None:
        """An integer for each row's class, if there is one target."""
        return pd.factorize(self.y)[0] if self.y.ndim == 1 else None


@dataclass(frozen=True)
class Table(WithTargets):
    """Features `X` and targets `y`, with what else the source knows about the rows.

    `X` is a DataFrame, or a SciPy sparse matrix for very wide sets. `y` is a Series for one target and a
    DataFrame for several, missing where unknown. `graph` is a sparse rows × rows matrix of link weights.
    """

    X: Any
    y: Any
    hierarchy: Hierarchy | None = None
    graph: Any = None
    splits: Sequence[Split] = ()
    image_shape: tuple[int, ...] | None = None

    def features_without(self, rows: np.ndarray) -> Any:
        """`X` as a fit may see it when these rows are held out. Those of a database reach each other by links."""
        return self.X.without(rows) if isinstance(self.X, Examples) else self.X


def labeled_rows(y: Any) -> np.ndarray:
    """Which rows of a vector or matrix of targets have a value that is not NaN, None or NA."""
    known = ~np.asarray(pd.isna(y if hasattr(y, "shape") else np.array(y, dtype=object)))
    return np.asarray(known.reshape(len(known), -1).any(axis=1))


def indexable(X: Any) -> Any:
    """`X` as something that `take_rows` takes. A frame, or a Series of texts, passes untouched."""
    if sparse.issparse(X):
        return X.tocsr()
    if hasattr(X, "shape"):
        return X
    # NumPy would turn the numbers of a mixed list into text.
    return np.array(X, dtype=object) if np.asarray(X).dtype.kind in "US" else np.asarray(X)


def take_rows(data: Any, rows: np.ndarray) -> Any:
    """Select rows by position from a DataFrame, Series, array or sparse matrix."""
    return data.iloc[rows] if isinstance(data, pd.DataFrame | pd.Series) else data[rows]
