"""Predictions, and how sure they are, as cells of the user's table."""

from typing import Any

import numpy as np
import pandas as pd

from fewlabel.automatic.answers import Answers
from fewlabel.cli.roles import UserTable
from fewlabel.data.tables import values
from fewlabel.data.tables.write import Dialect, as_saved


def as_cells(
    table: UserTable, name: str, answers: Answers, dialect: Dialect, rows: Any = slice(None)
) -> tuple[Any, Any]:
    """A target's predictions and confidences in these rows, as the user would write them."""
    predicted = answers.predicted[name].iloc[rows]
    if answers.confidence is not None:
        usual, confidence = _usual_cells(table, name), answers.confidence[name].iloc[rows]
        # One label of a set may have only been seen as 0 or as 1.
        return np.array([usual.get(own, own) for own in predicted], object), confidence.round(3)
    assert answers.low is not None and answers.high is not None
    low, high = answers.low[name].iloc[rows], answers.high[name].iloc[rows]
    bounded = np.isfinite(high - low)
    if values.are_dates(table.columns.distinct(name).texts[:1]).all():
        predicted, low, high = (_as_dates(days.where(np.isfinite(days))) for days in (predicted, low, high))
        return predicted, ("[" + low + ", " + high + "]").where(bounded)
    # Four digits of the target's spread: more would only be noise.
    spread = table.numbers[name].std(ddof=0) or abs(table.numbers[name].mean()) or 1
    decimals = max(0, 3 - int(np.floor(np.log10(spread))))
    between = "; " if dialect.decimal == "," else ", "
    low, high = (
        bound.map(f"{{:.{decimals}f}}".format).astype("str").str.replace(".", dialect.decimal) for bound in (low, high)
    )
    return predicted.round(decimals) + 0.0, ("[" + low + between + high + "]").where(bounded)


def _usual_cells(table: UserTable, name: str) -> dict[Any, Any]:
    """The commonest cell of each class, which in a workbook may be a number."""
    known = table.known[name]
    written = as_saved(table.cells).iloc[:, table.cells.frame.columns.get_loc(name)].reset_index(drop=True)
    spellings = written[known].astype(object).map(lambda cell: cell.strip() if isinstance(cell, str) else cell)
    return {own: cells.value_counts().index[0] for own, cells in spellings.groupby(table.classes[name][known])}


def _as_dates(days: pd.Series) -> pd.Series:
    return pd.to_datetime(days.round(), unit="D").dt.strftime("%Y-%m-%d")
