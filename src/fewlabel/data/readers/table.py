"""Tables in any format that `read_table` knows."""

import math
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt, ValidationInfo, field_validator, model_validator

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
        """Found now, the list is among the dataset's files, so that a workflow notices when it is edited."""
        table = info.data.get("path") or next(iter(info.data.get("parts", [])), None)
        return given if given or info.data.get("targets") or not table else label_list_beside(table)

    @model_validator(mode="after")
    def _has_one_origin(self) -> Self:
        if bool(self.path) == bool(self.parts):
            raise ValueError("a table needs either a path or parts")
        return self


def load(options: Options, task: str | None) -> Table:
    """The table, with its targets typed for the task."""
    files = [options.path] if options.path else options.parts
    cells = read_parts(files, options, options.label_list)
    with error_context(names_in(files)):
        return from_cells(cells, options, task)


def from_cells(cells: RawTable, options: Options, task: str | None) -> Table:
    """The same from cells that are already read, for a reader that takes more from them."""
    table = to_table(cells, options, task, needs_task=True)
    for name in (name for name, kind in table.schema.features.items() if isinstance(kind, Series)):
        table = _without_copies(table, name)
    if options.image_shape and math.prod(options.image_shape) != table.X.shape[1]:
        raise InputError(f"images of shape {options.image_shape} do not have {table.X.shape[1]} pixels")
    return replace(table, X=_as_sparse(table.X) if options.sparse else table.X, image_shape=options.image_shape)


def _without_copies(table: Table, name: str) -> Table:
    """Archives repeat some series, which a split would put on both of its sides. Of each, a labelled copy stays."""
    rows = table.X.assign(**{name: [(case.shape, case.tobytes()) for case in table.X[name]]})
    labeled_first = np.argsort(~table.known, kind="stable")
    kept = np.sort(labeled_first[~rows.iloc[labeled_first].duplicated()])
    return replace(table, X=table.X.iloc[kept].reset_index(drop=True), y=table.y.iloc[kept].reset_index(drop=True))


def _as_sparse(X: pd.DataFrame) -> Any:
    """A column of two categories becomes 0 for the first and 1 for the second."""
    from scipy import sparse

    rows, values = [], []
    for name, column in X.items():
        if column.dtype == "category":
            if len(column.cat.categories) > 2:
                raise InputError(f"column {name!r} has more than two categories, so the table cannot be `sparse`")
            numbers = np.array([0, 1, np.nan])[column.array.codes]
        elif column.dtype.kind != "f":
            raise InputError(f"column {name!r} holds no numbers, so the table cannot be `sparse`")
        else:
            numbers = column.to_numpy(float)
        rows.append(np.flatnonzero(numbers).astype(np.int32))
        values.append(numbers[rows[-1]])
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return sparse.csc_array((np.concatenate(values), np.concatenate(rows), starts), shape=X.shape).tocsr()
