"""Tables that hold time series, a series a row or a time step a row, become tables with a column of series."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fewlabel.columns.types import MEASURES, Number, infer_type
from fewlabel.core.errors import InputError, option
from fewlabel.core.identifiers import is_identifier
from fewlabel.core.types.series import SERIES, as_column, steps_of
from fewlabel.data.limits import check_cells
from fewlabel.data.tables.cells import RawTable
from fewlabel.data.tables.notes import note
from fewlabel.data.tables.options import select
from fewlabel.data.tables.parser import TableParser
from fewlabel.data.tables.schema import output_columns
from fewlabel.data.tables.write import as_saved

ALL = "all"


def with_series(parser: TableParser) -> TableParser:
    """The same table with one row a series, if its options say that it holds any. Else as it is.

    It is long if `id` and `time` are given, and an id repeats. Otherwise `series` names the columns of a row's values.
    The options of the result name the columns that were taken, so that they read a later file in the same way.
    """
    options = parser.options
    if options.id and options.time:
        id_, time = (select([name], parser.names)[0] for name in (options.id, options.time))
        ids = parser[id_].distinct
        if ids.counts.max(initial=0) > 1:
            return _from_long(parser, id_, time)
    return _from_wide(parser) if options.series or parser.raw.channels else parser


def _from_wide(parser: TableParser) -> TableParser:
    """Each run of columns is a channel. Columns that are named one by one are one channel together."""
    given, roles = parser.options.series or parser.raw.channels, _with_roles(parser)
    if given == [ALL] and ALL not in map(str.casefold, parser.names):
        default_target = parser.names[-1:] if parser.options.targets is None else []
        taken = {*roles, *default_target, *output_columns(parser.names)}
        given = [name for name in parser.names if name not in taken and _is_measured(parser, name)]
    runs = [_in_order(run, parser.names) for run in given if ".." in run]
    channels = runs if len(runs) == len(given) and any(len(run) > 1 for run in runs) else [select(given, parser.names)]
    names = [name for own in channels for name in own]
    if not names:
        raise InputError(f"no column of numbers is left for {option('series')}")
    if len(lengths := {len(own) for own in channels}) > 1:
        raise InputError(
            f"each {option('series')} is a channel, and needs as many columns; they have {sorted(lengths)}"
        )
    values = _values(parser, names, roles).reshape(-1, len(channels), len(channels[0]))
    raw = replace(parser.raw, saved=as_saved(parser.raw), gathered=names)
    return _with_column(parser, raw, as_column(values), given if parser.options.series else [])


def _in_order(run: str, names: list[str]) -> list[str]:
    """The columns of `first..last` from first to last, whichever way the file has them."""
    columns = select([run], names)
    return columns[::-1] if columns[1:] and select(run.split("..")[:1], names) != columns[:1] else columns


def _from_long(parser: TableParser, id_: str, time: str) -> TableParser:
    """A column that has one value for each id stays, and the numeric ones of the others are the channels."""
    raw, options, ids = parser.raw, parser.options, parser[id_].categories.codes
    (times,) = parser.typed([time], as_numbers=True).values()
    if (unplaced := (ids < 0) | np.isnan(times)).any():
        raise InputError(f"row {raw.frame.index[unplaced.argmax()]} lacks its {id_!r} or its {time!r}")
    cases, roles = pd.factorize(ids)[0], _with_roles(parser)
    named = select([] if options.series == [ALL] else options.series, parser.names)
    rows = {name: None if name in (time, *named) else _row_of_value(parser, name, cases) for name in parser.names}
    varying = [name for name in parser.names if rows[name] is None]
    for name in set(varying).intersection(select(options.targets or [], parser.names)):
        culprit = pd.Series(parser[name].categories).groupby(parser[id_].categories).nunique().idxmax()
        raise InputError(
            f"the target {name!r} changes within the {id_!r} {culprit!r}, and a series has one label; if each row has "
            f"a label of its own, leave out {option('id')}"
        )
    channels = named or sorted(
        (name for name in varying if name not in roles and _is_measured(parser, name)), key=str.casefold
    )
    if not channels:
        raise InputError(f"no column of numbers changes within one {id_!r}; name the values with {option('series')}")
    series = _on_grid(_values(parser, channels, roles), cases, times, raw.frame.index)
    note(
        f"each {id_!r} is read as one series of {', '.join(map(repr, channels[:30]))}; {option('series')} names others"
    )
    first = np.unique(cases, return_index=True)[1]

    def by_case(table: pd.DataFrame, names: list[str]) -> pd.DataFrame:
        cells = (table.iloc[first if rows[name] is None else rows[name], parser.names.index(name)] for name in names)
        return pd.concat([column.set_axis(raw.frame.index[first]) for column in cells], axis=1)

    constant = [name for name in parser.names if name not in varying]
    frame, saved = by_case(raw.frame, constant + varying), by_case(as_saved(raw), constant)
    return _with_column(parser, replace(raw, frame=frame, saved=saved, gathered=[id_, *varying]), series, channels)


def _row_of_value(parser: TableParser, name: str, cases: np.ndarray) -> np.ndarray | None:
    """For each case the row that holds its value in this column, if any does. None if a case has two values."""
    column = parser[name]
    codes = column.categories.codes if column.numbers is None else pd.factorize(column.numbers)[0]
    order = np.lexsort((codes < 0, cases))
    rows = order[np.unique(cases[order], return_index=True)[1]]
    return rows if ((codes < 0) | (codes == codes[rows][cases])).all() else None


def _is_measured(parser: TableParser, name: str) -> bool:
    """Numbers, but not a row's number in the file: files are often sorted by class."""
    kind = infer_type(parser[name], MEASURES)
    return isinstance(kind, Number) and not is_identifier(name, kind.read(parser[name]))


