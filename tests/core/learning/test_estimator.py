import numpy as np
import pandas as pd
import pytest

from contract import ClassifierContract, RegressorContract, two_blobs
from fewlabel import Hierarchy, InputError
from fewlabel.core.learning.estimator import Classifier, Regressor
from fewlabel.core.learning.params import Count


class NearestLabel:
    """The smallest method that the base classes can carry."""

    _many_targets = True

    def __init__(self, k: Count = 1, unlabeled=None, hierarchy=None):
        self.k, self.unlabeled, self.hierarchy = k, unlabeled, hierarchy

    def fit(self, X, y):
        values, targets = self._check_fit(X, y)
        self.encoder_ = self._fit_encoder(values, "range")
        self.rows_, self.truth_ = self._dense(values)[targets.labeled], targets.as_scores()[targets.labeled]
        return self

    def _dense(self, values):
        encoded = self.encoder_.encode(values)
        return encoded.toarray() if hasattr(encoded, "toarray") else encoded

    def _scores(self, values):
        return self.truth_[((self._dense(values)[:, None] - self.rows_) ** 2).sum(axis=2).argmin(axis=1)]


class NearestClass(NearestLabel, Classifier):
    pass


class NearestNumber(NearestLabel, Regressor):
    pass


class TestClassifier(ClassifierContract):
    estimator = NearestClass()


class TestRegressor(RegressorContract):
    estimator = NearestNumber()


@pytest.mark.parametrize("k", [0, 1.5, "1", None])
def test_a_parameter_is_checked_against_its_annotation(k):
    with pytest.raises(InputError, match="k of NearestClass must be"):
        NearestClass(k).fit(*two_blobs())


def test_numpy_scalars_are_valid_parameters():
    assert NearestClass(np.int64(2)).fit(*two_blobs()).score(*two_blobs()) == 1


def test_several_targets_keep_their_own_types():
    X, blob = two_blobs()
    y = pd.DataFrame({"size": pd.array(blob + 3, "Int64"), "colour": np.where(blob, "red", "blue")})
    y.iloc[20:] = None
    model = NearestClass().fit(X, y)
    assert model.predict(X[:2]).tolist() == [[3, "blue"], [4, "red"]]
    assert [p.shape for p in model.predict_proba(X)] == [(60, 2), (60, 2)]
    assert model.score(X, y) == 1


def test_labels_are_matched_to_the_hierarchy_by_name_and_closed():
    X, blob = two_blobs()
    y = pd.DataFrame({"a/b": blob, "c": 1 - blob, "a": 0})
    model = NearestClass(hierarchy=Hierarchy.from_paths(["a/b", "c"])).fit(X, y)
    assert model.predict(X[:2]).tolist() == [[0, 1, 0], [1, 0, 1]]


def test_text_in_a_numeric_column_is_refused_by_name():
    X, blob = two_blobs()
    frame = pd.DataFrame(X, columns=["a", "b"])
    with pytest.raises(InputError, match="column 'b'"):
        NearestClass().fit(frame, blob).predict(frame.assign(b="high"))


def test_a_text_column_that_was_empty_at_fit_stays_missing():
    X, blob = two_blobs()
    frame = pd.DataFrame(X, columns=["a", "b"]).assign(note=pd.Categorical([None] * 60, ["late"]))
    assert NearestClass().fit(frame, blob).score(frame.assign(note="late"), blob) == 1


def test_infinity_is_refused_by_name():
    X, blob = two_blobs()
    with pytest.raises(InputError, match=r"'b'.*infinity"):
        NearestClass().fit(pd.DataFrame({"a": X[:, 0], "b": np.inf}), blob)
