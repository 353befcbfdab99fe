"""Digests of what a row's cells only point to: an image's bytes, or the values of a series in a `.ts` file."""

import hashlib
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from fewlabel.columns.column import Column
from fewlabel.columns.types import Image
from fewlabel.core.file_names import path_from_text
from fewlabel.data.formats.ts import CASE
from fewlabel.data.tables.options import select
from fewlabel.data.tables.parser import TableParser
from fewlabel.data.tables.schema import DIGEST

# The prefix keeps a spreadsheet from reading a digest as a number. 64 bits tell millions of rows apart.
_PREFIX = "sha256:"
_HEX_DIGITS = 16


class RowContents:
    """The contents of a table's rows. `pointers` are the columns that point to them, such as the images' paths."""

    def __init__(self, table: TableParser) -> None:
        self.table = table
        self.pointers = [CASE] if table.raw.gathered == [CASE] else _image_columns(table)

    def digests(self, rows: np.ndarray) -> np.ndarray:
        """One digest for each of these rows."""
        return _combine_digests([self._column_digests(name, rows) for name in self.pointers])

    @cached_property
    def all_digests(self) -> np.ndarray:
        """One digest for each row."""
        return self.digests(np.arange(len(self.table.raw.frame)))

    def digests_in(self, file: TableParser) -> np.ndarray | None:
        """The digest of each row of a labels file, or None if the file says nothing of contents.

        A row that states no digest has that of what its cells point to now.
        """
        if not self.pointers:
            return None
        stated = _texts(file[DIGEST]).str.lower() if DIGEST in file.names else pd.Series("", file.raw.frame.index)
        digests = stated.to_numpy(object, copy=True)
        unstated = np.flatnonzero(digests == "")
        if len(unstated) and set(self.pointers) <= set(file.names):
            digests[unstated] = _combine_digests([self._pointed_to(file[name], unstated) for name in self.pointers])
        return digests if (digests != "").any() else None

    def rows_named_in(self, file: TableParser) -> np.ndarray:
        """For each row of a labels file, the table's only row with the same first pointer, or −1."""
        if not self.pointers or self.pointers[0] not in file.names:
            return np.full(len(file.raw.frame), -1)
        return _rows_with(self.table[self.pointers[0]], _texts(file[self.pointers[0]]), keep=False)

    def _column_digests(self, name: str, rows: np.ndarray) -> list[bytes]:
        if self.table.raw.gathered == [CASE]:
            return [_series_digest(series) for series in self.table.raw.frame.iloc[rows, -1]]
        return _image_digests(self.table[name], rows)

    def _pointed_to(self, pointers: Column, rows: np.ndarray) -> list[bytes]:
        """Digest what a labels file's `pointers` point to. One that the table has too is resolved as in the table."""
        in_table = _rows_with(self.table[pointers.name], _texts(pointers).iloc[rows], keep="first")
        digests = np.empty(len(rows), object)
        digests[in_table >= 0] = self._column_digests(pointers.name, in_table[in_table >= 0])
        digests[in_table < 0] = _image_digests(pointers, rows[in_table < 0])
        return digests.tolist()


def _image_columns(table: TableParser) -> list[str]:
    declared = [name for name, column_type in table.raw.declared_types.items() if column_type == Image.name]
    named = [*declared, *select(table.options.images, table.names)]
    texts = [name for name, dtype in table.raw.frame.dtypes.items() if dtype == "str"]
    # Sorted, so that moving a column changes no digest.
    return sorted(name for name in texts if name in named or _holds_images(table[name]))


def _holds_images(column: Column) -> bool:
    return column.plain is None and Image.recognise(column) is not None


def _image_digests(column: Column, rows: np.ndarray) -> list[bytes]:
    return [_file_digest(name, column.origin.folders) for name in _texts(column).iloc[rows]]


def _file_digest(name: str, folders: tuple[Path, ...]) -> bytes:
    """The SHA-256 of the file `name` in the first of the `folders` that has it, or else of the name itself."""
    for folder in folders:
        try:
            with (folder / path_from_text(name).expanduser()).open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
        except (OSError, ValueError, RuntimeError):
            continue
    return hashlib.sha256(name.encode()).digest()


def _series_digest(series: np.ndarray) -> bytes:
    values = np.nan_to_num(series, nan=np.inf).astype("<f8")  # NaN has several patterns of bits.
    return hashlib.sha256(str(values.shape).encode() + values.tobytes()).digest()


def _combine_digests(by_column: list[list[bytes]]) -> np.ndarray:
    rows = (hashlib.sha256(b"".join(digests)).hexdigest() for digests in zip(*by_column, strict=True))
    return np.array([_PREFIX + digest[:_HEX_DIGITS] for digest in rows], object)


def _texts(column: Column) -> pd.Series:
    return column.cells.astype("str").fillna("").str.strip()


def _rows_with(column: Column, texts: pd.Series, keep: str | bool) -> np.ndarray:
    """The position in `column` of each of the `texts`, or −1. `keep` is that of `duplicated`."""
    cells = _texts(column)
    positions = np.flatnonzero(~cells.duplicated(keep))
    return np.append(positions, -1)[pd.Index(cells.iloc[positions]).get_indexer(texts)]
