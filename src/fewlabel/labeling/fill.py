"""Predict the missing labels of a user's table."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.automatic.auto import AutoClassifier, AutoRegressor
from fewlabel.automatic.records import CalibratedPredictions, Shift
from fewlabel.automatic.stacker import Progress
from fewlabel.core.errors import InputError, option
from fewlabel.data.tables.schema import CONFIDENCE, PREDICTED, PROBABILITY, columns_for, output_columns
from fewlabel.data.tables.write import as_saved, check_fits, with_columns
from fewlabel.labeling.design import design_of
from fewlabel.labeling.predictions import as_cells, probability_cells
from fewlabel.labeling.table import LabelingTable
from fewlabel.report.formatting import listed


@dataclass(frozen=True)
class TargetFit:
    """The `model` of some `targets`, its `answers` for the rows that are written, and the `shift` of new ones."""

    targets: list[str]
    model: Any
    answers: CalibratedPredictions
    shift: Shift | None

    @property
    def title(self) -> str:
        """The targets, for a sentence."""
        return listed(self.targets)

    @property
    def has_positives_only(self) -> bool:
        """Whether rows are only ranked."""
        return self.model.findings_.positives_only

    @cached_property
    def importances(self) -> pd.DataFrame:
        """Which columns matter."""
        return self.model.importances()


@dataclass(frozen=True)
class Filled:
    """The `fits`, the predicted `table` with its `computed` columns, and the labels worth a second look."""

    fits: list[TargetFit]
    table: pd.DataFrame
    computed: list[str]
    doubts: pd.DataFrame


def check_fillable(table: LabelingTable, out: Path, probabilities: bool = False) -> None:
    """Refuse what would fail, or lose a column, only after the fit."""
    if not table.targets:
        raise InputError(f"name the column to predict with {option('targets')}")
    for name in (name for name in table.targets if not table.known[name].any()):
        raise InputError(f"no row has a label in {name!r}; `fewlabel ask` picks the first rows to label")
    raw = (table.new or table.parser).raw
    for name in table.targets:
        own = {each for each in columns_for(name, raw.frame) if probabilities or PROBABILITY not in each}
        # Only beside this pair are they ours.
        if own and not own >= {name + PREDICTED, name + CONFIDENCE}:
            raise InputError(f"the column {min(own)!r} would be replaced in the output; rename or delete it")
    check_fits(as_saved(raw), out)


def fill_table(
    table: LabelingTable, seed: int = 0, progress: Progress | None = None, probabilities: bool = False
) -> Filled:
    """Fit the models, and add their answers to the table, or to the new one."""
    design, fits, cells, doubts = design_of(table), [], {}, {}
    for names, learner, y, params in _problems(table):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*gets that one class")  # Here no row does.
            model = learner(encoder=table.encoder, unlabeled=np.nan, random_state=seed, **params)
            model.fit(table.X, y.squeeze(axis="columns"), progress=progress, **design)
        answers = model.answers_ if table.new is None else model.answer(table.new_X)
        shift = None if table.new is None else model.compare(table.new_X, table.groups(table.new))
        fits.append(TargetFit(names, model, answers, shift))
        for name in names:
            cells[name] = as_cells(table, name, model, answers)
            own = cells[name] if table.new is None else as_cells(table, name, model, model.answers_)
            doubts[name] = _doubts(
                table, name, model.doubts_.max(axis=1) if name in table.listed else model.doubts_[name], own
            )
            if probabilities and answers.scores is not None:
                cells[name] |= probability_cells(table, name, model.outputs_, answers.scores)
    columns = {name + suffix: own for name in table.targets for suffix, own in cells[name].items()}
    raw = (table.new or table.parser).raw
    stale = [own for name in table.targets for own in columns_for(name, output_columns(raw.frame))]
    return Filled(fits, with_columns(raw, columns, stale), list(columns), pd.concat(doubts.values()))


def _problems(table: LabelingTable) -> Iterator[tuple[list[str], Any, pd.DataFrame, dict[str, Any]]]:
    """One model for the classes and one for the numbers. A list of labels, or positives alone, gets its own."""
    classes = table.classes.drop(columns=list(table.listed))
    # A label of a set that was only seen as 0 is no positive.
    alone = [name for name, own in classes.items() if own.nunique() == 1 and own.dropna().iloc[0] != 0]
    for y in (classes.drop(columns=alone), *(classes[[name]] for name in alone)):
        if y.shape[1]:
            yield list(y), AutoClassifier, y, {}
    for name, own in table.listed.items():
        yield [name], AutoClassifier, own.y, {"hierarchy": own.hierarchy}
    if table.numbers.shape[1]:
        yield list(table.numbers), AutoRegressor, table.numbers, {}


def _doubts(table: LabelingTable, name: str, doubts: pd.Series, cells: dict[str, Any]) -> pd.DataFrame:
    """Labels that the other rows speak against, the most doubtful first."""
    rows = doubts.dropna().sort_values(ascending=False, kind="stable").index.to_numpy()
    found = {
        "target": name,
        "label": table.parser[name].cells.iloc[rows].to_numpy(),
        "predicted": np.asarray(cells[PREDICTED])[rows],
        "confidence": np.asarray(cells[CONFIDENCE])[rows],
    }
    names = table.row_names(rows)
    return pd.concat([names.set_axis(["id", "row in file"][-names.shape[1] :], axis=1), pd.DataFrame(found)], axis=1)
