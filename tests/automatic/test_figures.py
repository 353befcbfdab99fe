"""Each stated figure against the truth on the other rows, and each reason for stating none against its cause."""

from typing import get_args

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from contract import keep_first
from fewlabel import AutoClassifier, AutoRegressor, InputError, NotApplicable, SeriesEncoder, TextEncoder
from fewlabel.automatic import records, wording

QUICK = {"n_folds": 3, "n_estimators": 10}


def normal(n_rows, n_columns=3):
    return np.random.default_rng(0).normal(size=(n_rows, n_columns))


def test_each_target_has_its_own_score():
    X = normal(400)
    truth = pd.DataFrame({
        "easy": np.where(X[:, 0] > 0, "up", "down"),
        "noise": np.random.default_rng(1).choice(list("pqrs"), 400),
    })  # fmt: skip
    model = AutoClassifier(**QUICK).fit(X, truth.mask(truth.index.to_series() >= 100, axis=0))

    true_scores = (model.answers_.predicted == truth)[100:].mean()
    for name, estimate in model.estimate_.by_target.items():
        assert estimate.low <= true_scores[name] <= estimate.high < estimate.low + 0.3
        assert f"or {name!r}, accuracy {estimate.value:.0%}" in model.explain()[1]


def test_a_number_has_its_typical_error_in_its_own_units():
    X = normal(600)
    noise = np.random.default_rng(1).normal(size=(600, 2))
    truth = pd.DataFrame({"mass": 500 * X[:, 0] + 50 * noise[:, 0], "size": np.exp(1.5 * X[:, 1] + 0.2 * noise[:, 1])})
    model = AutoRegressor(**QUICK).fit(X, truth[:150].reindex(truth.index))

    true_errors = (model.answers_.predicted - truth)[150:].abs().mean()
    mass, size = model.estimate_.by_target.values()
    assert (mass.metric, size.metric) == ("rrmse", "log_rrmse")
    assert mass.typical_error == pytest.approx(true_errors["mass"], rel=0.2)
    assert size.typical_error == pytest.approx(true_errors["size"], rel=0.5)
    assert mass.baseline_error == pytest.approx(400, rel=0.2)
    assert f"typically off by {mass.typical_error:.0f}" in model.explain()[1]


def test_a_balanced_score_names_the_classes_that_the_random_rows_missed_and_allows_for_them():
    random = np.random.default_rng(0)
    y = random.choice(6, 700, p=[0.34, 0.3, 0.3, 0.02, 0.02, 0.02])
    X = 4 * random.normal(size=(3, 6))[y % 3] + random.normal(size=(700, 6))  # A rare class looks like a common one.
    at_random = np.full(700, np.nan)
    at_random[np.concatenate([np.flatnonzero(y == label)[:4] for label in range(6)])] = 0
    at_random[np.flatnonzero(np.isnan(at_random) & (y < 3))[:30]] = 1
    rest = np.isnan(at_random)
    model = AutoClassifier(**QUICK).fit(X, np.where(rest, np.nan, y), at_random=at_random)

    balanced = model.estimate_.balanced
    true = pd.Series(model.transduction_ == y)[rest].groupby(y[rest]).mean().mean()
    assert balanced.unscored_classes == (3, 4, 5)
    assert balanced.low <= true <= balanced.high
    assert balanced.value == pytest.approx(true, abs=0.1)
    assert "no scored row of 3.0, 4.0 and 5.0" in model.explain()[1]


def test_a_class_of_one_label_is_unscored_and_no_miss():
    y = np.arange(300) % 6
    X = 9 * np.eye(6)[y] + normal(300, 6)
    labeled = (np.arange(300) < 6) | ((np.arange(300) < 40) & (y < 3))
    model = AutoClassifier(**QUICK).fit(X, np.where(labeled, y, np.nan), at_random=np.where(labeled, 1, np.nan))
    assert model.estimate_.balanced.unscored_classes == (3, 4, 5)
    assert model.estimate_.balanced.low < 0.9 < model.score(X, y) <= model.estimate_.balanced.high


def test_a_column_cannot_carry_more_skill_than_there_is():
    X = normal(80)
    X[:, 1] = X[:, 0] + 0.05 * X[:, 1]
    importances = AutoRegressor(**QUICK).fit(X, X[:, 1] - X[:, 0]).importances()
    assert 0.5 < importances.loc[["x0", "x1"], "importance"].min() <= importances["high"].max() <= 1


