"""The citation networks Cora, Citeseer and Pubmed, in the pickles that come with the Planetoid splits."""

import numpy as np
import pandas as pd

from fewlabel.core.protocol.splits import Split
from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table
from fewlabel.data.files import File, fixed_layout
from fewlabel.data.formats.arrays import read_numbers
from fewlabel.data.formats.pickles import read_pickle
from fewlabel.data.links import adjacency, positions

TASKS = ("multiclass",)


class Options(Settings):
    """The files `ind.<name>.*`. With `y`, the table has the official split, and no labels but those of that split."""

    allx: File
    ally: File
    tx: File
    ty: File
    graph: File
    test_index: File
    y: File | None = None


@fixed_layout
def load(options: Options, task: str | None) -> Table:
    """The split's test nodes are part of the graph that a method sees, so they count as unlabelled rows."""
    from scipy import sparse

    neighbours = read_pickle(options.graph)
    first, test = read_pickle(options.allx), read_numbers(options.test_index, int, ndmin=1)
    nodes = np.concatenate([np.arange(first.shape[0]), positions(test, len(neighbours))])
    # Citeseer has nodes that neither file describes. They get no words and no class.
    place = sparse.eye_array(len(neighbours), format="csc")[:, nodes]
    X = sparse.csr_array(place @ sparse.vstack([first, read_pickle(options.tx)]))
    codes = np.full(len(neighbours), -1)
    codes[nodes] = np.vstack([read_pickle(options.ally), read_pickle(options.ty)]).argmax(axis=1)
    splits = []
    if options.y:
        labeled, others = np.split(np.arange(len(codes)), [len(read_pickle(options.y))])
        codes[np.setdiff1d(others, test)] = -1
        splits.append(Split(labeled, others, others[:0]))
    graph = adjacency([(node, other) for node, others in neighbours.items() for other in others], len(codes))
    y = pd.Series(pd.Categorical.from_codes(codes, range(codes.max() + 1)), name="topic")
    return Table(X, y, graph=graph, splits=splits)
