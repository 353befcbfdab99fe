"""Scores that can be compared with each other, and the one way to average them."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean

import numpy as np
import pandas as pd

from fewlabel.core.protocol.metrics import lower_is_better
from fewlabel.report.formatting import metric_name, task_name

TOGETHER = " + "
SPLIT = ["dataset", "n_labeled", "repeat"]
NEGLIGIBLE_GAIN = 0.01
# The metrics in which that gain means the same on any dataset.
UNIT_FREE = {
    "accuracy", "auprc", "auroc", "average_precision", "balanced_accuracy", "f1", "hamming_loss", "macro_f1",
    "mean_tpr", "micro_f1", "r2", "ranking_loss", "rrmse", "subset_accuracy",
}  # fmt: skip


@dataclass(frozen=True)
class Panel:
    """The successful scores of one task, setting and metric. `label` is a method with its variant."""

    task: str
    setting: str
    metric: str
    scores: pd.DataFrame
    stated_gain: float | None = None

    @property
    def negligible_gain(self) -> float:
        """What an interval must rule out before the report says `no difference`. NaN if nothing is known to be."""
        return self.stated_gain or (NEGLIGIBLE_GAIN if self.metric in UNIT_FREE else math.nan)

    @property
    def slug(self) -> str:
        """A name for its files."""
        return f"{self.task}_{self.setting}_{self.metric}"

    @property
    def title(self) -> str:
        """Such as `Regression, inductive RRMSE`."""
        return f"{task_name(self.task)}, {self.setting} {metric_name(self.metric)}"

    @property
    def sign(self) -> int:
        """Multiply by this to make higher better."""
        return -1 if lower_is_better(self.metric) else 1

    @cached_property
    def labels(self) -> list[str]:
        """The methods and their variants, in the config's order."""
        return list(self.scores["label"].unique())

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        """Each semi-supervised method that has its twin here, and that twin."""
        pairs = self.scores[["label", "twin"]].drop_duplicates().itertuples(index=False, name=None)
        return [(label, twin) for label, twin in pairs if twin in self.labels]

    @cached_property
    def by_split(self) -> pd.DataFrame:
        """Splits × methods, higher being better."""
        index = ["rows_of", *SPLIT]
        return self.sign * self.scores.pivot(index=index, columns="label", values="value")[self.labels]

    def by_origin(self) -> Iterator[tuple[str, "Panel"]]:
        """The `real` datasets, then the `simulated` ones: no test mixes them."""
        return (("simulated" if simulated else "real", part) for simulated, part in self._parts("simulated"))

    def by_budget(self) -> Iterator[tuple[str, "Panel"]]:
        """One panel for each label budget. Datasets that each have a count of their own stay together."""
        return ((str(count), part) for count, part in self._parts("count"))

    def on_common_splits(self) -> "Panel":
        """The splits that all methods finished. One that seldom applies to a task is left out, or few would remain."""
        scores = self.scores
        n_splits = scores.drop_duplicates(SPLIT)["task"].value_counts()
        finished = scores.groupby(["label", "task"]).size().unstack(fill_value=0)
        scores = scores[scores["label"].map((2 * finished / n_splits > 1).all(axis=1))]
        present = scores.groupby(SPLIT)["value"].transform("size")
        scores = scores[present == scores["label"].nunique()]
        return self if len(scores) == len(self.scores) else replace(self, scores=scores)

    def gains(self, label: str, other: str) -> pd.Series:
        """For each dataset, the mean gain of a method over another on the splits where both have a score."""
        if label not in self.labels or other not in self.labels:
            return pd.Series(dtype=float)
        gains = self.by_split[label].to_numpy() - self.by_split[other].to_numpy()
        return pd.Series(self._per_dataset(gains), dtype=float)

    def mean_beside(self, label: str, other: str) -> float:
        """A method's mean score over the datasets, on the splits where the other has one too."""
        values = self.by_split[label].where(self.by_split[other].notna()).to_numpy()
        return self.sign * fmean(self._per_dataset(values).values())

    def means(self) -> pd.DataFrame:
        """Datasets × methods, higher being better, over the splits where every method has a score."""
        values = self.by_split.to_numpy()
        values = np.where(np.isnan(values).any(axis=1, keepdims=True), np.nan, values)
        return pd.DataFrame(dict(zip(self.labels, map(self._per_dataset, values.T), strict=True)), dtype=float)

    def _parts(self, column: str) -> list[tuple[object, "Panel"]]:
        """Kept, so that the views share each part's pivot, which is the slow step."""
        if column not in self._known_parts:
            groups = self.scores.groupby(column, observed=True)
            self._known_parts[column] = [
                (key, replace(self, scores=own) if len(groups) > 1 else self) for key, own in groups
            ]
        return self._known_parts[column]

    @cached_property
    def _known_parts(self) -> dict[str, list[tuple[object, "Panel"]]]:
        return {}

    def _per_dataset(self, values: np.ndarray) -> dict[str, float]:
        """Average over splits, and then over the datasets that share their rows, which are named together.

        `fmean` sums exactly, so the result is the same on every machine.
        """
        found: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        for (rows_of, dataset, *_), value in zip(self.by_split.index.to_numpy(), values.tolist(), strict=True):
            if not math.isnan(value):
                found[rows_of][dataset].append(value)
        return {TOGETHER.join(datasets): fmean(map(fmean, datasets.values())) for datasets in found.values()}
