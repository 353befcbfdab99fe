"""Several targets that each say yes or no, as the 0/1 columns of a label set."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.core.types.hierarchy import Hierarchy

# Targets with only these values are a label set. Yes and no could be classes, so they count only if the task says so.
_SWITCHES = {"0": 0, "1": 1, "false": 0, "true": 1}
_ANSWERS = _SWITCHES | {"no": 0, "yes": 1, "n": 0, "y": 1}


def is_label_set(y: pd.DataFrame) -> bool:
    """Whether there are several targets, and all hold only 0 and 1, or true and false."""
    return y.shape[1] > 1 and all(_as_zero_one(column, _SWITCHES) is not None for _, column in y.items())


def as_label_set(y: pd.DataFrame) -> pd.DataFrame:
    """The targets as 0 and 1. One that holds anything but yes or no is refused."""
    return label_frame(np.column_stack([_as_label(column) for _, column in y.items()]), y.columns)


def with_ancestors(y: pd.DataFrame, hierarchy: Hierarchy) -> pd.DataFrame:
    """Label columns in the hierarchy's order, with the ancestors of each label set too."""
    return label_frame(hierarchy.close(y[list(hierarchy.classes)].to_numpy()), hierarchy.classes)


def label_frame(labels: np.ndarray, names: Sequence) -> pd.DataFrame:
    """A 0/1 matrix as a frame, in the smallest dtype that holds it and its gaps."""
    has_gaps = labels.dtype.kind == "f" and np.isnan(labels).any()
    return pd.DataFrame(labels.astype(np.float32 if has_gaps else np.int8, copy=False), columns=names)


def _as_zero_one(column: pd.Series, words: dict[str, int]) -> np.ndarray | None:
    """The column as 0, 1 and NaN, or None if it holds another number or word."""
    if column.dtype != "category":
        numbers = column.to_numpy(float)
        return numbers if ((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all() else None
    meanings = [words.get(str(category).casefold()) for category in column.cat.categories]
    if None in meanings:
        return None
    return np.array([*meanings, np.nan])[column.array.codes]


def _as_label(column: pd.Series) -> np.ndarray:
    label = _as_zero_one(column, _ANSWERS)
    if label is None:
        other = next(value for value in column.dropna() if str(value).casefold().removesuffix(".0") not in _ANSWERS)
        raise InputError(f"the label {column.name!r} holds {other!r}, but a label is 0 or 1, or no or yes")
    return label