def test_a_batch_of_training_rows_raises_no_alarm():
    X = normal(200, 30)
    model = AutoClassifier(**QUICK).fit(X, keep_first(X[:, 0] > 0, 30))
    assert not any(model.compare(X[start : start + 40]).differs for start in range(0, 200, 40))


def test_the_metric_is_the_same_whether_or_not_a_draw_makes_a_class_look_rare():
    X = normal(200)
    draws = [AutoClassifier(**QUICK).fit(X, keep_first(np.arange(200) % step == 0, 50)).estimate_ for step in (3, 8)]
    assert [(estimate.metric, estimate.has_rare_classes) for estimate in draws] == [
        ("accuracy", False),
        ("accuracy", True),
    ]


@pytest.fixture(scope="module")
def votes():
    """The votes follow the first column, which is right in three rows of four."""
    X = normal(900)
    return X, X[:, 0] + np.random.default_rng(1).normal(size=900) > 0, X[:, 0] > 0


def test_votes_are_learnt_from_and_only_gold_labels_are_scored(votes):
    X, truth, voted = votes
    from_votes = np.arange(400) >= 80
    model = AutoClassifier(**QUICK).fit(X[:400], np.where(from_votes, voted[:400], truth[:400]), from_votes=from_votes)

    answers = model.answer(X[400:])
    true = np.mean(answers.predicted["y"] == truth[400:])
    assert np.mean(answers.predicted["y"] == voted[400:]) > 0.95
    assert model.estimate_.n_scored == model.confusion_matrix().sum(axis=None) == 80
    assert model.estimate_.low < true < model.estimate_.high < 0.9
    assert answers.confidence["y"].mean() == pytest.approx(true, abs=0.07)


@pytest.mark.parametrize("learner", [AutoClassifier, AutoRegressor])
def test_votes_alone_vouch_for_nothing(votes, learner):
    X, _, voted = votes
    model = learner(**QUICK).fit(X[:120], keep_first(voted[:120], 90), from_votes=np.ones(120, bool))
    assert model.estimate_.why_none.code == model.verdict_.why_none.code == "too_few_gold"
    assert model.score(X, voted) > 0.8
    bounds = model.answers_.confidence if learner is AutoClassifier else model.answers_.high
    assert not np.isfinite(bounds).any(axis=None)
    assert model.importances().empty


def test_flags_must_be_true_or_false(votes):
    X, truth, _ = votes
    with pytest.raises(InputError, match="`from_votes` needs true, false or a gap for each of the 900 rows"):
        AutoClassifier().fit(X, truth, from_votes=["votes"] * 900)


def test_a_class_of_equal_rows_is_given_as_the_reason():
    x = np.where(np.arange(200) % 4 == 0, 0, 5 + normal(200)[:, 0])
    y = np.where(np.arange(200) < 52, np.where(x == 0, "off", "on"), None)
    why_none = AutoClassifier(**QUICK).fit(x[:, None], y).estimate_.why_none
    assert (why_none.code, why_none.classes) == ("classes_in_one_group", ("off",))


def test_random_rows_of_too_few_groups_are_not_called_picked():
    X = normal(300)
    subject = np.arange(300) % 10
    at_random = np.where(np.arange(300) < 20, 0, np.where((np.arange(300) < 55) & (subject < 9), 1, np.nan))
    y = np.where(np.isnan(at_random), np.nan, X[:, 0] > 0)
    why_limited = AutoClassifier(**QUICK).fit(X, y, groups=subject, at_random=at_random).estimate_.why_limited
    assert (why_limited.code, why_limited.found, why_limited.needed) == ("too_few_random", 9, 10)


def test_the_rank_stays_after_a_search_has_evened_the_labels_out():
    X = normal(600)
    is_rare = X[:, 0] > 1.5
    picked = np.isin(np.arange(600), [*np.flatnonzero(is_rare)[:22], *np.flatnonzero(~is_rare)[:18]])
    y = np.where(picked, np.where(is_rare, "yes", "no"), None)
    model = AutoClassifier(**QUICK).fit(X, y, at_random=np.where(picked, 0, np.nan))
    assert model.rankings_["y"].classes == ["yes"]
    assert model.rankings_["y"].why_limited.code == "picked_by_query"
    assert is_rare[np.argsort(-model.answers_.relevance["y"])[:20]].all()


def test_any_class_can_be_found():
    X = normal(120)
    y = keep_first(np.digitize(X[:, 0], [-0.4, 0.4]), 60)
    model = AutoClassifier(find=1, **QUICK).fit(X, y)
    np.testing.assert_array_equal(model.answer(X).relevance["y"], model.predict_proba(X)[:, 1])
    with pytest.raises(InputError, match="unknown class 7"):
        AutoClassifier(find=7).fit(X, y)


