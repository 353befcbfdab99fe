"""Whether the labels so far are classes or numbers."""

from typing import Any, Literal, get_args

import pandas as pd
from scipy import sparse
from sklearn.base import is_classifier, is_regressor

from fewlabel.core.errors import InputError, nearest
from fewlabel.core.learning.targets import Targets, check_classes, check_numbers

Task = Literal["auto", "classification", "regression"]
MAX_CODE = 100  # Whole numbers from −1 up to this may be codes of classes.


def read_targets(y: Any, task: Task, estimator: Any, unlabeled: Any) -> Targets:
    """Read `y` as classes or as numbers: as `task` says, else as the estimator takes it, else as it looks."""
    if task not in get_args(Task):
        raise InputError(nearest("task", task, get_args(Task)))
    if task == "auto" and estimator is not None and (is_classifier(estimator) or is_regressor(estimator)):
        task = "classification" if is_classifier(estimator) else "regression"
    if task == "regression" or (task == "auto" and looks_like_numbers(y, unlabeled)):
        return check_numbers(y, unlabeled)
    return check_classes(y, unlabeled)


def looks_like_numbers(y: Any, unlabeled: Any) -> bool:
    """Numbers, unless they look like codes: few distinct whole numbers, or most of a short range."""
    frame = pd.DataFrame(y.toarray() if sparse.issparse(y) else y)
    if any(isinstance(dtype, pd.CategoricalDtype) for dtype in frame.dtypes):
        return False
    known = pd.Series(frame.to_numpy().ravel()).dropna()
    known = known[known != unlabeled].infer_objects()
    if known.dtype.kind not in "iuf":
        return False
    distinct = known.unique()
    if (distinct % 1 != 0).any():
        return True
    is_code = distinct.min() >= -1 and distinct.max() <= MAX_CODE
    few = len(distinct) <= max(2, min(len(known) / 3, 20))
    return not (few or (is_code and (distinct.max() < 20 or distinct.min() <= 1 < 2 * len(distinct) - distinct.max())))
