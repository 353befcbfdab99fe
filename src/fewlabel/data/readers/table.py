"""Tables in any format that `read_table` knows."""

import math
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt, ValidationInfo, field_validator, model_validator
from scipy import sparse

from fewlabel.columns.types import Series
from fewlabel.core.errors import InputError
from fewlabel.core.task import TABLE_TASKS
from fewlabel.core.types.table import Table
from fewlabel.data.files import File, error_context, names_in
from fewlabel.data.tables.cells import RawTable, read_parts
from fewlabel.data.tables.options import TableOptions
from fewlabel.data.tables.read import label_list_beside, to_table

TASKS = TABLE_TASKS


class Options(TableOptions):
    """One file as `path`, or several with the same columns as `parts`. `label_list` is Mulan's XML file."""

    path: File | None = None
    parts: list[File] = Field(default_factory=list)
    label_list: File | None = Field(None, validate_default=True)
    sparse: bool = False
    image_shape: tuple[PositiveInt, ...] | None = None
    drop_identifiers: bool = True

    @field_validator("label_list")
    @classmethod
    def _look_beside_the_table(cls, given: File | None, info: ValidationInfo) -> File | None:
        """Find Mulan's list of labels now, so that it is among the dataset's files and a workflow notices an edit."""
        if given or info.data.get("targets"):
            return given
        if info.data.get("path"):
            return label_list_beside(info.data["path"])
        if info.data.get("parts"):
            return label_list_beside(info.data["parts"][0])
        return None

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if bool(self.path) == bool(self.parts):
            raise ValueError("a table needs either a path or parts")
        return self


def load(options: Options, task: str | None) -> Table:
    """Read the table, with its targets typed for the task."""
    files = [options.path] if options.path else options.parts
    cells = read_parts(files, options, options.label_list)
    with error_context(names_in(files)):
        return from_cells(cells, options, task)


def from_cells(cells: RawTable, options: Options, task: str | None) -> Table:
    """Build the table from cells that are already read. Drop repeated series, and apply `sparse` and `image_shape`."""
    table = to_table(cells, options, task, needs_task=True)
    for name, column_type in table.schema.features.items():
        if isinstance(column_type, Series):
            table = _drop_repeated_series(table, name)

    if options.image_shape and math.prod(options.image_shape) != table.X.shape[1]:
        raise InputError(f"images of shape {options.image_shape} do not have {table.X.shape[1]} pixels")
    X = _as_sparse(table.X) if options.sparse else table.X
    return replace(table, X=X, image_shape=options.image_shape)


def _drop_repeated_series(table: Table, name: str) -> Table:
    """Keep one of each set of equal rows, a labelled one if possible. `name` is the column of series.

    Archives repeat some series, which a split would put on both of its sides.
    """
    hashable_series = [(series.shape, series.tobytes()) for series in table.X[name]]
    rows = table.X.assign(**{name: hashable_series})
    labeled_first = np.argsort(~table.known, kind="stable")
    kept = np.sort(labeled_first[~rows.iloc[labeled_first].duplicated()])
    return replace(table, X=table.X.iloc[kept].reset_index(drop=True), y=table.y.iloc[kept].reset_index(drop=True))


def _as_sparse(X: pd.DataFrame) -> sparse.csr_array:
    """Convert a frame to a sparse matrix, one column at a time."""
    nonzero_rows = []
    nonzero_values = []
    for name, column in X.items():
        numbers = _as_numbers(column, name)
        rows = np.flatnonzero(numbers).astype(np.int32)
        nonzero_rows.append(rows)
        nonzero_values.append(numbers[rows])

    indptr = np.cumsum([0, *map(len, nonzero_rows)], dtype=np.int32)
    by_column = sparse.csc_array((np.concatenate(nonzero_values), np.concatenate(nonzero_rows), indptr), shape=X.shape)
    return by_column.tocsr()


def _as_numbers(column: pd.Series, name: object) -> np.ndarray:
    """Return a column as floats. One of two categories becomes 0 for the first and 1 for the second."""
    if column.dtype == "category":
        if len(column.cat.categories) > 2:
            raise InputError(f"column {name!r} has more than two categories, so the table cannot be `sparse`")
        return np.array([0, 1, np.nan])[column.array.codes]  # A missing value has the code −1.
    if column.dtype.kind != "f":
        raise InputError(f"column {name!r} holds no numbers, so the table cannot be `sparse`")
    return column.to_numpy(float)
