"""A method as a config describes it, and how it becomes an estimator."""

import inspect
from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Annotated, Any, Literal

from pydantic import Field, field_validator

from fewlabel.core.errors import InputError, nearest
from fewlabel.core.settings import Name, Settings

ClassPath = Annotated[str, Field(min_length=1)]


class Recipe(Settings):
    """A class and its parameters. A parameter that is itself a mapping with a `class` is built in turn."""

    class_: ClassPath = Field(alias="class")
    # Takes the place of `class` where the targets are numbers.
    regressor: ClassPath | None = None
    params: dict[str, Any] = Field(default_factory=dict)

    def build(self, shared: Mapping[str, Any], *, numbers: bool = False) -> Any:
        """Make the estimator. Each `shared` value goes wherever a constructor takes it and `params` leaves it open."""
        cls = load_class(self.regressor if numbers and self.regressor else self.class_)
        accepted = inspect.signature(cls).parameters
        if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values()):
            for name in self.params.keys() - accepted.keys():
                raise InputError(nearest(f"parameter of {cls.__name__}", name, accepted))
        inner = {name: recipe.build(shared, numbers=numbers) for name, recipe in self._inner().items()}
        return cls(**{name: shared[name] for name in accepted if name in shared} | self.params | inner)

    def recipes(self) -> Iterator["Recipe"]:
        """This recipe and all those inside it."""
        yield self
        for recipe in self._inner().values():
            yield from recipe.recipes()

    def class_paths(self) -> list[str]:
        """Every class that `build` may load."""
        return [path for recipe in self.recipes() for path in (recipe.class_, recipe.regressor) if path]

    def _inner(self) -> dict[str, "Recipe"]:
        nested = {name: value for name, value in self.params.items() if isinstance(value, dict) and "class" in value}
        return {name: Recipe.model_validate(value) for name, value in nested.items()}


class Method(Recipe):
    """An entry of the registry, or of `methods` in a user's config."""

    name: Name
    # Methods of one family share a job. A user's method is a family of its own.
    family: Name | None = None
    twin: Name | None = None
    # How unlabelled rows reach `fit`: with NaN as their label, with -1, or not at all (a supervised method).
    unlabeled: Literal["missing", -1, "drop"] = "missing"
    # Whether `X` is first made complete, numeric and scaled. By default it is, for classes from other packages.
    encode: bool | None = None
    # The tasks that it is run on; all, if empty.
    tasks: tuple[str, ...] = ()

    @field_validator("unlabeled", mode="before")
    @classmethod
    def _nan_is_missing(cls, given: Any) -> Any:
        return "missing" if given is None or str(given).lower() == "nan" else given

    @property
    def needs_encoding(self) -> bool:
        """`encode`, with its default filled in."""
        return not self.class_.startswith("fewlabel.") if self.encode is None else self.encode

    def with_params(self, **params: Any) -> "Method":
        """The same method with some parameters replaced."""
        return self.model_copy(update={"params": self.params | params})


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
