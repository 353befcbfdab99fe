import numpy as np
import pytest

from fewlabel.core.types.votes import Votes, check_votes
from fewlabel.methods.weak.matrix_model import MatrixLabelModel, vote_matrix


class Counting:
    def fit(self, L):
        self.width = L.max() + 1

    def predict_proba(self, L):
        counts = (L[:, :, None] == np.arange(self.width)).sum(axis=1)
        return counts / counts.sum(axis=1, keepdims=True)


def test_a_matrix_of_votes_comes_back_as_it_was():
    L = np.random.default_rng(0).integers(-1, 4, (50, 6))
    np.testing.assert_array_equal(vote_matrix(check_votes(L, range(4))), L)


def test_a_source_with_several_labels_votes_for_its_commonest_or_abstains():
    votes = Votes.from_long(list("xxxyy"), ["ann"] * 5, ["cat", "dog", "dog", "cat", "dog"])
    assert vote_matrix(votes).tolist() == [[1], [-1]]


def test_a_last_class_without_a_vote_gets_no_probability():
    votes = check_votes([[0, 0], [0, 1]], range(3))
    assert MatrixLabelModel(Counting()).fit(votes).predict_proba(votes).tolist() == [[1, 0, 0], [0.5, 0.5, 0]]


def test_probabilities_of_too_few_classes_are_refused():
    model = MatrixLabelModel(Counting()).fit(check_votes([[0, 1], [1, 1]], range(3)))
    with pytest.raises(ValueError, match=r"shape \(2, 2\), not \(2, 3\)"):
        model.predict_proba(check_votes([[0, 2], [1, 1]], range(3)))
