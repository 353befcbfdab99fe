"""The variants of a method on a grid of parameters, and the twin that follows it.

A *variant* is a method at one point of the grid. Its *twin* is the same method without unlabelled rows.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from fewlabel.core.errors import InputError
from fewlabel.core.learning.params import check_params
from fewlabel.core.task import Task
from fewlabel.study.method import Method, load_class

# One value for each parameter of a grid.
Point = dict[str, Any]


def _flatten(grid: object, prefix: str = "") -> Any:
    """Write the nested `{a: {b: […]}}`, and scikit-learn's `a__b`, as `a.b`."""
    if not isinstance(grid, dict):
        return grid  # pydantic refuses it.

    flat = {}
    for name, values in grid.items():
        path = prefix + str(name).replace("__", ".")
        if isinstance(values, dict):
            flat.update(_flatten(values, f"{path}."))
        else:
            flat[path] = values
    return flat


# The values to try for each parameter.
Grid = Annotated[
    dict[str, Annotated[tuple[Any, ...], Field(min_length=1)]],
    BeforeValidator(_flatten, json_schema_input_type=dict[str, list[Any] | dict[str, Any]]),
]


def point_name(point: Point) -> str:
    """Name a point of a grid, for the `variant` column.

    >>> point_name({"k": 5, "estimator": {"class": "sklearn.svm.SVC", "params": {"C": 2}}})
    'k=5, estimator=SVC(C=2)'
    """
    return ", ".join(f"{name}={_value_name(value)}" for name, value in point.items())


def variants(
    method: Method,
    twin: Method | None,
    grid: Mapping[str, Sequence[object]],
    name_point: Callable[[Point], str] = point_name,
) -> Iterator[Method]:
    """Yield the method at each point of the grid, each after its twin with the values that the two share."""
    for values in product(*grid.values()):
        point = dict(zip(grid, values, strict=True))

        twin_variant = ""
        if twin:
            twin_point = shared_with_twin(method, twin, point)
            if twin_point:
                twin_variant = name_point(twin_point)
            yield twin.with_params(**twin_point).model_copy(update={"variant": twin_variant})

        variant = name_point(point) if point else ""
        yield method.with_params(**point).model_copy(update={"variant": variant, "twin_variant": twin_variant})


def shared_with_twin(method: Method, twin: Method, point: Point) -> Point:
    """Pick the values of a point that the twin gets too.

    It gets each value that it accepts, unless a different value of that parameter is what makes it the twin. A twin
    that is the method's base learner gets the values meant for that learner.
    """
    twin_point = {}
    for path, value in point.items():
        name, _, inner_path = path.partition(".")
        base_learner = method.inner_recipes().get(name) if inner_path else None
        defines_twin = name in twin.params and twin.params[name] != method.params.get(name)

        if base_learner and base_learner.class_ == twin.class_:
            twin_point[inner_path] = value
        elif not defines_twin and _accepts(twin, path, value):
            twin_point[path] = value
    return twin_point


def _accepts(twin: Method, path: str, value: object) -> bool:
    """Whether the twin has this parameter and allows this value. k-NN has `n_neighbors`, but not `all` of them."""
    name = path.partition(".")[0]
    if name not in inspect.signature(load_class(twin.class_)).parameters:
        return False
    try:
        estimator = twin.with_params(**{path: value}).build({}, Task.MULTICLASS)
        if twin.is_builtin:
            check_params(estimator)
    except InputError:
        return False
    return True


def _value_name(value: object) -> str:
    """Name a parameter's value. A nested class reads as a call, such as `SVC(C=2)`."""
    if not isinstance(value, dict) or "class" not in value:
        return str(value)
    class_name = str(value["class"]).rpartition(".")[2]
    arguments = point_name(value.get("params", {}))
    return f"{class_name}({arguments})" if arguments else class_name
