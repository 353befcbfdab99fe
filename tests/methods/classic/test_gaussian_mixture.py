from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import gammaln, multigammaln, softmax
from scipy.stats import norm, zscore
from sklearn.datasets import load_wine
from sklearn.mixture import GaussianMixture

from contract import ClassifierContract, keep_first
from fewlabel import GaussianMixtureClassifier, NotApplicable
from fewlabel.methods.classic.gaussians import Gaussians

TYPES = ("full", "tied", "diag", "spherical")
ESTIMATES = ("ml", "map", "bayes")


class TestContract(ClassifierContract):
    estimator = GaussianMixtureClassifier()


def overlapping(n=150, d=3, gap=2.0):
    blob = np.arange(n) % 2
    return np.random.default_rng(0).normal(size=(n, d)) + gap * blob[:, None], blob


@pytest.mark.parametrize(("covariance_type", "estimate", "n_components"), list(product(TYPES, ESTIMATES, (1, 3))))
def test_the_objective_never_falls(covariance_type, estimate, n_components):
    X, grower = load_wine(return_X_y=True)
    model = GaussianMixtureClassifier(
        n_components, covariance_type=covariance_type, estimate=estimate, unlabeled_weight=0.6, n_init=1, tol=1e-7
    ).fit(X, np.where(np.arange(178) % 20, np.nan, grower))
    assert model.objective_[-1] > model.objective_[0]
    assert np.diff(model.objective_).min() > -1e-6


def test_maximum_likelihood_agrees_with_a_direct_search():
    X, blob = overlapping(d=1)
    x = zscore(X[:, 0])

    def loss(p):
        joint = np.array([p[0], 1 - p[0]]) * norm.pdf(x[:, None], p[1:3], p[3:])
        return -np.log(joint[np.arange(20), blob[:20]]).sum() - 0.5 * np.log(joint[20:].sum(axis=1)).sum()

    best = minimize(loss, [0.5, -1, 1, 1, 1], bounds=[(0.1, 0.9), (-2, 2), (-2, 2), (0.3, 2), (0.3, 2)])
    model = GaussianMixtureClassifier(covariance_type="full", estimate="ml", unlabeled_weight=0.5, tol=1e-12)
    model.set_params(max_iter=2000).fit(X, keep_first(blob, 20))
    assert model.objective_[-1] == pytest.approx(-best.fun, abs=1e-4)
    np.testing.assert_allclose(model.mixture_.means[:, 0], best.x[1:3], atol=1e-3)


@pytest.mark.parametrize("covariance_type", TYPES)
def test_with_two_labels_it_finds_the_mixture_of_scikit_learn(covariance_type):
    X, blob = overlapping(gap=3)
    theirs = GaussianMixture(
        2, covariance_type=covariance_type, tol=1e-9, means_init=[[-1] * 3, [1] * 3], random_state=0
    )
    ours = GaussianMixtureClassifier(covariance_type=covariance_type, estimate="ml", tol=1e-9)
    expected = theirs.fit(zscore(X)).predict_proba(zscore(X))
    np.testing.assert_allclose(ours.fit(X, keep_first(blob, 2)).predict_proba(X), expected, atol=0.01)


@pytest.mark.parametrize("covariance_type", ["tied", "diag", "spherical"])
def test_with_all_labels_the_variational_bound_is_the_exact_evidence(covariance_type):
    X, blob = overlapping(21)
    model = GaussianMixtureClassifier(covariance_type=covariance_type, estimate="bayes").fit(X, blob)
    kappa = model.mixture_.kappa
    nu = model.mixture_.nu
    groups = [zscore(X)[blob == c] for c in (0, 1)]
    scatters = [g.T @ g - np.outer(g.sum(axis=0), g.sum(axis=0)) / (len(g) + kappa) for g in groups]

    def wishart(scatter, n, prior):
        p = len(scatter)
        log_det = np.linalg.slogdet(scatter + prior * np.eye(len(scatter)))[1]
        gammas = multigammaln((prior + n) / 2, p) - multigammaln(prior / 2, p)
        return gammas + prior * p / 2 * np.log(prior) - (prior + n) / 2 * log_det - n * p / 2 * np.log(np.pi)

    sized = list(zip(scatters, map(len, groups), strict=True))
    evidence = {
        "tied": wishart(sum(scatters), 21, nu),
        "diag": sum(wishart(np.array([[s]]), n, nu) for scatter, n in sized for s in scatter.diagonal()),
        "spherical": sum(wishart(np.array([[scatter.trace()]]), 3 * n, 3 * nu) for scatter, n in sized),
    }[covariance_type]
    evidence += sum(3 / 2 * np.log(kappa / (kappa + n)) + gammaln(n + 1) for _, n in sized) - gammaln(21 + 2)
    assert model.objective_[-1] == pytest.approx(evidence)


@pytest.mark.parametrize(("covariance_type", "estimate"), list(product(TYPES, ESTIMATES)))
def test_more_columns_than_labels_or_rows(covariance_type, estimate):
    X, blob = overlapping(60, d=80)
    model = GaussianMixtureClassifier(covariance_type=covariance_type, estimate=estimate).fit(X, keep_first(blob, 4))
    assert (model.transduction_ == blob).all()


def test_two_components_a_class_learn_exclusive_or():
    corner = np.arange(200) % 4
    X = np.random.default_rng(0).normal(0, 0.1, (200, 2)) + np.array([[0, 0], [0, 1], [1, 1], [1, 0]])[corner]
    assert GaussianMixtureClassifier(2).fit(X, keep_first(corner % 2, 8)).score(X, corner % 2) == 1


def test_huge_covariances_are_declined():
    with pytest.raises(NotApplicable, match="diag"):
        GaussianMixtureClassifier(covariance_type="full").fit(np.eye(4, 20_000), [0, 1, None, None])


@pytest.mark.parametrize("n_columns", [9, 60])
def test_a_tied_fit_to_tall_or_wide_rows_is_a_fixed_point_of_em_in_all_columns(n_columns):
    X, new = np.split(np.random.default_rng(0).normal(size=(25, n_columns)), [20])
    model = GaussianMixtureClassifier(tol=1e-13).fit(X, keep_first(np.arange(20) % 2, 6))
    rows = model.encoder_.encode(X)
    full = Gaussians("tied", "map", n_columns)
    full.update(rows, model.label_distributions_)
    np.testing.assert_allclose(model.mixture_.means, full.means, atol=1e-4)
    np.testing.assert_allclose(model.mixture_.covariances, full.covariances, atol=1e-4)
    expected = softmax(full.log_joint(model.encoder_.encode(new)), axis=1)
    np.testing.assert_allclose(model.predict_proba(new), expected, atol=1e-4)
