"""What a fit returns: its predictions beside the truth, or a measurement of the dataset.

A *setting* names the rows that are predicted: for example `transductive` for the unlabelled training rows, and
`inductive` for the test rows. A *variant* is one of several forms that one method gives, such as a level of a hierarchy
of clusters.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from fewlabel.core.task import TargetType


@dataclass(frozen=True, kw_only=True)
class Predictions:
    """A method's answers for the `rows` of one setting, beside the `truth`, which is missing where unknown.

    `truth` and `predicted` are rows × targets. `scores` holds probabilities or margins, as scikit-learn's `y_score`
    does. It is rows × labels for label sets and rankings. For classes it has the columns of each target's `classes`,
    side by side. Without `predicted`, the highest score decides.
    """

    setting: str
    target_type: TargetType
    rows: np.ndarray
    truth: np.ndarray
    predicted: np.ndarray | None = None
    scores: np.ndarray | None = None
    are_probabilities: bool = False
    classes: Sequence[np.ndarray] = ()
    targets: Sequence[Hashable] = ()
    # Set where one fit gives several variants.
    variant: str | None = None
    # For a ranking, a number for each row. The matched AUROC compares only rows with the same one.
    strata: np.ndarray | None = None
    # Whether the method was asked only for its labels, or only for its probabilities.
    is_partial: bool = False

    def __post_init__(self) -> None:
        for name, values in (("predictions", self.predicted), ("scores", self.scores)):
            if values is None or values.dtype.kind != "f":
                continue
            n_nan = np.isnan(values).sum()
            if n_nan:
                raise ValueError(f"{n_nan} of its {values.size} {self.setting} {name} are NaN")

    def by_target(self) -> Iterator["Predictions"]:
        """Yield the predictions for each target that some row knows, alone and with only those rows.

        They hold only what a metric of one target reads: `targets`, `variant`, `strata` and `is_partial` are dropped.
        """
        widths = [len(classes) for classes in self.classes] or [1] * self.truth.shape[1]
        bounds = np.cumsum([0, *widths])
        for target, known in enumerate(~pd.isna(self.truth).T):
            if not known.any():
                continue
            column = slice(target, target + 1)
            score_columns = slice(bounds[target], bounds[target + 1])
            yield Predictions(
                setting=self.setting,
                target_type=self.target_type,
                rows=self.rows[known],
                truth=self.truth[known, column],
                predicted=None if self.predicted is None else self.predicted[known, column],
                scores=None if self.scores is None else self.scores[known, score_columns],
                are_probabilities=self.are_probabilities,
                classes=self.classes[column],
            )

    def to_frame(self) -> pd.DataFrame:
        """The predictions as a table, with columns named like `score:<target>:<class>`.

        `truth` and `predicted` have no class in their names, and a single target is not named.
        """
        target_suffixes = [f":{name}" for name in self.targets] if self.truth.shape[1] > 1 else [""]
        class_suffixes = [
            f"{suffix}:{name}"
            for suffix, classes in zip(target_suffixes, self.classes, strict=False)
            for name in classes
        ]
        parts = [
            ("truth", self.truth, target_suffixes),
            ("predicted", self.predicted, target_suffixes),
            ("score", self.scores, class_suffixes or target_suffixes),
        ]

        frames = [pd.DataFrame({"setting": self.setting, "row": self.rows})]
        for prefix, values, suffixes in parts:
            if values is not None:
                frames.append(pd.DataFrame(values, columns=[prefix + suffix for suffix in suffixes]).infer_objects())
        return pd.concat(frames, axis=1)


class Measurement(NamedTuple):
    """A figure that describes a dataset and comes from no prediction, such as its autocorrelation."""

    setting: str
    metric: str
    value: float


def ranking_predictions(
    setting: str, is_true: np.ndarray, scores: np.ndarray, is_scored: np.ndarray, variant: str
) -> Predictions:
    """Build the `Predictions` of a ranking: candidates, such as pairs of nodes, as rows with one label.

    Only the candidates that `is_scored` marks are kept.
    """
    return Predictions(
        setting=setting,
        target_type="label_sets",
        rows=np.flatnonzero(is_scored),
        truth=is_true[is_scored][:, None],
        scores=np.asarray(scores, float)[is_scored][:, None],
        variant=variant,
    )
