import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone

from fewlabel import AutoClassifier, HeterogeneousNetwork, MultiViewClassifier, MultiViewRegressor, NodeClassifier
from fewlabel.core.errors import InputWarning, NotApplicable, OneClassWarning
from fewlabel.data.simulators import communities
from fewlabel.methods.multiview.links import Summary, link_feature_sets
from fewlabel.methods.multiview.summaries import directions, leading_eigenvectors
from fewlabel.methods.networks.nodes import feature_sets

TASK = communities.load(communities.Options(n_nodes=120, n_communities=3, noise=0.1), "node_classification")
Y = TASK.y.where(np.arange(120) < 30)
CLASSES = np.arange(300) % 2
KNOWN = np.where(np.arange(300) < 30, CLASSES, np.nan)


def planted(like, unlike, seed=0):
    """Links with one chance within a class and another between the two, and attributes that say little."""
    rng = np.random.default_rng(seed)
    chances = np.where(CLASSES[:, None] == CLASSES, like, unlike)
    links = np.triu(rng.random((300, 300)) < chances, 1)
    return rng.normal(size=(300, 4)) + 0.4 * CLASSES[:, None], sparse.csr_array(links + links.T, dtype=float)


def as_network(X, **graphs):
    links = {name: pd.DataFrame(np.column_stack(graph.nonzero())) for name, graph in graphs.items()}
    nodes = range(300) if X is None else pd.DataFrame(X).add_prefix("x")
    return HeterogeneousNetwork({"node": nodes}, links, ends=dict.fromkeys(graphs, ("node", "node")))


def accuracy(model):
    return np.mean((model.transduction_ == CLASSES)[30:])


def test_it_is_called_as_henpc_is():
    model = pickle.loads(pickle.dumps(clone(NodeClassifier()).fit(TASK.network, Y, "rna")))
    assert (model.transduction_ == TASK.y)[30:].mean() > 0.9
    assert (model.transduction_ == TASK.y)[:30].all()
    assert model.predict([50, 40]).index.tolist() == [50, 40]
    np.testing.assert_allclose(model.predict_proba().sum(axis=1), 1)
    assert model.weights_.sum() == pytest.approx(1) and model.weights_.is_monotonic_decreasing


@pytest.mark.parametrize(("like", "unlike"), [(0.08, 0.01), (0.01, 0.08)])
def test_links_between_like_nodes_and_between_unlike_ones_both_help(like, unlike):
    X, graph = planted(like, unlike)
    assert accuracy(MultiViewClassifier().fit(X, KNOWN)) < 0.7
    assert accuracy(MultiViewClassifier().fit(X, KNOWN, graph)) > 0.85
    assert accuracy(NodeClassifier().fit(as_network(X, link=graph), KNOWN)) > 0.85


def test_the_automatic_learner_leans_on_the_process():
    X, graph = planted(0.005, 0.08)
    model = AutoClassifier(n_estimators=10, n_folds=3).fit(X, KNOWN, graph=graph)
    assert model.blend_["multi-view process (with the links)"] > 0.1
    assert accuracy(model) > 0.85


def test_a_graph_and_a_network_of_one_type_give_the_same_answer():
    X, graph = planted(0.05, 0.02)
    of_graph = MultiViewClassifier().fit(X, KNOWN, graph)
    of_network = NodeClassifier().fit(as_network(X, link=graph), KNOWN)
    np.testing.assert_allclose(of_graph.label_distributions_, of_network.label_distributions_, atol=1e-3)
    with pytest.raises(NotApplicable, match="its own rows"):
        of_graph.predict(X)


def test_direction_unit_and_self_links_change_nothing():
    X, graph = planted(0.05, 0.02)
    other_form = 1e-9 * sparse.triu(graph) + sparse.eye_array(300)
    first, second = (MultiViewClassifier().fit(X, KNOWN, links).label_distributions_ for links in (graph, other_form))
    np.testing.assert_allclose(first, second, atol=1e-4)


def test_nodes_without_features_and_numbers_as_targets():
    _, graph = planted(0.08, 0.01)
    assert accuracy(MultiViewClassifier().fit(None, KNOWN, graph)) > 0.9
    assert np.corrcoef(MultiViewRegressor().fit(None, 5 * KNOWN, graph).transduction_, CLASSES)[0, 1] > 0.8


def test_two_link_types_that_would_cancel_out_are_kept_apart():
    X, friends = planted(0.15, 0)
    _, rivals = planted(0, 0.15, seed=1)
    assert accuracy(NodeClassifier().fit(as_network(X, link=friends + rivals), KNOWN)) < 0.7
    assert accuracy(NodeClassifier().fit(as_network(X, friends=friends, rivals=rivals), KNOWN)) > 0.9


def test_texts_of_a_linked_type_and_similarities_are_read():
    rng = np.random.default_rng(0)
    words = np.array([["goal", "match", "team", "coach", "league"], ["flour", "oven", "bread", "yeast", "butter"]])
    texts = [f"we talked about {' and '.join(rng.choice(words[code], 5))} today" for code in CLASSES]
    posts = pd.DataFrame({"user": range(300), "text": texts})
    assert accuracy(NodeClassifier().fit(HeterogeneousNetwork({"user": range(300), "post": posts}), KNOWN, "user")) == 1

    similar = 0.5 * (CLASSES[:, None] == CLASSES) + 0.5 * np.eye(300)
    network = HeterogeneousNetwork({"node": range(300)}, similarities={"node": similar})
    assert accuracy(NodeClassifier().fit(network, KNOWN)) == 1


