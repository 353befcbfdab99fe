"""Social networks in the layout of CAN's repository: which users have which words, links and classes."""

import numpy as np
import pandas as pd

from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table
from fewlabel.data.files import File, fixed_layout
from fewlabel.data.formats.arrays import read_numbers
from fewlabel.data.limits import check_size
from fewlabel.data.links import adjacency

TASKS = ("multiclass",)


class Options(Settings):
    """The three files of a network in CAN's layout.

    `words` and `edges` hold pairs that count from 0, below two lines of sizes. `labels` has a line a user.
    """

    words: File
    edges: File
    labels: File


@fixed_layout
def load(options: Options, task: str | None) -> Table:
    """Read the network. `X` is a sparse 0/1 matrix of users × words."""
    from scipy import sparse

    y = pd.Series(read_numbers(options.labels, int, ndmin=1), name="class", dtype="category")
    users, words = read_numbers(options.words, int, skiprows=2).T
    edges = read_numbers(options.edges, int, skiprows=2)

    n_words = 1 + int(words.max())
    check_size(0, n_words)
    X = sparse.csr_array((np.ones(len(words)), (users, words)), shape=(len(y), n_words))
    return Table(X, y, graph=adjacency(edges, len(y)))
