"""Random dilated convolutions of series, each pooled to the share of time that it exceeds a threshold."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from fewlabel._numba.compiling import helper, inlined, kernel, span
from fewlabel.core.types.series import PackedSeries

# A kernel has nine taps. Its weights sum to zero, so it is eight weights on the differences from the middle tap.
WEIGHTS = [2, 2, 2, -1, -1, -1, -1, -1, -1]
# The taps on each side of the middle one.
REACH = 4
# The kernels of a bank share one signal, and are computed together in the processor's vectors.
KERNELS_A_BANK = 64
# The most channels that one signal sums.
MIXED_CHANNELS = 3
# The thresholds are responses in this many random cases.
N_THRESHOLD_CASES = 4 * KERNELS_A_BANK


class Banks(NamedTuple):
    """Banks of kernels, with one entry a bank in each array.

    A bank reads a sum of `channels` with `signs`, averaged over its dilation: the level, or the slope.
    """

    channels: np.ndarray
    signs: np.ndarray
    dilations: np.ndarray
    of_slope: np.ndarray
    padded: np.ndarray
    weights: np.ndarray


class Convolutions:
    """Banks of kernels, each with its response at a random place in `series` as its threshold."""

    def __init__(self, series: PackedSeries, n_features: int, rng: np.random.Generator) -> None:
        self.n_features = n_features
        n_banks = math.ceil(n_features / KERNELS_A_BANK)
        self.banks = _draw_banks(series, n_banks, rng)

        cases = rng.choice(np.flatnonzero(series.lengths), N_THRESHOLD_CASES)
        places = rng.random((n_banks, KERNELS_A_BANK))
        self.thresholds = _responses(series.values, series.starts, self.banks, cases, places)

    def __call__(self, series: PackedSeries) -> np.ndarray:
        """Cases × features: the share of each case's time steps at which each kernel exceeds its threshold."""
        shares = _pool(series.values, series.starts, self.banks, self.thresholds)
        return shares.reshape(len(series), -1)[:, : self.n_features]


def _draw_banks(series: PackedSeries, n_banks: int, rng: np.random.Generator) -> Banks:
    """Random banks, whose dilations grow evenly on a log scale until a kernel spans the median series."""
    numbers = np.arange(n_banks)
    widest = max(1, (np.median(series.lengths[series.lengths > 0]) - 1) / (2 * REACH))
    dilations = (widest ** ((numbers + 0.5) / n_banks) + 0.3).astype(np.int64)

    # Each channel leads its share of the banks, so none is left out.
    n_channels = len(series.values)
    channels = rng.integers(n_channels, size=(n_banks, MIXED_CHANNELS))
    channels[:, 0] = rng.permutation(np.resize(rng.permutation(n_channels), n_banks))
    is_used = np.arange(MIXED_CHANNELS) <= rng.integers(MIXED_CHANNELS, size=(n_banks, 1))
    is_used[:, 1:] &= channels[:, 1:] != channels[:, :1]

    weights = rng.permuted(np.tile(WEIGHTS, (n_banks, KERNELS_A_BANK, 1)), axis=2)[:, :, :-1]
    weights = np.ascontiguousarray(weights.transpose(0, 2, 1), np.float32)
    signs = np.where(is_used, rng.choice([-1.0, 1.0], is_used.shape), 0.0)
    return Banks(channels, signs, dilations, of_slope=numbers % 4 >= 2, padded=numbers % 2 == 0, weights=weights)


