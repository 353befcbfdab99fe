"""Random dilated convolutions of series, each pooled to the share of time that it exceeds a threshold."""

from functools import partial

import numpy as np

from fewlabel.compiling import inlined, kernel, span
from fewlabel.core.types.series import PackedSeries

# A kernel has nine taps. Its weights sum to zero, so it is eight weights on the differences from the middle tap.
OFFSETS = np.array([-4, -3, -2, -1, 1, 2, 3, 4])
REACH = 4
KERNELS_A_BANK = 64
MAX_MIXED_CHANNELS = 3


class Convolutions:
    """Banks of kernels with MiniRocket's weights: three taps of 2 and six of −1. Calling gives cases × features.

    A bank has one dilation and one signed sum of channels. Half of the banks read the first differences, as
    MultiRocket does, and half pad the series. A kernel's threshold is its response at a random place in `series`.
    """

    def __init__(self, series: PackedSeries, n_features: int, rng: np.random.Generator) -> None:
        self.n_features, n_banks = n_features, -(-n_features // KERNELS_A_BANK)
        banks, n_channels = np.arange(n_banks), len(series.values)
        widest = max(1, (np.median(series.lengths[series.lengths > 0]) - 1) / (2 * REACH))
        self.dilations = (widest ** ((banks + 0.5) / n_banks) + 0.3).astype(np.int64)
        self.padded, self.differenced = banks % 2 == 0, banks % 4 >= 2
        # Each channel leads its share of the banks, so none is left out.
        self.channels = rng.integers(n_channels, size=(n_banks, MAX_MIXED_CHANNELS))
        self.channels[:, 0] = rng.permutation(np.resize(rng.permutation(n_channels), n_banks))
        used = np.arange(MAX_MIXED_CHANNELS) <= rng.integers(MAX_MIXED_CHANNELS, size=(n_banks, 1))
        used[:, 1:] &= self.channels[:, 1:] != self.channels[:, :1]
        self.signs = rng.choice([-1.0, 1.0], used.shape) * used
        weights = rng.permuted(np.tile([2, 2, 2, -1, -1, -1, -1, -1, -1], (n_banks, KERNELS_A_BANK, 1)), axis=2)
        self.weights = np.ascontiguousarray(weights[:, :, :-1].transpose(0, 2, 1), np.float32)
        self.thresholds = self._responses(series, rng)

    def _responses(self, series: PackedSeries, rng: np.random.Generator) -> np.ndarray:
        cases = rng.choice(np.flatnonzero(series.lengths), (len(self.dilations), 1, KERNELS_A_BANK))
        first, length = series.starts[cases], series.lengths[cases]
        steps = rng.integers(length) + np.append(OFFSETS, 0)[:, None] * self.dilations[:, None, None]

        def signal(at: np.ndarray) -> np.ndarray:
            taps = series.values[self.channels.T[:, :, None, None], first + np.clip(at, 0, length - 1)]
            return np.einsum("cbjk,bc->bjk", taps, self.signs)

        taps = signal(steps) - self.differenced[:, None, None] * signal(steps - 1)
        taps[(steps < 0) | (steps >= length)] = 0
        terms = self.weights * (taps[:, :-1] - taps[:, -1:])
        # Values on a grid tie with the threshold, and rounding must not decide those.
        return (terms.sum(axis=1) + 1e-4 * np.abs(taps).sum(axis=1)).astype(np.float32)

    def __call__(self, series: PackedSeries) -> np.ndarray:
        """The share of each case's time steps at which each kernel exceeds its threshold."""
        shares = np.zeros((len(series), *self.thresholds.shape), np.float32)
        banks = self.channels, self.signs, self.differenced, self.dilations, self.padded, self.weights, self.thresholds
        _pool(np.ascontiguousarray(series.values), series.starts, *banks, shares)
        return shares.reshape(len(series), -1)[:, : self.n_features]


@partial(kernel, fastmath={"contract"})
def _pool(
    values: np.ndarray,
    starts: np.ndarray,
    channels: np.ndarray,
    signs: np.ndarray,
    differenced: np.ndarray,
    dilations: np.ndarray,
    padded: np.ndarray,
    weights: np.ndarray,
    thresholds: np.ndarray,
    shares: np.ndarray,
) -> None:
    margin = REACH * dilations[-1]
    counts = np.empty(KERNELS_A_BANK, np.int32)
    for case in range(len(shares)):
        length = starts[case + 1] - starts[case]
        signal = np.zeros(length + 2 * margin + 1, np.float32)
        for bank in range(len(dilations) if length else 0):
            _mix(values, starts[case], length, channels[bank], signs[bank], differenced[bank], signal[margin:])
            reach = REACH * dilations[bank]
            edge = 0 if padded[bank] or length <= 2 * reach else reach
            n_steps = length - 2 * edge
            _count(signal[margin + edge - reach :], n_steps, dilations[bank], weights[bank], thresholds[bank], counts)
            for k in span(0, KERNELS_A_BANK):
                shares[case, bank, k] = np.float32(counts[k]) / np.float32(n_steps)


@inlined
def _mix(
    values: np.ndarray,
    start: int,
    length: int,
    channels: np.ndarray,
    signs: np.ndarray,
    differenced: bool,
    signal: np.ndarray,
) -> None:
    a, b, c = values[channels[0], start:], values[channels[1], start:], values[channels[2], start:]
    for t in span(0, length):
        signal[t] = signs[0] * a[t] + signs[1] * b[t] + signs[2] * c[t]
    if differenced:
        previous = signal[0]
        for t in span(0, length):
            previous, signal[t] = signal[t], signal[t] - previous


@inlined
def _count(x: np.ndarray, n_steps: int, d: int, w: np.ndarray, thresholds: np.ndarray, counts: np.ndarray) -> None:
    """The inner loop runs over the kernels, so that short series fill the processor's vectors as long ones do."""
    for k in span(0, len(counts)):
        counts[k] = 0
    for t in range(0, n_steps, 2):  # Two steps at once read the weights half as often.
        first, second, has_second = _taps(x, t, d), _taps(x, t + 1, d), t + 1 < n_steps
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
