from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit, log_expit
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from fewlabel import EndModel, InputError, LabelModel, MajorityVote, PCTForestClassifier

RNG = np.random.default_rng(0)
X = RNG.normal(size=(200, 2))
Y = (X[:, 0] > 0).astype(int)
VOTES = np.where(RNG.random((200, 3)) < 0.8, Y[:, None], 1 - Y[:, None])


def test_it_minimises_the_cross_entropy_with_the_soft_labels():
    soft = VOTES.mean(axis=1)
    best = minimize(lambda w: -(soft @ log_expit(X @ w) + (1 - soft) @ log_expit(-X @ w)), np.zeros(2)).x
    model = EndModel(LogisticRegression(C=1e9, fit_intercept=False, tol=1e-8), MajorityVote()).fit(X, VOTES)
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], expit(X @ best), atol=1e-4)


def test_rows_without_a_vote_stay_out_of_training():
    model = EndModel(label_model=MajorityVote())
    padded = model.fit(np.vstack([X, X + 50]), np.vstack([VOTES, np.full_like(VOTES, -1)])).predict_proba(X)
    np.testing.assert_allclose(padded, model.fit(X, VOTES).predict_proba(X))


@pytest.mark.parametrize("estimator", [None, KNeighborsClassifier(15), PCTForestClassifier(1, n_estimators=20)])
def test_any_classifier_learns_the_classes(estimator):
    assert EndModel(estimator).fit(X, np.array(["no", "yes"])[VOTES]).score(X, np.array(["no", "yes"])[Y]) > 0.85


def test_long_votes_find_their_rows_by_the_index():
    frame = pd.DataFrame(X, index=[f"r{k}" for k in range(200)])
    long = (
        pd.DataFrame(VOTES, frame.index).reset_index(names="item").melt("item", var_name="worker", value_name="label")
    )
    shuffled = EndModel().fit(frame, long.sample(frac=1, random_state=0))
    np.testing.assert_allclose(shuffled.predict_proba(frame), EndModel().fit(X, VOTES).predict_proba(X), atol=1e-3)
    with pytest.raises(InputError, match="'r0' of the votes is not in the index"):
        EndModel().fit(frame[1:], long)
    with pytest.raises(InputError, match="X has 199 rows"):
        EndModel().fit(X[1:], VOTES)


def test_a_frame_reaches_a_pipeline_untouched():
    frame = pd.DataFrame({"text": np.where(Y, "win cash", "see you"), "size": X[:, 1]})
    pipeline = make_pipeline(make_column_transformer((CountVectorizer(), "text")), LogisticRegression())
    assert EndModel(pipeline).fit(frame, VOTES).score(frame, Y) == 1


def test_one_class_among_the_labels_gives_aligned_columns():
    model = EndModel(label_model=MajorityVote(["a", "b"])).fit(X, [["b"]] * 200)
    assert model.predict_proba(X[:1]).tolist() == [[0, 1]]


def test_lists_of_tokens_may_differ_in_length():
    tokens = [["win", "cash", "now"] if spam else ["hello"] for spam in Y]
    pipeline = make_pipeline(CountVectorizer(analyzer=list), LogisticRegression())
    assert EndModel(pipeline).fit(tokens, VOTES).score(tokens, Y) == 1


def test_votes_are_aligned_with_the_rows_by_their_index():
    frame = pd.DataFrame(X).rename(index="row {}".format)
    found = EndModel().fit(frame, pd.DataFrame(VOTES, frame.index)[::-1]).predict_proba(frame)
    np.testing.assert_allclose(found, EndModel().fit(frame, VOTES).predict_proba(frame))


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
@pytest.mark.parametrize("container", [list, pd.Series, partial(np.array, dtype=object)])
def test_a_missing_text_counts_as_an_empty_one(missing, container):
    texts = [f"{'win cash' if spam else 'see you'} at {row}" for row, spam in enumerate(Y)]
    found = EndModel().fit(container([missing, *texts[1:]]), VOTES).predict_proba(container([missing, "win"]))
    np.testing.assert_allclose(found, EndModel().fit(["", *texts[1:]], VOTES).predict_proba(["", "win"]))


def test_texts_without_any_word_are_refused():
    with pytest.raises(InputError, match="no text with a vote holds a word"):
        EndModel().fit([None, "!", "?", "#"] * 50, VOTES)


def test_it_learns_the_consensus_and_not_the_class_balance_that_doubt_falls_back_on():
    soft = LabelModel().fit(VOTES).predict_consensus(VOTES)[:, 1]
    best = minimize(lambda w: -(soft @ log_expit(X @ w) + (1 - soft) @ log_expit(-X @ w)), np.zeros(2)).x
    model = EndModel(LogisticRegression(C=1e9, fit_intercept=False, tol=1e-8)).fit(X, VOTES)
    assert soft.max() > 0.95 > model.label_model_.label_distributions_.max()
    np.testing.assert_allclose(model.predict_proba(X)[:, 1], expit(X @ best), atol=0.01)
