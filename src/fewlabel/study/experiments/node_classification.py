"""Classify the nodes of one type within a network, from the labels of a few."""

from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, PositiveInt

from fewlabel.core.protocol.metrics import accuracy
from fewlabel.core.protocol.splits import Split
from fewlabel.core.types.network_tasks import NodeTask
from fewlabel.study.experiment import Experiment
from fewlabel.study.job import Job
from fewlabel.study.variants import Scores, attempt_with_variants


class NodeClassification(Experiment):
    """All nodes and links stay in view, and only labels are hidden, so every score is transductive.

    The scored nodes are a split's test nodes or, if it has none, its unlabelled ones.
    """

    tasks = ("node_classification", "binary", "multiclass")

    n_labeled: tuple[PositiveInt, ...] = (100,)
    test_fraction: Annotated[float, Field(ge=0, lt=1)] = 0
    draw: Literal["uniform", "per_class", "official"] = "per_class"
    views: tuple[str, ...] = ("node_classification",)

    def run(self, job: Job) -> None:
        """Fit and score."""
        task = job.data if isinstance(job.data, NodeTask) else NodeTask.from_table(job.data)
        for split in job.splits:
            fit, score = partial(_fit, task, split), partial(_score, task, split)
            for method in job.methods:
                attempt_with_variants(job, method, split.repeat, split.n_labeled, fit, score)


def _fit(task: NodeTask, split: Split, model: Any) -> np.ndarray:
    y = np.full(len(task.y), np.nan)
    y[split.labeled] = _visible_classes(task, split).get_indexer(task.y.iloc[split.labeled])
    return model.fit(task.network, y, task.target).label_distributions_


def _visible_classes(task: NodeTask, split: Split) -> Any:
    """A method gets the labelled nodes' classes as codes 0, 1, …, which tell it of no other class."""
    return task.y.iloc[split.labeled].astype(object).factorize(sort=True)[1]


def _score(task: NodeTask, split: Split, variant: str, probabilities: np.ndarray) -> Scores:
    from sklearn.metrics import f1_score

    rows = split.test if len(split.test) else split.unlabeled
    rows = rows[task.known[rows]]
    truth = task.y.to_numpy(object)[rows].astype(str)
    predicted = _visible_classes(task, split).to_numpy()[probabilities[rows].argmax(axis=1)].astype(str)
    yield "transductive", "accuracy", accuracy(truth, predicted)
    yield "transductive", "f1", f1_score(truth, predicted, average="macro")
    for group, members in task.groups.items():
        if members[rows].any():
            yield group, "accuracy", accuracy(truth[members[rows]], predicted[members[rows]])
