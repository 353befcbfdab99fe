"""JSON Lines, and JSON files that hold a table."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.data.files import as_input_error
from fewlabel.data.formats.records import records_to_frame
from fewlabel.data.limits import check_cells

Record: TypeAlias = dict[str, Any]

_LINES_SUFFIXES = (".jsonl", ".ndjson")
_LABEL_NAMES = {"label", "labels", "target", "class"}
_OPENING = re.compile(r'\s*+(\[\s*+)?\{\s*+["}]')
_SPACE = re.compile(r"\s*")
# An escaped backslash, the two halves of a surrogate pair, or one half alone, which is captured.
_SURROGATE = re.compile(r"\\(?:\\|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(u[dD][89a-fA-F]\w\w))")
_REMEDY = 'save a list of records, such as [{"text": "...", "label": "..."}], or one record a line'


def is_json(text: str, suffix: str) -> bool:
    """Whether the text opens with a record or a list of records, or the file's name promises JSON."""
    return suffix in (".json", *_LINES_SUFFIXES) or bool(_OPENING.match(text))


def read_json(text: str, suffix: str = "") -> pd.DataFrame:
    """A row for each record. A nested record gives the columns `outer.inner`, and a list stays a list.

    >>> read_json('{"id": 7, "meta": {"year": 1999}, "tags": ["a"]}\\n{"id": 8}').loc[1].to_dict()
    {'id': 7, 'meta.year': 1999, 'tags': ['a']}
    """
    check_cells(max(text.count(","), text.count("{")))
    with as_input_error("the JSON cannot be read"):
        values = list(_values(_without_half_characters(text)))
        is_one_record = suffix in _LINES_SUFFIXES and values and isinstance(values[0], dict)
        records = _records_of(values[0]) if len(values) == 1 and not is_one_record else values
        frame = records_to_frame([_flat_record(record, number) for number, record in enumerate(records, start=1)])

    # A record that is null where others are nested has no column of its own.
    parents = {name[:at] for name in frame for at, sign in enumerate(name) if sign == "."}
    frame = frame.drop(columns=[name for name in parents.intersection(frame) if frame[name].isna().all()])

    # Annotation tools write an empty list into every record for what was never used, such as comments.
    for name in frame.select_dtypes(include=object, exclude="str"):
        if all(cell == [] for cell in frame[name].dropna()):
            frame[name] = pd.Series(index=frame.index, dtype="str")
    return frame


def label_field(names: Iterable[str]) -> list[str]:
    """The field that is named like a label, as a list. It is empty unless exactly one field is."""
    found = [name for name in names if name.casefold() in _LABEL_NAMES]
    return found if len(found) == 1 else []


def _without_half_characters(text: str) -> str:
    """Replace each lone surrogate escape, as a text cut inside an emoji has, by the replacement character."""
    if "\\ud" not in text and "\\uD" not in text:
        return text
    return _SURROGATE.sub(lambda match: "\ufffd" if match[1] else match[0], text)


def _values(text: str) -> Iterator[object]:
    """The JSON values that follow each other, on a line each or not."""
    # Programs that write JSON by hand leave tabs and line ends in their strings unescaped.
    decoder = json.JSONDecoder(strict=False)
    position = _after_space(text, 0)
    while position < len(text):
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            found = text[error.pos : error.pos + 20].partition("\n")[0]
            raise InputError(
                f"the JSON is damaged or cut off at line {error.lineno}, character {error.colno}, which reads "
                f"{found!r} ({error.msg.removesuffix(' at')})",
                "JSON allows no comment, no text around it, and no comma before a closing bracket",
            ) from None
        yield value
        position = _after_space(text, position)


def _after_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _records_of(document: object) -> list[Any]:
    """The records of a file that is one JSON value: a list of them, or one of the layouts that pandas writes."""
    if isinstance(document, list):
        return document
    if not isinstance(document, dict):
        raise InputError(f"the JSON holds a single value; {_REMEDY}")

    if {"columns", "data"} <= document.keys() <= {"columns", "data", "index"}:
        names = [str(name) for name in document["columns"]]
        return [dict(zip(names, row, strict=True)) for row in document["data"]]
    if _are_columns(document):
        return [dict(zip(document, row, strict=True)) for row in zip(*document.values(), strict=True)]
    if document and all(isinstance(member, dict) for member in document.values()):
        return _numbered_records(document)

    tables = [name for name, member in document.items() if _is_list_of_records(member)]
    if len(tables) > 1:
        raise InputError(f"the JSON holds several tables ({', '.join(tables[:10])}); save one as a file of its own")
    return document[tables[0]] if tables else [document]


def _is_list_of_records(member: object) -> bool:
    return isinstance(member, list) and bool(member) and isinstance(member[0], dict)


def _are_columns(document: Record) -> bool:
    """Whether each member is a list of cells, and all are equally long."""
    if not all(isinstance(member, list) and not _is_list_of_records(member) for member in document.values()):
        return False
    lengths = {len(member) for member in document.values()}
    if len(lengths) > 1:
        raise InputError(f"the JSON holds lists of different lengths, which are no columns; {_REMEDY}")
    return bool(lengths)


def _numbered_records(document: dict[str, Record]) -> list[Record]:
    """Records from a mapping of mappings. The level whose keys are whole numbers holds the rows."""
    inner_keys = dict.fromkeys(key for member in document.values() for key in member)
    is_outer_numbered = all(map(str.isdigit, document))
    is_inner_numbered = all(map(str.isdigit, inner_keys))
    if is_outer_numbered == is_inner_numbered:
        raise InputError(f"the JSON holds a mapping of mappings, and does not tell rows from columns; {_REMEDY}")
    if is_outer_numbered:
        return list(document.values())

    check_cells(len(inner_keys) * len(document))
    return [{name: column.get(row) for name, column in document.items()} for row in inner_keys]


def _flat_record(record: object, number: int) -> Record:
    """Flatten nested fields into names like `outer.inner`. A clash of names, or a bare value, is refused."""
    if not isinstance(record, dict):
        raise InputError(f"record {number} has no named fields ({json.dumps(record)[:40]}); {_REMEDY}")
    if dict not in map(type, record.values()):
        return record

    fields = list(_fields(record, ""))
    flat = dict(fields)
    if len(flat) < len(fields):
        raise InputError(f"record {number} has a field whose name, with its dot, is that of a nested one; rename it")
    return flat


def _fields(record: Record, prefix: str) -> Iterator[tuple[str, object]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
