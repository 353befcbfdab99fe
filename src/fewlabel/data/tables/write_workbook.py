"""Write a table as an Excel workbook, in which text stays text."""

import datetime
import io
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.data.tables.cells import Dialect

if TYPE_CHECKING:
    from xlsxwriter import Workbook
    from xlsxwriter.format import Format
    from xlsxwriter.worksheet import Worksheet

# Excel's limits. One more row holds the header.
SHEET_ROWS = 1_048_575
SHEET_COLUMNS = 16_384
SHEET_CELL = 32_767
_SHEET_DIGITS = 15
# Excel counts a 29 February 1900, so its earlier dates are a day off.
_FIRST_MONTH = (1900, 3)

_COLUMN_WIDTH = 18  # characters, which show a date with its time
_NUMBER_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


def check_fits_sheet(table: pd.DataFrame) -> None:
    """Refuse a table that a sheet would cut short."""
    lengths = (column.astype("str").str.len().max() for _, column in table.items() if column.dtype.kind in "OU")
    if len(table) > SHEET_ROWS or table.shape[1] > SHEET_COLUMNS or any(length > SHEET_CELL for length in lengths):
        raise InputError("the table or one of its cells is too large for a workbook; write a .csv file")


def write_workbook(table: pd.DataFrame, path: Path, dialect: Dialect) -> None:
    """Write the table as the one sheet of a workbook. A full disk raises an `OSError`, as for any other format."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    # The library leaves its archive open when it fails, which is harmless only in memory.
    archive = io.BytesIO()
    with TemporaryDirectory() as scratch:
        book = Workbook(archive, {"constant_memory": True, "remove_timezone": True, "tmpdir": scratch})
        _fill_sheet(book, table, dialect)
        try:
            book.close()
        except FileCreateError as error:
            raise OSError(getattr(error.args[0], "strerror", None) or str(error)) from None
    path.write_bytes(archive.getbuffer())


def _fill_sheet(book: "Workbook", table: pd.DataFrame, dialect: Dialect) -> None:
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    sheet.set_column(0, table.shape[1] - 1, _COLUMN_WIDTH)
    formats = {cell_type: book.add_format({"num_format": style}) for cell_type, style in _NUMBER_FORMATS.items()}

    columns = [_numbers_from_text(column, dialect).astype(object) for _, column in table.items()]
    for row, cells in enumerate([table.columns, *zip(*columns, strict=True)]):
        for column, cell in enumerate(cells):
            _write_cell(sheet, row, column, cell, formats)


def _write_cell(sheet: "Worksheet", row: int, column: int, cell: Any, formats: "dict[type, Format]") -> None:
    if pd.isna(cell) is True or (isinstance(cell, str) and not cell):
        return

    if isinstance(cell, bool | np.bool_):
        sheet.write_boolean(row, column, bool(cell))
    elif _is_sheet_number(cell):
        sheet.write_number(row, column, cell)
    elif isinstance(cell, datetime.date) and not _is_sheet_date(cell):
        sheet.write_string(row, column, cell.isoformat())
    elif isinstance(cell, tuple(formats)):
        cell_format = next(formats[cell_type] for cell_type in formats if isinstance(cell, cell_type))
        sheet.write_datetime(row, column, cell, cell_format)
    else:
        sheet.write_string(row, column, str(cell))  # Never a formula or a link, whatever it starts with.


def _is_sheet_date(moment: datetime.date) -> bool:
    """Whether a sheet can hold this date: from March 1900 on, and without an offset from UTC."""
    has_zone = isinstance(moment, datetime.datetime) and bool(moment.utcoffset())
    return (moment.year, moment.month) >= _FIRST_MONTH and not has_zone


def _is_sheet_number(cell: object) -> bool:
    """Whether a sheet can hold this cell as a number: a finite float, or an integer of at most 15 digits."""
    if isinstance(cell, int | np.integer):
        return bool(abs(int(cell)) < 10**_SHEET_DIGITS)
    return isinstance(cell, float | np.floating) and bool(np.isfinite(cell))


def _numbers_from_text(column: pd.Series, dialect: Dialect) -> pd.Series:
    """Convert a text file's column of plain numbers to floats. Leading zeros and long codes keep it as text."""
    if column.dtype != "str" or dialect.separator is None:
        return column

    plain_number = rf"-?(0|[1-9]\d{{0,{_SHEET_DIGITS - 1}}})([{dialect.decimal or '.'}]\d+)?"
    if not (column.str.fullmatch(f"({plain_number})?") | column.isna()).all():
        return column

    # Arrow rounds to the nearest float, which pandas' quick parser does not.
    numbers = column.mask(column == "").str.replace(",", ".").astype("float64[pyarrow]").astype(float)
    are_codes = numbers.nunique() < column[numbers.notna()].nunique()  # as 1.1 and 1.10 are
    return column if are_codes else numbers