def test_a_far_row_is_novel_and_keeps_its_confidence_and_interval():
    X = normal(200)
    new = np.array([[1.5, 0, 0], [1.5, 300, 300]])
    answers = AutoClassifier(**QUICK).fit(X, keep_first(X[:, 0] > 0, 80)).answer(new)
    assert answers.novel.tolist() == [False, True]
    assert answers.confidence["y"].min() > 0.75

    answers = AutoRegressor(**QUICK).fit(X, keep_first(X[:, 0], 25)).answer(new)
    assert answers.novel.tolist() == [False, True]
    assert np.ptp(answers.high["y"] - answers.low["y"]) < 1e-9


def texts(n_texts, random, first_word=0):
    """Words with Zipf's frequencies, so that each text has some that few others have."""
    words = ["".join(letters) for letters in np.random.default_rng(0).choice(list("abcdefgiklmnoprstu"), (2000, 6))]
    frequencies = 1 / np.arange(1, 1001)
    drawn = random.choice(1000, (n_texts, 15), p=frequencies / frequencies.sum())
    return [" ".join(words[first_word + word] for word in text) for text in drawn]


def waves(n_series, random, noise=0.5):
    speeds = random.uniform(0.2, 0.6, size=(n_series, 1))
    return list(np.sin(speeds * np.arange(40)) + noise * random.normal(size=(n_series, 40)))


LEARNT_ENCODERS = {
    "texts": (TextEncoder("ngrams"), texts, {"first_word": 20}),
    "series": (SeriesEncoder(256), waves, {"noise": 1.5}),
}


@pytest.fixture(scope="module", params=LEARNT_ENCODERS)
def embedded(request):
    encoder, make_rows, change = LEARNT_ENCODERS[request.param]
    X = make_rows(200, np.random.default_rng(0))
    y = keep_first(np.arange(200) % 2, 30)
    return X, y, AutoClassifier(encoder=encoder, **QUICK).fit(X, y), make_rows, change


def test_rows_that_are_new_to_the_encoder_seldom_raise_an_alarm(embedded):
    X, _, model, make_rows, change = embedded
    random = np.random.default_rng(1)
    assert sum(model.compare(make_rows(60, random)).differs for _ in range(12)) <= 2
    assert not model.compare(X).differs

    shift = model.compare(make_rows(60, random, **change))
    assert shift.estimate.why_none.code == "new_rows_differ"
    assert shift.difference.measured_columns == ()


def test_no_step_of_the_supervised_side_sees_an_unlabelled_row(embedded):
    X, y, model, _, _ = embedded
    alone = AutoClassifier(encoder=model.encoder, **QUICK).fit(X[:30], y[:30])
    np.testing.assert_array_equal(model.predict_supervised(X), alone.predict(X))
    assert model.estimate_.supervised == alone.estimate_.value

    without = model.candidates_[~model.candidates_["uses_unlabeled"]]
    np.testing.assert_allclose(without["skill"], alone.candidates_["skill"])


def test_an_encoder_that_needs_the_unlabelled_rows_leaves_no_verdict():
    X = normal(100, 30)
    model = AutoClassifier(encoder=PCA(28), **QUICK).fit(X, keep_first(X[:, 0] > 0, 25))
    assert model.verdict_.why_none.code == "encoder_needs_unlabeled"
    with pytest.raises(NotApplicable, match="labelled rows alone"):
        model.predict_supervised(X)


@pytest.mark.parametrize(
    ("X", "guess"),
    [
        (np.random.default_rng(0).poisson(0.2, (60, 40)), "taken for word counts"),
        (normal(60, 40) / np.linalg.norm(normal(60, 40), axis=1, keepdims=True), "taken for an embedding"),
        (np.hstack([normal(60, 1), np.eye(3)[np.arange(60) % 3]]), "'x1' to 'x3' were taken for the dummies of one"),
    ],
)
def test_the_guess_about_a_bare_array_is_stated(X, guess):
    assert guess in " ".join(AutoClassifier(**QUICK).fit(X, np.arange(60) % 2).explain())


def test_every_code_has_its_words():
    assert set(wording.REASONS) == set(get_args(records.ReasonCode))
    assert set(wording.SIGNS) == set(get_args(records.Sign))
    assert set(wording.METRICS) == set(get_args(records.Metric))
