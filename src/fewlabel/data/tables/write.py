"""Write a table with the user's cells as they were. A file appears whole or not at all."""

import datetime
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.data.formats.parquet import write_parquet
from fewlabel.data.tables.cells import Dialect, RawTable

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")
SHEET_ROWS, SHEET_COLUMNS, SHEET_CELL = 1_048_575, 16_384, 32_767  # Excel's limits, less the header
_STYLES = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def as_saved(cells: RawTable) -> pd.DataFrame:
    """The table with the names and values that its file holds."""
    return cells.frame if cells.saved is None else cells.saved


def with_columns(cells: RawTable, added: Mapping[str, Any], stale: Iterable[str] = ()) -> pd.DataFrame:
    """The table as it was saved, with new columns at its end. Those of the same names go, and the `stale` ones."""
    saved = as_saved(cells)
    kept = saved.loc[:, ~cells.frame.columns[: saved.shape[1]].isin([*added, *stale])].reset_index(drop=True)
    return pd.concat([kept, pd.DataFrame({name: np.asarray(column) for name, column in added.items()})], axis=1)


def check_fits(table: pd.DataFrame, path: Path) -> None:
    """Refuse a table that the format would cut short or alter."""
    if path.suffix.lower() == ".parquet" and table.columns.has_duplicates:
        raise InputError(f"Parquet cannot hold two columns named {table.columns[table.columns.duplicated()][0]!r}")
    if path.suffix.lower() == ".xlsx":
        lengths = (column.astype("str").str.len().max() for _, column in table.items() if column.dtype.kind in "OU")
        if len(table) > SHEET_ROWS or table.shape[1] > SHEET_COLUMNS or any(n > SHEET_CELL for n in lengths):
            raise InputError("the table or one of its cells is too large for a workbook; write a .csv file")


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` if the block ends well."""
    draft = path.with_name(f".{os.getpid()}.partial{path.suffix}")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        draft.unlink(missing_ok=True)


def write_table(table: pd.DataFrame, path: Path, dialect: Dialect) -> None:
    """Write in the format that the name ends in."""
    check_fits(table, path)
    suffix = path.suffix.lower()
    with atomic_write(path) as draft:
        if suffix == ".xlsx":
            _write_workbook(table, draft, dialect)
        elif suffix == ".parquet":
            typed = pd.DataFrame({name: _of_one_type(column) for name, column in table.items()})
            write_parquet(typed, draft, dialect.metadata)
        else:
            _write_text(table, draft, dialect)


def _write_text(table: pd.DataFrame, path: Path, dialect: Dialect) -> None:
    suffix, decimal = path.suffix.lower(), dialect.decimal or "."
    comma = ";" if decimal == "," else ","
    unusable = (None, " ", "\t") if suffix == ".csv" else (None, " ")
    separator = "\t" if suffix == ".tsv" else comma if dialect.separator in unusable else dialect.separator
    texts = pd.concat([_as_text(column, decimal) for _, column in table.items()], axis=1)
    # With this line end, a lone carriage return inside a cell is quoted too.
    save = partial(texts.to_csv, path, sep=separator, decimal=decimal, index=False, lineterminator="\r\n")
    try:
        save(encoding=dialect.encoding or "utf-8")
    except UnicodeEncodeError:  # A label from another file that this one's code page lacks.
        save(encoding="utf-8-sig")


def _as_text(column: pd.Series, decimal: str = ".") -> pd.Series:
    """Cells of mixed types as text. A workbook keeps the whole number 7 as 7.0."""
    if isinstance(column.dtype, pd.ArrowDtype) and column.dtype.kind == "f":
        return column.astype(column.dtype.numpy_dtype)
    if column.dtype != object:
        return column

    def text(cell: Any) -> str:
        return repr(float(cell)).removesuffix(".0").replace(".", decimal) if isinstance(cell, float) else str(cell)

    return column.map(text, "ignore")


def _of_one_type(column: pd.Series) -> pd.Series:
    if column.dtype != object:
        return column
    column = column.mask(column.map(lambda cell: isinstance(cell, str) and not cell))
    return _as_text(column) if column.dropna().map(type).nunique() > 1 else column


def _write_workbook(table: pd.DataFrame, path: Path, dialect: Dialect) -> None:
    from xlsxwriter import Workbook

    columns = [_numbers_from_text(column, dialect).astype(object) for _, column in table.items()]
    with path.open("wb") as file, Workbook(file, {"constant_memory": True, "remove_timezone": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, table.shape[1] - 1, 18)
        formats = {kind: book.add_format({"num_format": style}) for kind, style in _STYLES.items()}
        for row, cells in enumerate([table.columns, *zip(*columns, strict=True)]):
            for at, cell in enumerate(cells):
                if pd.isna(cell) is True or (isinstance(cell, str) and not cell):
                    continue
                if isinstance(cell, bool | np.bool_):
                    sheet.write_boolean(row, at, bool(cell))
                elif _is_sheet_number(cell):
                    sheet.write_number(row, at, cell)
                elif isinstance(cell, datetime.date) and ((cell.year, cell.month) < (1900, 3) or _has_zone(cell)):
                    sheet.write_string(row, at, cell.isoformat())  # A sheet has no earlier dates, and no time zones.
                elif style := next((style for kind, style in formats.items() if isinstance(cell, kind)), None):
                    sheet.write_datetime(row, at, cell, style)
                else:
                    sheet.write_string(row, at, str(cell))  # Never a formula or a link, whatever it starts with.


def _has_zone(moment: datetime.date) -> bool:
    return isinstance(moment, datetime.datetime) and bool(moment.utcoffset())


def _is_sheet_number(cell: Any) -> bool:
    """A sheet keeps 15 digits, and has no infinity."""
    if isinstance(cell, int | np.integer):
        return abs(int(cell)) < 10**15
    return isinstance(cell, float | np.floating) and bool(np.isfinite(cell))


def _numbers_from_text(column: pd.Series, dialect: Dialect) -> pd.Series:
    """A text file's column of plain numbers. Leading zeros and long codes stay text, as a number would lose them."""
    if column.dtype != "str" or dialect.separator is None:
        return column
    plain = column.str.fullmatch(rf"(-?(0|[1-9]\d{{0,14}})([{dialect.decimal or '.'}]\d+)?)?") | column.isna()
    if not plain.all():
        return column
    numbers = pd.to_numeric(column.str.replace(",", "."))
    return numbers if numbers.nunique() == column[numbers.notna()].nunique() else column  # 1.1 and 1.10 are codes.
