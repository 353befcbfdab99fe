"""Find the rows of a labels file in their table, which may have been sorted or edited since.

A row is found by its id, or else by all its cells. Its number in the file only chooses among equal rows.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError, option, some_of
from fewlabel.data.tables.cell_values import holds_records, shared_codes
from fewlabel.data.tables.labels.contents import RowContents
from fewlabel.data.tables.options import select
from fewlabel.data.tables.parser import TableParser
from fewlabel.data.tables.schema import ASKED, DIGEST, ROW, output_columns

NOT_FOUND = -1

_AMBIGUOUS = "its cells do not tell several rows of the table apart"
_TAKEN = "an equal row has another label, and the table has no row left for this one"
_OTHER_CONTENT = "no row has its image or series"


@dataclass(frozen=True)
class Candidates:
    """The table's rows that each row of a labels file could be.

    `by_key[keys[row]]` are the positions of those with the same values in the `compared` columns. Where there are none,
    `causes[row]` says why.
    """

    keys: np.ndarray
    by_key: dict[int, np.ndarray]
    causes: np.ndarray
    compared: list[str]
    are_by_id: bool


class RowFinder:
    """Finds the rows of one or more labels files in a table. Equal rows of the files get different rows of the table.

    The `targets`, and the columns that our own commands wrote, say nothing about which row is meant.
    """

    def __init__(self, table: TableParser, targets: Sequence[str]) -> None:
        self.table = table
        self.targets = targets
        self.contents = RowContents(table)
        self._unread = {*targets, *output_columns(table.names)}
        if table.raw.series:
            self._unread.add(table.raw.series)

        n_rows = len(table.raw.frame)
        self._is_taken = np.zeros(n_rows, bool)
        self._taken_by = np.full(n_rows, np.nan)  # the number that the file gave the row
        self._was_asked = table[ASKED].filled if ASKED in table.names else np.zeros(n_rows, bool)

    def find(self, file: TableParser, merged: TableParser) -> np.ndarray:
        """The position in the table of each row of the file, or `NOT_FOUND`. A labelled row must be found.

        `merged` is the table with the labels of the earlier files.
        """
        held, labels = label_codes(merged, file, self.targets)
        candidates = self._candidates(file)
        numbers = _stated_numbers(file)
        stated = self._stated_positions(file, numbers)
        options, causes = self._equal_rows(file, candidates, stated)

        # Labelled rows choose first, and among them those that are still in their place.
        is_labeled = (labels >= 0).any(axis=1)
        is_in_place = np.array([_is_among(place, rows) for place, rows in zip(stated, options, strict=True)])
        positions = np.full(len(labels), NOT_FOUND)
        for row in np.lexsort((~is_in_place, ~is_labeled)):
            if not len(options[row]):
                continue
            position = self._choose(options[row], stated[row], numbers[row], labels[row], held)
            if not candidates.are_by_id and self._is_deleted_duplicate(position, numbers[row], labels[row], held):
                causes[row] = _TAKEN
                continue
            positions[row] = position
            self._take(position, numbers[row])
            held[position] = np.where(held[position] < 0, labels[row], held[position])

        is_lost = is_labeled & (positions == NOT_FOUND)
        if is_lost.any():
            raise _refusal(file.raw.frame.index[is_lost], causes[is_lost], candidates.are_by_id)
        return positions

    def _candidates(self, file: TableParser) -> Candidates:
        """Find the table's rows that match each row of the file: by id, or else by content and shared columns.

        Columns are compared one at a time, and the table's rows drop out as soon as they differ, which keeps this
        quick.
        """
        ids = self._id_columns(file)
        digests = None if ids else self.contents.digests_in(file)
        compared = ids or self._shared_columns(file, by_content=digests is not None)
        if not compared and digests is None:
            cause = "it has none of the table's other columns, and a row's number alone may have changed"
            raise InputError(cause, remedy=f"keep the rows' cells in it, or the column of {option('id')}")

        rows = np.arange(len(self.table.raw.frame))
        table_keys = np.zeros(len(rows), np.int64)
        keys = np.zeros(len(file.raw.frame), np.int64)
        causes = np.full(len(keys), "", object)
        for name in compared if digests is None else [DIGEST, *compared]:
            if name == DIGEST and digests is not None:
                table_codes, codes = _factorize(self.contents.all_digests[rows], digests)
                cause = _OTHER_CONTENT
            else:
                table_codes, codes = self._codes(file, name, rows)
                cause = f"no row has this {name!r}" if ids else f"its {name!r} differs"

            n_codes = max(table_codes.max(initial=0), codes.max()) + 2
            table_keys, keys = _factorize(table_keys * n_codes + table_codes, keys * n_codes + codes)
            causes[(causes == "") & ~np.isin(keys, table_keys)] = cause
            is_possible = np.isin(table_keys, keys)
            rows = rows[is_possible]
            table_keys = table_keys[is_possible]

        groups = pd.Series(rows).groupby(table_keys).indices
        by_key = {key: rows[members] for key, members in groups.items()}
        return Candidates(keys, by_key, causes, compared, bool(ids))

    def _codes(self, file: TableParser, name: str, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        try:
            return shared_codes(self.table[name], file[name], rows)
        except InputError as error:
            raise InputError(f"column {name!r}: {error.cause}", remedy=error.remedy) from None

    def _id_columns(self, file: TableParser) -> list[str]:
        """The column of ids, if the file has it and it names each row once. Ids that repeat mark replicates."""
        names = select([self.table.options.id], self.table.names) if self.table.options.id else []
        if not names or names[0] not in file.names:
            return []
        ids = self.table[names[0]].cells.astype("str").fillna("").str.strip()
        return names if ids.is_unique and (ids != "").all() else []

    def _shared_columns(self, file: TableParser, by_content: bool) -> list[str]:
        unread = self._unread | output_columns(file.names)
        if by_content:
            unread |= set(self.contents.pointers)
        in_file = set(file.names) - unread
        return [name for name in self.table.names if name in in_file and not holds_records(self.table[name])]

    def _stated_positions(self, file: TableParser, numbers: np.ndarray) -> np.ndarray:
        """Where the file says that its rows are: at an image's path, or else at a number."""
        by_number = self.table.raw.frame.index.get_indexer(numbers)
        by_path = self.contents.rows_named_in(file)
        return np.where(by_path >= 0, by_path, by_number)

    def _equal_rows(
        self, file: TableParser, candidates: Candidates, stated: np.ndarray
    ) -> tuple[list[np.ndarray], np.ndarray]:
        """For each row of the file, the rows of the table that it could be, all equal to each other; or else a cause.

        Candidates differ if the file lacks a column, or if the table spells one value in two ways, as in 1.1 and 1.10.
        Then the file must spell them as the table does, and state no other of them as the row's place.
        """
        no_rows = np.empty(0, int)
        options = [candidates.by_key.get(key, no_rows) for key in candidates.keys]
        causes = candidates.causes.copy()
        duplicates = [rows for rows in candidates.by_key.values() if len(rows) > 1]
        if not duplicates:
            return options, causes

        frame = self.table.raw.frame
        rows = np.concatenate(duplicates)
        all_columns = [name for name in frame if name not in self._unread and name not in self.contents.pointers]
        whole = np.zeros(len(frame), np.uint64)
        whole[rows] = _spellings(frame[all_columns].iloc[rows])
        if self.contents.pointers:
            whole[rows] ^= pd.util.hash_array(self.contents.all_digests[rows])
        spelt = np.zeros(len(frame), np.uint64)
        spelt[rows] = _spellings(frame[candidates.compared].iloc[rows])
        spelt_in_file = _spellings(file.raw.frame[candidates.compared])

        unequal = [key for key, rows in candidates.by_key.items() if np.ptp(whole[rows])]
        for row in np.flatnonzero(np.isin(candidates.keys, unequal)):
            alike = options[row][spelt[options[row]] == spelt_in_file[row]]
            is_contradicted = _is_among(stated[row], options[row]) and not _is_among(stated[row], alike)
            if not len(alike) or np.ptp(whole[alike]) or is_contradicted:
                alike = no_rows
                causes[row] = _AMBIGUOUS
            options[row] = alike
        return options, causes

    def _choose(self, rows: np.ndarray, stated: int, number: float, labels: np.ndarray, held: np.ndarray) -> int:
        """Choose which of several equal `rows` a row of the file stands for. `held` are the table's labels so far."""
        if len(rows) == 1:
            return int(rows[0])
        if _is_among(stated, rows) and not self._is_taken[stated] and not _disagree(held[stated], labels):
            return stated

        # The same row may come again, as in a second labeller's copy of the file.
        again = rows[self._taken_by[rows] == number]
        if len(again):
            return int(again[0])

        disagrees = _disagree(held[rows], labels)
        lacks_label = ((held[rows] < 0) & (labels >= 0)).any(axis=1)
        was_merged = self._was_asked[rows] & ~lacks_label
        n_labels = (held[rows] >= 0).sum(axis=1)
        # The last key counts most: a free row, which agrees, and has been merged before or else waits for this label.
        order = np.lexsort((rows != stated, n_labels, ~lacks_label, ~was_merged, disagrees, self._is_taken[rows]))
        return int(rows[order[0]])

    def _is_deleted_duplicate(self, position: int, number: float, labels: np.ndarray, held: np.ndarray) -> bool:
        """Whether an equal row with another number and label took `position`, so that this one was deleted."""
        is_other_row = abs(self._taken_by[position] - number) > 0
        return bool(is_other_row and _disagree(held[position], labels))

    def _take(self, position: int, number: float) -> None:
        if not self._is_taken[position]:
            self._is_taken[position] = True
            self._taken_by[position] = number


