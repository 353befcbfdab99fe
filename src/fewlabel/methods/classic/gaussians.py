"""A mixture of Gaussians with a conjugate prior: its M-step and densities, for point and variational estimates."""

from typing import Literal

import numpy as np
from scipy.linalg import cholesky
from scipy.linalg.blas import dtrmm
from scipy.linalg.lapack import dtrtri
from scipy.special import digamma, gammaln

CovarianceType = Literal["full", "tied", "diag", "spherical"]
Estimate = Literal["ml", "map", "bayes"]

# The prior of maximum likelihood, in rows: just enough to keep a covariance invertible.
NEGLIGIBLE = 1e-6


class Gaussians:
    """Components with `weights`, `means` and `covariances`, for standardised rows.

    The prior is worth α rows for each weight, κ rows at 0 for each mean, and ν rows for each covariance: of unit
    variance, or spread as the matrix `target`. All estimates share the M-step. The variational one reads its results
    as the centres of Dirichlet and normal–Wishart posteriors, whose spread adds terms that depend on the counts alone
    (Bishop 2006, section 10.2).
    """

    def __init__(
        self, covariance_type: CovarianceType, estimate: Estimate, n_columns: int, target: np.ndarray | None = None
    ) -> None:
        self.covariance_type, self.estimate, self.d = covariance_type, estimate, n_columns
        self.is_matrix = covariance_type in ("full", "tied")
        self.target = target
        proper = (1.0, 0.01, (n_columns if self.is_matrix else 1) + 2.0)
        self.alpha, self.kappa, self.nu = (NEGLIGIBLE,) * 3 if estimate == "ml" else proper

    def update(self, rows: np.ndarray, counts: np.ndarray) -> float:
        """The M-step. Returns the log prior up to a constant, or minus the posterior's divergence from the prior."""
        n = counts.sum(axis=0)
        self.weights = (n + self.alpha) / (n + self.alpha).sum()
        self.means = counts.T @ rows / (n + self.kappa)[:, None]
        nu = self.nu + (n.sum(keepdims=True) if self.covariance_type == "tied" else n)
        scatters = self._scatters(rows, counts)
        if self.is_matrix:
            target = np.eye(rows.shape[1]) if self.target is None else self.target
            self.covariances = (scatters + self.nu * target) / nu[:, None, None]
            self.whiteners = np.array([dtrtri(cholesky(own, lower=True), lower=1)[0] for own in self.covariances])
            log_dets = -2 * np.log(self.whiteners.diagonal(axis1=1, axis2=2)).sum(axis=1)
        else:
            self.covariances = (scatters + self.nu) / nu[:, None]
            self.whiteners = self.covariances**-0.5
            log_dets = np.log(self.covariances).sum(axis=1)
        self.offsets = -(log_dets + self.d * np.log(2 * np.pi)) / 2
        traces = np.vdot(self.whiteners, self.whiteners if self.target is None else self.whiteners @ self.target)
        penalty = self.nu * (log_dets.sum() + traces)
        penalty += self.kappa * self._distances(np.zeros_like(rows[:1])).sum()
        if self.estimate == "bayes":
            return -penalty / 2 - self._spread_posteriors(n, nu)
        self.offsets = self.offsets + np.log(self.weights)
        return -penalty / 2 + self.alpha * np.log(self.weights).sum()

    def log_joint(self, rows: np.ndarray) -> np.ndarray:
        """log p(row, component), or its mean under the variational posterior."""
        return self.offsets - self._distances(rows) / 2

    def _scatters(self, rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
        """Sums of squares about the means, with the κ rows at 0."""
        if self.covariance_type == "tied":
            weighted = rows * np.sqrt(counts.sum(axis=1))[:, None]
            return (weighted.T @ weighted - self.means.T * (counts.sum(axis=0) + self.kappa) @ self.means)[None]
        scatters = []
        for own, mean in zip(counts.T, self.means, strict=True):
            held = own > 1e-16
            gaps = np.vstack([rows[held] - mean, mean]) * np.sqrt(np.append(own[held], self.kappa))[:, None]
            scatters.append(gaps.T @ gaps if self.is_matrix else np.einsum("ij,ij->j", gaps, gaps))
        if self.covariance_type == "spherical":
            return np.mean(scatters, axis=1, keepdims=True).repeat(self.d, axis=1)
        return np.array(scatters)

    def _distances(self, rows: np.ndarray) -> np.ndarray:
        """Squared Mahalanobis distances, as rows × components."""
        distances = np.empty((len(rows), len(self.means)))
        for k, mean in enumerate(self.means):
            if k < len(self.whiteners):  # A tied covariance whitens the rows once.
                whitener = self.whiteners[k]
                white = dtrmm(1, whitener, rows.T, lower=1).T if self.is_matrix else rows * whitener
            gaps = white - (whitener @ mean if self.is_matrix else whitener * mean)
            distances[:, k] = np.einsum("ij,ij->i", gaps, gaps)
        return distances

    def _spread_posteriors(self, n: np.ndarray, nu: np.ndarray) -> float:
        """Add the variational terms to `offsets`, and return the part of the divergence that the counts decide."""
        alpha, kappa, d = self.alpha + n, self.kappa + n, self.d
        log_weights = digamma(alpha) - digamma(alpha.sum())
        divergence = gammaln(alpha.sum()) - gammaln(self.alpha * len(n)) - np.sum(gammaln(alpha) - gammaln(self.alpha))
        divergence += n @ log_weights + d / 2 * np.sum(self.kappa / kappa - 1 + np.log(kappa / self.kappa))
        # A precision is one Wishart of size d, or d of size 1, or one of size 1 that each row informs d times.
        size, copies, pace = {"diag": (1, d, 1), "spherical": (1, 1, d)}.get(self.covariance_type, (d, 1, 1))
        prior, posterior = pace * self.nu, pace * nu[:, None]
        halves, prior_halves = (posterior - np.arange(size)) / 2, (prior - np.arange(size)) / 2
        wishart = prior / 2 * np.log(posterior / prior) - posterior / 2 + gammaln(prior_halves) - gammaln(halves)
        divergence += copies * np.sum(wishart + (posterior - prior) / 2 * digamma(halves))
        log_det_shift = d * np.mean(digamma(halves) - np.log(posterior / 2), axis=1)
        self.offsets = self.offsets + log_weights + log_det_shift / 2 - d / (2 * kappa)
        return divergence


class SubspaceGaussians:
    """`inner` Gaussians with a tied covariance, fitted in the span of the training rows, which has this `basis`.

    Outside that span all have the same mean and variance, so the posteriors are those of a fit in all columns.
    """

    def __init__(self, inner: Gaussians, basis: np.ndarray, total_weight: float) -> None:
        self.inner, self.basis, self.outer_variance = inner, basis, inner.nu / (inner.nu + total_weight)
        self.weights, self.means = inner.weights, inner.means @ basis.T

    @property
    def covariances(self) -> np.ndarray:
        """The one matrix of columns × columns."""
        excess = self.inner.covariances - self.outer_variance * np.eye(self.basis.shape[1])
        return self.basis @ excess @ self.basis.T + self.outer_variance * np.eye(len(self.basis))

    def log_joint(self, rows: np.ndarray) -> np.ndarray:
        """As that of `Gaussians`, but for a term that all components share."""
        return self.inner.log_joint(rows @ self.basis)
