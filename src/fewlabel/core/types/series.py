"""Time series of one or several channels and of any lengths, and the one check of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.core.task import Task

# The name of the column that holds the series of a file.
SERIES = "series"
_FORMS = "series are an array of cases × time or cases × channels × time, or a list of channels × time arrays"
# A longer pause between two times counts as this many steps, across which nothing is left to carry over.
LONGEST_PAUSE = 500


@dataclass(frozen=True)
class PackedSeries:
    """Series end to end: `values` is channels × all time steps, and case i spans `starts[i]` to `starts[i + 1]`."""

    values: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, cases: list[np.ndarray]) -> "PackedSeries":
        """Pack channels × time arrays."""
        return cls(np.concatenate(cases, axis=1), np.cumsum([0, *(case.shape[1] for case in cases)]))

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> np.ndarray:
        """The number of time steps of each case."""
        return np.diff(self.starts)

    def take(self, cases: np.ndarray) -> "PackedSeries":
        """These cases, by position."""
        return self.of([self.values[:, self.starts[i] : self.starts[i + 1]] for i in cases])

    def channel_scales(self) -> tuple[np.ndarray, np.ndarray]:
        """Each channel's median and spread, as columns. A few wild values move neither."""
        centres, spreads = np.zeros((2, len(self.values), 1))
        sample = np.random.default_rng(0).integers(max(self.starts[-1], 1), size=min(10 * self.starts[-1], 10_000))
        for c, channel in enumerate(self.values[:, sample]):
            if len(known := channel[~np.isnan(channel)]):
                low, centres[c], high = np.quantile(known, [0.02, 0.5, 0.98])
                spreads[c] = high - low or np.nanmax(self.values[c]) - np.nanmin(self.values[c])
        return centres, np.where(spreads > 0, spreads, 1)

    def scaled(self, centres: np.ndarray, spreads: np.ndarray) -> "PackedSeries":
        """In the units of `channel_scales`. A channel that a case lacks altogether stays at the median."""
        if self.values.size and len(self.values) != len(centres):
            raise InputError(f"the series had {len(centres)} channels at fit, and now have {len(self.values)}")
        values = np.ascontiguousarray((self.values - centres) / spreads)
        values[np.isnan(values)] = 0
        return PackedSeries(values, self.starts)


@dataclass(frozen=True)
class NetworkSeries:
    """A dataset of series on a network. The fields are the arguments of `NetworkSeriesRegressor`."""

    Y: pd.DataFrame
    coordinates: Any = None
    graph: Any = None
    covariates: np.ndarray | None = None
    geographic: bool = False

    task = Task.NETWORK_SERIES


def check_series(X: Any) -> PackedSeries:
    """Read series in any of their forms. NaN at either end is padding, and a gap inside is bridged by a line.

    A column whose cells are arrays holds a series in each, and a missing cell is a series of length 0.

    >>> series = check_series([[1, np.nan, 3, np.nan], [5, 6]])
    >>> series.values.tolist(), series.lengths.tolist()
    ([[1.0, 2.0, 3.0, 5.0, 6.0]], [3, 2])
    """
    if hasattr(X, "to_pandas"):
        X = X.to_pandas()
    if isinstance(X, pd.DataFrame):
        X = X.iloc[:, 0] if X.shape[1] == 1 and X.dtypes.iloc[0].kind == "O" else gaps_as_nan(X)
    if not isinstance(X, list | tuple | np.ndarray | pd.Series) or not getattr(X, "ndim", 1) or not len(X):
        raise InputError(f"{_FORMS}; X is {'empty' if np.size(X) == 0 else f'a {type(X).__name__}'}")
    cases = [_as_case(row, i) for i, row in enumerate(X)]
    n_channels = next((len(case) for case in cases if case.size), 1)
    for i, case in enumerate(cases):
        if not case.size:
            cases[i] = np.empty((n_channels, 0))
        elif len(case) != n_channels:
            raise InputError(f"series {i} has {len(case)} channels, and the first has {n_channels}; {_FORMS}")
    series = PackedSeries.of(cases)
    if np.isfinite(series.values).all():
        return series
    return PackedSeries.of([_without_gaps(case, i) for i, case in enumerate(cases)])


def as_column(cases: Iterable[np.ndarray]) -> pd.Series:
    """Series as one column of a table, with a channels × time array in each cell."""
    return pd.Series(np.fromiter(cases, object), name=SERIES)


def steps_of(pauses: np.ndarray) -> np.ndarray:
    """The pauses between times in whole steps, of which the usual pause is one.

    >>> steps_of(np.array([31, 28, 31, 61])).tolist()
    [1, 1, 1, 2]
    """
    usual = np.quantile(pauses, 0.5, method="lower") if len(pauses) else 1
    return np.clip(np.rint(pauses / usual), 1, LONGEST_PAUSE).astype(int)


def _as_case(row: Any, i: int) -> np.ndarray:
    if pd.api.types.is_scalar(row):
        if pd.isna(row):
            return np.empty((1, 0))
        raise InputError(f"{_FORMS}; case {i} is the single value {row!r}")
    if isinstance(row, pd.DataFrame):  # pandas lays time down the rows.
        row = gaps_as_nan(row).T
    try:
        if isinstance(row, np.ma.MaskedArray):
            row = np.ma.filled(row.astype(float), np.nan)
        case = np.asarray(list(row) if getattr(row, "dtype", None) == np.dtype(object) else row, float)
    except (TypeError, ValueError) as error:
        raise InputError(f"series {i} must hold numbers, as many in each channel: {error}") from None
    if case.ndim > 2:
        raise InputError(f"{_FORMS}; series {i} has the shape {case.shape}")
    return np.atleast_2d(case)


def _without_gaps(case: np.ndarray, i: int) -> np.ndarray:
    if np.isinf(case).any():
        raise InputError(f"series {i} contains infinity; use NaN for a gap")
    known = ~np.isnan(case)
    seen = np.flatnonzero(known.any(axis=0))
    if not len(seen):
        return case[:, :0]
    steps = np.arange(seen[0], seen[-1] + 1)
    return np.array([
        np.interp(steps, np.flatnonzero(own), channel[own]) if own.any() else channel[steps]
        for channel, own in zip(case, known, strict=True)
    ])  # fmt: skip


def gaps_as_nan(cells: pd.DataFrame | pd.Series) -> np.ndarray:
    """The cells as an array. pandas 3.0 refuses NaN as a filler for integers, even where there is no gap."""
    return cells.to_numpy(na_value=np.nan) if cells.isna().any(axis=None) else cells.to_numpy()
