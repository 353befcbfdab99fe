"""Whether the labels so far are classes or numbers."""

from typing import Any, Literal

import pandas as pd
from scipy import sparse

Task = Literal["auto", "classification", "regression"]
MAX_CODE = 100  # Whole numbers from −1 up to this may be codes of classes.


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
