import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import SVC, SVR, LinearSVC

from fewlabel import HarmonicFunction, InputError, PCTForestClassifier, PCTForestRegressor
from fewlabel.core.learning.targets import Targets, check_classes, check_numbers
from fewlabel.methods.adapter import fit_estimator

X = np.random.default_rng(0).normal(size=(90, 3))
CODES = np.digitize(X[:, 0], [-0.5, 0.5])
IS_LABELED = np.arange(90) < 45


def hide(targets, hidden):
    return Targets(np.where(hidden[:, None], np.nan, targets.values), targets.outputs)


@pytest.mark.parametrize("missing", range(3))
def test_a_class_without_a_label_gets_zero_in_its_own_column(missing):
    seen = IS_LABELED & (missing != CODES)
    found = fit_estimator(LogisticRegression(), X, hide(check_classes(CODES), ~seen), 0).predict(X)
    expected = LogisticRegression().fit(X[seen], CODES[seen]).predict_proba(X)
    np.testing.assert_allclose(found, np.insert(expected, missing, 0, axis=1))


@pytest.mark.parametrize("estimator", [KNeighborsClassifier(1), SVC(C=1e4), PCTForestClassifier(1, min_samples_leaf=1)])
def test_several_targets_keep_their_columns_when_one_lacks_a_class(estimator):
    y = pd.DataFrame({"size": CODES, "side": np.where(X[:, 1] > 0, "right", "left")})
    seen = CODES != 0
    targets = hide(check_classes(y), ~seen)
    found = fit_estimator(estimator, X, targets, 0).predict(X[seen])
    assert not found[:, 0].any()
    np.testing.assert_array_equal(targets.outputs.decode(found), y[seen])


def test_an_estimator_of_one_target_learns_each_from_all_rows_that_know_it():
    y = np.where(np.random.default_rng(1).random((90, 2)) < 0.5, X[:, :2], np.nan)
    found = fit_estimator(SVR(), X, check_numbers(y), 0).predict(X)
    for column, known, predicted in zip(y.T, ~np.isnan(y.T), found.T, strict=True):
        np.testing.assert_allclose(predicted, SVR().fit(X[known], column[known]).predict(X))


@pytest.mark.parametrize("estimator", [LogisticRegression(), RandomForestClassifier(10), LinearSVC()])
def test_a_label_set_gets_one_column_a_label_even_if_one_is_never_on(estimator):
    y = np.column_stack([X[:, 0] > 0, np.zeros(90), X[:, 1] > 0]).astype(int)
    found = fit_estimator(estimator, X, check_classes(y), 0).predict(X)
    assert not found[:, 1].any()
    assert np.mean((found > 0.5) == y) > 0.95


def test_only_semi_supervised_estimators_get_the_unlabelled_rows():
    targets = hide(check_classes(CODES), ~IS_LABELED)
    spreading = make_pipeline(StandardScaler(), LabelSpreading(gamma=1))
    expected = spreading.fit(X, np.where(IS_LABELED, CODES, -1)).predict_proba(X)
    np.testing.assert_allclose(fit_estimator(spreading, X, targets, 0).predict(X), expected)
    assert len(fit_estimator(HarmonicFunction(), X, targets, 0).model.transduction_) == 90
    assert len(fit_estimator(HarmonicFunction(), X, targets, 0, use_unlabeled=False).model.transduction_) == 45
    assert fit_estimator(KNeighborsClassifier(), X, targets, 0).model.n_samples_fit_ == 45


def test_margins_go_through_a_softmax():
    y = CODES > 0
    margins = LinearSVC().fit(X, y).decision_function(X)
    found = fit_estimator(LinearSVC(), X, check_classes(y), 0).predict(X)
    np.testing.assert_allclose(found, softmax(np.column_stack([-margins, margins]), axis=1))
    with pytest.raises(InputError, match="ovr"):
        fit_estimator(SVC(decision_function_shape="ovo"), X, check_classes(np.arange(90) % 4), 0).predict(X)


class Sign(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return self.classes_[(X[:, 0] > 0).astype(int)]


def test_bare_classes_become_zero_and_one():
    found = fit_estimator(Sign(), X, check_classes(X[:, 0] > 0), 0).predict(X)
    np.testing.assert_array_equal(found, np.column_stack([X[:, 0] <= 0, X[:, 0] > 0]))


def test_labels_of_one_class_give_a_constant():
    found = fit_estimator(SVC(), X, hide(check_classes(CODES), CODES != 1), 0).predict(X[:2])
    assert found.tolist() == [[0, 1, 0]] * 2


def test_open_seeds_are_filled_and_given_ones_stay():
    targets = check_classes(CODES)
    assert fit_estimator(make_pipeline(RandomForestClassifier(2)), X, targets, 7).model[0].random_state == 7
    assert fit_estimator(RandomForestClassifier(2, random_state=1), X, targets, 7).model.random_state == 1


def test_a_number_that_looks_like_a_placeholder_stays_a_label():
    y = np.where(CODES > 0, -999.0, 0.5)
    found = fit_estimator(PCTForestRegressor(1), X, check_numbers(y, unlabeled=np.nan), 0).predict(X)
    assert np.median(found) < -900
