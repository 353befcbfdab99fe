"""The place where labels are hidden from a method, coded for it, and read back."""

from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.learning.inputs import take_rows
from fewlabel.core.task import TargetType
from fewlabel.core.typing import ArrayLike
from fewlabel.study.evaluation.predictions import Predictions

UNDECIDED = -1  # What a method predicts for a row that it gives no class.


class LabelCoder:
    """Codes the labels of the `labeled` rows of `y` for a method, and hides those of the other rows.

    Classes become codes 0, 1, … of those among the labelled rows, so that neither a category list nor a gap in the
    codes tells of another class.

    >>> LabelCoder(pd.Series(["oak", "ash", "fern"]), "classes", np.array([0, 2])).visible(np.arange(3))
    array([ 1., nan,  0.])
    """

    def __init__(self, y: pd.Series | pd.DataFrame, target_type: TargetType, labeled: np.ndarray) -> None:
        self.y = y
        self.target_type = target_type
        self.labeled = labeled
        self.classes: list[np.ndarray] = []
        self.values = self._cells(labeled)
        if target_type == "classes":
            codes, classes = zip(*(pd.factorize(column, sort=True) for column in self.values.T), strict=True)
            self.classes = list(classes)
            self.values = np.where(pd.isna(self.values), np.nan, np.column_stack(codes))

    def visible(self, rows: np.ndarray, unlabeled: float = np.nan) -> np.ndarray:
        """The coded labels of these rows, with `unlabeled` for every one that is hidden or unknown."""
        positions = pd.Index(self.labeled).get_indexer(rows)
        y = np.full((len(rows), self.values.shape[1]), np.nan)
        y[positions >= 0] = self.values[positions[positions >= 0]]

        y[np.isnan(y)] = unlabeled
        if self.target_type != "numbers" and not np.isnan(y).any():
            y = y.astype(int)
        return y[:, 0] if self.y.ndim == 1 else y

    def predictions(
        self, setting: str, rows: np.ndarray, answers: ArrayLike | None, scores: ArrayLike | None = None, **fields: Any
    ) -> Predictions:
        """Build `Predictions` from a method's coded answers and its scores: decoded, and beside the truth.

        Outputs of the wrong shape, and codes of classes that the method was not given, raise `ValueError`.
        """
        truth = self._cells(rows)
        predicted = None
        if answers is not None:
            predicted = _with_shape(answers, truth.shape, "predictions")
            if self.classes:
                predicted = np.column_stack(list(map(_decode, predicted.T, self.classes)))

        if scores is not None:
            n_columns = sum(map(len, self.classes)) or truth.shape[1]
            scores = _with_shape(scores, (len(rows), n_columns), "scores")

        return Predictions(
            setting=setting,
            target_type=self.target_type,
            rows=rows,
            truth=truth,
            predicted=predicted,
            scores=scores,
            classes=self.classes,
            targets=list(self.y) if self.y.ndim > 1 else [],
            **fields,
        )

    def _cells(self, rows: np.ndarray) -> np.ndarray:
        """The true labels as rows × targets: objects for classes, and else floats."""
        frame = pd.DataFrame(take_rows(self.y, rows))
        if self.target_type == "classes":
            return frame.astype(object).to_numpy()
        return frame.to_numpy(float, na_value=np.nan)


def _with_shape(values: ArrayLike, shape: tuple[int, ...], what: str) -> np.ndarray:
    """A method's output as floats of this shape. `what` names the output in the error."""
    values = np.asarray(values, float)
    if values.size != np.prod(shape) or len(values) != shape[0]:
        raise ValueError(f"its {what} have the shape {values.shape}, not {shape}")
    return values.reshape(shape)


def _decode(codes: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Turn codes into classes. An undecided row gets None, and so counts as wrong; any other code is a fault."""
    positions = pd.RangeIndex(len(classes)).get_indexer(codes)
    is_no_class = positions < 0
    # A method that decides no row at all has misread its labels.
    faults = codes if is_no_class.all() else codes[is_no_class & (codes != UNDECIDED)]
    if len(faults) and len(classes):
        raise ValueError(
            f"{len(faults)} of its {len(codes)} predictions, such as {faults[0]:g}, are none of the classes that it "
            f"was given, 0 to {len(classes) - 1}"
        )
    return np.array([*classes, None], object)[positions]
