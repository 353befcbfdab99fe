"""The kind `supervision_table`: a tree's precision, recall and F1 for each leaf size and each weight w.

w is the parameter `supervision`: the weight of the targets against the features in the tree's impurity.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from pydantic import Field, PositiveInt

from fewlabel.core.learning.params import Fraction
from fewlabel.core.protocol.scores import CONSTANT
from fewlabel.study import grids
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit
from fewlabel.study.experiments.comparison import Comparison
from fewlabel.study.method import Method

MAJORITY = "Majority class"


class SupervisionTable(Comparison):
    """Comparison on a grid of `supervision` and `leaf_sizes`. A method without a twin varies the leaf size alone."""

    tasks = ("binary", "multiclass")
    required_metrics = ("precision", "recall", "f1", "accuracy")
    optional_keys = ("metrics", "labels_per_class", "encoder")
    case_keys = (*Comparison.case_keys, "supervision", "leaf_sizes")

    supervision: tuple[Fraction, ...] = Field(tuple(step / 10 for step in range(11)), min_length=1)
    leaf_sizes: tuple[PositiveInt, ...] = Field((1, 5), min_length=1)
    settings: tuple[Literal["inductive"]] = ("inductive",)
    sweep: None = None
    views: tuple[str, ...] = ("supervision_table",)

    def variants(self, method: Method, twin: Method | None) -> Iterator[Method]:
        """Yield the method at each point of the grid, under names such as `w 0.3; leaf 5`."""
        grid = {"supervision": self.supervision} if twin else {}
        return grids.variants(method, twin, {**grid, "min_samples_leaf": self.leaf_sizes}, _point_name)

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Yield a comparison's fits, with the constant predictor under the name that the papers' table gives it."""
        for fit in super().fits(evaluation):
            if fit.id.method == CONSTANT:
                yield Fit(replace(fit.id, method=MAJORITY), fit.run)
            else:
                yield fit


def _point_name(point: grids.Point) -> str:
    short_names = {"supervision": "w", "min_samples_leaf": "leaf"}
    return "; ".join(f"{short_names[parameter]} {value:g}" for parameter, value in point.items())
