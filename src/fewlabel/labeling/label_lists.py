"""Predictions for a target whose cells list several labels, or give a path from broad to narrow."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fewlabel.automatic.records import CalibratedPredictions
from fewlabel.automatic.temperature import calibrate_joint
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.data.tables.label_lists import LabelList


@dataclass(frozen=True)
class ListedLabels:
    """A target of the type `label_list`. `y` has a 0/1 column for each of its labels."""

    y: pd.DataFrame
    label_list: LabelList

    @property
    def hierarchy(self) -> Hierarchy | None:
        """The hierarchy, if the labels are paths."""
        return self.label_list.hierarchy

    def cells(self, answers: CalibratedPredictions, own: CalibratedPredictions) -> tuple[np.ndarray, np.ndarray]:
        """Each row's labels as one cell, and the chance that all of it is right. `own` are the training rows' answers.

        That chance is the product of the labels' own, calibrated on the labelled rows.
        """
        picks, chances = self._pick(answers)
        own_picks, own_chances = (part[own.scored] for part in self._pick(own))
        is_right = (own_picks == self.y.to_numpy()[own.scored]).all(axis=1)
        confidence = np.full(len(chances), np.nan)
        if own.confidence is not None and own.confidence.notna().all(axis=None):
            confidence = calibrate_joint(chances, own_chances, is_right)
        names, narrowest = self.y.columns.to_numpy(), self._narrowest(picks)
        texts = [self.label_list.spell(names[row]) for row in narrowest]
        return np.array(texts, object), confidence

    def _pick(self, answers: CalibratedPredictions) -> tuple[np.ndarray, np.ndarray]:
        """The likeliest labels. A lone path is one that some row has, and a set is empty only if some row's is."""
        assert answers.scores is not None
        p, known = answers.scores.clip(1e-9, 1 - 1e-9), self.y.dropna().to_numpy(bool)
        picks = p > 0.5
        if self.label_list.is_one_path:
            seen = np.unique(known, axis=0)
            picks = seen[(np.log(p / (1 - p)) @ seen.T).argmax(axis=1)]
        elif known.any(axis=1).all():
            roots = np.array([not (self.hierarchy and self.hierarchy.parents[name]) for name in self.y])
            picks[np.arange(len(p)), (p * roots).argmax(axis=1)] = True
        return picks, np.where(picks, p, 1 - p).prod(axis=1)

    def _narrowest(self, picks: np.ndarray) -> np.ndarray:
        """Without the labels that another one implies."""
        kept = picks.copy()
        for child, parents in self.hierarchy.parents.items() if self.hierarchy else ():
            kept[:, self.y.columns.get_indexer(parents)] &= ~picks[:, [self.y.columns.get_loc(child)]]
        return kept
