"""Check and pack time series of one or several channels and of any lengths. A case is one row's series."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.core.task import Task
from fewlabel.core.typing import MatrixLike

# The name of the column that holds the series of a file.
SERIES = "series"
_FORMS = "series are an array of cases × time or cases × channels × time, or a list of channels × time arrays"
# A longer pause between two times counts as this many steps, across which nothing is left to carry over.
LONGEST_PAUSE = 500
# A channel's centre and spread are taken from this many values, and the spread lies between these quantiles.
N_SCALE_SAMPLES = 10_000
SPREAD_QUANTILES = (0.02, 0.98)
_TRANSPOSE = "if time comes before the channels, as in tslearn, pass [case.T for case in X]"


class ChannelsByTime(np.ndarray):
    """A series whose first axis is known to hold the channels, although they outnumber its time steps."""


@dataclass(frozen=True)
class PackedSeries:
    """Series end to end: `values` is channels × all time steps, and case i spans `starts[i]` to `starts[i + 1]`."""

    values: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, cases: list[np.ndarray]) -> Self:
        """Pack channels × time arrays."""
        return cls(np.concatenate(cases, axis=1), np.cumsum([0, *(case.shape[1] for case in cases)]))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> np.ndarray:
        """The number of time steps of each case."""
        return np.diff(self.starts)

    def take(self, cases: np.ndarray) -> Self:
        """These cases, by position."""
        return self.of([self.values[:, self.starts[i] : self.starts[i + 1]] for i in cases])

    def channel_scales(self) -> tuple[np.ndarray, np.ndarray]:
        """Each channel's median and spread, as columns. A few wild values move neither."""
        n_steps = self.starts[-1]
        sample = np.random.default_rng(0).integers(max(n_steps, 1), size=min(10 * n_steps, N_SCALE_SAMPLES))

        centres = np.zeros((len(self.values), 1))
        spreads = np.zeros((len(self.values), 1))
        for channel, values in enumerate(self.values):
            known = values[sample][~np.isnan(values[sample])]
            if len(known):
                centres[channel], low, high = np.quantile(known, [0.5, *SPREAD_QUANTILES])
                spreads[channel] = high - low or np.nanmax(values) - np.nanmin(values)
        return centres, np.where(spreads > 0, spreads, 1)

    def scaled(self, centres: np.ndarray, spreads: np.ndarray) -> Self:
        """Standardise each channel as (value − centre) / spread. A channel that a case lacks becomes 0."""
        if self.values.size and len(self.values) != len(centres):
            remedy = _TRANSPOSE if (self.lengths == len(centres)).all() else ""
            raise InputError(f"the series had {len(centres)} channels at fit, and now have {len(self.values)}", remedy)
        values = np.ascontiguousarray((self.values - centres) / spreads)
        values[np.isnan(values)] = 0
        return type(self)(values, self.starts)


@dataclass(frozen=True)
class NetworkSeries:
    """A dataset of series on a network. The fields are the arguments of `NetworkSeriesRegressor`."""

    Y: pd.DataFrame
    coordinates: MatrixLike = None
    graph: MatrixLike = None
    covariates: np.ndarray | None = None
    geographic: bool = False

    task = Task.NETWORK_SERIES


def check_series(X: MatrixLike, axes_known: bool = False) -> PackedSeries:
    """Read series in any of their forms. NaN at either end is padding, and a gap inside is bridged by a line.

    A column whose cells are arrays holds a series in each, and a missing cell is a series of length 0. Arrays with more
    channels than time steps are most likely transposed, and are refused unless the `axes_known`, as after a fit.

    >>> series = check_series([[1, np.nan, 3, np.nan], [5, 6]])
    >>> series.values.tolist(), series.lengths.tolist()
    ([[1.0, 2.0, 3.0, 5.0, 6.0]], [3, 2])
    """
    rows = _rows_of(X)
    cases = [_as_case(row, position) for position, row in enumerate(rows)]

    n_channels = next((len(case) for case in cases if case.size), 1)
    for position, case in enumerate(cases):
        if not case.size:
            cases[position] = np.empty((n_channels, 0))
        elif len(case) != n_channels:
            raise InputError(
                f"series {position} has {len(case)} channels, and the first has {n_channels}",
                f"{_FORMS}; {_TRANSPOSE}",
            )

    series = PackedSeries.of(cases)
    longest = series.lengths.max()
    if 0 < longest < n_channels and not axes_known and not any(map(_states_its_axes, rows)):
        raise InputError(
            f"the series have {n_channels} channels, but only {longest} time steps at most",
            f"{_TRANSPOSE}, and if the axes are right, [pandas.DataFrame(case.T) for case in X]",
        )

    if np.isfinite(series.values).all():
        return series
    return PackedSeries.of([_without_gaps(case, position) for position, case in enumerate(cases)])


