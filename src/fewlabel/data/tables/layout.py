"""Find the table in a grid: its header, its rows, and what stands above and below them."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fewlabel.core.errors import InputError
from fewlabel.data.tables.grid import Grid
from fewlabel.data.tables.notes import note
from fewlabel.data.tables.options import TableOptions, tidy
from fewlabel.data.tables.values import NO_NUMBER

_HEAD = 60  # rows in which the header is sought
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")
_TOTAL = re.compile(r"((grand )?totals?|sum|mean|average):?")


def find_table(grid: Grid, options: TableOptions) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The data rows as text, but for a sheet's numbers. The index holds the rows' numbers in the file, from 1.

    A column without a name is called `column 1`, `column 2` and so on, by its place. The second frame is the same
    table as it was saved: under the header's own cells, and with a workbook's own types.
    """
    filled = np.column_stack([_is_filled(column) for column in grid.columns])
    rows = np.flatnonzero(filled.any(axis=1))
    if not len(rows):
        raise InputError("it is empty")
    start, has_header = _find_start(grid, rows[:_HEAD], options)
    if options.header is None and start > rows[0]:
        note(f"the table was read from row {start + 1}, and what stands above it was skipped; `header` names its row")
    rows = _without_footer(grid, rows[rows >= start + has_header], filled)
    if not len(rows):
        raise InputError("it has a header but no rows")
    _check_widths(grid, start, rows, filled)
    header = grid.rows(np.array([start]))[0] if has_header else [""] * len(grid.columns)
    names = list(map(tidy, header))
    used, indices = np.count_nonzero(filled[rows], axis=0), pa.array(rows)
    kept = [at for at, name in enumerate(names) if name or used[at]]
    columns = [grid.columns[at].take(indices) for at in kept]
    cells = pd.DataFrame(dict(enumerate(pd.array(column, dtype="str") for column in columns)), index=rows + 1)
    cells = cells.set_axis([names[at] or f"column {at + 1}" for at in kept], axis=1)
    saved = (
        cells if grid.typed is None else pd.DataFrame([grid.typed[row] for row in rows], rows + 1, dtype=object)[kept]
    )
    for at in range(len(kept) if grid.typed else 0):
        if (are_numbers := saved.iloc[:, at].map(type).isin([int, float])).any():
            cells.isetitem(at, cells.iloc[:, at].astype(object).mask(are_numbers, saved.iloc[:, at]))
    return cells, saved.set_axis([header[at] for at in kept] if has_header else cells.columns, axis=1)


def _is_filled(column: pa.Array) -> np.ndarray:
    return pc.binary_length(pc.utf8_trim_whitespace(column)).to_numpy() > 0


def _find_start(grid: Grid, head: np.ndarray, options: TableOptions) -> tuple[int, bool]:
    """The position of the table's first row, and whether that is a header."""
    if options.header is False:
        return head[0], False
    if options.header is not None:
        if options.header > len(grid.widths):
            raise InputError(f"`header` names row {options.header}, but there are only {len(grid.widths)}")
        return options.header - 1, True
    rows = [[tidy(cell) for cell in row] for row in grid.rows(head)]
    at, has_header = _guess_start(rows, grid.widths[head], options.targets or [])
    if not has_header:
        note(f"row {head[at] + 1} looks like data, so the columns are numbered; set `header` if it holds their names")
    elif not options.targets and _has_number(rows[at]):
        note(
            f"row {head[at] + 1} is read as the columns' names, numbers included; if it is data, set `header` to false"
        )
    return head[at], has_header


