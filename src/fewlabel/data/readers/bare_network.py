"""A network whose numbered nodes have a class and no features, such as the airports of struc2vec."""

import pandas as pd

from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table
from fewlabel.data.files import File, fixed_layout
from fewlabel.data.formats.arrays import read_numbers
from fewlabel.data.links import adjacency

TASKS = ("binary", "multiclass")


class Options(Settings):
    """Two files of numbers, parted by spaces: pairs of nodes, and under a header, pairs of a node and its class."""

    edges: File
    labels: File


@fixed_layout
def load(options: Options, task: str | None) -> Table:
    """Read the network. `X` is the identity: a node's only feature is which node it is."""
    from scipy import sparse

    nodes, classes = read_numbers(options.labels, int, skiprows=1).T
    ends = pd.Index(nodes).get_indexer(read_numbers(options.edges, int).ravel())
    y = pd.Series(classes, dtype="category", name="class")
    return Table(sparse.eye_array(len(y), format="csr"), y, graph=adjacency(ends, len(y)))
