import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_wine, make_blobs
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import SVC

from contract import keep_first, mixed_frame, two_blobs
from fewlabel import HarmonicFunction, InputError, NotApplicable, PCTForestClassifier, query
from fewlabel.core.learning.inputs import indexable
from fewlabel.methods.active.learner import read_targets
from fewlabel.methods.active.query import STRATEGIES

LINE = np.linspace(0, 1, 101)[:, None]


def wine(n_labeled=15):
    X, y = load_wine(return_X_y=True)
    order = np.random.default_rng(0).permutation(len(y))
    return scale(X)[order], keep_first(y[order], n_labeled)


@pytest.mark.parametrize("strategy", STRATEGIES)
class TestEveryStrategy:
    @pytest.mark.parametrize("labels", [[None, None], ["a", None], ["a", "a"], ["a", "b"], [0.5, 1.7]])
    def test_ten_candidates_at_two_positions_give_six_distinct_rows(self, strategy, labels):
        y = labels + [None] * 10
        picks = query([[0], [1]] * 6, y, 6, strategy, 0)
        assert len(set(picks)) == 6
        assert all(y[pick] is None for pick in picks)

    def test_ten_of_three_gives_the_three_and_of_none_gives_none(self, strategy):
        X, blob = two_blobs()
        assert sorted(query(X, keep_first(blob, 57), 10, strategy)) == [57, 58, 59]
        assert query(X, blob, 10, strategy).tolist() == []

    def test_a_raw_frame_with_a_shuffled_index_gives_repeatable_positions(self, strategy):
        frame, blob = mixed_frame()
        y = pd.Series(np.array(["a", "b"])[blob]).where(frame.index < 10)
        index = np.random.default_rng(0).permutation(60) + 1000
        picks = query(frame.set_axis(index), y.set_axis(index), 5, strategy, 0)
        assert picks.tolist() == query(frame, y, 5, strategy, 0).tolist()
        assert set(picks) <= set(range(10, 60))

    def test_units_do_not_matter(self, strategy):
        X, y = wine()
        assert query(X * 2.0 ** np.arange(13), y, 5, strategy, 0).tolist() == query(X, y, 5, strategy, 0).tolist()

    @pytest.mark.parametrize("targets", [[0, 1], [1, 2], [0.5, 7.25]], ids=["label set", "classes", "numbers"])
    def test_several_targets_partly_known_and_sparse_rows(self, strategy, targets):
        X, blob = two_blobs()
        y = np.column_stack([keep_first(np.take(targets, blob), 10), keep_first(np.take(targets, 1 - blob), 6)])
        picks = query(sparse.coo_array(X), y, 4, strategy, 0)
        assert len(set(picks) & set(range(10, 60))) == 4


@pytest.mark.parametrize(
    ("strategy", "theirs"), [("margin", "margin_sampling"), ("least_confidence", "least_confident"), ("entropy",) * 2]
)
def test_picks_agree_with_scikit_activeml_for_the_same_fitted_model(strategy, theirs):
    from skactiveml.classifier import SklearnClassifier
    from skactiveml.pool import UncertaintySampling

    X, y = wine()
    peer = SklearnClassifier(LogisticRegression(), classes=[0, 1, 2]).fit(X, y)
    expected = UncertaintySampling(theirs).query(X, y, peer, fit_clf=False, batch_size=20)
    assert query(X, y, 20, strategy, estimator=FrozenEstimator(peer.estimator_)).tolist() == expected.tolist()
    assert query(X, y, 20, strategy, estimator=LogisticRegression()).tolist() == expected.tolist()


def test_the_core_set_is_the_greedy_k_centre_by_brute_force():
    X, y = wine()
    points, chosen = X / np.ptp(X, axis=0), list(range(15))
    for _ in range(10):
        chosen.append(cdist(points, points[chosen]).min(axis=1).argmax())
    assert query(X, y, 10, "core_set").tolist() == chosen[15:]


def test_the_committee_picks_the_highest_vote_entropy_of_a_forests_trees():
    X, y = wine()
    forest = RandomForestClassifier(15, random_state=0).fit(X[:15], y[:15])
    votes = np.array([tree.predict(X) for tree in forest.estimators_])
    entropy = np.array([-(shares := np.unique(row, return_counts=True)[1] / 15) @ np.log(shares) for row in votes.T])
    picks = query(X, y, 10, "committee", estimator=forest)
    np.testing.assert_allclose(entropy[picks], np.sort(entropy[15:])[:-11:-1])


def test_variance_weighs_targets_alike_whatever_their_units():
    X, _ = wine()
    y = np.where(np.arange(len(X))[:, None] < 20, X[:, :2], np.nan)
    forest = RandomForestRegressor(10, random_state=0).fit(X[:20, 2:], y[:20])
    spread = (np.var([tree.predict(X[:, 2:]) for tree in forest.estimators_], axis=0) / y[:20].var(axis=0)).mean(axis=1)
    assert query(X[:, 2:], y, 1, "variance", estimator=forest)[0] == 20 + spread[20:].argmax()
    assert query(X[:, 2:], y * [1024, 1], 5, random_state=0).tolist() == query(X[:, 2:], y, 5, random_state=0).tolist()


def test_a_linear_model_is_least_sure_far_from_its_labels():
    y = keep_first(LINE[:, 0] + np.random.default_rng(0).normal(0, 0.1, 101), 20)
    assert query(LINE, y, 2, "variance", 0, estimator=LinearRegression()).tolist() == [100, 99]
    first, second = query(LINE, y, 2, random_state=0, estimator=LinearRegression())
    assert first > 85 > second > 50  # The default spreads out, but leans the same way.


