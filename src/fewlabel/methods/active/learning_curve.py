"""Do more labels still pay? What the last doubling of them brought is the best guide to the next."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from scipy import stats

from fewlabel.core.learning.inputs import aligned, indexable, take_rows
from fewlabel.core.task import TaskHint
from fewlabel.methods.active.learner import FittedLearner, read_targets
from fewlabel.methods.active.query import default_learner

N_FOLDS = 5
MIN_LABELS = 30
MAX_LABELS = 2000
LEVEL = 0.9
WORTHWHILE = 0.05


@dataclass(frozen=True)
class LabelGain:
    """The `gain` in skill from half of the labels to all, between `low` and `high`, and the `skill` reached.

    Skill is 1 − squared error / that of guessing. The figures are NaN with under 30 labels.
    """

    gain: float = np.nan
    low: float = np.nan
    high: float = np.nan
    skill: float = np.nan

    @property
    def answer(self) -> Literal["still pay", "have stopped paying", "cannot tell"]:
        """Is the interval below a worthwhile gain, or else above zero? A flat curve at no skill may yet rise."""
        if self.high < WORTHWHILE and self.skill > 2 * WORTHWHILE:
            return "have stopped paying"
        return "still pay" if self.low > 0 else "cannot tell"

    def sentences(self) -> list[str]:
        """The finding in plain words."""
        opening = (
            "It is unclear whether more labels pay" if self.answer == "cannot tell" else f"More labels {self.answer}"
        )
        if np.isnan(self.gain):
            return [f"It takes {MIN_LABELS} labels, not all alike, to tell whether more of them pay."]
        gain, low, high = (f"{round(100 * own):+}".replace("-", "−") for own in (self.gain, self.low, self.high))
        figures = f"{gain} points of 100 ({LEVEL:.0%} interval {low} to {high})"
        return [f"{opening}: the last doubling of them changed the skill by {figures}."]


def label_gain(X: Any, y: Any, random_state: int = 0, *, task: TaskHint = "auto", unlabeled: Any = None) -> LabelGain:
    """Cross-validate the default learner of `query` on all labels, and on each half of them.

    >>> X = np.random.default_rng(0).normal(size=(300, 2))
    >>> label_gain(X, X[:, 0] > 0).answer
    'have stopped paying'
    """
    X, rng = indexable(X), np.random.default_rng(random_state)
    targets = read_targets(aligned(y, X, "y"), task, None, unlabeled)
    rows = rng.permutation(np.flatnonzero(~np.isnan(targets.values).any(axis=1)))[:MAX_LABELS]
    truth = targets.as_scores()[rows]
    if len(rows) < MIN_LABELS or not np.ptp(truth, axis=0).any():
        return LabelGain()
    X, estimator = default_learner(take_rows(X, rows), targets)
    scale = truth.std(axis=0) + 1e-12 if targets.outputs.kind == "numbers" else 1
    folds, losses = np.arange(len(rows)) % N_FOLDS, np.empty((3, len(rows)))
    for fold in range(N_FOLDS):
        hidden, visible = np.flatnonzero(folds == fold), rng.permutation(np.flatnonzero(folds != fold))
        for at, seen in enumerate((visible, visible[::2], visible[1::2])):
            scores = truth[seen].mean(axis=0)
            if np.ptp(truth[seen], axis=0).any():
                own = replace(targets, values=targets.values[rows[seen]])
                scores = FittedLearner(estimator, take_rows(X, seen), own, fold).scores(take_rows(X, hidden))
            losses[at, hidden] = np.square((scores - truth[hidden]) / scale).sum(axis=1)
    guessed = np.square((truth - truth.mean(axis=0)) / scale).sum(axis=1).mean()
    gains = (losses[1:].mean(axis=0) - losses[0]) / guessed
    margin = stats.norm.ppf((1 + LEVEL) / 2) * stats.sem(gains)
    return LabelGain(
        *map(float, (gains.mean(), gains.mean() - margin, gains.mean() + margin, 1 - losses[0].mean() / guessed))
    )
