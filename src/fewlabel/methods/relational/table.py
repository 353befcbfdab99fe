"""The features of a database as a table, computed once for each database."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from fewlabel.columns.features import Columns
from fewlabel.core.errors import InputError
from fewlabel.core.types.database import Database, Examples
from fewlabel.methods.relational.aggregates import FeatureCalculator
from fewlabel.methods.relational.features import Feature, choose_features
from fewlabel.methods.relational.sentences import FeatureNamer

# To bound the memory, aggregates × rows of the examples' table stay within this, but for `MIN_AGGREGATES`.
MAX_CELLS = 20_000_000
MIN_AGGREGATES = 10
# A nominal feature is taken for a name if it has more categories than this, and more than one for every two rows.
MAX_SAFE_CATEGORIES = 20
# The category that the mode of an empty group gets.
EMPTY_GROUP = "(none)"


class _FeatureValues(NamedTuple):
    """A feature's value for each row of its table. Those of a nominal feature are positions in `categories`."""

    values: np.ndarray
    categories: pd.Index | None


@dataclass
class _Cache:
    """What has been computed for one database. Tables are found by the arguments of `find_features`."""

    values: dict[Feature, _FeatureValues] = field(default_factory=dict)
    tables: dict[tuple[str, int, int], "FeatureTable"] = field(default_factory=dict)


# Folds, supervised baselines and values of a parameter all fit on the same database. An entry lives as long as its
# database does.
_CACHES: WeakKeyDictionary[Database, _Cache] = WeakKeyDictionary()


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
                values = _recode(values, categories, self.columns.categories[j])
            matrix[:, j] = values
        return matrix

    def frame(self, examples: Examples) -> pd.DataFrame:
        """The features' values as a frame, with their names, categories as text, and the examples' index."""
        index = examples.database.tables[examples.table].index[examples.rows]
        frame = pd.DataFrame(self.values(examples), index, self.columns.names)
        for j, categories in self.columns.categories.items():
            codes = frame.iloc[:, j].fillna(-1).astype(int)
            frame.isetitem(j, pd.Categorical.from_codes(codes, categories))
        return frame


def _recode(codes: np.ndarray, categories: pd.Index, fitted_categories: pd.Index) -> np.ndarray:
    """Turn positions in `categories` into positions in `fitted_categories`, or NaN where there is none."""
    fitted_codes = fitted_categories.get_indexer(categories)
    # A missing value looks up position −1, which is the appended NaN.
    lookup = np.append(np.where(fitted_codes < 0, np.nan, fitted_codes), np.nan)
    return lookup[np.nan_to_num(codes, nan=-1).astype(int)]


def find_features(database: Database, table: str, max_steps: int, max_aggregates: int) -> FeatureTable:
    """Choose and compute features, and drop constants, copies and those that only name a row. The result is cached.

    On a long table, `max_aggregates` is lowered to stay within `MAX_CELLS`.
    """
    cached_tables = _CACHES.setdefault(database, _Cache()).tables
    key = (table, max_steps, max_aggregates)
    if key not in cached_tables:
        n_aggregates = min(max_aggregates, max(MAX_CELLS // database.n_rows(table), MIN_AGGREGATES))
        candidates = choose_features(database, table, max_steps, n_aggregates)
        cached_tables[key] = _informative_features(database, table, candidates)
    return cached_tables[key]


def _informative_features(database: Database, table: str, candidates: list[Feature]) -> FeatureTable:
    """The candidates that, on the rows that are not hidden, are neither constant, nor a copy of another, nor a name."""
    is_visible = ~database.hidden[table]
    features: list[Feature] = []
    kept_categories = {}
    empty = []
    signatures = set()
    for feature, (values, categories) in zip(candidates, _compute(database, candidates), strict=True):
        values = values[is_visible]
        distinct = np.unique(values)
        signature = (hash(values.tobytes()), categories is None)
        is_name = categories is not None and len(distinct) > max(MAX_SAFE_CATEGORIES, len(values) / 2)
        if len(distinct) < 2 or signature in signatures or is_name:
            continue

        signatures.add(signature)
        if categories is not None:
            kept_categories[len(features)] = categories[distinct[~np.isnan(distinct)].astype(int)]
        features.append(feature)
        empty.append(distinct[np.isinf(distinct)].sum())

    namer = FeatureNamer(database.links)
    names = _number_repeats([namer(feature) for feature in features])
    return FeatureTable(table, features, Columns(names, kept_categories), np.array(empty))


def _number_repeats(names: list[str]) -> list[str]:
    """Make names unique: the second use of one ends in " [2]", and so on."""
    counts: Counter[str] = Counter()
    unique_names = []
    for name in names:
        counts[name] += 1
        unique_names.append(name if counts[name] == 1 else f"{name} [{counts[name]}]")
    return unique_names


def _compute(database: Database, features: Sequence[Feature]) -> list[_FeatureValues]:
    """The values of these features, from the cache where it has them."""
    cached_values = _CACHES.setdefault(database, _Cache()).values
    calculator = FeatureCalculator(database)
    for feature in features:
        if feature in cached_values:
            continue
        values = calculator.values(feature)
        categories = None
        if feature.gives_categories:
            categories = calculator.categories(feature.end, str(feature.column)).categories
            values = np.where(np.isinf(values), len(categories), values)
            categories = _with_empty_group(categories)
        cached_values[feature] = _FeatureValues(values, categories)
    return [cached_values[feature] for feature in features]


def _with_empty_group(categories: pd.Index) -> pd.Index:
    """Append a category for the empty group, under a name that the data does not use."""
    name = EMPTY_GROUP
    while name in categories:
        name += "'"
    return categories.insert(len(categories), name)
