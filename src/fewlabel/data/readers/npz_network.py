"""Networks saved by NumPy as `node_features`, `node_labels` and `edges`, such as WebKB's."""

import numpy as np
import pandas as pd
from pydantic import Field

from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table
from fewlabel.data.files import File, fixed_layout
from fewlabel.data.formats.arrays import open_npz
from fewlabel.data.links import adjacency, side_by_side

TASKS = ("binary", "multiclass")


class NpzNetwork(Settings):
    """An `.npz` file. `classes` gives a new number to each of its classes 0, 1, …, so that several files agree."""

    file: File
    classes: list[int] | None = None


class Options(Settings):
    """One or more `networks`, and perhaps a `test_network` to predict on."""

    networks: list[NpzNetwork] = Field(min_length=1)
    test_network: NpzNetwork | None = None


@fixed_layout
def load(options: Options, task: str | None) -> Table:
    """Read the networks side by side as one table, with sparse features."""
    test_network = _read_network(options.test_network) if options.test_network else None
    return side_by_side([_read_network(network) for network in options.networks], test_network)


def _read_network(network: NpzNetwork) -> Table:
    from scipy import sparse

    with np.load(open_npz(network.file)) as arrays:
        X = arrays["node_features"]
        codes = arrays["node_labels"]
        edges = arrays["edges"]

    if network.classes:
        codes = np.take(network.classes, codes)
    y = pd.Series(codes, dtype="category", name="class")
    return Table(sparse.csr_array(X), y, graph=adjacency(edges, len(y)))
