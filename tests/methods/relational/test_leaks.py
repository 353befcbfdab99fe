"""No label, and nothing of a test row, may reach a feature. Each check is also run with the leak put in."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from databases import tangled
from fewlabel import Database, InputError, RelationalForest
from fewlabel.core.types.database import Examples
from fewlabel.methods.relational.table import find_features


def changed(database, table, frame):
    keys = [key.addresses for key in database.links]
    return Database({**database.tables, table: frame}, keys, database.schema.primary_keys)


def features(X):
    return find_features(X.database, X.table, 2, 300).frame(X)


def leave_the_labels_in(monkeypatch):
    honest = Database.examples

    def leaky(database, target):
        X, y = honest(database, target)
        return replace(X, database=database), y.rename(None)

    monkeypatch.setattr(Database, "examples", leaky)


def features_ignore_labels():
    database = tangled(0)
    rows = database.tables["a"]
    other = changed(database, "a", rows.assign(label=rows["label"].to_numpy()[::-1]))
    # The example's own columns are set aside, to see what comes back along a path.
    one, two = (features(version.examples("a.label")[0]).filter(like=" ") for version in (database, other))
    return one.equals(two)


def score_on_random_labels():
    X, y = tangled(0, n=200).examples("a.label")
    forest = RelationalForest(1, n_estimators=10, max_features=None, max_aggregates=100)
    return forest.fit(X[:100], y[:100]).score(X[100:], y[100:])


def test_no_path_reaches_a_label():
    assert features_ignore_labels()
    assert score_on_random_labels() < 0.65


def test_those_checks_fail_when_the_labels_stay_in_the_database(monkeypatch):
    leave_the_labels_in(monkeypatch)
    assert not features_ignore_labels()
    assert score_on_random_labels() > 0.95


def training_features_ignore_test_rows():
    database = tangled(1, n=40)
    test = np.arange(30, 40)
    rows = database.tables["a"]
    rows.loc[test, ["x", "c"]] = [99.0, "new"]
    one, two = (
        version.examples("a.label")[0].without(test)[:30] for version in (database, changed(database, "a", rows))
    )
    return features(one).equals(features(two))


def test_no_path_reaches_a_test_row(monkeypatch):
    assert training_features_ignore_test_rows()
    monkeypatch.setattr(Examples, "without", lambda self, rows: self)
    assert not training_features_ignore_test_rows()


def test_a_column_that_is_still_in_the_database_is_refused_as_y():
    X, _ = tangled(0).examples("a.label")
    for y in (X.database.tables["a"]["c"], pd.DataFrame(X.database.tables["a"]["c"])):
        with pytest.raises(InputError, match=r"use database.examples\('a.c'\)"):
            RelationalForest().fit(X, y)
