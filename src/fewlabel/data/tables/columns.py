"""From text cells to typed columns: numbers, dates and categories."""

import datetime
import decimal
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fewlabel.core.errors import InputError
from fewlabel.data.files import blaming
from fewlabel.data.tables import values
from fewlabel.data.tables.notes import note
from fewlabel.data.tables.options import TableOptions, select, tidy

_FEW = 10  # whole numbers that may be the levels of a category


class Distinct:
    """The distinct texts of a column that are not `missing`, so that each is interpreted once."""

    def __init__(self, column: pd.Series, missing: frozenset[str], kept: frozenset[str] = frozenset()) -> None:
        encoded = _trimmed(column).dictionary_encode()
        marked = pc.is_in(pc.utf8_lower(encoded.dictionary), pa.array(sorted(missing - kept), pa.large_string()))
        known = ~marked.to_numpy(zero_copy_only=False)
        self.rows = column.index
        self.texts = encoded.dictionary.filter(known)
        self.markers = encoded.dictionary.filter(marked).to_pylist()
        self.codes = np.where(known, known.cumsum() - 1, -1)[encoded.indices.to_numpy()]
        self.counts = np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def spread(self, numbers: np.ndarray) -> np.ndarray:
        """A number for each text becomes one for each row."""
        return np.append(numbers, np.nan)[self.codes]

    def first(self, which: np.ndarray) -> str:
        """Name the first cell that holds one of the texts marked in `which`."""
        code = int(which.argmax())
        return f"row {self.rows[(self.codes == code).argmax()]} holds {self.texts[code].as_py()[:60]!r}"


