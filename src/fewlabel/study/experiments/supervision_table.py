"""Precision, recall and F1 of a tree for each w and leaf size, beside always answering the majority class."""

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
    """A method with a twin runs at each `supervision` and each of the `leaf_sizes`; one without at each leaf size."""

    tasks = ("binary", "multiclass")
    own_metrics = ("precision", "recall", "f1", "accuracy")
    takes = ("metrics", "labels_per_class", "encoder")

    supervision: tuple[Fraction, ...] = Field(tuple(step / 10 for step in range(11)), min_length=1)
    leaf_sizes: tuple[PositiveInt, ...] = Field((1, 5), min_length=1)
    settings: tuple[Literal["inductive"]] = ("inductive",)
    sweep: None = None
    views: tuple[str, ...] = ("supervision_table",)

    def variants(self, method: Method, twin: Method | None) -> Iterator[Method]:
        """Such as `w 0.3; leaf 5`."""
        grid = {"supervision": self.supervision} if twin else {}
        return grids.variants(method, twin, {**grid, "min_samples_leaf": self.leaf_sizes}, _point_name)

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Those of a comparison, with the constant predictor under the name that the papers' table gives it."""
        for fit in super().fits(evaluation):
            yield Fit(replace(fit.id, method=MAJORITY), fit.run) if fit.id.method == CONSTANT else fit


def _point_name(point: grids.Point) -> str:
    return "; ".join(f"{'w' if name == 'supervision' else 'leaf'} {value:g}" for name, value in point.items())
