"""A user's table of time × nodes, with the nodes' coordinates, their links, or both."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from fewlabel.columns.types import Date, as_measure
from fewlabel.core.errors import InputError
from fewlabel.core.task import Task
from fewlabel.core.types.keys import check_ids, find_rows
from fewlabel.core.types.series import NetworkSeries, steps_of
from fewlabel.data.files import File, error_context
from fewlabel.data.link_files import read_link_file
from fewlabel.data.network_files import TableFile, texts
from fewlabel.data.tables.cells import read_cells
from fewlabel.data.tables.options import TableOptions, select
from fewlabel.data.tables.parser import TableParser

TASKS = (Task.NETWORK_SERIES,)


class Options(TableFile):
    """The table has a column for each node, named by its id, and perhaps one of `time`.

    Or it is long, with the columns `id` of the node, `time`, and `series` of the value. `coordinates` has a column of
    the ids, and then those of numbers. `edges` has two columns of ids, and perhaps one of weights.
    """

    coordinates: File | None = None
    edges: File | None = None
    geographic: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.coordinates or self.edges):
            raise ValueError("give the nodes' `coordinates`, their `edges`, or both")
        if (self.id or self.series) and not (self.id and self.time and len(self.series) == 1):
            raise ValueError("a long table needs the columns `id`, `time`, and one as `series`")
        return self


def load(options: Options, task: str | None) -> NetworkSeries:
    """The rows are put in the order of their times."""
    # Nodes are often named by numbers, which would not look like a header.
    first_row = {"targets": [options.time]} if options.time else {"header": 1} if options.header is None else {}
    parser = options.model_copy(update=first_row).parser()
    with error_context(options.path.name):
        Y = _table(parser, options)
    nodes = Y.columns.to_series()
    coordinates = _coordinates(options.coordinates, nodes, options.path.name) if options.coordinates else None
    graph = read_link_file(options.edges, nodes, options.path.name).graph if options.edges else None
    return NetworkSeries(Y.set_axis(range(len(nodes)), axis=1), coordinates, graph, geographic=options.geographic)


def _table(parser: TableParser, options: Options) -> pd.DataFrame:
    if options.time is None:
        for name in (name for name in parser.names if isinstance(as_measure(parser[name]), Date)):
            raise InputError(f"the column {name!r} holds dates, and each column is a node; name it as `time`")
        return pd.DataFrame(parser.typed(parser.names, as_numbers=True))
    (time,) = select([options.time], parser.names)
    (days,) = parser.typed([time], as_numbers=True).values()
    keys = pd.DataFrame({"time": days}, parser.raw.frame.index)
    if options.id:
        keys["node"] = texts(parser[select([options.id], parser.names)[0]])
    if (unusable := keys.isna().any(axis=1) | keys.duplicated()).any():
        raise InputError(f"row {unusable.idxmax()} lacks its {' or '.join(keys)}, or repeats that of an earlier row")
    names = select(options.series, parser.names) or [name for name in parser.names if name != time]
    values = pd.DataFrame(parser.typed(names, as_numbers=True), keys.index).set_index([keys[key] for key in keys])
    Y = (values.iloc[:, 0].unstack() if options.id else values).sort_index()
    return Y.set_axis(pd.to_timedelta(np.cumsum([0, *steps_of(np.diff(Y.index))]), unit="s"))


def _coordinates(file: File, nodes: pd.Series, parent: str) -> pd.DataFrame:
    parser = TableParser(read_cells(file, TableOptions()), TableOptions())
    with error_context(file.name):
        if len(parser.names) < 2:
            raise InputError("it needs a column of the nodes' ids, and then their coordinates")
        ids, places = texts(parser[parser.names[0]]), pd.DataFrame(parser.typed(parser.names[1:], as_numbers=True))
    check_ids(ids, file.name)
    return places.iloc[find_rows(nodes, parent, ids, file.name)].reset_index(drop=True)
