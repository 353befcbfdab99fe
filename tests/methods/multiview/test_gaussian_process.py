import tracemalloc

import numpy as np
import pytest
from scipy import linalg, optimize, sparse, stats
from scipy.spatial.distance import cdist, pdist
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, DotProduct, WhiteKernel
from sklearn.linear_model import Ridge

from fewlabel.methods.multiview import likelihood, process
from fewlabel.methods.multiview.kernels import FittedKernels, NamedFeatures, inner_products
from fewlabel.methods.multiview.probabilities import Softmax
from fewlabel.methods.multiview.process import MultiViewProcess

BOTH = ("linear", "gaussian")


def wavy(seed, n_rows=80):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 3))
    return X, 5 + np.sin(2 * X[:, :1]) + X[:, 1:2] + rng.normal(0, 0.2, (n_rows, 1))


def kernel_matrices(rows, names):
    fitted = FittedKernels(NamedFeatures("rows", rows, names))
    points = fitted.prepared(rows)
    return [kernel(inner_products(points, points)) for kernel in fitted.kernels]


def centred(matrix):
    return matrix - matrix.mean(axis=0) - matrix.mean(axis=1)[:, None] + matrix.mean()


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
def test_kernels_follow_their_definitions_and_have_variance_one(store):
    bits = np.random.default_rng(0).random((30, 12)) < 0.3
    bits[:2] = False
    squared = pdist(bits.astype(float), "sqeuclidean")
    definitions = {
        "linear": bits.astype(float) @ bits.T,
        "gaussian": np.exp(-cdist(bits * 1.0, bits * 1.0, "sqeuclidean") / np.median(squared[squared > 0])),
        "tanimoto": 1 - cdist(bits, bits, "jaccard"),
    }
    for name, definition in definitions.items():
        (matrix,) = kernel_matrices(store(bits.astype(float)), (name,))
        expected = centred(definition)
        np.testing.assert_allclose(centred(matrix), expected / expected.diagonal().mean(), atol=1e-10)


@pytest.mark.parametrize("seed", range(3))
def test_the_likelihood_is_the_density_of_the_contrasts_and_has_the_right_gradient(seed):
    X, y = wavy(seed, 25)
    kernels = np.array(kernel_matrices(X, BOTH))
    contrasts = linalg.null_space(np.ones((1, len(y))))

    def ours(variances):
        return likelihood.negative_log_likelihood(variances, kernels, y, 1)

    def by_density(variances):
        covariance = np.tensordot(variances[:2], kernels, 1) + variances[2] * np.eye(len(y))
        return -stats.multivariate_normal(cov=contrasts.T @ covariance @ contrasts).logpdf(y[:, 0] @ contrasts)

    first, second = np.random.default_rng(seed).uniform(0.1, 2, (2, 3))
    assert ours(first)[0] - ours(second)[0] == pytest.approx(by_density(first) - by_density(second))
    np.testing.assert_allclose(ours(first)[1], optimize.approx_fprime(first, by_density), atol=1e-4)


@pytest.mark.parametrize("seed", range(3))
def test_means_variances_and_weights_are_those_of_scikit_learn(seed, monkeypatch):
    monkeypatch.setattr(likelihood, "PRIOR_SD", 1e6)
    X, y = wavy(seed)
    ours = MultiViewProcess([NamedFeatures("x", X, BOTH)], np.arange(60), y[:60], extra_noise=0)
    linear, gaussian = ours.kernels[0].kernels

    # A very wide prior stands in for the flat one of the intercept.
    kernel = (
        ConstantKernel(1 / linear.variance, "fixed") * ConstantKernel(0.5) * DotProduct(1e-9, "fixed")
        + ConstantKernel(1 / gaussian.variance, "fixed")
        * ConstantKernel(0.5)
        * RBF((gaussian.width / 2) ** 0.5, "fixed")
        + WhiteKernel(0.3)
        + ConstantKernel(1e5, "fixed")
    )
    peer = GaussianProcessRegressor(kernel, normalize_y=True).fit(X[:60], y[:60, 0])
    mean, deviation = peer.predict(X[60:], return_std=True)

    np.testing.assert_allclose([*ours.kernel_weights[0], ours.noise_variance], np.exp(peer.kernel_.theta), rtol=0.01)
    np.testing.assert_allclose(ours.predict([X[60:]])[:, 0], mean, atol=2e-3)
    np.testing.assert_allclose(ours.variance([X[60:]])[:, 0], deviation**2, rtol=0.01)


