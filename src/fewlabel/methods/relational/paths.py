"""Paths along foreign keys, in both directions, and the rows that they reach."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np

from fewlabel.core.errors import InputError, NotApplicable
from fewlabel.core.types.database import Database
from fewlabel.core.types.schema import ForeignKey

MAX_PATHS = 5_000
MAX_LOOKUPS = 2  # in a row


@dataclass(frozen=True)
class Hop:
    """One foreign key, followed `down` from a row to those that refer to it, or up to the row that it refers to.

    A hop that may find `many` rows is a *step*, and needs an aggregate. Any other is a *look-up*.
    """

    key: ForeignKey
    down: bool
    many: bool

    @property
    def start(self) -> str:
        """The table that it leaves."""
        return self.key.parent if self.down else self.key.table

    @property
    def end(self) -> str:
        """The table that it reaches."""
        return self.key.table if self.down else self.key.parent

    def pairs(self, database: Database) -> tuple[np.ndarray, np.ndarray]:
        """The linked rows: their positions in `start`, and in `end`."""
        if self.key not in database.links:
            raise InputError(f"the database lacks the foreign key {self.key}, which the model follows")
        parents = database.links[self.key]
        children = np.flatnonzero(parents >= 0)
        return (parents[children], children) if self.down else (children, parents[children])


Path = tuple[Hop, ...]


def count_steps(path: Path) -> int:
    """How many of a path's hops need an aggregate."""
    return sum(hop.many for hop in path)


@dataclass(frozen=True)
class Reach:
    """For each row at a path's end: by how many `walks` the examples reach it, and the `first` and `last` that do."""

    walks: np.ndarray
    first: np.ndarray
    last: np.ndarray
    most_walks: float  # in all, at any point of the path

    def after(self, hop: Hop, database: Database) -> Self:
        """The reach of the path that goes one hop further."""
        (starts, ends), n_rows = hop.pairs(database), database.n_rows(hop.end)
        walks = np.bincount(ends, self.walks[starts], n_rows)
        first, last = np.full(n_rows, np.inf), np.full(n_rows, -np.inf)
        np.minimum.at(first, ends, self.first[starts])
        np.maximum.at(last, ends, self.last[starts])
        return type(self)(walks, first, last, max(self.most_walks, walks.sum()))

    @property
    def is_home(self) -> bool:
        """On the examples' own table: whether each row is reached by itself alone."""
        reached = np.flatnonzero(self.walks)
        return bool((self.first[reached] == reached).all() and (self.last[reached] == reached).all())


def find_paths(database: Database, table: str, max_steps: int) -> Iterator[tuple[Path, Reach]]:
    """Every path of up to `max_steps` steps that finds something new. With none, that is the empty path alone."""
    rows = np.arange(database.n_rows(table), dtype=float)
    trail = [Reach((~database.hidden[table]).astype(float), rows, rows, len(rows))]
    yield (), trail[0]
    hops = [
        Hop(key, down, many=down and not database.schema.is_one_to_one(key))
        for key in database.links
        for down in (True, False)
    ]
    paths = list(islice(_extensions((), table, hops, max_steps), MAX_PATHS + 1)) if max_steps else []
    if len(paths) > MAX_PATHS:
        raise NotApplicable(
            f"more than {MAX_PATHS:,} paths of up to {max_steps} steps leave table {table!r}; "
            "lower max_steps, or leave out some tables or foreign keys"
        )
    for path in paths:
        del trail[len(path) :]
        if len(trail) == len(path):  # Otherwise a shorter path has led nowhere already.
            reach = trail[-1].after(path[-1], database)
            if reach.walks.any() and not (path[-1].end == table and reach.is_home):
                trail.append(reach)
                yield path, reach


def _extensions(path: Path, end: str, hops: list[Hop], steps_left: int) -> Iterator[Path]:
    """The longer paths that the schema allows, depth first."""
    may_look_up = len(path) < MAX_LOOKUPS or count_steps(path[-MAX_LOOKUPS:]) > 0
    for hop in hops:
        turns_back = bool(path) and hop.key == path[-1].key and hop.down != path[-1].down
        if hop.start == end and (steps_left > 0 if hop.many else may_look_up and not turns_back):
            yield (*path, hop)
            yield from _extensions((*path, hop), hop.end, hops, steps_left - hop.many)
