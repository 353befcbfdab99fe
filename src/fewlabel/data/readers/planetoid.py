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
NO_CLASS = -1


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
    """Read the network. The split's test nodes are part of the graph that a method sees, so they are unlabelled."""
    from scipy import sparse

    neighbors = read_pickle(options.graph)
    n_nodes = len(neighbors)

    # `allx` and `ally` describe the first nodes, and `tx` and `ty` those that `test_index` lists.
    first_features = read_pickle(options.allx)
    test = read_numbers(options.test_index, int, ndmin=1)
    described = np.concatenate([np.arange(first_features.shape[0]), positions(test, n_nodes)])

    # Citeseer has nodes that neither file describes. They get no words and no class.
    to_node_order = sparse.eye_array(n_nodes, format="csc")[:, described]
    X = sparse.csr_array(to_node_order @ sparse.vstack([first_features, read_pickle(options.tx)]))
    codes = np.full(n_nodes, NO_CLASS)
    codes[described] = np.vstack([read_pickle(options.ally), read_pickle(options.ty)]).argmax(axis=1)

    splits = []
    if options.y:
        n_labeled = len(read_pickle(options.y))
        labeled, unlabeled = np.split(np.arange(n_nodes), [n_labeled])
        codes[np.setdiff1d(unlabeled, test)] = NO_CLASS
        splits.append(Split(labeled, unlabeled, np.empty(0, int)))

    graph = adjacency([(node, other) for node, others in neighbors.items() for other in others], n_nodes)
    y = pd.Series(pd.Categorical.from_codes(codes, range(codes.max() + 1)), name="topic")
    return Table(X, y, graph=graph, splits=splits)
