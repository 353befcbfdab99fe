"""The stacker and the ranker alone, and candidates as rows of a table."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_wine, make_moons
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.svm import SVC

import fewlabel
from contract import keep_first
from fewlabel import (
    AutoClassifier,
    Candidate,
    InputError,
    KernelRidgeRegressor,
    KNeighborsClassifier,
    PoissonLearning,
    PositiveUnlabeledRanker,
    StackedClassifier,
    StackedRegressor,
    TableEncoder,
)
from fewlabel.automatic.candidates import default_candidates
from fewlabel.automatic.diagnostics.estimate import estimate_score
from fewlabel.automatic.diagnostics.verdict import judge
from fewlabel.automatic.features.tables import ZScores

X, MOON = make_moons(300, noise=0.08, random_state=0)
Y = keep_first(MOON, 24)


@pytest.mark.parametrize("kind", ["classes", "label_sets", "numbers"])
def test_every_candidate_is_a_public_estimator_that_works_alone(kind):
    y = {"classes": Y, "label_sets": np.column_stack([Y, 1 - Y]), "numbers": Y + X[:, 0]}[kind]
    for candidate in default_candidates(kind, n_estimators=3):
        estimator = type(candidate.estimator)
        assert estimator.__module__.startswith("sklearn.") or getattr(fewlabel, estimator.__name__) is estimator
        assert len(clone(candidate.estimator).fit(X[:24], y[:24]).predict(X)) == 300


def test_the_stacker_predicts_as_the_automatic_learner_and_feeds_the_diagnostics():
    stacker = StackedClassifier(default_candidates("classes", n_estimators=5), n_folds=3).fit(X, Y)
    model = AutoClassifier(n_folds=3, n_estimators=5).fit(X, Y)
    np.testing.assert_array_equal(stacker.predict_proba(X), model.predict_proba(X))
    assert judge(stacker.out_of_fold_) == model.verdict_
    assert estimate_score(stacker.out_of_fold_, n_predicted=276) == model.estimate_


@pytest.mark.parametrize("estimator", [KernelRidgeRegressor("linear", scale=None), LinearRegression()])
def test_a_fold_is_predicted_by_the_public_estimator_on_the_other_folds(estimator):
    y = X[:40, 0] - 2 * X[:40, 1] + 0.01 * np.random.default_rng(0).normal(size=40)
    stacker = StackedRegressor([Candidate("plane", estimator, "z-scores")], n_folds=4).fit(X[:40], y)

    z_scores = (X[:40] - X[:40].mean(axis=0)) / X[:40].std(axis=0)
    hidden = stacker.plan_.labeled[stacker.plan_.folds == 0]
    visible = np.setdiff1d(np.arange(40), hidden)
    expected = clone(estimator).fit(z_scores[visible], y[visible]).predict(z_scores[hidden])
    np.testing.assert_allclose(stacker.transduction_[hidden], expected)


def test_a_new_candidate_is_one_row():
    rows = [Candidate("line", LogisticRegression()), Candidate("Poisson", PoissonLearning(), "graph")]
    stacker = StackedClassifier(rows).fit(X, Y)
    assert stacker.blend_["Poisson"] > 0.5
    assert stacker.score(X, MOON) > 0.97 > 0.9 > np.mean(stacker.predict_supervised(X) == MOON)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (Candidate("a", SVC(), "z-score"), "unknown feature set 'z-score'; did you mean 'z-scores'"),
        (Candidate("a", SVC(), "graph"), "is a graph, which 'a' cannot learn on"),
        (Candidate("a", SVC(), prior=0), "needs a positive prior"),
        (Candidate("a", SVC(), "embedding"), "needs a candidate that suits these columns"),
        (Candidate("a", KNeighborsClassifier(-1)), "n_neighbors of KNeighborsClassifier must be"),
    ],
)
def test_a_row_that_cannot_work_is_refused(row, message):
    with pytest.raises(InputError, match=message):
        StackedClassifier([row]).fit(X, Y)


def test_estimators_of_one_class_get_names_of_their_own():
    model = AutoClassifier(candidates=[SVC(), SVC(C=100)], n_folds=2, n_estimators=2).fit(X, Y)
    assert model.candidates_.index[-2:].tolist() == ["SVC", "SVC 2"]


def test_more_folds_encode_no_more(monkeypatch):
    wines, cultivar = load_wine(return_X_y=True)
    calls = []
    for owner, name in [(TableEncoder, "fit_checked"), (TableEncoder, "encode"), (ZScores, "encode")]:
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *args, call=original: calls.append(call) or call(*args))

    counts = []
    for n_folds in (2, 6):
        calls.clear()
        candidates = default_candidates("classes", n_estimators=2)
        StackedClassifier(candidates, n_folds=n_folds).fit(wines, np.where(np.arange(178) % 4, np.nan, cultivar))
        counts.append(pd.Series(calls).value_counts().max())
    assert counts[0] >= counts[1] - 1  # One more if the graph has a weight.


def test_the_ranker_puts_the_hidden_positives_first():
    y = np.where((MOON == 1) & (np.arange(300) < 40), "wanted", None)
    ranker = PositiveUnlabeledRanker([SVC(), KNeighborsClassifier()], n_folds=3).fit(X[:250], y[:250])
    assert roc_auc_score(MOON[250:], ranker.decision_function(X[250:])) > 0.8
    assert ranker.ranking_.classes == ["wanted"]
    with pytest.raises(InputError, match="one class in some, and a gap in the rest"):
        PositiveUnlabeledRanker().fit(X, Y)
