"""A node's attributes and neighbours as matrices."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.preprocessing import MultiLabelBinarizer, normalize

from fewlabel.columns.encoder_choice import ColumnEncoders
from fewlabel.columns.table_encoder import TableEncoder
from fewlabel.core.types.network import HeterogeneousNetwork, Nodes
from fewlabel.methods.graph.base import is_identity


def neighbors_of(network: HeterogeneousNetwork, node_type: str) -> sparse.csr_array:
    """Return a 0/1 row for each node of a type, with a column for each node that a link type can lead to."""
    blocks = [network.matrix(step) for step in network.steps() if step.start == node_type]
    # With a column of zeros, a type without links still has a matrix.
    blocks.append(sparse.csr_array((len(network.nodes[node_type]), 1)))
    return sparse.hstack(blocks, format="csr", dtype=np.float32)


def split_attributes(nodes: Nodes) -> tuple[pd.DataFrame, dict[str, sparse.csr_array]]:
    """Split the nodes' attributes into a frame of plain columns, and matrices by name.

    The matrices are the nodes' `features` and one for each column of keyword lists. Dates become days, and a column
    that cannot make two nodes alike is left out.
    """
    plain = {}
    matrices = {} if nodes.features is None else {"features": nodes.features}
    for name, column in nodes.attributes.items():
        if column.dtype == object and any(map(_is_list, column)):
            matrices[f"keywords of {name}"] = _keyword_matrix(column)
            continue

        column = column.infer_objects()
        if column.dtype.kind in "mM":  # Durations and dates.
            column = (column - column.min()) / pd.Timedelta(days=1)
        if _is_informative(column):
            plain[str(name)] = column
    filled = {name: matrix for name, matrix in matrices.items() if matrix.nnz}
    return pd.DataFrame(plain, index=nodes.attributes.index), filled


def attribute_blocks(nodes: Nodes) -> dict[str, pd.DataFrame | sparse.csr_array]:
    """Return the attributes by name, in blocks: the plain columns, each matrix, and each column for an encoder.

    The last are texts, images, molecules and series, which `split_attributes` leaves out if no two are equal.
    """
    plain, matrices = split_attributes(nodes)
    matrices = {name: matrix for name, matrix in matrices.items() if not is_identity(matrix)}
    embedded = {}
    for name, column in nodes.attributes.items():
        may_be_embedded = column.dtype.kind == "O" and not any(map(_is_list, column))
        if may_be_embedded and ColumnEncoders(offline=True).embeds(column.to_frame()):
            embedded[f"column {name}"] = column.to_frame()
            plain = plain.drop(columns=str(name), errors="ignore")

    blocks = {"attributes": plain} if plain.shape[1] else {}
    return blocks | matrices | embedded


def _is_list(cell: object) -> bool:
    return isinstance(cell, list | tuple | set | np.ndarray)


def _keyword_matrix(column: pd.Series) -> sparse.csr_array:
    """Return a 0/1 matrix of nodes × keywords. A cell that holds no list has no keywords."""
    keywords = [list(map(str, cell)) if _is_list(cell) else [] for cell in column]
    return sparse.csr_array(MultiLabelBinarizer(sparse_output=True).fit_transform(keywords), dtype=np.float32)


def _is_informative(column: pd.Series) -> bool:
    """Whether a column varies, and holds either numbers or categories that some nodes share."""
    n_distinct = column.nunique()
    is_numeric = column.dtype.kind in "biuf"
    return bool(n_distinct > 1 and (is_numeric or n_distinct < column.count()))


def attribute_matrix(network: HeterogeneousNetwork, node_type: str) -> sparse.csr_array:
    """Return the attributes as numbers: plain columns as z-scores, and each row of a matrix at length 1."""
    plain, matrices = split_attributes(network.nodes[node_type])
    n_nodes, n_plain = plain.shape
    blocks = [sparse.csr_array((n_nodes, 0))]
    blocks += [normalize(matrix) for matrix in matrices.values()]

    if n_plain:
        encoded = TableEncoder("standard").fit_transform(plain)
        # A node without any value gets zeros. The others get about length 1, like the rows of the matrices.
        has_values = plain.notna().any(axis=1).to_numpy()
        encoded = np.where(has_values[:, None], encoded, 0)
        blocks.append(sparse.csr_array(encoded / np.sqrt(n_plain)))
    return sparse.hstack(blocks, format="csr", dtype=float)
