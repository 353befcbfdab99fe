"""The one space in which the graph methods, cluster-then-label and their twin measure distances."""

import math
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from fewlabel.core.learning.encoding import Encoding, Scale


class Space(Encoding):
    """`Encoding`, which also scales each row of word counts to length 1, unless `scale` is None.

    On raw counts a short text is near every other. At length 1 the squared distance is 2 − 2·cos, whatever the lengths.
    Word counts are a sparse matrix of 20 or more columns that is at least three quarters zeros.
    """

    def __init__(self, values: Any, n_categories: np.ndarray, scale: Scale) -> None:
        super().__init__(values, n_categories, scale)
        is_wide = self.sparse and values.shape[1] >= 20
        self.by_angle = scale is not None and is_wide and np.count_nonzero(values.data) <= math.prod(values.shape) / 4

    def __call__(self, values: Any) -> Any:
        """Encode and scale rows."""
        rows = super().__call__(values)
        if not self.by_angle:
            return rows
        rows.sum_duplicates()
        # An empty row gets an axis of its own. At the origin, it would be the nearest neighbour of most rows.
        empty = sparse.csr_array(abs(rows).sum(axis=1)[:, None] == 0)
        return normalize(sparse.hstack([rows, empty], format="csr"))
