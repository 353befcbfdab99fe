"""A constant sparse matrix times a dense one, with a gradient. Torch's own product transposes anew at every step."""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor
from torch.nn import functional as F


class SparseMatrix:
    """A SciPy matrix on a device, stored by rows and by columns."""

    def __init__(self, matrix: Any, device: torch.device) -> None:
        rows = sparse.csr_array(matrix)
        columns = sparse.csr_array((np.arange(rows.nnz), rows.indices, rows.indptr), rows.shape).tocsc()
        self.values = torch.as_tensor(rows.data, dtype=torch.float32, device=device)
        self.by_row, self.by_column = (
            [torch.as_tensor(part, dtype=torch.int64, device=device) for part in (stored.indices, stored.indptr[:-1])]
            for stored in (rows, columns)
        )
        self.column_order = torch.as_tensor(columns.data, dtype=torch.int64, device=device)

    def times(self, dense: Tensor, dropout: float = 0) -> Tensor:
        """The product, after dropout on this matrix's entries."""
        return _Product.apply(dense, self, drop(self.values, dropout))


def drop(x: Tensor, share: float) -> Tensor:
    """Dropout: zero that share of the entries, and scale up the others. Quicker on a CPU than torch's."""
    return x * (torch.rand_like(x) >= share) / (1 - share) if share else x


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, dense: Tensor, matrix: SparseMatrix, values: Tensor) -> Tensor:
        context.matrix, context.values = matrix, values
        return _weighted_sums(dense, matrix.by_row, values)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        values = context.values.index_select(0, context.matrix.column_order)
        return _weighted_sums(gradient, context.matrix.by_column, values), None, None


def _weighted_sums(dense: Tensor, structure: list[Tensor], weights: Tensor) -> Tensor:
    indices, starts = structure
    return F.embedding_bag(indices, dense.detach().contiguous(), starts, mode="sum", per_sample_weights=weights)
