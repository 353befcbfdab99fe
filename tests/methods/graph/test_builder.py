import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

from fewlabel import NotApplicable
from fewlabel.methods.graph import search
from fewlabel.methods.graph.builder import NeighborGraph
from fewlabel.methods.graph.search import NeighborIndex


def self_tuning(distances, k):
    last = np.sort(distances, axis=1)[:, [k - 1]]
    return np.where(distances <= last, np.exp(-4 * (distances / last) ** 2), 0)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("n_columns", [2, 9])
def test_weights_and_links_follow_the_formula(form, n_columns):
    X, new = np.split(np.random.default_rng(0).normal(size=(70, n_columns)), [50])
    graph = NeighborGraph(5, scale=None).fit(form(X))
    directed = self_tuning(cdist(X, X) + 1e9 * np.eye(50), 5)
    np.testing.assert_allclose(graph.weights_.toarray(), (directed + directed.T) / 2)
    np.testing.assert_allclose(graph.links(form(new)).toarray(), self_tuning(cdist(new, X), 5))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_copies_do_not_crowd_out_other_neighbours(form):
    X = np.random.default_rng(0).normal(size=(12, 3)).repeat(200, axis=0)
    weights = NeighborGraph().fit(form(X)).weights_
    assert connected_components(weights)[0] == 1
    assert not weights.diagonal().any()
    assert np.diff(weights.indptr).max() < 50


def test_the_approximate_search_finds_nearly_all_neighbours(monkeypatch):
    monkeypatch.setattr(search, "MAX_EXACT", 100)
    rng = np.random.default_rng(0)
    # Far from the origin, single precision would lose these distances.
    points, rows = np.split(1e4 + rng.normal(size=(5200, 6)) @ rng.normal(size=(6, 20)), [5000])
    index = NeighborIndex(points)
    exact = cdist(rows, points)
    distances, found = index.nearest(rows, 10)
    np.testing.assert_allclose(distances, np.take_along_axis(exact, found, axis=1))
    assert np.mean(distances <= np.sort(exact, axis=1)[:, [9]] + 1e-9) > 0.97
    assert len(set(index.nearest(rows[:1], 3000)[1][0])) == 3000
    assert np.isfinite(index.nearest(rows * 1e30, 10)[0]).all()


def test_too_many_sparse_rows_are_refused_unless_their_graph_is_given():
    X = sparse.eye_array(100_001, format="csr")
    with pytest.raises(NotApplicable, match="100,000 sparse rows"):
        NeighborGraph().fit(X)
    assert NeighborGraph().fit(X, graph=X).weights_.nnz == 100_001


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize(("n_points", "k"), [(1, 1), (7, 7), (101, 1), (997, 11)])
def test_the_exact_search_agrees_with_sorting_all_distances_despite_ties(form, n_points, k):
    points, rows = np.split(np.random.default_rng(0).integers(3, size=(n_points + 300, 8)) * 1.0, [n_points])
    distances, found = NeighborIndex(form(points)).nearest(form(rows), k)
    np.testing.assert_allclose(distances, np.sort(cdist(rows, points))[:, :k])
    assert np.diff(np.sort(found)).all()
