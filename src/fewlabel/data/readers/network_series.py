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
    def _is_complete(self) -> Self:
        if not (self.coordinates or self.edges):
            raise ValueError("give the nodes' `coordinates`, their `edges`, or both")
        if (self.id or self.series) and not (self.id and self.time and len(self.series) == 1):
            raise ValueError("a long table needs the columns `id`, `time`, and one as `series`")
        return self


def load(options: Options, task: str | None) -> NetworkSeries:
    """Read the series, with the rows in the order of their times."""
    # Nodes are often named by numbers, which would not look like a header. The name of the time column finds it.
    file = options
    if options.time:
        file = options.model_copy(update={"targets": [options.time]})
    elif options.header is None:
        file = options.model_copy(update={"header": 1})
    parser = file.parser()
    with error_context(options.path.name):
        Y = _without_times(parser) if options.time is None else _by_time(parser, options.time, options)

    nodes = Y.columns.to_series()
    coordinates = _read_coordinates(options.coordinates, nodes, options.path.name) if options.coordinates else None
    graph = read_link_file(options.edges, nodes, options.path.name).graph if options.edges else None
    return NetworkSeries(Y.set_axis(range(len(nodes)), axis=1), coordinates, graph, geographic=options.geographic)


def _without_times(parser: TableParser) -> pd.DataFrame:
    """Return time × nodes from a table in which every column is a node."""
    for name in parser.names:
        if isinstance(as_measure(parser[name]), Date):
            raise InputError(f"the column {name!r} holds dates, and each column is a node; name it as `time`")
    return pd.DataFrame(parser.typed(parser.names, as_numbers=True))


def _by_time(parser: TableParser, time: str, options: Options) -> pd.DataFrame:
    """Return time × nodes from a wide or a long table with a column of times, indexed by the time since the first."""
    (time_column,) = select([time], parser.names)
    (times,) = parser.typed([time_column], as_numbers=True).values()
    keys = pd.DataFrame({"time": times}, parser.raw.frame.index)
    if options.id:
        id_column = select([options.id], parser.names)[0]
        keys["node"] = texts(parser[id_column])
    is_unusable = keys.isna().any(axis=1) | keys.duplicated()
    if is_unusable.any():
        raise InputError(f"row {is_unusable.idxmax()} lacks its {' or '.join(keys)}, or repeats that of an earlier row")

    value_columns = select(options.series, parser.names)
    if not value_columns:
        value_columns = [name for name in parser.names if name != time_column]
    Y = pd.DataFrame(parser.typed(value_columns, as_numbers=True), keys.index).set_index([keys[key] for key in keys])
    if options.id:
        Y = Y.iloc[:, 0].unstack()
    Y = Y.sort_index()

    elapsed = np.cumsum([0, *steps_of(np.diff(Y.index))])
    return Y.set_axis(pd.to_timedelta(elapsed, unit="s"))


def _read_coordinates(file: File, nodes: pd.Series, series_file_name: str) -> pd.DataFrame:
    """Return a row of coordinates for each of the `nodes`, in their order."""
    parser = TableParser(read_cells(file, TableOptions()), TableOptions())
    with error_context(file.name):
        if len(parser.names) < 2:
            raise InputError("it needs a column of the nodes' ids, and then their coordinates")
        id_column, *coordinate_columns = parser.names
        ids = texts(parser[id_column])
        places = pd.DataFrame(parser.typed(coordinate_columns, as_numbers=True))
    check_ids(ids, file.name)
    return places.iloc[find_rows(nodes, series_file_name, ids, file.name)].reset_index(drop=True)
