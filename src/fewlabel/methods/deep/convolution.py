"""The two layers of a graph convolutional network, and the part of a graph that they need."""

from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from fewlabel.methods.deep.inputs import as_tensor
from fewlabel.methods.deep.sparse import SparseMatrix, drop


def normalized_adjacency(weights: sparse.csr_array) -> sparse.csr_array:
    """Â = D^−½ (A + I) D^−½. A has the weights without self-loops, divided by their mean so that they have no unit.

    For a directed graph, the left D holds the row sums of A + I, and the right D its column sums.
    """
    links = weights - sparse.diags_array(weights.diagonal())
    looped = sparse.eye_array(links.shape[0], format="csr") + (links / links.data.mean() if links.nnz else links)
    left, right = (sparse.diags_array(looped.sum(axis=axis) ** -0.5) for axis in (1, 0))
    return sparse.csr_array(left @ looped @ right)


class Field:
    """All that the outputs of some `nodes` depend on: the links and features within two hops of them.

    Training needs the labelled nodes' outputs only, so a step costs little when they are few, however large the graph.
    """

    def __init__(self, adjacency: sparse.csr_array, features: Any, nodes: np.ndarray, device: torch.device) -> None:
        outer, near = _without_empty_columns(adjacency[nodes])
        inner, far = _without_empty_columns(adjacency[near])
        self.outer = SparseMatrix(outer, device)
        # Only word counts get dropout, so for other features Â X is a constant.
        if sparse.issparse(features):
            self.inner, self.words = SparseMatrix(inner, device), SparseMatrix(features[far], device)
            self.mixed = None
        else:
            self.mixed = as_tensor((inner @ features[far]).astype(np.float32), device)

    def first_layer(self, weights: Tensor, dropout: float) -> Tensor:
        """Â X W, for the nodes within one hop."""
        return self.inner.times(self.words.times(weights, dropout)) if self.mixed is None else self.mixed @ weights


def _without_empty_columns(matrix: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
    used = np.flatnonzero(np.bincount(matrix.indices, minlength=matrix.shape[1]))
    return matrix[:, used], used


class TwoLayers(nn.Module):
    """Â · relu(Â X W⁰ + b⁰) · W¹ + b¹, with Glorot's initial weights."""

    def __init__(self, n_inputs: int, n_hidden: int, bias: Tensor) -> None:
        super().__init__()
        self.w0 = nn.Parameter(nn.init.xavier_uniform_(torch.empty(n_inputs, n_hidden)))
        self.w1 = nn.Parameter(nn.init.xavier_uniform_(torch.empty(n_hidden, len(bias))))
        self.b0, self.b1 = nn.Parameter(torch.zeros(n_hidden)), nn.Parameter(bias)

    def forward(self, field: Field, dropout: float = 0) -> Tensor:
        """The outputs of the field's nodes."""
        hidden = (field.first_layer(self.w0, dropout) + self.b0).relu()
        return field.outer.times(drop(hidden, dropout)) @ self.w1 + self.b1
