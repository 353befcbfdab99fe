"""What every kind of experiment has in common."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from pkgutil import iter_modules
from typing import Any, ClassVar, Self

from pydantic import Field, PositiveFloat, model_validator

from fewlabel.core.errors import InputError, nearest
from fewlabel.core.protocol.splits import SplitPlan
from fewlabel.core.settings import Name
from fewlabel.core.task import Task
from fewlabel.report.roles import Roles
from fewlabel.study import experiments
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit
from fewlabel.study.evaluation.metrics import Metric
from fewlabel.study.method import EncoderRecipe, Method


class Experiment(SplitPlan):
    """An entry of `experiments` in a config. A kind is a subclass that adds its own settings and `fits`."""

    # Whether a job needs labelled, unlabelled and test rows.
    uses_splits: ClassVar[bool] = True
    # Whether the config must list methods. Without any, a dataset is one job.
    needs_methods: ClassVar[bool] = True
    # Whether each family of methods is a job of its own.
    splits_by_family: ClassVar[bool] = True
    # Whether the constant predictor joins its methods.
    has_constant: ClassVar[bool] = False
    # The tasks of the datasets that it accepts; any, if empty.
    tasks: ClassVar[tuple[str, ...]] = ()
    # The metrics that its views need, in place of the task's own. Those of the config are added.
    own_metrics: ClassVar[tuple[str, ...]] = ()
    # Which of `metrics`, `labels_per_class`, `encoder` and `grid` it has a use for.
    takes: ClassVar[tuple[str, ...]] = ()

    name: Name
    kind: str = "comparison"
    title: str = ""
    # The kind of data that it speaks for, such as Images. The report groups the experiments by it.
    subject: str = ""
    datasets: tuple[str, ...] = Field(min_length=1)
    methods: tuple[str, ...] = ()
    # Given to each method that takes them and does not set them itself, so twins get the same.
    params: dict[str, Any] = Field(default_factory=dict)
    # For each method that names none.
    encoder: EncoderRecipe | None = None
    metrics: tuple[Metric, ...] = ()
    keep_predictions: bool = False
    # The modules of `report/views` that turn its scores into tables, figures and findings.
    views: tuple[str, ...] = ("summary",)
    # For some metrics, the gain that an interval must rule out before the report says "no difference".
    negligible_gain: dict[str, PositiveFloat] = Field(default_factory=dict)
    # The methods that some views single out.
    roles: Roles = Roles()
    # A file of `config/published`, without its ending, whose figures stand beside ours.
    published: Name | None = None
    # Its jobs start before the others, so that the run does not end on one long job while cores stand idle.
    slow: bool = False

    @model_validator(mode="after")
    def _refuse_keys_without_effect(self) -> Self:
        for key in ("metrics", "labels_per_class", "encoder", "grid"):
            if dict(self).get(key) and key not in self.takes:
                raise InputError(f"the kind {self.kind} takes no `{key}`")
        return self

    @property
    def n_budgets(self) -> int:
        """The most label counts that a dataset is run with."""
        return max(len(self.n_labeled) + len(self.labels_per_class), 1)

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """What the evaluation loop is to run for the methods of one family on one dataset."""
        raise NotImplementedError

    def variants(self, method: Method, twin: Method | None) -> Iterator[Method]:
        """The forms in which a listed method and its twin are run."""
        yield from (own for own in (twin, method) if own)

    def fits_per_method(self) -> int:
        """About how often a job fits each method."""
        return self.n_budgets * self.repeats

    def metrics_for(self, task: Task) -> list[Metric]:
        """Those that are defined for a task, or else the task's own."""
        chosen = [*map(Metric.model_validate, self.own_metrics), *self.metrics]
        by_name = {metric.name: metric for metric in chosen if not task.kind or metric.applies_to(task.kind)}
        return list(by_name.values()) or [Metric(name=task.metric)]

    def needs_complete_predictions(self, task: Task) -> bool:
        """Whether fits must give both the predicted labels and their scores."""
        if task.kind == "label_sets":
            return self.keep_predictions or bool(self.metrics)
        return self.keep_predictions or any(metric.needs_scores for metric in self.metrics)

    def needs(self) -> Mapping[str, tuple[str, ...]]:
        """The other experiments whose scores its views read, each with the methods that they look for."""
        return {}


def read_experiment(entry: Mapping[str, Any]) -> Experiment:
    """An entry of a config as an object of its kind."""
    return kind_of(entry.get("kind", "comparison")).model_validate(entry)


def kinds() -> list[str]:
    """The modules of `study/experiments`."""
    return [module.name for module in iter_modules(experiments.__path__)]


def kind_of(kind: str) -> type[Experiment]:
    """The class that a module of `study/experiments` defines."""
    if kind not in kinds():
        raise InputError(nearest("kind of experiment", kind, kinds()))
    module = import_module(f"{experiments.__name__}.{kind}")
    own = (value for value in vars(module).values() if isinstance(value, type) and value.__module__ == module.__name__)
    return next(cls for cls in own if issubclass(cls, Experiment))
