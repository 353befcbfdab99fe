"""Random dilated convolutions of series, each pooled to the share of time that it exceeds a threshold."""

from functools import partial
from typing import NamedTuple

import numpy as np

from fewlabel._numba.compiling import helper, inlined, kernel, span
from fewlabel.core.types.series import PackedSeries

# A kernel has nine taps. Its weights sum to zero, so it is eight weights on the differences from the middle tap.
WEIGHTS = [2, 2, 2, -1, -1, -1, -1, -1, -1]
REACH = 4
KERNELS_A_BANK = 64
MIXED_CHANNELS = 3


class Banks(NamedTuple):
    """A bank of kernels reads a sum of `channels` with `signs`, averaged over its dilation: the level, or the slope."""

    channels: np.ndarray
    signs: np.ndarray
    dilations: np.ndarray
    of_slope: np.ndarray
    padded: np.ndarray
    weights: np.ndarray


class Convolutions:
    """Banks of kernels, each with its response at a random place in `series` as its threshold."""

    def __init__(self, series: PackedSeries, n_features: int, rng: np.random.Generator) -> None:
        self.n_features, n_banks = n_features, -(-n_features // KERNELS_A_BANK)
        number, n_channels = np.arange(n_banks), len(series.values)
        widest = max(1, (np.median(series.lengths[series.lengths > 0]) - 1) / (2 * REACH))
        dilations = (widest ** ((number + 0.5) / n_banks) + 0.3).astype(np.int64)
        # Each channel leads its share of the banks, so none is left out.
        channels = rng.integers(n_channels, size=(n_banks, MIXED_CHANNELS))
        channels[:, 0] = rng.permutation(np.resize(rng.permutation(n_channels), n_banks))
        used = np.arange(MIXED_CHANNELS) <= rng.integers(MIXED_CHANNELS, size=(n_banks, 1))
        used[:, 1:] &= channels[:, 1:] != channels[:, :1]
        weights = rng.permuted(np.tile(WEIGHTS, (n_banks, KERNELS_A_BANK, 1)), axis=2)[:, :, :-1]
        weights = np.ascontiguousarray(weights.transpose(0, 2, 1), np.float32)
        signs = rng.choice([-1.0, 1.0], used.shape) * used
        self.banks = Banks(channels, signs, dilations, number % 4 >= 2, number % 2 == 0, weights)
        cases = rng.choice(np.flatnonzero(series.lengths), 4 * KERNELS_A_BANK)
        self.thresholds = _responses(
            series.values, series.starts, self.banks, cases, rng.random((n_banks, KERNELS_A_BANK))
        )

    def __call__(self, series: PackedSeries) -> np.ndarray:
        """Cases × features: the share of each case's time steps at which each kernel exceeds its threshold."""
        shares = _pool(series.values, series.starts, self.banks, self.thresholds)
        return shares.reshape(len(series), -1)[:, : self.n_features]


@kernel
def _responses(
    values: np.ndarray, starts: np.ndarray, banks: Banks, cases: np.ndarray, places: np.ndarray
) -> np.ndarray:
    """Banks × kernels. The kernels take turns at the `cases`, and their `places` are shares of a case's length."""
    responses, margin = np.empty(places.shape, np.float32), REACH * banks.dilations[-1]
    for turn, case in enumerate(cases):
        length, k = starts[case + 1] - starts[case], turn % KERNELS_A_BANK
        sources, signal = _sources(values[:, starts[case] : starts[case + 1]], margin)
        for bank in range(turn // KERNELS_A_BANK, len(places), len(cases) // KERNELS_A_BANK):
            _mix(sources, length, margin, banks, bank, signal)
            d, t = banks.dilations[bank], margin + int(places[bank, k] * length)
            taps = _taps(signal, t - REACH * d, d)
            # Values on a grid tie with the threshold, and rounding must not decide those.
            slack = 1e-3 * (max(taps) - min(taps)) + 1e-5 * abs(signal[t]) + 1e-9
            responses[bank, k] = _response(banks.weights[bank], k, taps) + slack
    return responses


@partial(kernel, fastmath={"contract"})
def _pool(values: np.ndarray, starts: np.ndarray, banks: Banks, thresholds: np.ndarray) -> np.ndarray:
    shares = np.zeros((len(starts) - 1, *thresholds.shape), np.float32)
    margin, counts = REACH * banks.dilations[-1], np.empty(KERNELS_A_BANK, np.int32)
    for case in np.flatnonzero(starts[1:] > starts[:-1]):
        length = starts[case + 1] - starts[case]
        sources, signal = _sources(values[:, starts[case] : starts[case + 1]], margin)
        for bank, d in enumerate(banks.dilations):
            _mix(sources, length, margin, banks, bank, signal)
            edge = 0 if banks.padded[bank] or length <= 2 * REACH * d else REACH * d
            n_steps = (length - 2 * edge - 1) // _stride(d) + 1
            _count(signal[margin + edge - REACH * d :], n_steps, d, banks.weights[bank], thresholds[bank], counts)
            for k in span(0, KERNELS_A_BANK):
                shares[case, bank, k] = np.float32(counts[k]) / np.float32(n_steps)
    return shares


@helper
def _sources(case: np.ndarray, margin: int) -> tuple[np.ndarray, np.ndarray]:
    """The running sums and the values of a case whose ends go on for `margin` steps, and zeros for a signal.

    A difference of sums gives the mean level over a stretch, and a difference of values the mean slope.
    """
    n_channels, length = case.shape
    sources = np.empty((2, n_channels, length + 2 * margin))
    for c in range(n_channels):
        total = 0.0
        for t in range(length + 2 * margin):
            value = case[c, min(max(t - margin, 0), length - 1)]
            total += value
            sources[0, c, t], sources[1, c, t] = total, value
    return sources, np.zeros(length + 2 * margin, np.float32)


@inlined
def _mix(sources: np.ndarray, length: int, margin: int, banks: Banks, bank: int, signal: np.ndarray) -> None:
    d, source, channels = banks.dilations[bank], sources[np.int64(banks.of_slope[bank])], banks.channels[bank]
    first, ahead, out = margin - 1 - d // 2, np.uint64(d), signal[margin:]
    x, y, z = source[channels[0], first:], source[channels[1], first:], source[channels[2], first:]
    a, b, c = banks.signs[bank, 0] / d, banks.signs[bank, 1] / d, banks.signs[bank, 2] / d
    for t in span(0, length):
        out[t] = a * (x[t + ahead] - x[t]) + b * (y[t + ahead] - y[t]) + c * (z[t + ahead] - z[t])


@inlined
def _stride(dilation: int) -> int:
    """An average over a dilation changes little within a third of it, so the steps between are skipped."""
    return max(dilation // 3, 1)


@inlined
def _count(x: np.ndarray, n_steps: int, d: int, w: np.ndarray, thresholds: np.ndarray, counts: np.ndarray) -> None:
    """The inner loop runs over the kernels, so that short series fill the processor's vectors as long ones do."""
    stride, last = _stride(d), n_steps - 1
    for k in span(0, len(counts)):
        counts[k] = 0
    for t in range(0, n_steps, 2):  # Two steps at once read the weights half as often.
        first, second, has_second = _taps(x, t * stride, d), _taps(x, min(t + 1, last) * stride, d), t < last
        for k in span(0, len(counts)):
            exceeds = _response(w, k, first) > thresholds[k], _response(w, k, second) > thresholds[k]
            counts[k] += np.int32(exceeds[0]) + np.int32(has_second & exceeds[1])


@inlined
def _taps(x: np.ndarray, t: int, d: int) -> tuple[float, ...]:
    at = np.uint64
    m = x[at(t + 4 * d)]
    return (
        x[at(t)] - m, x[at(t + d)] - m, x[at(t + 2 * d)] - m, x[at(t + 3 * d)] - m,
        x[at(t + 5 * d)] - m, x[at(t + 6 * d)] - m, x[at(t + 7 * d)] - m, x[at(t + 8 * d)] - m,
    )  # fmt: skip


@inlined
def _response(w: np.ndarray, k: int, x: tuple[float, ...]) -> float:
    before = w[0, k] * x[0] + w[1, k] * x[1] + w[2, k] * x[2] + w[3, k] * x[3]
    return before + w[4, k] * x[4] + w[5, k] * x[5] + w[6, k] * x[6] + w[7, k] * x[7]
