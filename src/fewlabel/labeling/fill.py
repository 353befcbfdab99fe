"""Predict the missing labels of a user's table."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.automatic.auto import AutoClassifier, AutoRegressor, Progress
from fewlabel.automatic.calibration import CalibratedPredictions
from fewlabel.core.errors import InputError, option
from fewlabel.data.tables.schema import OUTPUT_SUFFIXES
from fewlabel.data.tables.write import as_saved, check_fits, with_columns
from fewlabel.labeling.predictions import as_cells
from fewlabel.labeling.table import LabelingTable
from fewlabel.report.words import listed


@dataclass(frozen=True)
class Filled:
    """The fitted `models`, the predicted `table` with its `computed` columns, and the labels worth a second look."""

    models: list[Any]
    table: pd.DataFrame
    computed: list[str]
    doubts: pd.DataFrame

    def explain(self) -> list[str]:
        """Each model's verdict on the unlabelled rows, and the score to expect."""
        said = []
        for model in self.models:
            said += [f"For {listed(model.outputs_.names)}:"] * (len(self.models) > 1) + model.explain()
            answers = model.answers_
            if not np.isfinite(answers.high if answers.confidence is None else answers.confidence).all(axis=None):
                said.append("A confidence is left empty where there are too few labels to check it.")
            elif answers.confidence is None:
                said.append(f"Each interval is made to hold the true value in {model.coverage:.0%} of rows.")
        return said


def check_fillable(table: LabelingTable, out: Path) -> None:
    """Refuse what would fail, or lose a column, only after the fit."""
    if not table.targets:
        raise InputError(f"name the column to predict with {option('targets')}")
    for name in (name for name in table.targets if not table.known[name].any()):
        raise InputError(f"no row has a label in {name!r}; `fewlabel ask` picks the first rows to label")
    raw = (table.new or table.parser).raw
    for name in table.targets:
        # Only as a pair are they ours.
        if len(own := [name + suffix for suffix in OUTPUT_SUFFIXES if name + suffix in raw.frame]) == 1:
            raise InputError(f"the column {own[0]!r} would be replaced in the output; rename or delete it")
    check_fits(as_saved(raw), out)


def fill_table(table: LabelingTable, seed: int = 0, progress: Progress | None = None) -> Filled:
    """Fit one model for the classes and one for the numbers."""
    learners = [(AutoClassifier, table.classes), (AutoRegressor, table.numbers)]
    models = [
        learner(encoder=table.encoder, unlabeled=np.nan, random_state=seed).fit(
            table.X, y.squeeze(axis="columns"), table.groups(), progress
        )
        for learner, y in learners
        if y.shape[1]
    ]
    cells: dict[str, Any] = {}
    for model in models:
        answers = model.answers_ if table.new_X is None else model.answer(table.new_X)
        cells |= {name: as_cells(table, name, answers) for name in answers.predicted}
    columns = {name + suffix: cells[name][at] for name in table.targets for at, suffix in enumerate(OUTPUT_SUFFIXES)}
    doubts = pd.concat([_doubts(table, model.answers_, name) for model in models for name in model.outputs_.names])
    return Filled(models, with_columns((table.new or table.parser).raw, columns), list(columns), doubts)


def _doubts(table: LabelingTable, answers: CalibratedPredictions, name: str) -> pd.DataFrame:
    """Labels that the other rows speak against, the most doubtful first."""
    predicted = answers.predicted[name]
    if answers.confidence is not None:
        doubt = answers.confidence[name].where(predicted != table.classes[name].astype(object))
        doubtful = doubt >= 0.7
    else:
        assert answers.high is not None
        doubt = (table.numbers[name] - predicted).abs() / (answers.high[name] - predicted)
        doubtful = doubt > 2
    rows = doubt[doubtful & table.known[name] & answers.out_of_fold].sort_values(ascending=False, kind="stable").index
    said, sure = map(np.asarray, as_cells(table, name, answers, rows))
    found = {
        "target": name,
        "label": table.parser[name].cells.iloc[rows].to_numpy(),
        "predicted": said,
        "confidence": sure,
    }
    names = table.row_names(rows.to_numpy())
    return pd.concat([names.set_axis(["id", "row in file"][-names.shape[1] :], axis=1), pd.DataFrame(found)], axis=1)
