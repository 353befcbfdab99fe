"""SAIRUS's last stage, which fuses the outputs of its views into class probabilities.

Throughout, `outputs` is users × classes × views, `labeled` holds the positions of the labelled users, and `y` their
class codes. All classes weigh equally.

A *view* is a feature set with its own model.
"""

import warnings

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.utils.class_weight import compute_sample_weight

from fewlabel.core.typing import Estimator

# The network has so few hidden units that all can die, so the best of several fits counts.
_N_RESTARTS = 3


def fuse_by_weights(outputs: np.ndarray, labeled: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Fit a softmax with one weight for each view, and return all users' class probabilities.

    P(c) ∝ exp(b_c + Σ_v w_v · output_cv), with the w ≥ 0 and b that minimise log loss + ½‖w‖² + ½‖b‖².
    """
    _, n_classes, n_views = outputs.shape
    X = outputs[labeled]
    Y = np.eye(n_classes)[y]
    sample_weight = compute_sample_weight("balanced", y)[:, None]

    def loss_and_gradient(theta: np.ndarray) -> tuple[float, np.ndarray]:
        w, b = np.split(theta, [n_views])
        log_p = log_softmax(X @ w + b, axis=1)
        log_loss = -np.sum(sample_weight * Y * log_p)
        residuals = sample_weight * (np.exp(log_p) - Y)
        gradient = np.append(np.tensordot(residuals, X), residuals.sum(axis=0))
        return theta @ theta / 2 + log_loss, theta + gradient

    bounds = [(0, None)] * n_views + [(None, None)] * n_classes
    theta = minimize(loss_and_gradient, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    w, b = np.split(theta, [n_views])
    return softmax(outputs @ w + b, axis=1)


def fuse_by_network(outputs: np.ndarray, labeled: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """Fit a neural network with one hidden unit more than there are classes, and return all users' probabilities."""
    n_users, n_classes, _ = outputs.shape
    X = outputs.reshape(n_users, -1)
    sample_weight = compute_sample_weight("balanced", y)

    models = []
    for restart in range(_N_RESTARTS):
        model = MLPClassifier([n_classes + 1], solver="lbfgs", alpha=1, random_state=seed + restart)
        fit_quietly(model, X[labeled], y, sample_weight=sample_weight)
        models.append(model)

    best = min(models, key=lambda model: model.loss_)
    return best.predict_proba(X)


def fit_quietly(model: Estimator, X: np.ndarray, y: np.ndarray, **fit_params: np.ndarray) -> None:
    """Fit a model without a warning that it has not converged, for networks whose limit on steps is meant."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(X, y, **fit_params)
