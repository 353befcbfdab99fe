"""The tables and the declared keys of an SQLite file, which is opened for reading only."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.data.files import error_context
from fewlabel.data.formats.records import with_one_type
from fewlabel.data.limits import check_bytes, check_size

_SHADOW_PARTS = ("config", "content", "data", "docsize", "idx", "node", "parent", "rowid", "segdir", "segments", "stat")


@dataclass
class Contents:
    """The tables of a database, with rows numbered from 1, and their keys.

    A foreign key is the child's name and columns, and then the parent's.
    """

    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    foreign_keys: list[tuple[tuple[str, ...], tuple[str, ...]]] = field(default_factory=list)
    primary_keys: dict[str, list[str]] = field(default_factory=dict)


def read_sqlite(path: Path) -> Contents:
    """Read the ordinary tables: no views, and none of SQLite's own."""
    check_bytes(path.stat().st_size)
    contents = Contents()
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            connection.execute("BEGIN")  # One state of all tables, should another program be writing.
            for table in _ordinary_tables(connection):
                with error_context(f"table {table!r}"):
                    contents.tables[table] = _read_rows(connection, table)
                _read_keys(connection, table, contents)
    except (sqlite3.Error, UnicodeError) as error:
        raise InputError(f"it cannot be read as an SQLite file ({error})") from None
    return contents


def _ordinary_tables(connection: sqlite3.Connection) -> list[str]:
    """The names of the user's own tables."""
    query = "SELECT name, rootpage FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name"
    pages = dict(connection.execute(query).fetchall())
    # A virtual table, such as a text index, has no page of its own, and keeps its data in shadow tables.
    shadows = {f"{name}_{part}" for name, page in pages.items() if not page for part in _SHADOW_PARTS}
    return [name for name, page in pages.items() if page and name not in shadows]


def _quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _read_rows(connection: sqlite3.Connection, table: str) -> pd.DataFrame:
    quoted = _quote_name(table)
    (n_rows,) = connection.execute(f"SELECT count(*) FROM {quoted}").fetchone()
    cursor = connection.execute(f"SELECT * FROM {quoted} NOT INDEXED")
    names = [column[0] for column in cursor.description]
    check_size(n_rows, len(names))

    rows = cursor.fetchmany(n_rows + 1)
    if len(rows) != n_rows:
        raise InputError("it is damaged: its index does not count the rows that it holds")

    cells = pd.DataFrame(rows, pd.RangeIndex(1, n_rows + 1), names, dtype=object)
    return pd.DataFrame({name: _typed_column(column) for name, column in cells.items()}, cells.index)


def _typed_column(column: pd.Series) -> pd.Series:
    """A column in the type that its cells share, since SQLite types each cell. Bytes become hexadecimal text."""
    cells = [cell.hex() if isinstance(cell, bytes) else cell for cell in column]
    return with_one_type(pd.Series(cells, column.index, dtype=object))


def _read_keys(connection: sqlite3.Connection, table: str, contents: Contents) -> None:
    """Add the table's primary key and foreign keys to `contents`."""
    columns = connection.execute(f"PRAGMA table_info({_quote_name(table)})")
    primary = sorted((place, name) for _, name, *_, place in columns if place)
    if primary:
        contents.primary_keys[table] = [name for _, name in primary]

    keys: dict[int, tuple[list[str], list[str]]] = {}
    links = connection.execute(f"PRAGMA foreign_key_list({_quote_name(table)})")
    for number, _, parent, column, parent_column, *_ in sorted(links):
        source, destination = keys.setdefault(number, ([table], [parent]))
        source.append(column)
        if parent_column:
            destination.append(parent_column)
    contents.foreign_keys += [(tuple(source), tuple(destination)) for source, destination in keys.values()]
