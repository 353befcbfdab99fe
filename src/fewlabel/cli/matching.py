"""Match the columns of a table that is to be predicted to those of the table that is learnt from."""

from typing import Any

import pandas as pd

from fewlabel.cli.roles import UserTable
from fewlabel.data.tables.columns import Columns
from fewlabel.data.tables.options import select
from fewlabel.data.tables.read import fingerprint_columns


def features_like(table: UserTable, other: Columns) -> pd.DataFrame:
    """The features of the `other` table, typed and spelt as those of `table` are."""
    found = dict(zip(table.sources, select(table.sources, other.cells.columns), strict=True))
    typed: dict[str, Any] = {}
    for name in (name for name in table.sources if name not in table.molecules):
        if name in table.ticked:
            typed[name] = 1.0 * (other.distinct(found[name]).codes >= 0)
        elif table.X[name].dtype == "category":
            typed[name] = _spelt_as(table.X[name].cat.categories, other.as_nominal(found[name]))
        else:
            typed[name] = other.typed(found[name], as_numbers=True)
    blocks = [fingerprint_columns(other, found[name]) for name in table.molecules]
    return pd.concat([pd.DataFrame(typed), *blocks], axis=1).set_axis(table.X.columns, axis=1)


def _spelt_as(categories: pd.Index, column: pd.Categorical) -> pd.Series:
    """A category that is none of these in any letter case becomes missing."""
    spelling = {str(own).casefold(): own for own in categories} | {str(own): own for own in categories}
    cells = pd.Series(column, dtype=object)
    return cells.map(lambda cell: spelling.get(str(cell), spelling.get(str(cell).casefold())), "ignore")
