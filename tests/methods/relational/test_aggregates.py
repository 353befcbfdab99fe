import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from databases import film_tables, films, tangled
from fewlabel import Database, InputError
from fewlabel.methods.relational import table as table_module
from fewlabel.methods.relational.aggregates import FeatureCalculator, aggregate
from fewlabel.methods.relational.features import choose_features
from fewlabel.methods.relational.paths import count_steps
from fewlabel.methods.relational.sentences import FeatureNamer
from fewlabel.methods.relational.table import find_features

SQL = {"count": "count(v)", "distinct": "count(DISTINCT v)", "sum": "total(v)", "mean": "avg(v)"}


def joined(hop, depth):
    child, parent = (depth + 1, depth) if hop.down else (depth, depth + 1)
    return f"t{child}.{hop.key.columns[0]} = t{parent}.{hop.key.parent_columns[0]}"


def as_sql(feature, path, aggregates, depth=0):
    """Correlated subqueries, in which an empty group gives NULL."""
    if not path:
        column = f"t{depth}.{feature.column or 'rowid'}"
        return column if feature.value is None else f"CASE {column} WHEN '{feature.value}' THEN 1 END"
    n_hops = len(path) if "flatten" in aggregates else 1
    inner = as_sql(feature, path[n_hops:], aggregates[count_steps(path[:n_hops]) :], depth + n_hops)
    tables = ", ".join(f"{hop.end} t{depth + at + 1}" for at, hop in enumerate(path[:n_hops]))
    conditions = " AND ".join(joined(hop, depth + at) for at, hop in enumerate(path[:n_hops]))
    rows = f"(SELECT {inner} AS v FROM {tables} WHERE {conditions})"
    if not count_steps(path[:n_hops]):
        return rows
    if aggregates[0] == "mode":
        return f"(SELECT v FROM {rows} WHERE v NOT NULL GROUP BY v ORDER BY count(*) DESC, v LIMIT 1)"
    return f"(SELECT {SQL.get(aggregates[0], aggregates[0] + '(v)')} FROM {rows})"


@pytest.mark.parametrize(("seed", "max_steps"), [(0, 1), (1, 2), (2, 2), (3, 3)])
def test_aggregates_equal_sql(seed, max_steps):
    database = tangled(seed).examples("a.label")[0].database
    features = choose_features(database, "a", min(max_steps, 2), 10**6)
    calculator = FeatureCalculator(database)
    if max_steps == 3:
        keys = [key.addresses for key in database.links if key.table == "ab"]
        features = choose_features(Database(database.tables, keys), "a", 3, 10**6)
    features = [features[at] for at in np.random.default_rng(seed).permutation(len(features))[:700]]

    used = {name for feature in features for name in feature.aggregates}
    assert used - {"flatten"} == {"count", "distinct", "sum", "mean", "min", "max", "mode"}
    assert ("flatten" in used) == (max_steps > 1)
    with closing(sqlite3.connect(":memory:")) as connection:
        for name, frame in database.tables.items():
            frame.to_sql(name, connection, index=False)
        for feature in features:
            query = f"SELECT {as_sql(feature, feature.path, feature.aggregates)} FROM a t0 ORDER BY t0.rowid"
            expected = [value for (value,) in connection.execute(query)]
            values = calculator.values(feature)
            if feature.gives_categories:
                names = calculator.categories(feature.end, feature.column).categories
                assert [names[int(code)] if np.isfinite(code) else None for code in values] == expected, query
            else:
                finite = np.where(np.isinf(values), np.nan, values)
                np.testing.assert_allclose(finite, np.array(expected, float), atol=1e-9, err_msg=query)


def all_features(database, target="films.genre", max_steps=2):
    X, _ = database.examples(target)
    calculator = FeatureCalculator(X.database)
    phrase = FeatureNamer(X.database.links)
    return {phrase(f): calculator.values(f).tolist() for f in choose_features(X.database, X.table, max_steps, 10**6)}


