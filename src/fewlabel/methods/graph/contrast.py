"""Few labels among many rows give nearly constant scores, and the constant picks one class for all. This undoes it."""

from typing import Annotated

import numpy as np
from pydantic import Field

from fewlabel.core.task import Kind

Contrast = Annotated[float, Field(gt=0, le=1)] | None
CONTRAST = 0.6


def stretch(
    scores: np.ndarray,
    known: np.ndarray,
    contrast: Contrast,
    kind: Kind = "classes",
    centre: np.ndarray | None = None,
    among: np.ndarray | bool = True,
) -> np.ndarray:
    """Stretch scores f around `centre`, by default their mean, until they vary `contrast` times as much as the labels.

    If their mean absolute deviation is only a share s of that, f becomes (f − centre) / s + s·centre + (1 − s)·ȳ: the
    flatter the scores, the more the labels' mean ȳ sets their level. The `known` rows and rows of NaN stay as they are.
    The deviation is taken `among` some rows, by default all.

    >>> flat = np.repeat([[1, 0], [0, 1], [0.72, 0.28], [0.68, 0.32]], [1, 1, 500, 500], axis=0)
    >>> stretch(flat, np.arange(1002) < 2, 0.6)[[2, -1]].round(2).tolist()
    [[0.62, 0.38], [0.4, 0.6]]
    """
    # Among many rare labels, the flat ones are mostly those that the links say nothing about.
    if contrast is None or kind == "label_sets" or known.all():
        return scores
    reached, labels = scores[~np.isnan(scores[:, 0]) & among], scores[known]
    mean, level, low, high = reached.mean(axis=0), labels.mean(axis=0), labels.min(axis=0), labels.max(axis=0)
    # Scores with a lopsided mean cannot vary as much as evenly drawn labels do, however certain they are.
    possible = 2 * (mean - low) * (high - mean) / np.where(high > low, high - low, 1)
    spreads = np.array([np.abs(reached - mean).mean(axis=0), np.abs(labels - level).mean(axis=0), possible])
    spread, *bounds = spreads.sum(axis=1, keepdims=True) if kind == "classes" else spreads
    wanted = contrast * np.minimum(*bounds)
    s = np.divide(spread, wanted, out=np.ones_like(spread), where=(spread > 0) & (spread < wanted))
    if (s == 1).all():
        return scores
    centre = mean if centre is None else centre
    stretched = (scores - centre) / s + s * centre + (1 - s) * level
    if kind == "numbers":
        stretched = stretched.clip(low, high)
    else:
        # A smooth floor at zero keeps the order of classes and of rows, and makes no row certain.
        stretched += np.hypot(stretched, 2 * (1 - s) * level.min())
        stretched /= stretched.sum(axis=1, keepdims=True)
    return np.where(known[:, None], scores, stretched)
