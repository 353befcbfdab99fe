import numpy as np
import pandas as pd
import pytest
from sklearn import semi_supervised
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

from contract import ClassifierContract, keep_first, two_blobs
from fewlabel import PropagateThenTrain, SelfTrainingClassifier
from fewlabel.data.simulators.scenes import drift, uneven

X, SPECIES = load_iris(return_X_y=True)
X = X + np.random.default_rng(0).normal(0, 0.01, X.shape)
Y = np.where(np.arange(150) % 10, -1, SPECIES)
TEXTS = ["good fine", "bad poor", "good nice", "bad awful", "nice lovely", "awful dire"]


class TestSelfTraining(ClassifierContract):
    estimator = SelfTrainingClassifier(max_iter=2)


class TestPropagateThenTrain(ClassifierContract):
    estimator = PropagateThenTrain()


@pytest.mark.parametrize("rule", [{"threshold": 0.8}, {"k_best": 7}])
def test_without_proportions_it_agrees_with_scikit_learn(rule):
    theirs = semi_supervised.SelfTrainingClassifier(LogisticRegression(), criterion=next(iter(rule)), **rule).fit(X, Y)
    ours = SelfTrainingClassifier(LogisticRegression(), keep_proportions=False, unlabeled=-1, **rule).fit(X, Y)
    np.testing.assert_array_equal(ours.labeled_iter_, theirs.labeled_iter_)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))


def test_each_round_keeps_the_proportions_and_is_recorded():
    y = np.where(np.isin(np.arange(150), [0, 1, 2, 3, 50, 51, 100, 101]), SPECIES, np.nan)
    model = SelfTrainingClassifier(k_best=8, max_iter=3, keep_proportions=True).fit(X, y)
    assert pd.crosstab(model.history_["round"], model.history_["label"]).to_numpy().tolist() == [[4, 2, 2]] * 3
    assert (model.labeled_iter_[model.history_["row"]] == model.history_["round"]).all()
    assert model.termination_condition_ == "max_iter"


@pytest.mark.parametrize(
    ("params", "n_zeros", "reason"),
    [
        ({}, 0, "all_labeled"),
        ({"threshold": 1}, 0, "below_threshold"),
        ({"k_best": 2, "keep_proportions": True}, 200, "proportions"),
    ],
)
def test_it_says_why_it_stopped(params, n_zeros, reason):
    rows, blob = two_blobs()
    rows = np.vstack([rows, np.zeros((n_zeros, 2))])
    y = np.append(keep_first(blob, 20), [np.nan] * n_zeros)
    assert SelfTrainingClassifier(max_iter=None, **params).fit(rows, y).termination_condition_ == reason


def on_scene(scene, draw, **params):
    rows, truth, labeled = scene(np.random.default_rng(draw))
    y = np.where(np.isin(np.arange(len(rows)), labeled), truth, np.nan)
    return SelfTrainingClassifier(**params).fit(rows, y), rows, truth, labeled


def test_by_default_labels_need_not_be_a_fair_sample_of_the_classes():
    for params, low, high in ({}, 0.95, 1), ({"keep_proportions": True}, 0, 0.75):
        model, rows, truth, _ = on_scene(uneven, 0, **params)
        assert low < model.score(rows, truth) <= high


@pytest.mark.parametrize("quota", ["predicted", False])
def test_on_the_scene_that_shows_it_the_harm_comes_from_wrong_labels_that_breed_more(quota):
    model, rows, truth, labeled = on_scene(drift, 0, keep_proportions=quota)
    added = model.history_
    wrong = (added["label"] != truth[added["row"]]).groupby(added["round"]).mean()
    assert wrong[:2].mean() < 0.2 and wrong[3:7].mean() > 0.35
    early = np.concatenate([labeled, added.loc[added["round"] <= 3, "row"]])
    twin, corrected = (
        LogisticRegression().fit(rows[subset], truth[subset]).score(rows, truth) for subset in (labeled, early)
    )
    assert model.score(rows, truth) + 0.1 < twin < corrected


def test_free_text_reaches_a_pipeline_untouched():
    y = ["yes", "no", None, None, None, None]
    frame = pd.DataFrame({"text": TEXTS}, index=[9, 3, 7, 1, 5, 0])
    for data, words in ((frame, make_column_transformer((CountVectorizer(), "text"))), (TEXTS, CountVectorizer())):
        model = SelfTrainingClassifier(make_pipeline(words, LogisticRegression()), k_best=2).fit(data, y)
        assert model.predict(data).tolist() == ["yes", "no"] * 3


@pytest.mark.parametrize("estimator", [SVC(), LinearSVC(), GaussianNB()])
def test_any_classifier_will_do(estimator):
    assert SelfTrainingClassifier(estimator, unlabeled=-1).fit(X, Y).score(X, SPECIES) > 0.8


def test_the_seed_reaches_the_estimator():
    model = SelfTrainingClassifier(RandomForestClassifier(3), max_iter=1, unlabeled=-1, random_state=4).fit(X, Y)
    assert model.estimator_.random_state == 4


def test_unreached_rows_do_not_train_the_classifier():
    rows = np.repeat([0.0, 10, 14], 30)[:, None] + np.random.default_rng(0).normal(0, 0.01, (90, 1))
    model = PropagateThenTrain(GaussianNB()).fit(rows, [{0: "a", 30: "b"}.get(row) for row in range(90)])
    assert model.estimator_.class_count_.tolist() == [30, 30]
    assert model.unreached_.sum() == 30
