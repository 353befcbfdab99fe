"""Five estimates of a cell from the other cells, and what else a blend of them should know about it."""

import numpy as np

from fewlabel.methods.series.baselines import interpolated, spatial_covariance, weighted_means
from fewlabel.methods.series.kriging import Covariance, fit_variances, known_before_and_after, time_kernels
from fewlabel.methods.series.layout import Layout

NAMES = ("inverse distance", "interpolation in time", "kriging", "space-time kriging", "learnt correlations")
# A node's mean and variance lean on those of its neighbours as if they were so many of its own cells.
MEAN_PRIOR, VARIANCE_PRIOR = 3, 10


class Estimates:
    """Fits the covariances to a standardised table. Calling estimates cells from any part of that table.

    The last two estimates krige what is left after a linear trend in the covariates `X`, in units of each node's
    own mean and spread. One correlates nodes by where they lie, and the other by how their series move together too.
    """

    def __init__(self, Z: np.ndarray, layout: Layout, X: np.ndarray) -> None:
        self.X, self.kernels, self.weights = X, layout.kernels, layout.inverse_distances()
        self.in_time, self.spatial = time_kernels(len(Z)), spatial_covariance(Z, layout)
        anomalies = self._anomalies(Z)[0]
        variances = fit_variances(anomalies, self.kernels, self.in_time, -layout.distances)
        self.by_layout = Covariance.of(variances, self.kernels, self.in_time)
        # Correlations fit the cells that they were learnt from too well, so other stretches of time weigh them.
        learning = np.arange(len(Z)) * 8 // len(Z) % 2 == 0
        learnt = _learnt_kernels(anomalies[learning])
        others, likeness = np.where(learning[:, None], np.nan, anomalies), learnt[0] + self.weights
        self.learnt_variances = fit_variances(others, self.kernels + learnt, self.in_time, likeness)

    def __call__(self, Z: np.ndarray, times: np.ndarray, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For cells that are unknown in `Z`: cells × `NAMES`, and cells × descriptions of their surroundings."""
        anomalies, means, spreads = self._anomalies(Z)
        mean, spread = means[times, nodes], spreads[nodes]
        learnt = Covariance.of(self.learnt_variances, self.kernels + _learnt_kernels(anomalies), self.in_time)
        (by_layout, doubt), (by_series, _) = (own.krige(anomalies, times, nodes) for own in (self.by_layout, learnt))
        estimates = np.column_stack([
            weighted_means(Z, self.weights)[times, nodes],
            interpolated(Z)[times, nodes],
            self.spatial.krige(Z, times, nodes)[0],
            mean + spread * by_layout,
            mean + spread * by_series,
        ])  # fmt: skip
        steps = np.array([own[times, nodes] for own in known_before_and_after(Z)])
        steps = np.take_along_axis(steps, np.abs(steps - times).argsort(axis=0), axis=0)
        own_values = np.pad(Z, ((0, 1), (0, 0)), constant_values=np.nan)[steps, nodes]
        departures = np.nan_to_num(own_values - estimates[:, -1])
        surroundings = [doubt * spread, by_series, mean, spread, *np.abs(steps - times), *departures]
        return estimates, np.column_stack([*surroundings, self.X[times, nodes]])

    def _anomalies(self, Z: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """(Z − means) / spreads, with a mean for each cell and a spread for each node."""
        known = ~np.isnan(Z)
        design, counts = self.X[known], known.sum(axis=0)
        trend = self.X @ np.linalg.solve(design.T @ design + np.eye(design.shape[1]), design.T @ Z[known])
        rest, of_nodes = Z - trend, np.zeros(Z.shape[1])
        for _ in range(3):  # A node that was seen mostly in summer is not a warm one.
            of_times = np.nansum(rest - of_nodes, axis=1) / (known.sum(axis=1) + 1)
            of_nodes = np.nansum(rest - of_times[:, None], axis=0) / (counts + 1)
        means = trend + self._pooled(of_nodes * counts, counts, MEAN_PRIOR)
        spreads = np.sqrt(self._pooled(np.nansum((Z - means) ** 2, axis=0) + 0.01, counts, VARIANCE_PRIOR) + 1e-6)
        return (Z - means) / spreads, means, spreads

    def _pooled(self, sums: np.ndarray, counts: np.ndarray, prior: float) -> np.ndarray:
        """Each node's sum / count, drawn towards that of its neighbours, or of all nodes if it has none."""
        weights = self.weights + 1e-9
        return (sums + prior * (sums @ weights) / np.maximum(counts @ weights, 1e-9)) / (counts + prior)


def _learnt_kernels(anomalies: np.ndarray) -> list[np.ndarray]:
    """The correlations between the nodes' series, and their fourth power, which keeps only the closest."""
    series = interpolated(anomalies)
    series -= series.mean(axis=0)
    series /= np.linalg.norm(series, axis=0) + 1e-9
    correlations = series.T @ series
    np.fill_diagonal(correlations, 1)
    return [correlations, correlations**4]