def _guess_start(rows: list[list[str]], widths: np.ndarray, targets: list[str]) -> tuple[int, bool]:
    usual = np.bincount(widths).argmax()
    overlong = (widths > usual) & (np.cumsum(widths == usual) > 0) & (usual > 1)
    counts = [0 if skip else sum(map(bool, row)) for row, skip in zip(rows, overlong, strict=True)]
    most, left = max(counts), int(np.argmax([any(column) for column in zip(*rows, strict=True)]))
    # A header fills its row, but for the corner above row names; a title or a row of group names does not.
    full = next(at for at, row in enumerate(rows) if counts[at] + (not row[left]) >= most)
    wanted = {tidy(name).casefold() for name in targets}
    naming = [at for at, row in enumerate(rows) if wanted and wanted <= {cell.casefold() for cell in row}]
    naming = [at for at in naming if counts[at] > 1 or at == full]
    # If the fullest row holds data, the header may be a row above it that leaves some columns unnamed.
    above = naming or [at for at in range(full) if 2 * counts[at] > most][:1]
    candidates = [full, *above] if full in naming or not naming else above
    for at in sorted(candidates, key=lambda at: _has_number(rows[at])):
        if _is_header(rows[at], rows[at + 1 :]):
            return at, True
    if naming:
        return naming[0], True
    return next((at for at in range(full) if widths[at] == widths[full] and _has_number(rows[at])), full), False


def _has_number(row: list[str]) -> bool:
    return any(map(_NUMBER.fullmatch, row))


def _is_header(row: list[str], below: list[list[str]]) -> bool:
    """Names are words above numbers, or words that never come again in their column."""
    numbers, recurring = [], []
    for at, cell in enumerate(row):
        column = [each[at] for each in below if each[at].casefold() not in NO_NUMBER]
        if cell.casefold() in NO_NUMBER:
            continue
        if _NUMBER.fullmatch(cell):
            numbers.append(cell)
        elif 2 * sum(bool(_NUMBER.fullmatch(each)) for each in column) > len(column):
            return True
        else:
            recurring.append(cell in column)
    if not numbers:
        return 2 * sum(recurring) <= len(recurring)
    values = [float(cell) for cell in numbers if re.fullmatch(r"\d+(\.\d+)?", cell)]
    steps = np.diff(values)
    # Years, wavelengths and the numbers that pandas gives to columns rise in even steps.
    return len(values) == len(numbers) > 1 and not any(recurring) and _rise_evenly(steps, has_words=bool(recurring))


def _rise_evenly(steps: np.ndarray, has_words: bool) -> bool:
    return bool((len(steps) > 1 or has_words) and steps.min() > 0 and steps.max() < 1.5 * steps.min())


def _without_footer(grid: Grid, rows: np.ndarray, filled: np.ndarray) -> np.ndarray:
    """Leave out a closing row of totals, and closing remarks: lone texts without a separator or after an empty row."""
    for _ in range(_HEAD):
        if len(rows) < 3:
            break
        at = int(filled[rows[-1]].argmax())
        column = grid.columns[at]
        text = column[rows[-1]].as_py()
        stands_apart = grid.widths[rows[-1]] == 1 or rows[-1] > rows[-2] + 1
        is_remark = stands_apart and filled[rows[-1]].sum() == 1 and len(grid.columns) > 2 and not _has_number([text])
        is_total = _TOTAL.fullmatch(tidy(text).casefold()) and pc.sum(pc.equal(column, text)).as_py() == 1
        if not (is_remark or is_total):
            break
        note(f"row {rows[-1] + 1} ({text[:40]!r}) is taken for a {'remark' if is_remark else 'total'}, and skipped")
        rows = rows[:-1]
    return rows


def _check_widths(grid: Grid, first: int, rows: np.ndarray, filled: np.ndarray) -> None:
    """Cells that have slipped into other columns would be read under the wrong names."""
    width = grid.widths[first]
    if len(long := rows[filled[rows, width:].any(axis=1)]):
        raise InputError(
            f"row {long[0] + 1} has {grid.widths[long[0]]} cells, but row {first + 1} has {width}; name every column, "
            f"and put quotation marks around a cell that holds {grid.separator!r}"
        )
    width = np.flatnonzero(filled[first]).max(initial=0) + 1
    short = rows[grid.widths[rows] < width]
    # Some people type unlabelled rows without their last separator. Any other short row has lost something.
    if len(broken := short if len(short) == 1 else short[grid.widths[short] < width - 1]):
        raise InputError(
            f"row {broken[0] + 1} has {grid.widths[broken[0]]} cells, but row {first + 1} has {width}; "
            "is the file cut off, or a separator missing?"
        )
    if len(short):
        note(f"{len(short)} rows, from row {short[0] + 1} on, lack their last cell, which is read as missing")
