"""A long table, with a row for each time step of a series, becomes a table with a row for each series.

Its channels are columns. In a stacked table, a further column names the source of each row, such as a sensor, and each
source has channels of its own.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fewlabel.columns.types import MEASURES, infer_type
from fewlabel.core.errors import InputError, note, option, some_of
from fewlabel.core.types.series import as_column
from fewlabel.data.formats.time_grid import StampedValues
from fewlabel.data.tables.options import select
from fewlabel.data.tables.parser import TableParser
from fewlabel.data.tables.series_columns import (
    ALL,
    columns_with_roles,
    is_measured,
    read_values,
    target_columns,
    with_series_column,
)
from fewlabel.data.tables.write import as_saved

# Sources take turns, whereas a state, such as a phase of a trial, lasts. A column of categories that changes at more
# than this share of the time steps may name sources.
MIN_TURN_SHARE = 0.25


@dataclass(frozen=True)
class _Sources:
    """The `column` that names each row's source, and the `names` of those that are read, in their order."""

    column: str
    names: list[str]


def from_long(parser: TableParser, id_column: str, time_column: str) -> TableParser:
    """Convert a long table to one row for each id, with its time series in a new last column.

    A column with one value for each id stays. The numeric ones of the others are the channels, unless the option
    `series` names them.
    """
    cases, times = _read_keys(parser, id_column, time_column)
    channels, sources = _named_channels(parser)

    never_constant = {time_column, *channels, *([sources.column] if sources else [])}
    value_rows = {name: _row_of_value(parser, name, cases) for name in parser.names if name not in never_constant}
    constant = {name: rows for name, rows in value_rows.items() if rows is not None}
    varying = [name for name in parser.names if name not in constant]
    _check_targets(parser, id_column, varying)

    free = pd.Index(varying).difference([*columns_with_roles(parser), *never_constant], sort=False).tolist()
    if not sources:
        candidates = free + [name for name in varying if name in parser.nominal]
        sources = _find_sources(parser, candidates, cases, times)
    if not channels:
        others = [name for name in free if not sources or name != sources.column]
        channels = sorted((name for name in others if is_measured(parser, name)), key=str.casefold)
        if not channels:
            raise InputError(
                f"no column of numbers changes within one {id_column!r}", f"name the values with {option('series')}"
            )
        if not sources and len(channels) == 1:
            _refuse_possible_sources(parser, others, channels[0], cases, times)

    stamped = _stamped_values(parser, channels, sources, cases, times)
    time_step = parser.options.time_step or stamped.usual_pause()
    series = as_column(stamped.on_grid(time_step))
    _note_channels(id_column, channels, sources)

    first_rows = np.unique(cases, return_index=True)[1]
    frame = _by_case(parser, parser.raw.frame, constant | dict.fromkeys(varying, first_rows), first_rows)
    saved = _by_case(parser, as_saved(parser.raw), constant, first_rows)
    raw = replace(parser.raw, frame=frame, saved=saved, gathered=[id_column, *varying])
    named_sources = [f"{sources.column}={name}" for name in sources.names] if sources else []
    return with_series_column(parser, raw, series, series=channels + named_sources, time_step=time_step)


def _read_keys(parser: TableParser, id_column: str, time_column: str) -> tuple[np.ndarray, np.ndarray]:
    """Each row's case, numbered in the order of the file, and its time."""
    ids = parser[id_column].categories.codes
    (times,) = parser.typed([time_column], as_numbers=True).values()
    is_unplaced = (ids < 0) | np.isnan(times)
    if is_unplaced.any():
        row = parser.raw.frame.index[is_unplaced.argmax()]
        raise InputError(f"row {row} lacks its {id_column!r} or its {time_column!r}")
    return pd.factorize(ids)[0], times


def _named_channels(parser: TableParser) -> tuple[list[str], _Sources | None]:
    """The columns of values that the option `series` names, and the sources that it names as `column=source`."""
    given = [] if parser.options.series == [ALL] else parser.options.series
    known = {name.casefold() for name in parser.names}
    pairs = [text.split("=", 1) for text in given if "=" in text and text.casefold() not in known]
    columns = select([text for text in given if "=" not in text or text.casefold() in known], parser.names)

    # A column of words that is named beside the values stands for all its sources.
    words = [name for name in columns if name in parser.nominal or not infer_type(parser[name], MEASURES)]
    source_columns = list(dict.fromkeys(select([column for column, _ in pairs], parser.names) + words))
    if len(source_columns) > 1:
        raise InputError(
            f"{option('series')} names several columns of sources ({', '.join(map(repr, source_columns))})",
            "join them into one",
        )
    if not source_columns:
        return columns, None

    (column,) = source_columns
    names = list(dict.fromkeys(name for _, name in pairs)) or _source_names(parser, column)
    return [name for name in columns if name != column], _Sources(column, names)


def _source_names(parser: TableParser, column: str) -> list[str]:
    return sorted(map(str, parser[column].categories.remove_unused_categories().categories), key=str.casefold)


def _row_of_value(parser: TableParser, name: str, cases: np.ndarray) -> np.ndarray | None:
    """For each case the row that holds its value in this column, if any does. None if a case has two values."""
    codes = _codes(parser, name)
    order = np.lexsort((codes < 0, cases))
    rows = order[np.unique(cases[order], return_index=True)[1]]
    return rows if ((codes < 0) | (codes == codes[rows][cases])).all() else None


