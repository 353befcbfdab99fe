"""What a user may say about a table, in a call of `read_table` or in a dataset's entry."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field, PositiveFloat, PositiveInt, ValidationError

from fewlabel.columns.options import CellOptions, Texts
from fewlabel.columns.values import tidy
from fewlabel.core.errors import InputError, nearest
from fewlabel.core.settings import Settings, explain

Model = TypeVar("Model", bound=Settings)


class TableOptions(CellOptions):
    """How to read a table. Every field has a default that suits most files; docs/data.md explains each."""

    # From a file to cells
    encoding: str | None = None
    separator: Annotated[str, Field(min_length=1, max_length=1)] | None = None
    sheet: str | None = None
    variable: str | None = None
    header: Literal[False] | PositiveInt | None = None

    # The columns' roles
    targets: Texts | None = None
    drop: Texts = Field(default_factory=list)
    nominal: Texts = Field(default_factory=list)
    smiles: Texts | None = None
    text: Texts = Field(default_factory=list)
    images: Texts = Field(default_factory=list)
    image_folder: Path | None = None
    id: str | None = None
    time: str | None = None
    series: Texts = Field(default_factory=list)
    time_step: PositiveFloat | None = None
    drop_identifiers: bool = False
    drop_unlabeled: bool = False


def validated(model: type[Model], fields: dict[str, Any]) -> Model:
    """Validate `fields` as options of this `model`, or raise an `InputError` that says what is wrong with them."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise InputError(explain(error)) from None


def select(wanted: Iterable[str], columns: Iterable[str]) -> list[str]:
    """The columns that `wanted` names, in any letter case. `first..last` stands for a run of columns.

    >>> select(["ID", "b..d"], ["id", "a", "b", "c", "d"])
    ['id', 'b', 'c', 'd']
    """
    if not (wanted := list(wanted)):
        return []
    position = {column: at for at, column in enumerate(columns)}
    names = list(position)
    folded: dict[str, list[int]] = {}
    for column, at in position.items():
        folded.setdefault(tidy(column).casefold(), []).append(at)

    def find(name: str) -> int | None:
        alike = folded.get(tidy(name).casefold(), [])
        return position.get(name, alike[0] if len(alike) == 1 else None)

    chosen = []
    unknown = []
    for name in wanted:
        ends = name.split("..", 1) if find(name) is None else [name]
        places = [place for end in ends if (place := find(end)) is not None]
        unknown += [end for end in ends if find(end) is None]
        chosen += names[min(places) : max(places) + 1] if places else []
    if unknown:
        others = f" Also unknown: {', '.join(map(repr, unknown[1:30]))}" if unknown[1:] else ""
        raise InputError(nearest("column", unknown[0], names) + others)
    return list(dict.fromkeys(chosen))
