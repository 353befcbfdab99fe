"""A Gaussian process whose kernel is a weighted sum over several feature sets (Rasmussen and Williams, 2006).

With k = Σ w_k·k_k, the precision P of `likelihood`, and the labels' weighted mean b, a row x gets b + k(x)·P·y.
Leaving out the labelled row i changes its prediction to y_i − (P·y)_i / P_ii.

Only kernels between some rows and the labelled ones are formed, so no step grows with the square of all rows.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from fewlabel.core.errors import NotApplicable
from fewlabel.core.typing import Matrix
from fewlabel.methods.multiview.kernels import FittedKernels, NamedFeatures, inner_products, self_products, spaced
from fewlabel.methods.multiview.likelihood import invert, weigh_kernels

# The covariance of the labelled rows is inverted. At this size that takes several seconds and about 1 GB.
MAX_LABELS = 5000
# The labelled rows that choose the weights. Each step of that search inverts their covariance.
MAX_WEIGHING_LABELS = 500
# The likelihood trusts the kernels to be right. Predictions are safer with this share of the weights as further noise.
# More would blur targets that have hardly any noise.
EXTRA_NOISE = 0.01
# The cells of a kernel, or of dense rows, that one step holds at once.
BATCH_CELLS = 2**21


def check_label_limit(n_labeled: int) -> None:
    """Refuse more labelled rows than the process can take."""
    if n_labeled > MAX_LABELS:
        raise NotApplicable(
            f"there are {n_labeled:,} labelled rows, and a Gaussian process takes at most {MAX_LABELS:,}; "
            "use a forest or an automatic learner"
        )


class MultiViewProcess:
    """Gaussian process regression of the columns of `labels`, which share one set of weights.

    The `feature_sets` describe all rows. `labeled` holds the positions of the rows that have `labels`, which are
    labelled rows × columns without gaps. The columns count as `n_outputs` independent ones, by default all of them.

    `weights` gives each feature set's share of the explained variance, by name, and `noise` the share of the labels'
    variance that none explains. `left_out` holds the labelled rows' leave-one-out predictions, under those weights.
    """

    def __init__(
        self,
        feature_sets: Sequence[NamedFeatures],
        labeled: np.ndarray,
        labels: np.ndarray,
        n_outputs: float | None = None,
        extra_noise: float = EXTRA_NOISE,
    ) -> None:
        check_label_limit(len(labeled))
        self.kernels = [FittedKernels(features) for features in feature_sets]
        self.points = self._prepared([features.rows for features in feature_sets], labeled)

        self.spreads = np.where(np.ptp(labels, axis=0) > 0, labels.std(axis=0), 0)
        varies = self.spreads > 0
        standardised = (labels - labels.mean(axis=0))[:, varies] / self.spreads[varies]
        weights, noise = self._weigh(standardised, varies.sum() if n_outputs is None else n_outputs)
        self.kernel_weights = np.split(weights, np.cumsum([len(fitted.kernels) for fitted in self.kernels])[:-1])
        self.noise_variance = noise + extra_noise * weights.sum()

        self.noise = noise / (noise + weights.sum())
        self.weights = {
            fitted.name: float(part.sum() / weights.sum()) if len(part) else 0.0
            for fitted, part in zip(self.kernels, self.kernel_weights, strict=True)
        }
        self._solve(labels)

    def _weigh(self, standardised: np.ndarray, n_outputs: float) -> tuple[np.ndarray, float]:
        """The weight of each kernel of each feature set in turn, and the noise."""
        sample = spaced(len(standardised), MAX_WEIGHING_LABELS)
        kernels = []
        for fitted, points in zip(self.kernels, self.points, strict=True):
            products = inner_products(points[sample], points[sample])
            kernels += [kernel(products) for kernel in fitted.kernels]
        stacked = np.reshape(kernels, (len(kernels), len(sample), len(sample)))
        return weigh_kernels(stacked, standardised[sample], n_outputs)

    def _solve(self, labels: np.ndarray) -> None:
        n_labeled = len(labels)
        covariance = np.empty((n_labeled, n_labeled))
        for batch in self._batches(n_labeled):
            covariance[batch] = self._covariance([points[batch] for points in self.points])
        covariance.flat[:: n_labeled + 1] += self.noise_variance

        self.inverse = invert(covariance)
        mean = labels.mean(axis=0)
        self.coefficients = self.inverse.precision @ (labels - mean)
        self.intercept = mean + self.inverse.row_sums @ (labels - mean) / self.inverse.row_sums.sum()

        self.left_out = labels.astype(float)
        if n_labeled > 1:
            self.left_out -= self.coefficients / self.inverse.precision.diagonal()[:, None]

    def predict(self, rows: Sequence[Matrix]) -> np.ndarray:
        """The posterior mean, as rows × columns. `rows` has the rows to predict in each feature set, in their order."""
        predictions = np.empty((rows[0].shape[0], len(self.intercept)))
        for batch in self._batches(len(predictions)):
            predictions[batch] = self.intercept + self._covariance(self._prepared(rows, batch)) @ self.coefficients
        return predictions

    def variance(self, rows: Sequence[Matrix]) -> np.ndarray:
        """The variance of a new label of each row, noise included, as rows × columns."""
        return np.outer(self.signal_variance(rows) + self.noise_variance, self.spreads**2)

    def signal_variance(self, rows: Sequence[Matrix]) -> np.ndarray:
        """The posterior variance of each row without the noise, for labels whose variance is 1."""
        row_sums = self.inverse.row_sums
        variances = np.empty(rows[0].shape[0])
        for batch in self._batches(len(variances)):
            points = self._prepared(rows, batch)
            covariance = self._covariance(points)
            explained = np.einsum("ij,ij->i", covariance @ self.inverse.precision, covariance)
            of_intercept = (1 - 2 * covariance @ row_sums) / row_sums.sum()
            variances[batch] = self._prior_variance(points) - explained + of_intercept
        return np.maximum(variances, 0)

    def _covariance(self, rows: Sequence[Matrix]) -> np.ndarray:
        """The weighted kernel between prepared `rows` and the labelled ones."""
        covariance = np.zeros((rows[0].shape[0], self.points[0].shape[0]))
        for fitted, weights, left, right in zip(self.kernels, self.kernel_weights, rows, self.points, strict=True):
            products = inner_products(left, right)
            for weight, kernel in zip(weights, fitted.kernels, strict=True):
                covariance += weight * kernel(products)
        return covariance

    def _prior_variance(self, rows: Sequence[Matrix]) -> np.ndarray:
        """The weighted kernel of each prepared row with itself."""
        variances = np.zeros(rows[0].shape[0])
        for fitted, weights, points in zip(self.kernels, self.kernel_weights, rows, strict=True):
            products = self_products(points)
            for weight, kernel in zip(weights, fitted.kernels, strict=True):
                variances += weight * kernel(products)
        return variances

    def _prepared(self, rows: Sequence[Matrix], chosen: np.ndarray | slice) -> list[Matrix]:
        return [fitted.prepared(matrix[chosen]) for fitted, matrix in zip(self.kernels, rows, strict=True)]

    def _batches(self, n_rows: int) -> Iterator[slice]:
        dense_widths = [points.shape[1] for points in self.points if isinstance(points, np.ndarray)]
        size = BATCH_CELLS // max(self.points[0].shape[0], sum(dense_widths)) + 1
        return (slice(start, start + size) for start in range(0, n_rows, size))
