"""What wide and long tables of time series share: which columns hold values, and the column that they become."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fewlabel.columns.types import MEASURES, Number, infer_type
from fewlabel.core.errors import InputError, option
from fewlabel.core.identifiers import is_identifier
from fewlabel.core.types.series import SERIES
from fewlabel.data.tables.cells import RawTable
from fewlabel.data.tables.options import select
from fewlabel.data.tables.parser import TableParser

# The value of the option `series` that stands for every column of numbers without another role.
ALL = "all"


def is_measured(parser: TableParser, name: str) -> bool:
    """Whether a column holds numbers other than a row's number in the file, which is often sorted by class."""
    column_type = infer_type(parser[name], MEASURES)
    if not isinstance(column_type, Number):
        return False
    return not is_identifier(name, parser.each([name], column_type.read)[name])


def target_columns(parser: TableParser) -> list[str]:
    """The targets that the table has. The others may come from a labels file, and are asked for once that is read."""
    targets = []
    for name in parser.options.targets or []:
        try:
            targets += select([name], parser.names)
        except InputError:
            continue
    return targets


def columns_with_roles(parser: TableParser) -> list[str]:
    """The columns that the options name as something other than the values of a series."""
    options = parser.options
    keys = options.model_dump(include={"id", "time", "group"}, exclude_none=True).values()
    return target_columns(parser) + select([*options.drop, *options.nominal, *keys], parser.names)


def read_values(parser: TableParser, names: list[str]) -> np.ndarray:
    """These columns as rows × columns of floats."""
    with_two_roles = set(names).intersection(columns_with_roles(parser))
    if with_two_roles:
        raise InputError(
            f"the column {min(with_two_roles)!r} is named with {option('series')}, and has another role too"
        )
    typed = parser.typed(names, as_numbers=True)
    return np.column_stack([typed[name] for name in names])


def with_series_column(parser: TableParser, raw: RawTable, column: pd.Series, **settled: object) -> TableParser:
    """The table `raw` with the `column` of series at its end, and with the options that were `settled`."""
    name = f"{SERIES} of values" if SERIES in map(str.casefold, raw.frame.columns) else SERIES
    frame = pd.concat([raw.frame, column.set_axis(raw.frame.index).rename(name)], axis=1)
    others = raw.frame.columns.difference([*raw.gathered, *columns_with_roles(parser)], sort=False)
    raw = replace(raw, frame=frame, targets=raw.targets or others[-1:].tolist())
    return TableParser(raw, parser.options.model_copy(update=settled), parser.decimal)
