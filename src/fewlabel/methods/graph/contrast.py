"""Restore the contrast of predictions that were spread over a graph. This step is ours, and in none of the papers.

Few labels among many rows give nearly constant predictions, and the constant picks one class for all rows.
"""

from typing import Annotated

import numpy as np
from pydantic import Field

from fewlabel.core.task import TargetType

Contrast = Annotated[float, Field(gt=0, le=1)] | None
# By default, predictions are stretched until they vary this many times as much as the labels.
CONTRAST = 0.6


def stretch(
    predictions: np.ndarray,
    known: np.ndarray,
    contrast: Contrast,
    target_type: TargetType = "classes",
    centre: np.ndarray | None = None,
    among: np.ndarray | bool = True,
) -> np.ndarray:
    """Stretch predictions f around `centre` until they vary `contrast` times as much as the labels.

    If their mean absolute deviation is only a share s of that, f becomes (f − centre) / s + s·centre + (1 − s)·ȳ: the
    flatter f is, the more the labels' mean ȳ sets its level. The `known` rows and rows of NaN stay as they are.
    The mean, which is the default centre, and the deviation are taken `among` some rows, by default all.

    >>> flat = np.repeat([[1, 0], [0, 1], [0.72, 0.28], [0.68, 0.32]], [1, 1, 500, 500], axis=0)
    >>> stretch(flat, np.arange(1002) < 2, 0.6)[[2, -1]].round(2).tolist()
    [[0.62, 0.38], [0.4, 0.6]]
    """
    # Among many rare labels, the flat ones are mostly those that the links say nothing about.
    if contrast is None or target_type == "label_sets" or known.all():
        return predictions

    reached = predictions[~np.isnan(predictions[:, 0]) & among]
    labels = predictions[known]
    s = _share_of_wanted_deviation(reached, labels, contrast, pooled=target_type == "classes")
    if (s == 1).all():
        return predictions

    if centre is None:
        centre = reached.mean(axis=0)
    label_mean = labels.mean(axis=0)
    stretched = (predictions - centre) / s + s * centre + (1 - s) * label_mean

    if target_type == "numbers":
        stretched = stretched.clip(labels.min(axis=0), labels.max(axis=0))
    else:
        # A smooth floor at zero keeps the order of classes and of rows, and makes no row certain.
        stretched += np.hypot(stretched, 2 * (1 - s) * label_mean.min())
        stretched /= stretched.sum(axis=1, keepdims=True)
    return np.where(known[:, None], predictions, stretched)


def _share_of_wanted_deviation(
    predictions: np.ndarray, labels: np.ndarray, contrast: float, pooled: bool
) -> np.ndarray:
    """The s of `stretch`, for each column or `pooled` over them. It is 1 where there is nothing to stretch."""
    mean = predictions.mean(axis=0)
    low = labels.min(axis=0)
    high = labels.max(axis=0)
    deviations = np.array(
        [
            np.abs(predictions - mean).mean(axis=0),
            np.abs(labels - labels.mean(axis=0)).mean(axis=0),
            # Predictions with a lopsided mean can vary only this much, however certain they are.
            2 * (mean - low) * (high - mean) / np.where(high > low, high - low, 1),
        ]
    )
    if pooled:
        deviations = deviations.sum(axis=1, keepdims=True)

    actual, of_labels, largest_possible = deviations
    wanted = contrast * np.minimum(of_labels, largest_possible)
    return np.divide(actual, wanted, out=np.ones_like(actual), where=(actual > 0) & (actual < wanted))
