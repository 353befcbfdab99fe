import numpy as np
from sklearn import neighbors

from contract import ClassifierContract, RegressorContract
from fewlabel.methods.graph.neighbors import KNeighborsClassifier, KNeighborsRegressor


class TestClassifier(ClassifierContract):
    estimator = KNeighborsClassifier()


class TestRegressor(RegressorContract):
    estimator = KNeighborsRegressor()


def test_one_neighbour_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 7))
    y = rng.integers(4, size=80)
    new = rng.normal(size=(200, 7))
    expected = neighbors.KNeighborsClassifier(1).fit(X, y).predict(new)
    np.testing.assert_array_equal(KNeighborsClassifier(1, scale=None).fit(X, y).predict(new), expected)


def test_weights_fall_linearly_to_the_next_neighbour():
    model = KNeighborsRegressor(2).fit([[1], [2], [4]], [8.0, 3.0, 100.0])
    np.testing.assert_allclose(model.predict([[0]]), (3 * 8 + 2 * 3) / 5)
