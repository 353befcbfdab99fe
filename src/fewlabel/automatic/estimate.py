"""The model's estimate of its own score, from the labelled rows."""

from dataclasses import dataclass, field

import numpy as np
from scipy import stats

from fewlabel.automatic.out_of_fold import OutOfFoldScores
from fewlabel.automatic.scores import guess
from fewlabel.automatic.verdict import has_rare_classes
from fewlabel.core.protocol.metrics import accuracy, average_precision, rrmse

LEVEL = 0.9
JACKKNIFE_BLOCKS = 30
WORDS = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced accuracy (the mean share of each class that is found)",
    "average_precision": "average precision",
    "rrmse": "relative error (RRMSE, lower is better)",
    "log_rrmse": "relative error of the logarithms (RRMSE, lower is better)",
}


@dataclass(frozen=True)
class Estimate:
    """The out-of-fold `value` of a `metric`, between `low` and `high` with the confidence `level`.

    `baseline` is the score of guessing, and `supervised` that of the blend without unlabelled rows. Unless
    `holds_for_all_rows`, it speaks only of rows like the labelled ones, and `caveat` says why. It is NaN if there is a
    `reason` to have none. `n_random` counts the rows that were drawn at random, if it rests on those alone.
    """

    metric: str
    value: float = np.nan
    low: float = np.nan
    high: float = np.nan
    baseline: float = np.nan
    supervised: float = np.nan
    holds_for_all_rows: bool = False
    by_target: dict[str, float] = field(default_factory=dict)
    reason: str = ""
    level: float = LEVEL
    caveat: str = ""
    n_random: int = 0

    def sentences(self) -> list[str]:
        """The estimate in plain words."""
        if self.reason:
            return [f"The score cannot be estimated: {self.reason}."]
        if not self.holds_for_all_rows:
            return [
                f"On the labelled rows alone, the {self.figures()}.",
                "Do not take this, or the confidences and intervals, to hold for the other rows.",
                "For an estimate that does, label rows that are picked at random.",
            ]
        basis = f"The score rests on the {self.n_random} rows that were drawn at random."
        return [
            f"The expected {self.figures()}.",
            basis if self.n_random else "The score assumes that rows were labelled at random.",
        ]

    def figures(self) -> str:
        """The metric and its values, as a clause."""
        value, low, high, baseline = map(self._text, (self.value, self.low, self.high, self.baseline))
        return f"{WORDS[self.metric]} is {value} ({self.level:.0%} interval {low} to {high}); guessing gives {baseline}"

    def _text(self, value: float) -> str:
        return f"{value:.0%}" if self.metric.endswith("accuracy") else f"{value:.2f}"


class Scorer:
    """The metric that suits the labelled rows, as a function of their scores."""

    def __init__(self, validated: OutOfFoldScores) -> None:
        self.truth, self.outputs = validated.targets.values, validated.outputs
        metrics = {"classes": "accuracy", "label_sets": "average_precision", "numbers": "rrmse"}
        self.metric = "balanced_accuracy" if has_rare_classes(validated) else metrics[self.outputs.kind]

    def __call__(self, scores: np.ndarray, rows: np.ndarray | slice = slice(None), target: int | None = None) -> float:
        """The metric on some rows, for all targets or one."""
        targets = slice(None) if target is None else slice(target, target + 1)
        truth = self.truth[rows, targets]
        if self.outputs.kind != "classes":
            return (rrmse if self.metric == "rrmse" else average_precision)(truth, scores[rows, targets])
        picks = np.column_stack([scores[rows, block].argmax(axis=1) for block in self.outputs.blocks[targets]])
        if self.metric == "accuracy":
            return accuracy(truth, picks)
        recalls = [
            np.mean([np.mean(picked[own == code] == code) for code in np.unique(own[~np.isnan(own)])])
            for own, picked in zip(truth.T, picks.T, strict=True) if not np.isnan(own).all()
        ]  # fmt: skip
        return float(np.mean(recalls))


def estimate_score(validated: OutOfFoldScores, caveat: str = "", n_predicted: float = np.inf) -> Estimate:
    """Score the blend, whose weights for each fold came from the other folds.

    The interval is for the score on `n_predicted` independent rows, which has a spread of its own.
    """
    scorer, scores = Scorer(validated), validated.blended["cautious"]
    if validated.obstacle:
        return Estimate(scorer.metric, reason=validated.obstacle)
    value, names = scorer(scores), validated.outputs.names
    low, high = _interval(scorer, validated, value, validated.n_groups / n_predicted)
    return Estimate(
        scorer.metric,
        value,
        low,
        high,
        baseline=scorer(np.broadcast_to(guess(validated.truth, validated.outputs), scores.shape)),
        supervised=scorer(validated.blended["supervised"]),
        holds_for_all_rows=not caveat,
        caveat=caveat,
        by_target={name: scorer(scores, target=t) for t, name in enumerate(names)},
    )


def _interval(scorer: Scorer, validated: OutOfFoldScores, value: float, ratio: float) -> tuple[float, float]:
    """From a jackknife over blocks of groups: on a log scale for errors, and as Wilson's interval for shares."""
    n_blocks = min(validated.n_groups, JACKKNIFE_BLOCKS)
    without = [scorer(validated.blended["cautious"], validated.groups % n_blocks != block) for block in range(n_blocks)]
    variance = (validated.overlap + ratio) * (n_blocks - 1) * np.nanvar(without)
    t = stats.t.ppf((1 + LEVEL) / 2, n_blocks - 1)
    if scorer.metric == "rrmse":
        factor = np.exp(t * np.sqrt(variance) / (value or 1))
        return float(value / factor), float(value * factor)
    # No spread, as when every answer is right, does not mean certainty.
    least = (1 + ratio) / (_n_balanced(validated) if scorer.metric == "balanced_accuracy" else validated.n_groups)
    weight = t**2 * (variance / (value * (1 - value)) if variance > 1e-12 and 0 < value < 1 else least)
    weight = max(weight, t**2 * least) if scorer.metric == "balanced_accuracy" else weight
    centre, half = value + weight / 2, np.sqrt(weight * value * (1 - value) + weight**2 / 4)
    return float(max(centre - half, 0) / (1 + weight)), float(min((centre + half) / (1 + weight), 1))


def _n_balanced(validated: OutOfFoldScores) -> float:
    """The number of rows of even classes that would tell as much about the mean of the classes' recalls."""
    counts = np.nansum(validated.truth, axis=0) * validated.n_groups / len(validated.groups)
    return float(np.count_nonzero(counts) ** 2 / np.sum(1 / counts[counts > 0]))
