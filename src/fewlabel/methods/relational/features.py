"""What a relational feature is, and which ones are made for a database.

As in Re3py, a feature has one aggregate for each step of its path. Re3py samples among all features in every node.
Choosing a capped list of them beforehand, and the order of that choice, are ours.

The *examples* are the rows of the table whose target is predicted. A path is a sequence of *hops*, each along one
foreign key. A *step* is a hop that may find many rows. A *walk* is one chain of linked rows along a path.
"""

import heapq
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice, product
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from fewlabel.core.types.database import Database
from fewlabel.methods.relational.paths import Path, Reach, count_steps, find_paths

# What can aggregate the result of an inner aggregate: a number, or the category that a mode gives.
NUMERIC_AGGREGATES = ("mean", "min", "max", "sum")
NOMINAL_AGGREGATES = ("mode", "distinct")
# Flattening a path joins its tables, so it is done only up to this many walks.
MAX_WALKS = 5_000_000
# Past the first step, at most this many values of a nominal column are counted one by one.
MAX_DEEP_VALUES = 10
# A value is counted only if it is reached at least this often for each example, and at least twice.
MIN_WALKS_PER_EXAMPLE = 0.01


@dataclass(frozen=True)
class Feature:
    """A relational feature: a `column` at the end of a `path` from `table`, aggregated on the way back.

    `aggregates` has one entry for each step, the one nearest to `table` first.

    Without a column, the rows themselves are counted. With a `value`, only the rows that hold it are.
    """

    table: str
    path: Path = ()
    aggregates: tuple[str, ...] = ()
    column: str | None = None
    nominal: bool = False
    value: str | None = None

    @property
    def end(self) -> str:
        """The table that holds the column."""
        return self.path[-1].end if self.path else self.table

    @property
    def inner(self) -> Self:
        """The rest of the feature, as a feature of the rows that the first hop reaches."""
        hop = self.path[0]
        aggregates = self.aggregates[1:] if hop.many else self.aggregates
        return replace(self, table=hop.end, path=self.path[1:], aggregates=aggregates)

    @property
    def is_flat(self) -> bool:
        """Whether the inner steps pass their values on as they are, to one aggregate."""
        return "flatten" in self.aggregates

    @property
    def gives_categories(self) -> bool:
        """Whether the feature's values are nominal."""
        return self.nominal and (not self.aggregates or self.aggregates[0] == "mode")


class _Queued(NamedTuple):
    """A feature that waits to be chosen. Lower turns come first."""

    turn: int
    path_number: int
    feature: Feature


def choose_features(database: Database, table: str, max_steps: int, max_aggregates: int) -> list[Feature]:
    """The table's own columns, then up to `max_aggregates` features along paths, short ones first.

    Where there are more, each number of steps has an equal share, and so has each path within it. What a path does
    not use goes to the others. No label is involved.
    """
    features_by_path = _features_by_path(database, table, max_steps, max_aggregates)
    table_columns = features_by_path.pop(())

    paths = sorted(features_by_path, key=lambda path: (count_steps(path), len(path)))
    n_paths_by_steps = Counter(count_steps(path) for path in paths)
    queues = [
        _queue(features_by_path[path], path_number, n_paths_by_steps[count_steps(path)])
        for path_number, path in enumerate(paths)
    ]
    chosen = sorted(islice(heapq.merge(*queues), max_aggregates), key=lambda queued: queued.path_number)
    return [*table_columns, *(queued.feature for queued in chosen)]


