"""Networks in the layout of HeCo's repository: lists of index pairs, and NumPy files."""

import numpy as np
import pandas as pd
from pydantic import Field

from fewlabel.core.protocol.splits import Split
from fewlabel.core.settings import Settings
from fewlabel.core.types.network import HeterogeneousNetwork
from fewlabel.core.types.network_tasks import NodeTask
from fewlabel.data.files import File, fixed_layout
from fewlabel.data.formats.arrays import open_npz, read_numbers
from fewlabel.data.links import positions

TASKS = ("node_classification",)


class Options(Settings):
    """`links` maps each other node type to its pairs with the `target` type. A split is its training and test nodes."""

    target: str
    labels: File
    links: dict[str, File]
    features: File | None = None
    splits: list[tuple[File, File]] = Field(default_factory=list)


@fixed_layout
def load(options: Options, task: str | None) -> NodeTask:
    """Read the network and its official splits."""
    from scipy import sparse

    target = options.target
    y = pd.Series(np.load(options.labels.open()).astype(int))

    # The nodes of the other types are those that the links name.
    nodes = {target: range(len(y)), **dict.fromkeys(options.links)}
    links = {
        f"{target}-{node_type}": pd.DataFrame(read_numbers(file, int), columns=[target, node_type])
        for node_type, file in options.links.items()
    }
    features = {target: sparse.load_npz(open_npz(options.features))} if options.features else {}
    network = HeterogeneousNetwork(nodes, links, features=features)

    splits = []
    for train_file, test_file in options.splits:
        train = np.sort(positions(np.load(train_file.open()), len(y)))
        test = np.sort(positions(np.load(test_file.open()), len(y)))
        unlabeled = np.setdiff1d(y.index, np.append(train, test))
        splits.append(Split(train, unlabeled, test))
    return NodeTask(network, target, y, splits)
