"""The base of the methods that fill a time × nodes table, and the three classic ones."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from fewlabel.core.errors import InputError
from fewlabel.core.learning.inputs import indexable
from fewlabel.core.learning.memory import check_memory
from fewlabel.core.learning.params import check_params
from fewlabel.core.types.series import gaps_as_nan, steps_of
from fewlabel.methods.series.kriging import Covariance, fit_variances, time_kernels
from fewlabel.methods.series.layout import Layout, check_layout

# The times and the nodes of some cells.
Positions = tuple[np.ndarray, ...]

BYTES_PER_CELL, BYTES_PER_PAIR = 100, 250


class NetworkImputer(BaseEstimator):
    """A method adds `_fill`. With `geographic`, coordinates are latitude and longitude in degrees."""

    def __init__(self, *, geographic: bool = False) -> None:
        self.geographic = geographic

    def fit(self, Y: Any, coordinates: Any = None, graph: Any = None, covariates: Any = None) -> Self:
        """Fill the gaps of a table of series.

        Give `coordinates`, `graph` or both. Frames with named rows are matched to the columns of `Y` by name.

        Parameters
        ----------
        Y : array-like of shape (n_times, n_nodes)
            The values, NaN where unknown. Rows are equal steps of time, unless the index holds dates.
        coordinates : array-like of shape (n_nodes, n_dimensions), default=None
            The nodes' places.
        graph : matrix of shape (n_nodes, n_nodes), default=None
            The link weights.
        covariates : array-like of shape (n_times, n_nodes, n_covariates), default=None
            Other variables, for `NetworkSeriesRegressor`. Either of the first two axes may be 1 long.

        Returns
        -------
        Self
            The fitted model.
        """
        check_params(self)
        frame = _check_table(Y)
        values, steps = frame.to_numpy(), _steps(frame.index)
        shape = steps.max() + 1, values.shape[1]
        size = BYTES_PER_CELL * shape[0] * shape[1] + BYTES_PER_PAIR * shape[1] ** 2
        check_memory(size, f"{shape[0]:,} time steps of {shape[1]:,} nodes", "fill a part at a time")
        layout = check_layout(frame.columns, coordinates, graph, self.geographic)
        centre, unit = np.nanmean(values), np.nanstd(values)
        Z, wanted = np.full(shape, np.nan), np.zeros(shape, bool)
        Z[steps], wanted[steps] = (values - centre) / (unit or 1), np.isnan(values)
        rows, cells = np.zeros(len(Z), int), np.nonzero(wanted)
        rows[steps] = np.arange(len(steps))
        X = _check_covariates(covariates, values.shape)
        X = np.broadcast_to(X[rows] if len(X) > 1 else X, (*shape, X.shape[2]))
        # Counts and concentrations stay what they are.
        floor = 0 if np.nanmin(values) >= 0 else -np.inf
        for name, estimates in self._fill(Z, cells, layout, X).items():
            filled = values.copy()
            filled[rows[cells[0]], cells[1]] = np.maximum(centre + unit * estimates, floor)
            setattr(self, name, pd.DataFrame(filled, Y.index, Y.columns) if isinstance(Y, pd.DataFrame) else filled)
        return self

    def _fill(self, Z: np.ndarray, cells: Positions, layout: Layout, X: np.ndarray) -> dict[str, np.ndarray]:
        """Estimates for the `cells` of the standardised table, by the attribute that is to hold them."""
        raise NotImplementedError


class InverseDistance(NetworkImputer):
    """Fills a time × nodes table by inverse distance weighting.

    The mean of the nodes known at the same time, weighted by 1 / distance². With none, the mean of all cells.

    Parameters
    ----------
    geographic : bool, default=False
        Whether coordinates are latitude and longitude in degrees.

    Attributes
    ----------
    transduction_ : ndarray or DataFrame of shape (n_times, n_nodes)
        `Y` with an estimate in each unknown cell.

    Examples
    --------
    >>> InverseDistance().fit([[0, None, 10]], coordinates=[0, 1, 3]).transduction_.round(3).tolist()
    [[0.0, 2.0, 10.0]]
    """

    def _fill(self, Z: np.ndarray, cells: Positions, layout: Layout, X: np.ndarray) -> dict[str, np.ndarray]:
        return {"transduction_": weighted_means(Z, layout.inverse_distances())[cells]}


class TimeInterpolation(NetworkImputer):
    """Fills a time × nodes table by linear interpolation in time.

    A line between the node's known cells before and after. A node with none gets the mean of each time step.

    Parameters
    ----------
    geographic : bool, default=False
        Whether coordinates are latitude and longitude in degrees.

    Attributes
    ----------
    transduction_ : ndarray or DataFrame of shape (n_times, n_nodes)
        `Y` with an estimate in each unknown cell.

    Examples
    --------
    >>> TimeInterpolation().fit([[1], [None], [5], [None]], coordinates=[0]).transduction_.round(3).tolist()
    [[1.0], [3.0], [5.0], [5.0]]
    """

    def _fill(self, Z: np.ndarray, cells: Positions, layout: Layout, X: np.ndarray) -> dict[str, np.ndarray]:
        return {"transduction_": interpolated(Z)[cells]}


class Kriging(NetworkImputer):
    """Fills a time × nodes table by kriging, or Gaussian process regression, in space.

    The best linear estimate from the 30 most correlated nodes that are known at the same time.

    All time steps share one covariance, fitted by maximum likelihood: a nugget, a constant for each step's own mean,
    exponential and Gaussian kernels on the coordinates, and diffusion kernels on the graph.

    Parameters
    ----------
    geographic : bool, default=False
        Whether coordinates are latitude and longitude in degrees.

    Attributes
    ----------
    transduction_ : ndarray or DataFrame of shape (n_times, n_nodes)
        `Y` with an estimate in each unknown cell.

    Examples
    --------
    >>> wave = np.sin(np.arange(30)[:, None] / 3 + np.arange(8) / 4)
    >>> Y = np.where(np.arange(8) == 3, np.nan, wave)
    >>> bool(np.abs(Kriging().fit(Y, coordinates=np.arange(8)).transduction_ - wave).max() < 0.1)
    True
    """

    def _fill(self, Z: np.ndarray, cells: Positions, layout: Layout, X: np.ndarray) -> dict[str, np.ndarray]:
        return {"transduction_": spatial_covariance(Z, layout).krige(Z, *cells)[0]}


def spatial_covariance(Z: np.ndarray, layout: Layout) -> Covariance:
    """The covariance of `Kriging`."""
    no_memory = time_kernels(len(Z))[:, :1]
    variances = fit_variances(Z, layout.kernels, no_memory, -layout.distances)
    return Covariance.of(variances, layout.kernels, no_memory)


def weighted_means(Z: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each cell, the mean of the known cells of its row under its node's `weights`, or 0."""
    totals = ~np.isnan(Z) @ weights
    return np.divide(np.nan_to_num(Z) @ weights, totals, out=np.zeros(Z.shape), where=totals > 0)


