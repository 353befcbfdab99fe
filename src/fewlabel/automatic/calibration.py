"""Predictions with how far to trust them: a calibrated confidence for classes, and an interval for numbers."""

import math
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from fewlabel.automatic.out_of_fold import OutOfFoldScores
from fewlabel.automatic.scores import from_logits, n_classes, to_logits
from fewlabel.core.learning.targets import Outputs

POWERS = 2.0 ** np.linspace(-2, 1.5, 29)
# The prior of the power's logarithm is normal around 0, with this SD.
POWER_SD = 0.3
BINS = (0, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97, 1)
# A novel row may be of a class that has no label, so its confidence is multiplied by this.
NOVEL = 0.5


@dataclass(frozen=True)
class CalibratedPredictions:
    """Frames of rows × targets. `out_of_fold` marks the rows that were predicted with their own labels hidden.

    `confidence` is the chance that a predicted class is right, or NaN with too few labels to check that. `low` and
    `high` bound a number, and are infinite with too few labels. `novel` marks the rows that are unlike any labelled
    one. For classes, `scores` has the probabilities of all targets side by side, and
    `relevance` orders the rows, the highest first, for each target that has rare classes or only one class.
    """

    predicted: pd.DataFrame
    out_of_fold: np.ndarray
    novel: np.ndarray
    confidence: pd.DataFrame | None = None
    low: pd.DataFrame | None = None
    high: pd.DataFrame | None = None
    scores: np.ndarray | None = None
    relevance: dict[str, np.ndarray] = field(default_factory=dict)


class Confidences:
    """Sharpens or flattens probabilities by the power that best fits the out-of-fold rows. No class changes place."""

    def __init__(self, validated: OutOfFoldScores) -> None:
        self.outputs, self.checked = validated.outputs, not validated.obstacle
        scores, truth, outputs = validated.blended["cautious"], validated.truth, validated.outputs
        independent = validated.n_groups / len(truth)
        # By Laplace's rule, n right answers vouch for no more than (n + 1) / (n + 2).
        n_known = (~np.isnan(truth)).sum(axis=None if outputs.kind == "label_sets" else 0)
        self.doubt = 1 / (independent * n_known + 2) if self.checked else 0
        self.power = np.ones(outputs.width)
        if not self.checked:
            return
        if outputs.kind == "label_sets":
            # A row's labels depend on each other, so they count as fewer observations than they are.
            independent /= math.sqrt(outputs.width)
        likelihoods = np.array([self._log_likelihood(scores, truth, power) for power in POWERS])
        for block in outputs.blocks if outputs.kind == "classes" else [slice(None)]:
            fit = independent * likelihoods[:, block].sum(axis=1) - (np.log(POWERS) / POWER_SD) ** 2 / 2
            self.power[block] = POWERS[fit.argmax()]

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """Calibrated scores."""
        return self._raised(scores, self.power)

    def _raised(self, scores: np.ndarray, power: np.ndarray | float) -> np.ndarray:
        sharpened = from_logits(power * to_logits(scores, self.outputs), self.outputs)
        return (1 - self.doubt) * sharpened + self.doubt / n_classes(self.outputs)

    def _log_likelihood(self, scores: np.ndarray, truth: np.ndarray, power: float) -> np.ndarray:
        raised = self._raised(scores, power)
        off = (1 - truth) * np.log1p(-raised) if self.outputs.kind == "label_sets" else 0
        return np.nansum(truth * np.log(raised) + off, axis=0)

    def answers(self, scores: np.ndarray, out_of_fold: np.ndarray, novelty: np.ndarray) -> CalibratedPredictions:
        """The answers for calibrated scores."""
        picks, confidence = _picks(scores, self.outputs)
        predicted = pd.DataFrame({t: classes[picks[:, t]] for t, classes in enumerate(self.outputs.classes)})
        confidence = confidence * (np.where(novelty, NOVEL, 1)[:, None] if self.checked else np.nan)
        predicted.columns = names = self.outputs.names
        return CalibratedPredictions(
            predicted, out_of_fold, novelty > 0, pd.DataFrame(confidence, columns=names), scores=scores
        )

    def check(self, validated: OutOfFoldScores) -> pd.DataFrame:
        """For bins of the labelled rows' confidences: their mean, the share of right answers, and their number."""
        picks, confidence = _picks(self(validated.blended["cautious"]), self.outputs)
        known = ~np.isnan(validated.targets.values) & self.checked
        cells = pd.DataFrame({"stated": confidence[known], "observed": (picks == validated.targets.values)[known]})
        bins = cells.groupby(np.digitize(cells["stated"], BINS[:-1]))
        return bins.mean().assign(rows=bins.size()).reset_index(drop=True)


def _picks(scores: np.ndarray, outputs: Outputs) -> tuple[np.ndarray, np.ndarray]:
    """Rows × targets: the code of the likeliest class, and its probability."""
    if outputs.kind == "label_sets":
        return (scores > 0.5).astype(int), np.maximum(scores, 1 - scores)
    parts = [scores[:, block] for block in outputs.blocks]
    return np.column_stack([p.argmax(axis=1) for p in parts]), np.column_stack([p.max(axis=1) for p in parts])
