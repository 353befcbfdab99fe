"""The kind `threshold`: learn a threshold θ in [0, 1] by binary search, and from labels at random points."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from operator import le

import numpy as np

from fewlabel.methods.active.threshold import binary_search, passive_sampling
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit, FitId
from fewlabel.study.evaluation.predictions import Predictions
from fewlabel.study.experiment import Experiment

# The numbers of labels at which each way is scored. The error of binary search halves with each label, and that of
# passive sampling with each doubling of the labels.
ACTIVE_COUNTS = range(1, 13)
PASSIVE_COUNTS = [2**power for power in range(14)]


class Threshold(Experiment):
    """Experiment whose score is the mean of |θ̂ − θ| over a dataset's thresholds: the share that is misclassified."""

    uses_splits = False
    needs_methods = False
    tasks = ("threshold",)

    views: tuple[str, ...] = ("threshold",)

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Learn each threshold in both ways, and yield the estimates after each number of labels."""
        rng = np.random.default_rng(evaluation.seed())
        thresholds = np.asarray(evaluation.data)

        active_estimates = []
        passive_estimates = []
        for theta in thresholds:
            oracle = partial(le, theta)  # Whether theta <= x.
            active_estimates.append(list(islice(binary_search(oracle), max(ACTIVE_COUNTS))))
            x = rng.random(max(PASSIVE_COUNTS))
            passive_estimates.append(passive_sampling(x, x >= theta))

        yield from _curve("Binary search", ACTIVE_COUNTS, thresholds, np.array(active_estimates))
        yield from _curve("Passive sampling", PASSIVE_COUNTS, thresholds, np.array(passive_estimates))


def _curve(method: str, counts: Sequence[int], thresholds: np.ndarray, estimates: np.ndarray) -> Iterator[Fit]:
    """Yield a fit for each number of labels. `estimates` has a row for each threshold, and a column for each label."""
    for count in counts:
        yield Fit(FitId(method, n_labeled=count), partial(_as_predictions, thresholds, estimates[:, count - 1]))


def _as_predictions(thresholds: np.ndarray, estimates: np.ndarray) -> list[Predictions]:
    rows = np.arange(len(thresholds))
    truth = thresholds[:, None]
    predicted = estimates[:, None].copy()
    return [Predictions(setting="inductive", target_type="numbers", rows=rows, truth=truth, predicted=predicted)]
