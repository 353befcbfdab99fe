"""Read distinct texts as numbers, dates or the names of classes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fewlabel.core.errors import InputError

# In lower case. These mean "missing" in any column, and those below only where numbers or dates belong.
NO_VALUE = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "<na>", "null"})
NO_NUMBER = NO_VALUE | {"none", "nat", "."}

_OTHER_MARK = {".": ",", ",": "."}
_UNIT = re.compile(r"([$€£¥] ?)?[-+]?[\d.,][\d., '’]*?( ?[%$€£¥]| [^\W\d][\w/°]*| ?°[CF]?)?")
_TIME = r"([ T]+\d{1,2}:\d\d(:\d\d(\.\d+)?)? ?([AaPp][Mm])? ?(Z|UTC|[-+]\d\d:?\d\d)?)?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_SHORT_DATE = r"(\d{1,2})([-./])(\d{1,2})[-./](\d{4}|\d\d)"
_DATES = (
    r"\d{4}[-./]\d{1,2}[-./]\d{1,2}",
    _SHORT_DATE,
    rf"\d\d?[- ]{_MONTH}[- ]\d\d(\d\d)?",
    _MONTH + r" \d\d?,? \d{4}",
)
_SHORT_WORDS = {"y", "n", "no", "ok", "t", "f", "m", "up", "on"}


def matching(texts: pa.Array, pattern: str) -> np.ndarray:
    """Which texts match `pattern` from their start to their end."""
    return pc.match_substring_regex(texts, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)


def written_with(texts: pa.Array, mark: str) -> np.ndarray:
    """Which texts are numbers if `mark` is the decimal mark. Thousands may be grouped."""
    whole = rf"\d+|[1-9]\d{{0,2}}([{_OTHER_MARK[mark]} '’]\d{{3}})+"
    return matching(texts, rf"[-+]?(({whole})([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?")


def as_plain_decimals(cells: pa.Array, decimal: str | None) -> np.ndarray | None:
    """A short cut for the commonest column: only decimal numbers and empty cells, with a mark beyond doubt."""
    point, comma = (written_with(cells[:100], mark) for mark in ".,")
    mark = "." if (point & ~comma).any() else "," if (comma & ~point).any() else None
    if mark is None or decimal not in (None, mark):
        return None
    if mark == ",":  # A point must not pass for a decimal mark here, so it is made to fail the cast.
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "x"), ",", ".")
    try:
        numbers = pc.if_else(pc.equal(cells, ""), None, cells).cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return numbers.to_numpy(zero_copy_only=False) if pc.all(pc.is_finite(numbers)).as_py() else None


def as_numbers(texts: pa.Array, decimal: str | None, settle: Callable[[str], str]) -> np.ndarray:
    """The texts as numbers, with NaN for what is none. A unit that they share is left out.

    Without `decimal`, the mark is the one that fits more texts. If that is open, as for `1,234`, `settle` is asked.

    >>> as_numbers(pa.array(["1.234,5", "−2", "n.d."]), None, settle=str).tolist()
    [1234.5, -2.0, nan]
    """
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        # NFKC turns wide digits and no-break spaces into plain ones, but would also make 103 of 10³.
        plain = (re.sub("[⁰¹²³⁴-⁹₀-₉]", "^", text).replace("−", "-") for text in texts.to_pylist())
        texts = pa.array([unicodedata.normalize("NFKC", text) for text in plain], texts.type)
    texts = _without_unit(texts)
    mark = decimal or "."
    valid = written_with(texts, mark)
    if decimal is None and (marked := matching(texts, r".*[.,].*")).any():
        by_comma = written_with(texts, ",")
        if by_comma.sum() > valid.sum():
            mark = ","
        elif (by_comma == valid).all() and (valid & marked).any():
            mark = settle(texts[int((valid & marked).argmax())].as_py())
        valid = by_comma if mark == "," else valid
    digits = texts.filter(valid)
    for old, new in ((_OTHER_MARK[mark], ""), (" ", ""), ("'", ""), ("’", ""), (",", ".")):
        digits = pc.replace_substring(digits, old, new)
    numbers = np.full(len(texts), np.nan)
    numbers[valid] = digits.cast(pa.float64()).to_numpy()
    return np.where(np.isinf(numbers), np.nan, numbers)


def _without_unit(texts: pa.Array) -> pa.Array:
    """Where most texts carry one unit, those that do not are no numbers of this column."""
    sample = [_UNIT.fullmatch(text[:100]) for text in texts[:20].to_pylist()]
    units = Counter(match.groups("") if match else ("", "") for match in sample)
    before, after = max(units, key=units.__getitem__, default=("", ""))
    if not before and not after:
        return texts
    carrying = pc.and_(pc.starts_with(texts, before), pc.ends_with(texts, after))
    return pc.if_else(carrying, pc.utf8_slice_codeunits(texts, len(before), -len(after) or None), "")


def are_dates(texts: pa.Array) -> np.ndarray:
    """Which texts have the shape of a date, with or without a time of day."""
    return matching(texts, f"({'|'.join(_DATES)}){_TIME}")


def as_days(texts: Sequence[str], day_first: bool | None) -> np.ndarray:
    """Dates as days since 1 January 1970, with NaN for one that no calendar has.

    >>> as_days(["1970-01-02 12:00", "13/01/1970", "3 Feb 1970"], None).tolist()
    [1.5, 12.0, 33.0]
    """
    short = [match for text in texts if (match := re.match(_SHORT_DATE + r"\b", text))]
    if day_first is None:
        day_first = _has_day_first(short)

    def year_first(match: re.Match[str]) -> str:
        day, month = (match[1], match[3]) if day_first else (match[3], match[1])
        return f"{_with_century(match[4])}-{month}-{day}"

    ordered = [re.sub(rf"^{_SHORT_DATE}\b", year_first, text) for text in texts]
    named = re.compile(rf"^(\d\d?[- ]{_MONTH}[- ])(\d\d)\b")
    ordered = [named.sub(lambda match: match[1] + _with_century(match[2]), text) for text in ordered]
    # The parser would swap a month past 12 with the day.
    ordered = ["" if re.match(r"\d{4}[-./](1[3-9]|[2-9]\d)", text) else text for text in ordered]
    return days_of(pd.Series(pd.to_datetime(ordered, format="mixed", errors="coerce", utc=True)))


def _with_century(year: str) -> str:
    """From 1969 to 2068, as in POSIX. The parser's own choice would change with today's date."""
    return year if len(year) == 4 else f"19{year}" if int(year) > 68 else f"20{year}"


def days_of(moments: pd.Series) -> np.ndarray:
    """Timestamps as days since 1 January 1970. One without a time zone counts as UTC."""
    since = pd.to_datetime(moments, utc=True) - pd.Timestamp(0, unit="s", tz="UTC")
    return (since / np.timedelta64(1, "D")).to_numpy(float)


def _has_day_first(dates: list[re.Match[str]]) -> bool:
    days_first, months_first = (sum(int(date[place]) > 12 for date in dates) for place in (1, 3))
    if days_first or months_first:
        return days_first >= months_first
    if open_dates := [date for date in dates if int(date[1]) != int(date[3]) and date[2] != "."]:
        raise InputError(f"{open_dates[0][0]!r} may give the day or the month first; set `day_first` to true or false")
    return True


def usual_spellings(texts: Sequence[str], counts: np.ndarray, match_case: bool | None) -> list[str]:
    """For each text, the commonest of those that differ from it only in letter case, width or a full stop.

    Unless `match_case` says otherwise, case counts in a column of codes, such as the genotypes `AA`, `Aa` and `aa`.

    >>> usual_spellings(["Yes", "yes", "no"], np.array([1, 5, 5]), None)
    ['yes', 'yes', 'no']
    """
    if match_case:
        return list(texts)
    keys = [re.sub(r"(?<=\w[^\W\d])\.$", "", unicodedata.normalize("NFKC", text).casefold()) for text in texts]
    groups: dict[str, dict[str, int]] = {}
    for key, text, count in zip(keys, texts, counts.tolist(), strict=True):
        group = groups.setdefault(key, {})
        group[text] = group.get(text, 0) + count
    if match_case is None and any(_are_codes(key, list(group)) for key, group in groups.items() if len(group) > 1):
        return list(texts)
    usual = {key: max(sorted(group), key=group.__getitem__) for key, group in groups.items()}
    return [usual[key] for key in keys]


def _are_codes(key: str, spellings: list[str]) -> bool:
    letters = sum(map(str.isalpha, key))
    odd = [text for text in spellings if text not in (text.lower(), text.upper(), text.capitalize(), text.title())]
    return (letters < 3 and key not in _SHORT_WORDS) or len(odd) > 1
