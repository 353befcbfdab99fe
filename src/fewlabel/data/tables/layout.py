"""Find the table in a grid: its header, its rows, and what stands above and below them."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fewlabel.columns.decimals import joined
from fewlabel.core.errors import InputError, option
from fewlabel.core.gaps import NO_NUMBER
from fewlabel.data.tables.grid import Grid
from fewlabel.data.tables.notes import note
from fewlabel.data.tables.options import TableOptions, tidy

_HEAD = 60  # rows in which the header is sought
_ENDS = 100  # columns on each side
_SURVEY_MONKEY = {"Response", "Open-Ended Response"}
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")
_TOTAL = re.compile(r"((grand )?totals?|sum|mean|average):?")


def find_table(grid: Grid, options: TableOptions) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The data rows as text, but for a sheet's numbers. The index holds the rows' numbers in the file, from 1.

    A column without a name is called `column 1`, `column 2` and so on, by its place. The second frame is the same
    table as it was saved: under the header's own cells, and with a workbook's own types.
    """
    cells = joined(grid.columns)
    filled = pc.and_not(pc.not_equal(cells, pa.scalar("", cells.type)), pc.utf8_is_space(cells))
    filled = filled.combine_chunks().to_numpy(zero_copy_only=False).reshape(len(grid.columns), -1).T
    rows = np.flatnonzero(filled.any(axis=1))
    if not len(rows):
        raise InputError("it is empty")
    start, has_header = _find_start(grid, rows[:_HEAD], options)
    if options.header is None and start > rows[0]:
        note(f"the table was read from row {start + 1}, and what is above it skipped; {option('header')} names its row")
    rows = _without_footer(grid, rows[rows >= start + has_header], filled)
    header = grid.row(start) if has_header else [""] * len(grid.columns)
    rows = _without_more_headers(grid, header, rows) if has_header else rows
    if not len(rows):
        raise InputError("it has a header but no rows")
    if has_header and _has_row_names(grid, start, rows, filled):
        note("the header is one cell short, so the first column is read as the rows' names, as R writes them")
        header = ["", *header[:-1]]
    else:
        _check_widths(grid, start, rows, filled)
    return _cut_out(grid, header if has_header else None, rows, filled)


def _cut_out(
    grid: Grid, header: list[str] | None, rows: np.ndarray, filled: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame]:
    names = list(map(tidy, header or [""] * len(grid.columns)))
    kept = [at for at, name in enumerate(names) if name or filled[rows, at].any()]
    first, is_run, indices = int(rows[0]), rows[-1] - rows[0] < len(rows), pa.array(rows)
    columns = (grid.columns[at].slice(first, len(rows)) if is_run else grid.columns[at].take(indices) for at in kept)
    text = pd.StringDtype("pyarrow", np.nan)
    arrays = {place: pd.arrays.ArrowStringArray(column, dtype=text) for place, column in enumerate(columns)}
    saved = cells = pd.DataFrame(arrays, index=rows + 1, copy=False)
    cells.columns = [names[at] or f"column {at + 1}" for at in kept]
    if grid.typed is not None:
        saved = pd.DataFrame([grid.typed[row] for row in rows], rows + 1, dtype=object)[kept]
        for place, (_, column) in enumerate(saved.items()):
            if (are_numbers := column.map(type).isin([int, float])).any():
                cells.isetitem(place, cells.iloc[:, place].astype(object).mask(are_numbers, column))
    own_names = [header[at] for at in kept] if header else cells.columns.tolist()
    return cells, cells if saved is cells and own_names == cells.columns.tolist() else saved.set_axis(own_names, axis=1)


def _find_start(grid: Grid, head: np.ndarray, options: TableOptions) -> tuple[int, bool]:
    """The position of the table's first row, and whether that is a header."""
    if options.header is False:
        return head[0], False
    if options.header is not None:
        if options.header > len(grid.widths):
            raise InputError(f"{option('header')} names row {options.header}, but there are only {len(grid.widths)}")
        return options.header - 1, True
    rows = [[tidy(cell) for cell in grid.row(row, _ends(grid))] for row in head]
    at, has_header = _guess_start(rows, grid.widths[head], options.targets or [])
    if not has_header:
        note(f"row {head[at] + 1} looks like data, so the columns are numbered; if not, give it as {option('header')}")
    elif not options.targets and _has_number(rows[at]):
        note(f"row {head[at] + 1} is read as names, numbers included; if it is data, set {option('header', False)}")
    return head[at], has_header


def _ends(grid: Grid) -> list[int]:
    """The first and the last columns show the layout of a wide table."""
    return [at for at in range(len(grid.columns)) if not _ENDS <= at < len(grid.columns) - _ENDS]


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


def _without_more_headers(grid: Grid, header: list[str], rows: np.ndarray) -> np.ndarray:
    """Leave out the rows of questions and ids that survey tools put below the names, and repeats of the header."""
    places = _ends(grid)
    names = [_squeezed(header[at]) for at in places]

    def is_header(row: int) -> bool:
        cells = grid.row(row, places)
        n_names = sum(_squeezed(cell) == name and name.isalpha() for cell, name in zip(cells, names, strict=True))
        is_survey = cells[0].startswith('{"ImportId"') or (not cells[0] and _SURVEY_MONKEY & set(cells))
        return bool(is_survey) or (n_names > 1 and "startdate" in names)

    skipped = rows[: max((at + 1 for at, row in enumerate(rows[:2]) if is_header(row)), default=0)].tolist()
    like_first, like_last = (pc.equal(grid.columns[at], header[at]).to_numpy() for at in (0, len(header) // 2))
    repeats = rows[(like_first & like_last)[rows]][:_HEAD]
    skipped += [row for row in repeats if len(header) > 1 and grid.row(row) == header and not _has_number(header)]
    if skipped:
        note(
            f"row {skipped[0] + 1}{f' and {len(skipped) - 1} more' * (len(skipped) > 1)}: skipped as part of the header"
        )
    return rows[~np.isin(rows, skipped)]


def _squeezed(text: str) -> str:
    return "".join(text.split()).casefold()


def _has_row_names(grid: Grid, first: int, rows: np.ndarray, filled: np.ndarray) -> bool:
    """Between commas, two columns of digits are more likely one number that its decimal comma has split."""
    width = grid.widths[first]
    if not (grid.widths[rows] == width + 1).all() or not filled[rows, width].any():
        return False
    row = grid.row(rows[0])
    is_split = grid.separator == "," and any(left.isdigit() and right.isdigit() for left, right in pairwise(row))
    return not is_split and len(grid.columns[0].take(rows).unique()) == len(rows)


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
    # Some people type unlabelled rows without their last separator, and some programs leave out closing empty cells.
    # A row that is shorter than most, and than the first kind, has lost something.
    least = min(width - 1, np.bincount(grid.widths[rows]).argmax())
    if len(broken := short if len(short) == 1 else short[grid.widths[short] < least]):
        raise InputError(
            f"row {broken[0] + 1} has {grid.widths[broken[0]]} cells, but row {first + 1} has {width}; "
            "is the file cut off, or a separator missing?"
        )
    if len(short):
        note(f"{len(short)} rows, from row {short[0] + 1} on, lack their last cells, which are read as missing")
