import numpy as np
import pytest
from sklearn.datasets import load_digits

from contract import keep_first
from fewlabel import HarmonicFunction, PoissonLearning


@pytest.mark.parametrize(("damping", "reference"), [(0.01, 0.01), (1e-5, 0)])
def test_classes_are_those_of_the_dense_poisson_equation(damping, reference):
    X = np.random.default_rng(0).normal(size=(120, 3))
    classes = np.array([0, 1, 2, 2, 0, 2])
    model = PoissonLearning(damping=damping, contrast=None).fit(X, keep_first(np.resize(classes, 120), 6))
    W = model.graph_.weights_.toarray()
    D = np.diag(W.sum(axis=1))
    sources = np.zeros((120, 3))
    sources[:6] = np.eye(3)[classes] - np.eye(3)[classes].mean(axis=0)
    u = np.linalg.lstsq((1 + reference) * D - W, sources)[0]
    u -= np.average(u, axis=0, weights=D.diagonal())
    np.testing.assert_array_equal(model.transduction_[6:], u.argmax(axis=1)[6:])


def test_one_label_a_class_is_enough_on_raw_digits():
    X, digit = load_digits(return_X_y=True)
    poisson = PoissonLearning().fit(X, keep_first(digit, 10))
    harmonic = HarmonicFunction().fit(X, keep_first(digit, 10), graph=poisson.graph_)
    assert np.mean(poisson.transduction_ == digit) > max(0.8, np.mean(harmonic.transduction_ == digit))
