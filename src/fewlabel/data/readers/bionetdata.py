"""The yeast networks of the R package bionetdata, with their FunCat classes."""

import numpy as np
import pandas as pd

from fewlabel.core.settings import Settings
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.core.types.table import Table
from fewlabel.data.annotations import annotated_network
from fewlabel.data.files import File, fixed_layout

TASKS = ("hmlc",)
# FunCat's root class, which every gene has.
ROOT = "00"


class Options(Settings):
    """Two R data files with a named matrix each, genes × genes and genes × classes, and expression as times × genes."""

    network: File
    classes: File
    expression: File


@fixed_layout
def load(options: Options, task: str | None) -> Table:
    """Read the network. A gene without links stays, and one without expression has missing features."""
    network = _read_matrix(options.network)
    classes = _read_matrix(options.classes).drop(columns=ROOT)
    # The nodes are those that the links name, so each gene gets a link to itself.
    self_links = pd.DataFrame({0: network.index, 1: network.index})
    links = pd.concat([self_links, _nonzero_pairs(network)])
    hierarchy = Hierarchy.from_paths(classes.columns, ".")
    return annotated_network(links, _nonzero_pairs(classes), hierarchy, read_expression(options.expression))


def read_expression(file: File) -> pd.DataFrame:
    """Genes × times, from the cell cycle's time series as the R package minerva has it."""
    return pd.read_csv(file.open(), sep=";", index_col=0).T.add_prefix("minute ")


def _read_matrix(file: File) -> pd.DataFrame:
    """Read the one matrix of an R data file, with the names of its rows and columns."""
    import rdata

    (matrix,) = rdata.read_rda(file.open(), default_encoding="ascii").values()
    return matrix if isinstance(matrix, pd.DataFrame) else matrix.to_pandas()


def _nonzero_pairs(matrix: pd.DataFrame) -> pd.DataFrame:
    """Return the names of the row and the column of each nonzero cell."""
    rows, columns = np.nonzero(matrix.to_numpy())
    return pd.DataFrame({0: matrix.index[rows], 1: matrix.columns[columns]})
