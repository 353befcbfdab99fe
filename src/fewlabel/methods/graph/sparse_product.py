"""A sparse matrix times a dense one, for graphs whose nodes do not fit in the processor's cache."""

import numpy as np

from fewlabel._numba.compiling import kernel
from fewlabel._numba.prefetch import fetch_ahead


@kernel
def multiply(starts: np.ndarray, columns: np.ndarray, weights: np.ndarray, dense: np.ndarray, out: np.ndarray) -> None:
    """Write the product of a CSR matrix and `dense` to `out`, adding in SciPy's order."""
    for i in range(len(out)):
        for k in range(dense.shape[1]):
            out[i, k] = 0
        for link in range(starts[i], starts[i + 1]):
            fetch_ahead(dense, columns, link)
            j = np.uintp(columns[link])
            weight = weights[link]
            for k in range(dense.shape[1]):
                out[i, k] += weight * dense[j, k]
