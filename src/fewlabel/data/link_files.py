"""Read a file of links between the rows of a table: a link in each row, with two ids and perhaps a weight."""

import codecs
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fewlabel.columns.column import Column
from fewlabel.columns.types import Number
from fewlabel.core.errors import InputError, some_of
from fewlabel.core.types.keys import find_rows
from fewlabel.core.typing import Adjacency
from fewlabel.data.files import File, error_context
from fewlabel.data.links import adjacency
from fewlabel.data.tables.cell_values import holds_records, shared_codes
from fewlabel.data.tables.cells import RawTable, read_cells
from fewlabel.data.tables.notes import HeaderNote
from fewlabel.data.tables.options import TableOptions
from fewlabel.data.tables.parser import TableParser

END_NAMES = (("source", "target"), ("from", "to"), ("src", "dst"))
WEIGHT_NAMES = ("weight", "weights")
# Two ends, a weight and a time, as in KONECT's files. Anything wider needs names.
_MAX_UNNAMED_COLUMNS = 4
_LINE = re.compile(rb"[^\r\n]*(\r\n|\r|\n|$)")
# Such a line is a comment even where nodes are named like hashtags.
_PLAIN_COMMENT = re.compile(r"[#%]([#%\s].*)?")
_LAYOUT_REMEDY = "give it a link in each row, under the header from,to or from,to,weight"


@dataclass(frozen=True)
class LinkList:
    """The symmetric `graph` of a file's links, and how the file was read.

    `ends` and `weight` name the columns that were used, and `unused` the others. `dangling` are the numbers of the rows
    that were left out, since they name an id that the table lacks.
    """

    graph: Adjacency
    ends: tuple[str, str]
    weight: str | None
    unused: list[str]
    dangling: pd.Index


def read_link_file(
    file: File, ids: pd.Series, table_name: str, options: TableOptions | None = None, lenient: bool = False
) -> LinkList:
    """Read the links between the rows of the table that has these `ids`.

    By default the file has no other columns, a third holds weights whatever its name, and every id must be known. If
    `lenient`, other columns and links to unknown ids are left out, and a named column of weights is called `weight`.
    """
    find = _IdFinder(ids)
    parser = _open(file, find, options or TableOptions())
    with error_context(file.name):
        check_link_a_row(parser)
        positions = {name: find(parser[name]) for name in parser.names}
        names = _without_row_counter(parser, positions)
        if not lenient and len(names) not in (2, 3):
            raise InputError(f"it has {len(names)} columns", _LAYOUT_REMEDY)
        ends = _ends(parser, {name: positions[name] for name in names}, f"{ids.name!r} in {table_name}", lenient)
        others = [name for name in names if name not in ends]
        weight = _weight_column(parser, others, lenient)

        pairs = np.column_stack([positions[end] for end in ends])
        weights = _weights(parser, weight)
        is_dangling = (pairs < 0).any(axis=1)
        if is_dangling.any() and not lenient:
            raise _dangling_refusal(parser, ends, pairs, table_name)

    graph = adjacency(pairs[~is_dangling], len(ids), weights[~is_dangling])
    unused = [name for name in others if name != weight]
    return LinkList(graph, ends, weight, unused, parser.raw.frame.index[is_dangling])


def without_comments(file: File, is_data: Callable[[str], bool] | None = None) -> File:
    """The file with the comments at its top as empty lines, so that its rows keep their numbers.

    A comment starts with `#` or `%`, and `is_data` does not hold for it. By default a space must follow that sign.
    """
    content = file.read()
    start = len(codecs.BOM_UTF8) if content.startswith(codecs.BOM_UTF8) else 0
    end = start
    n_lines = 0
    for match in _LINE.finditer(content, start):
        line = match[0].decode(errors="replace").strip()
        is_comment = _PLAIN_COMMENT.fullmatch(line) or (line.startswith(("#", "%")) and is_data and not is_data(line))
        if not match[0] or (line and not is_comment):
            break
        if line.casefold().startswith("%%matrixmarket"):
            raise InputError(
                f"{file.name} is a Matrix Market file, which numbers rows and names no ids", _LAYOUT_REMEDY
            )
        end = match.end()
        n_lines += 1
    return _ReadFile.model_construct(**dict(file), content=content[:start] + b"\n" * n_lines + content[end:])


