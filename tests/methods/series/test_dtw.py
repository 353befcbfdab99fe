import numpy as np
import pytest

from fewlabel import DTWClassifier, DTWSelfTraining, NotApplicable, dtw_distances


def plain_dtw(x, y, window):
    n = x.shape[1]
    m = y.shape[1]
    radius = max(int(window * max(n, m)), abs(n - m))
    D = np.full((n + 1, m + 1), np.inf)
    D[0, 0] = 0
    for i in range(n):
        for j in range(m):
            if abs(i - j) <= radius:
                D[i + 1, j + 1] = np.sum((x[:, i] - y[:, j]) ** 2) + min(D[i, j], D[i, j + 1], D[i + 1, j])
    return np.sqrt(D[n, m])


@pytest.mark.parametrize(("n_channels", "window"), [(1, 1.0), (1, 0.0), (3, 0.2)])
def test_distances_equal_the_plain_recursion(n_channels, window):
    rng = np.random.default_rng(0)
    cases = [rng.normal(size=(n_channels, length)) for length in rng.integers(1, 20, 70)]
    expected = [[plain_dtw(x, y, window) for y in cases] for x in cases[:4]]
    np.testing.assert_allclose(dtw_distances(cases[:4], cases, window), expected, rtol=1e-12)


def test_self_training_equals_refitting_the_nearest_neighbour_after_each_series():
    X = np.random.default_rng(0).normal(size=(40, 15)).cumsum(axis=1)
    y = np.array([*"abcab", *[None] * 35])
    model = DTWSelfTraining(0.2).fit(X, y)
    distances = dtw_distances(X, window=0.2)
    labels = y.copy()
    for step in range(1, 36):
        known = np.array([label is not None for label in labels])
        new, source = np.unravel_index(np.where(~known[:, None] & known, distances, np.inf).argmin(), (40, 40))
        labels[new] = labels[source]
        assert model.labeled_iter_[new] == step
    assert model.transduction_.tolist() == model.predict(X).tolist() == labels.tolist()
    assert DTWClassifier(0.2).fit(X, y).predict(X).tolist() == y[distances[:, :5].argmin(axis=1)].tolist()


@pytest.mark.parametrize("method", [DTWClassifier, DTWSelfTraining])
def test_an_empty_series_gets_the_shares_of_the_classes(method):
    model = method().fit([[0, 1], [0, 2], [5, 9], None, None], ["a", "a", "b", "a", None])
    assert model.predict_proba([None, [5, 8]]).tolist() == [[0.75, 0.25], [0, 1]]


def test_too_many_steps_are_refused_at_once():
    with pytest.raises(NotApplicable, match="narrow the window"):
        DTWSelfTraining(1.0).fit(np.zeros((100, 20_000)), ["a", "b", *[None] * 98])
