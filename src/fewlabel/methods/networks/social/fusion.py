"""Fuse the outputs of several views. `outputs` is users × classes × views, and all classes weigh equally."""

import warnings
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.utils.class_weight import compute_sample_weight

_RESTARTS = 3


def weighted_sum(outputs: np.ndarray, labeled: np.ndarray, y: np.ndarray) -> np.ndarray:
    """P(c) ∝ exp(b_c + Σ_v w_v · output_cv), with the w ≥ 0 and b that minimise log loss + ½‖w‖² + ½‖b‖²."""
    X, n_views = outputs[labeled], outputs.shape[2]
    truth = np.eye(X.shape[1])[y]
    weights = compute_sample_weight("balanced", y)[:, None]

    def loss_and_gradient(theta: np.ndarray) -> tuple[float, np.ndarray]:
        log_p = log_softmax(X @ theta[:n_views] + theta[n_views:], axis=1)
        residuals = weights * (np.exp(log_p) - truth)
        gradient = np.append(np.tensordot(residuals, X), residuals.sum(axis=0))
        return theta @ theta / 2 - np.sum(weights * truth * log_p), theta + gradient

    bounds = [(0, None)] * n_views + [(None, None)] * X.shape[1]
    theta = minimize(loss_and_gradient, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    return softmax(outputs @ theta[:n_views] + theta[n_views:], axis=1)


def small_network(outputs: np.ndarray, labeled: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """A hidden layer with one unit more than there are classes. So few can all die, hence the restarts."""
    X, weights = outputs.reshape(len(outputs), -1), compute_sample_weight("balanced", y)
    widths = [outputs.shape[1] + 1]
    models = [MLPClassifier(widths, solver="lbfgs", alpha=1, random_state=seed + k) for k in range(_RESTARTS)]
    for model in models:
        fit_briefly(model, X[labeled], y, sample_weight=weights)
    return min(models, key=lambda model: model.loss_).predict_proba(X)


def fit_briefly(model: Any, *data: np.ndarray, **weights: np.ndarray) -> None:
    """Fit a network whose limit on steps is meant, and so deserves no warning."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(*data, **weights)
