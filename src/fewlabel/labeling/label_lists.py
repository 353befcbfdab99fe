"""Predictions for a target whose cells list several labels, or give a path from broad to narrow."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fewlabel.automatic.records import CalibratedPredictions
from fewlabel.automatic.temperature import calibrate_joint
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.data.tables.label_lists import LabelList

# Keeps the log odds finite.
MIN_PROBABILITY = 1e-9


@dataclass(frozen=True)
class ListedLabels:
    """A target of the type `label_list`. `y` has a 0/1 column for each of its labels."""

    y: pd.DataFrame
    label_list: LabelList

    @property
    def hierarchy(self) -> Hierarchy | None:
        """The hierarchy, if the labels are paths."""
        return self.label_list.hierarchy

    def cells(self, answers: CalibratedPredictions, training: CalibratedPredictions) -> tuple[np.ndarray, np.ndarray]:
        """Each row's labels as one cell, and the chance that all of it is right.

        That chance is the product of the labels' probabilities, calibrated on the scored rows of `training`.
        """
        assert answers.scores is not None and training.scores is not None
        picks, chances = self.pick(answers.scores)
        names = self.y.columns.to_numpy()
        texts = [self.label_list.spell(names[row]) for row in self._narrowest(picks)]

        if training.confidence is None or training.confidence.isna().any(axis=None):
            return np.array(texts, object), np.full(len(texts), np.nan)

        scored_picks, scored_chances = self.pick(training.scores[training.scored])
        is_right = (scored_picks == self.y.to_numpy()[training.scored]).all(axis=1)
        return np.array(texts, object), calibrate_joint(chances, scored_chances, is_right)

    def pick(self, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Pick each row's likeliest labels, as a rows × labels mask, and return the probability of that whole pick.

        A lone path is one that some row has, and a set is empty only if some row's is.
        """
        p = probabilities.clip(MIN_PROBABILITY, 1 - MIN_PROBABILITY)
        known = self.y.dropna().to_numpy(bool)

        picks = p > 0.5
        if self.label_list.is_one_path:
            seen = np.unique(known, axis=0)
            picks = seen[(np.log(p / (1 - p)) @ seen.T).argmax(axis=1)]
        elif known.any(axis=1).all():
            is_root = np.array([not (self.hierarchy and self.hierarchy.parents[name]) for name in self.y])
            picks[np.arange(len(p)), np.where(is_root, p, 0).argmax(axis=1)] = True
        return picks, np.where(picks, p, 1 - p).prod(axis=1)

    def _narrowest(self, picks: np.ndarray) -> np.ndarray:
        """The picked labels without those that another one implies."""
        if self.hierarchy is None:
            return picks
        kept = picks.copy()
        for child, parents in self.hierarchy.parents.items():
            kept[:, self.y.columns.get_indexer(parents)] &= ~picks[:, [self.y.columns.get_loc(child)]]
        return kept
