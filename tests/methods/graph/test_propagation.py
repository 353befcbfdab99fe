import numpy as np
import pytest
from scipy.spatial.distance import cdist

from contract import keep_first
from fewlabel import LabelPropagation

X = np.random.default_rng(0).normal(size=(40, 2))
LABELS = np.eye(3)[[0, 1, 2, 0, 1]]
Y = keep_first(np.arange(40) % 3, 5)
W = np.exp(-cdist(X, X, "sqeuclidean") / 0.8**2)


def rounds(weights, n_steps):
    scores = np.vstack([LABELS, np.zeros((35, 3))])
    for _ in range(n_steps):
        scores = (weights / weights.sum(axis=0)) @ scores
        scores /= scores.sum(axis=1, keepdims=True)
        scores[:5] = LABELS
    return scores


def test_the_limit_is_that_of_the_rounds_and_of_the_closed_form():
    T = W / W.sum(axis=0)
    T /= T.sum(axis=1, keepdims=True)
    found = LabelPropagation("all", sigma=0.8, scale=None, contrast=None).fit(X, Y).label_distributions_
    np.testing.assert_allclose(found[5:], np.linalg.solve(np.eye(35) - T[5:, 5:], T[5:, :5] @ LABELS), atol=1e-6)
    np.testing.assert_allclose(found, rounds(W, 3000), atol=1e-6)


@pytest.mark.parametrize("n_steps", [1, 4, None])
def test_a_directed_graph_gives_the_rounds(n_steps):
    directed = W * np.random.default_rng(0).uniform(size=W.shape)
    found = LabelPropagation(n_steps=n_steps, contrast=None).fit(X, Y, graph=directed).label_distributions_
    np.testing.assert_allclose(found, rounds(directed, n_steps or 3000), atol=1e-6)


def test_the_complete_graph_takes_its_bandwidth_from_the_data():
    small, large = (LabelPropagation("all", scale=None).fit(X * unit, Y) for unit in (1, 1000))
    np.testing.assert_allclose(large.predict_proba(1001 * X), small.predict_proba(1.001 * X), atol=1e-6)
