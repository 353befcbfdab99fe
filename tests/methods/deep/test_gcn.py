from math import log

import numpy as np
import pytest
import torch
from scipy import sparse
from scipy.special import softmax

from contract import ClassifierContract, RegressorContract, keep_first, two_blobs
from fewlabel import GCN, GCNRegressor, InputError
from fewlabel.core.learning.targets import Outputs
from fewlabel.core.protocol.metrics import accuracy, average_precision, rrmse
from fewlabel.data.catalogue import load_dataset
from fewlabel.methods.deep.convolution import ReceptiveField, TwoLayers, normalized_adjacency
from fewlabel.methods.deep.gcn import MIN_SPREAD, supervised_loss, word_scale
from fewlabel.methods.deep.sparse import SparseMatrix
from fewlabel.methods.graph.builder import NeighborGraph

CPU = torch.device("cpu")
QUICK = {"steps": 30, "learning_rate": 0.05, "device": "cpu", "random_state": 0}


class TestClassifier(ClassifierContract):
    estimator = GCN(**QUICK)


class TestRegressor(RegressorContract):
    estimator = GCNRegressor(**QUICK)


@pytest.fixture(scope="module")
def blocks():
    table = load_dataset("blocks_homophilous")
    return table.X, keep_first(table.y.to_numpy(float), 40), table.graph


def test_the_adjacency_of_a_path_and_a_lone_node():
    path = sparse.csr_array([[0, 1, 0, 0], [1, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]])
    link = 1 / 6**0.5
    expected = [[1 / 2, link, 0, 0], [link, 1 / 3, link, 0], [0, link, 1 / 2, 0], [0, 0, 0, 1]]
    for weights in (path, 40.0 * path, path + 3 * sparse.eye_array(4)):
        np.testing.assert_allclose(normalized_adjacency(weights.astype(float)).toarray(), expected)


def test_the_sparse_product_and_its_gradient_with_dropout():
    torch.manual_seed(0)
    matrix = sparse.random_array((30, 20), density=0.1, rng=0)
    identity = torch.eye(20, requires_grad=True)
    upstream = torch.randn(30, 20)
    dropped = SparseMatrix(matrix, CPU).times(identity, dropout=0.5)
    dropped.backward(upstream)
    kept = dropped.detach().numpy() != 0
    assert 15 < kept.sum() < 45
    np.testing.assert_allclose(dropped.detach(), 2 * matrix.toarray() * kept, rtol=1e-6)
    torch.testing.assert_close(identity.grad, dropped.detach().T @ upstream)


@pytest.mark.parametrize("stored", [np.asarray, sparse.csr_array])
def test_some_nodes_get_what_the_dense_formula_gives_them(stored):
    rng = np.random.default_rng(0)
    A = rng.random((60, 60)) < 0.03  # A is directed.
    X = rng.random((60, 5)).astype(np.float32)
    looped = np.maximum(A, np.eye(60))
    adjacency = looped / np.sqrt(np.outer(looped.sum(axis=1), looped.sum(axis=0)))
    layers = TwoLayers(5, 4, torch.tensor([0.1, -0.2]))
    nodes = np.array([7, 3, 50])
    w0, w1, b0, b1 = (weight.detach().numpy() for weight in layers.parameters())
    field = ReceptiveField(normalized_adjacency(sparse.csr_array(A, dtype=float)), stored(X), nodes, CPU)
    expected = adjacency @ np.maximum(adjacency @ X @ w0 + b0, 0) @ w1 + b1
    np.testing.assert_allclose(layers(field).detach(), expected[nodes], atol=1e-6)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("classes", (-log(1 / 4) - log(4 / 5)) / 2),
        ("label_sets", (-log(1 / 2) - log(1 / 4) - log(4 / 5)) / 2),
        ("numbers", (1 + log(3) ** 2 + (log(4) - 1) ** 2) / 4),
    ],
)
def test_the_loss_counts_known_targets_only(kind, expected):
    outputs = torch.tensor([[1.0, 3], [1, 4]]).log()
    truth = torch.tensor([[1.0, 0], [0, 1]])
    known = torch.tensor([[True, True], [False, True]])
    layout = Outputs(kind, ["y"], [np.arange(2)], True)
    assert supervised_loss(outputs, truth, known, layout).item() == pytest.approx(expected)


def test_the_penalty_is_on_the_first_layer(blocks):
    plain, penalised = (GCN(steps=1, learning_rate=1e-12, weight_decay=w, random_state=0).fit(*blocks) for w in (0, 3))
    expected = 1.5 * (plain.network_.w0.detach().numpy() ** 2).sum()
    assert penalised.loss_curve_[0] - plain.loss_curve_[0] == pytest.approx(expected, rel=1e-5)


