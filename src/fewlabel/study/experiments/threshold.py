"""Learning a threshold: binary search against labels at random points."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from operator import le

import numpy as np

from fewlabel.methods.active.threshold import binary_search, passive_sampling
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit, FitId
from fewlabel.study.evaluation.predictions import Predictions
from fewlabel.study.experiment import Experiment

COUNTS = {"Binary search": range(1, 13), "Passive sampling": [2**k for k in range(14)]}


class Threshold(Experiment):
    """Each score is the mean of |θ̂ − θ| over the dataset's thresholds: the share of [0, 1] that is misclassified."""

    uses_splits = False
    needs_methods = False
    tasks = ("threshold",)

    views: tuple[str, ...] = ("threshold",)

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Learn each threshold in both ways."""
        rng, thresholds = np.random.default_rng(evaluation.seed()), np.asarray(evaluation.data)
        n_active, n_passive = map(max, COUNTS.values())
        active, passive = [], []
        for theta in thresholds:
            active.append(list(islice(binary_search(partial(le, theta)), n_active)))
            x = rng.random(n_passive)
            passive.append(passive_sampling(x, x >= theta))
        for (method, counts), estimates in zip(COUNTS.items(), map(np.array, (active, passive)), strict=True):
            for count in counts:
                yield Fit(FitId(method, n_labeled=count), partial(_predictions, thresholds, estimates[:, count - 1]))


def _predictions(thresholds: np.ndarray, estimates: np.ndarray) -> list[Predictions]:
    rows, truth = np.arange(len(thresholds)), thresholds[:, None]
    return [
        Predictions(setting="inductive", kind="numbers", rows=rows, truth=truth, predicted=estimates[:, None].copy())
    ]
