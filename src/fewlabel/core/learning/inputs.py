"""The containers that data arrives in: lists, arrays, masked arrays, sparse matrices, and pandas, Arrow and polars."""

import numpy as np
import pandas as pd
from scipy import sparse

from fewlabel.core.errors import InputError
from fewlabel.core.typing import MatrixLike

_NUMBERS = ("integer", "floating", "mixed-integer-float", "integer-na", "boolean", "complex", "empty")


def indexable(data: MatrixLike) -> MatrixLike:
    """Convert `data` to a DataFrame, Series, array or CSR matrix, keeping its values. A masked cell becomes NaN."""
    if sparse.issparse(data):
        return data.tocsr()
    if hasattr(data, "to_pandas"):
        return data.to_pandas()
    if isinstance(data, np.ma.MaskedArray):
        cells = data.data if data.dtype.kind == "f" else data.data.astype(object)
        return np.where(data.mask, np.nan, cells) if np.ma.is_masked(data) else data.data
    if isinstance(data, pd.Index | pd.api.extensions.ExtensionArray):
        return np.asarray(data, object if data.dtype.kind == "O" or pd.isna(data).any() else None)
    if hasattr(data, "shape"):
        return data
    if not isinstance(data, list | tuple):
        return np.asarray(data)
    if data and hasattr(data[0], "getbands"):  # NumPy would unpack a `PIL.Image`, and lose its palette and mode.
        return np.fromiter(data, object)
    # Left to itself, NumPy pads texts to the longest, turns the numbers beside them into text, and refuses ragged rows.
    try:
        cells = np.array(data, dtype=object)
    except ValueError:
        return np.fromiter(data, object)
    return np.array(data) if pd.api.types.infer_dtype(cells.ravel(), skipna=False) in _NUMBERS else cells


def as_dense(data: MatrixLike) -> np.ndarray:
    """Convert a sparse matrix or a frame to an array. An array is returned as it is."""
    return data.toarray() if sparse.issparse(data) else np.asarray(data)


def take_rows(data: MatrixLike, rows: np.ndarray) -> MatrixLike:
    """Select rows by position from what `indexable` returns."""
    return data.iloc[rows] if isinstance(data, pd.DataFrame | pd.Series) else data[rows]


def aligned(data: MatrixLike, rows: MatrixLike, name: str) -> MatrixLike:
    """Reorder `data` to match `rows`, if both are pandas objects with the same index in different orders.

    An index of 0, 1, 2, … may be no more than a default, so matching by it is a guess, and is refused.

    >>> aligned(pd.Series({"b": 2, "a": 1}), pd.Series({"a": 0, "b": 0}), "y").tolist()
    [1, 2]
    """
    if not isinstance(data, pd.Series | pd.DataFrame) or not isinstance(rows, pd.Series | pd.DataFrame):
        return data
    given = data.index
    wanted = rows.index
    if len(given) != len(wanted) or given.equals(wanted) or not (given.isin(wanted).all() and wanted.isin(given).all()):
        return data
    if given.has_duplicates or any(index.equals(pd.RangeIndex(len(index))) for index in (given, wanted)):
        raise InputError(
            f"{name} has the index of the rows in another order. Pass {name}.loc[X.index] to match them by index, "
            f"or {name}.to_numpy() to match them by position."
        )
    return data.reindex(wanted)


def spelling(value: object) -> str:
    """The text by which labels and categories are compared, so that 7, 7.0 and " 7" are the same.

    >>> [spelling(value) for value in (7, 7.0, " 7", "7.0", "07", 1.5)]
    ['7', '7', '7', '7.0', '07', '1.5']
    """
    if isinstance(value, float | np.floating) and value.is_integer():
        return str(int(value))
    return (value.decode(errors="replace") if isinstance(value, bytes) else str(value)).strip()
