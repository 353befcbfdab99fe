"""Methods beside their supervised twins, on the same splits of tables or networks."""

from collections.abc import Iterator
from typing import Any, Literal

import pandas as pd
from pydantic import Field, PositiveInt, model_validator

from fewlabel.core.settings import Settings
from fewlabel.core.task import TABLE_TASKS
from fewlabel.study.experiment import Experiment
from fewlabel.study.job import Job, Record
from fewlabel.study.method import Method
from fewlabel.study.trial import Trial


class Sweep(Settings):
    """A parameter of the semi-supervised methods, and the values to run them with."""

    parameter: str
    values: tuple[Any, ...] = Field(min_length=1)


class Comparison(Experiment):
    """Each method is fitted once on each split, and scored in each setting."""

    tasks = TABLE_TASKS

    n_labeled: tuple[PositiveInt, ...] = (50, 100, 200)
    settings: tuple[Literal["transductive", "inductive", "inductive_all"], ...] = Field(
        ("transductive", "inductive"), min_length=1
    )
    sweep: Sweep | None = None
    views: tuple[str, ...] = ("wilcoxon", "wins", "learning_curves", "summary")

    @model_validator(mode="before")
    @classmethod
    def _views_for_a_sweep(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {"views": ("sweep", "summary"), **given} if given.get("sweep") else given

    def variants(self, method: Method) -> Iterator[tuple[str, Method]]:
        """A sweep runs each semi-supervised method once for each value; its twin runs once."""
        if self.sweep is None or method.twin is None:
            yield "", method
        else:
            yield from ((str(v), method.with_params(**{self.sweep.parameter: v})) for v in self.sweep.values)

    def run(self, job: Job) -> None:
        """Fit and score."""
        if self.sweep:
            job.save_plot_data("sweep", pd.DataFrame({"parameter": [self.sweep.parameter]}))
        variants = [variant for method in job.methods for variant in self.variants(method)]
        for split in job.splits:
            for variant, method in variants:
                with job.attempt(
                    method.name, twin=method.twin, variant=variant, n_labeled=split.n_labeled, repeat=split.repeat
                ) as record:
                    self.record_trial(job, method, Trial(job, method, split), record)

    def record_trial(self, job: Job, method: Method, trial: Trial, record: Record) -> None:
        """Record the primary metric in each setting. A subclass may record more."""
        for setting in dict.fromkeys(self.settings):
            if (value := trial.score(setting)) is not None:
                record(setting, trial.metric, value)
