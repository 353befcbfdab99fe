"""Do more labels still pay? What the last doubling of them brought is the best guide to the next."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from scipy import stats

from fewlabel.core.learning.inputs import aligned, indexable, take_rows
from fewlabel.core.learning.targets import Outputs
from fewlabel.core.task import TaskHint
from fewlabel.methods.active.diversity import embedded
from fewlabel.methods.active.learner import FittedLearner, read_targets
from fewlabel.methods.active.query import default_learner

N_FOLDS = 5
MIN_LABELS = 30
MAX_LABELS = 2000
LEVEL = 0.9
WORTHWHILE = 0.05
MAX_UNLABELED = 1000
SETTLED = 0.04


@dataclass(frozen=True)
class LabelGain:
    """The `gain` in skill from half of the labels to all, between `low` and `high`, and the `skill` reached.

    Skill is 1 − squared error / that of guessing. `moved` is how often the unlabelled rows changed their class, where 1
    is as often as a shuffle would make them. The figures are NaN with under 30 labels.
    """

    gain: float = np.nan
    low: float = np.nan
    high: float = np.nan
    skill: float = np.nan
    moved: float = np.nan

    @property
    def answer(self) -> Literal["still pay", "have stopped paying", "cannot tell"]:
        """Is the interval below a worthwhile gain, or else above zero? A flat curve at no skill may yet rise.

        Asked rows are the hard ones, and go on gaining when the rest have settled. So settled predictions count too.
        """
        if self.moved < SETTLED or (self.high < WORTHWHILE and self.skill > 2 * WORTHWHILE):
            return "have stopped paying"
        return "still pay" if self.low > 0 else "cannot tell"

    def sentences(self) -> list[str]:
        """The finding in plain words."""
        opening = (
            "It is unclear whether more labels pay" if self.answer == "cannot tell" else f"More labels {self.answer}"
        )
        if np.isnan(self.gain):
            return [f"It takes {MIN_LABELS} labels, not all alike, to tell whether more of them pay."]
        if self.moved < SETTLED:
            return [f"{opening}: the last doubling of them changed the class of hardly any unlabelled row."]
        gain, low, high = (f"{round(100 * own):+}".replace("-", "−") for own in (self.gain, self.low, self.high))
        figures = f"{gain} points of 100 ({LEVEL:.0%} interval {low} to {high})"
        return [f"{opening}: the last doubling of them changed the skill by {figures}."]


def label_gain(
    X: Any, y: Any, random_state: int = 0, *, encoder: Any = None, task: TaskHint = "auto", unlabeled: Any = None
) -> LabelGain:
    """Say whether more labels still pay, from what the last doubling of them brought.

    It cross-validates the default learner of `query` on all labels, and on each half of them.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
        The labelled and the unlabelled rows.
    y : array-like of shape (n_rows,) or (n_rows, n_targets)
        The targets, missing where unknown.
    random_state : int, default=0
        The seed.
    encoder : transformer, default=None
        Embeds `X` first, as in `query`.
    task : {"auto", "classification", "regression"}, default="auto"
        Whether `y` holds classes or numbers. "auto" takes whole numbers that look like codes for classes.
    unlabeled : scalar, default=None
        A value of `y` that marks an unlabelled row, besides NaN and None, such as −1.

    Returns
    -------
    LabelGain
        Its `answer` is "still pay", "have stopped paying" or "cannot tell", and `sentences()` puts it into words.
        `gain` is the gain in skill from half of the labels to all, `low` and `high` its 90% interval, and `skill` the
        level reached. The figures are NaN with under 30 labels.

    Examples
    --------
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
    others = rng.permutation(np.flatnonzero(~targets.labeled))[:MAX_UNLABELED]
    X = take_rows(X, np.append(rows, others))
    X = X if encoder is None else embedded(X, encoder, both_views=True)
    X, estimator = default_learner(X, targets, None, encoder is not None)
    folds, rest = np.arange(len(rows)) % N_FOLDS, len(rows) + np.arange(len(others))
    scores, moves = np.empty((3, *truth.shape)), []
    for fold in range(N_FOLDS):
        hidden, visible = np.flatnonzero(folds == fold), rng.permutation(np.flatnonzero(folds != fold))
        found = np.empty((3, len(hidden) + len(rest), truth.shape[1]))
        for at, seen in enumerate((visible, visible[::2], visible[1::2])):
            found[at] = truth[seen].mean(axis=0)
            if np.ptp(truth[seen], axis=0).any():
                own = replace(targets, values=targets.values[rows[seen]])
                learner = FittedLearner(estimator, take_rows(X, seen), own, fold)
                found[at] = learner.scores(take_rows(X, np.append(hidden, rest)))
        scores[:, hidden] = found[:, : len(hidden)]
        moves.append(_moved(found[:, len(hidden) :], targets.outputs))
    scale = truth.std(axis=0) + 1e-12 if targets.outputs.kind == "numbers" else 1
    losses, guessed = (np.square((own - truth) / scale).sum(axis=-1) for own in (scores, truth.mean(axis=0)))
    gains = (losses[1:].mean(axis=0) - losses[0]) / guessed.mean()
    gain, margin = gains.mean(), stats.norm.ppf((1 + LEVEL) / 2) * stats.sem(gains)
    skill = 1 - losses[0].mean() / guessed.mean()
    return LabelGain(*map(float, (gain, gain - margin, gain + margin, skill, np.mean(moves))))


def _moved(scores: np.ndarray, outputs: Outputs) -> float:
    """From the scores of the fit to all labels, and of those to each half."""
    if outputs.kind != "classes" or not outputs.is_vector or scores.shape[1] < MIN_LABELS:
        return np.nan
    picks = scores.argmax(axis=2)
    by_chance = 1 - np.square(np.bincount(picks[0]) / picks.shape[1]).sum()
    return float(np.mean(picks[1:] != picks[0]) / by_chance) if by_chance else np.nan
