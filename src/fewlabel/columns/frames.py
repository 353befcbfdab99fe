"""A DataFrame's columns, prepared for the same types as a file's, and the types that a frame carries with it."""

import datetime
from collections.abc import Hashable, Mapping, Sequence
from pathlib import PurePath

import numpy as np
import pandas as pd

from fewlabel.columns.column import Column, Origin
from fewlabel.columns.contents import is_image_object
from fewlabel.columns.options import CellOptions
from fewlabel.columns.parser import ColumnParser
from fewlabel.columns.types import DECLARABLE, Category, ColumnType, Image, Number, Tick, infer_type
from fewlabel.core.learning.inputs import spelling

# The key in `DataFrame.attrs` that names the type of each column of text. Other types show in their dtypes.
DECLARED_TYPES = "fewlabel_column_types"
_DEFAULT_OPTIONS = CellOptions()


def with_declared_types(frame: pd.DataFrame, types: Mapping[str, ColumnType]) -> pd.DataFrame:
    """The frame, marked with those of the `types` that its dtypes do not show, so that no estimator guesses again."""
    declared = {name: column_type.name for name, column_type in types.items() if column_type.name in DECLARABLE}
    if declared:
        frame.attrs[DECLARED_TYPES] = declared
    return frame


def is_plain(dtype: object) -> bool:
    """Whether NumPy holds cells of this dtype as numbers."""
    return isinstance(dtype, np.dtype) and dtype.kind in "biufc"


class FrameParser(ColumnParser):
    """The columns of a frame at some `positions`. `decimal` is the mark to assume where their text shows none."""

    def __init__(self, frame: pd.DataFrame, positions: Sequence[int], decimal: str | None = None) -> None:
        self._declared: Mapping[Hashable, str] = frame.attrs.get(DECLARED_TYPES, {})
        cells = {position: _with_simple_cells(frame.iloc[:, position]) for position in positions}
        super().__init__(cells, _DEFAULT_OPTIONS, Origin(is_file=False, decimal=decimal))

    def infer_types(self) -> dict[int, ColumnType]:
        """The type of each column, by its position."""
        return self.each(self._cells, self._feature_type)

    def _feature_type(self, column: Column) -> ColumnType:
        declared = self._declared.get(column.cells.name)
        if declared and pd.api.types.infer_dtype(column.cells) == "string":
            return DECLARABLE[declared]
        if isinstance(column.example, PurePath) or is_image_object(column.example):
            return Image()

        column_type = infer_type(column) or Number()
        if column_type.needs_encoder:
            return column_type
        if tick := Tick.recognise(column):
            return tick
        return Category.occurring(column) if type(column_type) is Category else column_type


def implied_decimal(frame: pd.DataFrame) -> str | None:
    """Return "." if some float column holds fractions, and else None. A comma left in text then groups thousands."""
    floats = frame.select_dtypes(np.floating).to_numpy(np.float64, na_value=np.nan)
    return "." if (np.floor(floats) < floats).any() else None


def _with_simple_cells(cells: pd.Series) -> pd.Series:
    """Convert periods, bytes and other objects to the types that a file gives: text, numbers, dates, durations."""
    if isinstance(cells.dtype, pd.ArrowDtype) and cells.dtype.kind in "OSV":
        cells = cells.astype(object)
    if cells.dtype != object:
        return cells.dt.start_time if isinstance(cells.dtype, pd.PeriodDtype) else cells

    example = next(iter(cells.dropna()), None)
    if isinstance(example, pd.Period):
        return cells.map(lambda period: period.start_time, na_action="ignore")
    if isinstance(example, datetime.timedelta):
        return pd.to_timedelta(cells)
    if isinstance(example, bytes):
        return cells.map(spelling, na_action="ignore")
    if any(isinstance(cell, dict) for cell in cells):
        return cells.astype(float)  # It raises the TypeError that scikit-learn's users know.
    return cells
