"""The `.ts` format of the time series archives."""

import io
import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.core.types.series import SERIES, as_column, steps_of
from fewlabel.data.formats.folder import LABEL
from fewlabel.data.limits import check_cells

CASE = "case"

_OPENING = re.compile(r"(?:\s*+[#%][^\r\n]*+)*+\s*+@(problemname|timestamps|univariate|classlabel)\b", re.IGNORECASE)
_STAMPED = re.compile(r"\(([^(),]*),([^(),]*)\)")


def is_ts(text: str) -> bool:
    """Whether the text opens, after any comments, with a tag of this format."""
    return bool(_OPENING.match(text))


def read_ts(text: str) -> pd.DataFrame:
    """The `case` from 1, its `label` as text, and its `series`, indexed by line. `?` is a missing value or label.

    A line holds channels parted by colons, and then the label.

    >>> read_ts("@problemName waves\\n@classLabel true a b\\n@data\\n1,2:3,?:a\\n")["series"][4].tolist()
    [[1.0, 2.0], [3.0, nan]]
    """
    check_cells(sum(map(text.count, ",:\n")))
    numbered = enumerate(map(str.strip, io.StringIO(text, newline=None)), start=1)
    lines = ((number, line) for number, line in numbered if line and line[0] not in "#%")
    tags, labels, cases, n_values = _header(lines), {}, [], 0
    for number, line in lines:
        try:
            labels[number], case = _labeled_case(line, tags)
            cases.append(case)
            if len(case) != len(cases[0]):
                raise ValueError(f"it has {len(case)} channels, and the first case has {len(cases[0])}")
            if np.isinf(case).any():
                raise ValueError("it holds an infinite value")
        except ValueError as error:
            raise InputError(f"line {number}: {str(error).splitlines()[0][:200]}") from None
        check_cells(n_values := n_values + case.size)
    texts = pd.Series(labels, dtype="str").replace("?", "")
    return pd.DataFrame({CASE: np.arange(1, len(cases) + 1), LABEL: texts, SERIES: as_column(cases).to_numpy()})


def _header(lines: Iterator[tuple[int, str]]) -> dict[str, list[str]]:
    """The tags that are true, each with the words that follow."""
    tags: dict[str, list[str]] = {}
    for _, line in lines:
        tag, *words = line.casefold().split()
        if tag == "@data":
            return tags
        if words[:1] == ["true"]:
            tags[tag] = words[1:]
    raise InputError("it has no line @data")


def _labeled_case(line: str, tags: dict[str, list[str]]) -> tuple[str, np.ndarray]:
    values, _, label = line.rpartition(":") if {"@classlabel", "@targetlabel"} & tags.keys() else (line, "", "")
    label, classes = label.strip(), tags.get("@classlabel")
    if not values or (classes and label.casefold() not in (*classes, "?", "")):
        raise ValueError(f"it must end in a colon and a declared label or ?, not in {label[-20:]!r}")
    return label, _stamped_case(values) if "@timestamps" in tags else _case(values)


def _numbers(texts: list[str]) -> np.ndarray:
    return np.array([text if text.strip() not in ("?", "") else "nan" for text in texts], float)


def _case(values: str) -> np.ndarray:
    channels = [_numbers(channel.split(",")) for channel in values.split(":")]
    check_cells(len(channels) * max(map(len, channels)))
    case = np.full((len(channels), max(map(len, channels))), np.nan)
    for row, channel in zip(case, channels, strict=True):
        row[: len(channel)] = channel
    return case


def _stamped_case(values: str) -> np.ndarray:
    """Channels of (time,value) pairs, where a time is a whole number or a date."""
    channels = []
    for channel in re.split(r"(?<![^\s):]):", values):
        times, numbers = np.array(_STAMPED.findall(channel), str).reshape(-1, 2).T
        are_steps = all(time.strip().isdigit() for time in times)
        index = times.astype(np.int64) if are_steps else pd.to_datetime(times, format="ISO8601").as_unit("us").asi8
        channels.append(pd.Series(_numbers(numbers.tolist()), index))
    table = pd.concat(channels, axis=1).sort_index()
    if table.empty or table.index.has_duplicates:
        raise ValueError("it must hold (time,value) pairs, with each time once in a channel")
    steps = np.cumsum([0, *steps_of(np.diff(table.index))])
    return table.set_axis(steps).reindex(range(steps[-1] + 1)).to_numpy().T
