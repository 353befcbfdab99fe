"""A table whose rows are the nodes of a network, and a list of the links between them."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.core.types.keys import check_ids, find_rows
from fewlabel.core.types.table import Table
from fewlabel.data.files import File, error_context
from fewlabel.data.links import adjacency
from fewlabel.data.readers import table
from fewlabel.data.tables.cells import RawTable, read_cells, read_parts
from fewlabel.data.tables.notes import ReadingNote
from fewlabel.data.tables.options import TableOptions, select
from fewlabel.data.tables.parser import TableParser

TASKS = table.TASKS


class Options(table.Options):
    """A table's options, the column `id` that names its rows, and the file of `edges`.

    That file has two columns of ids and perhaps a third of weights, with or without a header. Links have no direction.
    """

    id: str
    edges: File


def load(options: Options, task: str | None) -> Table:
    """The table without its `id`, and with a `graph`."""
    files = [options.path] if options.path else options.parts
    cells = read_parts(files, options, options.label_list)
    with error_context(files[0].name):
        ids = _blank_as_missing(cells.frame[select([options.id], cells.frame.columns)[0]])
        nodes = table.from_cells(cells, options, task)
    check_ids(ids, files[0].name)
    if len(nodes.y) != len(ids):
        raise InputError("`drop_unlabeled` would cut nodes out of the network; leave it out")
    return replace(nodes, graph=read_graph(options.edges, ids, files[0].name))


def read_graph(file: File, ids: pd.Series, parent: str) -> Any:
    """The links of a file of edges, between the rows of the table `parent` that have these `ids`."""
    cells = _read_links(file, ids)
    links = cells.frame
    if links.shape[1] not in (2, 3):
        raise InputError(f"{file.name} has {links.shape[1]} columns; it needs two of ids, and perhaps one of weights")
    pairs = np.column_stack(
        [find_rows(_blank_as_missing(links[end]), file.name, ids, parent) for end in links.columns[:2]]
    )
    weights = np.ones(len(links))
    with error_context(file.name):
        if links.shape[1] == 3:
            (weights,) = TableParser(cells, TableOptions()).typed(links.columns[2:], as_numbers=True).values()
        if (unusable := (pairs < 0).any(axis=1) | ~(weights >= 0)).any():
            raise InputError(f"row {links.index[unusable.argmax()]} has an empty cell or a negative weight")
    return adjacency(pairs, len(ids), weights)


def _read_links(file: File, ids: pd.Series) -> RawTable:
    """A first link between two names looks like a header, but holds ids."""
    with warnings.catch_warnings(action="ignore", category=ReadingNote):
        cells = read_cells(file, TableOptions())
    names = pd.Series(cells.frame.columns[:2])
    is_link = (
        not cells.dialect.metadata
        and cells.saved is not None
        and (find_rows(names, "", ids, "", allow_dangling=True) >= 0).any()
    )
    return read_cells(file, TableOptions(header=False)) if is_link else cells


def _blank_as_missing(column: pd.Series) -> pd.Series:
    return column.mask(column.astype("str").str.strip() == "")
