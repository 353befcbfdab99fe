"""Classify the nodes of one type within a network, from the labels of a few."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from fewlabel.core.protocol.splits import Budget, Split
from fewlabel.core.types.network_tasks import NodeTask
from fewlabel.study.evaluation.capabilities import with_variants
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.labels import LabelCoder
from fewlabel.study.evaluation.loop import Fit, FitId
from fewlabel.study.evaluation.predictions import Predictions
from fewlabel.study.experiment import Experiment
from fewlabel.study.method import Method


class NodeClassification(Experiment):
    """All nodes and links stay in view, and only labels are hidden, so every score is transductive.

    The scored nodes are a split's test nodes or, if it has none, its unlabelled ones.
    """

    tasks = ("node_classification", "binary", "multiclass")
    has_constant = True
    own_metrics = ("accuracy", "f1")
    takes = ("metrics", "labels_per_class")

    n_labeled: tuple[Budget, ...] = (100,)
    test_fraction: Annotated[float, Field(ge=0, lt=1)] = 0
    draw: Literal["uniform", "per_class", "official"] = "per_class"
    views: tuple[str, ...] = ("node_classification",)

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Each method on each split."""
        nodes = evaluation.data if isinstance(evaluation.data, NodeTask) else NodeTask.from_table(evaluation.data)
        for split in evaluation.splits:
            for method in evaluation.methods:
                yield Fit(FitId.of(method, split), partial(_fit, evaluation, nodes, method, split))


def _fit(evaluation: Evaluation, nodes: NodeTask, method: Method, split: Split) -> Iterator[Predictions]:
    labels = LabelCoder(nodes.y, "classes", split.labeled)
    model = evaluation.build(method, split.repeat)
    model.fit(nodes.network, labels.visible(np.arange(len(nodes.y))), nodes.target)
    scored = split.test if len(split.test) else split.unlabeled
    scored = scored[nodes.known[scored]]
    settings = {"transductive": scored} | {group: scored[members[scored]] for group, members in nodes.groups.items()}
    for variant, scores in with_variants(model, model.label_distributions_):
        for setting, rows in settings.items():
            if len(rows):
                own = scores[rows]
                yield labels.predictions(
                    setting, rows, own.argmax(axis=1), own, are_probabilities=True, variant=variant
                )
