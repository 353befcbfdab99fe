"""Predictions, and how sure they are, as cells of the user's table."""

from typing import Any

import numpy as np
import pandas as pd

from fewlabel.automatic.calibration import CalibratedPredictions
from fewlabel.data.tables.kinds import Date, Time
from fewlabel.data.tables.write import as_saved
from fewlabel.labeling.table import LabelingTable


def as_cells(
    table: LabelingTable, name: str, answers: CalibratedPredictions, rows: Any = slice(None)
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
    if spell := {Date: _as_dates, Time: _as_times}.get(type(table.schema.targets[name])):
        predicted, low, high = (spell(days.where(np.isfinite(days))) for days in (predicted, low, high))
        return predicted, ("[" + low + ", " + high + "]").where(bounded)
    # Four digits of the target's spread: more would only be noise.
    spread = table.numbers[name].std(ddof=0) or abs(table.numbers[name].mean()) or 1
    decimals = max(0, 3 - int(np.floor(np.log10(spread))))
    mark = (table.new or table.parser).decimal or "."
    between = "; " if mark == "," else ", "
    low, high = (bound.map(f"{{:.{decimals}f}}".format).astype("str").str.replace(".", mark) for bound in (low, high))
    return predicted.round(decimals) + 0.0, ("[" + low + between + high + "]").where(bounded)


def _usual_cells(table: LabelingTable, name: str) -> dict[Any, Any]:
    """The commonest cell of each class, which in a workbook may be a number."""
    known = table.known[name]
    written = as_saved(table.parser.raw).iloc[:, table.parser.names.index(name)].reset_index(drop=True)
    spellings = written[known].astype(object).map(lambda cell: cell.strip(" \t") if isinstance(cell, str) else cell)
    return {own: cells.value_counts().index[0] for own, cells in spellings.groupby(table.classes[name][known])}


def _as_dates(days: pd.Series) -> pd.Series:
    return pd.to_datetime(days.round(), unit="D").dt.strftime("%Y-%m-%d")


def _as_times(days: pd.Series) -> pd.Series:
    seconds = (days.clip(lower=0) * 86_400).round()
    return seconds.map(lambda own: f"{own // 3600:.0f}:{own // 60 % 60:02.0f}:{own % 60:02.0f}", "ignore").astype("str")