@pytest.mark.parametrize("y", [None, [None] * 200, np.full((200, 2), np.nan)])
def test_without_a_label_it_picks_one_row_of_each_cluster(y):
    X, blob = make_blobs([140, 30, 20, 10], centers=[[0, 0], [0, 30], [30, 0], [30, 30]], random_state=0)
    assert blob[query(X, y, 4, random_state=0)].tolist() == [0, 1, 2, 3]


def test_with_one_class_it_looks_elsewhere():
    assert query(LINE, ["a"] * 5 + [None] * 96, 2).tolist() == [100, 52]


def test_a_diverse_batch_covers_both_borders():
    y = np.full(101, np.nan)
    y[[0, 15, 25, 50, 75, 85, 100]] = [0, 0, 1, 1, 1, 2, 2]
    picks = query(LINE, y, 2, "diverse", 0, estimator=SVC(C=1000, decision_function_shape="ovr"))
    assert sorted(picks // 50) == [0, 1]


@pytest.mark.parametrize("strategy", ["margin", "committee", "variance"])
@pytest.mark.parametrize(
    "estimator",
    [
        None,
        LogisticRegression(C=1000),
        SVC(kernel="linear", C=1000),
        LabelSpreading(gamma=500, alpha=0.5),
        HarmonicFunction(),
        PCTForestClassifier(0.5, n_estimators=20, min_samples_leaf=1),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_any_learner_asks_between_the_classes_and_takes_a_late_third(estimator, strategy):
    y = np.full(101, None)
    y[:30:3], y[70::3] = "low", "high"
    assert 24 < query(LINE, y, 1, strategy, 0, estimator=estimator)[0] < 73
    y[50] = "middle"
    assert 24 < query(LINE, y, 1, strategy, 0, estimator=estimator)[0] < 73


def test_text_reaches_a_pipeline_untouched():
    texts, y = ["good fine", "bad poor", "good", "bad", "good bad", "poor"], ["+", "-", None, None, None, None]
    by_column = make_pipeline(make_column_transformer((CountVectorizer(), "text")), LogisticRegression())
    assert query(pd.DataFrame({"text": texts}), y, 1, estimator=by_column).tolist() == [4]
    plain = make_pipeline(CountVectorizer(), LogisticRegression())
    assert query(texts, y, 1, estimator=plain).tolist() == [4]
    assert len(set(query(texts, None, 3, estimator=plain))) == 3


def test_a_target_without_any_label_is_passed_over():
    X, y = wine()
    both = pd.DataFrame({"later": np.nan, "kind": y})
    assert query(X, both, 5, random_state=0).tolist() == query(X, y, 5, random_state=0).tolist()


def test_minus_one_marks_unlabelled_rows_only_when_told():
    X, y = wine()
    marked = np.nan_to_num(y, nan=-1).astype(int)
    assert query(X, marked, 5, random_state=0, unlabeled=-1).tolist() == query(X, y, 5, random_state=0).tolist()
    with pytest.raises(InputError, match="unlabeled=-1"):
        query(X, marked, 5)


@pytest.mark.parametrize(
    ("y", "kind"),
    [
        (["a", None, "b"], "classes"),
        ([3, 7, None, 9], "classes"),
        ([100, 200, 300] * 4, "classes"),
        (list(range(26)), "classes"),
        (pd.Series([151, 75, 141], dtype="category"), "classes"),
        ([0.5, 1, None], "numbers"),
        ([151, 75, 141, None], "numbers"),
        (list(range(20, 80)) * 5, "numbers"),
    ],
)
def test_classes_are_told_from_numbers(y, kind):
    assert read_targets(y, "auto", None, None).outputs.target_type == kind


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"strategy": "core-set"}, "did you mean 'core_set'"),
        ({"n": -1}, "number of rows"),
        ({"n": 0.1}, "number of rows"),
        ({"y": [0, 1]}, "101 rows but y has 2"),
        ({"y": [0] + [-1] * 100}, "Pass unlabeled=-1"),
        ({"y": ["a", "b"] + ["unknown"] * 99}, "Pass unlabeled='unknown'"),
        ({"task": "classes"}, "unknown task"),
        ({"X": LINE[:, 0]}, "rows × features"),
    ],
)
def test_bad_input_is_refused_with_the_cause(change, message):
    with pytest.raises(InputError, match=message):
        query(**{"X": LINE, "y": [0, 1] + [None] * 99, "n": 1} | change)


@pytest.mark.parametrize(
    ("n_labeled", "strategy", "task"),
    [(0, "margin", "auto"), (2, "diverse", "auto"), (2, "margin", "regression"), (70_000, "core_set", "auto")],
)
def test_picks_that_would_take_too_long_are_refused(n_labeled, strategy, task):
    rows = np.arange(140_000)
    with pytest.raises(NotApplicable, match="limit"):
        query(rows[:, None], np.where(rows < n_labeled, rows % 2, np.nan), 5001, strategy, task=task)


@pytest.mark.parametrize("strategy", ["margin", "core_set"])
def test_containers_markers_and_pandas_labels_change_no_pick(strategy):
    frame = pd.DataFrame({"x": LINE[:, 0]}, index=np.arange(101) + 7)
    y = pd.Series(["a" if row < 50 else "b" for row in range(101)], frame.index).where(frame.index % 10 == 0)
    expected = query(frame, y, 5, strategy, 0).tolist()
    for X, labels in (pl.from_pandas(frame), pl.from_pandas(y)), (frame, y.fillna("")), (frame, y[::-1]):
        assert query(X, labels, 5, strategy, 0).tolist() == expected


def test_a_list_of_texts_is_not_padded_and_may_have_gaps():
    texts = ["good film", None, "dull film", "long " * 1000]
    assert indexable(texts).nbytes < 100
    assert sorted(query(texts, None, 4)) == [0, 1, 2, 3]
