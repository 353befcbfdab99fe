"""A network without features whose nodes belong to groups, such as BlogCatalog3."""

import numpy as np
import pandas as pd

from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table
from fewlabel.data.files import File
from fewlabel.data.links import adjacency

TASKS = ("mlc",)


class Options(Settings):
    """Two CSV files without a header that count from 1: pairs of nodes, and pairs of a node and its group."""

    edges: File
    groups: File


def load(options: Options, task: str | None) -> Table:
    """`X` is the identity: a node's only feature is which node it is."""
    from scipy import sparse

    edges, members = (np.loadtxt(file.open(), int, delimiter=",") - 1 for file in (options.edges, options.groups))
    n_nodes = 1 + max(edges.max(), members[:, 0].max())
    y = np.zeros((n_nodes, 1 + members[:, 1].max()), np.int8)
    y[tuple(members.T)] = 1
    names = [f"group {number + 1}" for number in range(y.shape[1])]
    X = sparse.eye_array(n_nodes, format="csr")
    return Table(X, pd.DataFrame(y, columns=names), graph=adjacency(edges, n_nodes))
