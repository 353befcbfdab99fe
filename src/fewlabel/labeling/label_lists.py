"""Predictions for a target whose cells list several labels, or give a path from broad to narrow."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from fewlabel.automatic.records import CalibratedPredictions
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.data.tables.label_lists import LabelList

# The search for the power that calibrates the chances ends here, on a log scale.
MAX_LOG_POWER = 9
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

        That chance is the product of the labels' probabilities, to the power that makes its mean true of the labelled
        rows. `training` has the answers for those.
        """
        assert answers.scores is not None
        picks, chances = self.pick(answers.scores)
        names = self.y.columns.to_numpy()
        texts = [self.label_list.spell(names[row]) for row in self._narrowest(picks)]

        if training.confidence is None or training.confidence.isna().any(axis=None):
            return np.array(texts, object), np.full(len(texts), np.nan)
        return np.array(texts, object), chances ** self._power(training)

    def pick(self, probabilities: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Rows × labels: the likeliest labels. Also each row's product of the probabilities of these choices.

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

    def _power(self, training: CalibratedPredictions) -> float:
        """The power under which the scored rows' mean chance is their share of right cells, by Laplace's rule."""
        assert training.scores is not None
        picks, chances = self.pick(training.scores[training.scored])
        n_right = (picks == self.y.to_numpy()[training.scored]).all(axis=1).sum()
        share_right = (n_right + 1) / (len(chances) + 2)

        def excess(log_power: float) -> float:
            return float(np.mean(chances ** np.exp(log_power)) - share_right)

        if excess(-MAX_LOG_POWER) * excess(MAX_LOG_POWER) >= 0:
            return 1.0
        return float(np.exp(brentq(excess, -MAX_LOG_POWER, MAX_LOG_POWER)))

    def _narrowest(self, picks: np.ndarray) -> np.ndarray:
        """The picked labels without those that another one implies."""
        if self.hierarchy is None:
            return picks
        kept = picks.copy()
        for child, parents in self.hierarchy.parents.items():
            kept[:, self.y.columns.get_indexer(parents)] &= ~picks[:, [self.y.columns.get_loc(child)]]
        return kept
