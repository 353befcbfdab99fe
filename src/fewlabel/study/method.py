"""A method as a config describes it, and how it becomes an estimator."""

import inspect
import math
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, field_validator
from pydantic.json_schema import SkipJsonSchema

from fewlabel.columns.table_encoder import TableEncoder
from fewlabel.core.errors import InputError, nearest
from fewlabel.core.settings import Name, Settings
from fewlabel.core.task import Task, TaskHint
from fewlabel.methods.base import Learner

ClassPath = Annotated[str, Field(min_length=1)]


class Recipe(Settings):
    """A class and its parameters. A parameter that is itself a mapping with a `class` is built in turn."""

    class_: ClassPath = Field(alias="class")
    # Takes the place of `class` where the targets are numbers.
    regressor: ClassPath | None = None
    params: dict[str, Any] = Field(default_factory=dict)

    @property
    def is_builtin(self) -> bool:
        """Whether the class is one of this package's, which take tables as they are and check their parameters."""
        return self.class_.partition(".")[0] == "fewlabel"

    def class_for(self, task: Task) -> Any:
        """The class that is run on a task."""
        return load_class(self.regressor if task.kind == "numbers" and self.regressor else self.class_)

    def build(self, shared: Mapping[str, Any], task: Task) -> Any:
        """Make the estimator. Each `shared` value goes wherever a constructor takes it and `params` leaves it open."""
        cls = self.class_for(task)
        accepted = inspect.signature(cls).parameters
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values()):
            for name in self.params.keys() - accepted.keys():
                raise InputError(nearest(f"parameter of {cls.__name__}", name, accepted))
        given = {**self._defaults(cls, shared, task), **shared}
        inner = {name: recipe.build(shared, task) for name, recipe in self.inner().items()}
        return cls(**{name: given[name] for name in accepted if name in given} | self.params | inner)

    def inner(self) -> dict[str, "Recipe"]:
        """The parameters that are built."""
        nested = {name: value for name, value in self.params.items() if isinstance(value, dict) and "class" in value}
        return {name: Recipe.model_validate(value) for name, value in nested.items()}

    def recipes(self) -> Iterator["Recipe"]:
        """This recipe and all those inside it."""
        yield self
        for recipe in self.inner().values():
            yield from recipe.recipes()

    def class_paths(self) -> list[str]:
        """Every class that `build` may load."""
        return [path for recipe in self.recipes() for path in (recipe.class_, recipe.regressor) if path]

    def with_params(self, **params: Any) -> Self:
        """With some parameters replaced. `a.b` is the parameter `b` of the class, or the key of the mapping, in `a`."""
        own = self.params
        for path, value in params.items():
            own = _replaced(own, path, value)
        return self.model_copy(update={"params": own})

    def _defaults(self, cls: Any, shared: Mapping[str, Any], task: Task) -> dict[str, Any]:
        """Classes arrive as codes, which look like numbers. A constructor asks which they are by an annotation."""
        parameter = inspect.signature(cls).parameters.get("task")
        if parameter and parameter.annotation == TaskHint:
            return {"task": "regression" if task.kind == "numbers" else "classification"}
        return {"task": task} if parameter and parameter.annotation is Task else {}


def _as_recipe(given: Any) -> Any:
    return {"class": given if "." in given else f"fewlabel.{given}"} if isinstance(given, str) else given


# A recipe, or a class alone.
EncoderRecipe = Annotated[Recipe, BeforeValidator(_as_recipe, json_schema_input_type=Recipe | str)]
DEFAULT_ENCODER = Recipe.model_validate({"class": f"{TableEncoder.__module__}.{TableEncoder.__name__}"})


class Method(Recipe):
    """An entry of the registry, or of `methods` in a user's config."""

    name: Name
    # Methods of one family share a job. A user's method is a family of its own.
    family: Name | None = None
    twin: Name | None = None
    # How unlabelled rows reach `fit`: with NaN as their label, with -1, or not at all (a supervised method).
    unlabeled: Literal["missing", -1, "drop"] = "missing"
    # Whether `X` is first made complete, numeric and scaled. By default it is, for classes from other packages,
    # and for any class without an `encoder` of its own if `X` has texts, images or series.
    encode: bool | None = None
    # What turns `X` into features, in place of that default.
    encoder: EncoderRecipe | None = None
    # The tasks that it is run on; all, if empty.
    tasks: tuple[str, ...] = ()
    # What its job asks for. An `optional` GPU is taken where the machine has one.
    threads: PositiveInt = 1
    gpu: bool | Literal["optional"] = False
    # The point of a grid that it stands for, and that of its twin. The study sets them.
    variant: SkipJsonSchema[str] = ""
    twin_variant: SkipJsonSchema[str] = ""

    @field_validator("unlabeled", mode="before")
    @classmethod
    def _nan_is_missing(cls, given: Any) -> Any:
        return "missing" if given is None or str(given).lower() == "nan" else given

    @property
    def marker(self) -> float:
        """The label of an unlabelled row."""
        return -1 if self.unlabeled == -1 else math.nan

    @property
    def twin_label(self) -> str:
        """Its twin as the report names it."""
        return f"{self.twin} ({self.twin_variant})" if self.twin_variant else self.twin or ""

    def encoder_before(self, cls: type, needs_embedding: bool = False) -> Recipe | None:
        """What encodes `X` for an estimator of that class. One with an `encoder` parameter does, unless `encode`."""
        has_own = "encoder" in inspect.signature(cls).parameters
        if self.encode or (self.encoder and not has_own):
            return self.encoder or DEFAULT_ENCODER
        by_default = (
            self.encode is None and not self.encoder and (not self.is_builtin or (needs_embedding and not has_own))
        )
        return DEFAULT_ENCODER if by_default else None

    def recipes(self) -> Iterator[Recipe]:
        """This recipe, those inside it, and its encoder's."""
        yield from super().recipes()
        if self.encoder:
            yield from self.encoder.recipes()

    def _defaults(self, cls: Any, shared: Mapping[str, Any], task: Task) -> dict[str, Any]:
        defaults = super()._defaults(cls, shared, task)
        if isinstance(cls, type) and issubclass(cls, Learner):
            defaults["unlabeled"] = self.marker
        if self.encoder and not self.encoder_before(cls):
            defaults["encoder"] = self.encoder.build(shared, task)
        return defaults


def _replaced(params: dict[str, Any], path: str, value: Any) -> dict[str, Any]:
    name, _, rest = path.partition(".")
    if not rest:
        return params | {name: value}
    if not isinstance(inner := params.get(name), dict):
        raise InputError(f"{path} needs a `class` for {name} in the method's `params`")
    if "class" in inner:
        return params | {name: inner | {"params": _replaced(inner.get("params", {}), rest, value)}}
    return params | {name: _replaced(inner, rest, value)}


def load_class(path: str) -> Any:
    """Import `package.module.Class`."""
    module_name, _, name = path.rpartition(".")
    if not module_name:
        raise InputError(f"the class {path!r} needs its module, as in mypackage.{path}")
    try:
        module = import_module(module_name)
    except ImportError as error:
        raise InputError(f"cannot import {path}: {error}. Install it, or put it beside the config file.") from None
    if not hasattr(module, name):
        raise InputError(nearest(f"class in {module_name}", name, dir(module)))
    return getattr(module, name)
