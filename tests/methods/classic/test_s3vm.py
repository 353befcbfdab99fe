import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_iris, make_blobs
from sklearn.svm import SVC

from contract import ClassifierContract, keep_first
from fewlabel import S3VM, InputError, NotApplicable
from labellings import best_objective, objective, tiny_problem


class TestContract(ClassifierContract):
    estimator = S3VM(n_landmarks=30)


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_it_mostly_finds_the_best_of_all_labellings(kernel):
    ratios = []
    for X, y in (tiny_problem(seed, n_unlabeled=6) for seed in range(6)):
        model = S3VM(kernel, lambda2=0.5, balance=False, scale=None).fit(X, y)
        ratios.append(model.objective_ / best_objective(X, y, kernel, 0.05, 0.5))
    assert min(ratios) > 0.999
    assert np.median(ratios) < 1.01


def test_the_reported_objective_is_that_of_the_decision_function():
    X, y = tiny_problem(0, 6, 30)
    model = S3VM("linear", scale=None).fit(X, y)
    assert model.objective_ == pytest.approx(
        objective(model.decision_function(X), np.sum(model.coef_**2), y, 0.05, 0.2)
    )


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_without_unlabelled_rows_it_is_the_standard_svm(kernel):
    X, y = tiny_problem(0, 40, 0)
    expected = SVC(C=1, kernel=kernel, gamma=1, tol=1e-6).fit(X, y).decision_function(X)
    np.testing.assert_allclose(
        S3VM(kernel, lambda1=0.5, scale=None).fit(X, y).decision_function(X), expected, atol=0.03
    )


@pytest.mark.parametrize(("balance", "mean"), [(True, -0.2), ([1, 3], 0.5)])
def test_balance_holds_the_mean_output(balance, mean):
    X, y = tiny_problem(0, 5, 40)
    assert S3VM(balance=balance).fit(X, y).decision_function(X[5:]).mean() == pytest.approx(mean, abs=1e-4)


def test_balance_needs_a_share_for_each_class():
    with pytest.raises(InputError, match="each of the classes"):
        S3VM(balance=[1, 1, 1]).fit(*tiny_problem(0))


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_sparse_and_dense_rows_give_one_model_of_several_classes(kernel):
    X, blob = make_blobs(120, centers=[[0, 0], [6, 0], [0, 6]], random_state=0)
    y = keep_first(blob, 15)
    dense, thin = (S3VM(kernel, scale=None).fit(form(X), y) for form in (np.asarray, sparse.csr_array))
    np.testing.assert_allclose(thin.predict_proba(X), dense.predict_proba(X), atol=0.02)
    assert dense.score(X, blob) > 0.97


def test_a_few_landmarks_stand_in_for_the_kernel():
    X, species = load_iris(return_X_y=True)
    y = np.where(np.arange(150) % 5, np.nan, species)
    assert np.mean(S3VM(n_landmarks=25).fit(X, y).predict(X) == S3VM().fit(X, y).predict(X)) > 0.95


def test_a_huge_kernel_is_declined():
    with pytest.raises(NotApplicable, match="n_landmarks"):
        S3VM(n_landmarks=50_000).fit(np.arange(50_000.0)[:, None], keep_first(np.arange(50_000) % 2, 4))


def test_with_several_classes_the_objective_is_that_of_each_rows_best_class():
    X, blob = make_blobs(40, centers=3, cluster_std=3, random_state=0)
    X /= np.sqrt(X.var(axis=0).sum())
    model = S3VM("linear", lambda2=0.3, scale=None).fit(X, keep_first(blob, 10))
    by_class = (1 - model.decision_function(X)[:, None] * (2 * np.eye(3) - 1)).clip(0).sum(axis=2)
    expected = by_class[np.arange(10), blob[:10]].sum() + 0.3 * by_class[10:].min(axis=1).sum()
    assert model.objective_ == pytest.approx(expected + 0.05 * np.sum(model.coef_**2))


def test_with_many_classes_it_is_ahead_of_its_twin():
    X, blob = make_blobs(600, 20, centers=20, cluster_std=6, random_state=1)
    y = keep_first(blob, 80)
    assert S3VM(n_landmarks=200).fit(X, y).score(X, blob) > S3VM().fit(X[:80], y[:80]).score(X, blob) + 0.03
