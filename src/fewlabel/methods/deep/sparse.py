"""A constant sparse matrix times a dense one, with a gradient. Torch's own product transposes anew at every step."""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional as F

from fewlabel.core.typing import Matrix


class SparseMatrix:
    """A SciPy matrix on a device, stored by rows and by columns."""

    def __init__(self, matrix: Matrix, device: torch.device) -> None:
        rows = sparse.csr_array(matrix)
        self.values = torch.as_tensor(rows.data, dtype=torch.float32, device=device)
        self.by_row = _structure(rows, device)

        # With each entry's position as its value, a conversion to columns tells the order that `values` has there.
        columns = sparse.csr_array((np.arange(rows.nnz), rows.indices, rows.indptr), rows.shape).tocsc()
        self.by_column = _structure(columns, device)
        self.column_order = torch.as_tensor(columns.data, dtype=torch.int64, device=device)

    def times(self, dense: Tensor, dropout: float = 0) -> Tensor:
        """Multiply by a dense matrix, after dropout on this matrix's entries."""
        return _Product.apply(dense, self, drop(self.values, dropout))


def drop(x: Tensor, share: float) -> Tensor:
    """Dropout: zero that share of the entries, and scale up the others. Quicker on a CPU than torch's."""
    if share == 0:
        return x
    is_kept = torch.rand_like(x) >= share
    return x * is_kept / (1 - share)


def _structure(matrix: sparse.csr_array | sparse.csc_array, device: torch.device) -> tuple[Tensor, Tensor]:
    """The index of each entry, and the entry at which each row or column starts."""
    indices = torch.as_tensor(matrix.indices, dtype=torch.int64, device=device)
    starts = torch.as_tensor(matrix.indptr[:-1], dtype=torch.int64, device=device)
    return indices, starts


class _Product(torch.autograd.Function):
    """The product of a sparse and a dense matrix, with a gradient for the dense one."""

    @staticmethod
    def forward(context: Any, dense: Tensor, matrix: SparseMatrix, values: Tensor) -> Tensor:
        context.matrix = matrix
        context.values = values
        return _weighted_sums(dense, matrix.by_row, values)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        values = context.values.index_select(0, context.matrix.column_order)
        return _weighted_sums(gradient, context.matrix.by_column, values), None, None


def _weighted_sums(dense: Tensor, structure: tuple[Tensor, Tensor], weights: Tensor) -> Tensor:
    """Multiply the sparse matrix with this `structure` and these `weights` by a dense one."""
    indices, starts = structure
    return F.embedding_bag(indices, dense.detach().contiguous(), starts, mode="sum", per_sample_weights=weights)