def interpolated(Z: np.ndarray) -> np.ndarray:
    """The table as `TimeInterpolation` fills it."""
    known, steps = ~np.isnan(Z), np.arange(len(Z))
    means = np.nansum(Z, axis=1) / np.maximum(known.sum(axis=1), 1)
    columns = (
        np.interp(steps, steps[own], z[own]) if own.any() else means for z, own in zip(Z.T, known.T, strict=True)
    )
    return np.column_stack(list(columns))


def _check_table(Y: Any) -> pd.DataFrame:
    Y = indexable(Y)
    if not isinstance(Y, pd.DataFrame | np.ndarray) or Y.ndim != 2:
        raise InputError("Y must be a dense table of time × nodes, with NaN where a value is unknown")
    frame = pd.DataFrame(Y)
    for name, dtype in frame.dtypes.items():
        if dtype.kind in "mM":
            raise InputError(f"the column {name!r} of Y holds times, and each column is a node; make it the index")
    try:
        values = gaps_as_nan(frame).astype(float) if frame.size else np.empty(frame.shape)
    except (TypeError, ValueError) as error:
        raise InputError(f"Y must hold numbers, a column for each node: {error}") from None
    if np.isinf(values).any():
        raise InputError("Y contains infinity; use NaN for an unknown value")
    if np.isnan(values).all():
        raise InputError("Y has no known cell")
    return pd.DataFrame(values, frame.index, frame.columns)


def _steps(index: pd.Index) -> np.ndarray:
    """Each row's time step. Dates are put in order, and the usual pause between them is one step."""
    if not isinstance(index, pd.DatetimeIndex | pd.PeriodIndex | pd.TimedeltaIndex) or len(index) < 2:
        return np.arange(len(index))
    if index.hasnans or index.has_duplicates:
        culprit = index[index.isna() | index.duplicated()][0]
        raise InputError(f"each row of Y needs a time of its own, and one has {culprit}")
    times, order = np.unique(index.asi8, return_inverse=True)
    return np.cumsum([0, *steps_of(np.diff(times))])[order]


def _check_covariates(covariates: Any, shape: tuple[int, ...]) -> np.ndarray:
    """Standardised, with a missing value at the mean."""
    if covariates is None:
        return np.empty((1, 1, 0))
    X = np.asarray(covariates, float)
    X = X[:, :, None] if X.ndim == 2 else X
    if X.ndim != 3 or any(size not in (1, wanted) for size, wanted in zip(X.shape, shape, strict=False)):
        raise InputError(
            f"covariates must be {shape[0]} times × {shape[1]} nodes × covariates, not {np.shape(covariates)}; "
            "pass x[:, None, :] for those of the times alone, and x[None] for those of the nodes"
        )
    if np.isinf(X).any():
        raise InputError("covariates contain infinity; use NaN for a missing value")
    X = X[:, :, np.fmax.reduce(X, axis=(0, 1)) > np.fmin.reduce(X, axis=(0, 1))]
    return np.nan_to_num((X - np.nanmean(X, axis=(0, 1))) / np.nanstd(X, axis=(0, 1)))
