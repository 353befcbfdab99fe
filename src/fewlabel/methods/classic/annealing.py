"""The objective of the semi-supervised SVM, and its minimisation by annealed descent."""

from typing import Any

import numpy as np
from scipy.optimize import minimize

from fewlabel.methods.classic.em import normalise

# Each stage's share of λ₂, and the half-width over which the corners of the losses are rounded.
STAGES = ((0, 0.5), (0.1, 1), (0.3, 1), (1, 1), (1, 0.3), (1, 0.05), (1, 0.005))
MAX_STEPS = 60
SOFTNESS = 0.3  # The temperature at which a row's class is chosen, as a share of the half-width.


class Objective:
    """The objective over linear functions of `features`, summed over the machines: the columns of `signs`."""

    def __init__(self, features: Any, labeled: np.ndarray, signs: np.ndarray, lambda1: float, lambda2: float) -> None:
        self.labeled, self.others, self.signs = features[labeled], features[~labeled], signs
        self.lambda1, self.lambda2 = lambda1, lambda2
        # With the origin at the unlabelled rows' centre, their mean output is b, so balance just fixes b.
        self.centre = (features if labeled.all() else self.others).mean(axis=0)

    def anneal(self, mean_output: np.ndarray | None) -> tuple[np.ndarray, np.ndarray, float]:
        """Return h, the intercept at the features' own origin, and the objective there."""
        supervised = not (self.lambda2 and self.others.shape[0])
        point = np.zeros((len(self.centre) + 1, self.signs.shape[1]))
        fixed = mean_output is not None and not supervised
        if fixed:
            point[-1] = mean_output
        for share, width in STAGES:
            if supervised and width == 1:
                continue
            settings = (0 if supervised else share * self.lambda2, width, fixed)
            options = {"maxiter": MAX_STEPS, "ftol": 1e-4 * width}
            found = minimize(self._evaluate, point.ravel(), settings, "L-BFGS-B", jac=True, options=options)
            point = found.x.reshape(point.shape)
        h, b = point[:-1], point[-1]
        return h, b - self.centre @ h, self._evaluate(point, self.lambda2, 1e-12, fixed)[0]

    def _evaluate(self, point: np.ndarray, lambda2: float, width: float, fixed: bool) -> tuple[float, np.ndarray]:
        """The value and gradient, with the corners rounded."""
        point = point.reshape(-1, self.signs.shape[1])
        h, intercept = point[:-1], point[-1] - self.centre @ point[:-1]
        loss, slopes = _ramp(1 - self.signs * (self.labeled @ h + intercept), width)
        slopes *= -self.signs
        value, by_h, by_b = loss.sum() + self.lambda1 * np.vdot(h, h), self.labeled.T @ slopes, slopes.sum(axis=0)
        if lambda2:
            f = self.others @ h + intercept
            total, slopes = _hat_loss(f, width) if f.shape[1] == 1 else _best_class_loss(f, width)
            slopes *= lambda2
            value, by_h, by_b = value + lambda2 * total, by_h + self.others.T @ slopes, by_b + slopes.sum(axis=0)
        by_h += 2 * self.lambda1 * h - np.outer(self.centre, by_b)
        return value, np.vstack([by_h, 0 * by_b if fixed else by_b]).ravel()


def _hat_loss(f: np.ndarray, width: float) -> tuple[float, np.ndarray]:
    """Σ (1 − |f|)₊, which is a sum of three ramps, and its slopes."""
    (a, left), (b, middle), (c, right) = (_ramp(f + shift, width) for shift in (1, 0, -1))
    return np.sum(a - 2 * b + c), left - 2 * middle + right


def _best_class_loss(f: np.ndarray, width: float) -> tuple[float, np.ndarray]:
    """Each row's hinge losses under the one class that suits it best, by a soft minimum, and their slopes.

    Machine by machine, the cheapest answer to a rare class is that no row has it.
    """
    (against, rise), (own, fall) = _ramp(1 + f, width), _ramp(1 - f, width)
    shares, softest = normalise((against - own) / (SOFTNESS * width))
    return against.sum() - SOFTNESS * width * softest.sum(), rise - shares * (rise + fall)


def _ramp(t: np.ndarray, width: float) -> tuple[np.ndarray, np.ndarray]:
    """(t)₊ with a parabola in place of the corner from −width to width, and the slope at each t."""
    slopes = np.clip(0.5 + t / (2 * width), 0, 1)
    return slopes * (t + width - width * slopes), slopes
