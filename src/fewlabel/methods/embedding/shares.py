"""The share of each class among all rows, and soft labels that keep to it."""

import numpy as np
from scipy.optimize import nnls
from scipy.special import gammaln, softmax

# The concentrations of the Dirichlet prior on the shares: from very uneven to nearly even.
CONCENTRATIONS = 2.0 ** np.arange(-1, 8)
# With this many labels a class, the counts and the class means weigh the same.
EVEN_LABELS = 4
# The steps of Sinkhorn's scaling, which converges geometrically.
N_SCALINGS = 15
# Keeps the products of the class means positive definite.
JITTER = 1e-6


def class_shares(centred: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Estimate the classes' shares from the one-hot `labels` of some rows, `centred` on the mean of all rows.

    Counts mislead where labels were picked, say ten a class. The class means do not, but take more labels.
    """
    counts = labels.sum(axis=0)
    means = labels.T @ centred / counts[:, None]
    weight_of_means = counts.mean() ** 2 / (counts.mean() ** 2 + EVEN_LABELS**2)
    return weight_of_means * _from_means(means) + (1 - weight_of_means) * _from_counts(counts)


def _from_counts(counts: np.ndarray) -> np.ndarray:
    """Estimate the shares from label counts: the posterior mean under a Dirichlet prior of unknown concentration."""
    totals = len(counts) * CONCENTRATIONS
    smoothed = counts[:, None] + CONCENTRATIONS
    log_likelihoods = gammaln(totals) - gammaln(totals + counts.sum())
    log_likelihoods += (gammaln(smoothed) - gammaln(CONCENTRATIONS)).sum(axis=0)
    return smoothed / smoothed.sum(axis=0) @ softmax(log_likelihoods)


def _from_means(means: np.ndarray) -> np.ndarray:
    """The shares whose mixture of the class means lies nearest the origin, which is the mean of all rows."""
    return nearest_mixture(means @ means.T + JITTER * np.eye(len(means)))


def nearest_mixture(products: np.ndarray) -> np.ndarray:
    """The weights, not negative and summing to 1, that minimise wᵀ·products·w."""
    factor = np.linalg.cholesky(products)
    # The minimum of ½vᵀHv − Σv over v ≥ 0 is a multiple of the wanted one.
    weights = nnls(factor.T, np.linalg.solve(factor, np.ones(len(factor))))[0]
    return weights / weights.sum()


def class_factors(probabilities: np.ndarray, shares: np.ndarray, firmness: float = 1.0) -> np.ndarray:
    """A factor for each class after which the rows' probabilities average to `shares` (Sinkhorn's scaling).

    With a `firmness` below 1 they only move towards them.
    """
    factors = np.ones(len(shares))
    for _ in range(N_SCALINGS):
        row_factors = 1 / (probabilities @ factors)
        totals = row_factors @ probabilities + 1e-300
        factors = (shares * len(probabilities) / totals) ** firmness
    return factors
