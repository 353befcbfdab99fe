"""The header of an ARFF file: its relation, its attributes and KEEL's outputs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from fewlabel.core.errors import InputError
from fewlabel.data.formats.arff_syntax import QUOTED, Line, split_values, split_words, unquote
from fewlabel.data.limits import check_size

_ATTRIBUTE = re.compile(rf"({QUOTED}|[^\s{{]+)\s*(.*)")


@dataclass(frozen=True)
class Attribute:
    """A column's declaration. `detail` holds the values of a nominal or hierarchical one, or a date's pattern."""

    name: str
    type: str
    detail: tuple[str, ...] = ()


@dataclass(frozen=True)
class Header:
    """What a file declares above its rows. `last_line` is the number of the line @data."""

    relation: str
    attributes: list[Attribute]
    outputs: list[str]
    last_line: int


def read_header(lines: Iterator[Line]) -> Header:
    """Parse the header, consuming `lines` up to and including @data."""
    relation = ""
    attributes = []
    outputs = []
    for number, line in lines:
        keyword, rest = [*line.split(maxsplit=1), ""][:2]
        match keyword.lower():
            case "@relation":
                relation = unquote(rest)
            case "@attribute" if declaration := _ATTRIBUTE.fullmatch(rest):
                attributes.append(_attribute(unquote(declaration[1]), declaration[2], number))
                check_size(0, len(attributes))
            case "@outputs" | "@output":
                outputs = [unquote(name) for name in split_values(rest)]
            case "@inputs" | "@input" | "#@inputs" | "#@outputs":
                pass
            case "@data" if attributes:
                return Header(relation, attributes, outputs, number)
            case _:
                raise InputError(f"line {number} should declare an @attribute or open the @data: {line[:60]!r}")
    raise InputError("the ARFF header does not end in a line @data")


def _attribute(name: str, declaration: str, number: int) -> Attribute:
    if declaration.startswith("{") and declaration.endswith("}"):
        return Attribute(name, "nominal", _declared_values(declaration[1:-1]))

    type_name, rest = re.split(r"(?=[\s\[%]|$)", declaration, maxsplit=1)
    match type_name.lower():
        case "numeric" | "real" | "integer":
            return Attribute(name, "numeric")
        case "string" | "key":
            return Attribute(name, "string")
        case "date":
            return Attribute(name, "date", (unquote(rest),))
        case "hierarchical" if rest:
            return Attribute(name, "hierarchical", _declared_values(rest))
    raise InputError(f"line {number} gives {name!r} the type {declaration[:40]!r}, which cannot be read")


def _declared_values(values: str) -> tuple[str, ...]:
    """The distinct values of a declaration, in their order."""
    tokens = split_values(values)
    if len(tokens) < 2:
        tokens = split_words(values)
    return tuple(dict.fromkeys(unquote(token) for token in tokens if token.strip()))