@kernel
def _responses(
    values: np.ndarray, starts: np.ndarray, banks: Banks, cases: np.ndarray, places: np.ndarray
) -> np.ndarray:
    """Compute each kernel's threshold, as banks × kernels: its response at one place in one of the `cases`.

    The kernels take turns at the cases, and their `places` are shares of a case's length.
    """
    responses = np.empty(places.shape, np.float32)
    margin = REACH * banks.dilations[-1]
    for turn, case in enumerate(cases):
        length = starts[case + 1] - starts[case]
        k = turn % KERNELS_A_BANK
        sources, signal = _sources(values[:, starts[case] : starts[case + 1]], margin)
        for bank in range(turn // KERNELS_A_BANK, len(places), len(cases) // KERNELS_A_BANK):
            _mix(sources, length, margin, banks, bank, signal)
            dilation = banks.dilations[bank]
            t = margin + int(places[bank, k] * length)
            taps = _taps(signal, t - REACH * dilation, dilation)

            # Values on a grid tie with the threshold, and rounding must not decide those.
            slack = 1e-3 * (max(taps) - min(taps)) + 1e-5 * abs(signal[t]) + 1e-9
            responses[bank, k] = _response(banks.weights[bank], k, taps) + slack
    return responses


@partial(kernel, fastmath={"contract"})
def _pool(values: np.ndarray, starts: np.ndarray, banks: Banks, thresholds: np.ndarray) -> np.ndarray:
    """Cases × banks × kernels: the share of time steps at which a response exceeds its threshold."""
    shares = np.zeros((len(starts) - 1, *thresholds.shape), np.float32)
    margin = REACH * banks.dilations[-1]
    counts = np.empty(KERNELS_A_BANK, np.int32)
    for case in np.flatnonzero(starts[1:] > starts[:-1]):
        length = starts[case + 1] - starts[case]
        sources, signal = _sources(values[:, starts[case] : starts[case + 1]], margin)
        for bank, dilation in enumerate(banks.dilations):
            _mix(sources, length, margin, banks, bank, signal)
            reach = REACH * dilation
            edge = 0 if banks.padded[bank] or length <= 2 * reach else reach
            n_steps = (length - 2 * edge - 1) // _stride(dilation) + 1
            _count(signal[margin + edge - reach :], n_steps, dilation, banks.weights[bank], thresholds[bank], counts)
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
            sources[0, c, t] = total
            sources[1, c, t] = value
    return sources, np.zeros(length + 2 * margin, np.float32)


@inlined
def _mix(sources: np.ndarray, length: int, margin: int, banks: Banks, bank: int, signal: np.ndarray) -> None:
    """Write the bank's signal: a·Δx + b·Δy + c·Δz, where Δ is the difference over one dilation.

    x, y and z are the bank's three channels, and a, b and c their signs divided by the dilation.
    """
    dilation = banks.dilations[bank]
    source = sources[np.int64(banks.of_slope[bank])]
    first = margin - 1 - dilation // 2
    x = source[banks.channels[bank, 0], first:]
    y = source[banks.channels[bank, 1], first:]
    z = source[banks.channels[bank, 2], first:]

    a = banks.signs[bank, 0] / dilation
    b = banks.signs[bank, 1] / dilation
    c = banks.signs[bank, 2] / dilation

    ahead = np.uint64(dilation)
    out = signal[margin:]
    for t in span(0, length):
        out[t] = a * (x[t + ahead] - x[t]) + b * (y[t + ahead] - y[t]) + c * (z[t + ahead] - z[t])


@inlined
def _stride(dilation: int) -> int:
    """The steps from one response to the next. An average over a dilation changes little within a third of it."""
    return max(dilation // 3, 1)


@inlined
def _count(
    signal: np.ndarray, n_steps: int, dilation: int, weights: np.ndarray, thresholds: np.ndarray, counts: np.ndarray
) -> None:
    """Count the steps at which each kernel of a bank exceeds its threshold.

    The inner loop runs over the kernels, so that short series fill the processor's vectors as long ones do.
    """
    stride = _stride(dilation)
    last = n_steps - 1
    for k in span(0, len(counts)):
        counts[k] = 0

    for t in range(0, n_steps, 2):  # Two steps at once read the weights half as often.
        first = _taps(signal, t * stride, dilation)
        second = _taps(signal, min(t + 1, last) * stride, dilation)
        has_second = t < last
        for k in span(0, len(counts)):
            first_exceeds = _response(weights, k, first) > thresholds[k]
            second_exceeds = _response(weights, k, second) > thresholds[k]
            counts[k] += np.int32(first_exceeds) + np.int32(has_second & second_exceeds)


@inlined
def _taps(x: np.ndarray, t: int, d: int) -> tuple[float, ...]:
    """The eight outer taps from step `t` on, `d` steps apart, less the middle one."""
    at = np.uint64
    m = x[at(t + 4 * d)]
    return (
        x[at(t)] - m, x[at(t + d)] - m, x[at(t + 2 * d)] - m, x[at(t + 3 * d)] - m,
        x[at(t + 5 * d)] - m, x[at(t + 6 * d)] - m, x[at(t + 7 * d)] - m, x[at(t + 8 * d)] - m,
    )  # fmt: skip


@inlined
def _response(w: np.ndarray, k: int, x: tuple[float, ...]) -> float:
    """The response of kernel `k` of the weights `w` to the taps `x`."""
    before = w[0, k] * x[0] + w[1, k] * x[1] + w[2, k] * x[2] + w[3, k] * x[3]
    return before + w[4, k] * x[4] + w[5, k] * x[5] + w[6, k] * x[6] + w[7, k] * x[7]
