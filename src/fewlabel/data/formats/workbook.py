"""Excel and OpenDocument workbooks."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from fewlabel.core.errors import InputError, nearest
from fewlabel.data.files import MAX_BYTES
from fewlabel.data.tables.grid import MAX_CELLS, Grid, check_size
from fewlabel.data.tables.notes import note
from fewlabel.data.tables.options import tidy


def read_sheet(data: bytes, sheet: str | None = None, targets: Sequence[str] = ()) -> Grid:
    """The cells of the named sheet, or of the first visible one that holds a table with the `targets`.

    A formula gives the value that was saved with it. A cell merged over several rows counts in each of them.
    """
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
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
            note(f"of the sheets {', '.join(map(repr, visible))}, {cells.name!r} was read; `sheet` chooses another")
        rows = cells.to_python(skip_empty_area=False)
        for (top, left), (bottom, _) in cells.merged_cell_ranges if merges else ():
            for row in rows[top + 1 : bottom + 1] if left <= cells.end[1] else ():
                row[left] = rows[top][left]
        return replace(Grid.from_rows([_as_text(cell) for cell in row] for row in rows), typed=rows)
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeError) as error:
        raise InputError(f"the workbook is damaged or locked with a password ({error})") from None


def _choose(sheets: Iterable[Any], targets: Sequence[str]) -> Any:
    wanted, others = {tidy(name).casefold() for name in targets}, []
    for sheet in (each for each in sheets if each.end):
        check_size(*sheet.end)
        head = ({tidy(_as_text(cell)).casefold() for cell in row} for row in sheet.to_python(nrows=60))
        if min(sheet.height, sheet.width) > 1 and any(wanted <= row for row in head):
            return sheet
        others.append(sheet)
    if not others:
        raise InputError("it is empty")
    return max(others, key=lambda sheet: sheet.height * sheet.width)


def _check_extent(data: bytes) -> None:
    """The library fills in a sheet's whole rectangle, so one stray value far from the table could take all memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise InputError(f"unpacked, the workbook is past the limit of {MAX_BYTES:,} bytes; save it as CSV")
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                with archive.open(name) as file:
                    claimed = re.findall(rb'<dimension ref="(?:\w+:)?([A-Z]+)(\d+)"', file.read(4000))
                # The claim includes cells that are only formatted, so a large one is checked against the values.
                if not claimed or _extent(claimed)[0] * _extent(claimed)[1] > MAX_CELLS:
                    filled = re.findall(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)><(?:v|is|f)\b', archive.read(name))
                    check_size(*_extent(filled))


def _extent(references: list[tuple[bytes, bytes]]) -> tuple[int, int]:
    letters = max((column for column, _ in references), key=lambda column: (len(column), column), default=b"")
    n_columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    return max((int(row) for _, row in references), default=0), n_columns


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, datetime.timedelta):
        return _as_text(cell / datetime.timedelta(days=1))
    return str(cell)
