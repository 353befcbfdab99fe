"""What the readers of networks share: from pairs of nodes to a graph, and from two networks to one dataset."""

import numpy as np
import pandas as pd
from scipy import sparse

from fewlabel.core.errors import InputError
from fewlabel.core.protocol.splits import Split
from fewlabel.core.types.table import Table
from fewlabel.core.typing import Adjacency, ArrayLike


def positions(numbers: ArrayLike, n_nodes: int) -> np.ndarray:
    """Check that node numbers lie from 0 to `n_nodes` − 1, and return them as integers."""
    places = np.asarray(numbers, np.int64)
    if ((places < 0) | (places >= n_nodes)).any():
        raise InputError(f"a node's number lies outside those of the {n_nodes:,} nodes")
    return places


def adjacency(pairs: ArrayLike, n_nodes: int, weights: np.ndarray | None = None) -> Adjacency:
    """The symmetric sparse matrix of links × 2 positions. Self-loops go, and a repeated link keeps its top weight.

    >>> adjacency([[0, 1], [1, 0], [2, 2]], 3).toarray().tolist()
    [[0.0, 1.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 0.0]]
    """
    low, high = np.sort(positions(pairs, n_nodes).reshape(-1, 2), axis=1).T
    if weights is None:
        weights = np.ones(len(low))

    by_pair = pd.Series(weights, index=low * n_nodes + high)
    by_pair = by_pair[low != high].groupby(level=0).max()
    rows, columns = np.array(np.divmod(by_pair.index.to_numpy(), n_nodes), np.int32)
    upper = sparse.csr_array((by_pair.to_numpy(float), (rows, columns)), shape=(n_nodes, n_nodes))
    return upper + upper.T


def side_by_side(networks: list[Table], test_network: Table | None) -> Table:
    """Stack networks with the same sparse features into one table, with no link between them.

    A `test_network` comes last, and makes the official split: learn from all the others, and predict on it.
    """
    parts = networks if test_network is None else [*networks, test_network]
    X = sparse.vstack([part.X for part in parts], format="csr")
    graph = sparse.block_diag([part.graph for part in parts], format="csr")
    y = pd.concat([part.y for part in parts], ignore_index=True)
    if y.ndim == 1 and parts[0].y.dtype == "category":
        y = y.astype("category")
    if test_network is None:
        return Table(X, y, graph=graph)

    rows = np.arange(len(y))
    n_train = sum(len(part.y) for part in networks)
    return Table(X, y, graph=graph, splits=(Split(rows[:n_train], rows[:0], rows[n_train:]),))