def _on_grid(values: np.ndarray, cases: np.ndarray, times: np.ndarray, rows: pd.Index) -> pd.Series:
    """Each case's channels × time, with NaN at the steps that it skips."""
    order = np.lexsort((times, cases))
    pauses, within = np.diff(times[order]), np.diff(cases[order]) == 0
    if (twice := within & (pauses == 0)).any():
        first, second = rows[order[twice.argmax() :][:2]]
        raise InputError(f"rows {first} and {second} have the same id and time; give each channel a column of its own")
    steps = np.ones(len(pauses), int)
    steps[within] = steps_of(pauses[within])
    places = np.append(0, steps.cumsum())
    check_cells((places[-1] + 1) * values.shape[1])
    grid = np.full((values.shape[1], places[-1] + 1), np.nan)
    grid[:, places] = values[order].T
    return as_column(np.split(grid, places[1:][~within], axis=1))


def _with_roles(parser: TableParser) -> list[str]:
    options = parser.options
    keys = options.model_dump(include={"id", "time", "group"}, exclude_none=True).values()
    return select([*(options.targets or []), *options.drop, *options.nominal, *keys], parser.names)


def _values(parser: TableParser, names: list[str], roles: list[str]) -> np.ndarray:
    if both := set(names).intersection(roles):
        raise InputError(f"the column {min(both)!r} is named with {option('series')}, and has another role too")
    typed = parser.typed(names, as_numbers=True)
    return np.column_stack([typed[name] for name in names])


def _with_column(parser: TableParser, raw: RawTable, series: pd.Series, named: list[str]) -> TableParser:
    name = f"{SERIES} of values" if SERIES in map(str.casefold, raw.frame.columns) else SERIES
    others = raw.frame.columns.difference([*raw.gathered, *_with_roles(parser)], sort=False)
    frame = pd.concat([raw.frame, series.set_axis(raw.frame.index).rename(name)], axis=1)
    raw = replace(raw, frame=frame, targets=raw.targets or others[-1:].tolist())
    return TableParser(raw, parser.options.model_copy(update={"series": named}), parser.decimal)
