"""Text, and tables written as text with a separator between the cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fewlabel.core.errors import InputError
from fewlabel.data.limits import check_cells
from fewlabel.data.tables.grid import Grid

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SEPARATORS = "\t;|,"  # at a tie the comma loses, as it may be a decimal mark
_SAMPLE = 200  # lines that choose the separator


class Decoded(NamedTuple):
    """A file's `text`, and whether it was UTF-8 without a byte-order mark."""

    text: str
    is_plain_utf8: bool


def decode(data: bytes, encoding: str | None = None) -> Decoded:
    """Text from UTF-8, Windows-1252, UTF-16 with a byte-order mark, or the `encoding` given."""
    from charset_normalizer import from_bytes

    # With no sample to guess a language from, which tables mislead, the library takes the first encoding that fits.
    allowed = [encoding] if encoding else _ENCODINGS
    match = from_bytes(data, steps=1, chunk_size=0, cp_isolation=allowed, preemptive_behaviour=False).best()
    if match is None:
        tried = encoding or "UTF-8, Windows-1252 or UTF-16 with a byte-order mark"
        raise InputError(f"it is neither a format that can be read nor text in {tried}; name its `encoding`")
    return Decoded(str(match), match.encoding == "utf_8" and not match.bom)


def split_text(text: str, separator: str | None = None) -> Grid:
    """Cut text into cells. A space as the separator stands for any run of spaces and tabs.

    >>> split_text("a;b\\n1,5;2\\n").columns[0].to_pylist()
    ['a', '1,5']
    """
    if text.count("\0", 0, 4000) > 2 + min(len(text), 4000) // 5:
        raise InputError("it is full of zero bytes, as no table of text is; if it is one, name its `encoding`")
    if declared := re.match(r'"?sep=(.)"?(?=[\r\n])', text):
        separator, text = separator or declared[1], text[declared.end() :]
    separator = separator or _choose_separator(text)
    if separator in '"\r\n':
        raise InputError(f"{separator!r} cannot be the separator")
    check_cells(count_line_ends(text))
    check_cells(_count_words(text) if separator == " " else text.count(separator))
    if separator == " " or '"' in text:
        return Grid.from_rows(_rows(text, separator), separator)
    # Without quotes every separator counts, and no cell has to become a Python string.
    whole = pa.array([text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n")], pa.large_string())
    rows = pc.split_pattern(pc.split_pattern(whole, "\n").flatten(), separator)
    return Grid.from_cells(rows.flatten(), pc.list_value_length(rows).to_numpy(), separator)


def count_line_ends(text: str) -> int:
    """Windows' pair of signs counts once."""
    return text.count("\n") + text.count("\r") - text.count("\r\n")


def _count_words(text: str) -> int:
    is_blank = np.frombuffer(f" {text}".encode(), np.uint8) <= ord(" ")
    return int(np.count_nonzero(is_blank[:-1] > is_blank[1:]))


def _rows(text: str, separator: str, strict: bool = True) -> Iterator[list[str]]:
    lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline="")
    if separator == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    # Spaces that open a cell stay, unless they would hide a quote.
    padded = separator == " " or re.search(f'{re.escape(separator)} +"(?![{re.escape(separator)}\\r\\n])', text)
    n_rows = 0
    try:
        for row in csv.reader(lines, delimiter=separator, skipinitialspace=bool(padded), strict=strict):
            n_rows += 1
            yield row
    except csv.Error as error:
        if strict:
            raise InputError(
                f"row {n_rows + 1} has a quotation mark that is not closed where its cell ends, or a cell of over "
                f"{csv.field_size_limit():,} characters ({error})"
            ) from None


def _choose_separator(text: str) -> str:
    """The separator that gives the most rows one width."""
    sample = "\n".join(re.split(r"\r\n|[\r\n]", text[:2_000_000], maxsplit=_SAMPLE)[:_SAMPLE])

    def agreement(separator: str) -> float:
        widths = [len(row) for row in _rows(sample, separator, strict=False) if any(map(str.strip, row))]
        return max(Counter(width for width in widths if width > 1).values(), default=0) / max(len(widths), 1)

    scores = {separator: agreement(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    return " " if scores[best] < 0.25 and agreement(" ") > 0.75 else best
