"""A table whose rows are the nodes of a network, and a list of the links between them."""

from dataclasses import replace

import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.core.types.keys import check_ids
from fewlabel.core.types.table import Table
from fewlabel.data.files import File, error_context
from fewlabel.data.link_files import read_link_file
from fewlabel.data.readers import table
from fewlabel.data.tables.cells import read_parts
from fewlabel.data.tables.options import select

TASKS = table.TASKS


class Options(table.Options):
    """A table's options, the column `id` that names its rows, and the file of `edges`.

    That file has two columns of ids and perhaps a third of weights, with or without a header. Links have no direction.
    """

    id: str
    edges: File


def load(options: Options, task: str | None) -> Table:
    """Read the table without its `id`, and with the links as its `graph`."""
    files = [options.path] if options.path else options.parts
    cells = read_parts(files, options, options.label_list)
    with error_context(files[0].name):
        id_column = select([options.id], cells.frame.columns)[0]
        ids = _blank_as_missing(cells.frame[id_column])
        nodes = table.from_cells(cells, options, task)

    check_ids(ids, files[0].name)
    if len(nodes.y) != len(ids):
        raise InputError("`drop_unlabeled` would cut nodes out of the network; leave it out")
    return replace(nodes, graph=read_link_file(options.edges, ids, files[0].name).graph)


def _blank_as_missing(column: pd.Series) -> pd.Series:
    return column.mask(column.astype("str").str.strip() == "")