def _codes(parser: TableParser, name: str) -> np.ndarray:
    """A number for each distinct value of a column, and −1 for an empty cell."""
    column = parser[name]
    return column.categories.codes if column.numbers is None else pd.factorize(column.numbers)[0]


def _check_targets(parser: TableParser, id_column: str, varying: list[str]) -> None:
    """Refuse a target that changes within a series."""
    name = next((name for name in target_columns(parser) if name in varying), None)
    if name is not None:
        n_labels = pd.Series(parser[name].categories).groupby(parser[id_column].categories).nunique()
        raise InputError(
            f"the target {name!r} changes within the {id_column!r} {n_labels.idxmax()!r}, and a series has one label",
            f"if each row has a label of its own, leave out {option('id')}",
        )


def _find_sources(parser: TableParser, candidates: list[str], cases: np.ndarray, times: np.ndarray) -> _Sources | None:
    """The sources, if rows share an id and a time and a column of few values tells them apart."""
    keys = pd.DataFrame({"case": cases, "time": times})
    n_moments = len(keys) - keys.duplicated().sum()
    if n_moments == len(keys):
        return None

    found = []
    for name in candidates:
        codes = _codes(parser, name)
        n_sources = len(np.unique(codes))
        if infer_type(parser[name], MEASURES):
            # Measured values tell rows apart too. Numbers name sources only if most moments have a row of each.
            may_name_sources = len(keys) > 0.75 * n_sources * n_moments
        else:
            may_name_sources = n_sources <= len(keys) / 2
        if may_name_sources and not keys.assign(source=codes).duplicated().any():
            found.append((n_sources, name))
    if not found:
        return None
    # Any other such column, such as each source's unit, says the same in more or other words.
    _, column = min(found)
    return _Sources(column, _source_names(parser, column))


def _refuse_possible_sources(
    parser: TableParser, names: list[str], channel: str, cases: np.ndarray, times: np.ndarray
) -> None:
    """Refuse a column of categories that alternate within a series: they may name sources, which would merge."""
    order = np.lexsort((times, cases))
    is_same_case = np.diff(cases[order]) == 0
    for name in names:
        if infer_type(parser[name], MEASURES):
            continue
        codes = _codes(parser, name)[order]
        is_few = (codes >= 0).all() and 2 * len(np.unique(codes)) <= np.bincount(cases).max()
        if is_few and (np.diff(codes) != 0)[is_same_case].mean() > MIN_TURN_SHARE:
            raise InputError(
                f"the values of {name!r} take turns within a series, and may say what {channel!r} measures",
                f"for a channel each, name both columns with {option('series')}, and otherwise only {channel!r}",
            )


def _stamped_values(
    parser: TableParser, channels: list[str], sources: _Sources | None, cases: np.ndarray, times: np.ndarray
) -> StampedValues:
    """Collect the channels' values with their case, time and source. Repeated times and empty cases are refused."""
    values = read_values(parser, channels)
    positions = _source_positions(parser, sources) if sources else np.zeros(len(cases), int)
    rows = np.flatnonzero(positions >= 0)
    n_sources = len(sources.names) if sources else 1
    stamped = StampedValues(values[rows], times[rows], cases[rows], positions[rows], n_sources)

    repeats = stamped.repeats()
    if len(repeats):
        first, second = parser.raw.frame.index[rows[repeats[0]]]
        raise InputError(
            f"rows {first} and {second} have the same id and time",
            f"delete one, or if a column gives each row its channel, name it and the values with {option('series')}",
        )

    is_empty = ~np.isin(cases, stamped.cases)
    if is_empty.any():
        row = parser.raw.frame.index[is_empty.argmax()]
        raise InputError(f"the series of row {row} has none of the channels that {option('series')} names")
    return stamped


def _source_positions(parser: TableParser, sources: _Sources) -> np.ndarray:
    """Each row's position among the sources' names, in any letter case, and −1 if its source is not read."""
    found = parser[sources.column].categories
    if found.isna().any():
        raise InputError(f"row {parser.raw.frame.index[found.isna().argmax()]} lacks its {sources.column!r}")

    exact = {name: position for position, name in enumerate(sources.names)}
    folded = {name.casefold(): position for name, position in exact.items()}
    names = list(map(str, found.categories))
    positions = np.array([exact.get(name, folded.get(name.casefold(), -1)) for name in names])[found.codes]
    if (positions < 0).any():
        unread = some_of([names[code] for code in np.unique(found.codes[positions < 0])], repr)
        note(f"the rows whose {sources.column!r} is {unread} are no channel of the series, and are skipped")
    return positions


def _note_channels(id_column: str, channels: list[str], sources: _Sources | None) -> None:
    values = some_of(channels, repr)
    if sources:
        values += f", with a channel for each {sources.column!r} ({some_of(sources.names)})"
    note(f"each {id_column!r} is read as one series of {values}; {option('series')} names others")


def _by_case(
    parser: TableParser, table: pd.DataFrame, rows: Mapping[str, np.ndarray], first_rows: np.ndarray
) -> pd.DataFrame:
    """Of each column the cells in its `rows`, one a case, under the row number at which the case starts."""
    numbers = parser.raw.frame.index[first_rows]
    columns = [table.iloc[positions, parser.names.index(name)].set_axis(numbers) for name, positions in rows.items()]
    return pd.concat(columns, axis=1)
