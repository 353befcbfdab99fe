"""What a fit returns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fewlabel.core.task import Kind


@dataclass(frozen=True, kw_only=True)
class Predictions:
    """A method's answers for the `rows` of one setting, beside the `truth`, which is missing where unknown.

    `truth` and `predicted` are rows × targets. `scores` is rows × labels for label sets and rankings. For classes it
    has the columns of each target's `classes`, side by side. Without `predicted`, the highest score decides.
    """

    setting: str
    kind: Kind
    rows: np.ndarray
    truth: np.ndarray
    predicted: np.ndarray | None = None
    scores: np.ndarray | None = None
    are_probabilities: bool = False
    classes: Sequence[np.ndarray] = ()
    targets: Sequence[Any] = ()
    # Set where one fit gives several variants.
    variant: str | None = None

    def __post_init__(self) -> None:
        for name, values in (("predictions", self.predicted), ("scores", self.scores)):
            if values is not None and values.dtype.kind == "f" and (bad := np.isnan(values).sum()):
                raise ValueError(f"{bad} of its {values.size} {self.setting} {name} are NaN")

    def by_target(self) -> Iterator["Predictions"]:
        """Each target that is known for some row, alone and with those rows."""
        ends = np.cumsum([len(classes) for classes in self.classes] or [1] * self.truth.shape[1])
        for t, (known, start, end) in enumerate(zip(~pd.isna(self.truth).T, [0, *ends], ends, strict=False)):
            if known.any():
                yield Predictions(
                    setting=self.setting,
                    kind=self.kind,
                    rows=self.rows[known],
                    truth=self.truth[known, t : t + 1],
                    predicted=None if self.predicted is None else self.predicted[known, t : t + 1],
                    scores=None if self.scores is None else self.scores[known, start:end],
                    are_probabilities=self.are_probabilities,
                    classes=self.classes[t : t + 1],
                )

    def to_frame(self) -> pd.DataFrame:
        """A line for each row. A column's name goes on with its target, if there are several, and with its class."""
        targets = [f":{name}" for name in self.targets] if self.truth.shape[1] > 1 else [""]
        scored = [f"{t}:{name}" for t, names in zip(targets, self.classes, strict=False) for name in names] or targets
        parts = {"truth": (self.truth, targets), "predicted": (self.predicted, targets), "score": (self.scores, scored)}
        frames = [
            pd.DataFrame(values, columns=[part + name for name in names]).infer_objects()
            for part, (values, names) in parts.items()
            if values is not None
        ]
        return pd.concat([pd.DataFrame({"setting": self.setting, "row": self.rows}), *frames], axis=1)


class Measurement(NamedTuple):
    """A figure that describes a dataset and comes from no prediction, such as its autocorrelation."""

    setting: str
    metric: str
    value: float


def ranked(setting: str, is_true: np.ndarray, scores: np.ndarray, among: np.ndarray, variant: str) -> Predictions:
    """The scores of candidates, such as pairs of nodes, as one label. `among` marks those that count."""
    return Predictions(
        setting=setting,
        kind="label_sets",
        rows=np.flatnonzero(among),
        truth=is_true[among][:, None],
        scores=np.asarray(scores, float)[among][:, None],
        variant=variant,
    )
