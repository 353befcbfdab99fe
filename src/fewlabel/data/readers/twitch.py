"""Friendships among the Twitch streamers of one language. The class is whether a streamer's content is mature."""

import json

import numpy as np
import pandas as pd

from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table
from fewlabel.data.files import File, fixed_layout
from fewlabel.data.formats.arrays import open_numbers
from fewlabel.data.links import adjacency, side_by_side

TASKS = ("binary",)
N_FEATURES = 3170  # All languages share these, though none uses them all.


class LanguageFiles(Settings):
    """The three files of a language."""

    edges: File
    features: File
    target: File


class Options(Settings):
    """A `network`, and perhaps a `test_network` to predict on."""

    network: LanguageFiles
    test_network: LanguageFiles | None = None


@fixed_layout
def load(options: Options, task: str | None) -> Table:
    """Read the network, and beside it the test network. The streamers' account numbers are not read."""
    test_network = _read_network(options.test_network) if options.test_network else None
    return side_by_side([_read_network(options.network)], test_network)


def _read_network(files: LanguageFiles) -> Table:
    from scipy import sparse
    from sklearn.preprocessing import MultiLabelBinarizer

    target = pd.read_csv(open_numbers(files.target), usecols=["new_id", "mature"])
    mature = target.drop_duplicates().set_index("new_id")["mature"].sort_index()  # The French file repeats two rows.

    features_of = json.load(open_numbers(files.features))
    binarizer = MultiLabelBinarizer(classes=np.arange(N_FEATURES), sparse_output=True)
    X = binarizer.fit_transform(features_of[str(node)] for node in mature.index)

    graph = adjacency(pd.read_csv(open_numbers(files.edges)), len(mature))
    return Table(sparse.csr_array(X, dtype=float), mature.reset_index(drop=True).astype("category"), graph=graph)
