"""Predictions, and how sure they are, as cells of the user's table."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from fewlabel.automatic.records import CalibratedPredictions
from fewlabel.columns.types import Date, Time
from fewlabel.core.learning.inputs import spelling
from fewlabel.core.learning.targets import Outputs
from fewlabel.data.tables.schema import CONFIDENCE, HIGH, LOW, NOVEL, PREDICTED, PROBABILITY, RANK
from fewlabel.data.tables.write import as_saved
from fewlabel.labeling.table import LabelingTable


def as_cells(table: LabelingTable, name: str, model: Any, answers: CalibratedPredictions) -> dict[str, Any]:
    """A target's columns by their suffix, as the user would write them."""
    if name in table.listed:
        predicted, confidence = table.listed[name].cells(answers, model.answers_)
        cells = {PREDICTED: predicted, CONFIDENCE: confidence.round(3)}
    elif answers.confidence is None:
        cells = _number_cells(table, name, answers, model.scale_.is_log[model.outputs_.names.index(name)])
    else:
        usual = _usual_cells(table, name)
        # One label of a set may have only been seen as 0 or as 1.
        predicted = np.array([usual.get(own, own) for own in answers.predicted[name]], object)
        cells = {PREDICTED: predicted, CONFIDENCE: answers.confidence[name].round(3)}
    if name in answers.relevance:
        cells[RANK] = stats.rankdata(-answers.relevance[name], "ordinal")
    return cells | {NOVEL: np.where(answers.novel, "yes", None)}  # type: ignore[call-overload]


def probability_cells(table: LabelingTable, name: str, outputs: Outputs, scores: np.ndarray) -> dict[str, np.ndarray]:
    """A column for each class of a target, or each of its listed labels, by its suffix."""
    if name in table.listed:
        return {PROBABILITY + label: own for label, own in zip(outputs.names, scores.round(4).T, strict=True)}
    t = outputs.names.index(name)
    own = scores[:, outputs.blocks[t]]
    own = np.hstack([1 - own, own]) if outputs.kind == "label_sets" else own
    return {PROBABILITY + spelling(label): p for label, p in zip(outputs.classes[t], own.round(4).T, strict=True)}


def _number_cells(table: LabelingTable, name: str, answers: CalibratedPredictions, is_log: bool) -> dict[str, Any]:
    assert answers.low is not None and answers.high is not None
    bounded, between = np.isfinite(answers.high[name] - answers.low[name]), ", "
    found = [answers.predicted[name], answers.low[name].where(bounded), answers.high[name].where(bounded)]
    if spell := {Date: _as_dates, Time: _as_times}.get(type(table.schema.targets[name])):
        found = texts = [spell(days) for days in found]
    else:
        # Four digits of the target's spread, or of the value on a log scale: more would only be noise.
        labels = table.numbers[name]
        spread = labels.std(ddof=0) or abs(labels.mean()) or 1
        sizes = found[0].clip(labels[labels > 0].min(), spread) if is_log else np.full(len(bounded), spread)
        decimals = np.maximum(0, 3 - np.floor(np.log10(sizes))).astype(int)
        texts = [pd.Series([f"{value:.{n}f}" for value, n in zip(own, decimals, strict=True)]) for own in found]
        found = [own.astype(float) + 0.0 for own in texts]
        if (table.new or table.parser).decimal == ",":
            texts, between = [own.str.replace(".", ",") for own in texts], "; "
    interval = ("[" + texts[1] + between + texts[2] + "]").where(bounded)
    return {PREDICTED: found[0], CONFIDENCE: interval, LOW: found[1], HIGH: found[2]}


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