def test_a_linear_kernel_gives_ridge_regression_even_far_from_the_origin():
    X, y = wavy(0)
    ours = MultiViewProcess([NamedFeatures("x", X + 1e7)], np.arange(30), y[:30])
    penalty = ours.noise_variance / ours.kernel_weights[0][0] * X.var(axis=0).sum()
    np.testing.assert_allclose(
        ours.predict([X + 1e7])[:, 0], Ridge(penalty).fit(X[:30], y[:30, 0]).predict(X), atol=1e-6
    )


def test_leave_one_out_equals_fitting_without_each_row(monkeypatch):
    monkeypatch.setattr(process, "weigh_kernels", lambda *_: (np.array([0.3, 0.5, 0.2]), 0.1))
    X, y = wavy(1, 20)
    labels = np.hstack([y, X[:, :1] ** 2])
    feature_sets = [NamedFeatures("x", X, BOTH), NamedFeatures("signs", sparse.csr_array(X > 0), ("tanimoto",))]

    left_out = MultiViewProcess(feature_sets, np.arange(20), labels).left_out
    for row in range(20):
        others = np.delete(np.arange(20), row)
        refitted = MultiViewProcess(feature_sets, others, labels[others])
        np.testing.assert_allclose(left_out[[row]], refitted.predict([each.rows[[row]] for each in feature_sets]))


@pytest.mark.parametrize("seed", range(3))
def test_the_labels_find_the_feature_set_that_matters(seed):
    X, y = wavy(seed)
    noise = np.random.default_rng(seed + 10).normal(size=(80, 3))
    feature_sets = [
        NamedFeatures("noise", noise, BOTH),
        NamedFeatures("x", X, BOTH),
        NamedFeatures("flat", 0 * X, BOTH),
    ]
    weights = MultiViewProcess(feature_sets, np.arange(60), y[:60]).weights
    assert weights["x"] > 0.9
    assert weights["flat"] == 0


def test_more_columns_than_rows_change_no_weight():
    X, y = wavy(0, 10)
    kernels = np.array(kernel_matrices(X, BOTH))
    standardised = stats.zscore(y)
    narrow, wide = (likelihood.weigh_kernels(kernels, np.tile(standardised, n), 1)[0] for n in (1, 30))
    np.testing.assert_allclose(wide, narrow, rtol=1e-5)


def test_memory_grows_with_the_rows_and_batches_change_nothing(monkeypatch):
    X, y = wavy(0, 30_000)  # A whole kernel would take 7 GB.
    tracemalloc.start()
    model = MultiViewProcess([NamedFeatures("x", X, BOTH)], np.arange(30), y[:30])
    predictions, variances = model.predict([X]), model.variance([X])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 10 * 8 * len(X) * 30

    monkeypatch.setattr(process, "BATCH_CELLS", 200)
    np.testing.assert_allclose(model.predict([X[:50]]), predictions[:50])
    np.testing.assert_allclose(model.variance([X[:50]]), variances[:50])


def test_the_softmax_recovers_the_temperature_that_made_the_labels():
    rng = np.random.default_rng(0)
    estimates = rng.random((3000, 3))
    labels = np.eye(3)[(8 * estimates + rng.gumbel(size=estimates.shape)).argmax(axis=1)]
    assert Softmax(estimates, labels).inverse_temperature == pytest.approx(8, rel=0.15)
