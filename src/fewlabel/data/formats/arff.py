"""ARFF, dense or sparse, with the additions of KEEL, MEKA and CLUS."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fewlabel.columns.values import days_of
from fewlabel.core.errors import InputError
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.data.formats.text import count_line_ends
from fewlabel.data.limits import check_cells, check_paths, check_size
from fewlabel.data.tables.grid import Grid

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_VALUE = re.compile(rf"(?:^|,)\s*+((?:\d++\s++)?(?:{_QUOTED})(?=\s*+(?:,|$))|[^,]*)")
_WORD = re.compile(rf"{_QUOTED}|[^\s,]+")  # Weka also takes spaces and tabs between values.
_COMMENT = re.compile(rf"(?<![^\s,{{])(?:{_QUOTED})|(?<=[\s}}])(%)")
_TOUCHING_COMMENT = re.compile(rf"{_QUOTED}|(%)")
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]+)\s*(.*)")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_MISSING = pa.array(["?", "<null>", ""], pa.large_string())
# The letters of Java's date patterns. A run of one letter is looked up whole, up to four, and then by its letter.
_DATE_FIELDS = dict(zip("yMdDHhmsSaEzZX", "YmdjHIMSfpaZzz", strict=True))
_DATE_FIELDS |= {"yy": "y", "MMM": "b", "MMMM": "B", "EEEE": "A"}

Line = tuple[int, str]


@dataclass(frozen=True)
class Attribute:
    """A column's declaration. `detail` holds the values of a nominal or hierarchical one, or a date's pattern."""

    name: str
    kind: str
    detail: tuple[str, ...] = ()


@dataclass(frozen=True)
class Arff:
    """A file's typed columns, indexed by line number, and what its header says of the targets."""

    frame: pd.DataFrame
    relation: str
    outputs: list[str]
    hierarchies: dict[str, Hierarchy]

    def declared_targets(self) -> list[str]:
        """The hierarchical attribute, KEEL's outputs, or MEKA's labels: the first n for `-C n`, the last for -n."""
        option = re.search(r":.*?(?<!\w)-C +(-?\d+)", self.relation[:2000])
        if self.hierarchies or self.outputs or not option or not int(option[1]):
            return list(self.hierarchies)[-1:] or self.outputs
        if re.search(r"attribute\.(Reorder|Remove)", self.relation[option.end() :]):
            raise InputError(
                f"the relation says -C {option[1]}, but a filter has moved the attributes since; name the `targets`, "
                "or put Mulan's XML list of labels beside the file"
            )
        n_labels, names = int(option[1]), list(self.frame.columns)
        return names[:n_labels] if n_labels > 0 else names[n_labels:]


def is_arff(text: str) -> bool:
    """Whether the first line that is no comment opens an ARFF header."""
    return re.match(r"(?:\s*+%[^\r\n]*+)*+\s*+@(relation|attribute)\s", text, re.IGNORECASE) is not None


def read_arff(text: str) -> Arff:
    """Parse a file. Nominal attributes become categories, in the order declared.

    >>> read_arff("@relation r\\n@attribute x real\\n@attribute c {b,a}\\n@data\\n1.5,a\\n{0 ?}").frame.to_dict("list")
    {'x': [1.5, nan], 'c': ['a', 'b']}
    """
    n_lines = count_line_ends(text) + (not text.endswith(("\n", "\r")))
    check_cells(max(n_lines, text.count(",")))
    lines = _lines(text)
    relation, attributes, outputs, n_header_lines = _read_header(lines)
    check_size(n_lines - n_header_lines, len(attributes))
    # Other programs than Weka leave the sign in a value such as 50% without quotes.
    has_percent = any(each.kind == "string" or "%" in "".join(each.detail) for each in attributes)
    rows = [(number, line if has_percent else _before(_TOUCHING_COMMENT, line)) for number, line in lines]
    if not rows:
        raise InputError("it has a header but no rows")
    read_columns = _sparse_columns if any(line[0] == "{" for _, line in rows) else _dense_columns
    columns = dict(enumerate(read_columns(rows, attributes)))
    frame = pd.DataFrame(columns, index=[number for number, _ in rows]).set_axis([a.name for a in attributes], axis=1)
    hierarchies = {
        attribute.name: _hierarchy(attribute.detail, columns[at].categories)
        for at, attribute in enumerate(attributes)
        if attribute.kind == "hierarchical"
    }
    return Arff(frame, relation, outputs, hierarchies)


