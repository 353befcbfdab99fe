"""The features of a database as a table, computed once for each database."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from fewlabel.columns.features import Columns
from fewlabel.core.errors import InputError
from fewlabel.core.types.database import Database, Examples
from fewlabel.methods.relational.aggregates import Calculator
from fewlabel.methods.relational.features import Feature, choose_features
from fewlabel.methods.relational.sentences import Phrasing

MAX_CELLS = 20_000_000  # rows of the examples' table × aggregates
NOTHING = "(none)"  # the mode of an empty group


@dataclass
class _Memory:
    """What is known of one database. A nominal feature comes with the names of its codes."""

    values: dict[Feature, tuple[np.ndarray, pd.Index | None]] = field(default_factory=dict)
    tables: dict[tuple[str, int, int], "FeatureTable"] = field(default_factory=dict)


# Folds, twins and values of a parameter all fit on the same database. An entry lives as long as its database does.
_MEMORIES: WeakKeyDictionary[Database, _Memory] = WeakKeyDictionary()


@dataclass(frozen=True)
class FeatureTable:
    """The `features` of the rows of `table`, and their names and categories as `columns`. It holds no data."""

    table: str
    features: list[Feature]
    columns: Columns
    # For each feature, the ±∞ that an empty group gave to some example, or else 0.
    empty: np.ndarray

    def values(self, examples: Examples) -> np.ndarray:
        """Examples × features, with categories as codes. A category that is new counts as missing."""
        if examples.table != self.table:
            raise InputError(f"the model predicts for rows of table {self.table!r}, not of {examples.table!r}")
        matrix = np.empty((len(examples), len(self.features)))
        for j, (values, categories) in enumerate(_compute(examples.database, self.features)):
            values = values[examples.rows]
            if categories is not None:
                codes = self.columns.categories[j].get_indexer(categories)
                values = np.append(np.where(codes < 0, np.nan, codes), np.nan)[
                    np.nan_to_num(values, nan=-1).astype(int)
                ]
            matrix[:, j] = values
        return matrix

    def frame(self, examples: Examples) -> pd.DataFrame:
        """The same with names, categories as text, and the index of the examples' table."""
        index = examples.database.tables[examples.table].index[examples.rows]
        frame = pd.DataFrame(self.values(examples), index, self.columns.names)
        for j, categories in self.columns.categories.items():
            frame.isetitem(j, pd.Categorical.from_codes(frame.iloc[:, j].fillna(-1).astype(int), categories))
        return frame


def find_features(database: Database, table: str, max_steps: int, max_aggregates: int) -> FeatureTable:
    """Choose and compute features, and keep those that tell something: no constants, copies or names."""
    known = _MEMORIES.setdefault(database, _Memory()).tables
    if (table, max_steps, max_aggregates) not in known:
        cap = min(max_aggregates, max(MAX_CELLS // database.n_rows(table), 10))
        known[table, max_steps, max_aggregates] = _sift(
            database, table, choose_features(database, table, max_steps, cap)
        )
    return known[table, max_steps, max_aggregates]


def _sift(database: Database, table: str, candidates: list[Feature]) -> FeatureTable:
    features: list[Feature] = []
    categories, empty, seen, visible = {}, [], set(), ~database.hidden[table]
    for feature, (values, names) in zip(candidates, _compute(database, candidates), strict=True):
        values = values[visible]
        distinct = np.unique(values)
        signature = hash(values.tobytes()), names is None
        if len(distinct) < 2 or signature in seen or (names is not None and len(distinct) > max(20, len(values) / 2)):
            continue
        seen.add(signature)
        if names is not None:
            categories[len(features)] = names[distinct[~np.isnan(distinct)].astype(int)]
        features.append(feature)
        empty.append(distinct[np.isinf(distinct)].sum())
    sentences = _distinct(list(map(Phrasing(database.links), features)))
    return FeatureTable(table, features, Columns(sentences, categories), np.array(empty))


def _distinct(names: list[str]) -> list[str]:
    counts: Counter[str] = Counter()
    for at, name in enumerate(names):
        counts[name] += 1
        names[at] += f" [{counts[name]}]" if counts[name] > 1 else ""
    return names


def _compute(database: Database, features: Sequence[Feature]) -> list[tuple[np.ndarray, pd.Index | None]]:
    known, calculator = _MEMORIES.setdefault(database, _Memory()).values, Calculator(database)
    for feature in features:
        if feature not in known:
            values, names = calculator.values(feature), None
            if feature.gives_categories:
                names = calculator.categories(feature.end, str(feature.column)).categories
                nothing = next(name for n in range(len(names) + 1) if (name := NOTHING + "'" * n) not in names)
                values, names = np.where(np.isinf(values), len(names), values), names.insert(len(names), nothing)
            known[feature] = values, names
    return [known[feature] for feature in features]
