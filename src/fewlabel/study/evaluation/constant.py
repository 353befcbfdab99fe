"""The predictor that every other must beat."""

from typing import Any, Self

import numpy as np

from fewlabel.core.task import Task


class Constant:
    """Ignores the features. It answers the commonest labelled class, the mean, or the frequency of each label.

    >>> Constant().fit(None, np.array([1, 0, 1, np.nan])).predict(np.zeros((2, 5))).tolist()
    [[1], [1]]
    """

    def __init__(self, task: Task = Task.MULTICLASS) -> None:
        self.task = task

    def fit(self, X: Any, y: np.ndarray, node_type: str | None = None) -> Self:
        """`y` has classes as codes, and NaN where unlabelled. `X` may be a network, as for a node classifier."""
        y = y.reshape(len(y), -1).astype(float)
        if self.task.kind in ("numbers", "label_sets"):
            self.scores_ = np.nansum(y, axis=0) / np.maximum((~np.isnan(y)).sum(axis=0), 1)
            self.answer_ = self.scores_ if self.task.kind == "numbers" else self.scores_ > 0.5
        else:
            counts = [np.bincount(column[~np.isnan(column)].astype(int)) for column in y.T]
            self.scores_ = np.concatenate([own / own.sum() for own in counts])
            self.answer_ = np.array([own.argmax() if len(own) else -1 for own in counts])
        self.label_distributions_ = np.broadcast_to(self.scores_, (len(y), len(self.scores_)))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Rows × targets."""
        return np.tile(self.answer_, (X.shape[0], 1))

    def predict_proba(self, X: Any) -> np.ndarray:
        """The frequencies among the labelled rows, for each row."""
        return np.tile(self.scores_, (X.shape[0], 1))