def _features_by_path(
    database: Database, table: str, max_steps: int, max_aggregates: int
) -> dict[Path, Iterator[Feature]]:
    """For each path from the table, the empty one included, a generator of all features along it."""
    is_nominal = {name: database.attributes(name) for name in database.tables}
    # A table with nothing but its key is a vocabulary, whose key is a category. The examples' table is not one.
    if list(is_nominal[table]) == list(database.schema.ids(table)):
        is_nominal[table] = {}
    min_walks = max(2, MIN_WALKS_PER_EXAMPLE * (~database.hidden[table]).sum())
    categories = cache(database.categories)

    features_by_path = {}
    for path, reach in find_paths(database, table, max_steps):
        stem = Feature(table, path)
        n_steps = count_steps(path)
        max_values = max_aggregates if n_steps == 1 else MAX_DEEP_VALUES
        common_values = {
            column: _common_values(categories(stem.end, column), reach, min_walks)[:max_values]
            for column, nominal in is_nominal[stem.end].items()
            if nominal and n_steps > 0
        }
        may_flatten = n_steps > 1 and reach.most_walks <= MAX_WALKS
        features_by_path[path] = _features_along(stem, is_nominal[stem.end], common_values, may_flatten)
    return features_by_path


def _queue(features: Iterator[Feature], path_number: int, n_rivals: int) -> Iterator[_Queued]:
    """Give a path's features their turns, which alternate among the `n_rivals` paths with as many steps."""
    for rank, feature in enumerate(features):
        # Every rival offers its first feature, then every rival its second, and so on.
        place_among_rivals = path_number % n_rivals
        yield _Queued(rank * n_rivals + place_among_rivals, path_number, feature)


def _common_values(column: pd.Categorical, reach: Reach, min_walks: float) -> list[str]:
    """The column's values that the examples reach by at least `min_walks` walks, commonest first."""
    # A missing value has the code −1, and is counted in a first bin that is dropped.
    bins = column.codes.astype(int) + 1
    walks = np.bincount(bins, weights=reach.walks, minlength=len(column.categories) + 1)[1:]
    n_common = (walks >= min_walks).sum()
    return column.categories[np.argsort(-walks, kind="stable")[:n_common]].tolist()


def _features_along(
    stem: Feature, is_nominal: dict[str, bool], common_values: dict[str, list[str]], may_flatten: bool
) -> Iterator[Feature]:
    """Yield all features along the path of `stem`, the most useful first, so that a cap drops the others."""
    if count_steps(stem.path) == 0:
        for column, nominal in is_nominal.items():
            yield replace(stem, column=column, nominal=nominal)
        return
    numeric_columns = [column for column, nominal in is_nominal.items() if not nominal]

    # The number of rows at the path's end.
    if stem.path[-1].many:
        yield from _with_outer_aggregates(stem, "count")
    else:
        yield from _with_outer_aggregates(stem, "distinct", may_flatten)

    # The typical value of each column.
    for column in numeric_columns:
        yield from _with_outer_aggregates(replace(stem, column=column), "mean", may_flatten)
    for column, values in common_values.items():
        for innermost in NOMINAL_AGGREGATES if values else ("distinct",):
            yield from _with_outer_aggregates(replace(stem, column=column, nominal=True), innermost, may_flatten)

    # Extremes and totals.
    for innermost, column in product(("max", "min", "sum"), numeric_columns):
        yield from _with_outer_aggregates(replace(stem, column=column), innermost)

    # The count of each common value. The columns take turns.
    for rank in range(max(map(len, common_values.values()), default=0)):
        for column, values in common_values.items():
            if rank < len(values):
                yield from _with_outer_aggregates(
                    replace(stem, column=column, nominal=True, value=values[rank]), "count"
                )


def _with_outer_aggregates(feature: Feature, innermost: str, flatten: bool = False) -> list[Feature]:
    """The feature with each way to aggregate the result of `innermost` over the steps before it.

    With `flatten` there is one more way: `innermost` alone, over all walks along the path.
    """
    n_outer_steps = count_steps(feature.path) - 1
    chains: list[tuple[str, ...]] = [(innermost,)]
    for _ in range(n_outer_steps):
        longer_chains: list[tuple[str, ...]] = []
        for chain in chains:
            outer_aggregates = NOMINAL_AGGREGATES if chain[0] == "mode" else NUMERIC_AGGREGATES
            longer_chains.extend((outer, *chain) for outer in outer_aggregates)
        chains = longer_chains

    if flatten:
        chains.append((innermost, *["flatten"] * n_outer_steps))
    return [replace(feature, aggregates=chain) for chain in chains]