def as_column(cases: Iterable[np.ndarray]) -> pd.Series:
    """Series as one column of a table, with a channels × time array in each cell."""
    cells = (case.view(ChannelsByTime) if len(case) > case.shape[-1] else case for case in cases)
    return pd.Series(np.fromiter(cells, object), name=SERIES)


def steps_of(pauses: np.ndarray) -> np.ndarray:
    """Round the pauses between times to multiples of the median pause, from 1 to `LONGEST_PAUSE`.

    >>> steps_of(np.array([31, 28, 31, 61])).tolist()
    [1, 1, 1, 2]
    """
    usual = np.quantile(pauses, 0.5, method="lower") if len(pauses) else 1
    return np.clip(np.rint(pauses / usual), 1, LONGEST_PAUSE).astype(int)


def _rows_of(X: MatrixLike) -> MatrixLike:
    """`X` as something that gives one series after another."""
    if hasattr(X, "to_pandas"):
        X = X.to_pandas()
    if isinstance(X, pd.DataFrame | pd.Series) and X.index.nlevels > 1 and _holds_single_values(X):
        raise InputError(
            "X has an index of several levels, so its rows may be time steps, as in sktime's panels, or whole series",
            "for a panel pass [case for _, case in X.groupby(level=0, sort=False)], and otherwise X.to_numpy()",
        )
    if isinstance(X, pd.DataFrame):
        is_one_column_of_series = X.shape[1] == 1 and X.dtypes.iloc[0].kind == "O"
        X = X.iloc[:, 0] if is_one_column_of_series else gaps_as_nan(X)
    if not isinstance(X, list | tuple | np.ndarray | pd.Series) or not getattr(X, "ndim", 1) or not len(X):
        raise InputError(f"{_FORMS}; X is {'empty' if np.size(X) == 0 else f'a {type(X).__name__}'}")
    return X


def _holds_single_values(table: pd.DataFrame | pd.Series) -> bool:
    cells = table.to_numpy()
    return cells.dtype != object or all(map(pd.api.types.is_scalar, cells.flat))


def _states_its_axes(row: MatrixLike) -> bool:
    """Whether a series is a frame with time down its rows, a frame's row with a cell a channel, or from a file."""
    return isinstance(row, ChannelsByTime | pd.DataFrame) or getattr(row, "dtype", None) == np.dtype(object)


def _as_case(row: MatrixLike, position: int) -> np.ndarray:
    """Convert one row to a channels × time array of floats. A missing row has length 0."""
    if pd.api.types.is_scalar(row):
        if pd.isna(row):
            return np.empty((1, 0))
        raise InputError(f"{_FORMS}; case {position} is the single value {row!r}")
    if isinstance(row, pd.DataFrame):  # pandas lays time down the rows.
        row = gaps_as_nan(row).T
    try:
        if isinstance(row, np.ma.MaskedArray):
            row = np.ma.filled(row.astype(float), np.nan)
        case = np.asarray(list(row) if getattr(row, "dtype", None) == np.dtype(object) else row, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"series {position} must hold numbers, as many in each channel: {error}") from None
    if case.ndim > 2:
        raise InputError(f"{_FORMS}; series {position} has the shape {case.shape}")
    return np.atleast_2d(case)


def _without_gaps(case: np.ndarray, position: int) -> np.ndarray:
    """Trim the NaN padding at both ends of a case, and interpolate the gaps inside. Infinity is refused."""
    if np.isinf(case).any():
        raise InputError(f"series {position} contains infinity; use NaN for a gap")
    is_known = ~np.isnan(case)
    seen = np.flatnonzero(is_known.any(axis=0))
    if not len(seen):
        return case[:, :0]

    steps = np.arange(seen[0], seen[-1] + 1)
    bridged = case[:, steps]
    for channel in np.flatnonzero(is_known.any(axis=1)):
        known_steps = np.flatnonzero(is_known[channel])
        bridged[channel] = np.interp(steps, known_steps, case[channel, known_steps])
    return bridged


def gaps_as_nan(cells: pd.DataFrame | pd.Series) -> np.ndarray:
    """The cells as an array, with NaN for each gap.

    pandas 3.0 refuses NaN as a filler for integers even where there is no gap, so it is passed only if needed.
    """
    return cells.to_numpy(na_value=np.nan) if cells.isna().any(axis=None) else cells.to_numpy()
