"""Learning a threshold: binary search against labels at random points."""

from functools import partial
from itertools import islice
from operator import le

import numpy as np

from fewlabel.methods.active.threshold import binary_search, passive_sampling
from fewlabel.study.experiment import Experiment
from fewlabel.study.job import Job

COUNTS = {"Binary search": range(1, 13), "Passive sampling": [2**k for k in range(14)]}


class Threshold(Experiment):
    """Each score is the mean of |θ̂ − θ| over the dataset's thresholds: the share of [0, 1] that is misclassified."""

    uses_splits = False
    needs_methods = False
    tasks = ("threshold",)

    views: tuple[str, ...] = ("threshold",)

    def run(self, job: Job) -> None:
        """Learn each threshold in both ways."""
        rng = np.random.default_rng(job.seed())
        active, passive = (np.zeros(max(counts)) for counts in COUNTS.values())
        for theta in job.data:
            active += np.abs(np.array(list(islice(binary_search(partial(le, theta)), len(active)))) - theta)
            x = rng.random(len(passive))
            passive += np.abs(passive_sampling(x, x >= theta) - theta)
        for (method, counts), errors in zip(COUNTS.items(), (active, passive), strict=True):
            for count in counts:
                with job.attempt(method, n_labeled=count) as record:
                    record("inductive", "error", errors[count - 1] / len(job.data))
