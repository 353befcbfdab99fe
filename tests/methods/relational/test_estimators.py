import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.model_selection import GridSearchCV, cross_val_score

from databases import FILM_KEYS, film_tables, films, tangled
from fewlabel import (
    Database,
    InputError,
    NotApplicable,
    PCTRegressor,
    RelationalBoosting,
    RelationalForest,
    RelationalTree,
    SemiSupervisedKFold,
)
from fewlabel.data.catalogue import load_dataset

KINDS = load_dataset("sim_films")
AGES = load_dataset("sim_films_age")
each_model = pytest.mark.parametrize(
    "model",
    [RelationalTree(0.8), RelationalForest(0.8, n_estimators=10), RelationalBoosting(20)],
    ids=lambda model: type(model).__name__,
)


def first(y, n):
    return y.where(y.index < n)


@each_model
def test_linked_tables_beat_the_target_table_alone(model):
    for data in KINDS, AGES:
        linked, alone = (
            clone(model).set_params(max_steps=steps).fit(data.X, first(data.y, 120)).score(data.X[120:], data.y[120:])
            for steps in (2, 0)
        )
        assert linked > alone + 0.1


@each_model
def test_classes_come_back_as_written_and_numbers_have_no_probabilities(model):
    for labels in (["b", "a", "c"], [-1, 1], [True, False]):
        y = [labels[row % len(labels)] if row < 30 else None for row in range(300)]
        fitted = clone(model).fit(KINDS.X, y)
        probabilities = fitted.predict_proba(KINDS.X)
        assert is_classifier(fitted)
        assert fitted.classes_.tolist() == sorted(labels)
        assert probabilities.min() >= 0
        np.testing.assert_allclose(probabilities.sum(axis=1), 1)
        assert (fitted.classes_[probabilities.argmax(axis=1)] == fitted.predict(KINDS.X)).all()
    fitted.fit(AGES.X, first(AGES.y, 30))
    assert is_regressor(fitted)
    assert not hasattr(fitted, "predict_proba")


@each_model
def test_a_pickled_model_predicts_for_rows_added_later(model):
    tables = dict(KINDS.X.database.tables)
    old = tables["films"].assign(audience=KINDS.y)[:200]
    rated = tables["ratings"]["film"] < 200
    database = Database(tables | {"films": old, "ratings": tables["ratings"][rated]}, FILM_KEYS)
    fitted = pickle.loads(pickle.dumps(clone(model).fit(database, "films.audience")))
    later = database.with_rows({"films": tables["films"][200:], "ratings": tables["ratings"][~rated]})
    np.testing.assert_allclose(fitted.predict_proba(later), fitted.predict_proba(KINDS.X))
    assert np.mean(fitted.predict(later)[200:] == KINDS.y[200:]) > 0.72


@each_model
@pytest.mark.parametrize("n_labeled", [1, 2, 12])
def test_a_tangled_schema_and_very_few_labels(model, n_labeled):
    X, y = tangled(0).examples("a.label")
    assert set(clone(model).set_params(max_aggregates=50).fit(X, first(y, n_labeled)).predict(X)) <= set(y[:n_labeled])


@each_model
def test_without_any_feature_it_predicts_the_majority(model):
    tables = {"films": pd.DataFrame({"id": range(20), "genre": ["a"] + ["b"] * 19})}
    database = films(**tables, ratings=film_tables()["ratings"][:0])
    fitted = clone(model).fit(database, "films.genre")
    assert set(fitted.predict(database)) == {"b"}
    assert fitted.ranking("relations").empty


@each_model
def test_model_selection_of_scikit_learn_works(model):
    y = first(KINDS.y, 90)
    folds = SemiSupervisedKFold(2)
    assert cross_val_score(model, KINDS.X, y, cv=folds, scoring="roc_auc", error_score="raise").mean() > 0.7
    assert GridSearchCV(model, {"max_steps": [0, 1]}, cv=folds).fit(KINDS.X, y).best_params_ == {"max_steps": 1}


def test_the_tree_is_a_pct_on_its_aggregates():
    y = first(AGES.y, 60)
    tree = RelationalTree(0.5, max_steps=1).fit(AGES.X, y)
    rated = np.flatnonzero(tree.aggregates(AGES.X)["number of its ratings"] > 0)
    frame = tree.fit(AGES.X[rated], y.iloc[rated]).aggregates(AGES.X[rated])
    np.testing.assert_allclose(tree.predict(AGES.X[rated]), PCTRegressor(0.5).fit(frame, y.iloc[rated]).predict(frame))


@pytest.mark.parametrize("model", [RelationalTree(1), RelationalForest(1, n_estimators=5)])
def test_unlabelled_rows_count_below_full_supervision_only(model):
    alone = clone(model).fit(AGES.X[:40], AGES.y[:40]).predict(AGES.X)
    np.testing.assert_allclose(clone(model).fit(AGES.X, first(AGES.y, 40)).predict(AGES.X), alone)
    mixed = clone(model).set_params(supervision=0.3)
    with_unlabeled = mixed.fit(AGES.X, first(AGES.y, 40)).predict(AGES.X)
    assert not np.allclose(with_unlabeled, mixed.fit(AGES.X[:40], AGES.y[:40]).predict(AGES.X))


