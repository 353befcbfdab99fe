"""Kernel ridge regression that tunes itself: leave-one-out errors have a closed form."""

from collections.abc import Iterable

import numpy as np

PENALTIES = np.logspace(-3, 1.5, 10)
# Each is γ times the mean squared distance between training rows.
SHARPNESS = (0.1, 0.5, 2.0)


class KernelRidge:
    """f(x) = ȳ + k(x)·(K + λI)⁻¹(y − ȳ), with the kernel and the λ of the least leave-one-out error.

    Each of `kernels` is rows × rows, and is centred and scaled to a mean variance of 1. `chosen` is the position of
    the best. Calling takes that kernel between new rows and the training rows.
    """

    def __init__(self, kernels: Iterable[np.ndarray], labels: np.ndarray) -> None:
        n, self.mean = len(labels), labels.mean(axis=0)
        centred = labels - self.mean
        # Errors depend on the labels only through their inner products, so wide labels can be made square.
        compact = np.transpose(np.linalg.qr(centred.T, mode="r")) if labels.shape[1] > n else centred
        self.chosen, self.centre, self.coefficients, self.error = 0, np.zeros(n), np.zeros_like(centred), np.inf
        for index, kernel in enumerate(kernels):
            centre = kernel.mean(axis=0)
            gram = kernel - centre - kernel.mean(axis=1, keepdims=True) + centre.mean()
            scale = np.trace(gram) / n
            if scale <= 1e-12 * np.abs(kernel).max():
                continue
            spectrum, vectors = np.linalg.eigh((gram + gram.T) / (2 * scale))
            inverses = 1 / (np.maximum(spectrum, 0) + PENALTIES[:, None])
            # The intercept is not penalised, which takes the constant direction out of the inverse.
            diagonals = inverses @ (vectors**2).T - 1 / (n * PENALTIES[:, None])
            projected = vectors.T @ compact
            residuals = vectors @ (inverses[:, :, None] * projected) / diagonals[:, :, None]
            errors = np.square(residuals).sum(axis=(1, 2))
            # Rounding must not decide between penalties that tie.
            best = np.flatnonzero(errors <= errors.min() * (1 + 1e-6))[0]
            if errors[best] < self.error * (1 - 1e-6):
                coefficients = vectors @ (inverses[best, :, None] * (vectors.T @ centred)) / scale
                self.chosen, self.centre, self.error = index, centre, errors[best]
                self.coefficients = coefficients - coefficients.mean(axis=0)

    def __call__(self, kernel: np.ndarray) -> np.ndarray:
        """Predict from a new rows × training rows kernel."""
        return self.mean + (kernel - self.centre) @ self.coefficients


class GaussianRidge:
    """`KernelRidge` with exp(−γ‖a − b‖²), where γ is tuned too."""

    def __init__(self, points: np.ndarray, labels: np.ndarray) -> None:
        self.centre = points.mean(axis=0)
        self.points = points - self.centre
        distances = self._distances(points)
        typical = distances.mean()
        self.gammas = np.array(SHARPNESS) / (typical if typical > 1e-12 else np.inf)
        self.ridge = KernelRidge((np.exp(-gamma * distances) for gamma in self.gammas), labels)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """Predict new points."""
        return self.ridge(np.exp(-self.gammas[self.ridge.chosen] * self._distances(points)))

    def _distances(self, points: np.ndarray) -> np.ndarray:
        points = points - self.centre
        return np.square(points).sum(axis=1)[:, None] + np.square(self.points).sum(axis=1) - 2 * points @ self.points.T
