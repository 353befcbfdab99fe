"""Networks in the layout of HeCo's repository: lists of index pairs, and NumPy files."""

import numpy as np
import pandas as pd
from pydantic import Field

from fewlabel.core.errors import InputError
from fewlabel.core.protocol.splits import Split
from fewlabel.core.settings import Settings
from fewlabel.core.types.network import HeterogeneousNetwork
from fewlabel.core.types.network_tasks import NodeTask
from fewlabel.data.files import File, fixed_layout
from fewlabel.data.formats.arrays import open_npz, read_numbers
from fewlabel.data.links import positions

TASKS = ("node_classification",)


class Options(Settings):
    """The files of a network in HeCo's layout.

    `links` maps another node type to its pairs with the `target` type, or "a-b" to the pairs of the types a and b.

    `labels` is a NumPy file, or a text file of pairs of a node and its class. A split is its training and test nodes.
    """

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
    y = _read_labels(options.labels)

    links = {}
    for name, file in options.links.items():
        ends = name.split("-") if "-" in name else [target, name]
        links["-".join(ends)] = pd.DataFrame(read_numbers(file, int, usecols=(0, 1)), columns=ends)

    # The nodes of the other types are those that the links name.
    other_types = [node_type for pairs in links.values() for node_type in pairs if node_type != target]
    nodes = {target: range(len(y)), **dict.fromkeys(other_types)}
    features = {target: sparse.load_npz(open_npz(options.features))} if options.features else {}
    network = HeterogeneousNetwork(nodes, links, features=features)

    splits = []
    for train_file, test_file in options.splits:
        train = np.sort(positions(np.load(train_file.open()), len(y)))
        test = np.sort(positions(np.load(test_file.open()), len(y)))
        unlabeled = np.setdiff1d(y.index, np.append(train, test))
        splits.append(Split(train, unlabeled, test))
    return NodeTask(network, target, y, splits)


def _read_labels(file: File) -> pd.Series:
    """The class of each node, in the order of their numbers."""
    if file.suffix == ".npy":
        return pd.Series(np.load(file.open()).astype(int))

    nodes, classes = read_numbers(file, int).T
    if not np.array_equal(np.sort(nodes), np.arange(len(nodes))):
        raise InputError(f"{file.name} must list each node once, numbered from 0")
    return pd.Series(classes[np.argsort(nodes)])
