"""Paths along foreign keys, in both directions, and the rows that they reach.

A *walk* is one chain of linked rows along a path. It starts at an *example*, a row whose target is predicted.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Self

import numpy as np

from fewlabel.core.errors import InputError, NotApplicable
from fewlabel.core.types.database import Database
from fewlabel.core.types.schema import ForeignKey

# The number of paths grows exponentially with their steps. A schema that has more than this is refused.
MAX_PATHS = 5_000
# The maximum number of look-ups in a row. Without a limit, a table that refers to itself would have endless paths.
MAX_LOOKUPS = 2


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
        """The table that the hop leaves."""
        return self.key.parent if self.down else self.key.table

    @property
    def end(self) -> str:
        """The table that the hop reaches."""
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
    """How the examples reach each row at the end of a path."""

    walks: np.ndarray  # the number of walks that end in the row
    first_example: np.ndarray  # the lowest and the highest position of an example from which one of them starts
    last_example: np.ndarray
    most_walks: float  # in all, at any point of the path

    def after(self, hop: Hop, database: Database) -> Self:
        """The reach of the path that goes one hop further."""
        starts, ends = hop.pairs(database)
        n_rows = database.n_rows(hop.end)
        walks = np.bincount(ends, weights=self.walks[starts], minlength=n_rows)

        first_example = np.full(n_rows, np.inf)
        last_example = np.full(n_rows, -np.inf)
        np.minimum.at(first_example, ends, self.first_example[starts])
        np.maximum.at(last_example, ends, self.last_example[starts])
        return type(self)(walks, first_example, last_example, max(self.most_walks, walks.sum()))

    @property
    def only_returns(self) -> bool:
        """For a path that ends in the examples' own table: whether each example reaches only itself."""
        reached = np.flatnonzero(self.walks)
        return bool((self.first_example[reached] == reached).all() and (self.last_example[reached] == reached).all())


def find_paths(database: Database, table: str, max_steps: int) -> Iterator[tuple[Path, Reach]]:
    """The empty path, and then every path of up to `max_steps` steps that finds something new, each with its reach.

    A path is left out if it reaches no row, or only leads each example back to itself. A schema with more than
    `MAX_PATHS` paths is refused.
    """
    positions = np.arange(database.n_rows(table), dtype=float)
    start = Reach((~database.hidden[table]).astype(float), positions, positions, len(positions))
    yield (), start
    if max_steps == 0:
        return

    hops = []
    for key in database.links:
        hops.append(Hop(key, down=True, many=not database.schema.is_one_to_one(key)))
        hops.append(Hop(key, down=False, many=False))
    paths = list(islice(_extensions((), table, hops, max_steps), MAX_PATHS + 1))
    if len(paths) > MAX_PATHS:
        raise NotApplicable(
            f"more than {MAX_PATHS:,} paths of up to {max_steps} steps leave table {table!r}; "
            "lower max_steps, or leave out some tables or foreign keys"
        )

    # The paths come depth first, so a stack holds the reach of each prefix of the current one.
    prefix_reaches = [start]
    for path in paths:
        del prefix_reaches[len(path) :]
        if len(prefix_reaches) < len(path):  # A prefix has led nowhere already.
            continue
        reach = prefix_reaches[-1].after(path[-1], database)
        leads_back = path[-1].end == table and reach.only_returns
        if reach.walks.any() and not leads_back:
            prefix_reaches.append(reach)
            yield path, reach


def _extensions(path: Path, end: str, hops: list[Hop], steps_left: int) -> Iterator[Path]:
    """The paths that continue one that has reached the table `end`, as far as the schema allows, depth first."""
    may_look_up = len(path) < MAX_LOOKUPS or count_steps(path[-MAX_LOOKUPS:]) > 0
    for hop in hops:
        turns_back = bool(path) and hop.key == path[-1].key and hop.down != path[-1].down
        is_allowed = steps_left > 0 if hop.many else may_look_up and not turns_back
        if hop.start == end and is_allowed:
            longer = (*path, hop)
            yield longer
            yield from _extensions(longer, hop.end, hops, steps_left - 1 if hop.many else steps_left)
