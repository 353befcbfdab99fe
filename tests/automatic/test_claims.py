"""Awkward data: what is said of it must be true, or not be said."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_wine
from sklearn.metrics import roc_auc_score

from fewlabel import AutoClassifier, AutoRegressor, InputError, InputWarning
from fewlabel.automatic.design import check_design
from fewlabel.automatic.diagnostics.ranking import auroc_interval
from fewlabel.automatic.grouping import are_in_order, blocks, find_id_column
from fewlabel.automatic.target_scale import TargetScale
from fewlabel.columns.features import Columns
from fewlabel.core.learning.targets import check_classes

QUICK = {"n_folds": 3, "n_estimators": 10}


def only(y, rows):
    hidden = np.full(len(y), np.nan)
    hidden[rows] = np.asarray(y, float)[rows]
    return hidden


def holds(estimate, true):
    return estimate.holds_for_all_rows and estimate.low <= true <= estimate.high


@pytest.fixture(scope="module")
def wine():
    X, y = load_wine(return_X_y=True, as_frame=True)
    rows = np.random.default_rng(0).permutation(len(y))
    X, y = X.iloc[rows].reset_index(drop=True), y.to_numpy()[rows]
    return X, y, AutoClassifier(**QUICK).fit(X[:120], only(y[:120], slice(80)))


def test_new_rows_like_the_old_get_an_estimate(wine):
    X, y, model = wine
    shift = model.compare(X[120:])
    assert not shift.differs
    assert holds(shift.estimate, model.score(X[120:], y[120:]))
    assert model.answer(X[120:]).novel.mean() < 0.06


def test_a_column_in_another_unit_is_named_and_voids_the_estimate(wine):
    X, _, model = wine
    new = X[120:].assign(proline=1000 * X["proline"])
    shift, answers = model.compare(new), model.answer(new)
    assert shift.columns == ["proline"]
    assert np.isnan(shift.estimate.value)
    assert "'proline'" in shift.estimate.reason
    assert answers.novel.all()
    assert shift.difference.measured_columns == ("proline",)
    np.testing.assert_array_equal(answers.confidence["y"], answers.scores.max(axis=1))


@pytest.mark.parametrize("change", [lambda ash: ash + 0.35, lambda ash: ash.where(np.arange(58) % 3 == 0)])
def test_an_offset_or_gaps_are_named(wine, change):
    X, _, model = wine
    assert model.compare(X[120:].assign(ash=change(X["ash"][120:]))).columns == ["ash"]


def test_batches_of_one_population_seldom_raise_an_alarm():
    random = np.random.default_rng(0)
    X = random.lognormal(size=(200, 4))
    model = AutoClassifier(**QUICK).fit(X, only(X[:, 0] > 1, slice(60)))
    assert sum(model.compare(random.lognormal(size=(n, 4))).differs for n in [1, 5, 30, 100] * 10) <= 2


def test_a_class_without_labels_is_marked(wine):
    X, y, _ = wine
    model = AutoClassifier(**QUICK).fit(X, only(y, np.flatnonzero(y < 2)[:40]))
    assert model.answers_.novel[y == 2].mean() > 0.7 > 0.1 > model.answers_.novel[y < 2].mean()
    assert not model.estimate_.holds_for_all_rows


def test_tables_of_classes_count_what_the_answers_say(wine):
    _, y, model = wine
    predicted, scores = model.transduction_, model.class_scores().loc["y"]
    np.testing.assert_array_equal(model.confusion_matrix(), pd.crosstab(y[:80], predicted[:80]))
    assert scores["predicted"].tolist() == np.bincount(predicted[80:].astype(int)).tolist()
    assert scores["expected"].sum() == pytest.approx(40)
    assert scores["recall"][1] == np.mean(predicted[:80][y[:80] == 1] == 1)


@pytest.mark.parametrize("width", [4, 40])
def test_the_columns_that_matter_are_found(width):
    X = np.random.default_rng(0).normal(size=(120, width))
    found = AutoRegressor(**QUICK).fit(X, 2 * X[:, 3] + X[:, 1]).importances()
    assert found.index[found["low"] > 0.01].tolist() == ["x3", "x1"]


def test_a_rare_class_is_ranked_and_only_its_wrong_label_is_doubted():
    random = np.random.default_rng(0)
    y = np.arange(1200) % 25 == 0
    X = random.normal(size=(1200, 3)) + 1.3 * y[:, None] * [1, 1, 0]
    X[0] = [-2.5, -2.5, 0]
    model = AutoClassifier(**QUICK).fit(X, only(y, slice(400)))
    ranking = model.rankings_["y"]
    assert ranking.classes == [1]
    assert 0.6 < ranking.low < roc_auc_score(y[400:], model.answers_.relevance["y"][400:]) < ranking.high
    assert model.doubts_["y"][y].notna().iloc[0]
    assert model.doubts_["y"][y].count() <= 2


def test_the_interval_of_an_auroc_holds_it():
    random, y = np.random.default_rng(0), np.arange(100) < 5
    ends = np.array([auroc_interval(roc_auc_score(y, random.normal(1.5 * y)), 5, 95) for _ in range(150)])
    assert 0.87 < np.mean((ends[:, 0] < 0.8556) & (ends[:, 1] > 0.8556)) < 0.99
    assert auroc_interval(1, 3, 100)[0] < 0.8


def test_positives_alone_rank_the_rest(wine):
    X, y, _ = wine
    with pytest.warns(InputWarning, match="one class"):
        model = AutoClassifier(**QUICK).fit(X[:140], only(y[:140], np.flatnonzero(y == 0)[:15]))
    assert model.answers_.predicted.isna().all(axis=None)
    assert roc_auc_score(y[:140] == 0, model.answers_.relevance["y"]) > 0.93
    assert roc_auc_score(y[140:] == 0, model.answer(X[140:]).relevance["y"]) > 0.93
    assert "no class is claimed" in model.explain()[0]


def test_a_skewed_target_stays_positive_and_is_covered_at_both_ends():
    random = np.random.default_rng(0)
    X = random.normal(size=(900, 3))
    y = np.exp(3 + 1.5 * X[:, 0] + 0.4 * random.normal(size=900))
    model = AutoRegressor(**QUICK).fit(X, only(y, slice(150)))
    low, high = model.answers_.low["y"], model.answers_.high["y"]
    assert low.min() > 0
    assert ((low <= y) & (y <= high)).groupby(pd.qcut(X[:, 0], 3)).mean().min() > 0.8
    assert model.estimate_.metric == "log_rrmse"
    assert holds(model.estimate_, np.std(np.log(y / model.transduction_)) / np.std(np.log(y)))


def test_scales_come_back_and_only_skewed_targets_are_bent():
    random = np.random.default_rng(0)
    labels = np.column_stack([random.normal(size=99), random.lognormal(0, 2, 99), random.lognormal(1, 1.5, 99).round()])
    scale = TargetScale(labels)
    assert scale.is_log.tolist() == [False, True, True]
    np.testing.assert_allclose(scale.inverse(scale.transform(labels)), labels, atol=1e-9)
    assert (scale.inverse(np.full((1, 3), -9.0)) >= 0).tolist() == [[False, True, True]]


def test_intervals_are_wide_where_the_noise_is():
    random = np.random.default_rng(0)
    X = random.uniform(-1, 1, size=(1000, 3))
    y = 3 * X[:, 0] + np.where(X[:, 1] > 0, 2, 0.3) * random.normal(size=1000)
    answers = AutoRegressor(**QUICK).fit(X, only(y, slice(250))).answers_
    widths = (answers.high["y"] - answers.low["y"]).groupby(X[:, 1] > 0).mean()
    assert widths[True] > 1.5 * widths[False]
    assert 0.86 < np.mean(((answers.low["y"] <= y) & (y <= answers.high["y"]))[250:]) < 0.95


def test_a_repeated_id_is_a_group():
    random, case = np.random.default_rng(0), np.arange(400) // 8
    X, y = pd.DataFrame({"case": case.astype(str), "x": random.normal(size=400)}), random.integers(2, size=50)[case]
    model = AutoClassifier(**QUICK).fit(X, only(y, case < 25))
    assert model.grouping_.id_column == "case"
    assert model.estimate_.value < 0.7
    np.testing.assert_array_equal(
        model.predict_proba(X[:9]), model.predict_proba(X[-9:].assign(x=X["x"][:9].to_numpy()))
    )
    assert not model.compare(X[200:]).differs


def test_an_id_that_the_other_rows_share_is_a_feature():
    case, columns = np.arange(400.0) // 8, Columns(["case_id"], {})
    assert find_id_column(case[:, None], columns, check_classes(only(case % 2, slice(0, None, 3)))) is None
    assert find_id_column(case[:, None], columns, check_classes(case % 2)) == 0


@pytest.fixture(scope="module")
def recording():
    """The features wander, and say nothing of the state, which lasts 20 rows."""
    random = np.random.default_rng(0)
    episode = np.arange(600) // 20
    return random.normal(size=(30, 4))[episode] + 0.05 * random.normal(size=(600, 4)), random.integers(2, size=30)[
        episode
    ]


@pytest.mark.parametrize("time", [None, pd.date_range("2020", periods=600)])
def test_the_future_is_not_scored_by_the_neighbours_of_the_past(recording, time):
    X, y = recording
    model = AutoClassifier(**QUICK).fit(X, only(y, slice(400)), time=time)
    assert model.grouping_.blocked_by == ("the order of the rows" if time is None else "time")
    assert model.estimate_.value < 0.8


def test_gaps_in_a_recording_need_no_blocks_but_its_future_is_new(recording):
    X, y = recording
    model = AutoClassifier(**QUICK).fit(X[:400], only(y[:400], np.random.default_rng(0).permutation(400)[:150]))
    assert model.grouping_.in_order
    assert holds(model.estimate_, model.score(X[:400], y[:400]) - 1e-9)
    assert model.compare(X[400:]).differs


def test_a_table_sorted_by_its_labels_is_no_recording():
    y = np.arange(200) // 50
    assert not are_in_order(np.random.default_rng(0).normal(y[:, None], size=(200, 3)), check_classes(y))


def test_places_are_blocked_as_far_as_the_unlabelled_rows_lie_apart():
    places, own = np.random.default_rng(0).random((600, 2)), np.arange(600)
    assert blocks(places, own < 200, own) is None
    is_west = places[:, 0] < 0.4
    assert 10 <= len(set(blocks(places, is_west, own)[is_west])) < 20
    assert blocks(places + [[9, 0]] * (own >= 60)[:, None], own < 60, own) is not None
    with pytest.raises(InputError, match="`time` needs a number or a date"):
        check_design(places, 600, None, ["noon"] * 600, None, None, None)


def test_rows_drawn_at_random_give_the_estimate_that_picked_ones_cannot():
    X = np.random.default_rng(0).normal(size=(600, 3))
    y, picked = X[:, 0] + X[:, 1] > 0, np.abs(X[:, 0] + X[:, 1]) < 0.15
    drawn = ~picked & (np.cumsum(~picked) <= 40)
    at_random = pd.Series(drawn).astype("boolean").where(picked | drawn)
    model = AutoClassifier(**QUICK).fit(X, only(y, picked | drawn), at_random=at_random)
    assert model.estimate_.n_random == 40
    assert model.estimate_.value == np.mean(model.transduction_[drawn] == y[drawn])
    assert holds(model.estimate_, np.mean((model.transduction_ == y)[at_random.isna()]) - 1e-9)
    unfair = AutoClassifier(**QUICK).fit(X, only(y, drawn), at_random=np.zeros(600, bool)).estimate_
    assert unfair.why_limited.code == "picked_by_query"


@pytest.mark.parametrize("container", [np.array, sparse.csr_array])
def test_links_tell_what_the_features_cannot(container):
    random, y = np.random.default_rng(0), np.arange(300) % 3
    graph = sparse.csr_array(random.random((300, 300)) < np.where(y[:, None] == y, 0.04, 0.001))
    X = container(random.normal(size=(300, 3)))
    model = AutoClassifier(**QUICK).fit(X, only(y, slice(45)), graph=graph)
    assert np.mean(model.transduction_ == y) > 0.9
    assert model.verdict_.answer == "help"
    assert len(model.importances()) == 3
    with pytest.raises(InputError, match="its own rows"):
        model.predict(X)