def test_the_twin_is_a_perceptron_that_ignores_the_graph(blocks):
    X, _, graph = blocks
    twin = GCN(edges=False, **QUICK).fit(*blocks)
    w0, w1, b0, b1 = (weight.detach().numpy() for weight in twin.network_.parameters())
    shares = X.toarray() / X.sum(axis=1)[:, None]
    expected = softmax(np.maximum(shares @ w0 + b0, 0) @ w1 + b1, axis=1)
    np.testing.assert_allclose(twin.predict_proba(X, graph), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("name", "model", "metric", "edges_help"),
    [
        ("blocks_homophilous", GCN, accuracy, True),
        ("blocks_heterophilous", GCN, accuracy, False),
        ("blocks_label_sets", GCN, average_precision, True),
        ("blocks_numbers", GCNRegressor, lambda *both: -rrmse(*both), True),
    ],
)
def test_edges_help_where_neighbours_are_alike(name, model, metric, edges_help):
    table = load_dataset(name)
    truth = table.y.to_numpy(float)
    y = truth.copy()
    y[150:] = np.nan
    fits = [model(edges=edges, **QUICK).fit(table.X, y, table.graph) for edges in (True, False)]
    ours, twin = (metric(truth[150:], (m.transduction_ if y.ndim == 1 else m.label_distributions_)[150:]) for m in fits)
    assert (ours - twin if edges_help else twin - ours) > 0.05


def test_a_model_carries_over_to_another_network():
    table = load_dataset("blocks_across")
    train = table.splits[0].labeled
    test = table.splits[0].test
    model = GCN(**QUICK).fit(table.X[train], table.y[train], table.graph[train][:, train])
    assert accuracy(table.y[test], model.predict(table.X[test], table.graph[test][:, test])) > 0.85


def test_the_fitted_rows_get_their_transduction_with_or_without_the_graph(blocks):
    X, _, graph = blocks
    model = GCN(**QUICK).fit(*blocks)
    np.testing.assert_allclose(model.predict_proba(X, graph), model.label_distributions_)
    np.testing.assert_allclose(model.predict_proba(X), model.label_distributions_)


def test_storage_does_not_matter(blocks):
    X, y, graph = blocks
    dense = GCN(**QUICK).fit(X.toarray(), y, graph.toarray())
    np.testing.assert_allclose(dense.label_distributions_, GCN(**QUICK).fit(*blocks).label_distributions_, atol=1e-5)


def test_a_fitted_neighbour_graph_is_the_default_graph():
    X, blob = two_blobs()
    given, default = (GCN(**QUICK).fit(X, keep_first(blob, 6), graph) for graph in (NeighborGraph().fit(X), None))
    np.testing.assert_allclose(given.label_distributions_, default.label_distributions_)


def test_nodes_need_no_features(blocks):
    _, y, graph = blocks
    assert accuracy(np.arange(600) % 4, GCN(**QUICK).fit(None, y, graph).transduction_) > 0.7


def test_several_targets_may_each_be_partly_known():
    X, blob = two_blobs()
    y = np.full((60, 2), None)
    y[:6, 0] = blob[:6] + 5
    y[6:12, 1] = np.where(blob[6:12], "red", "blue")
    assert GCN(**QUICK).fit(X, y).transduction_[-2:].tolist() == [[5, "blue"], [6, "red"]]


def test_a_bad_graph_or_an_empty_target_is_refused(blocks):
    X, y, graph = blocks
    with pytest.raises(InputError, match="negative"):
        GCN(**QUICK).fit(X, y, -graph)
    with pytest.raises(InputError, match="graph must be 5 × 5"):
        GCN(**QUICK).fit(*blocks).predict(X[:5], graph)
    with pytest.raises(InputError, match="'y1' has no value"):
        GCNRegressor(**QUICK).fit(X, np.column_stack([y, np.full(600, np.nan)]), graph)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_learns_as_the_cpu_does(blocks):
    gpu, cpu = (GCN(dropout=0, **QUICK | {"device": device}).fit(*blocks) for device in ("cuda", "cpu"))
    np.testing.assert_allclose(gpu.label_distributions_, cpu.label_distributions_, atol=0.02)


def test_nodes_without_features_keep_their_small_penalty_when_some_are_held_out():
    X = sparse.eye_array(40, format="csr")[:30]
    y = np.arange(30) % 2
    usual, small = (GCN(edges=False, steps=3, weight_decay=decay, random_state=0).fit(X, y) for decay in (None, 1e-5))
    assert usual.loss_curve_ == small.loss_curve_


def test_words_that_many_neighbours_average_out_are_scaled_up():
    rng = np.random.default_rng(0)
    classes = np.arange(300) % 3
    words = sparse.csr_array(
        rng.random((300, 600)) < 0.05 + 0.05 * (classes[:, None] == np.arange(600) % 3), dtype=float
    )
    links = np.triu(rng.random((300, 300)) < 0.1 + 0.1 * (classes[:, None] == classes), 1)
    graph = sparse.csr_array(links + links.T, dtype=float)
    model = GCN(device="cpu", random_state=0).fit(words, keep_first(classes.astype(float), 60), graph)
    assert accuracy(classes, model.transduction_) > 0.9
    np.testing.assert_allclose(model.predict_proba(words, graph), model.label_distributions_)

    adjacency = normalized_adjacency(graph)
    rows = words.toarray() / words.sum(axis=1)[:, None]
    spread = np.sqrt((adjacency @ adjacency @ (rows - rows.mean(axis=0))).var(axis=0).sum())
    assert model.input_scale_ == pytest.approx(MIN_SPREAD / spread, rel=0.15)


def test_words_with_enough_spread_or_none_are_left_alone():
    no_links = sparse.eye_array(40, format="csr")
    assert word_scale(sparse.csr_array(np.tile(np.eye(20), (2, 1))), no_links) == 1
    assert word_scale(sparse.csr_array(np.full((40, 20), 0.05)), no_links) == 1
