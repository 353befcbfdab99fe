"""Plain descriptions of series, which keep what convolutions lose: the level, the size, and what happens when."""

from typing import NamedTuple

import numpy as np

from fewlabel.core.types.series import PackedSeries

# A series is resampled to its median length, but to no more steps than this.
MAX_STEPS = 100
# Many channels share this many columns, though each keeps a few steps.
MAX_COLUMNS = 600
MIN_STEPS = 4
QUANTILES = (0, 0.25, 0.5, 0.75, 1)
# The mean, the standard deviation and those quantiles, of a channel and of its differences.
N_SUMMARIES = 2 * (2 + len(QUANTILES))


class Outlines(NamedTuple):
    """Cases × features in each field. An empty series has zeros."""

    summaries: np.ndarray
    values: np.ndarray
    slopes: np.ndarray
    log_length: np.ndarray


def n_resampled_steps(series: PackedSeries) -> int:
    """The number of steps to which series like these are resampled. A slope needs two."""
    affordable = max(MAX_COLUMNS // len(series.values), MIN_STEPS)
    return int(np.clip(np.median(series.lengths), 2, min(affordable, MAX_STEPS)))


def outlines(series: PackedSeries, n_steps: int) -> Outlines:
    """Summarise each channel, and resample it to `n_steps`.

    >>> outlines(PackedSeries.of([np.array([[1.0, 3, 4, 8]])]), n_steps=2).values.tolist()
    [[2.0, 6.0]]
    """
    lengths = series.lengths
    n_channels = len(series.values)
    summaries = np.zeros((len(series), n_channels, N_SUMMARIES))
    values = np.zeros((len(series), n_channels, n_steps))
    for length in np.unique(lengths[lengths > 0]):
        cases = np.flatnonzero(lengths == length)
        alike = np.array([series.values[:, start : start + length] for start in series.starts[cases]])
        differences = np.diff(alike) if length > 1 else np.zeros(alike.shape)
        summaries[cases] = np.dstack([*_summaries(alike), *_summaries(differences)])
        values[cases] = _resample(alike, n_steps)

    parts = summaries, values, np.diff(values), np.log(lengths.clip(min=1))
    return Outlines(*(part.reshape(len(series), -1) for part in parts))


def _summaries(cases: np.ndarray) -> list[np.ndarray]:
    return [cases.mean(axis=-1), cases.std(axis=-1), *np.quantile(cases, QUANTILES, axis=-1)]


def _resample(cases: np.ndarray, n_steps: int) -> np.ndarray:
    """The means over `n_steps` equal stretches of time. Unlike picked values, they miss no short peak."""
    length = cases.shape[-1]
    ends = np.linspace(0, length, n_steps + 1)
    steps = np.minimum(ends.astype(int), length - 1)
    sums_to_ends = cases.cumsum(axis=-1)[..., steps] - (steps + 1 - ends) * cases[..., steps]
    return np.diff(sums_to_ends) * (n_steps / length)
