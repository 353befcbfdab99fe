import numpy as np
import pytest
from scipy import sparse
from sklearn.naive_bayes import MultinomialNB

import contract
from fewlabel import NaiveBayesEM, NotApplicable


def two_topics():
    topic = np.arange(60) % 2
    return np.random.default_rng(0).poisson(np.array([[30, 2], [2, 30]])[topic]).astype(float), topic


def documents():
    rng = np.random.default_rng(0)
    topic = np.arange(150) % 3
    return sparse.csr_array(rng.multinomial(15, rng.dirichlet(np.full(300, 0.5), 3)[topic])), topic


class TestContract(contract.ClassifierContract):
    estimator = NaiveBayesEM()
    test_units_do_not_matter = None  # Counts have no units.
    test_a_column_of_sentences_is_read_by_its_words = None  # It takes counts, not embeddings.

    @pytest.fixture(autouse=True)
    def counts_for_blobs(self, monkeypatch):
        monkeypatch.setattr(contract, "two_blobs", two_topics)
        monkeypatch.setattr(contract, "load_iris", lambda return_X_y: documents())


def test_with_no_weight_on_unlabelled_rows_it_is_naive_bayes():
    X, topic = documents()
    ours = NaiveBayesEM(unlabeled_weight=0).fit(X, contract.keep_first(topic, 9))
    np.testing.assert_allclose(ours.predict_proba(X), MultinomialNB().fit(X[:9], topic[:9]).predict_proba(X))


@pytest.mark.parametrize("weight", [0.2, 1])
def test_the_objective_never_falls_and_unlabelled_documents_help(weight):
    X, topic = documents()
    model = NaiveBayesEM(unlabeled_weight=weight).fit(X, contract.keep_first(topic, 6))
    assert model.n_iter_ > 2
    assert (np.diff(model.objective_) >= 0).all()
    assert model.score(X, topic) > MultinomialNB().fit(X[:6], topic[:6]).score(X, topic) + 0.1


def test_negative_values_are_declined():
    with pytest.raises(NotApplicable, match="counts"):
        NaiveBayesEM().fit([[1, -1], [2, 0]], ["a", "b"])