def _lines(text: str) -> Iterator[Line]:
    for number, raw in enumerate(re.finditer(r"([^\r\n]*+)(?:\r\n?|\n|$)", text), 1):
        line = raw[1].strip()
        if line and line[0] != "%":
            yield number, _before(_COMMENT, line)


def _before(comment: re.Pattern[str], line: str) -> str:
    starts = (match.start() for match in comment.finditer(line) if match[1]) if "%" in line else iter(())
    return line[: next(starts, None)].rstrip()


def _split(line: str) -> list[str]:
    """The values between commas, with their quotes."""
    if "'" in line or '"' in line:
        return _VALUE.findall(line)
    return line.split(",")


def _unquote(token: str) -> str:
    token = token.strip()
    if len(token) > 1 and token[0] == token[-1] and token[0] in "'\"":
        return re.sub(r"\\(?:u([\da-fA-F]{4})|([0-3]?[0-7]{1,2})|(.))", _unescaped, token[1:-1])
    return token


def _unescaped(match: re.Match[str]) -> str:
    unicode, octal, sign = match.groups()
    code = int(unicode, 16) if unicode else int(octal or "0", 8)
    return _ESCAPES.get(sign, sign) if sign else "\ufffd" if 0xD800 <= code < 0xE000 else chr(code)


def _read_header(lines: Iterator[Line]) -> tuple[str, list[Attribute], list[str], int]:
    """The relation's name, the attributes, KEEL's outputs, and the number of the header's last line."""
    relation, attributes, outputs = "", [], []
    for number, line in lines:
        keyword, rest = [*line.split(maxsplit=1), ""][:2]
        match keyword.lower():
            case "@relation":
                relation = _unquote(rest)
            case "@attribute" if declaration := _ATTRIBUTE.fullmatch(rest):
                attributes.append(_attribute(_unquote(declaration[1]), declaration[2], number))
                check_size(0, len(attributes))
            case "@outputs" | "@output":
                outputs = [_unquote(name) for name in _split(rest)]
            case "@inputs" | "@input" | "#@inputs" | "#@outputs":
                pass
            case "@data" if attributes:
                return relation, attributes, outputs, number
            case _:
                raise InputError(f"line {number} should declare an @attribute or open the @data: {line[:60]!r}")
    raise InputError("the ARFF header does not end in a line @data")


def _attribute(name: str, declaration: str, number: int) -> Attribute:
    if declaration.startswith("{") and declaration.endswith("}"):
        return Attribute(name, "nominal", _listed(declaration[1:-1]))
    kind, rest = re.split(r"(?=[\s\[%]|$)", declaration, maxsplit=1)
    match kind.lower():
        case "numeric" | "real" | "integer":
            return Attribute(name, "numeric")
        case "string" | "key":
            return Attribute(name, "string")
        case "date":
            return Attribute(name, "date", (_unquote(rest),))
        case "hierarchical" if rest:
            return Attribute(name, "hierarchical", _listed(rest))
    raise InputError(f"line {number} gives {name!r} the type {declaration[:40]!r}, which cannot be read")


def _listed(values: str) -> tuple[str, ...]:
    tokens = _split(values) if len(_split(values)) > 1 else _WORD.findall(values)
    return tuple(dict.fromkeys(_unquote(token) for token in tokens if token.strip()))


def _dense_values(row: Line, width: int) -> list[str]:
    number, line = row
    tokens = _split(line.removesuffix(",") if line.count(",") >= width else line)
    if len(tokens) < width:
        tokens = _WORD.findall(line)
    if len(tokens) != width:
        weighted = ", and row weights are not read" if line.endswith("}") else ""
        raise InputError(f"line {number} has {len(tokens)} values for {width} attributes{weighted}")
    return tokens


def _dense_columns(rows: list[Line], attributes: list[Attribute]) -> Iterator[Any]:
    grid = Grid.from_rows(_dense_values(row, len(attributes)) for row in rows)
    numbers = np.array([number for number, _ in rows])
    for attribute, tokens in zip(attributes, grid.columns, strict=True):
        yield _decode(attribute, tokens.combine_chunks(), numbers)


def _sparse_values(row: Line, width: int) -> dict[int, str]:
    number, line = row
    if line[0] != "{":
        return dict(enumerate(_dense_values(row, width)))
    pairs = [entry.split(maxsplit=1) for entry in _split(line[1:-1]) if entry.strip()]
    try:
        values = {int(index): value for index, value in pairs}
    except ValueError:
        values = {}
    if line[-1] != "}" or len(values) < len(pairs) or not all(0 <= index < width for index in values):
        raise InputError(f"line {number} is not a row {{index value, ...}} with distinct indices from 0 to {width - 1}")
    return values


