"""The record of a stack's out-of-fold predictions, of which every diagnostic is a function."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from fewlabel.automatic import defaults
from fewlabel.automatic.records import Reason
from fewlabel.core.learning.targets import Outputs, Targets
from fewlabel.methods.adapter import labels_vary


@dataclass(frozen=True)
class OutOfFold:
    """Predictions for the labelled rows, each by models and weights that did not see its label.

    All have the layout of `Outputs`.

    Attributes
    ----------
    targets : Targets
        The labels, with numbers on the scale on which they are learnt.
    groups, folds : ndarray of shape (n_rows,)
        Codes from 0. The rows of a group are not independent, and share a fold.
    predictions : ndarray of shape (n_rows, n_outputs)
        Those of the model.
    supervised, ungated : ndarray of shape (n_rows, n_outputs)
        Those of the blend that saw no unlabelled row at any step, and of the blend of all candidates as equals.
        The former is None if the encoder cannot do without unlabelled rows.
    learnable : ndarray of shape (n_rows, n_outputs)
        Marks the known cells whose class occurs in another fold.
    """

    targets: Targets
    groups: np.ndarray
    folds: np.ndarray
    predictions: np.ndarray
    supervised: np.ndarray | None
    ungated: np.ndarray
    learnable: np.ndarray

    @property
    def outputs(self) -> Outputs:
        """The layout of the predictions."""
        return self.targets.outputs

    @cached_property
    def truth(self) -> np.ndarray:
        """The labels in the layout of the predictions."""
        return self.targets.as_predictions()

    @cached_property
    def n_groups(self) -> int:
        """The number of independent rows."""
        return len(np.unique(self.groups))

    @property
    def n_folds(self) -> int:
        """The number of folds, which is at least that of a cross-validation."""
        return max(int(self.folds.max(initial=0)) + 1, 2)

    def take(self, rows: np.ndarray, columns: slice = slice(None)) -> Self:
        """The record of some rows."""
        return replace(
            self,
            targets=replace(self.targets, values=self.targets.values[rows]),
            groups=pd.factorize(self.groups[rows])[0],
            folds=self.folds[rows],
            predictions=self.predictions[rows, columns],
            supervised=None if self.supervised is None else self.supervised[rows, columns],
            ungated=self.ungated[rows, columns],
            learnable=self.learnable[rows, columns],
        )

    def of_target(self, target: int) -> Self:
        """The record of one target, for the rows that know it."""
        outputs = self.outputs
        rows = np.flatnonzero(~np.isnan(self.targets.values[:, target]))
        alone = Outputs(
            outputs.target_type, [outputs.names[target]], outputs.classes[target : target + 1], is_vector=True
        )
        targets = Targets(self.targets.values[rows, target : target + 1], alone)
        return replace(self.take(rows, outputs.blocks[target]), targets=targets)

    def learnable_only(self) -> Self:
        """The record without the labels that no other fold could teach."""
        is_learnable = self.learnable[:, [block.start for block in self.outputs.blocks]]
        targets = replace(self.targets, values=np.where(is_learnable, self.targets.values, np.nan))
        return replace(self, targets=targets).take(np.flatnonzero(targets.labeled))

    @cached_property
    def why_unscorable(self) -> Reason | None:
        """Why these rows can vouch for no figure, or None if they can."""
        if self.n_groups < defaults.MIN_SCORED:
            return Reason("too_few_labels", self.n_groups, defaults.MIN_SCORED)
        if not labels_vary(self.targets.values):
            return Reason("one_class")

        is_mostly_learnable = self.learnable.sum() >= (~np.isnan(self.truth)).sum() / 2
        if is_mostly_learnable and labels_vary(np.where(self.learnable, self.truth, np.nan)):
            return None
        if self.outputs.target_type != "classes":  # The rows that know a target all lie in one fold.
            return Reason("classes_in_one_group", classes=tuple(self.outputs.names))

        is_of_class = self.truth == 1
        is_in_one_group = (is_of_class.sum(axis=0) > 1) & ~(is_of_class & self.learnable).any(axis=0)
        if is_in_one_group.any():
            classes = class_names(self.outputs)
            return Reason("classes_in_one_group", classes=tuple(classes[at] for at in np.flatnonzero(is_in_one_group)))
        return Reason("one_repeated_class" if is_mostly_learnable else "single_examples")


def class_names(outputs: Outputs) -> list[object]:
    """The class of each column of probabilities, for targets with classes."""
    return [name for classes in outputs.classes for name in classes.tolist()]


def learnable_cells(truth: np.ndarray, folds: np.ndarray, outputs: Outputs) -> np.ndarray:
    """Mark the known cells of `truth` whose target, and whose class, another fold has too."""
    learnable = ~np.isnan(truth)
    for fold in np.unique(folds):
        is_hidden = folds == fold
        visible = truth[~is_hidden]
        learnable[is_hidden] &= ~np.isnan(visible).all(axis=0)
        if outputs.target_type != "classes":
            continue
        is_new_class = (truth[is_hidden] == 1) & ~(visible == 1).any(axis=0)
        for block in outputs.blocks:
            learnable[is_hidden, block] &= ~is_new_class[:, block].any(axis=1, keepdims=True)
    return learnable
