"""Where a class is rare, or the only one labelled, the order of the rows says more than their likeliest class."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import optimize, stats
from sklearn.metrics import average_precision_score, roc_auc_score

from fewlabel.automatic.estimate import LEVEL
from fewlabel.automatic.out_of_fold import OutOfFoldScores
from fewlabel.core.learning.targets import Outputs, Targets

MIN_POSITIVES = 3
# The unlabelled rows that stand for the other class: ten for each label, within these limits.
N_CONTRASTED = (200, 1000)


@dataclass(frozen=True)
class Ranking:
    """How well rows are ranked by their chance of being one of the `classes`.

    `auroc`, between `low` and `high`, is the chance that such a row ranks above another. A random order has an
    `average_precision` equal to their `share`. The figures are NaN if there is a `reason` to have none. With
    `positives_only` they are about telling labelled rows from unlabelled ones, which understates the ranking.
    """

    classes: list[Any]
    auroc: float = np.nan
    low: float = np.nan
    high: float = np.nan
    average_precision: float = np.nan
    share: float = np.nan
    reason: str = ""
    positives_only: bool = False
    level: float = LEVEL

    @property
    def sought(self) -> str:
        """The classes, for a sentence."""
        return " or ".join(map(repr, self.classes[:3])) + " or another rare class" * (len(self.classes) > 3)

    def sentences(self) -> list[str]:
        """The score in plain words."""
        if self.reason:
            return [f"The ranking for {self.sought} cannot be scored: {self.reason}."]
        if self.positives_only:
            apart = f"Labelled rows rank above {self.auroc:.0%} of the unlabelled ones, of which some belong there too"
            return [
                f"All labels are {self.sought}, so rows are ranked by likeness to those, and no class is claimed.",
                f"{apart}."
                if self.low > 0.5
                else "The labelled rows cannot be told from the others, so the order may mean little.",
            ]
        return [
            f"A row of {self.sought} ranks above {self.auroc:.0%} of the others "
            f"(AUROC; {self.level:.0%} interval {self.low:.0%} to {self.high:.0%}); a random order gives 50%.",
        ]


def score_ranking(validated: OutOfFoldScores, columns: np.ndarray, classes: list[Any]) -> Ranking:
    """Score the order of the labelled rows by the sum of these score `columns`."""
    truth, scores = (own[:, columns].sum(axis=1) for own in (validated.truth, validated.blended["cautious"]))
    known = ~np.isnan(truth)
    truth, scores, groups = truth[known], scores[known], validated.groups[known]
    n_positive, n_negative = (len(np.unique(groups[truth == side])) for side in (1, 0))
    if validated.obstacle or min(n_positive, n_negative) < MIN_POSITIVES:
        reason = f"it takes {MIN_POSITIVES} such labels and as many others, and there are {n_positive} and {n_negative}"
        return Ranking(classes, reason=validated.obstacle or reason)
    auroc = _auroc_within_folds(truth, scores, validated.folds[known])
    low, high = auroc_interval(auroc, n_positive, n_negative)
    return Ranking(classes, auroc, low, high, float(average_precision_score(truth, scores)), float(truth.mean()))


def _auroc_within_folds(truth: np.ndarray, scores: np.ndarray, folds: np.ndarray) -> float:
    """A fold that hides a positive learns from one fewer, and scores all its rows lower. So pooling would err low."""
    mixed = [own for own in (folds == fold for fold in np.unique(folds)) if np.ptp(truth[own])]
    if sum(truth[own].sum() for own in mixed) < truth.sum():
        return float(roc_auc_score(truth, scores))
    aurocs = [roc_auc_score(truth[own], scores[own]) for own in mixed]
    return float(np.average(aurocs, weights=[truth[own].sum() for own in mixed]))


def auroc_interval(auroc: float, n_positive: int, n_negative: int) -> tuple[float, float]:
    """The true values from which `auroc` is no surprise, by Hanley and McNeil's variance at each of them.

    Unlike an interval from the observed spread, it stays wide when a few positives all rank first.
    """
    z = stats.norm.ppf((1 + LEVEL) / 2)

    def surprise(true: float) -> float:
        pairs = 1 + (n_positive - 1) * (1 - true) / (2 - true) + (n_negative - 1) * true / (1 + true)
        return float(abs(auroc - true) - z * np.sqrt(true * (1 - true) * pairs / (n_positive * n_negative)))

    inside = np.clip(auroc, 1e-9, 1 - 1e-9)
    low, high = (optimize.brentq(surprise, end, inside) if auroc != end else end for end in (0.0, 1.0))
    return low, high


def against_unlabeled(targets: Targets, seed: int) -> Targets:
    """Labels of one class as class 1, and a sample of the unlabelled rows as class 0 (Elkan and Noto, 2008).

    If positives were labelled at random, the chance of class 1 orders the rows as the chance of being positive does.
    """
    codes, unlabeled = targets.values + 1, np.flatnonzero(~targets.labeled)
    codes[np.random.default_rng(seed).permutation(unlabeled)[: np.clip(10 * targets.labeled.sum(), *N_CONTRASTED)]] = 0
    return Targets(codes, Outputs("classes", targets.outputs.names, [np.arange(2)], is_vector=True))
