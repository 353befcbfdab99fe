"""Excel and OpenDocument workbooks."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from fewlabel.core.errors import InputError, nearest, option
from fewlabel.data.files import as_input_error, check_archive
from fewlabel.data.limits import check_size
from fewlabel.data.tables.grid import Grid
from fewlabel.data.tables.notes import note
from fewlabel.data.tables.options import tidy

_EXCEL_VALUE = re.compile(rb'<(?:\w++:)?c\s[^<>]*?\br="([A-Za-z]++)(\d++)"[^<>]*+(?<!/)>\s*+<(?:\w++:)?(?:v|is|f)\b')
_OPEN_ELEMENT = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(\s[^<>]*+)?/?>")


def read_sheet(data: bytes, sheet: str | None = None, targets: Sequence[str] = ()) -> Grid:
    """The cells of the named sheet, or of the first visible one that holds a table with the `targets`.

    A formula gives the value that was saved with it. A cell merged over several rows counts in each of them.
    """
    from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

    with as_input_error("the workbook is damaged or locked with a password"):
        if data.startswith(b"PK"):
            _check_extent(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(nearest("sheet", sheet, book.sheet_names))
        merges = b"opendocument" not in data[:100]  # The library tells merged cells for Excel only.
        sheets = (book.get_sheet_by_name(name, load_merged_cells=merges) for name in ([sheet] if sheet else visible))
        cells = _choose(sheets, targets)
        if sheet is None and len(visible) > 1:
            note(f"of the sheets {', '.join(map(repr, visible))}, {cells.name!r} was read; see {option('sheet')}")
        # An error such as #DIV/0! would come as an empty cell, and pass for a missing value.
        rows = cells.to_python(skip_empty_area=False, preserve_errors=True)
        for row in rows:
            row[:] = [cell.value if isinstance(cell, CellError) else _whole(cell) for cell in row]
        _mend_long_times(rows)
        for (top, left), (bottom, _) in cells.merged_cell_ranges if merges else ():
            for row in rows[top + 1 : bottom + 1] if left <= cells.end[1] else ():
                row[left] = rows[top][left]
        return replace(Grid.from_rows([_as_text(cell) for cell in row] for row in rows), typed=rows)


def _choose(sheets: Iterable[Any], targets: Sequence[str]) -> Any:
    wanted, others = {tidy(name).casefold() for name in targets}, []
    for sheet in (each for each in sheets if each.end):
        check_size(sheet.end[0] + 1, sheet.end[1] + 1)
        head = ({tidy(_as_text(cell)).casefold() for cell in row} for row in sheet.to_python(nrows=60))
        if min(sheet.height, sheet.width) > 1 and any(wanted <= row for row in head):
            return sheet
        others.append(sheet)
    if not others:
        raise InputError("it is empty")
    return max(others, key=lambda sheet: sheet.height * sheet.width)


def _check_extent(data: bytes) -> None:
    """The library fills in a sheet's whole rectangle, so one stray value far from the table could take all memory."""
    check_archive(data)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            if name.lower().startswith("xl/worksheets/") and name.endswith(".xml"):
                _check_excel_sheet(archive.read(name))
            elif name == "content.xml":
                _check_open_sheets(archive.read(name))


def _check_excel_sheet(xml: bytes) -> None:
    """Only values count. The dimension that a sheet states includes formatted cells, or may be out of date."""
    letters, n_rows = set(), 0
    for cell in _EXCEL_VALUE.finditer(xml):
        letters.add(cell[1])
        n_rows = max(n_rows, int(cell[2]))
    last = max(map(bytes.upper, letters), key=lambda column: (len(column), column), default=b"")[:10]
    check_size(n_rows, sum((letter - 64) * 26**place for place, letter in enumerate(reversed(last))))


def _check_open_sheets(xml: bytes) -> None:
    """In OpenDocument, a row or a cell may say that it is repeated."""
    n_rows = column = n_columns = 0
    for element in _OPEN_ELEMENT.finditer(xml):
        kind, attributes = element.groups(b"")
        repeated = re.search(rb'-repeated="(\d+)"', attributes)
        count = int(repeated[1]) if repeated else 1
        if kind == b"table":
            n_rows = n_columns = 0
        elif kind == b"table-row":
            n_rows, column = n_rows + count, 0
        else:
            column += count
            if b"value" in attributes or b"formula" in attributes:
                n_columns = max(n_columns, column)
                check_size(n_rows, n_columns)


def _mend_long_times(rows: list[list[Any]]) -> None:
    """Among times of day, one past 24 hours comes as a date in the sheet's first month."""
    for at in {at for row in rows for at, cell in enumerate(row) if isinstance(cell, datetime.time)}:
        for row in rows:
            if isinstance(row[at], datetime.date) and (row[at].year, row[at].month) == (1900, 1):
                row[at] = datetime.datetime.fromisoformat(row[at].isoformat()) - datetime.datetime(1899, 12, 31)


def _whole(cell: object) -> object:
    """A sheet keeps the whole number 7 as 7.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(abs(cell).total_seconds(), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return str(cell)
