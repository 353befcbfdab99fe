"""What a feature is, and which ones are made for a database."""

import heapq
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice, product
from typing import Any, Self

import numpy as np
import pandas as pd

from fewlabel.core.types.database import Database
from fewlabel.methods.relational.paths import Path, Reach, count_steps, find_paths

NUMERIC = ("mean", "min", "max", "sum")
MAX_WALKS = 5_000_000  # of a path whose steps are flattened
MAX_DEEP_VALUES = 10  # of a nominal column that are counted one by one, past the first step
MIN_SHARE = 0.01  # how often a value must be reached to be counted, per example


@dataclass(frozen=True)
class Feature:
    """A `column` at the end of a `path` from `table`, and one of the `aggregates` for each step, nearest first.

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
        """The feature of the rows that the first hop reaches."""
        hop = self.path[0]
        return replace(self, table=hop.end, path=self.path[1:], aggregates=self.aggregates[hop.many :])

    @property
    def is_flat(self) -> bool:
        """Whether the inner steps pass their values on as they are, to one aggregate."""
        return "flatten" in self.aggregates

    @property
    def gives_categories(self) -> bool:
        """Whether its own values are nominal."""
        return self.nominal and self.aggregates[:1] in ((), ("mode",))


def choose_features(database: Database, table: str, max_steps: int, max_aggregates: int) -> list[Feature]:
    """The table's own columns, then up to `max_aggregates` features along paths, short ones first.

    Where there are more, each number of steps has an equal share, and so has each path within it. What a path does
    not use goes to the others. No label is involved.
    """
    attributes = {name: database.attributes(name) for name in database.tables}
    if list(attributes[table]) == list(database.schema.ids(table)):  # The examples are no vocabulary.
        attributes[table] = {}
    fewest = max(2, MIN_SHARE * (~database.hidden[table]).sum())
    categories, offers = cache(database.categories), []
    for path, reach in find_paths(database, table, max_steps):
        bare, steps = Feature(table, path), count_steps(path)
        nominal = [name for name, is_nominal in attributes[bare.end].items() if is_nominal and steps]
        limit = max_aggregates if steps == 1 else MAX_DEEP_VALUES
        values = {name: _common_values(categories(bare.end, name), reach, fewest)[:limit] for name in nominal}
        offers.append((path, _features_of(bare, attributes[bare.end], values, reach.most_walks <= MAX_WALKS)))
    (_, own), *offers = offers
    offers.sort(key=lambda offer: (count_steps(offer[0]), len(offer[0])))
    n_paths = Counter(count_steps(path) for path, _ in offers)
    queues = [_in_turn(features, n_paths[count_steps(path)], place) for place, (path, features) in enumerate(offers)]
    chosen = sorted(islice(heapq.merge(*queues), max_aggregates), key=lambda entry: entry[1])
    return [*own, *(feature for _, _, feature in chosen)]


def _in_turn(features: Iterator[Feature], n_rivals: int, place: int) -> Iterator[tuple[int, int, Feature]]:
    return ((rank * n_rivals + place % n_rivals, place, feature) for rank, feature in enumerate(features))


def _common_values(column: pd.Categorical, reach: Reach, fewest: float) -> list[str]:
    walks = np.bincount(column.codes.astype(int) + 1, reach.walks, len(column.categories) + 1)[1:]
    return column.categories[np.argsort(-walks, kind="stable")[: (walks >= fewest).sum()]].tolist()


def _features_of(
    bare: Feature, attributes: dict[str, bool], values: dict[str, list[str]], may_flatten: bool
) -> Iterator[Feature]:
    """All features along one path, those first that should survive a cap."""
    steps = count_steps(bare.path)
    if not steps:
        yield from (replace(bare, column=name, nominal=nominal) for name, nominal in attributes.items())
        return

    def nested(last: str, flat: bool = False, **about: Any) -> Iterator[Feature]:
        flattened = [(last, *["flatten"] * (steps - 1))] if flat and may_flatten and steps > 1 else []
        return (replace(bare, aggregates=stack, **about) for stack in _stacks(last, steps) + flattened)

    numeric = [name for name, nominal in attributes.items() if not nominal]
    yield from nested("count") if bare.path[-1].many else nested("distinct", flat=True)
    for name in numeric:
        yield from nested("mean", flat=True, column=name)
    for name, common in values.items():
        for last in ("mode", "distinct") if common else ("distinct",):
            yield from nested(last, flat=True, column=name, nominal=True)
    for last, name in product(("max", "min", "sum"), numeric):
        yield from nested(last, column=name)
    for rank in range(max(map(len, values.values()), default=0)):
        for name, common in values.items():
            yield from nested("count", column=name, nominal=True, value=common[rank]) if rank < len(common) else ()


def _stacks(last: str, steps: int) -> list[tuple[str, ...]]:
    """The ways to aggregate the result of `last` over the steps before it."""
    stacks: list[tuple[str, ...]] = [(last,)]
    for _ in range(steps - 1):
        stacks = [(outer, *s) for s in stacks for outer in (("mode", "distinct") if s[0] == "mode" else NUMERIC)]
    return stacks
