"""Five estimates of a cell from the other cells, and what else a blend of them should know about it.

The two krigings in space and time work on anomalies, (Z − mean) / spread. The set of estimates is ours.
"""

import numpy as np

from fewlabel.methods.series.baselines import interpolate_in_time, spatial_covariance, weighted_means
from fewlabel.methods.series.kriging import Covariance, fit_variances, known_before_and_after, time_kernels
from fewlabel.methods.series.layout import Layout

NAMES = ("inverse distance", "interpolation in time", "kriging", "space-time kriging", "learnt correlations")
# A node's mean and variance lean on those of its neighbours as if they were this many of its own cells.
MEAN_PRIOR = 3
VARIANCE_PRIOR = 10
# Time is cut into this many stretches. Correlations are learnt on every other one, and weighed on the rest.
N_STRETCHES = 8
# The rounds in which the effects of the times and of the nodes are fitted in turn.
N_BACKFITTING_ROUNDS = 3
# These keep a constant node's spread above 0: one is added to its sum of squares, and the other to its variance.
MIN_SUM_OF_SQUARES = 0.01
MIN_VARIANCE = 1e-6
# Stands in for 0 under a division.
TINY = 1e-9


class Estimates:
    """The five estimators, fitted to a standardised table. A call estimates cells from any part of that table.

    The last two estimates krige what is left after a linear trend in the covariates `X`, in units of each node's
    own mean and spread. One correlates nodes by where they lie, and the other by how their series move together too.
    """

    def __init__(self, Z: np.ndarray, layout: Layout, X: np.ndarray) -> None:
        self.X = X
        self.space_kernels = layout.kernels
        self.time_kernels = time_kernels(len(Z))
        self.weights = layout.inverse_distances()
        self.spatial_covariance = spatial_covariance(Z, layout)

        anomalies, _, _ = self._anomalies(Z)
        variances = fit_variances(anomalies, self.space_kernels, self.time_kernels, -layout.distances)
        self.space_time_covariance = Covariance.of(variances, self.space_kernels, self.time_kernels)

        # Correlations fit the cells that they were learnt from too well, so other stretches of time weigh them.
        stretch = np.arange(len(Z)) * N_STRETCHES // len(Z)
        is_for_learning = stretch % 2 == 0
        learnt_kernels = _learnt_kernels(anomalies[is_for_learning])
        held_out = np.where(is_for_learning[:, None], np.nan, anomalies)
        similarity = learnt_kernels[0] + self.weights
        self.learnt_variances = fit_variances(
            held_out, self.space_kernels + learnt_kernels, self.time_kernels, similarity
        )

    def __call__(self, Z: np.ndarray, times: np.ndarray, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Estimate cells that are unknown in `Z`: cells × `NAMES`, and cells × features of their surroundings."""
        anomalies, means, spreads = self._anomalies(Z)
        mean = means[times, nodes]
        spread = spreads[nodes]

        all_kernels = self.space_kernels + _learnt_kernels(anomalies)
        learnt_covariance = Covariance.of(self.learnt_variances, all_kernels, self.time_kernels)
        kriged_in_space, _ = self.spatial_covariance.krige(Z, times, nodes)
        anomaly_by_layout, standard_error = self.space_time_covariance.krige(anomalies, times, nodes)
        anomaly_by_correlations, _ = learnt_covariance.krige(anomalies, times, nodes)
        estimates = np.column_stack([
            weighted_means(Z, self.weights)[times, nodes],
            interpolate_in_time(Z)[times, nodes],
            kriged_in_space,
            mean + spread * anomaly_by_layout,
            mean + spread * anomaly_by_correlations,
        ])  # fmt: skip

        lags, nearest_values = _nearest_in_time(Z, times, nodes)
        departures = np.nan_to_num(nearest_values - estimates[:, -1])
        surroundings = [standard_error * spread, anomaly_by_correlations, mean, spread, *lags, *departures]
        return estimates, np.column_stack([*surroundings, self.X[times, nodes]])

    def _anomalies(self, Z: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return (Z − means) / spreads, the mean of each cell, and the spread of each node."""
        is_known = ~np.isnan(Z)
        counts = is_known.sum(axis=0)

        # A ridge regression on the covariates.
        design = self.X[is_known]
        trend = self.X @ np.linalg.solve(design.T @ design + np.eye(design.shape[1]), design.T @ Z[is_known])
        residuals = Z - trend

        # The times have effects too, since a node that was seen mostly in summer is not a warm one.
        node_effects = np.zeros(Z.shape[1])
        for _ in range(N_BACKFITTING_ROUNDS):
            time_effects = np.nansum(residuals - node_effects, axis=1) / (is_known.sum(axis=1) + 1)
            node_effects = np.nansum(residuals - time_effects[:, None], axis=0) / (counts + 1)
        means = trend + self._shrunk_averages(node_effects * counts, counts, MEAN_PRIOR)

        sums_of_squares = np.nansum((Z - means) ** 2, axis=0) + MIN_SUM_OF_SQUARES
        spreads = np.sqrt(self._shrunk_averages(sums_of_squares, counts, VARIANCE_PRIOR) + MIN_VARIANCE)
        return (Z - means) / spreads, means, spreads

    def _shrunk_averages(self, sums: np.ndarray, counts: np.ndarray, prior: float) -> np.ndarray:
        """Each node's sum / count, drawn towards that of its neighbours, or of all nodes if it has none."""
        weights = self.weights + TINY
        return (sums + prior * (sums @ weights) / np.maximum(counts @ weights, TINY)) / (counts + prior)


def _nearest_in_time(Z: np.ndarray, times: np.ndarray, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The lags and values, as 2 × cells, of the node's known cells before and after each cell, the nearer first."""
    before, after = known_before_and_after(Z)
    steps = np.array([before[times, nodes], after[times, nodes]])
    steps = np.take_along_axis(steps, np.abs(steps - times).argsort(axis=0), axis=0)

    # Where there is no such cell the step is −1 or len(Z), and both are the added row of NaN.
    padded = np.pad(Z, ((0, 1), (0, 0)), constant_values=np.nan)
    return np.abs(steps - times), padded[steps, nodes]


def _learnt_kernels(anomalies: np.ndarray) -> list[np.ndarray]:
    """The correlations between the nodes' series, and their fourth power, which keeps only the closest."""
    series = interpolate_in_time(anomalies)
    series -= series.mean(axis=0)
    series /= np.linalg.norm(series, axis=0) + TINY
    correlations = series.T @ series
    np.fill_diagonal(correlations, 1)
    return [correlations, correlations**4]
