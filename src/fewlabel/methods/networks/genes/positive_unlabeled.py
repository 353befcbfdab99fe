"""An ensemble of logistic regressions that learns from positive and unlabelled rows.

    f(x) = g(x) / (mean of g over the positives)

Each classifier separates the positives from as many unlabelled rows, drawn with replacement. g(x) is the mean output of
the classifiers that drew x; for a positive, or a row that none drew, it is the mean output of all. The division is
Elkan and Noto's correction (2008), and the ensemble is GENERE's (Ceci, Pio, Kuzmanovski and Džeroski, 2015).
"""

import math

import numpy as np

# Classifiers are fitted many at a time. This bounds the cells of the arrays that one batch works on.
_BATCH_CELLS = 300_000
_MAX_NEWTON_STEPS = 50
# A long step can overshoot, so no weight moves further than this at once.
_MAX_STEP_LENGTH = 4
# Convergence is quadratic, so after a step this short the remaining error is of the order of 1e-4.
_STEP_TOLERANCE = 1e-2
# Next to no penalty, but enough to keep the Hessian invertible.
_INTERCEPT_PENALTY = 1e-10


def ensemble_size(n_positive: int, n_unlabeled: int, coverage: float) -> int:
    """Return the number of classifiers whose samples are expected to cover a share γ of the unlabelled rows U.

    For samples of n rows, it is W = ⌈ln(1 − γ) / (n · ln(1 − 1/|U|))⌉.

    >>> ensemble_size(50, 9850, 0.99)
    908
    """
    return math.ceil(math.log1p(-coverage) / (n_positive * math.log1p(-1 / max(n_unlabeled, 2))))


def positive_unlabeled_scores(
    X: np.ndarray, is_positive: np.ndarray, n_estimators: int, rng: np.random.RandomState
) -> np.ndarray:
    """Fit the ensemble, and return f(x) for each row of `X`. It may exceed 1."""
    # The unlabelled rows come first, so that a sample is a draw of positions below their number.
    order = np.argsort(is_positive, kind="stable")
    X = _with_intercept(X).take(order, axis=0)
    weights, output_sums, n_outputs = _fit_ensemble(X, is_positive.sum(), n_estimators, rng)

    g = np.empty(len(X))
    g[order] = output_sums / np.maximum(n_outputs, 1)

    never_drawn = np.flatnonzero(n_outputs == 0)
    n_batches = math.ceil(len(never_drawn) * n_estimators / _BATCH_CELLS)
    for rows in np.array_split(never_drawn, n_batches):
        g[order[rows]] = _sigmoid(X[rows] @ weights.T).mean(axis=1)
    return g / g[is_positive].mean()


def _with_intercept(X: np.ndarray) -> np.ndarray:
    """Return `X` in single precision, with a last column of ones."""
    extended = np.ones((len(X), X.shape[1] + 1), np.float32)
    extended[:, :-1] = X
    return extended


def _fit_ensemble(
    X: np.ndarray, n_positive: int, n_estimators: int, rng: np.random.RandomState
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fit classifiers of the last `n_positive` rows of `X` against samples of the other rows.

    Return the weights (classifiers × features), and for each row the sum and the number of the outputs of the
    classifiers that drew it.
    """
    positives = X[-n_positive:]
    n_unlabeled = len(X) - n_positive
    batch_size = max(1, _BATCH_CELLS // positives.size)

    def draw_samples(n_samples: int) -> np.ndarray:
        return np.sort(rng.randint(n_unlabeled, size=(n_samples, n_positive), dtype=np.uint32))

    # The classifiers differ little, so the weights of a trial fit are a good start for all.
    start = fit_logistic(positives, X[draw_samples(1)], np.zeros_like(X[0]))[0]

    batches = []
    output_sums = np.zeros(len(X), np.float32)
    n_outputs = np.zeros(len(X), np.float32)
    for n_fitted in range(0, n_estimators, batch_size):
        samples = draw_samples(min(batch_size, n_estimators - n_fitted))
        negatives = X.take(samples, axis=0)
        weights = fit_logistic(positives, negatives, start)
        batches.append(weights)

        # A classifier that drew a row twice counts once for it. Samples are sorted, so repeats are neighbours.
        is_first_draw = np.ones(samples.shape, bool)
        is_first_draw[:, 1:] = samples[:, 1:] != samples[:, :-1]
        rows = samples[is_first_draw].astype(np.intp)
        outputs = _sigmoid(negatives @ weights[:, :, None])[:, :, 0]
        np.add.at(output_sums, rows, outputs[is_first_draw])
        np.add.at(n_outputs, rows, np.float32(1))
    return np.vstack(batches), output_sums, n_outputs


def fit_logistic(positives: np.ndarray, negatives: np.ndarray, start: np.ndarray) -> np.ndarray:
    """Fit W logistic regressions at once, and return their weights (W × d).

    Each separates `positives` (n × d) from one of the W samples in `negatives` (W × n × d). From the weights `start`,
    Newton's method minimises the log loss plus ½‖w‖². The last column is the intercept's, and has no penalty.
    """
    penalty = np.append(np.ones(len(start) - 1), _INTERCEPT_PENALTY)
    positive_columns = np.ascontiguousarray(positives.mT)
    negative_columns = np.ascontiguousarray(negatives.mT)

    w = np.tile(start, (len(negatives), 1))
    for _ in range(_MAX_NEWTON_STEPS):
        gradient = (penalty * w)[:, :, None]
        hessian = np.diag(penalty)
        for columns, label in (positive_columns, 1), (negative_columns, 0):
            p = _sigmoid(w[:, None] @ columns)
            gradient = gradient + columns @ (p - label).mT
            hessian = hessian + (columns * (p * (1 - p))) @ columns.mT

        step = np.linalg.solve(hessian, gradient)[:, :, 0]
        step_length = np.abs(step).max(axis=1, keepdims=True)
        w -= step / np.maximum(step_length / _MAX_STEP_LENGTH, 1)
        if step_length.max() < _STEP_TOLERANCE:
            break
    return w


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    """The logistic function. In single precision, it is several times quicker than SciPy's `expit`."""
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-logits))
