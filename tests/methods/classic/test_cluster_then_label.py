import numpy as np
import pandas as pd
from sklearn.cluster import DBSCAN
from sklearn.datasets import make_moons

from contract import ClassifierContract, keep_first
from fewlabel import ClusterThenLabel


class TestContract(ClassifierContract):
    estimator = ClusterThenLabel()


def test_a_cluster_gets_the_majority_of_its_labels():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 2))
    y = keep_first(rng.integers(2, size=200), 80)
    model = ClusterThenLabel(n_clusters=7).fit(X, y)
    share = pd.Series(y).groupby(model.clusters_).transform("mean")[80:]
    np.testing.assert_array_equal(model.transduction_[80:][share != 0.5], share[share != 0.5].round())


def test_a_clusterer_with_noise_and_no_predict():
    X, moon = make_moons(200, noise=0.03, random_state=0)
    y = np.full(201, np.nan)
    y[[moon.argmin(), moon.argmax()]] = 0, 1
    model = ClusterThenLabel(DBSCAN(0.2), scale=None).fit(np.vstack([X, [3, 0]]), y)
    assert (model.predict(X + 0.01) == moon).all()
    assert np.flatnonzero(model.unreached_).tolist() == [200]
