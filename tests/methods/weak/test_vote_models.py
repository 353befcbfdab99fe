"""What every model of votes promises, and the two classic ones against plain references."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from fewlabel import DawidSkene, InputError, LabelModel, MajorityVote
from fewlabel.core.errors import InputWarning


def crowd(n=200, accuracies=(0.9, 0.8, 0.7, 0.6), n_classes=3):
    rng = np.random.default_rng(0)
    y = rng.integers(n_classes, size=(n, 1))
    shape = (n, len(accuracies))
    votes = np.where(rng.random(shape) < accuracies, y, (y + rng.integers(1, n_classes, shape)) % n_classes)
    return np.where(rng.random(shape) < 0.8, votes, -1), y[:, 0]


@pytest.fixture(params=[MajorityVote, DawidSkene, LabelModel])
def model(request):
    return request.param()


def test_a_matrix_a_frame_of_text_and_long_rows_give_the_same(model):
    votes, _ = crowd()
    expected = model.fit(votes).predict_proba(votes)
    frame = pd.DataFrame(np.array(["a", "b", "c", None])[votes], columns=list("wxyz"))
    np.testing.assert_allclose(model.fit(frame).predict_proba(frame[list("zyxw")]), expected)
    np.testing.assert_allclose(model.predict_proba(frame.to_numpy()), expected)
    long = frame.reset_index(names="item").melt("item", var_name="worker", value_name="label")
    np.testing.assert_allclose(model.fit(long).predict_proba(long), expected)
    assert model.predict(long).tolist() == np.array(["a", "b", "c"])[expected.argmax(axis=1)].tolist()


def test_the_order_of_items_sources_and_classes_does_not_matter(model):
    votes, _ = crowd()
    mirrored = np.where(votes < 0, -1, 2 - votes)[::-1, ::-1]
    expected = model.fit(votes).predict_proba(votes)
    np.testing.assert_allclose(model.fit(mirrored).predict_proba(mirrored)[::-1, ::-1], expected, atol=1e-9)


def test_an_item_without_a_vote_gets_the_prior_and_leaves_a_crowds_fit_alone(model):
    votes, _ = crowd()
    padded = np.vstack([votes, np.full((500, 4), -1)])
    expected = model.fit(votes).predict_proba(votes)
    probabilities = model.fit(padded).predict_proba(padded)
    np.testing.assert_allclose(probabilities[:200], expected, atol=2e-3)
    np.testing.assert_array_equal(probabilities[-1], model.class_balance_)


@pytest.mark.parametrize("balance", [[2, 1, 1], {2: 0.25, 1: 0.25, 0: 0.5}, pd.Series([1, 1, 2], [2, 1, 0])])
def test_a_given_class_balance_is_kept(model, balance):
    model.set_params(class_balance=balance).fit(crowd()[0])
    assert model.predict_proba([[-1] * 4]).tolist() == [[0.5, 0.25, 0.25]]


def test_a_listed_class_without_votes_gets_a_column(model):
    votes, y = crowd()
    assert model.set_params(classes=[0, 1, 2, 9]).fit(votes).predict_proba(votes).shape == (200, 4)
    assert np.mean(model.predict(votes) == y) > 0.75


def test_500_sources_at_once_give_finite_probabilities(model):
    votes, y = crowd(40, [0.8] * 500)
    assert np.isfinite(probabilities := model.fit(votes).predict_proba(votes)).all()
    assert (probabilities.argmax(axis=1) == y).all()


@pytest.mark.filterwarnings("ignore:accuracies cannot be told")
def test_any_small_matrix_gives_probabilities(model):
    rng = np.random.default_rng(0)
    for _ in range(25):
        votes = rng.integers(-1, 3, (rng.integers(1, 15), rng.integers(1, 8)))
        votes[:, rng.random(votes.shape[1]) < 0.2] = rng.integers(-1, 2)
        votes[0, 0] = 1
        with np.errstate(all="raise", under="ignore"):
            np.testing.assert_allclose(model.fit(votes).predict_proba(votes).sum(axis=1), 1)


def test_it_clones_and_pickles(model):
    votes, _ = crowd()
    restored = pickle.loads(pickle.dumps(clone(model).fit(votes)))
    np.testing.assert_array_equal(restored.predict_proba(votes), model.fit(votes).predict_proba(votes))


def test_misuse_is_refused_with_the_cause(model):
    votes, _ = crowd()
    with pytest.raises(NotFittedError):
        model.predict(votes)
    with pytest.raises(InputError, match="every source abstains"):
        model.fit([[-1, -1]])
    with pytest.raises(InputError, match="positive share for each"):
        clone(model).set_params(class_balance=[0.5, 0.5]).fit(votes)
    model.fit(votes)
    with pytest.raises(InputError, match="3 sources, but had 4"):
        model.predict(votes[:, :3])
    with pytest.raises(InputError, match="unknown class 5"):
        model.predict([[5, 0, 0, 0]])
    with pytest.raises(InputError, match="'new' was not among"):
        model.predict(pd.DataFrame({"item": [1], "worker": ["new"], "label": [0]}))


def test_the_summary_matches_a_count_by_hand():
    votes = pd.DataFrame({"a": [1, 1, 1, -1], "b": [1, 0, -1, -1], "c": [-1] * 4})
    summary = MajorityVote().fit(votes).summary(votes, gold=[1, 0, None, 1])
    assert summary["classes"].tolist() == [[1], [0, 1], []]
    expected = [[3, 0.75, 0.5, 0.25, 0.5, 2], [2, 0.5, 0.5, 0.25, 0.5, 2], [0, 0, 0, 0, np.nan, 0]]
    columns = ["votes", "coverage", "overlap", "conflict", "agreement", "gold_votes"]
    np.testing.assert_array_equal(summary[columns], expected)

    repeated = pd.concat([votes] * 10, ignore_index=True)
    summary = MajorityVote().fit(repeated).summary(repeated, gold=[1, 0, None, 1] * 10)
    np.testing.assert_array_equal(summary["measured_accuracy"], [0.5, 1, np.nan])


def test_dawid_skene_matches_the_textbook_loops():
    votes, _ = crowd(40)
    votes = votes[(votes >= 0).any(axis=1)]
    posterior = np.array([np.bincount(row[row >= 0], minlength=3) / (row >= 0).sum() for row in votes])
    for _ in range(3):
        joint = np.tile(posterior.sum(axis=0) + 1, (len(votes), 1))
        for column in votes.T:
            counts = np.array([posterior[column == vote].sum(axis=0) + 0.01 for vote in range(3)])
            for item in np.flatnonzero(column >= 0):
                joint[item] *= counts[column[item]] / counts.sum(axis=0)
        posterior = joint / joint.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(DawidSkene(max_iter=3).fit(votes).predict_proba(votes), posterior)


def test_dawid_skene_reads_one_sided_rules_unless_told_not_to():
    rng = np.random.default_rng(1)
    side = np.arange(12) % 3
    y = rng.integers(3, size=1500)
    votes = np.where(rng.random((1500, 12)) < np.where(y[:, None] == side, 0.3, 0.03), side, -1)
    voted = (votes >= 0).any(axis=1)
    vote, default, textbook = (
        np.mean(model.fit(votes).predict(votes[voted]) == y[voted])
        for model in (MajorityVote(), DawidSkene(), DawidSkene(rules=False))
    )
    assert default > vote - 0.01 > textbook + 0.2


def test_votes_of_minus_one_and_one_keep_both_classes(model):
    votes, y = crowd(n_classes=2)
    signed = np.where(votes < 0, y[:, None], votes) * 2 - 1
    with pytest.warns(InputWarning, match="classes"):
        assert np.mean(model.fit(signed).predict(signed) == 2 * y - 1) > 0.85


def test_items_without_a_vote_are_counted(model):
    with pytest.warns(InputWarning, match="1 of 2 items have no vote"):
        model.fit(crowd()[0]).predict([[0, 0, 0, 0], [-1] * 4])


def test_gold_labels_are_matched_by_item(model):
    votes, y = crowd()
    frame = pd.DataFrame(votes).rename(index="item {}".format)
    expected = model.fit(frame).summary(frame, y)["measured_accuracy"]
    gold = pd.Series(y, frame.index)
    long = frame.reset_index(names="item").melt("item", var_name="worker", value_name="label").iloc[::-1]
    for given, truth in [(frame, gold[::-1]), (long, gold), (long, gold.astype(str).to_dict())]:
        np.testing.assert_allclose(model.summary(given, truth)["measured_accuracy"], expected)
    some = model.summary(long, gold[:50])["measured_accuracy"]
    np.testing.assert_allclose(some, model.summary(frame[:50], y[:50])["measured_accuracy"])
    with pytest.raises(InputError, match="names no item"):
        model.summary(long, pd.Series(y))
