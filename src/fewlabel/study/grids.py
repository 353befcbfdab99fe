"""The variants of a method on a grid of parameters, and the twin that follows it."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from fewlabel.core.errors import InputError
from fewlabel.core.learning.params import check_params
from fewlabel.core.task import Task
from fewlabel.study.method import Method, load_class

Point = dict[str, Any]


def _flattened(grid: Any, prefix: str = "") -> Any:
    """`{a: {b: […]}}` and scikit-learn's `a__b` are both `a.b`."""
    if not isinstance(grid, dict):
        return grid
    flat: dict[str, Any] = {}
    for name, values in grid.items():
        path = prefix + str(name).replace("__", ".")
        flat |= _flattened(values, f"{path}.") if isinstance(values, dict) else {path: values}
    return flat


Grid = Annotated[
    dict[str, Annotated[tuple[Any, ...], Field(min_length=1)]],
    BeforeValidator(_flattened, json_schema_input_type=dict[str, list[Any] | dict[str, Any]]),
]


def point_name(point: Point) -> str:
    """How a point reads in the `variant` column.

    >>> point_name({"k": 5, "estimator": {"class": "sklearn.svm.SVC", "params": {"C": 2}}})
    'k=5, estimator=SVC(C=2)'
    """
    return ", ".join(f"{name}={_value_name(value)}" for name, value in point.items())


def variants(
    method: Method, twin: Method | None, grid: Mapping[str, Sequence[Any]], name: Callable[[Point], str] = point_name
) -> Iterator[Method]:
    """The method at each point of the grid, each after its twin at the part of that point which the twin has."""
    for values in product(*grid.values()):
        point = dict(zip(grid, values, strict=True))
        shared = followed(method, twin, point) if twin else {}
        twin_variant = name(shared) if shared else ""
        if twin:
            yield twin.with_params(**shared).model_copy(update={"variant": twin_variant})
        names = {"variant": name(point) if point else "", "twin_variant": twin_variant}
        yield method.with_params(**point).model_copy(update=names)


def followed(method: Method, twin: Method, point: Point) -> Point:
    """The twin's part of a point: each value that it takes, unless a value of its own is what makes it the twin."""
    shared = {}
    for path, value in point.items():
        name, _, rest = path.partition(".")
        if rest and name in method.inner() and method.inner()[name].class_ == twin.class_:  # It is the base learner.
            shared[rest] = value
        elif twin.params.get(name, method.params.get(name)) == method.params.get(name) and _takes(twin, path, value):
            shared[path] = value
    return shared


def _takes(twin: Method, path: str, value: Any) -> bool:
    """A parameter of the same name may mean less to a twin: k-NN has no `n_neighbors: all`."""
    if path.partition(".")[0] not in inspect.signature(load_class(twin.class_)).parameters:
        return False
    try:
        estimator = twin.with_params(**{path: value}).build({}, Task.MULTICLASS)
        if twin.is_builtin:
            check_params(estimator)
    except InputError:
        return False
    return True


def _value_name(value: Any) -> str:
    if isinstance(value, dict) and "class" in value:
        return f"{str(value['class']).rpartition('.')[2]}({point_name(value.get('params', {}))})".removesuffix("()")
    return str(value)
