"""Links between two types of node as a 0/1 matrix, with matrices of similarities or features, as benchmarks have it."""

import numpy as np
import pandas as pd
from pydantic import Field

from fewlabel.core.errors import InputError
from fewlabel.core.settings import Settings
from fewlabel.core.types.network import HeterogeneousNetwork
from fewlabel.core.types.network_tasks import LinkTask
from fewlabel.data.files import error_context, fixed_layout
from fewlabel.data.network_files import TableFile, texts

TASKS = ("link_prediction",)
LINK = "associated"


class MatrixFile(TableFile):
    """A table with names in its first row and column, or a `variable` of a MATLAB file.

    A matrix of similarities or features is matched to the links by those names, or else `by_position`.
    """

    by_position: bool = False


class Options(Settings):
    """The matrices of a link prediction benchmark.

    `ends` names the node types of the rows and of the columns of `links`.
    """

    ends: tuple[str, str]
    links: MatrixFile
    similarities: dict[str, MatrixFile] = Field(default_factory=dict)
    features: dict[str, MatrixFile] = Field(default_factory=dict)


@fixed_layout
def load(options: Options, task: str | None) -> LinkTask:
    """Read the network, whose one link type is called `associated`."""
    source, target = options.ends
    if source == target:
        raise InputError("`ends` must name two types of node; list links within one type for the reader `network`")
    matrix = _read(options.links)
    if not matrix.isin([0, 1]).all(axis=None):
        raise InputError("the matrix of links may hold only 0 and 1")

    ids = {source: matrix.index, target: matrix.columns}
    rows, columns = np.nonzero(matrix.to_numpy())
    links = pd.DataFrame({source: matrix.index[rows], target: matrix.columns[columns]})

    similarities = {}
    for node_type, file in options.similarities.items():
        similarity = _read(file)
        similarities[node_type] = similarity.to_numpy() if file.by_position else similarity
    features = {}
    for node_type, file in options.features.items():
        table = _read(file)
        features[node_type] = table.to_numpy() if file.by_position else table.loc[ids[node_type]].to_numpy()

    network = HeterogeneousNetwork(ids, {LINK: links}, features=features, similarities=similarities)
    return LinkTask(network, LINK)


def _read(file: MatrixFile) -> pd.DataFrame:
    """Return a matrix of numbers with the names of its rows and columns. A MATLAB file's are numbered from 0."""
    parser = file.parser()
    if file.path.suffix == ".mat":
        return pd.DataFrame(parser.raw.frame.to_numpy(float))

    row_names, *columns = parser.names
    with error_context(file.path.name):
        return pd.DataFrame(parser.typed(columns, as_numbers=True), index=texts(parser[row_names]).to_numpy())
