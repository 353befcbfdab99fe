"""ARFF, dense or sparse, with the additions of KEEL, MEKA and CLUS."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fewlabel.columns.values import days_of
from fewlabel.core.errors import InputError
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.data.formats.arff_header import Attribute, read_header
from fewlabel.data.formats.arff_syntax import (
    Line,
    read_lines,
    split_values,
    split_words,
    unquote,
    without_touching_comment,
)
from fewlabel.data.formats.text import count_line_ends
from fewlabel.data.limits import check_cells, check_paths, check_size
from fewlabel.data.tables.grid import Grid

# A column of numbers or of days, or one of categories.
Values: TypeAlias = np.ndarray | pd.Categorical

_MEKA_OPTION = re.compile(r":.*?(?<!\w)-C +(-?\d+)")
_MISSING = pa.array(["?", "<null>", ""], pa.large_string())
# The letters of Java's date patterns. A run of one letter is looked up whole, up to four, and then by its letter.
_DATE_FIELDS = dict(zip("yMdDHhmsSaEzZX", "YmdjHIMSfpaZzz", strict=True))
_DATE_FIELDS |= {"yy": "y", "MMM": "b", "MMMM": "B", "EEEE": "A"}


@dataclass(frozen=True)
class Arff:
    """A file's typed columns, indexed by line number, and what its header says of the targets."""

    frame: pd.DataFrame
    relation: str
    outputs: list[str]
    hierarchies: dict[str, Hierarchy]

    def declared_targets(self) -> list[str]:
        """The hierarchical attribute, KEEL's outputs, or MEKA's labels: the first n for `-C n`, the last for -n."""
        if self.hierarchies:
            return list(self.hierarchies)[-1:]
        option = _MEKA_OPTION.search(self.relation[:2000])
        if self.outputs or not option or not int(option[1]):
            return self.outputs

        if re.search(r"attribute\.(Reorder|Remove)", self.relation[option.end() :]):
            raise InputError(
                f"the relation says -C {option[1]}, but a filter has moved the attributes since; name the `targets`, "
                "or put Mulan's XML list of labels beside the file"
            )
        n_labels = int(option[1])
        names = list(self.frame.columns)
        return names[:n_labels] if n_labels > 0 else names[n_labels:]


def is_arff(text: str) -> bool:
    """Whether the first line that is not a comment opens an ARFF header."""
    return re.match(r"(?:\s*+%[^\r\n]*+)*+\s*+@(relation|attribute)\s", text, re.IGNORECASE) is not None


def read_arff(text: str) -> Arff:
    """Parse a file. Nominal attributes become categories, in the order declared.

    >>> read_arff("@relation r\\n@attribute x real\\n@attribute c {b,a}\\n@data\\n1.5,a\\n{0 ?}").frame.to_dict("list")
    {'x': [1.5, nan], 'c': ['a', 'b']}
    """
    n_lines = count_line_ends(text)
    if not text.endswith(("\n", "\r")):
        n_lines += 1
    check_cells(max(n_lines, text.count(",")))

    lines = read_lines(text)
    header = read_header(lines)
    attributes = header.attributes
    check_size(n_lines - header.last_line, len(attributes))

    # Other programs than Weka leave the sign in a value such as 50% without quotes.
    has_percent = any(attribute.type == "string" or "%" in "".join(attribute.detail) for attribute in attributes)
    rows = [(number, line if has_percent else without_touching_comment(line)) for number, line in lines]
    if not rows:
        raise InputError("it has a header but no rows")

    read_columns = _sparse_columns if any(line[0] == "{" for _, line in rows) else _dense_columns
    columns = dict(enumerate(read_columns(rows, attributes)))
    frame = pd.DataFrame(columns, index=[number for number, _ in rows])
    hierarchies = {
        attribute.name: _hierarchy(attribute.detail, frame[at].cat.categories)
        for at, attribute in enumerate(attributes)
        if attribute.type == "hierarchical"
    }
    frame.columns = [attribute.name for attribute in attributes]
    return Arff(frame, header.relation, header.outputs, hierarchies)


def _dense_values(row: Line, width: int) -> list[str]:
    """Split a dense row into its `width` values, at commas or else at spaces. Another count is refused."""
    number, line = row
    tokens = split_values(line.removesuffix(",") if line.count(",") >= width else line)
    if len(tokens) < width:
        tokens = split_words(line)
    if len(tokens) != width:
        weighted = ", and row weights are not read" if line.endswith("}") else ""
        raise InputError(f"line {number} has {len(tokens)} values for {width} attributes{weighted}")
    return tokens


def _dense_columns(rows: list[Line], attributes: list[Attribute]) -> Iterator[Values]:
    grid = Grid.from_rows(_dense_values(row, len(attributes)) for row in rows)
    numbers = np.array([number for number, _ in rows])
    for attribute, tokens in zip(attributes, grid.columns, strict=True):
        yield _decode(attribute, tokens.combine_chunks(), numbers)