def check_link_a_row(parser: TableParser) -> None:
    """Refuse an adjacency matrix, and an array with a link in each column."""
    frame = parser.raw.frame
    n_rows, n_columns = frame.shape
    is_unnamed = not has_names(parser.raw) or all(name.isdigit() for name in parser.names[1:])
    if n_rows <= 3 and n_columns > _MAX_UNNAMED_COLUMNS and is_unnamed:
        raise InputError(f"its {n_rows} rows have {n_columns:,} cells, as if each column were a link", _LAYOUT_REMEDY)

    # A matrix has its ids along both sides, or else mostly zeros where the ids belong. It need not be square.
    others = parser.names[1:]
    is_square = n_columns > 3 and set(others) == set(frame.iloc[:, 0].astype("str"))
    is_wide = n_columns > _MAX_UNNAMED_COLUMNS and not _named_ends(parser.names)
    if is_square or (is_wide and all(_is_mostly_zero(parser[name]) for name in others[:2])):
        raise InputError(f"it is a matrix of {n_rows:,} × {n_columns:,} cells", _LAYOUT_REMEDY)


def has_names(raw: RawTable) -> bool:
    """Whether the file names any column."""
    return not all(re.fullmatch(r"column \d+", name) for name in raw.frame)


def has_saved_index(parser: TableParser) -> bool:
    """Whether the first of three or more columns is the index that pandas or R saved with the links."""
    is_named_so = parser.names[0].casefold() in ("column 1", "unnamed: 0", "index")
    return len(parser.names) > 2 and has_names(parser.raw) and is_named_so


def _is_mostly_zero(column: Column) -> bool:
    is_nonzero = column.filled if column.numbers is None else abs(column.numbers) > 0
    return bool(is_nonzero.mean() <= 0.5)


class _ReadFile(File):
    """A file whose `content` is already at hand."""

    content: bytes

    def read(self) -> bytes:
        return self.content


class _IdFinder:
    """Gives the position among the table's ids of each cell of a column, or −1."""

    def __init__(self, ids: pd.Series) -> None:
        self.ids = ids
        self._column = Column(ids)

    def __call__(self, keys: Column) -> np.ndarray:
        if holds_records(keys):
            return np.full(len(keys.cells), -1)
        positions = self.exactly(keys.cells)
        if (positions >= 0).all():
            return positions

        # A spreadsheet may have saved 0042 as 42. That counts where only one id has this value.
        try:
            id_codes, codes = shared_codes(self._column, keys)
        except InputError:
            return positions
        single = np.flatnonzero(~pd.Index(id_codes).duplicated(keep=False) & (id_codes >= 0))
        by_value = np.append(single, -1)[pd.Index(id_codes[single]).get_indexer(codes)]
        return np.where(positions >= 0, positions, by_value)

    def exactly(self, keys: pd.Series) -> np.ndarray:
        return find_rows(keys, "", self.ids, "", allow_dangling=True)


def _open(file: File, find: _IdFinder, options: TableOptions) -> TableParser:
    """Read the file as any table is read, but let the ids tell whether its first row is a header."""

    def starts_with_an_id(line: str) -> bool:
        first_cells = pd.Series([line.split(separator)[0] for separator in ",;|\t "])
        return bool((find.exactly(first_cells) >= 0).any())

    file = without_comments(file, starts_with_an_id)
    file_options = TableOptions(targets=[], **options.model_dump(include={"encoding", "missing", "not_missing"}))
    # Such a note suggests an option that concerns the table, and the ids settle the matter here.
    with warnings.catch_warnings(action="ignore", category=HeaderNote):
        raw = read_cells(file, file_options)
        header = _true_header(raw, find)
        if header is not None:
            raw = read_cells(file, file_options.model_copy(update={"header": header}))
    return TableParser(raw, file_options, options.decimal)


def _true_header(raw: RawTable, find: _IdFinder) -> int | None:
    """The value of the option `header` that corrects a wrong guess about the first row, or None if it was right."""
    is_parquet = raw.saved is not None and isinstance(raw.saved.dtypes.iloc[0], pd.ArrowDtype)
    if raw.saved is None or is_parquet:  # The format names its columns.
        return None
    if not has_names(raw):
        # pandas writes an empty corner above its index, and numbers for the names that it lacks.
        return int(raw.frame.index[0]) if raw.frame.iloc[0, 0] == "" and raw.frame.shape[1] > 2 else None

    first_cells = pd.Series(raw.saved.columns[:2].astype("str"))
    if _named_ends(raw.frame.columns.tolist()) or not first_cells[0]:
        return None
    return False if (find(Column(first_cells)) >= 0).any() else None


