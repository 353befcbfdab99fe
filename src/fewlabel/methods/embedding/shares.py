"""The share of each class among all rows, and soft labels that keep to it."""

import numpy as np
from scipy.optimize import nnls
from scipy.special import gammaln, softmax

CONCENTRATIONS = 2.0 ** np.arange(-1, 8)
# With this many labels a class, the counts and the class means weigh the same.
EVEN_LABELS = 4
N_SCALINGS = 15


def class_shares(centred: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """From the one-hot `labels` of some rows, which are `centred` on the mean of all rows.

    Counts mislead where labels were picked, say ten a class. The class means do not, but take more labels.
    """
    counts = labels.sum(axis=0)
    trust = counts.mean() ** 2 / (counts.mean() ** 2 + EVEN_LABELS**2)
    return trust * _from_means(labels.T @ centred / counts[:, None]) + (1 - trust) * _from_counts(counts)


def _from_counts(counts: np.ndarray) -> np.ndarray:
    """The posterior mean under a symmetric Dirichlet prior whose concentration is unknown too."""
    totals, smoothed = len(counts) * CONCENTRATIONS, counts[:, None] + CONCENTRATIONS
    likelihoods = (
        gammaln(totals) - gammaln(totals + counts.sum()) + (gammaln(smoothed) - gammaln(CONCENTRATIONS)).sum(0)
    )
    return smoothed / smoothed.sum(axis=0) @ softmax(likelihoods)


def _from_means(means: np.ndarray) -> np.ndarray:
    """The shares whose mixture of the class means lies nearest the origin, which is the mean of all rows."""
    return nearest_mixture(means @ means.T + 1e-6 * np.eye(len(means)))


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
        factors = (shares * len(probabilities) / (1 / (probabilities @ factors) @ probabilities + 1e-300)) ** firmness
    return factors
