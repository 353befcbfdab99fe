"""The primary metric of each task. Each leaves out the targets whose true value is missing."""

from typing import Any

import numpy as np
import pandas as pd


def lower_is_better(metric: str) -> bool:
    """A metric's name gives its direction: errors and losses are better when lower, all else when higher."""
    return metric.endswith(("rmse", "error", "loss")) or metric in ("mae", "mse")


def accuracy(truth: Any, predicted: Any, weights: Any = None) -> float:
    """The share of right classes, averaged over the targets."""
    truth = np.asarray(truth, dtype=object).reshape(len(truth), -1)
    predicted = np.asarray(predicted, dtype=object).reshape(truth.shape)
    weights = np.ones(len(truth)) if weights is None else np.asarray(weights)
    return _mean([
        np.average(truth[known, t] == predicted[known, t], weights=weights[known])
        for t, known in enumerate(~pd.isna(truth).T) if known.any()
    ])  # fmt: skip


def rrmse(truth: Any, predicted: Any) -> float:
    """√(Σ(y − ŷ)² / Σ(y − ȳ)²), with ȳ the mean of these rows, averaged over the targets that vary in them.

    >>> rrmse([1, 3, None], [2, 2, 7])
    1.0
    """
    truth = _floats(truth)
    predicted = _floats(predicted).reshape(truth.shape)
    return _mean([
        np.sqrt(np.mean((truth[known, t] - predicted[known, t]) ** 2) / truth[known, t].var())
        for t, known in enumerate(~np.isnan(truth).T) if known.any() and np.ptp(truth[known, t]) > 0
    ])  # fmt: skip


def average_precision(truth: Any, scores: Any) -> float:
    """The area under one precision–recall curve over all (row, label) pairs, without interpolation."""
    truth = _floats(truth)
    scores = _floats(scores).reshape(truth.shape)
    hits, candidates = np.sort(scores[truth == 1]), np.sort(scores[~np.isnan(truth)])
    if np.isnan(candidates).any():
        return np.nan
    # The precision at each positive pair, counting every pair that ties with it.
    return _mean((len(hits) - hits.searchsorted(hits)) / (len(candidates) - candidates.searchsorted(hits)))


def _floats(values: Any) -> np.ndarray:
    if isinstance(values, pd.Series | pd.DataFrame):
        values = values.to_numpy(np.float64, na_value=np.nan)
    return np.asarray(values, dtype=np.float64).reshape(len(values), -1)


def _mean(values: Any) -> float:
    return float(np.mean(values)) if len(values) else np.nan