class Columns:
    """Gives the columns of one table their types. Text columns are interpreted; others only made uniform."""

    def __init__(self, cells: pd.DataFrame, options: TableOptions, separator: str | None = None) -> None:
        self.cells, self.options, self.separator = cells, options, separator
        self.nominal = set(select(options.nominal, cells.columns))
        self.missing = frozenset(marker.strip().lower() for marker in options.missing)
        self.missing_numbers = pd.to_numeric([marker.replace(",", ".") for marker in self.missing], errors="coerce")
        self.kept = frozenset(marker.strip().lower() for marker in options.not_missing) - {""}

    def typed(self, name: str, is_target: bool = False, as_numbers: bool = False) -> np.ndarray | pd.Categorical:
        """A column as floats or as categories. Dates become days since 1970."""
        column = self.cells[name]
        with blaming(f"column {name!r}"):
            if isinstance(column.dtype, pd.CategoricalDtype) and not as_numbers:
                return column.array.remove_categories([c for c in column.cat.categories if self._is_marker(c)])
            if pd.api.types.infer_dtype(column) == "boolean" and not as_numbers:
                return pd.Categorical(column.astype(object))
            numbers = None
            if as_numbers or name not in self.nominal:
                typed = _typed_numbers(column)
                numbers = self._numbers(column, as_numbers, is_target) if typed is None else typed
            if numbers is None:
                return self._categories(_as_text(column), is_target)
            if np.isinf(numbers).any():
                raise InputError(f"row {column.index[np.isinf(numbers).argmax()]} holds an infinite number")
            return np.where(np.isin(numbers, self.missing_numbers), np.nan, numbers)

    def as_nominal(self, name: str, is_target: bool = False) -> pd.Categorical:
        """A column as categories, whatever it looks like."""
        return Columns(self.cells[[name]], self.options.model_copy(update={"nominal": [name]})).typed(name, is_target)

    def distinct(self, name: str) -> Distinct:
        """A column that is to be read in a way of its own, such as molecules or sets of labels."""
        return Distinct(_as_text(self.cells[name]), values.NO_VALUE | self.missing, self.kept)

    @property
    def decimal_mark(self) -> str:
        """The mark that the file's numbers are written with."""
        if self.options.decimal or self.separator is None:
            return self.options.decimal or "."
        marks = Columns(self.cells.head(1000), self.options)._decimal_marks
        return marks[0] if len(marks) == 1 else "."

    def _is_marker(self, category: object) -> bool:
        return str(category).lower() in self.missing

    def _numbers(self, column: pd.Series, required: bool, is_target: bool) -> np.ndarray | None:
        """The column as numbers or days, or None if it holds categories."""
        own = {str(cell): cell for cell in column if type(cell) in (int, float)} if column.dtype == object else {}
        column = _as_text(column)
        if not own and (plain := values.as_plain_decimals(_trimmed(column), self.options.decimal)) is not None:
            return plain
        found = Distinct(column, values.NO_NUMBER | self.missing, self.kept)
        if not len(found.texts):
            words = {marker.lower() for marker in found.markers} - values.NO_VALUE - self.missing
            return None if words and not required else found.spread(np.array([]))
        # A cell that the file typed as a number is never parsed again.
        numbers, kind = np.array([own.get(text, np.nan) for text in found.texts.to_pylist()], float), "numbers"
        texts = found.texts.filter(are_texts := np.isnan(numbers))
        numbers[are_texts] = values.as_numbers(texts, self.options.decimal, self._settle_decimal_mark)
        if np.isnan(numbers).any() and _are_most(dates := values.are_dates(found.texts), found):
            numbers, kind = np.full(len(dates), np.nan), "dates"
            numbers[dates] = values.as_days(found.texts.filter(dates).to_pylist(), self.options.day_first)
        words = np.isnan(numbers)
        if not required and (_are_codes(texts) or (words.any() and not _are_strays(words, numbers, found))):
            return None
        if words.any():
            raise InputError(
                f"{found.first(words)}, which is not one of the column's {kind} ({found.counts[words].sum()} such "
                f"in all).{self._hint(found, words)} Correct it, list it under `missing`, or list the column under "
                "`nominal` or `drop`"
            )
        if is_target and not required and len(numbers) <= _FEW and (numbers % 1 == 0).all():
            self._report_doubtful_labels(column.name, found.markers, set())
        return found.spread(numbers)

    def _hint(self, found: Distinct, words: np.ndarray) -> str:
        only_first = found.codes[0] >= 0 and words[found.codes[0]] and found.counts[words].sum() == 1
        return " If that row holds units, delete it; if the names, set `header` to it." if only_first else ""

    def _settle_decimal_mark(self, example: str) -> str:
        if len(self._decimal_marks) == 1:
            return self._decimal_marks[0]
        if not self._decimal_marks and "," not in example and self.separator != ";":
            return "."
        raise InputError(f"the mark in {example!r} may be a decimal mark or group thousands; set `decimal` to . or ,")

    @cached_property
    def _decimal_marks(self) -> list[str]:
        """The marks that the table's other columns of numbers use beyond doubt."""
        marks = set()
        for _, column in self.cells.select_dtypes("str").items():
            texts = Distinct(column, values.NO_NUMBER | self.missing).texts
            point, comma = values.written_with(texts, "."), values.written_with(texts, ",")
            if point.all() != comma.all():
                marks.add("." if point.all() else ",")
        return sorted(marks)

    def _categories(self, column: pd.Series, is_target: bool) -> pd.Categorical:
        found = Distinct(column, values.NO_VALUE | self.missing, self.kept)
        texts = [tidy(text) for text in found.texts.to_pylist()]
        usual = values.usual_spellings(texts, found.counts, self.options.match_case)
        if merged := [f"{text!r} as {other!r}" for text, other in zip(texts, usual, strict=True) if text != other]:
            note(f"column {column.name!r}: read {', '.join(merged[:5])}; `match_case` keeps spellings apart")
        if is_target:
            self._report_doubtful_labels(column.name, found.markers, set(usual))
        categories = pd.Categorical(usual)
        return pd.Categorical.from_codes(np.append(categories.codes, -1)[found.codes], dtype=categories.dtype)

    def _report_doubtful_labels(self, name: object, markers: list[str], classes: set[str]) -> None:
        """`NA` may be a class, and `None` may stand for no label."""
        for marker in markers:
            if marker in ("", "?") or marker.lower() in self.missing:
                continue
            if marker == "NA" and classes and all(len(each) == 2 and each.isupper() for each in classes):
                raise InputError(f"'NA' may be a class like {min(classes)!r}; list it under `not_missing` or `missing`")
            note(f"column {name!r}: {marker!r} is read as no label; if it is a class, list it under `not_missing`")
        for each in sorted(classes):
            if each.lower() in ("none", "-", ".") and each.lower() not in self.kept:
                note(f"column {name!r}: {each!r} is read as a class; if it means no label, list it under `missing`")
        if self.options.match_case is None and len({each.casefold() for each in classes}) < len(classes):
            note(f"column {name!r}: classes that differ in letter case stay apart; `match_case: false` joins them")