def test_the_impurity_takes_a_sample_of_many_features():
    X, y = tangled(0, n=60).examples("a.label")
    tree = RelationalTree(max_aggregates=600).fit(X, first(y, 20))
    assert tree.n_features_in_ > 200 == tree._descriptive(tree.features_.values(X))[0].shape[1]


def test_boosting_equals_that_of_scikit_learn():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(150, 3)), columns=list("abc")).eval("y = a * b + c")
    settings = {"n_estimators": 15, "learning_rate": 0.3, "max_depth": 2, "min_samples_leaf": 5}
    database = Database({"t": frame})
    X = frame[list("abc")]
    ours = RelationalBoosting(**settings).fit(database, "t.y")
    theirs = GradientBoostingRegressor(**settings)
    np.testing.assert_allclose(ours.predict(database), theirs.fit(X, frame["y"]).predict(X), atol=1e-5)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=1e-4)
    assert not np.allclose(
        ours.predict(database), ours.set_params(subsample=0.5).fit(database, "t.y").predict(database)
    )


def test_rankings_share_a_features_score_along_its_path():
    tree = RelationalTree(1, max_steps=1, max_depth=1).fit(AGES.X, AGES.y)
    assert tree.ranking().index[0] == "mean age of the users of its ratings"
    for score in "genie3", "symbolic":
        assert tree.ranking("relations", score).to_dict() == {"ratings": 0.5, "users": 0.5, "films": 0}
        assert tree.ranking("attributes", score)["users.age"] == tree.ranking("aggregates", score)["mean"] == 1
    with pytest.raises(InputError, match="did you mean 'relations'"):
        tree.ranking("relation")


def test_rules_say_where_rows_without_related_ones_go():
    tree = RelationalTree(1, max_steps=1, max_depth=1).fit(AGES.X, AGES.y)
    low, high = tree.rules().splitlines()
    assert "(none)" not in low
    assert high.startswith("mean age of the users of its ratings > ")
    assert " or (none) → audience = " in high


def test_the_task_settles_whole_numbers():
    y = np.arange(300) % 4
    with pytest.raises(InputError, match="40 distinct whole numbers"):
        RelationalTree(1).fit(KINDS.X, np.arange(300) % 40)
    assert RelationalTree(1, task="classification").fit(KINDS.X, y).classes_.tolist() == [0, 1, 2, 3]
    assert RelationalTree(1, task="regression").fit(KINDS.X, y).task_ == "regression"
    assert RelationalTree(1, unlabeled=-1).fit(KINDS.X, y % 3 - 1).classes_.tolist() == [0, 1]


def test_new_categories_are_no_error_and_a_changed_schema_is_named():
    forest = RelationalForest(1, n_estimators=3).fit(KINDS.X, KINDS.y)
    tables = dict(KINDS.X.database.tables)

    def predict(keys=FILM_KEYS, **changes):
        return forest.predict(Database(tables | changes, keys))

    assert len(predict(users=tables["users"].assign(region="east"))) == 300
    with pytest.raises(InputError, match="table 'users': 'age'"):
        predict(users=tables["users"].drop(columns="age"))
    with pytest.raises(InputError, match="table 'users', row 0: age is 'old'"):
        predict(users=tables["users"].assign(age="old"))
    with pytest.raises(InputError, match=r"lacks the foreign key ratings.user → users.id"):
        predict({"ratings.film": "films"})
    with pytest.raises(InputError, match="rows of table 'films', not of 'users'"):
        forest.predict(KINDS.X.database.examples("users.age")[0])


def test_other_input_is_declined():
    with pytest.raises(NotApplicable, match="learns from a Database"):
        RelationalTree().fit(np.eye(3), [0, 1, 0])
    with pytest.raises(InputError, match="y names the target"):
        RelationalTree().fit(films(), [0, 1, 0])
    with pytest.raises(InputError, match="no labelled row"):
        RelationalTree().fit(KINDS.X, first(KINDS.y, 0))
    with pytest.raises(InputError, match="max_steps"):
        RelationalTree(max_steps=9).fit(KINDS.X, KINDS.y)


def test_a_test_can_ask_whether_anything_is_related():
    tables = {
        "films": pd.DataFrame({"id": range(6), "seen": ["yes"] * 3 + ["no"] * 3}),
        "ratings": pd.DataFrame({"film": range(3), "stars": [1, 5, 3]}),
    }
    database = Database(tables, {"ratings.film": "films"})
    tree = RelationalTree(1, prune=False)
    lines = {
        line.partition("  (")[0]
        for seed in range(20)
        for line in tree.set_params(max_features=1, random_state=seed).fit(database, "films.seen").rules().splitlines()
    }
    for word in "mean", "highest":
        assert f"{word} stars of its ratings = (none) → seen = no (100%)" in lines
        assert f"{word} stars of its ratings ≠ (none) → seen = yes (100%)" in lines
