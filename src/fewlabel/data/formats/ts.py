"""The `.ts` format of the time series archives."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.core.types.series import SERIES, as_column
from fewlabel.data.formats.folder import LABEL
from fewlabel.data.formats.time_grid import StampedValues
from fewlabel.data.limits import check_cells

CASE = "case"

# The header's tags that are true, each with the words that follow.
Tags: TypeAlias = dict[str, list[str]]

_OPENING = re.compile(r"(?:\s*+[#%][^\r\n]*+)*+\s*+@(problemname|timestamps|univariate|classlabel)\b", re.IGNORECASE)
_STAMPED = re.compile(r"\(([^(),]*),([^(),]*)\)")
# A colon parts two channels, unless it stands inside a time of day.
_STAMPED_CHANNEL_END = re.compile(r"(?<![^\s):]):")
_NUMBER = re.compile(r"\s*-?\d+(\.\d*)?\s*")


@dataclass(frozen=True)
class _Case:
    """One series: its label, each channel's values and, with time stamps, their times (numbers or days since 1970)."""

    label: str
    values: list[np.ndarray]
    times: list[np.ndarray]
    has_dates: bool = False


def is_ts(text: str) -> bool:
    """Whether the text opens, after any comments, with a tag of this format."""
    return bool(_OPENING.match(text))


def read_ts(text: str, time_step: float | None = None) -> tuple[pd.DataFrame, float | None]:
    """Parse a file into a frame with the columns `case`, `label` and `series`, and the step of any time stamps.

    A line holds channels parted by colons, and then the label. `?` is a missing value or label.

    >>> read_ts("@problemName waves\\n@classLabel true a b\\n@data\\n1,2:3,?:a\\n")[0]["series"][4].tolist()
    [[1.0, 2.0], [3.0, nan]]
    """
    check_cells(sum(map(text.count, ",:\n")))
    numbered = enumerate(map(str.strip, io.StringIO(text, newline=None)), start=1)
    lines = ((number, line) for number, line in numbered if line and line[0] not in "#%")
    tags = _read_header(lines)

    cases: dict[int, _Case] = {}
    for number, line in lines:
        try:
            cases[number] = _read_case(line, tags)
            _check_case(cases[number], first=next(iter(cases.values())))
        except ValueError as error:
            raise InputError(f"line {number}: {str(error).splitlines()[0][:200]}") from None

    if cases and "@timestamps" in tags:
        stamped = _as_stamped(list(cases.values()))
        time_step = time_step or stamped.usual_pause()
        series = stamped.on_grid(time_step)
    else:
        check_cells(sum(len(case.values) * max(map(len, case.values)) for case in cases.values()))
        series = [_pad_channels(case.values) for case in cases.values()]

    labels = pd.Series({number: case.label for number, case in cases.items()}, dtype="str").replace("?", "")
    frame = pd.DataFrame({CASE: np.arange(1, len(cases) + 1), LABEL: labels, SERIES: as_column(series).to_numpy()})
    return frame, time_step


def _read_header(lines: Iterator[tuple[int, str]]) -> Tags:
    tags: Tags = {}
    for _, line in lines:
        tag, *words = line.casefold().split()
        if tag == "@data":
            return tags
        if words[:1] == ["true"]:
            tags[tag] = words[1:]
    raise InputError("it has no line @data")


def _read_case(line: str, tags: Tags) -> _Case:
    has_label = "@classlabel" in tags or "@targetlabel" in tags
    channels, _, label = line.rpartition(":") if has_label else (line, "", "")
    label = label.strip()
    classes = tags.get("@classlabel")
    if not channels or (classes and label.casefold() not in (*classes, "?", "")):
        raise ValueError(f"it must end in a colon and a declared label or ?, not in {label[-20:]!r}")

    if "@timestamps" in tags:
        return _read_stamped_case(channels, label)
    return _Case(label, [_numbers(channel.split(",")) for channel in channels.split(":")], times=[])


def _read_stamped_case(channels: str, label: str) -> _Case:
    """Channels of (time,value) pairs, where a time is a number or a date."""
    pairs = [_STAMPED.findall(channel) for channel in _STAMPED_CHANNEL_END.split(channels)]
    stamps = [[stamp.strip() for stamp, _ in channel] for channel in pairs]
    has_dates = not all(_NUMBER.fullmatch(stamp) for channel in stamps for stamp in channel)
    times = [_days(channel) if has_dates else _numbers(channel) for channel in stamps]

    is_all_read = sum(map(len, pairs)) == channels.count("(") == channels.count(")") > 0
    if not is_all_read or any(len(np.unique(channel[np.isfinite(channel)])) < len(channel) for channel in times):
        raise ValueError("it must hold (time,value) pairs, with each time once in a channel")
    return _Case(label, [_numbers([value for _, value in channel]) for channel in pairs], times, has_dates)


def _numbers(texts: list[str]) -> np.ndarray:
    return np.array([text if text.strip() not in ("?", "") else "nan" for text in texts], float)


def _days(stamps: list[str]) -> np.ndarray:
    moments = pd.to_datetime(stamps, format="ISO8601", utc=True)
    return ((moments - pd.Timestamp(0, unit="s", tz="UTC")) / pd.Timedelta(days=1)).to_numpy()


def _check_case(case: _Case, first: _Case) -> None:
    if len(case.values) != len(first.values):
        raise ValueError(f"it has {len(case.values)} channels, and the first case has {len(first.values)}")
    if case.has_dates != first.has_dates:
        raise ValueError("its times and those of the first case must be all dates, or all numbers")
    if any(np.isinf(channel).any() for channel in case.values):
        raise ValueError("it holds an infinite value")


def _pad_channels(channels: list[np.ndarray]) -> np.ndarray:
    series = np.full((len(channels), max(map(len, channels))), np.nan)
    for row, channel in zip(series, channels, strict=True):
        row[: len(channel)] = channel
    return series


def _as_stamped(cases: list[_Case]) -> StampedValues:
    n_channels = len(cases[0].values)
    values = [channel for case in cases for channel in case.values]
    times = [channel for case in cases for channel in case.times]
    positions = np.repeat(np.arange(len(values)), list(map(len, values)))
    return StampedValues(
        np.concatenate(values)[:, None],
        np.concatenate(times),
        cases=positions // n_channels,
        sources=positions % n_channels,
        n_sources=n_channels,
    )
