"""What all graph methods promise."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_wine, make_moons

from contract import ClassifierContract, RegressorContract, keep_first, two_blobs
from fewlabel import InputError, NotApplicable
from fewlabel.core.errors import InputWarning
from fewlabel.methods.graph.builder import NeighborGraph
from fewlabel.methods.graph.harmonic import HarmonicFunction, HarmonicRegressor
from fewlabel.methods.graph.mincut import MinCut
from fewlabel.methods.graph.poisson import PoissonLearning
from fewlabel.methods.graph.propagation import LabelPropagation


class GraphContract(ClassifierContract):
    def test_a_far_row_gets_probabilities(self):
        model = self.fit([[0], [0.1], [1], [1.1]], ["a", None, "b", None])
        probabilities = model.predict_proba([[1000], [-1e12]])
        assert (probabilities >= 0).all()
        np.testing.assert_allclose(probabilities.sum(axis=1), 1)

    def test_a_group_without_labels_is_marked_and_follows_the_nearest_labels(self):
        X = np.repeat([0.0, 10, 14], 30)[:, None] + np.random.default_rng(0).normal(0, 0.01, (90, 1))
        with pytest.warns(InputWarning, match="30 of 90 rows are out of"):
            model = self.fit(X, [{0: "a", 30: "b"}.get(row) for row in range(90)])
        assert model.predict_proba(X[60:]).max() <= 0.75
        assert model.unreached_.tolist() == [False] * 60 + [True] * 30
        assert model.transduction_.tolist() == ["a"] * 30 + ["b"] * 60

    def test_many_duplicates_take_the_label_of_their_copy(self):
        corners = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])
        X = np.tile(corners, (100, 1))
        parity = np.tile([0, 1, 1, 0], 100)
        model = self.fit(X, keep_first(parity, 200))
        assert (model.transduction_ == parity).all()
        assert model.predict(corners).tolist() == [0, 1, 1, 0]

    def test_rows_that_are_all_equal_give_a_model(self):
        assert self.fit(np.ones((30, 2)), keep_first(np.arange(30) > 0, 10)).predict([[1, 1], [5, 5]]).all()

    def test_a_given_graph_overrules_the_features(self):
        X, _ = two_blobs()
        half = np.arange(60) // 30
        model = clone(self.estimator).fit(X, np.where(np.arange(60) % 30, np.nan, half), graph=half[:, None] == half)
        assert (model.transduction_ == half).all()
        assert (model.predict(X) == half).all()

    def test_a_labelled_graph_is_aligned_with_the_rows(self):
        names = [f"n{row}" for row in range(20)]
        half = np.arange(20) // 10
        graph = pd.DataFrame(half[:, None] == half, names, names).sample(frac=1, random_state=0).iloc[:, ::-1]
        y = pd.Series(half, names).where(np.arange(20) % 10 == 0)
        assert (clone(self.estimator).fit(None, y, graph=graph).transduction_ == half).all()

    def test_without_features_an_unreached_row_gets_the_share_of_the_labels(self):
        graph = sparse.coo_array(([1, 1], ([0, 3], [3, 0])), shape=(5, 5))
        model = clone(self.estimator).fit(None, ["a", "b", "b", None, None], graph=graph)
        assert model.transduction_.tolist() == ["a", "b", "b", "a", "b"]
        np.testing.assert_allclose(model.label_distributions_[model.unreached_], [[1 / 3, 2 / 3]])
        with pytest.raises(InputError, match="without X"):
            model.predict([[0]])

    @pytest.mark.parametrize(
        ("graph", "cause"),
        [(-np.eye(60), "negative"), (np.eye(59), "60 × 60"), (np.full((60, 60), np.nan), "missing"), ("ab", "matrix")],
    )
    def test_a_bad_graph_is_refused(self, graph, cause):
        with pytest.raises(InputError, match=cause):
            clone(self.estimator).fit(*two_blobs(), graph=graph)

    def test_a_prebuilt_graph_gives_the_same_model(self):
        X, moon = make_moons(200, noise=0.1, random_state=0)
        y = keep_first(moon, 20)
        graph = NeighborGraph().fit(X)
        reused = clone(self.estimator).fit(X, y, graph=graph)
        np.testing.assert_array_equal(reused.predict_proba(X + 0.01), self.fit(X, y).predict_proba(X + 0.01))
        with pytest.raises(InputError, match="same X"):
            clone(self.estimator).fit(X[::-1], y[::-1], graph=graph)

    @pytest.mark.filterwarnings("error::RuntimeWarning")
    @pytest.mark.parametrize("sigma", [0.05, 0.01])
    def test_a_bandwidth_that_is_far_too_small_still_gives_a_fair_model(self, sigma):
        X, grower = load_wine(return_X_y=True)
        model = self.fit(X, np.where(np.arange(178) % 10, np.nan, grower > 0), n_neighbors="all", sigma=sigma)
        assert np.mean(model.predict(X + 0.001) == (grower > 0)) > 0.75

    def test_the_complete_graph_of_many_rows_is_refused_at_once(self):
        with pytest.raises(NotApplicable, match="GB"):
            self.fit(np.arange(50_000.0)[:, None], keep_first(np.arange(50_000) % 2, 10), n_neighbors="all")


class TestLabelPropagation(GraphContract):
    estimator = LabelPropagation()


class TestHarmonicFunction(GraphContract):
    estimator = HarmonicFunction()


class TestPoissonLearning(GraphContract):
    estimator = PoissonLearning()


class TestMinCut(GraphContract):
    estimator = MinCut()


class TestHarmonicRegressor(RegressorContract):
    estimator = HarmonicRegressor()


@pytest.mark.parametrize("method", [LabelPropagation, HarmonicFunction, PoissonLearning])
def test_raw_wine_is_learnt_whatever_its_units(method):
    X, grower = load_wine(return_X_y=True)
    y = np.where(np.arange(len(X)) % 10, np.nan, grower)
    found = method().fit(X, y).transduction_
    assert np.mean((found == grower)[np.isnan(y)]) >= 0.88
    assert (method().fit(X * np.append(1000, np.ones(12)), y).transduction_ == found).all()


@pytest.mark.parametrize("method", [LabelPropagation, HarmonicFunction, PoissonLearning])
def test_two_labels_reach_the_ends_of_a_long_chain(method):
    n = 4000
    chain = sparse.diags_array([np.ones(n - 1)] * 2, offsets=[1, -1])
    model = method().fit(None, [{0: "a", n - 1: "b"}.get(row) for row in range(n)], graph=chain)
    assert not model.unreached_.any()
    assert np.mean((model.transduction_ == "b") == (np.arange(n) >= n // 2)) > 0.99
