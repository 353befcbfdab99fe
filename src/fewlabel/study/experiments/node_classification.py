"""The kind `node_classification`: classify the nodes of one type within a network, from the labels of a few."""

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
    """Experiment that shows all nodes and links and hides only labels, so every score is transductive.

    The scored nodes are a split's test nodes or, if it has none, its unlabelled ones.
    """

    tasks = ("node_classification", "binary", "multiclass")
    has_constant = True
    derives_twins = False
    required_metrics = ("accuracy", "f1")
    optional_keys = ("metrics", "labels_per_class")

    n_labeled: tuple[Budget, ...] = (100,)
    test_fraction: Annotated[float, Field(ge=0, lt=1)] = 0
    draw: Literal["uniform", "per_class", "official"] = "per_class"
    views: tuple[str, ...] = ("node_classification",)

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Yield a fit of each method on each split."""
        nodes = evaluation.data if isinstance(evaluation.data, NodeTask) else NodeTask.from_table(evaluation.data)
        for split in evaluation.splits:
            for method in evaluation.methods:
                yield Fit(FitId.of(method, split), partial(_fit, evaluation, nodes, method, split))


def _fit(evaluation: Evaluation, nodes: NodeTask, method: Method, split: Split) -> Iterator[Predictions]:
    """Fit a method, and yield its predictions for the scored nodes: all together, and each group of them apart."""
    labels = LabelCoder(nodes.y, "classes", split.labeled)
    model = evaluation.build(method, split.repeat)
    model.fit(nodes.network, labels.visible(np.arange(len(nodes.y))), nodes.target)

    scored = split.test if len(split.test) else split.unlabeled
    scored = scored[nodes.known[scored]]
    rows_by_setting = {"transductive": scored}
    for group, is_member in nodes.groups.items():
        rows_by_setting[group] = scored[is_member[scored]]

    for variant, distributions in with_variants(model, model.label_distributions_):
        for setting, rows in rows_by_setting.items():
            if len(rows):
                probabilities = distributions[rows]
                predicted = probabilities.argmax(axis=1)
                yield labels.predictions(
                    setting, rows, predicted, probabilities, are_probabilities=True, variant=variant
                )
