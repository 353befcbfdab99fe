"""What every kind of experiment has in common."""

from collections.abc import Iterator
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, ClassVar

from pydantic import Field

from fewlabel.core.errors import InputError, nearest
from fewlabel.core.protocol.splits import SplitPlan
from fewlabel.core.settings import Name
from fewlabel.study import experiments
from fewlabel.study.job import Job
from fewlabel.study.method import Method


class Experiment(SplitPlan):
    """An entry of `experiments` in a config. A kind is a subclass that adds its own settings and `run`."""

    # Whether a job needs labelled, unlabelled and test rows.
    uses_splits: ClassVar[bool] = True
    # Whether the config must list methods. Without any, a dataset is one job.
    needs_methods: ClassVar[bool] = True
    # The tasks of the datasets that it accepts; any, if empty.
    tasks: ClassVar[tuple[str, ...]] = ()

    name: Name
    kind: str = "comparison"
    title: str = ""
    # The kind of data that it speaks for, such as Images. It names a row of the report's "What should I use?".
    subject: str = ""
    datasets: tuple[str, ...] = Field(min_length=1)
    methods: tuple[str, ...] = ()
    # Given to each method that takes them and does not set them itself, so twins get the same.
    params: dict[str, Any] = Field(default_factory=dict)
    # The modules of `report/views` that turn its scores into tables, figures and findings.
    views: tuple[str, ...] = ("summary",)
    # A file of `config/published`, without its ending, whose figures stand beside ours.
    published: Name | None = None
    # Its jobs start before the others, so that the run does not end on one long job while cores stand idle.
    slow: bool = False

    def run(self, job: Job) -> None:
        """Fit and score the methods of one family on one dataset, recording through `job`."""
        raise NotImplementedError

    def variants(self, method: Method) -> Iterator[tuple[str, Method]]:
        """The forms in which a method is run, each with its entry in the `variant` column."""
        yield "", method


def kind_of(kind: str) -> type[Experiment]:
    """The class that a module of `study/experiments` defines."""
    kinds = [module.name for module in iter_modules(experiments.__path__)]
    if kind not in kinds:
        raise InputError(nearest("kind of experiment", kind, kinds))
    module = import_module(f"{experiments.__name__}.{kind}")
    own = (value for value in vars(module).values() if isinstance(value, type) and value.__module__ == module.__name__)
    return next(cls for cls in own if issubclass(cls, Experiment))