def _sparse_columns(rows: list[Line], attributes: list[Attribute]) -> Iterator[Any]:
    """A value that a row leaves out is 0, or the first value of a nominal attribute."""
    given: list[dict[int, str]] = [{} for _ in attributes]
    for position, row in enumerate(rows):
        for index, token in _sparse_values(row, len(attributes)).items():
            given[index][position] = token
    numbers = np.array([number for number, _ in rows])
    for attribute, tokens in zip(attributes, given, strict=True):
        positions = np.fromiter(tokens, int)
        stated = _decode(attribute, pa.array(list(tokens.values()), pa.large_string()), numbers[positions])
        if isinstance(stated, pd.Categorical):
            codes = np.full(len(rows), 0 if attribute.kind == "nominal" and attribute.detail else -1)
            codes[positions] = stated.codes
            yield pd.Categorical.from_codes(codes, dtype=stated.dtype)
        else:
            column = np.zeros(len(rows))
            column[positions] = stated
            yield column


def _decode(attribute: Attribute, tokens: pa.Array, numbers: np.ndarray) -> np.ndarray | pd.Categorical:
    tokens = pc.utf8_trim_whitespace(tokens)
    encoded = pc.if_else(pc.is_in(tokens, _MISSING), None, tokens).dictionary_encode()
    codes = encoded.indices.fill_null(-1).to_numpy()
    if attribute.kind in ("numeric", "date"):
        decoded = _numbers(encoded.dictionary) if attribute.kind == "numeric" else _days(encoded.dictionary, attribute)
        wrong, column = ~np.isfinite(decoded), np.append(decoded, np.nan)[codes]
        wrong[wrong] = [text.lower() != "nan" for text in encoded.dictionary.filter(wrong).to_pylist()]
    else:
        texts = [_unquote(token) for token in encoded.dictionary.to_pylist()]
        categories = attribute.detail if attribute.kind == "nominal" else sorted(set(texts))
        position = {category: at for at, category in enumerate(categories)}
        places = np.array([*(position.get(text, -1) for text in texts), -1])
        wrong, column = places[:-1] < 0, pd.Categorical.from_codes(places[codes], pd.Index(categories, dtype="str"))
    if wrong.any():
        expected = {"numeric": "a finite number", "date": "a date of its pattern"}.get(attribute.kind, "declared")
        number, token = numbers[(codes == wrong.argmax()).argmax()], encoded.dictionary[int(wrong.argmax())].as_py()
        raise InputError(f"line {number} gives {attribute.name!r} the value {token[:60]!r}, which is not {expected}")
    return column


def _numbers(tokens: pa.Array) -> np.ndarray:
    tokens = pc.utf8_trim(tokens, "'\"")
    valid = pc.match_substring_regex(tokens, r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$")
    return pc.if_else(valid, tokens, None).cast(pa.float64()).to_numpy(zero_copy_only=False)


def _days(tokens: pa.Array, attribute: Attribute) -> np.ndarray:
    def directive(match: re.Match[str]) -> str:
        return "%" + _DATE_FIELDS.get(match[0][:4], _DATE_FIELDS[match[1]]) if match[1] else match[0][1:-1] or "'"

    texts = pd.Series([_unquote(token) for token in tokens.to_pylist()], dtype="str")
    try:
        pattern = re.sub(r"'[^']*'|([A-Za-z])\1*", directive, attribute.detail[0])
        return days_of(pd.to_datetime(texts, format=pattern or "ISO8601", errors="coerce", utc=True))
    except (KeyError, ValueError, re.error):
        raise InputError(f"the date pattern {attribute.detail[0]!r} of {attribute.name!r} cannot be read") from None


def _hierarchy(entries: tuple[str, ...], cells: pd.Index) -> Hierarchy:
    """The header lists a tree's paths or a graph's parent/child edges. Rows name a graph's classes without a path."""
    edges = [(parent, child) for parent, _, child in (entry.partition("/") for entry in entries)]
    if any(not child or "/" in child for _, child in edges) or any("/" in cell for cell in cells):
        check_paths(entries)
        return Hierarchy.from_paths(entries)
    parents = Hierarchy.from_edges(edges).parents
    return Hierarchy({name: [p for p in above if p != "root"] for name, above in parents.items() if name != "root"})