def _named_ends(names: list[str]) -> tuple[str, str] | None:
    by_folded = {name.casefold(): name for name in names}
    pairs = (pair for pair in END_NAMES if set(pair) <= by_folded.keys())
    return next(((by_folded[first], by_folded[second]) for first, second in pairs), None)


def _without_row_counter(parser: TableParser, positions: dict[str, np.ndarray]) -> list[str]:
    """The columns, but for a first one that numbers the rows, as pandas and R write it."""
    first, *others = parser.names
    if len(others) < 2 or first in (_named_ends(parser.names) or ()):
        return parser.names
    if has_saved_index(parser):
        return others

    numbers = parser[first].numbers
    counts_rows = numbers is not None and numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    if not counts_rows or not all(map(_holds_ids, (positions[name] for name in others[:2]))):
        return parser.names
    if (positions[first] < 0).any():
        return others

    # Both readings give links between ids, unless the last column is too plain to be an end.
    last = others[1]
    if last.casefold() in WEIGHT_NAMES or len(np.unique(positions[last])) == 1:
        return parser.names
    raise InputError(f"its {first!r} may number the rows or be one end of the links", _LAYOUT_REMEDY)


def _holds_ids(positions: np.ndarray) -> bool:
    return bool((positions >= 0).mean() >= 0.5)


def _ends(parser: TableParser, positions: dict[str, np.ndarray], id_name: str, lenient: bool) -> tuple[str, str]:
    """Choose the two columns that hold the ends of the links: by name, or else by their ids. Ambiguity is refused."""
    names = list(positions)
    named = _named_ends(names)
    with_ids = [name for name in names if _holds_ids(positions[name]) and name.casefold() not in WEIGHT_NAMES]
    if named and (not lenient or set(named) <= set(with_ids)):
        return named

    may_have_weights = len(names) == 3 or (not has_names(parser.raw) and len(names) == _MAX_UNNAMED_COLUMNS)
    is_wide = not has_names(parser.raw) and len(names) > _MAX_UNNAMED_COLUMNS
    if is_wide or len(with_ids) > (3 if may_have_weights else 2):
        cause = f"any two of its {len(names):,} columns might be the ends of the links, as in a matrix"
        raise InputError(cause, _LAYOUT_REMEDY)
    if len(with_ids) >= 2 and not named:
        return with_ids[0], with_ids[1]
    if not lenient:
        return names[0], names[1]
    raise InputError(f"it needs two columns with the values of {id_name}", _LAYOUT_REMEDY)


def _weight_column(parser: TableParser, others: list[str], lenient: bool) -> str | None:
    """Choose the column of weights among the `others` (those that are not ends), or None if there is none."""
    named = [name for name in others if name.casefold() in WEIGHT_NAMES]
    if named or not others:
        return next(iter(named), None)
    if not lenient:
        return others[0]
    is_third = not has_names(parser.raw) and parser.names.index(others[0]) >= 2
    return others[0] if is_third and Number.recognise(parser[others[0]]) else None


def _weights(parser: TableParser, name: str | None) -> np.ndarray:
    """Each link's weight from the column `name`, or 1 without one. Empty and negative weights are refused."""
    rows = parser.raw.frame.index
    if name is None:
        return np.ones(len(rows))

    weights = np.asarray(parser.typed([name], as_numbers=True)[name], float)
    unusable = rows[~(weights >= 0)]
    if len(unusable):
        subject = f"row {unusable[0]} has" if len(unusable) == 1 else f"rows {some_of(unusable)} have"
        raise InputError(f"{subject} an empty or negative weight in {name!r}")
    return weights


def _dangling_refusal(parser: TableParser, ends: tuple[str, str], pairs: np.ndarray, table_name: str) -> InputError:
    cells = parser.raw.frame[list(ends)]

    def describe(place: np.ndarray) -> str:
        cell = cells.iloc[place[0], place[1]]
        is_empty = pd.isna(cell) or not str(cell).strip()
        return f"row {cells.index[place[0]]} has {'an empty cell' if is_empty else repr(str(cell))}"

    return InputError(f"it names ids that {table_name} lacks: {some_of(np.argwhere(pairs < 0), describe)}")
