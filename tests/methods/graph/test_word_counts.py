import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist

from contract import keep_first
from fewlabel import ClusterThenLabel, HarmonicFunction, KNeighborsClassifier, TableEncoder
from fewlabel.core.task import Task
from fewlabel.study.shipped import load_registry


def texts():
    """Counts of 100 words in texts of two topics."""
    rng = np.random.default_rng(0)
    topic = np.arange(120) % 2
    rates = np.where(np.arange(100) % 2 == topic[:, None], 0.4, 0.02)
    return rng.poisson(rates).astype(float), topic


def placed(counts, scale="range"):
    return TableEncoder(scale).fit_transform(sparse.csr_array(counts)).toarray()


def test_the_distance_of_word_counts_is_that_of_their_angle():
    counts, _ = texts()
    np.testing.assert_allclose(pdist(placed(counts), "sqeuclidean"), 2 * pdist(counts, "cosine"))


def test_an_empty_text_is_as_far_as_one_that_shares_no_word():
    counts, _ = texts()
    counts[0] = 0
    rows = placed(counts)
    np.testing.assert_allclose(np.sum((rows[1:] - rows[0]) ** 2, axis=1), 2)


def test_unscaled_counts_keep_their_length():
    counts, _ = texts()
    np.testing.assert_array_equal(placed(counts, None), counts)


@pytest.mark.parametrize("method", [HarmonicFunction, ClusterThenLabel, KNeighborsClassifier])
def test_the_length_of_a_text_changes_nothing(method):
    counts, topic = texts()
    longer = counts * 2.0 ** np.random.default_rng(1).integers(8, size=(120, 1))
    y = keep_first(topic, 20)
    plain, repeated = (method().fit(X, y).predict_proba(X) for X in map(sparse.csr_array, (counts, longer)))
    np.testing.assert_allclose(repeated, plain)
    assert np.mean(plain.argmax(axis=1) == topic) > 0.9


def test_the_twin_of_the_studies_measures_as_its_methods_do():
    registry = load_registry()
    (counts, topic) = texts()
    X = sparse.csr_array(counts)
    y = keep_first(topic, 20)
    twin, method = (registry[name].build({}, Task.BINARY).fit(X, y) for name in (registry["Harmonic"].twin, "Harmonic"))
    np.testing.assert_array_equal(twin.encoder_.encode(X).toarray(), method.graph_.encoder_.encode(X).toarray())
