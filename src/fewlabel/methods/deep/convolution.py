"""The two layers of a graph convolutional network, and the part of a graph that they need."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from fewlabel.core.typing import Matrix
from fewlabel.methods.deep.inputs import as_tensor
from fewlabel.methods.deep.sparse import SparseMatrix, drop


def normalized_adjacency(weights: sparse.csr_array) -> sparse.csr_array:
    """Compute the normalised adjacency Â = D^−½ (A + I) D^−½.

    A has the weights without self-loops, divided by their mean so that they have no unit.
    For a directed graph, the left D holds the row sums of A + I, and the right D its column sums.
    """
    links = weights - sparse.diags_array(weights.diagonal())
    if links.nnz:
        links = links / links.data.mean()
    looped = sparse.eye_array(links.shape[0], format="csr") + links

    left = sparse.diags_array(looped.sum(axis=1) ** -0.5)
    right = sparse.diags_array(looped.sum(axis=0) ** -0.5)
    return sparse.csr_array(left @ looped @ right)


class ReceptiveField:
    """The links and features within two hops of some `nodes`, which are all that their outputs depend on.

    Training needs the labelled nodes' outputs only, so a step costs little when they are few, however large the graph.
    """

    def __init__(self, adjacency: sparse.csr_array, features: Matrix, nodes: np.ndarray, device: torch.device) -> None:
        second_layer_links, within_one_hop = _without_empty_columns(adjacency[nodes])
        first_layer_links, within_two_hops = _without_empty_columns(adjacency[within_one_hop])
        self.second_layer_links = SparseMatrix(second_layer_links, device)

        # Only word counts get dropout, so for other features Â X is a constant.
        self.propagated_features = None
        if sparse.issparse(features):
            self.first_layer_links = SparseMatrix(first_layer_links, device)
            self.word_counts = SparseMatrix(features[within_two_hops], device)
        else:
            propagated = first_layer_links @ features[within_two_hops]
            self.propagated_features = as_tensor(propagated.astype(np.float32), device)

    def first_layer(self, weights: Tensor, dropout: float) -> Tensor:
        """Compute Â X W, for the nodes within one hop."""
        if self.propagated_features is not None:
            return self.propagated_features @ weights
        return self.first_layer_links.times(self.word_counts.times(weights, dropout))


def _without_empty_columns(matrix: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
    """Return the matrix without its empty columns, and the positions of those that are kept."""
    used = np.flatnonzero(np.bincount(matrix.indices, minlength=matrix.shape[1]))
    return matrix[:, used], used


class TwoLayers(nn.Module):
    """Two graph convolutions, Â · relu(Â X W⁰ + b⁰) · W¹ + b¹, with Glorot's initial weights. b¹ starts at `bias`."""

    def __init__(self, n_inputs: int, n_hidden: int, bias: Tensor) -> None:
        super().__init__()
        self.w0 = nn.Parameter(nn.init.xavier_uniform_(torch.empty(n_inputs, n_hidden)))
        self.w1 = nn.Parameter(nn.init.xavier_uniform_(torch.empty(n_hidden, len(bias))))
        self.b0 = nn.Parameter(torch.zeros(n_hidden))
        self.b1 = nn.Parameter(bias)

    def forward(self, field: ReceptiveField, dropout: float = 0) -> Tensor:
        """Compute the outputs of the field's nodes."""
        hidden = (field.first_layer(self.w0, dropout) + self.b0).relu()
        return field.second_layer_links.times(drop(hidden, dropout)) @ self.w1 + self.b1
