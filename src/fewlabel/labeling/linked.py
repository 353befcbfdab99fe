"""A table among linked ones, in an SQLite file or a folder. The others come in as aggregates of its rows."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError, option
from fewlabel.core.identifiers import ID_ENDING
from fewlabel.core.types.database import Examples
from fewlabel.core.types.keys import find_rows
from fewlabel.core.types.schema import Schema
from fewlabel.data.files import error_context
from fewlabel.data.formats.sqlite import Contents, read_sqlite
from fewlabel.data.linked import DatabaseOptions, files_of, to_database
from fewlabel.data.tables.cells import RawTable, read_cells
from fewlabel.data.tables.options import TableOptions
from fewlabel.methods.relational.table import find_features

MAX_STEPS = 2
MAX_AGGREGATES = 500
# A column that is named after a table refers to it if this share of its values are ids there.
FOUND = 0.8
_OF_CELLS = {
    "missing",
    "not_missing",
    "decimal",
    "day_first",
    "match_case",
    "separator",
    "encoding",
    "censored_as_bound",
}


def is_database(path: Path) -> bool:
    """Whether this is an SQLite file, or a folder of several tables."""
    with suppress(OSError, InputError):
        if path.is_dir():
            return len(files_of(path)) > 1
        if path.is_file():
            with path.open("rb") as file:
                return file.read(16) == b"SQLite format 3\0"
    return False


class LinkedTables:
    """`name` is the table that holds the targets, and `own_columns` are the options that name its columns.

    `keys` are foreign keys beside the declared ones, each as `table.column=table`.
    """

    def __init__(self, path: Path, options: TableOptions, keys: Sequence[str]) -> None:
        self.cell_options = options.model_dump(include=_OF_CELLS)
        self.files = [file.path for file in files_of(path).values()] if path.is_dir() else []
        with error_context(path.name):
            self.declared = Contents() if path.is_dir() else read_sqlite(path)
            self.tables = {name: RawTable(frame) for name, frame in self.declared.tables.items()}
            for name, file in files_of(path).items() if path.is_dir() else ():
                self.tables[name] = read_cells(file, TableOptions(targets=[], **self.cell_options))
            columns = {name: list(own.frame.columns) for name, own in self.tables.items()}
            if any("=" not in key for key in keys):
                raise InputError(
                    f"{option('key')} takes a column and the table that it refers to, as in ratings.film=films"
                )
            given = [(source, parent) for source, _, parent in (key.partition("=") for key in keys)]
            self.schema = Schema(columns, [*self.declared.foreign_keys, *given], self.declared.primary_keys)
            guessed = [] if self.declared.foreign_keys else list(self._guess_keys())
            stated = [key.addresses for key in self.schema.foreign_keys]
            self.schema = Schema(columns, [*stated, *guessed], self.declared.primary_keys)
            places = [self._locate(target) for target in options.targets or []]
            if len({table for table, _ in places}) != 1:
                raise InputError(f"{option('targets')} must name columns of one of its tables, as table.column")
            self.name = places[0][0]
            for name in self.schema.references(self.name).intersection(name for _, name in places):
                raise InputError(f"the target {name!r} is a key, so the table that it refers to would give it away")
            ignored = [self._locate(name, self.name) for name in options.drop]
        self.dropped = [f"{table}.{column}" if column else table for table, column in ignored if table != self.name]
        own = [name for table, name in ignored if table == self.name]
        self.own_columns = {"targets": [name for _, name in places], "drop": own}
        self.keys = self.schema.ids(self.name) | self.schema.references(self.name)

    def _locate(self, address: str, home: str = "") -> tuple[str, str]:
        """A column needs no table's name if it is in the `home` table, or in only one."""
        found = [
            (table, name)
            for table, names in self.schema.columns.items()
            for name in names
            if name.casefold() == address.casefold()
        ]
        found = [place for place in found if place[0] == home] or found
        if len(found) > 1:
            raise InputError(f"several tables have a column {address!r}; write it as {'.'.join(found[0])}")
        table, columns = (found[0][0], found[0][1:]) if found else self.schema.locate(address)
        return table, "".join(columns[:1])

    def _guess_keys(self) -> Iterator[tuple[tuple[str, str], tuple[str, str]]]:
        """A column refers to a table's ids if it bears that table's name or theirs, and holds their values."""
        ids = {name: found for name, own in self.tables.items() if (found := _id_column(name, own.frame))}
        taken = {(key.table, *key.columns) for key in self.schema.foreign_keys}
        for parent, key in ids.items():
            names = _stems(parent) | {_stem(key)} - {""}
            for table, own in self.tables.items():
                for column in (name for name in own.frame if table != parent and _stem(name) in names):
                    rows = find_rows(
                        own.frame[column], table, self.tables[parent].frame[key], parent, allow_dangling=True
                    )
                    is_own_id = ids.get(table) == column and _stem(column) in _stems(table)
                    if (
                        (table, column) not in taken
                        and not is_own_id
                        and _share_found(rows, own.frame[column]) >= FOUND
                    ):
                        taken |= {(table, column), (parent, key)}
                        yield (table, column), (parent, key)

    def aggregates(self, hidden: Sequence[str]) -> pd.DataFrame:
        """The features that other rows give to those of the table. No path reaches its `hidden` columns."""
        if len(self.tables) == 1:
            return pd.DataFrame()
        if not any(self.name in (key.table, key.parent) for key in self.schema.foreign_keys):
            raise InputError(
                f"table {self.name!r} is linked to no other; add {option('key', f'TABLE.COLUMN={self.name}')}"
            )
        raw = self.tables[self.name]
        cells = raw.frame.drop(columns=[name for name in hidden if name in raw.frame and name not in self.keys])
        own = replace(raw, frame=cells, saved=None)
        declared = Contents({}, [key.addresses for key in self.schema.foreign_keys], self.declared.primary_keys)  # type: ignore[misc]
        options = DatabaseOptions(drop=self.dropped, dangling="ignore", **self.cell_options)
        database = to_database(self.tables | {self.name: own}, options, declared)
        features = find_features(database, self.name, MAX_STEPS, MAX_AGGREGATES)
        frame = features.frame(Examples(database, self.name, np.arange(len(cells)))).reset_index(drop=True)
        return frame.loc[:, [bool(feature.path) for feature in features.features]].replace([np.inf, -np.inf], np.nan)


def _stem(name: str) -> str:
    """`Film_ID`, `filmId` and `film` are alike."""
    return ID_ENDING.sub("", name).casefold()


def _stems(table: str) -> set[str]:
    name = table.casefold()
    return {name, name.removesuffix("s"), name.removesuffix("es"), name.removesuffix("ies") + "y"}


def _id_column(table: str, frame: Mapping[str, pd.Series]) -> str | None:
    """The column that is named as an id or after the table, or else the first, if its values all differ."""
    named = [name for name in frame if _stem(name) in {"", *_stems(table)}]
    return next((name for name in [*named, next(iter(frame))] if frame[name].is_unique), None)


def _share_found(rows: np.ndarray, keys: pd.Series) -> float:
    given = keys.notna() & ~keys.astype("str").str.strip().isin(["", "NA", "NULL"])
    return float(np.sum(rows >= 0) / max(given.sum(), 1))