def test_nesting_differs_from_a_join_and_empty_groups_have_their_values():
    found = all_features(films())
    assert found["mean, over the users of its ratings, of the mean stars of their ratings"] == [2.5, 4, np.inf]
    assert found["mean stars of the ratings of the users of its ratings"] == [3, 4, np.inf]
    assert found["mean age of the users of its ratings"] == [40, 50, np.inf]
    assert found["lowest stars of its ratings"] == [1, 5, np.inf]
    assert found["highest stars of its ratings"] == [3, 5, -np.inf]
    assert found["total stars of its ratings"] == [4, 5, 0]
    assert found["number of its ratings"] == found["number of distinct users of its ratings"] == [2, 1, 0]
    assert found["number of its ratings whose user's region is south"] == [1, 1, 0]


def test_look_ups_read_as_possessives():
    found = all_features(films(), "ratings.stars")
    assert found["age of its user"] == [30, 50, 50]
    assert found["number of its film's ratings"] == [2, 2, 1]


def test_different_features_have_different_sentences():
    X, _ = tangled(0).examples("a.label")
    features = choose_features(X.database, "a", 2, 5000)
    assert len(set(map(FeatureNamer(X.database.links), features))) == len(features)


def test_a_sum_does_not_depend_on_the_order_of_its_terms():
    sums = aggregate("sum", np.array([0, 0, 1, 2, 2, 2]), np.array([0.1, 0.2, 0.3, 0.1, 0.2, -0.3]), 3)
    assert sums.tolist() == [0.3, 0.3, 0]
    for unit in (1e-30, 1e30):
        assert aggregate("mean", np.zeros(2, int), np.array([unit, 3 * unit]), 1) / unit == pytest.approx([2])


def test_the_cap_is_shared_between_short_and_long_paths():
    X, _ = tangled(0).examples("a.label")
    features = [feature for feature in choose_features(X.database, "a", 2, 90) if feature.path]
    assert len(features) == 90
    look_ups, one_step, two_steps = np.bincount([count_steps(feature.path) for feature in features])
    assert look_ups == 12  # all there are
    assert one_step == two_steps


def test_a_long_table_lowers_the_cap(monkeypatch):
    monkeypatch.setattr(table_module, "MAX_CELLS", 12 * 15)
    features = find_features(tangled(0).examples("a.label")[0].database, "a", 2, 2000).features
    assert 0 < sum(bool(feature.path) for feature in features) <= 15


def test_too_many_paths_are_refused_at_once():
    frame = pd.DataFrame({"id": [0], **{f"k{k}": [0] for k in range(12)}})
    with pytest.raises(InputError, match="more than 5,000 paths of up to 5 steps leave table 't'"):
        choose_features(Database({"t": frame}, {f"t.k{k}": "t" for k in range(12)}), "t", 5, 100)


def test_constants_copies_and_names_are_left_out():
    frame = pd.DataFrame({"x": range(50), "copy": range(50), "one": 1, "name": list(map(str, range(50)))})
    assert find_features(Database({"t": frame}), "t", 2, 100).columns.names == ["x"]


def test_an_empty_mode_is_a_category_of_its_own():
    users = film_tables()["users"].assign(region=["north", "(none)"])
    X, _ = films(users=users).examples("films.genre")
    modes = find_features(X.database, "films", 1, 100).frame(X)["commonest region of the users of its ratings"]
    assert modes.tolist() == ["(none)", "(none)", "(none)'"]


def test_features_are_computed_once_for_a_database(monkeypatch):
    X, _ = films().examples("films.genre")
    first = find_features(X.database, "films", 2, 100).values(X)
    monkeypatch.delattr(FeatureCalculator, "_column_values")
    np.testing.assert_array_equal(find_features(X.database, "films", 2, 100).values(X[1:]), first[1:])
