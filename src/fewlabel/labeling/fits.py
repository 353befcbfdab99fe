"""The models that `fill` fits for a user's targets."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from fewlabel.automatic.auto import AutoClassifier, AutoRegressor
from fewlabel.automatic.records import CalibratedPredictions, Shift
from fewlabel.automatic.stacker import Progress
from fewlabel.core.errors import OneClassWarning
from fewlabel.labeling.design import design_of
from fewlabel.labeling.origins import read_origins
from fewlabel.labeling.table import LabelingTable

AutoModel = AutoClassifier | AutoRegressor


@dataclass(frozen=True)
class TargetFit:
    """The `model` of some `targets`, and its `answers` for the rows that are written.

    `shift` compares those with the training rows, if they come from another file. `from_votes` marks the labels that
    were learnt from but not scored.
    """

    targets: list[str]
    model: AutoModel
    answers: CalibratedPredictions
    shift: Shift | None
    from_votes: np.ndarray

    @cached_property
    def importances(self) -> pd.DataFrame:
        """Which columns matter. It takes more fits, so it is found only when asked for, and not of a lone column."""
        if self.model.n_features_in_ == 1:
            return pd.DataFrame(columns=["importance", "low", "high"], dtype=float)
        return self.model.importances()

    @cached_property
    def class_scores(self) -> pd.DataFrame:
        """The scores of each class of each target, with its number among the rows to predict."""
        return self.model.class_scores(self.answers if self.shift else None)


def fit_targets(
    table: LabelingTable, seed: int = 0, progress: Progress | None = None, find: str | None = None
) -> list[TargetFit]:
    """Fit a model for each set of targets that can share one. Rows are ranked by their chance of the class `find`."""
    design = design_of(table)
    fits = []
    for targets, model, y in _problems(table):
        model.set_params(encoder=table.encoder, unlabeled=np.nan, random_state=seed)
        if find is not None:
            model.set_params(find=find)
        from_votes = _from_votes(table, targets[0])

        # The warning says that every row gets the one class, whereas `fill` only ranks them.
        with warnings.catch_warnings(action="ignore", category=OneClassWarning):
            model.fit(table.X, y.squeeze(axis="columns"), progress=progress, from_votes=from_votes, **design)

        if table.new is None:
            fits.append(TargetFit(targets, model, model.answers_, None, from_votes))
        else:
            shift = model.compare(table.new_X, table.groups(table.new))
            fits.append(TargetFit(targets, model, model.answer(table.new_X), shift, from_votes))
    return fits


def _problems(table: LabelingTable) -> Iterator[tuple[list[str], AutoModel, pd.DataFrame]]:
    """The targets, the unfitted model and the `y` of each fit.

    Classes share one model, and numbers another. A list of labels, positives alone, or labels from votes get their own.
    """
    classes = table.classes.drop(columns=list(table.listed))
    for frame, learner in ((classes, AutoClassifier), (table.numbers, AutoRegressor)):
        alone = [name for name in frame if _has_positives_only(table, name) or _from_votes(table, name).any()]
        shared = [name for name in frame if name not in alone]
        for names in filter(None, [shared, *([name] for name in alone)]):
            yield names, learner(), frame[names]

    for name, listed in table.listed.items():
        yield [name], AutoClassifier(hierarchy=listed.hierarchy), listed.y


def _has_positives_only(table: LabelingTable, name: str) -> bool:
    if name not in table.classes:
        return False
    seen = table.classes[name].dropna().unique()
    # A label of a set that was only seen as 0 is no positive.
    return len(seen) == 1 and seen[0] != 0


def _from_votes(table: LabelingTable, name: str) -> np.ndarray:
    """Which rows have a label in this target that `combine` made from votes."""
    origins = read_origins(table.parser, name)
    return origins.from_votes if origins else np.zeros(len(table.X), bool)
