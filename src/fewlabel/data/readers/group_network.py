"""A network without features whose nodes belong to groups, such as BlogCatalog3."""

import numpy as np
import pandas as pd

from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table
from fewlabel.data.files import File, fixed_layout
from fewlabel.data.formats.arrays import read_numbers
from fewlabel.data.limits import check_size
from fewlabel.data.links import adjacency, positions

TASKS = ("mlc",)


class Options(Settings):
    """Two CSV files without a header that count from 1: pairs of nodes, and pairs of a node and its group."""

    edges: File
    groups: File


@fixed_layout
def load(options: Options, task: str | None) -> Table:
    """Read the network, with the groups as labels. `X` is the identity: a node's only feature is which node it is."""
    from scipy import sparse

    edges = read_numbers(options.edges, int, delimiter=",") - 1
    members = read_numbers(options.groups, int, delimiter=",") - 1
    n_nodes = 1 + int(max(edges.max(), members[:, 0].max()))
    n_groups = 1 + int(members[:, 1].max())
    check_size(n_nodes, n_groups)

    y = np.zeros((n_nodes, n_groups), np.int8)
    y[positions(members[:, 0], n_nodes), positions(members[:, 1], n_groups)] = 1
    names = [f"group {number + 1}" for number in range(n_groups)]
    X = sparse.eye_array(n_nodes, format="csr")
    return Table(X, pd.DataFrame(y, columns=names), graph=adjacency(edges, n_nodes))
