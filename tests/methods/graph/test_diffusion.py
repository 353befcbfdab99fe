import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import minimize
from sklearn.base import clone
from sklearn.metrics import average_precision_score, roc_auc_score

from contract import ClassifierContract, keep_first
from fewlabel import GCN, DiffusionVote, HarmonicFunction, InputWarning, NetworkForestClassifier
from fewlabel.data.simulators import gene_function
from fewlabel.methods.graph import diffusion

pytestmark = pytest.mark.filterwarnings("ignore:.*out of every label")
GENES = gene_function.load(gene_function.Options(n_genes=450, second_parents=0.4, seed=7), None)
HIDDEN = GENES.known & (np.arange(450) >= 120)
Y = GENES.y[:120].reindex(range(450))
MODELS = [DiffusionVote(), NetworkForestClassifier(n_estimators=20), GCN(steps=30, random_state=0)]


class TestDiffusionVote(ClassifierContract):
    estimator = DiffusionVote()


class TestNetworkForest(ClassifierContract):
    estimator = NetworkForestClassifier(n_estimators=5)


def precision(model, X=None):
    scores = model.set_params(hierarchy=GENES.hierarchy).fit(X, Y, graph=GENES.graph).label_distributions_
    return average_precision_score(GENES.y[HIDDEN].to_numpy().ravel(), scores[HIDDEN].ravel())


@pytest.mark.parametrize("directed", [False, True])
def test_votes_are_the_dense_formula_at_its_most_probable_weights(directed, monkeypatch):
    monkeypatch.setattr(diffusion, "BLOCK_VALUES", 200)
    rng = np.random.default_rng(0)
    side = np.arange(40) % 2
    W = rng.random((40, 40)) * (rng.random((40, 40)) < np.where(side[:, None] == side, 0.3, 0.05)) * (1 - np.eye(40))
    W = W if directed else W + W.T
    labels = 1.0 * (rng.random((25, 3)) < np.where(side[:25, None], 0.8, 0.1))
    S = W / np.sqrt(np.outer(W.sum(axis=1), W.sum(axis=0)))
    powers = np.array([np.linalg.matrix_power(S, t)[:, :25] for t in (1, 2, 3, 4)])
    powers = powers / powers.sum(axis=2).mean(axis=1)[:, None, None] * (1 - np.eye(40, 25))

    def votes(log_beta, prior):
        K = np.tensordot(np.exp(log_beta), powers, 1)
        return (prior + K @ labels) / (1 + K.sum(axis=1, keepdims=True))

    def loss(log_beta):
        p = votes(log_beta, np.resize((labels.sum(axis=0) - labels + 0.5) / 25, (40, 3)))[:25]
        return log_beta @ log_beta / 8 - np.sum(labels * np.log(p) + (1 - labels) * np.log(1 - p))

    model = DiffusionVote().fit(None, np.vstack([labels, np.full((15, 3), np.nan)]), graph=W)
    np.testing.assert_allclose(model.votes_, votes(minimize(loss, np.zeros(4)).x, labels.mean(axis=0)), atol=2e-3)
    np.testing.assert_array_equal(model.label_distributions_, np.vstack([labels, model.votes_[25:]]))


def own_label_auroc():
    """How well the votes that the forest learns from tell a node's own labels, which are coin tosses."""
    y = np.random.default_rng(0).integers(2, size=(450, 8))
    graph = GENES.graph + sparse.eye_array(450)
    return roc_auc_score(y, NetworkForestClassifier(n_estimators=2).fit(None, y, graph=graph).votes_)


def test_no_node_sees_its_own_label():
    assert own_label_auroc() == pytest.approx(0.5, abs=0.05)


def test_that_check_fails_if_walks_may_return_to_their_start(monkeypatch):
    monkeypatch.setattr(
        diffusion.Walks, "_round_trips", lambda _, nodes, back, n_steps: np.zeros((n_steps, len(nodes)))
    )
    assert own_label_auroc() > 0.8


def test_a_node_that_no_other_label_reaches_keeps_no_trace_of_its_own():
    stars = sparse.block_diag([np.pad(np.full((1, k), 0.3), ((0, k), (1, 0))) for k in range(1, 12)], format="csr")
    centres = np.flatnonzero(stars.sum(axis=1))
    y = pd.Series(np.arange(11) % 2, centres).reindex(range(stars.shape[0]))
    assert len(np.unique(DiffusionVote().fit(None, y, graph=stars + stars.T).votes_[centres], axis=0)) == 1


@pytest.mark.parametrize("partial", [False, True])
@pytest.mark.parametrize("X", [None, GENES.X], ids=["links", "features"])
@pytest.mark.parametrize("model", MODELS, ids=lambda model: type(model).__name__)
def test_no_child_is_more_probable_than_its_parent(model, X, partial):
    y = Y.mask((Y == 0) & (np.random.default_rng(0).random(Y.shape) < 0.2 * partial)).iloc[:, ::-1]
    model = clone(model).set_params(hierarchy=GENES.hierarchy).fit(X, y, graph=GENES.graph)
    for scores in [model.label_distributions_, *([] if X is None else [model.predict_proba(X + 0.1)])]:
        scores = pd.DataFrame(scores, columns=y.columns)
        for child, parents in GENES.hierarchy.parents.items():
            assert all((scores[child] <= scores[parent] + 1e-12).all() for parent in parents)


def test_longer_walks_beat_the_neighbours_vote_and_the_harmonic_function():
    assert precision(DiffusionVote()) > 0.02 + max(
        precision(DiffusionVote(1, normalize=False)), precision(HarmonicFunction())
    )


def test_the_forest_uses_features_that_the_links_lack():
    telling = GENES.y.fillna(0).to_numpy() + np.random.default_rng(0).normal(0, 0.3, GENES.y.shape)
    forest = NetworkForestClassifier(n_estimators=30)
    assert precision(forest, telling) > 0.1 + precision(forest)
    assert precision(forest, sparse.eye_array(450, format="csr")) == precision(forest)


def test_nodes_beyond_the_longest_walk_are_counted_and_get_the_frequencies():
    chain = np.eye(9, k=1) + np.eye(9, k=-1)
    with pytest.warns(InputWarning, match="4 of 9 rows"):
        model = DiffusionVote(2).fit(None, keep_first(np.arange(9) % 2, 3), graph=chain)
    np.testing.assert_allclose(model.label_distributions_[5:], [[2 / 3, 1 / 3]] * 4)
