"""Precision, recall and F1 of a tree for each w and leaf size, beside always answering the majority class."""

from collections.abc import Iterator
from itertools import product
from typing import Any, Literal

import numpy as np
from pydantic import Field, PositiveInt
from sklearn.metrics import precision_recall_fscore_support

from fewlabel.core.learning.params import Fraction
from fewlabel.core.protocol.metrics import accuracy
from fewlabel.study.experiments.comparison import Comparison
from fewlabel.study.job import Job, Record
from fewlabel.study.method import Method
from fewlabel.study.trial import Trial

MAJORITY = "Majority class"


class SupervisionTable(Comparison):
    """A method with a twin runs at each `supervision` and each of the `leaf_sizes`; one without at each leaf size."""

    tasks = ("binary", "multiclass")

    supervision: tuple[Fraction, ...] = Field(tuple(step / 10 for step in range(11)), min_length=1)
    leaf_sizes: tuple[PositiveInt, ...] = Field((1, 5), min_length=1)
    settings: tuple[Literal["inductive"]] = ("inductive",)
    sweep: None = None
    views: tuple[str, ...] = ("supervision_table",)

    def variants(self, method: Method) -> Iterator[tuple[str, Method]]:
        """Such as `w 0.3; leaf 5`."""
        if method.twin is None:
            yield from ((f"leaf {leaf}", method.with_params(min_samples_leaf=leaf)) for leaf in self.leaf_sizes)
            return
        for w, leaf in product(self.supervision, self.leaf_sizes):
            yield f"w {w:g}; leaf {leaf}", method.with_params(supervision=w, min_samples_leaf=leaf)

    def run(self, job: Job) -> None:
        """Fit and score, and then the majority class of each split's labelled rows."""
        super().run(job)
        for split in job.splits:
            test = split.test[job.data.known[split.test]]
            with job.attempt(MAJORITY, n_labeled=split.n_labeled, repeat=split.repeat) as record:
                majority = job.data.y.iloc[split.labeled].mode().iloc[0]
                _record_classes(job.data.y.iloc[test], [majority] * len(test), record)

    def record_trial(self, job: Job, method: Method, trial: Trial, record: Record) -> None:
        """The four metrics on the test rows."""
        if found := trial.predictions("inductive"):
            _record_classes(*found, record)


def _record_classes(truth: Any, predicted: Any, record: Record) -> None:
    """Means over the classes. A class that is never predicted has precision 0."""
    truth, predicted = (np.asarray(classes, object).ravel().astype(str) for classes in (truth, predicted))
    scores = precision_recall_fscore_support(truth, predicted, average="macro", zero_division=0)
    for metric, value in zip(("precision", "recall", "f1"), scores, strict=False):
        record("inductive", metric, value)
    record("inductive", "accuracy", accuracy(truth, predicted))
