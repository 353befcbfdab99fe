"""A study's config, checked in full before any job starts."""

import inspect
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import product
from pathlib import Path
from pkgutil import iter_modules
from typing import Any, Self

from pydantic import Field, ValidationError, ValidationInfo, field_validator, model_validator

from fewlabel.core.errors import InputError, nearest
from fewlabel.core.learning.params import check_params
from fewlabel.core.paths import CONFIG
from fewlabel.core.protocol.scores import CONSTANT
from fewlabel.core.settings import Name, Settings, explain
from fewlabel.core.task import Task
from fewlabel.data.catalogue import Dataset, load_catalogue
from fewlabel.methods.base import Learner
from fewlabel.report import views
from fewlabel.study import shipped
from fewlabel.study.experiment import Experiment, read_experiment
from fewlabel.study.grids import followed
from fewlabel.study.method import Method, load_class
from fewlabel.study.registry import load_registry
from fewlabel.study.selection import select


class Study(Settings):
    """A whole config file. `datasets`, `suites` and `methods` are the user's own, beside the shipped ones."""

    name: Name
    seed: int = 0
    datasets: tuple[Dataset, ...] = ()
    suites: dict[Name, tuple[str, ...]] = Field(default_factory=dict)
    methods: tuple[Method, ...] = ()
    experiments: tuple[Experiment, ...] = Field(min_length=1)
    # Experiments, datasets and suites. The rest of the study is left out.
    only: tuple[str, ...] = ()
    # The results folders of finished studies, whose scores spare fits.
    reuse: tuple[Path, ...] = ()

    @field_validator("only", "reuse", mode="before", json_schema_input_type=str | list[str])
    @classmethod
    def _split_at_commas(cls, given: Any) -> Any:
        """On the command line, a list is one word."""
        return [part.strip() for part in str(given).split(",")] if isinstance(given, str | int) else given

    @field_validator("datasets", mode="before")
    @classmethod
    def _read_datasets(cls, entries: Any) -> list[Dataset]:
        return _read_entries(entries, Dataset.model_validate)

    @field_validator("methods", mode="before")
    @classmethod
    def _read_methods(cls, entries: Any) -> list[Method]:
        return _read_entries(entries, Method.model_validate)

    @field_validator("experiments", mode="before")
    @classmethod
    def _read_experiments(cls, entries: Any, info: ValidationInfo) -> list[Experiment]:
        suites = _all_suites(info.data.get("suites", {}), info.data.get("datasets", ()))

        def read(entry: dict[str, Any]) -> Experiment:
            experiment = read_experiment(shipped.resolve(entry))
            _refuse_repeats(experiment.datasets)
            return experiment.model_copy(update={"datasets": tuple(shipped.expand(experiment.datasets, suites))})

        if isinstance(entries, list):
            entries = [{"extends": entry} if isinstance(entry, str) else entry for entry in entries]
        return _read_entries(entries, read)

    @model_validator(mode="after")
    def _check_references(self) -> Self:
        if self.name == "reference":
            raise ValueError("results/reference holds the committed results; choose another name")
        for experiment in self.experiments:
            try:
                self._check_names(experiment)
                self._check_params(experiment)
            except InputError as error:
                raise ValueError(f"experiments: {experiment.name}: {error}") from None
        used = {name for experiment in self.experiments for name in experiment.datasets + experiment.methods}
        own = [entry.name for entry in self.datasets] + [entry.name for entry in self.methods]
        if own and used.isdisjoint(own):
            raise ValueError(f"no experiment uses {', '.join(own)}; list them under `experiments`")
        return self

    @cached_property
    def all_datasets(self) -> dict[str, Dataset]:
        """The catalogue and the user's datasets. A user's entry takes the place of one of the same name."""
        return load_catalogue() | {dataset.name: dataset for dataset in self.datasets}

    @cached_property
    def all_methods(self) -> dict[str, Method]:
        """The registry and the user's methods, each with a twin that shares its parameters."""
        methods = load_registry()
        twins = {method.twin for method in methods.values()}
        for method in self.methods:
            if method.name in twins:
                raise InputError(f"{method.name!r} is a built-in method and a twin; give yours another name")
            methods[method.name] = method.model_copy(update={"family": method.family or f"own-{method.name}"})
        for method in [methods[own.name] for own in self.methods]:
            if (twin := _own_twin(method, methods)) is not None:
                if all(own.name != twin.name for own in self.methods):
                    methods[twin.name] = twin
                methods[method.name] = method.model_copy(update={"twin": twin.name})
        return methods

    @cached_property
    def selected(self) -> list[Experiment]:
        """The experiments that are run."""
        return select(self.experiments, self.only, _all_suites(self.suites, self.datasets))

    def methods_of(self, experiment: Experiment) -> list[Method]:
        """What the experiment runs: each variant of its methods after its twin, and then the constant predictor."""
        found: dict[tuple[str, str], Method] = {}
        for name in experiment.methods:
            method = _look_up("method", name, self.all_methods)
            twin = _look_up("twin", method.twin, self.all_methods) if method.twin else None
            for own in experiment.variants(method, twin):
                encoder = own.encoder or experiment.encoder
                found.setdefault((own.name, own.variant), own.model_copy(update={"encoder": encoder}))
        if experiment.has_constant:
            found.pop((CONSTANT, ""), None)
            found[CONSTANT, ""] = self.all_methods[CONSTANT]
        return list(found.values())

    def _check_names(self, experiment: Experiment) -> None:
        for name in experiment.datasets:
            task = _look_up("dataset", name, self.all_datasets).task
            if task and experiment.tasks and task not in experiment.tasks:
                raise InputError(f"the kind {experiment.kind} does not take {name}, whose task is {task}")
        if experiment.needs_methods and not experiment.methods:
            raise InputError("list its `methods`")
        for view in experiment.views:
            _look_up("view", view, dict.fromkeys(module.name for module in iter_modules(views.__path__)))
        experiment.roles.check(experiment.views, self.all_methods)
        if experiment.published:
            files = dict.fromkeys(path.stem for path in (CONFIG / "published").glob("*.csv"))
            _look_up("file of published figures", experiment.published, files)
        experiments = {other.name: other for other in self.experiments}
        for name, methods in experiment.needs().items():
            with_twins = {
                own.name: own for own in self.methods_of(_look_up("experiment", name, experiments)) if own.twin
            }
            for method in methods:
                _look_up(f"semi-supervised method of {name}", method, with_twins)

    def _check_params(self, experiment: Experiment) -> None:
        """Build each method that the config has a say in, so that a bad parameter stops the study now."""
        own = {method.name for method in self.methods}
        taken: set[str] = set()
        for method in self.methods_of(experiment):
            if not (experiment.params or experiment.encoder or method.name in own or method.variant):
                continue  # Importing its class could mean importing torch.
            taken.update(*(inspect.signature(load_class(path)).parameters for path in method.class_paths()))
            for recipe, task in product(method.recipes(), (Task.MULTICLASS, Task.REGRESSION)):
                estimator = recipe.build(experiment.params, task)
                if recipe.is_builtin or isinstance(estimator, Learner):
                    check_params(estimator)
        for name in experiment.params:
            _look_up("parameter", name, dict.fromkeys(taken))
        for metric in experiment.metrics:
            if metric.function:
                load_class(metric.function)


