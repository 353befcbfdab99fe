"""The kind `comparison`: methods beside their supervised twins, on the same splits of tables or networks.

A *twin* is the same method without unlabelled rows. A *setting* names the rows that are scored: the unlabelled training
rows (`transductive`), the test rows (`inductive`), or both (`inductive_all`).
"""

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
    """Experiment that fits each method once on each split, and scores it in each setting."""

    tasks: ClassVar[tuple[str, ...]] = TABLE_TASKS
    has_constant = True
    optional_keys: ClassVar[tuple[str, ...]] = ("metrics", "labels_per_class", "encoder", "grid")
    case_keys: ClassVar[tuple[str, ...]] = (*Experiment.case_keys, "sweep")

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
    def _views_for_a_sweep(cls, entry: dict[str, Any]) -> dict[str, Any]:
        """Give a sweep other default views."""
        if entry.get("sweep"):
            return {"views": ("sweep", "summary"), **entry}
        return entry

    @model_validator(mode="after")
    def _check_grid(self) -> Self:
        if self.grid and self.sweep:
            raise InputError("give a `sweep` or a `grid`, not both")
        for name in self.grid:
            if name not in self.methods:
                raise InputError(f"grid: {nearest('method', name, self.methods)}")
        return self

    def variants(self, method: Method, twin: Method | None) -> Iterator[Method]:
        """Yield the method at each point of its grid. A sweep is one grid for every method that has a twin."""
        if self.sweep and twin:
            grid = {self.sweep.parameter: self.sweep.values}
            return grids.variants(method, twin, grid, _sweep_point_name)
        return grids.variants(method, twin, self.grid.get(method.name, {}))

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Yield a fit of each method on each split."""
        if self.sweep:
            evaluation.save_plot_data("sweep", pd.DataFrame({"parameter": [self.sweep.parameter]}))
        for split in evaluation.splits:
            for method in evaluation.methods:
                yield Fit(FitId.of(method, split), partial(self.fit, evaluation, method, split))

    def fit(self, evaluation: Evaluation, method: Method, split: Split) -> list[Predictions]:
        """Fit a method on a split, and predict the rows of each setting."""
        model = FittedModel(evaluation, method, split)
        self.observe(evaluation, method, model)
        return model.predict(self.settings, complete=self.needs_complete_predictions(evaluation.task))

    def observe(self, evaluation: Evaluation, method: Method, model: FittedModel) -> None:
        """Look at a model after its fit. This does nothing; a subclass may save what the model tells."""


def _sweep_point_name(point: grids.Point) -> str:
    """Name a point of a sweep by its one value."""
    (value,) = point.values()
    return str(value)
