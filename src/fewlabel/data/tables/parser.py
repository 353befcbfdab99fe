"""From the cells of one file to typed columns."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from fewlabel.columns.column import Column
from fewlabel.columns.decimals import plain_numbers, survey
from fewlabel.columns.types import MEASURES, Category, Kind, as_measure, recognise
from fewlabel.columns.values import NO_NUMBER
from fewlabel.core.errors import InputError, option
from fewlabel.data.tables.cells import Dialect, RawTable
from fewlabel.data.tables.notes import note
from fewlabel.data.tables.options import TableOptions, select

Result = TypeVar("Result")


class TableParser:
    """`parser[name]` is a `Column` that knows what the whole file shows. `decimal` holds where that is no mark."""

    def __init__(self, raw: RawTable, options: TableOptions, decimal: str | None = None) -> None:
        self.raw, self.options, self.names = raw, options, raw.frame.columns.tolist()
        self.nominal = set(select(options.nominal, self.names))
        separator = raw.dialect.separator
        texts = {name: _texts(cells) for name, cells in raw.frame.items() if cells.dtype.name in ("str", "object")}
        found, is_numeric = survey(list(texts.values()), separator) if texts and len(raw.frame) else (None, ())
        self.decimal = options.decimal or found or decimal
        if found == separator == "," and not options.decimal:
            note(
                f"cells such as 1,2 are read as numbers; if they list answers, name the column with {option('nominal')}"
            )
        mixed = set(raw.frame.columns[raw.frame.dtypes.to_numpy() == np.dtype(object)])
        self._numeric = {name: own for name, own in compress(texts.items(), is_numeric) if name not in mixed}
        self._columns: dict[str, Column] = {}

    def __getitem__(self, name: str) -> Column:
        if name not in self._columns:
            self._columns[name] = Column(self.raw.frame, name, self.options, self.dialect, self._plain.get(name))
        return self._columns[name]

    @cached_property
    def dialect(self) -> Dialect:
        """How the file was written."""
        return replace(self.raw.dialect, decimal=self.decimal)

    @cached_property
    def _plain(self) -> dict[str, np.ndarray | None]:
        markers, columns = self.options.markers(NO_NUMBER), list(self._numeric.values())
        return dict(zip(self._numeric, plain_numbers(columns, self.dialect, markers), strict=True))

    def simple_kind(self, column: Column) -> Kind:
        """Numbers or categories, for data that has no encoder of anything else."""
        return (None if column.name in self.nominal else recognise(column, MEASURES)) or Category.recognise(column)

    def typed(self, names: Iterable[str], as_numbers: bool = False) -> dict[str, Any]:
        """These columns as floats or categories."""
        return self.each(names, lambda column: (as_measure if as_numbers else self.simple_kind)(column).read(column))

    def each(self, names: Iterable[str], read: Callable[[Column], Result]) -> dict[str, Result]:
        """Read every column. One refusal names all that fail, and gives each remedy once."""
        results, causes = {}, dict[str, list[str]]()
        for name in names:
            try:
                results[name] = read(self[name])
            except InputError as error:
                cause, _, remedy = str(error).rpartition("; ")
                alike = causes.setdefault(f"; {remedy}" if cause else "", [])
                alike.append(f"column {name!r}" + (f": {cause or remedy}" if len(alike) < 5 else ""))
        if causes:
            raise InputError(".\n".join(", and ".join(alike) + remedy for remedy, alike in causes.items()))
        return results


def _texts(cells: Any) -> pa.ChunkedArray:
    """Of a column that mixes types, the cells that are text."""
    if cells.dtype == object:
        return pa.chunked_array([[cell if isinstance(cell, str) else "" for cell in cells]], pa.large_string())
    return cells.array.__arrow_array__()