def _own_twin(method: Method, methods: Mapping[str, Method]) -> Method | None:
    """The twin that is made for a user's method: itself without unlabelled rows, or the named one with its values."""
    own = {"name": f"{method.name}-supervised", "family": method.family}
    if "twin" not in method.model_fields_set:
        return None if method.unlabeled == "drop" else method.model_copy(update=own | {"unlabeled": "drop"})
    if method.twin is None:
        return None
    named = _look_up("twin", method.twin, methods)
    twin = named.with_params(**followed(method, named, method.params))
    twin = twin.model_copy(update={"encoder": named.encoder or method.encoder})
    return None if twin == named else twin.model_copy(update=own)


def _read_entries(entries: Any, read: Callable[[dict[str, Any]], Any]) -> list[Any]:
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise ValueError("write a list, each entry starting with `- name: …`")
    found = []
    for number, entry in enumerate(entries, start=1):
        try:
            found.append(read(entry))
        except ValidationError as error:
            name = entry.get("name") or entry.get("extends") or f"entry {number}"
            raise ValueError(f"{name}: {explain(error)}") from None
    _refuse_repeats([entry.name for entry in found])
    return found


def _all_suites(own: Mapping[str, Sequence[str]], datasets: Sequence[Dataset]) -> dict[str, Sequence[str]]:
    """A user's suite or dataset takes the place of a shipped suite of the same name."""
    taken = {dataset.name for dataset in datasets}
    return {name: members for name, members in {**shipped.suites(), **own}.items() if name not in taken}


def _look_up(what: str, name: str, known: Mapping[str, Any]) -> Any:
    if name not in known:
        raise InputError(nearest(what, name, known))
    return known[name]


def _refuse_repeats(names: Sequence[str]) -> None:
    # Names become file names, and some file systems ignore letter case.
    counts = Counter(name.casefold() for name in names)
    for name in names:
        if counts[name.casefold()] > 1:
            raise InputError(f"{name!r} is listed twice")
