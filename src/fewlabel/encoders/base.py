"""What the encoders of one column share."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from fewlabel.core.errors import InputError


class ColumnEncoder(TransformerMixin, BaseEstimator):
    """Turns each cell of one column into a dense row of length 1, and an empty cell into zeros.

    The squared distance between two rows is then 2 − 2·cos, so every learner compares them by their angle.
    """

    kind: ClassVar[str]  # The slot of a `TableEncoder` that it fills.

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.one_d_array = True
        tags.input_tags.two_d_array = False
        return tags


def as_strings(X: Any, what: str) -> list[str]:
    """The cells of a list, a Series or a table of one column, without outer spaces. A missing cell is empty."""
    cells = np.asarray(X, dtype=object)
    if cells.ndim == 0 or cells.size != len(cells) or not len(cells):
        found = "a single value" if cells.ndim == 0 else f"of shape {cells.shape}"
        raise InputError(f"X must be one column of {what}, and it is {found}; a TableEncoder takes a whole table")
    cells = cells.ravel()
    return ["" if missing else str(cell).strip() for cell, missing in zip(cells, pd.isna(cells), strict=True)]
