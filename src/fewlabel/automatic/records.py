"""What the automatic learners find, as records. `wording` turns them into sentences, and no code reads those.

The few properties that give words are for printing.
"""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from fewlabel.automatic import defaults, wording
from fewlabel.columns.coding import Coding

ReasonCode = Literal[
    "too_few_labels",
    "too_few_gold",
    "single_examples",
    "one_repeated_class",
    "classes_in_one_group",
    "one_class",
    "too_few_of_class",
    "no_unlabeled_rows",
    "encoder_needs_unlabeled",
    "picked_by_query",
    "too_few_random",
    "random_rows_alike",
    "not_random",
    "new_rows_differ",
]
Sign = Literal["column", "regions", "too_even", "clustered", "novel"]
Metric = Literal["accuracy", "balanced_accuracy", "average_precision", "rrmse", "log_rrmse"]


@dataclass(frozen=True)
class Difference:
    """The result of the two-sample test. `p_value` is NaN if a side had too few rows.

    `sign` is the clearest way in which the first side differs, and `clearest_column` the column in which it differs
    most. `columns` are all that differ more than any would by chance, the clearest first. `measured_columns` are the
    plain numbers among them, whose units may be at fault.
    """

    p_value: float = np.nan
    sign: Sign | None = None
    clearest_column: str = ""
    columns: tuple[str, ...] = ()
    measured_columns: tuple[str, ...] = ()

    @property
    def is_significant(self) -> bool:
        """Whether chance alone would seldom give so large a difference."""
        return self.p_value <= defaults.ALPHA


@dataclass(frozen=True)
class Reason:
    """Why there is no figure, or why it does not hold for all rows.

    `found` and `needed` count independent rows, and `classes` are those concerned, where the `code` has such.
    """

    code: ReasonCode
    found: int = 0
    needed: int = 0
    classes: tuple[object, ...] = ()
    difference: Difference | None = None


@dataclass(frozen=True)
class Estimate:
    """The out-of-fold `value` of a `metric`, between `low` and `high` with the confidence `level`.

    Attributes
    ----------
    baseline, supervised : float
        The scores of guessing, and of the blend that saw no unlabelled row.
    why_none : Reason or None
        Why the figures are NaN.
    why_limited : Reason or None
        Why the figures hold only for rows like the labelled ones.
    n_scored, n_random : int
        The labelled rows that were scored; and the same number if all were drawn at random, else 0.
    by_target : dict
        An `Estimate` for each target. The figures above are their mean, or for a label set are pooled.
    balanced : Estimate or None
        For classes, the balanced accuracy: the mean recall of the classes that have a label.
    has_rare_classes : bool
        Whether the balanced accuracy says more than the accuracy does.
    unscored_classes : tuple
        In a balanced accuracy, the classes that no scored row has, or that no other fold could teach. The interval
        allows them any recall.
    typical_error, baseline_error : float
        For one numeric target, the mean absolute error in its own units, and that of guessing.
    """

    metric: Metric
    value: float = np.nan
    low: float = np.nan
    high: float = np.nan
    baseline: float = np.nan
    supervised: float = np.nan
    why_none: Reason | None = None
    why_limited: Reason | None = None
    n_scored: int = 0
    n_random: int = 0
    by_target: dict[str, "Estimate"] = field(default_factory=dict)
    balanced: "Estimate | None" = None
    has_rare_classes: bool = False
    unscored_classes: tuple[object, ...] = ()
    typical_error: float = np.nan
    baseline_error: float = np.nan
    level: float = defaults.SCORE_LEVEL

    @property
    def holds_for_all_rows(self) -> bool:
        """Whether there are figures, and nothing speaks against their holding for the rows to predict."""
        return self.why_none is None and self.why_limited is None

    @property
    def reason(self) -> str:
        """The reason why there are no figures, in words, or an empty string."""
        return wording.reason(self.why_none)

    @property
    def caveat(self) -> str:
        """The reason why the figures may not hold for all rows, in words, or an empty string."""
        return wording.reason(self.why_limited)


@dataclass(frozen=True)
class Verdict:
    """The `gain` in skill from unlabelled rows, between `low` and `high` with the confidence `level`.

    Skill is 1 − squared error / that of guessing: R² for numbers, and the Brier skill for classes. With `balanced`,
    each class counts the same. The figures are cut off at ±1, and are NaN if `why_none` says why.
    """

    gain: float
    low: float
    high: float
    worthwhile: float
    balanced: bool = False
    why_none: Reason | None = None
    level: float = defaults.VERDICT_LEVEL

    @property
    def answer(self) -> Literal["help", "do not help", "cannot tell"]:
        """Say "do not help" if the interval lies below the worthwhile gain, or else "help" if it lies above zero."""
        if self.high < self.worthwhile:
            return "do not help"
        return "help" if self.low > 0 else "cannot tell"

    @property
    def reason(self) -> str:
        """The reason why there are no figures, in words, or an empty string."""
        return wording.reason(self.why_none)


