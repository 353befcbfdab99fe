"""The predictor that every other must beat."""

from typing import Self

import numpy as np

from fewlabel.core.task import Task
from fewlabel.core.typing import MatrixLike
from fewlabel.study.evaluation.labels import UNDECIDED


class Constant:
    """The baseline that ignores the features. It predicts the commonest class, the mean, or each label's frequency.

    >>> Constant().fit(None, np.array([1, 0, 1, np.nan])).predict(np.zeros((2, 5))).tolist()
    [[1], [1]]
    """

    def __init__(self, task: Task = Task.MULTICLASS) -> None:
        self.task = task

    def fit(self, X: MatrixLike, y: np.ndarray, node_type: str | None = None) -> Self:
        """Count the labels. `y` has classes as codes, and NaN where unlabelled. `X` may also be a network."""
        y = y.reshape(len(y), -1).astype(float)
        is_known = ~np.isnan(y)
        if self.task.target_type in ("numbers", "label_sets"):
            self.scores_ = np.nansum(y, axis=0) / np.maximum(is_known.sum(axis=0), 1)
            self.answer_ = self.scores_ if self.task.target_type == "numbers" else self.scores_ > 0.5
        else:
            counts_by_target = [
                np.bincount(codes[known].astype(int)) for codes, known in zip(y.T, is_known.T, strict=True)
            ]
            self.scores_ = np.concatenate([counts / counts.sum() for counts in counts_by_target])
            self.answer_ = np.array([counts.argmax() if len(counts) else UNDECIDED for counts in counts_by_target])

        self.label_distributions_ = np.broadcast_to(self.scores_, (len(y), len(self.scores_)))
        return self

    def predict(self, X: MatrixLike) -> np.ndarray:
        """Predict the same for each row, as rows × targets."""
        return np.tile(self.answer_, (X.shape[0], 1))

    def predict_proba(self, X: MatrixLike) -> np.ndarray:
        """Predict the frequencies among the labelled rows, for each row."""
        return np.tile(self.scores_, (X.shape[0], 1))
