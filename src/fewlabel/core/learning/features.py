"""The one check of `X`: what its columns are at `fit`, and that they are the same later."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils.validation import check_array, validate_data

from fewlabel.core.errors import InputError


@dataclass(frozen=True)
class Columns:
    """The names of the features, and the categories of the nominal ones by position."""

    names: list[str]
    categories: dict[int, pd.Index]

    @property
    def n_categories(self) -> np.ndarray:
        """For each column its number of categories, or 0 if it is numeric."""
        counts = np.zeros(len(self.names), np.int64)
        counts[list(self.categories)] = [len(categories) for categories in self.categories.values()]
        return counts


def check_features(estimator: Any, X: Any, *, reset: bool, allow_inf: bool = False) -> Any:
    """Return `X` as a float array or CSR matrix: nominal values as codes 0, 1, …, and missing ones as NaN.

    With `reset` it records `columns_`, `n_features_in_` and `feature_names_in_` on the estimator. Without, a
    DataFrame's columns are matched by name, and a category that `fit` did not see counts as missing.
    The result may share memory with `X`, so do not write to it.
    """
    if not hasattr(X, "shape") and np.asarray(X).dtype.kind in "US":
        X = np.array(X, dtype=object)  # NumPy would turn the numbers of a mixed list into text.
    if not reset:
        X = _in_fitted_order(estimator, X)
    frame = _as_frame(X, has_nominal=not reset and bool(estimator.columns_.categories))
    if frame is None:
        values = _as_floats(X, estimator)
    validate_data(estimator, X, reset=reset, skip_check_array=True)
    if reset:
        names = getattr(X, "columns", None)
        names = [f"x{j}" for j in range(estimator.n_features_in_)] if names is None else list(map(str, names))
        estimator.columns_ = Columns(names, {} if frame is None else _find_categories(frame))
    if frame is not None:
        values = _as_floats(_encode(frame, estimator.columns_), estimator)
    if not allow_inf:
        _refuse_infinity(values, estimator.columns_)
    return values


def _as_floats(X: Any, estimator: Any) -> Any:
    """As `check_array`, which takes milliseconds over a DataFrame: as long as a small tree does."""
    if isinstance(X, pd.DataFrame) and all(dtype.kind != "c" for dtype in set(X.dtypes)):
        X = X.to_numpy(np.float64)
    if type(X) is np.ndarray and X.dtype == np.float64 and X.ndim == 2 and X.size:
        return X
    return check_array(X, accept_sparse="csr", dtype=np.float64, ensure_all_finite=False, estimator=estimator)


def _in_fitted_order(estimator: Any, X: Any) -> Any:
    fitted = list(getattr(estimator, "feature_names_in_", []))
    if fitted and isinstance(X, pd.DataFrame) and X.columns.tolist() != fitted and set(X.columns) == set(fitted):
        return X[fitted]
    return X


def _as_frame(X: Any, has_nominal: bool) -> pd.DataFrame | None:
    """A DataFrame if the columns need looking at one by one, else None."""
    if isinstance(X, pd.DataFrame):
        plain = all(map(_is_plain, X.dtypes))
        return None if plain and not has_nominal else X
    if isinstance(X, np.ndarray) and X.ndim == 2 and (has_nominal or X.dtype.kind in "OUS"):
        return pd.DataFrame(X)
    return None


def _is_plain(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biufc"


def _factorize(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """A code for each cell, −1 where it is missing, and the values that the codes stand for."""
    array = column.array
    codes, seen = (array.codes, array.categories) if isinstance(array, pd.Categorical) else pd.factorize(array)
    return codes, np.asarray(seen, object)


def _find_categories(frame: pd.DataFrame) -> dict[int, pd.Index]:
    categories = {}
    for j, dtype in enumerate(frame.dtypes):
        if dtype.kind != "O":
            continue
        column = frame.iloc[:, j]
        # Only the values that occur, in a fixed order: a declared category may belong to a test row alone.
        if dtype == "object":
            values = list(column.dropna())
        else:
            codes, seen = _factorize(column)
            values = list(seen[np.unique(codes[codes >= 0])])
        if not values or isinstance(dtype, pd.CategoricalDtype) or any(isinstance(v, str | bytes) for v in values):
            categories[j] = pd.Index(sorted(set(values), key=str), dtype=object)
    return categories


def _encode(frame: pd.DataFrame, columns: Columns) -> np.ndarray:
    values = np.empty(frame.shape)
    plain = np.array([_is_plain(dtype) and j not in columns.categories for j, dtype in enumerate(frame.dtypes)], bool)
    if plain.any():
        values[:, plain] = frame.iloc[:, plain].to_numpy(np.float64)
    for j in np.flatnonzero(~plain).tolist():
        column = frame.iloc[:, j]
        if j in columns.categories:
            codes, seen = _factorize(column)
            codes = np.append(columns.categories[j].get_indexer(pd.Index(seen, object)), -1)[codes]
            values[:, j] = np.where(codes < 0, np.nan, codes)
        elif column.dtype.kind in "mM":
            since = column if column.dtype.kind == "m" else column - pd.Timestamp(0, tz=column.dt.tz)
            values[:, j] = since / pd.Timedelta(days=1)
        else:
            try:
                values[:, j] = column.to_numpy(np.float64, na_value=np.nan)
            except ValueError as error:
                raise InputError(f"column {columns.names[j]!r} held no text at fit, but now: {error}") from None
    return values


def _refuse_infinity(values: Any, columns: Columns) -> None:
    infinite = np.isinf(values.data if sparse.issparse(values) else values)
    if infinite.any():
        j = values.indices[infinite.argmax()] if sparse.issparse(values) else infinite.any(axis=0).argmax()
        raise InputError(f"column {columns.names[j]!r} of X contains infinity; use NaN for a missing value")
