"""Methods beside their supervised twins, on the same splits of tables or networks."""

from collections.abc import Iterator
from functools import partial
from typing import Any, ClassVar, Literal, Self

import pandas as pd
from pydantic import Field, model_validator

from fewlabel.core.errors import InputError, nearest
from fewlabel.core.protocol.splits import Budget, Split
from fewlabel.core.settings import Settings
from fewlabel.core.task import TABLE_TASKS
from fewlabel.study import grids
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit, FitId
from fewlabel.study.evaluation.model import FittedModel
from fewlabel.study.evaluation.predictions import Predictions
from fewlabel.study.experiment import Experiment
from fewlabel.study.grids import Grid
from fewlabel.study.method import Method


class Sweep(Settings):
    """A parameter of the semi-supervised methods, and the values to run them with."""

    parameter: str
    values: tuple[Any, ...] = Field(min_length=1)


class Comparison(Experiment):
    """Each method is fitted once on each split, and scored in each setting."""

    tasks: ClassVar[tuple[str, ...]] = TABLE_TASKS
    has_constant = True
    takes: ClassVar[tuple[str, ...]] = ("metrics", "labels_per_class", "encoder", "grid")

    n_labeled: tuple[Budget, ...] = (50, 100, 200)
    settings: tuple[Literal["transductive", "inductive", "inductive_all"], ...] = Field(
        ("transductive", "inductive"), min_length=1
    )
    sweep: Sweep | None = None
    # For some of the methods, the values of each parameter. All combinations are run.
    grid: dict[str, Grid] = Field(default_factory=dict)
    views: tuple[str, ...] = ("wilcoxon", "wins", "learning_curves", "summary")

    @model_validator(mode="before")
    @classmethod
    def _views_for_a_sweep(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {"views": ("sweep", "summary"), **given} if given.get("sweep") else given

    @model_validator(mode="after")
    def _check_grid(self) -> Self:
        if self.grid and self.sweep:
            raise InputError("give a `sweep` or a `grid`, not both")
        for name in self.grid.keys() - set(self.methods):
            raise InputError(f"grid: {nearest('method', name, self.methods)}")
        return self

    def variants(self, method: Method, twin: Method | None) -> Iterator[Method]:
        """A sweep is a grid of one parameter for every method that has a twin."""
        if self.sweep and twin:
            grid = {self.sweep.parameter: self.sweep.values}
            return grids.variants(method, twin, grid, lambda point: str(*point.values()))
        return grids.variants(method, twin, self.grid.get(method.name, {}))

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Each method on each split."""
        if self.sweep:
            evaluation.save_plot_data("sweep", pd.DataFrame({"parameter": [self.sweep.parameter]}))
        for split in evaluation.splits:
            for method in evaluation.methods:
                yield Fit(FitId.of(method, split), partial(self.fit, evaluation, method, split))

    def fit(self, evaluation: Evaluation, method: Method, split: Split) -> list[Predictions]:
        """The predictions in each setting."""
        model = FittedModel(evaluation, method, split)
        self.observe(evaluation, method, model)
        return model.predict(self.settings, complete=self.needs_complete_predictions(evaluation.task))

    def observe(self, evaluation: Evaluation, method: Method, model: FittedModel) -> None:
        """A subclass may save what else a fitted model tells."""