def is_identifier(name: str, column: np.ndarray | pd.Categorical) -> bool:
    """Whether a column only tells rows apart: free text, codes, or whole numbers under a name such as `id`."""
    known = column[~pd.isna(column)]
    if len(known) < 20 or len(pd.unique(known)) < 0.9 * len(known):
        return False
    if isinstance(known, pd.Categorical):
        return True
    words = "".join(letter if letter.isalpha() else " " for letter in name.replace("ID", " id")).casefold().split()
    # An unnamed first column is the index that pandas or R saved, which a shuffle or a filter leaves out of step.
    is_counter = (np.diff(np.sort(known)) == 1).all() or (name == "column 1" and len(np.unique(known)) == len(known))
    return bool((known % 1 == 0).all() and (is_counter or {"id", "index", "rownames", "unnamed"} & set(words)))


def _typed_numbers(column: pd.Series) -> np.ndarray | None:
    """The numbers of a column that its file has typed as numbers, dates or durations."""
    example = column.dropna().iloc[0] if column.dtype == object and column.notna().any() else None
    if column.dtype.kind in "iuf" or isinstance(example, decimal.Decimal):
        return column.to_numpy(float, na_value=np.nan)
    if column.dtype.kind == "M" or isinstance(example, datetime.date):
        return values.days_of(column)
    if column.dtype.kind == "m":
        return (column / np.timedelta64(1, "D")).to_numpy(float)
    if isinstance(example, np.ndarray | list | dict | bytes):
        raise InputError("its cells hold lists, records or bytes; give each value a column, or list it under `drop`")
    return None


def _trimmed(column: pd.Series) -> pa.Array:
    cells = pa.chunked_array(pa.array(column.array, pa.large_string())).combine_chunks()
    return pc.utf8_trim_whitespace(cells.fill_null(""))


def _as_text(column: pd.Series) -> pd.Series:
    return column.astype("str").str.removesuffix(".0") if column.dtype.kind == "f" else column.astype("str")


def _are_most(which: np.ndarray, found: Distinct) -> bool:
    return bool(2 * found.counts[which].sum() >= found.counts.sum())


def _are_codes(texts: pa.Array) -> bool:
    """Digits with leading zeros, or more of them than a float holds, name something and measure nothing."""
    return bool(values.matching(texts, r"\d+").all() and values.matching(texts, r"0\d+|\d{16,}").any())


def _are_strays(words: np.ndarray, numbers: np.ndarray, found: Distinct) -> bool:
    """Whether the texts that are no numbers have strayed into a column of numbers, or make it one of categories."""
    if words.all():
        return False
    n_cells, n_numbers = found.counts.sum(), (~words).sum()
    censored = values.matching(found.texts, r"[<>≤≥~].*|#.*[!?]|-+|(?i:n\.?[da]\.?|b?dl|lo[dq])")
    if censored[words].all() or (n_numbers > _FEW and n_numbers > 3 * words.sum()):
        return True
    are_levels = n_numbers <= _FEW and (numbers[~words] % 1 == 0).all()
    if are_levels and found.counts[words].min() >= max(3, 0.05 * n_cells):  # as in 0, 1, 2, 3+
        return False
    are_references = words.sum() > max(_FEW, 0.2 * n_numbers)  # as in 113803, A/5 21171
    return _are_most(~words, found) and not are_references
