"""Do the unlabelled rows help? The gain of the blend of all candidates over that of the supervised ones."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import stats

from fewlabel.automatic.out_of_fold import OutOfFoldScores
from fewlabel.automatic.scores import errors, from_logits, guess, to_logits

LEVEL = 0.95
MIN_GROUPS = 20
# A class is rare below this fraction of an even share: 20% of two classes.
RARE = 0.4


@dataclass(frozen=True)
class Verdict:
    """The `gain` in skill from unlabelled rows, between `low` and `high` with the confidence `level`.

    Skill is 1 − squared error / that of guessing: R² for numbers, and the Brier skill for classes. With `balanced`,
    each class counts the same. The gain is NaN if it cannot be measured, and `reason` then says why.
    """

    gain: float
    low: float
    high: float
    worthwhile: float
    balanced: bool = False
    reason: str = ""
    level: float = LEVEL

    @property
    def answer(self) -> Literal["help", "do not help", "cannot tell"]:
        """Is the interval below the worthwhile gain, or else above zero?"""
        if self.high < self.worthwhile:
            return "do not help"
        return "help" if self.low > 0 else "cannot tell"

    def sentences(self) -> list[str]:
        """The verdict in plain words."""
        opening = {
            "help": "The unlabelled rows help.",
            "do not help": "The unlabelled rows do not help.",
            "cannot tell": "The labels cannot tell whether unlabelled rows help.",
        }[self.answer]
        if self.reason:
            return [f"{opening.removesuffix('.')}: {self.reason}."]
        worthwhile = f"a worthwhile gain of {100 * self.worthwhile:g} points"
        closing = {
            "help": "The whole interval is above zero.",
            "do not help": f"That rules out {worthwhile}.",
            "cannot tell": f"That allows both no gain and {worthwhile}; more labels would narrow it.",
        }[self.answer]
        scale = "Skill is 0 for guessing and 100 for perfect predictions"
        return [
            opening,
            f"Using them changes the skill by {_points(self.gain)} points "
            f"({self.level:.0%} interval {_points(self.low)} to {_points(self.high)}).",
            closing,
            f"{scale}, and counts rare classes as much as common ones." if self.balanced else f"{scale}.",
        ]


def _points(gain: float) -> str:
    return f"{100 * gain:+.1f}".replace("-", "−") if abs(gain) >= 0.0005 else "0.0"


def rare_classes(validated: OutOfFoldScores) -> np.ndarray:
    """Marks the score columns of rare classes, in counts more uneven than a draw from even classes would give."""
    is_rare = np.zeros(validated.outputs.width, bool)
    for block in validated.outputs.blocks if validated.outputs.kind == "classes" else ():
        counts = np.nansum(validated.truth[:, block], axis=0)
        if counts.min() < RARE * counts.mean() and stats.chisquare(counts).pvalue < 0.01:
            is_rare[block] = counts < RARE * counts.mean()
    return is_rare


def has_rare_classes(validated: OutOfFoldScores) -> bool:
    """Whether some target has a rare class."""
    return bool(rare_classes(validated).any())


def losses_and_guess(validated: OutOfFoldScores, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each labelled row's squared error for these scores, and for guessing; balanced if classes are rare."""
    truth, outputs = validated.truth, validated.outputs
    base, weights = guess(truth, outputs), np.ones(truth.shape)
    if has_rare_classes(validated):
        # Weighting alone would reward a candidate for overrating rare classes, so the odds are evened out too.
        scores = from_logits(to_logits(scores, outputs) - to_logits(base, outputs), outputs)
        base = from_logits(np.zeros(outputs.width), outputs)
        seen = (truth == 1) & validated.learnable
        shares = seen / np.maximum(seen.sum(axis=0), 1)
        for block in outputs.blocks:
            weights[:, block] = shares[:, block].sum(axis=1, keepdims=True) / max(seen[:, block].any(axis=0).sum(), 1)
    ours, guessed = ((weights * errors(own, truth) ** 2).sum(axis=-1) for own in (scores, base))
    return ours, guessed


def judge(validated: OutOfFoldScores, has_unlabeled: bool, worthwhile: float) -> Verdict:
    """Compare the two blends row by row. Each fold's weights came from the others, which allows for the picking."""
    n, balanced = validated.n_groups, has_rare_classes(validated)
    reason = validated.obstacle
    if n < MIN_GROUPS:
        reason = f"it takes {MIN_GROUPS} independent labelled rows or groups, and there are {n}"
    if not has_unlabeled:
        reason = "there are none"
    if reason:
        return Verdict(np.nan, np.nan, np.nan, worthwhile, balanced, reason)
    (before, after), guessed = losses_and_guess(
        validated, np.array([validated.blended[s] for s in ("supervised", "all")])
    )
    gain = (before - after).sum() / guessed.sum()
    # The variance of a ratio of sums over independent groups.
    parts = np.bincount(validated.groups, before - after - gain * guessed) / guessed.sum()
    variance = np.square(parts).sum() * n / (n - 1)
    # Where a few rows make up the variance, as those of a rare class do, it has few degrees of freedom (Satterthwaite).
    freedom = min(n - 1, 2 * n / max(n * np.sum(parts**4) / (np.sum(parts**2) ** 2 + 1e-300) - 1, 1))
    margin = stats.t.ppf((1 + LEVEL) / 2, freedom) * np.sqrt(variance * validated.overlap)
    return Verdict(float(gain), float(gain - margin), float(gain + margin), worthwhile, balanced)
