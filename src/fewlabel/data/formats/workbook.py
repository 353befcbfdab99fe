"""Excel and OpenDocument workbooks."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from fewlabel.columns.values import tidy
from fewlabel.core.errors import InputError, nearest, note, option
from fewlabel.data.files import as_input_error, check_archive
from fewlabel.data.limits import check_size
from fewlabel.data.tables.grid import Grid
from fewlabel.data.tables.header import N_HEAD_ROWS
from fewlabel.data.tables.notes import SkippedNote

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_EXCEL_VALUE = re.compile(rb'<(?:\w++:)?c\s[^<>]*?\br="([A-Za-z]++)(\d++)"[^<>]*+(?<!/)>\s*+<(?:\w++:)?(?:v|is|f)\b')
_OPEN_ELEMENT = re.compile(rb"<table:(table|table-row|table-cell|covered-table-cell)(\s[^<>]*+)?/?>")
# A sheet counts its days from here.
_DAY_ZERO = datetime.datetime(1899, 12, 31)


def read_sheet(data: bytes, sheet: str | None = None, targets: Sequence[str] = ()) -> Grid:
    """The cells of the named sheet, or of the first visible one that holds a table with the `targets`.

    A formula gives the value that was saved with it. A cell merged over several rows counts in each of them.
    """
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    with as_input_error("the workbook is damaged or locked with a password"):
        if data.startswith(b"PK"):
            _check_extent(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        visible = [entry.name for entry in book.sheets_metadata if entry.visible == SheetVisibleEnum.Visible]
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(nearest("sheet", sheet, book.sheet_names))

        is_excel = b"opendocument" not in data[:100]  # The library tells merged cells for Excel only.
        sheets = (book.get_sheet_by_name(name, load_merged_cells=is_excel) for name in ([sheet] if sheet else visible))
        chosen = _choose_sheet(sheets, targets)
        if sheet is None and len(visible) > 1:
            note(
                f"of the sheets {', '.join(map(repr, visible))}, {chosen.name!r} was read; see {option('sheet')}",
                SkippedNote,
            )

        rows = _typed_rows(chosen)
        if is_excel:
            _fill_merged_cells(rows, chosen)
        return replace(Grid.from_rows([_as_text(cell) for cell in row] for row in rows), typed=rows)


def _choose_sheet(sheets: Iterable["CalamineSheet"], targets: Sequence[str]) -> "CalamineSheet":
    """The first sheet with a row that names the targets, or else the largest."""
    wanted = {tidy(name).casefold() for name in targets}
    others = []
    for sheet in sheets:
        if not sheet.end:
            continue
        check_size(sheet.end[0] + 1, sheet.end[1] + 1)
        head = ({tidy(_as_text(cell)).casefold() for cell in row} for row in sheet.to_python(nrows=N_HEAD_ROWS))
        if min(sheet.height, sheet.width) > 1 and any(wanted <= row for row in head):
            return sheet
        others.append(sheet)

    if not others:
        raise InputError("it is empty")
    return max(others, key=lambda sheet: sheet.height * sheet.width)


def _typed_rows(sheet: "CalamineSheet") -> list[list[object]]:
    """The cells as Python's numbers, dates and texts. An error such as #DIV/0! is its text, and no missing value."""
    from python_calamine import CellError

    rows = cast(list[list[object]], sheet.to_python(skip_empty_area=False, preserve_errors=True))
    for row in rows:
        row[:] = [cell.value if isinstance(cell, CellError) else _whole_as_int(cell) for cell in row]
    _mend_long_times(rows)
    return rows


def _fill_merged_cells(rows: list[list[object]], sheet: "CalamineSheet") -> None:
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]


def _check_extent(data: bytes) -> None:
    """Refuse a sheet past the limit. The library fills in its whole rectangle, up to any stray value far away."""
    check_archive(data)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            if name.lower().startswith("xl/worksheets/") and name.endswith(".xml"):
                _check_excel_sheet(archive.read(name))
            elif name == "content.xml":
                _check_open_sheets(archive.read(name))


def _check_excel_sheet(xml: bytes) -> None:
    """Refuse a sheet past the size limit, measured by its values: the dimension that it states is unreliable."""
    letters = set()
    n_rows = 0
    for cell in _EXCEL_VALUE.finditer(xml):
        letters.add(cell[1])
        n_rows = max(n_rows, int(cell[2]))

    last = max(map(bytes.upper, letters), key=lambda column: (len(column), column), default=b"")[:10]
    n_columns = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(last)))
    check_size(n_rows, n_columns)


def _check_open_sheets(xml: bytes) -> None:
    """Refuse an OpenDocument sheet past the size limit, counting the rows and cells marked as repeated."""
    n_rows = 0
    n_columns = 0
    column = 0
    for element in _OPEN_ELEMENT.finditer(xml):
        tag, attributes = element.groups(b"")
        repeated = re.search(rb'-repeated="(\d+)"', attributes)
        count = int(repeated[1]) if repeated else 1
        if tag == b"table":
            n_rows = 0
            n_columns = 0
        elif tag == b"table-row":
            n_rows += count
            column = 0
        else:
            column += count
            if b"value" in attributes or b"formula" in attributes:
                n_columns = max(n_columns, column)
                check_size(n_rows, n_columns)


def _mend_long_times(rows: list[list[object]]) -> None:
    """Turn times past 24 hours into durations. Among times of day, they come as dates in the sheet's first month."""
    time_columns = {at for row in rows for at, cell in enumerate(row) if isinstance(cell, datetime.time)}
    for at in time_columns:
        for row in rows:
            cell = row[at]
            if isinstance(cell, datetime.date) and (cell.year, cell.month) == (1900, 1):
                row[at] = datetime.datetime.fromisoformat(cell.isoformat()) - _DAY_ZERO


def _whole_as_int(cell: object) -> object:
    """A cell, with a whole number as an integer: a sheet keeps 7 as 7.0."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(abs(cell).total_seconds(), 60)
        sign = "-" if cell.days < 0 else ""
        return f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
    return str(cell)
