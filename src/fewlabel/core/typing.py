"""Names for the types that signatures share."""

from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

# What a user may pass as `X`: an array, a list, a sparse matrix, or a pandas, Arrow or polars frame. No union is
# complete, since `indexable` also takes anything with a `shape` or a `to_pandas`.
MatrixLike: TypeAlias = Any
# The same for `y`, `groups` and `sample_weight`: one value, or one row of values, for each row of `X`.
ArrayLike: TypeAlias = Any
# Rows × features after the input check: float64, dense or in CSR form.
Matrix: TypeAlias = np.ndarray | sparse.csr_array
# Rows × rows weights of links.
Adjacency: TypeAlias = sparse.csr_array
# Objects that follow scikit-learn's conventions: with `fit` and `predict`, or with `fit` and `transform`.
# They need not inherit from its classes, and importing those would slow down every command.
Estimator: TypeAlias = Any
Transformer: TypeAlias = Any
