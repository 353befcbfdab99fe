"""Take back the files that `ask` wrote, once labels were typed into them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError, option
from fewlabel.data.files import File, error_context
from fewlabel.data.tables.cells import RawTable, read_cells
from fewlabel.data.tables.options import TableOptions, select
from fewlabel.data.tables.parser import TableParser
from fewlabel.data.tables.schema import ASKED, ROW, output_columns
from fewlabel.data.tables.write import as_saved
from fewlabel.labeling.outputs import comparable

CONFLICT = ["row in file", "target", "kept", "other label", "found in"]


def with_labels(table: TableParser, paths: Sequence[Path]) -> tuple[TableParser, pd.DataFrame]:
    """The table with these files' labels in its empty cells, and the conflicts. In those, the first label is kept."""
    conflicts = []
    for path in paths:
        given, raw = open_round(path, table), table.raw
        with error_context(path.name):
            names = select(table.options.targets or [], given.names)
            if not names:
                raise InputError(f"its labels need {option('targets')}, to say which column holds them")
            has_label = np.column_stack([given[name].filled for name in names])
            needed = np.asarray(has_label.any(axis=1))
            rows = _match(given, table, needed, set(names))
        for name, filled in zip(names, has_label.T, strict=True):
            cells = given[name].cells[filled].set_axis(rows[filled])
            taken = table[name].filled if name in table.names else np.zeros(len(raw.frame), bool)
            raw = _put(raw, name, cells[~cells.index.duplicated() & ~taken[cells.index]], table.decimal)
            kept = raw.frame[name].iloc[cells.index]
            for at in np.flatnonzero(comparable(kept).to_numpy() != comparable(cells).to_numpy()):
                conflicts.append((kept.index[at], name, kept.iloc[at], cells.iloc[at], path.name))
        if ASKED in given.names:
            asked = given[ASKED].cells.set_axis(rows)[needed]
            raw = _put(raw, ASKED, asked[~asked.index.duplicated()], None)
        table = TableParser(raw, table.options, table.decimal)
    return table, pd.DataFrame(conflicts, columns=CONFLICT)


def open_round(path: Path, table: TableParser) -> TableParser:
    """A file that `ask` wrote, with its columns spelt as the `table`'s. The options about labels hold for both."""
    shared = table.options.model_dump(include={"targets", "missing", "not_missing", "match_case", "encoding"})
    raw = read_cells(File(path=path), TableOptions(**shared))
    usual = {name.casefold(): name for name in (*table.names, ROW, ASKED) if name not in raw.frame}
    names = {name: usual.pop(name.casefold(), name) for name in raw.frame if name not in table.names}
    frame, saved = (own.rename(columns=names) for own in (raw.frame, as_saved(raw)))
    return TableParser(replace(raw, frame=frame, saved=saved), TableOptions(**shared))


def _match(given: TableParser, table: TableParser, needed: np.ndarray, targets: set[str]) -> np.ndarray:
    """The position in the `table` of each `given` row: by its id, else by its row number, else by its cells."""
    frame, theirs = table.raw.frame, given.raw.frame
    ignored = targets | output_columns(given.names) | output_columns(table.names)
    shared = [name for name in given.names if name in frame and name not in ignored]
    ids = select([table.options.id], table.names) if table.options.id else []
    if ids and ids[0] in shared and frame[ids[0]].is_unique:
        shared = ids
    elif ROW in theirs:
        rows = frame.index.get_indexer(pd.to_numeric(theirs[ROW], errors="coerce"))
        if (rows[needed] >= 0).all() and _are_same(theirs[shared][needed], frame[shared].iloc[rows[needed]]):
            return rows
    if not shared:
        raise InputError(f"its rows cannot be found in the table; keep its column {ROW}, or that of {option('id')}")
    ours, wanted = (pd.util.hash_pandas_object(own[shared].apply(comparable), index=False) for own in (frame, theirs))
    is_whole = set(shared) >= set(table.names) - ignored
    if not is_whole and ours[ours.duplicated()].isin(wanted[needed]).any():
        raise InputError(f"its columns do not tell the table's rows apart; name a column of ids with {option('id')}")
    first = np.flatnonzero(~ours.duplicated())
    rows = np.append(first, -1)[pd.Index(ours.iloc[first]).get_indexer(wanted)]
    if (lost := needed & (rows < 0)).any():
        raise InputError(
            f"row {theirs.index[lost.argmax()]} is not in the table ({lost.sum()} such in all); if cells were changed "
            f"since it was asked for, name a column of ids with {option('id')}"
        )
    return rows


def _are_same(theirs: pd.DataFrame, ours: pd.DataFrame) -> bool:
    """Whether most columns that vary agree in every row. A spreadsheet may have respelt the others, such as dates."""
    pairs = [(comparable(theirs[name]).to_numpy(), comparable(ours[name]).to_numpy()) for name in theirs]
    agree = [(a == b).all() for a, b in pairs if len(theirs) == 1 or len({*a, *b}) > 1]
    return 2 * sum(agree) >= len(agree)


def _put(raw: RawTable, name: str, cells: pd.Series, decimal: str | None) -> RawTable:
    """Write `cells`, which are indexed by position, into a column. One that is new comes last."""
    frame, saved = raw.frame.copy(deep=False), as_saved(raw).copy(deep=False)
    at = frame.columns.get_loc(name) if name in frame else saved.shape[1]
    for each in (frame, saved):
        if name not in raw.frame:
            each.insert(at, name, pd.array([""] * len(each), "str"))
        each.isetitem(at, _filled(each.iloc[:, at], cells, decimal))
    return replace(raw, frame=frame, saved=None if raw.saved is None else saved)


def _filled(column: pd.Series, cells: pd.Series, decimal: str | None) -> pd.Series:
    """The new cells take the type of the old, though the two files be of different formats."""
    texts = cells.map(
        lambda cell: f"{cell:.15g}".replace(".", decimal or ".") if isinstance(cell, float) else str(cell)
    )
    numbers = pd.to_numeric(texts.astype("str").str.replace(",", "."), errors="coerce")
    old = column.dropna().astype(object)
    are_numbers = pd.api.types.infer_dtype(old[old != ""]) in ("integer", "floating", "mixed-integer-float")
    new = numbers if are_numbers and numbers.notna().all() else texts if column.dtype == "str" else cells
    filled = column.astype(object).copy()
    filled.iloc[cells.index] = new.to_numpy(object)
    return (
        filled.astype("str") if column.dtype == "str" else filled.convert_dtypes() if column.dtype != object else filled
    )