@dataclass(frozen=True)
class Ranking:
    """How well rows are ranked by their chance of being one of the `classes`.

    `auroc`, between `low` and `high`, is the chance that such a row ranks above another. A random order has an
    `average_precision` equal to their `share`. The figures are NaN if `why_none` says why, and `why_limited` is as in
    `Estimate`. With `positives_only` they are about telling labelled rows from unlabelled ones, which understates the
    ranking.
    """

    classes: list[object]
    auroc: float = np.nan
    low: float = np.nan
    high: float = np.nan
    average_precision: float = np.nan
    share: float = np.nan
    why_none: Reason | None = None
    why_limited: Reason | None = None
    positives_only: bool = False
    level: float = defaults.SCORE_LEVEL

    @property
    def reason(self) -> str:
        """The reason why there are no figures, in words, or an empty string."""
        return wording.reason(self.why_none)


@dataclass(frozen=True)
class Population:
    """The `difference` of the labelled rows from the others."""

    difference: Difference = field(default_factory=Difference)

    @property
    def p_value(self) -> float:
        """The chance of so large a difference if rows were labelled at random."""
        return self.difference.p_value

    @property
    def differs(self) -> bool | None:
        """Whether the labelled rows are not a fair sample. It is None if a side has too few rows to compare."""
        return None if np.isnan(self.p_value) else self.difference.is_significant


@dataclass(frozen=True)
class Shift:
    """The `difference` of new rows from the training rows, and the share of them that are `novel`.

    If the batch `differs`, the model's own score does not hold for it, and the `estimate` has no figures.
    """

    difference: Difference
    novel: float
    differs: bool
    estimate: Estimate

    @property
    def columns(self) -> list[str]:
        """The columns in which the new rows differ, the clearest first."""
        return list(self.difference.columns)

    @property
    def cause(self) -> str:
        """How the new rows differ, in words, or nothing."""
        return wording.reason(Reason("new_rows_differ", difference=self.difference)) if self.differs else ""


@dataclass(frozen=True)
class Smoothness:
    """How far similar rows have similar labels.

    `value` is 0 if neighbours agree by chance alone and 1 if they always do. `p_value` tests it against chance.
    """

    value: float = np.nan
    p_value: float = np.nan

    @property
    def is_significant(self) -> bool:
        """Whether neighbours agree more than chance could explain."""
        return self.p_value <= defaults.ALPHA


@dataclass(frozen=True)
class Grouping:
    """How the rows were grouped for cross-validation. Rows with one of the `codes` share a fold.

    `id_column` names the feature that they come from, and `blocked_by` what they are blocks of. `in_order` says that
    neighbouring rows share labels.
    """

    codes: np.ndarray
    id_column: str = ""
    blocked_by: str = ""
    in_order: bool = False


@dataclass(frozen=True)
class Findings:
    """All that a fitted automatic learner has found.

    `blend` has the weight of each candidate that has one, and `log_targets` are those learnt as their logarithm.
    `coding` is what the plain numbers were taken for, and `dummies` names the columns of each of its categories.
    `pretrained_models` are those that embedded a column, as `name@revision`.
    """

    verdict: Verdict
    estimate: Estimate
    rankings: dict[str, Ranking]
    population: Population
    smoothness: Smoothness
    grouping: Grouping
    blend: pd.Series
    coding: Coding
    dummies: tuple[tuple[str, ...], ...] = ()
    pretrained_models: tuple[str, ...] = ()
    log_targets: tuple[str, ...] = ()
    positives_only: bool = False


@dataclass(frozen=True)
class CalibratedPredictions:
    """Predictions with how far to trust them. The frames are rows × targets.

    Attributes
    ----------
    out_of_fold, scored : ndarray of bool
        The rows that were predicted with their own labels hidden, and those of them whose labels came from no votes.
    novelty : ndarray
        Each row's outlier score. Above 1 the row is `novel`. It changes no confidence and no interval.
    confidence : DataFrame or None
        The chance that a predicted class is right, or NaN with too few labels to check that.
    low, high : DataFrame or None
        The bounds of a number, which are infinite with too few labels.
    scores : ndarray or None
        For classes, the probabilities of all targets side by side.
    relevance : dict
        For each target that is ranked, an array that orders the rows, the highest first.
    """

    predicted: pd.DataFrame
    out_of_fold: np.ndarray
    scored: np.ndarray
    novelty: np.ndarray
    confidence: pd.DataFrame | None = None
    low: pd.DataFrame | None = None
    high: pd.DataFrame | None = None
    scores: np.ndarray | None = None
    relevance: dict[str, np.ndarray] = field(default_factory=dict)

    @property
    def novel(self) -> np.ndarray:
        """Marks the rows that are unlike any labelled one."""
        return self.novelty > 1