def label_codes(table: TableParser, file: TableParser, targets: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Encode the labels of a table and of its labels file as rows × targets codes, shared by both. A gap is −1."""
    in_table = []
    in_file = []
    for name in targets:
        table_codes, codes = shared_codes(table[name], file[name], fold_case=not table.options.match_case)
        in_table.append(np.where(table[name].filled, table_codes, -1))
        in_file.append(np.where(file[name].filled, codes, -1))
    return np.column_stack(in_table), np.column_stack(in_file)


def _stated_numbers(file: TableParser) -> np.ndarray:
    if ROW not in file.names:
        return np.full(len(file.raw.frame), np.nan)
    return pd.to_numeric(file[ROW].cells.astype("str"), errors="coerce").to_numpy(float)


def _factorize(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    codes, _ = pd.factorize(np.append(first, second))
    return codes[: len(first)], codes[len(first) :]


def _spellings(cells: pd.DataFrame) -> np.ndarray:
    """A hash of each row's cells as they are written."""
    if not cells.shape[1]:
        return np.zeros(len(cells), np.uint64)
    texts = cells.astype("str").fillna("").apply(lambda column: column.str.strip())
    return pd.util.hash_pandas_object(texts, index=False).to_numpy()


def _is_among(position: int, sorted_rows: np.ndarray) -> bool:
    at = sorted_rows.searchsorted(position)
    return bool(at < len(sorted_rows) and sorted_rows[at] == position)


def _disagree(held: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return ((held >= 0) & (labels >= 0) & (held != labels)).any(axis=-1)


def _refusal(rows: pd.Index, causes: np.ndarray, are_by_id: bool) -> InputError:
    rows_by_cause = defaultdict(list)
    for row, cause in zip(rows, causes, strict=True):
        rows_by_cause[cause].append(row)
    named = [
        f"{'row' if len(numbers) == 1 else 'rows'} {some_of(numbers)} ({cause})"
        for cause, numbers in rows_by_cause.items()
    ]

    count = "1 labelled row is" if len(rows) == 1 else f"{len(rows):,} labelled rows are"
    remedy = "correct them, or delete them from this file"
    if not are_by_id:
        remedy = f"restore their cells, delete them from this file, or name a column of ids with {option('id')}"
    return InputError(f"{count} not in the table: {some_of(named)}", remedy=remedy)