def test_link_feature_sets_match_dense_formulas():
    X, graph = planted(0.1, 0.05)
    rows = {features.name: features.rows for features in link_feature_sets(graph, Summary(X, by_angle=False))}
    A = graph.toarray()
    P = A / A.sum(axis=1, keepdims=True)
    scale = np.diag((A.sum(axis=1) + 1) ** -0.5)
    step = 0.9 * scale @ (A + np.eye(300)) @ scale
    diffusion = np.linalg.matrix_power(step, 10) + 0.1 * sum(np.linalg.matrix_power(step, k) for k in range(10))
    np.testing.assert_allclose(rows["attributes two links away"], P @ P @ X, atol=1e-5)
    np.testing.assert_allclose(rows["difference from the neighbours"], X - P @ X, atol=1e-5)
    np.testing.assert_allclose(rows["diffused attributes"], diffusion @ X, atol=1e-5)

    values, vectors = np.linalg.eigh(A)
    exact = (vectors * values)[:, -2:]
    np.testing.assert_allclose(np.abs(leading_eigenvectors(graph, 2)), np.abs(exact), atol=0.01)


def test_a_route_averages_over_those_that_share_a_neighbour():
    papers = pd.DataFrame({"author": list("aaabbc")})
    network = HeterogeneousNetwork({"paper": papers, "author": None})
    route = network.links["paper-author"].matrix
    summary = Summary(np.array([[1.0], [2], [6], [10], [20], [7]]), by_angle=False)
    means = feature_sets._route_feature_sets("authors", route, summary, None)[-1].rows
    np.testing.assert_allclose(means[:, 0], [3, 3, 3, 15, 15, 0], rtol=1e-5)


def test_equal_rows_get_no_direction_from_rounding():
    assert not directions(np.full((7, 3), 0.1, np.float32) + np.float32(1e-8) * np.eye(7, 3, dtype=np.float32)).any()


@pytest.mark.parametrize("n_nodes", [6, 400])
@pytest.mark.parametrize("shape", ["ring", "star", "pairs", "complete", "one link", "none"])
def test_regular_graphs_give_repeatable_probabilities(shape, n_nodes):
    nodes = np.arange(n_nodes)
    graph = {
        "ring": np.roll(np.eye(n_nodes), 1, axis=1),
        "star": np.outer(nodes == 0, nodes > 0),
        "pairs": nodes[:, None] // 2 == nodes // 2,
        "complete": np.ones((n_nodes, n_nodes)),
        "one link": np.outer(nodes == 0, nodes == 5),
        "none": np.zeros((n_nodes, n_nodes)),
    }[shape]
    y = np.where(nodes < 4, nodes // 2, np.nan)
    first, second = (MultiViewClassifier().fit(None, y, graph).label_distributions_ for _ in range(2))
    np.testing.assert_allclose(first.sum(axis=1), 1)
    np.testing.assert_array_equal(first, second)


def test_nodes_that_nothing_describes_are_marked():
    papers = pd.DataFrame({"author": ["a", "a", "b", "b", "c", None], "topic": [0, None, 1, None, None, None]})
    with pytest.warns(InputWarning, match="2 of 6 nodes"):
        model = NodeClassifier().fit(HeterogeneousNetwork({"paper": papers, "author": None}), "topic")
    assert np.flatnonzero(model.unreached_).tolist() == [4, 5]
    assert model.transduction_[:4].tolist() == [0, 0, 1, 1]


def test_one_class_and_all_labels():
    with pytest.warns(OneClassWarning):
        assert (NodeClassifier().fit(TASK.network, Y.where(Y == 1), "rna").transduction_ == 1).all()
    assert (NodeClassifier().fit(TASK.network, TASK.y, "rna").transduction_ == TASK.y).all()


def test_what_is_past_the_limits_is_refused_at_once():
    with pytest.raises(NotApplicable, match="at most 5,000"):
        NodeClassifier().fit(HeterogeneousNetwork({"node": range(5001)}), np.arange(5001) % 2)
    with pytest.raises(NotApplicable, match="neither attributes nor links"):
        NodeClassifier().fit(HeterogeneousNetwork({"node": range(300)}), KNOWN)
    with pytest.raises(NotApplicable, match="features of 400,000 nodes"):
        feature_sets.node_feature_sets(HeterogeneousNetwork({"node": range(400_000)}), "node")


def test_attributes_that_say_nothing_leave_the_links_to_decide():
    _, graph = planted(0.08, 0.01)
    assert accuracy(MultiViewClassifier().fit(np.ones((300, 2)), KNOWN, graph)) > 0.9

    links = {"link": pd.DataFrame(np.column_stack(graph.nonzero()))}
    identity = {"node": sparse.eye_array(300)}
    network = HeterogeneousNetwork({"node": range(300)}, links, ends={"link": ["node", "node"]}, features=identity)
    bare = NodeClassifier().fit(as_network(None, link=graph), KNOWN)
    np.testing.assert_array_equal(NodeClassifier().fit(network, KNOWN).label_distributions_, bare.label_distributions_)
