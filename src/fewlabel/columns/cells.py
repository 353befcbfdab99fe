"""What kind of column a frame's cells make, and their values as numbers or as codes."""

import datetime
from pathlib import PurePath
from typing import Any, Literal

import numpy as np
import pandas as pd

from fewlabel.columns.contents import content_of
from fewlabel.core.learning.inputs import spelling
from fewlabel.core.learning.labels import NO_VALUE, no_label

ColumnKind = Literal["number", "date", "category", "text", "image", "molecule", "series"]

_DAY = pd.Timedelta(days=1)
_DATES = ("date", "datetime", "datetime64", "period")
_NO_NUMBER = NO_VALUE | {"na", "none", "."}


def is_plain(dtype: Any) -> bool:
    """Whether NumPy holds these cells as numbers."""
    return isinstance(dtype, np.dtype) and dtype.kind in "biufc"


def kind_of(column: pd.Series) -> ColumnKind:
    """Strings go by their content. They are numbers if only a gap such as `?` or a fraction kept them from it."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "category"
    if column.dtype.kind in "biufmM":
        return "date" if column.dtype.kind == "M" else "number"
    cells = column.dropna().to_numpy(object)
    if not len(cells):
        return "category"
    if isinstance(cells[0], list | np.ndarray):
        return "series"
    if isinstance(cells[0], PurePath):
        return "image"
    if not any(isinstance(cell, str | bytes | pd.Interval | tuple) for cell in cells):
        return "date" if pd.api.types.infer_dtype(cells) in _DATES else "number"
    seen = pd.Series(pd.unique(cells), dtype=object)
    is_gap, is_text = _are_gaps(seen), seen.map(type).eq(str)
    if not (is_text & ~is_gap).any() and pd.api.types.infer_dtype(seen[~is_gap]) in _DATES:
        return "date"
    numbers = pd.to_numeric(seen[~is_gap].map(spelling), errors="coerce")
    are_codes = is_text.all() and not is_gap.any() and (numbers % 1 == 0).all()
    if are_codes or numbers.empty:
        return "category"
    if np.isfinite(numbers).all():
        return "number"
    return content_of(seen[~is_gap].map(spelling).tolist(), len(numbers), len(cells))


def categories_of(column: pd.Series) -> pd.Index:
    """Only the values that occur, in a fixed order: a declared category may belong to a test row alone."""
    codes, seen = _factorize(column)
    seen = seen[np.unique(codes[codes >= 0])]
    by_spelling = {spelling(value): value for value in seen[~no_label(seen, np.nan)]}
    return pd.Index([by_spelling[text] for text in sorted(by_spelling)], dtype=object, tupleize_cols=False)


def as_codes(column: pd.Series, categories: pd.Index) -> np.ndarray:
    """Each cell's position among the `categories`, however it is typed, or NaN."""
    codes, seen = _factorize(column)
    position = {spelling(value): code for code, value in enumerate(categories)}
    return np.array([*(position.get(spelling(value), np.nan) for value in seen), np.nan])[codes]


def as_numbers(column: pd.Series, kind: ColumnKind) -> np.ndarray:
    """Dates as days since 1970, durations and times of day as days. Raises `ValueError` for cells of another kind."""
    if column.dtype.kind not in "biufmM":
        column = column.astype(object)
        column = column.mask(_are_gaps(column)).infer_objects()
    known = column.dropna()
    if known.empty:
        return np.full(len(column), np.nan)
    first = known.iloc[0]
    if kind == "date" and isinstance(first, str | datetime.date | pd.Period):
        dates = column.dt.start_time if isinstance(first, pd.Period) else column
        column = pd.to_datetime(dates, utc=True, format="ISO8601") - pd.Timestamp(0, tz="UTC").as_unit("s")
    elif kind == "date" or isinstance(first, datetime.date | pd.Period):
        raise ValueError(f"{first!r} is {'no' if kind == 'date' else 'a'} date")
    elif isinstance(first, datetime.time):
        column = pd.to_timedelta(column.map(str, na_action="ignore"))
    return (column / _DAY if column.dtype.kind == "m" else column).to_numpy(np.float64, na_value=np.nan)


def _are_gaps(cells: pd.Series) -> pd.Series:
    return cells.map(lambda cell: isinstance(cell, str) and cell.strip().casefold() in _NO_NUMBER).astype(bool)


def _factorize(column: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """A code for each cell, −1 where it is missing, and the values that the codes stand for."""
    array = column.array
    codes, seen = (array.codes, array.categories) if isinstance(array, pd.Categorical) else pd.factorize(array)
    return codes, np.asarray(seen, object)
