"""The formats of the time series archives, with a case a line: `.ts`, and UCR's `.tsv`."""

import io
import re
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.core.types.series import SERIES, as_column, steps_of
from fewlabel.data.formats.folder import LABEL
from fewlabel.data.limits import check_cells

CASE = "case"

_OPENING = re.compile(r"(?:\s*+[#%][^\r\n]*+)*+\s*+@(problemname|timestamps|univariate|classlabel)\b", re.IGNORECASE)
_UCR_OPENING = re.compile(r"[\r\n]*+(?:-?\d+(?:\.0*)?|\?|NaN)?(?:\t(?:NaN|[-+.\deE]*+)){3,}+ *+[\r\n]")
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
    lines, tags = _lines(text), {}
    for _, line in lines:
        tag, *words = line.casefold().split()
        if tag == "@data":
            break
        tags[tag] = words
    else:
        raise InputError("it has no line @data")
    is_true = {tag for tag, words in tags.items() if words[:1] == ["true"]}
    has_label, classes = bool(is_true & {"@classlabel", "@targetlabel"}), tags.get("@classlabel", [])[1:]

    def parse(line: str) -> tuple[str, np.ndarray]:
        values, _, label = line.rpartition(":") if has_label else (line, "", "")
        if not values or (classes and label.strip().casefold() not in (*classes, "?", "")):
            raise ValueError(f"it must end in a colon and a declared label or ?, not in {label.strip()[-20:]!r}")
        return label, _stamped_case(values) if "@timestamps" in is_true else _case(values)

    return _cases(lines, parse)


def is_ucr(name: str, text: str) -> bool:
    """Whether a file is named as those of the UCR archive are, and opens with a label and numbers."""
    return name.endswith(("_TRAIN.tsv", "_TEST.tsv")) and bool(_UCR_OPENING.match(text))


def read_ucr(text: str) -> pd.DataFrame:
    """As `read_ts`, from lines of a label and then values, between tabs."""

    def parse(line: str) -> tuple[str, np.ndarray]:
        label, *values = line.split("\t")
        if not values:
            raise ValueError("it has no values after its label")
        return label, _numbers(values)[None]

    return _cases(_lines(text), parse)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    check_cells(sum(map(text.count, ",:\t\n")))
    lines = enumerate(io.StringIO(text, newline=None), start=1)
    return ((number, line.rstrip()) for number, line in lines if line.strip()[:1] not in ("", "#", "%"))


def _cases(lines: Iterator[tuple[int, str]], parse: Callable[[str], tuple[str, np.ndarray]]) -> pd.DataFrame:
    labels, cases, n_values = {}, [], 0
    for number, line in lines:
        try:
            labels[number], case = parse(line)
            cases.append(case)
            if len(case) != len(cases[0]):
                raise ValueError(f"it has {len(case)} channels, and the first case has {len(cases[0])}")
            if np.isinf(case).any():
                raise ValueError("it holds an infinite value")
        except ValueError as error:
            raise InputError(f"line {number}: {str(error).splitlines()[0][:200]}") from None
        check_cells(n_values := n_values + case.size)
    texts = pd.Series(labels, dtype="str").str.strip().replace("?", "")
    return pd.DataFrame({CASE: np.arange(1, len(cases) + 1), LABEL: texts, SERIES: as_column(cases).to_numpy()})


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
