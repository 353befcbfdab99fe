from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from experiments import run_experiment
from fewlabel import DTWClassifier, NotApplicable
from fewlabel.core.protocol.splits import SplitPlan
from fewlabel.core.types.table import Table
from fewlabel.data.catalogue import load_dataset
from fewlabel.study import method as method_module
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.metrics import Metric
from fewlabel.study.evaluation.model import FittedModel
from fewlabel.study.experiments.comparison import Comparison
from fewlabel.study.method import Method

WINE = load_dataset("wine")
(SPLIT,) = SplitPlan(n_labeled=(20,), repeats=1).make(WINE, seed=0)


class Spy:
    def __init__(self, fault=None, random_state=None):
        self.fault, self.random_state = fault, random_state

    def fit(self, X, y, graph=None):
        if self.fault:
            raise RuntimeError(self.fault)
        self.X, self.y, self.graph = X, y, graph
        self.transduction_ = np.ones(len(y))

    def predict(self, X):
        return np.zeros(len(X))


@pytest.fixture(autouse=True)
def spy_is_importable(monkeypatch):
    monkeypatch.setattr(method_module, "Spy", Spy, raising=False)


def score(model, setting, metric="accuracy"):
    return Metric(name=metric)(*model.predict([setting]))


def spy(name="spy", **fields):
    return Method(name=name, class_="fewlabel.study.method.Spy", **fields)


def fitted(method, table=WINE, task="multiclass"):
    return FittedModel(Evaluation("wine", task, table), method, SPLIT)


@pytest.mark.parametrize("fields", [{}, {"encode": True}, {"unlabeled": -1}, {"unlabeled": "drop", "encode": True}])
def test_nothing_of_hidden_labels_or_test_rows_reaches_a_method(fields):
    X, y = WINE.X.copy(), WINE.y.cat.add_categories("a hidden class")
    y = y.cat.reorder_categories(sorted(y.cat.categories))
    y.iloc[np.concatenate([SPLIT.unlabeled, SPLIT.test])] = "a hidden class"
    X.iloc[SPLIT.test] *= 1000
    honest, altered = fitted(spy(**fields)).estimator, fitted(spy(**fields), Table(X, y)).estimator
    np.testing.assert_array_equal(honest.X, altered.X)
    np.testing.assert_array_equal(honest.y, altered.y)
    assert np.count_nonzero(honest.y >= 0) == 20


def test_the_order_of_the_rows_tells_nothing():
    seen = fitted(spy())
    assert WINE.y.cat.codes.is_monotonic_increasing
    assert abs(np.corrcoef(seen.rows, np.arange(len(seen.rows)))[0, 1]) < 0.3
    assert seen.estimator.X.index.equals(pd.RangeIndex(len(seen.rows)))


def test_a_method_and_its_twin_get_the_same_labels_features_and_seed():
    method, twin = fitted(spy(encode=True)).estimator, fitted(spy("twin", encode=True, unlabeled="drop")).estimator
    np.testing.assert_array_equal(method.X[method.y >= 0], twin.X)
    np.testing.assert_array_equal(method.y[method.y >= 0], twin.y)
    assert method.random_state == twin.random_state is not None


def test_the_graph_is_cut_to_the_training_rows():
    graph = sparse.csr_array(np.arange(178 * 178).reshape(178, 178))
    seen = fitted(spy(), replace(WINE, graph=graph))
    np.testing.assert_array_equal(seen.estimator.graph.toarray(), 178 * seen.rows[:, None] + seen.rows)


def test_each_setting_scores_its_own_rows():
    seen, codes = fitted(spy()), WINE.y.cat.codes.to_numpy()
    assert score(seen, "transductive") == np.mean(codes[SPLIT.unlabeled] == 1)
    assert score(seen, "inductive") == np.mean(codes[SPLIT.test] == 0)
    assert score(seen, "inductive_all") == np.mean(np.delete(codes, SPLIT.labeled) == 0)


def test_a_score_equals_the_same_fit_done_by_hand():
    knn = Method(
        name="knn", class_="sklearn.neighbors.KNeighborsClassifier", params={"n_neighbors": 1}, unlabeled="drop"
    )
    by_hand = make_pipeline(MinMaxScaler().fit(WINE.X.iloc[SPLIT.train]), KNeighborsClassifier(1))
    by_hand[-1].fit(by_hand[0].transform(WINE.X.iloc[SPLIT.labeled]), WINE.y.iloc[SPLIT.labeled])
    assert score(fitted(knn), "inductive") == by_hand.score(WINE.X.iloc[SPLIT.test], WINE.y.iloc[SPLIT.test])


def test_label_sets_take_scikit_learns_list_of_probabilities():
    y = pd.get_dummies(WINE.y, dtype=int).assign(never=0)
    forest = Method(name="rf", class_="sklearn.ensemble.RandomForestClassifier", unlabeled="drop")
    assert (
        0.9
        < score(fitted(forest.with_params(n_estimators=20), Table(WINE.X, y), "mlc"), "inductive", "average_precision")
        <= 1
    )


def test_a_failed_or_declined_fit_costs_no_other():
    methods = [spy("broken", params={"fault": "two\nlines"}), spy("picky", tasks=("mtr",)), spy("sound")]
    evaluation = Evaluation("wine", "multiclass", WINE, [SPLIT], methods)
    scores = run_experiment(Comparison(name="test", datasets=["wine"]), evaluation)
    assert list(zip(scores["method"], scores["status"], strict=True)) == [
        ("broken", "failed: RuntimeError: two lines"),
        ("picky", "skipped: it is run on mtr only"),
        ("sound", "ok"),
        ("sound", "ok"),
    ]


def test_dtw_gets_the_series_and_not_their_embedding():
    waves = load_dataset("sim_waves")
    (split,) = SplitPlan(n_labeled=(20,), repeats=1).make(waves, seed=0)
    method = Method.model_validate({"name": "DTW", "class": "fewlabel.DTWClassifier", "unlabeled": "drop"})
    (predictions,) = FittedModel(Evaluation("waves", "multiclass", waves), method, split).predict(["inductive"])
    direct = DTWClassifier().fit(waves.X.iloc[split.labeled], waves.y.iloc[split.labeled])
    assert predictions.predicted.ravel().tolist() == direct.predict(waves.X.iloc[predictions.rows]).tolist()


def test_a_baseline_that_takes_no_sparse_input_declines_word_counts():
    counts = Table(sparse.random_array((178, 40), density=0.1, format="csr", rng=0), WINE.y)
    boosting = {"name": "Boosting", "class": "sklearn.ensemble.HistGradientBoostingClassifier", "unlabeled": "drop"}
    with pytest.raises(NotApplicable, match="no sparse"):
        FittedModel(Evaluation("counts", "multiclass", counts), Method.model_validate(boosting), SPLIT)
