"""The keys of a database, and how a user writes them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from fewlabel.core.errors import InputError, nearest

# "table.column", "table.first,second" for a key of several columns, or the same names as a tuple.
Address = str | tuple[str, ...]
ForeignKeys = Mapping[Any, Address] | Iterable[tuple[Address, Address]]
PrimaryKeys = Mapping[str, str | Sequence[str]]


@dataclass(frozen=True)
class ForeignKey:
    """The `columns` of a row of `table` name the row of `parent` that has those values in `parent_columns`."""

    table: str
    columns: tuple[str, ...]
    parent: str
    parent_columns: tuple[str, ...]

    @property
    def addresses(self) -> tuple[Address, Address]:
        """The key as one declares it."""
        return (self.table, *self.columns), (self.parent, *self.parent_columns)

    def __str__(self) -> str:
        return f"{self.table}.{','.join(self.columns)} → {self.parent}.{','.join(self.parent_columns)}"


class Schema:
    """The declared keys, checked against the names of the tables and their `columns`.

    A foreign key that names only a table refers to its primary key, else to its column of the same name, else to `id`.

    >>> schema = Schema({"films": ["id"], "ratings": ["film", "stars"]}, {"ratings.film": "Films"})
    >>> print(*schema.foreign_keys)
    ratings.film → films.id
    """

    def __init__(
        self,
        columns: Mapping[str, Sequence[str]],
        foreign_keys: ForeignKeys = (),
        primary_keys: PrimaryKeys | None = None,
    ) -> None:
        self.columns = columns
        self.primary_keys = dict(
            self.locate(f"{table}.{key}" if isinstance(key, str) else (table, *key))
            for table, key in (primary_keys or {}).items()
        )
        pairs = foreign_keys.items() if isinstance(foreign_keys, Mapping) else foreign_keys
        # Sorted, so that the order of the declarations changes no model.
        self.foreign_keys = sorted({self._foreign_key(*pair) for pair in pairs}, key=str)

    def locate(self, address: Address) -> tuple[str, tuple[str, ...]]:
        """The table and the columns at an address. Letter case may differ, and names may hold dots and commas."""
        if isinstance(address, str):
            table, names = self._split(address)
        else:
            table = find_name("table", address[0], self.columns)
            names = list(address[1:])
        return table, tuple(find_name(f"column of table {table!r}:", name, self.columns[table]) for name in names)

    def _split(self, address: str) -> tuple[str, list[str]]:
        """The table and the columns' names in "table.first,second", cut at the dot that leaves a table's name."""
        cuts = [len(address), *(dot.start() for dot in re.finditer(r"\.", address))]
        cut = next((cut for cut in cuts if _find(address[:cut], self.columns)), min(cuts))
        table = find_name("table", address[:cut], self.columns)
        rest = address[cut + 1 :]
        if _find(rest, self.columns[table]):
            return table, [rest]
        return table, [name for name in rest.split(",") if name]

    def column(self, address: Address) -> tuple[str, str]:
        """The table and the column at an address, which must name exactly one column."""
        table, columns = self.locate(address)
        if len(columns) != 1:
            raise InputError(f"{address!r} must name one column, as in '{table}.{self.columns[table][-1]}'")
        return table, columns[0]

    def ids(self, table: str) -> set[str]:
        """The columns by which a row of the table is known."""
        referred_to = (key.parent_columns for key in self.foreign_keys if key.parent == table)
        return set(self.primary_keys.get(table, ())).union(*referred_to)

    def references(self, table: str) -> set[str]:
        """The columns by which the table refers to others."""
        return {column for key in self.foreign_keys if key.table == table for column in key.columns}

    def is_one_to_one(self, key: ForeignKey) -> bool:
        """Whether a row of the parent has one child at most, since the key is also the child's primary key."""
        return set(key.columns) == set(self.primary_keys.get(key.table, ()))

    def _foreign_key(self, source: Address, destination: Address) -> ForeignKey:
        """Build and check a declared foreign key. If it names only the parent table, its columns there are inferred."""
        table, columns = self.locate(source)
        parent, parent_columns = self.locate(destination)
        if not columns:
            raise InputError(f"the foreign key {source!r} names no column; write it as '{table}.column'")
        if not parent_columns:
            parent_columns = self._implied_columns(table, columns, parent)
        if len(parent_columns) != len(columns):
            raise InputError(
                f"the foreign key {source!r} must refer to as many columns of table {parent!r} as it has; "
                f"name them, as in '{parent}.column'"
            )
        return ForeignKey(table, columns, parent, parent_columns)

    def _implied_columns(self, table: str, columns: tuple[str, ...], parent: str) -> tuple[str, ...]:
        """The columns that a foreign key refers to if it names only the `parent` table."""
        if self.primary_keys.get(parent):
            return self.primary_keys[parent]
        namesakes = tuple(filter(None, (_find(name, self.columns[parent]) for name in columns)))
        if namesakes and parent != table:
            return namesakes
        named_id = _find("id", self.columns[parent])
        return (named_id,) if named_id else ()


def find_name(what: str, name: str, names: Iterable[str]) -> str:
    """Find `name` among `names`, in any letter case. An unknown name is refused."""
    match = _find(name, names)
    if match is None:
        raise InputError(nearest(what, name, names))
    return match


def _find(name: str, names: Iterable[str]) -> str | None:
    """`name` itself if it is among the `names`, else the only one that differs from it in case or outer spaces."""
    alike = [other for other in names if other.strip().casefold() == str(name).strip().casefold()]
    if name in alike:
        return name
    return alike[0] if len(alike) == 1 else None
