"""A node's attributes and neighbours as matrices."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import MultiLabelBinarizer, normalize

from fewlabel.columns.table_encoder import TableEncoder
from fewlabel.core.types.network import HeterogeneousNetwork, Nodes


def neighbors_of(network: HeterogeneousNetwork, kind: str) -> sparse.csr_array:
    """A 0/1 row for each node of a type, with a column for each node that a link type can lead to."""
    blocks = [network.matrix(step) for step in network.steps() if step.start == kind]
    return sparse.hstack([*blocks, sparse.csr_array((len(network.nodes[kind]), 1))], format="csr", dtype=np.float32)


def split_attributes(nodes: Nodes) -> tuple[pd.DataFrame, list[sparse.csr_array]]:
    """The columns of plain values that can make two nodes alike, and the matrices: features and keyword lists."""
    plain, matrices = {}, [] if nodes.features is None else [nodes.features]
    for name, column in nodes.attributes.items():
        is_list = [isinstance(cell, list | tuple | set | np.ndarray) for cell in column if column.dtype == object]
        if any(is_list):
            lists = [list(map(str, cell)) if listed else [] for cell, listed in zip(column, is_list, strict=True)]
            matrices.append(sparse.csr_array(MultiLabelBinarizer(sparse_output=True).fit_transform(lists), dtype="f"))
            continue
        column = column.infer_objects()
        if column.dtype.kind in "mM":
            column = (column - column.min()) / pd.Timedelta(days=1)
        if column.nunique() > 1 and (column.dtype.kind in "biuf" or column.nunique() < column.count()):
            plain[str(name)] = column
    return pd.DataFrame(plain, index=nodes.attributes.index), [matrix for matrix in matrices if matrix.nnz]


def attribute_matrix(network: HeterogeneousNetwork, kind: str) -> sparse.csr_array:
    """The attributes as numbers: plain columns as z-scores, and each row of a matrix of features at length 1."""
    plain, matrices = split_attributes(network.nodes[kind])
    blocks = [sparse.csr_array((len(plain), 0)), *map(normalize, matrices)]
    if plain.shape[1]:
        encoded = TableEncoder("standard").fit_transform(plain) * plain.notna().any(axis=1).to_numpy()[:, None]
        blocks.append(sparse.csr_array(encoded / np.sqrt(plain.shape[1])))
    return sparse.hstack(blocks, format="csr", dtype=float)
