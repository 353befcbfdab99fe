"""The objective of the semi-supervised SVM, and its minimisation by annealed descent.

Over f = h + b it minimises Σ_labelled (1 − y·f(x))₊ + λ₁·‖h‖² + λ₂·Σ_unlabelled (1 − |f(x)|)₊. The losses have corners,
which are rounded so that L-BFGS applies. The stages and the loss for many classes are ours.
"""

import numpy as np
from scipy.optimize import minimize

from fewlabel.core.typing import Matrix
from fewlabel.methods.classic.em import normalise

# Each stage's share of λ₂, and the half-width over which the corners of the losses are rounded.
STAGES = ((0, 0.5), (0.1, 1), (0.3, 1), (1, 1), (1, 0.3), (1, 0.05), (1, 0.005))
# The maximum number of steps of L-BFGS in a stage.
MAX_STEPS = 60
# A stage ends when a step improves the objective by less than this share of it, times the half-width.
TOLERANCE = 1e-4
# The temperature at which a row's class is chosen, as a share of the half-width.
SOFTNESS = 0.3
# At this half-width the rounded losses are the exact ones.
NEGLIGIBLE_WIDTH = 1e-12


class Objective:
    """The objective over linear functions of `features`, summed over the machines.

    A machine separates one class from the rest. `signs` is labelled rows × machines, and holds y as ±1.
    """

    def __init__(
        self, features: Matrix, labeled: np.ndarray, signs: np.ndarray, lambda1: float, lambda2: float
    ) -> None:
        self.labeled_rows = features[labeled]
        self.unlabeled_rows = features[~labeled]
        self.signs = signs
        self.lambda1 = lambda1
        self.lambda2 = lambda2
        # With the origin at the unlabelled rows' centre, their mean output is b, so balance just fixes b.
        self.centre = (features if labeled.all() else self.unlabeled_rows).mean(axis=0)

    def anneal(self, mean_output: np.ndarray | None) -> tuple[np.ndarray, np.ndarray, float]:
        """Minimise in stages, holding the unlabelled rows' mean of f at `mean_output` if that is given.

        Returns h, the intercept at the features' own origin, and the objective there.
        """
        is_supervised = self.lambda2 == 0 or self.unlabeled_rows.shape[0] == 0
        b_is_fixed = mean_output is not None and not is_supervised
        # A column for each machine: h, and b in the last row.
        parameters = np.zeros((len(self.centre) + 1, self.signs.shape[1]))
        if b_is_fixed:
            parameters[-1] = mean_output

        for share, width in STAGES:
            if is_supervised and width == 1:  # These stages only raise λ₂.
                continue
            lambda2 = 0 if is_supervised else share * self.lambda2
            optimum = minimize(
                self._value_and_gradient,
                parameters.ravel(),
                args=(lambda2, width, b_is_fixed),
                method="L-BFGS-B",
                jac=True,
                options={"maxiter": MAX_STEPS, "ftol": TOLERANCE * width},
            )
            parameters = optimum.x.reshape(parameters.shape)

        h = parameters[:-1]
        intercept = parameters[-1] - self.centre @ h
        value, _ = self._value_and_gradient(parameters, self.lambda2, NEGLIGIBLE_WIDTH, b_is_fixed)
        return h, intercept, value

    def _value_and_gradient(
        self, parameters: np.ndarray, lambda2: float, width: float, b_is_fixed: bool
    ) -> tuple[float, np.ndarray]:
        """Compute the objective and its gradient, with the corners rounded over ± `width`."""
        parameters = parameters.reshape(-1, self.signs.shape[1])
        h = parameters[:-1]
        intercept = parameters[-1] - self.centre @ h

        hinge_losses, slopes = _ramp(1 - self.signs * (self.labeled_rows @ h + intercept), width)
        slopes *= -self.signs
        value = hinge_losses.sum() + self.lambda1 * np.vdot(h, h)
        h_gradient = self.labeled_rows.T @ slopes
        b_gradient = slopes.sum(axis=0)

        if lambda2:
            f = self.unlabeled_rows @ h + intercept
            unlabeled_loss, slopes = _hat_loss(f, width) if f.shape[1] == 1 else _best_class_loss(f, width)
            slopes *= lambda2
            value += lambda2 * unlabeled_loss
            h_gradient = h_gradient + self.unlabeled_rows.T @ slopes
            b_gradient += slopes.sum(axis=0)

        # The penalty's part, and that of h through the intercept.
        h_gradient += 2 * self.lambda1 * h - np.outer(self.centre, b_gradient)
        if b_is_fixed:
            b_gradient = np.zeros_like(b_gradient)
        return value, np.vstack([h_gradient, b_gradient]).ravel()


def _hat_loss(f: np.ndarray, width: float) -> tuple[float, np.ndarray]:
    """The hat loss Σ (1 − |f|)₊ = Σ (f + 1)₊ − 2·(f)₊ + (f − 1)₊, and its slopes."""
    left, left_slopes = _ramp(f + 1, width)
    middle, middle_slopes = _ramp(f, width)
    right, right_slopes = _ramp(f - 1, width)
    return np.sum(left - 2 * middle + right), left_slopes - 2 * middle_slopes + right_slopes


def _best_class_loss(f: np.ndarray, width: float) -> tuple[float, np.ndarray]:
    """Each row's hinge losses under the one class that suits it best, by a soft minimum, and their slopes.

    Machine by machine, the cheapest answer to a rare class is that no row has it.
    """
    loss_if_negative, rise = _ramp(1 + f, width)
    loss_if_positive, fall = _ramp(1 - f, width)

    # A row is negative for all machines but one, and picks the one that saves it the most.
    temperature = SOFTNESS * width
    class_shares, log_total = normalise((loss_if_negative - loss_if_positive) / temperature)
    return loss_if_negative.sum() - temperature * log_total.sum(), rise - class_shares * (rise + fall)


def _ramp(t: np.ndarray, width: float) -> tuple[np.ndarray, np.ndarray]:
    """The ramp (t)₊ = max(t, 0), with a parabola in place of the corner from −width to width, and its slopes."""
    slopes = np.clip(0.5 + t / (2 * width), 0, 1)
    return slopes * (t + width - width * slopes), slopes
