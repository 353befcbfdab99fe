"""Tables that hold time series, a series a row or a time step a row, become tables with a column of series."""

from dataclasses import replace

from fewlabel.core.errors import InputError, option
from fewlabel.core.types.series import as_column
from fewlabel.data.tables.long_series import from_long
from fewlabel.data.tables.options import select
from fewlabel.data.tables.parser import TableParser
from fewlabel.data.tables.schema import output_columns
from fewlabel.data.tables.series_columns import ALL, columns_with_roles, is_measured, read_values, with_series_column
from fewlabel.data.tables.write import as_saved


def with_series(parser: TableParser) -> TableParser:
    """The same table with one row a series, if its options say that it holds any. Else as it is.

    It is long if `id` and `time` are given, and an id repeats. Otherwise `series` names the columns of a row's values.
    The options of the result name the channels and the time step, so that they read a later file in the same way.
    """
    options = parser.options
    if options.id and options.time:
        (id_column,) = select([options.id], parser.names)
        (time_column,) = select([options.time], parser.names)
        if parser[id_column].distinct.counts.max(initial=0) > 1:
            return from_long(parser, id_column, time_column)
    if options.series or parser.raw.channels:
        return _from_wide(parser)
    if parser.raw.time_step:
        return TableParser(parser.raw, options.model_copy(update={"time_step": parser.raw.time_step}), parser.decimal)
    return parser


def _from_wide(parser: TableParser) -> TableParser:
    """Convert a wide table's columns of values into one column of series.

    Each run `first..last` is a channel. Columns that are named one by one form a single channel.
    """
    given = parser.options.series or parser.raw.channels
    if given == [ALL] and ALL not in map(str.casefold, parser.names):
        given = _free_numeric_columns(parser)

    runs = [_in_order(run, parser.names) for run in given if ".." in run]
    are_runs = len(runs) == len(given) and any(len(run) > 1 for run in runs)
    channels = runs if are_runs else [select(given, parser.names)]
    names = [name for channel in channels for name in channel]
    if not names:
        raise InputError(f"no column of numbers is left for {option('series')}")
    lengths = sorted(set(map(len, channels)))
    if len(lengths) > 1:
        raise InputError(f"each {option('series')} is a channel, and needs as many columns; they have {lengths}")

    values = read_values(parser, names).reshape(-1, len(channels), len(channels[0]))
    raw = replace(parser.raw, saved=as_saved(parser.raw), gathered=names)
    return with_series_column(parser, raw, as_column(values), series=given if parser.options.series else [])


def _free_numeric_columns(parser: TableParser) -> list[str]:
    """The columns of numbers that have no other role."""
    default_target = parser.names[-1:] if parser.options.targets is None else []
    taken = {*columns_with_roles(parser), *default_target, *output_columns(parser.names)}
    return [name for name in parser.names if name not in taken and is_measured(parser, name)]


def _in_order(run: str, names: list[str]) -> list[str]:
    """The columns of `first..last` from first to last, whichever way the file has them."""
    columns = select([run], names)
    is_reversed = len(columns) > 1 and select(run.split("..")[:1], names) != columns[:1]
    return columns[::-1] if is_reversed else columns
