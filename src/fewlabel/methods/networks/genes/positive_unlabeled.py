"""An ensemble of logistic regressions that learns from positive and unlabelled rows, fitted many at a time."""

import math

import numpy as np

_CELLS = 300_000  # Of the arrays that one batch of classifiers works on.


def ensemble_size(n_positive: int, n_unlabeled: int, coverage: float) -> int:
    """W = ⌈ln(1 − γ) / (n · ln(1 − 1/|U|))⌉ samples of size n are expected to cover a share γ of U.

    >>> ensemble_size(50, 9850, 0.99)
    908
    """
    return math.ceil(math.log1p(-coverage) / (n_positive * math.log1p(-1 / max(n_unlabeled, 2))))


def positive_unlabeled_scores(
    X: np.ndarray, is_positive: np.ndarray, n_estimators: int, rng: np.random.RandomState
) -> np.ndarray:
    """f(x) = g(x) / (mean of g over the positives), which is Elkan and Noto's correction. It may exceed 1.

    Each classifier separates the positives from as many unlabelled rows, drawn with replacement. g(x) is the mean
    output of the classifiers that drew x; for a positive, or a row that none drew, it is that of all.
    """
    X = np.concatenate([X, np.ones((len(X), 1))], axis=1, out=np.empty((len(X), X.shape[1] + 1), np.float32))
    order, n = np.argsort(is_positive, kind="stable"), is_positive.sum()
    X = X.take(order, axis=0)
    positives, batch = X[-n:], max(1, _CELLS // X[-n:].size)

    def draw(n_samples: int) -> np.ndarray:
        return np.sort(rng.randint(len(X) - n, size=(n_samples, n), dtype=np.uint32))

    # A row's sum of outputs and their number are one complex number, so that a draw visits memory once.
    tallies, models = np.zeros(len(X), np.complex64), []
    start = fit_logistic(positives, X[draw(1)], np.zeros_like(X[0]))[0]
    for done in range(0, n_estimators, batch):
        drawn = draw(min(batch, n_estimators - done))
        negatives = X.take(drawn, axis=0)
        models.append(fit_logistic(positives, negatives, start))
        says = _sigmoid(negatives @ models[-1][:, :, None])[:, :, 0] + np.complex64(1j)
        says[:, 1:][drawn[:, 1:] == drawn[:, :-1]] = 0  # A classifier that drew a row twice still has one say.
        np.add.at(tallies, drawn.ravel(), says.ravel())
    g = np.empty(len(X))
    g[order] = tallies.real / np.maximum(tallies.imag, 1)
    weights, rest = np.vstack(models), np.flatnonzero(tallies.imag == 0)
    for rows in np.array_split(rest, math.ceil(len(rest) * n_estimators / _CELLS)):
        g[order[rows]] = _sigmoid(X[rows] @ weights.T).mean(axis=1)
    return g / g[is_positive].mean()


def fit_logistic(positives: np.ndarray, negatives: np.ndarray, start: np.ndarray) -> np.ndarray:
    """The weights (W × d) that separate `positives` (n × d) from each of the W samples in `negatives` (W × n × d).

    Newton's method minimises the log loss plus ½‖w‖². The last column is the intercept's, and has no penalty.
    """
    penalty = np.append(np.ones(len(start) - 1), 1e-10)
    positives, negatives = (np.ascontiguousarray(rows.mT) for rows in (positives, negatives))
    w = np.tile(start, (len(negatives), 1))
    for _ in range(50):
        gradient, hessian = (penalty * w)[:, :, None], np.diag(penalty)
        for columns, label in (positives, 1), (negatives, 0):
            p = _sigmoid(w[:, None] @ columns)
            gradient, hessian = gradient + columns @ (p - label).mT, hessian + (columns * (p * (1 - p))) @ columns.mT
        step = np.linalg.solve(hessian, gradient)[:, :, 0]
        length = np.abs(step).max(axis=1, keepdims=True)
        w -= step / np.maximum(length / 4, 1)  # A long step can overshoot.
        if length.max() < 1e-2:  # Convergence is quadratic, so what is left is of the order of 1e-4.
            break
    return w


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    """In single precision, several times quicker than SciPy's expit."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-logits))
