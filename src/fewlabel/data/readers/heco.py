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
    """The network and its official splits."""
    from scipy import sparse

    y, target = pd.Series(np.load(options.labels.open()).astype(int)), options.target
    links = {
        f"{target}-{kind}": pd.DataFrame(read_numbers(file, int), columns=[target, kind])
        for kind, file in options.links.items()
    }
    features = {target: sparse.load_npz(open_npz(options.features))} if options.features else {}
    network = HeterogeneousNetwork({target: range(len(y)), **dict.fromkeys(options.links)}, links, features=features)
    splits = []
    for files in options.splits:
        train, test = (np.sort(positions(np.load(file.open()), len(y))) for file in files)
        splits.append(Split(train, np.setdiff1d(y.index, np.append(train, test)), test))
    return NodeTask(network, target, y, splits)