def _sparse_values(row: Line, width: int) -> dict[int, str]:
    """Map each attribute's index to its text in a row `{index value, ...}`. A dense row is accepted too."""
    number, line = row
    if line[0] != "{":
        return dict(enumerate(_dense_values(row, width)))

    pairs = [entry.split(maxsplit=1) for entry in split_values(line[1:-1]) if entry.strip()]
    try:
        values = {int(index): value for index, value in pairs}
    except ValueError:
        values = {}
    if line[-1] != "}" or len(values) < len(pairs) or not all(0 <= index < width for index in values):
        raise InputError(f"line {number} is not a row {{index value, ...}} with distinct indices from 0 to {width - 1}")
    return values


def _sparse_columns(rows: list[Line], attributes: list[Attribute]) -> Iterator[Values]:
    """The columns of sparse rows. A value that a row leaves out is 0, or the first value of a nominal attribute."""
    given: list[dict[int, str]] = [{} for _ in attributes]
    for position, row in enumerate(rows):
        for index, token in _sparse_values(row, len(attributes)).items():
            given[index][position] = token

    numbers = np.array([number for number, _ in rows])
    for attribute, tokens in zip(attributes, given, strict=True):
        positions = np.fromiter(tokens, int)
        stated = _decode(attribute, pa.array(list(tokens.values()), pa.large_string()), numbers[positions])
        if isinstance(stated, pd.Categorical):
            codes = np.full(len(rows), 0 if attribute.type == "nominal" and attribute.detail else -1)
            codes[positions] = stated.codes
            yield pd.Categorical.from_codes(codes, dtype=stated.dtype)
        else:
            column = np.zeros(len(rows))
            column[positions] = stated
            yield column


def _decode(attribute: Attribute, tokens: pa.Array, line_numbers: np.ndarray) -> Values:
    """Parse an attribute's texts as numbers, days or categories. A value that its type does not allow is refused."""
    tokens = pc.utf8_trim_whitespace(tokens)
    encoded = pc.if_else(pc.is_in(tokens, _MISSING), None, tokens).dictionary_encode()
    codes = encoded.indices.fill_null(-1).to_numpy()

    if attribute.type in ("numeric", "date"):
        decoded = _numbers(encoded.dictionary) if attribute.type == "numeric" else _days(encoded.dictionary, attribute)
        is_wrong = ~np.isfinite(decoded)
        is_wrong[is_wrong] = [text.lower() != "nan" for text in encoded.dictionary.filter(is_wrong).to_pylist()]
        column = np.append(decoded, np.nan)[codes]
    else:
        texts = [unquote(token) for token in encoded.dictionary.to_pylist()]
        categories = attribute.detail if attribute.type == "nominal" else sorted(set(texts))
        position = {category: at for at, category in enumerate(categories)}
        places = np.array([*(position.get(text, -1) for text in texts), -1])
        is_wrong = places[:-1] < 0
        column = pd.Categorical.from_codes(places[codes], pd.Index(categories, dtype="str"))

    if is_wrong.any():
        code = int(is_wrong.argmax())
        number = line_numbers[(codes == code).argmax()]
        token = encoded.dictionary[code].as_py()
        expected = {"numeric": "a finite number", "date": "a date of its pattern"}.get(attribute.type, "declared")
        raise InputError(f"line {number} gives {attribute.name!r} the value {token[:60]!r}, which is not {expected}")
    return column


def _numbers(tokens: pa.Array) -> np.ndarray:
    tokens = pc.utf8_trim(tokens, "'\"")
    valid = pc.match_substring_regex(tokens, r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$")
    return pc.if_else(valid, tokens, None).cast(pa.float64()).to_numpy(zero_copy_only=False)


def _days(tokens: pa.Array, attribute: Attribute) -> np.ndarray:
    """Days since 1970, by the attribute's pattern."""
    texts = pd.Series([unquote(token) for token in tokens.to_pylist()], dtype="str")
    try:
        pattern = re.sub(r"'[^']*'|([A-Za-z])\1*", _strptime_directive, attribute.detail[0])
        return days_of(pd.to_datetime(texts, format=pattern or "ISO8601", errors="coerce", utc=True))
    except (KeyError, ValueError, re.error):
        raise InputError(f"the date pattern {attribute.detail[0]!r} of {attribute.name!r} cannot be read") from None


def _strptime_directive(match: re.Match[str]) -> str:
    """Python's form of a piece of Java's date pattern: a run of one letter, or a quoted text."""
    if match[1]:
        return "%" + _DATE_FIELDS.get(match[0][:4], _DATE_FIELDS[match[1]])
    return match[0][1:-1] or "'"


def _hierarchy(entries: tuple[str, ...], cells: pd.Index) -> Hierarchy:
    """Build a hierarchy from declared entries: a tree's paths, or parent/child edges if no cell holds a path."""
    edges = [(parent, child) for parent, _, child in (entry.partition("/") for entry in entries)]
    if any(not child or "/" in child for _, child in edges) or any("/" in cell for cell in cells):
        check_paths(entries)
        return Hierarchy.from_paths(entries)

    parents = dict(Hierarchy.from_edges(edges).parents)
    parents.pop("root", None)
    return Hierarchy({name: [parent for parent in above if parent != "root"] for name, above in parents.items()})
