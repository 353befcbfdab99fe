"""Social networks in the layout of CAN's repository: which users have which words, links and classes."""

import numpy as np
import pandas as pd

from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table
from fewlabel.data.files import File
from fewlabel.data.links import adjacency

TASKS = ("multiclass",)


class Options(Settings):
    """`words` and `edges` hold pairs that count from 0, below two lines of sizes. `labels` has a line a user."""

    words: File
    edges: File
    labels: File


def load(options: Options, task: str | None) -> Table:
    """`X` is a sparse 0/1 matrix of users × words."""
    from scipy import sparse

    y = pd.Series(np.loadtxt(options.labels.open(), int), name="class", dtype="category")
    words, edges = (np.loadtxt(file.open(), int, skiprows=2) for file in (options.words, options.edges))
    X = sparse.csr_array((np.ones(len(words)), tuple(words.T)), shape=(len(y), words[:, 1].max() + 1))
    return Table(X, y, graph=adjacency(edges, len(y)))
