"""Check an estimator's parameters against the annotations of its constructor."""

from functools import cache
from typing import Annotated, get_type_hints

import numpy as np
from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from fewlabel.core.errors import InputError
from fewlabel.core.typing import Estimator

Fraction = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0)]
NonNegative = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]
Seed = int | np.random.RandomState | None


def check_params(estimator: Estimator) -> None:
    """Raise `InputError` for the first parameter whose value its annotation does not allow."""
    for name, adapter in _adapters(estimator.__class__).items():
        value = getattr(estimator, name, None)
        try:
            adapter.validate_python(value.tolist() if isinstance(value, np.generic | np.ndarray) else value)
        except ValidationError as error:
            problems = [problem["msg"].removeprefix("Input should be ") for problem in error.errors()]
            demands = " or ".join(dict.fromkeys(problems))
            raise InputError(f"{name} of {type(estimator).__name__} must be {demands}, not {value!r}") from None


@cache
def _adapters(cls: type) -> dict[str, TypeAdapter]:
    """A validator for each parameter of a class's constructor."""
    hints = get_type_hints(cls.__init__, include_extras=True)  # type: ignore[misc]
    config = ConfigDict(strict=True, arbitrary_types_allowed=True)
    return {name: TypeAdapter(hint, config=config) for name, hint in hints.items() if name != "return"}
