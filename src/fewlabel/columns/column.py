"""One column of a file, and what its cells would be as numbers or as categories."""

import datetime
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fewlabel.columns import values
from fewlabel.columns.decimals import column_mark
from fewlabel.core.errors import InputError, option
from fewlabel.data.tables.cells import Dialect
from fewlabel.data.tables.notes import note
from fewlabel.data.tables.options import TableOptions, tidy


class Distinct:
    """The distinct texts of a column that are none of the `markers`, so that each is interpreted once."""

    def __init__(self, cells: pd.Series, markers: frozenset[str]) -> None:
        texts = cells.astype("str").str.removesuffix(".0") if cells.dtype.kind == "f" else cells.astype("str")
        texts = pa.chunked_array(pa.array(texts.array, pa.large_string())).combine_chunks()
        encoded = pc.utf8_trim_whitespace(texts.fill_null("")).dictionary_encode()
        marked = pc.is_in(pc.utf8_lower(encoded.dictionary), pa.array(markers, pa.large_string()))
        known = ~marked.to_numpy(zero_copy_only=False)
        self.rows = cells.index
        self.texts = encoded.dictionary.filter(known)
        self.markers = encoded.dictionary.filter(marked).to_pylist()
        self.codes = np.where(known, known.cumsum() - 1, -1)[encoded.indices.to_numpy()]
        self.counts = np.bincount(self.codes + 1, minlength=len(self.texts) + 1)[1:]

    def are_most(self, which: np.ndarray) -> bool:
        """Whether the texts marked in `which` fill half of the cells that hold a value."""
        return bool(which.any() and 2 * self.counts[which].sum() >= self.counts.sum())

    def first(self, which: np.ndarray) -> str:
        """Name the first cell that holds one of the texts marked in `which`."""
        code = int(which.argmax())
        return f"row {self.rows[(self.codes == code).argmax()]} holds {self.texts[code].as_py()[:60]!r}"


@dataclass
class Column:
    """`plain` holds the numbers of a column of text that needs no interpreting."""

    frame: pd.DataFrame
    name: str
    options: TableOptions
    dialect: Dialect
    plain: np.ndarray | None = None

    @cached_property
    def cells(self) -> pd.Series:
        """As the file holds them."""
        return self.frame[self.name]

    @cached_property
    def distinct(self) -> Distinct:
        """The texts that are values."""
        return Distinct(self.cells, self.options.markers(values.NO_VALUE))

    @cached_property
    def measured(self) -> Distinct:
        """The same where numbers or dates belong, so that `None` and `.` are gaps too."""
        return Distinct(self.cells, self.options.markers(values.NO_NUMBER))

    @property
    def filled(self) -> np.ndarray:
        """Which rows hold a value."""
        return self.distinct.codes >= 0 if self.numbers is None else ~np.isnan(self.numbers)

    @cached_property
    def is_declared_nominal(self) -> bool:
        """Whether the file says that these are categories."""
        return self.cells.dtype == "category" or pd.api.types.infer_dtype(self.cells) == "boolean"

    @cached_property
    def numbers(self) -> np.ndarray | None:
        """Each row's number, if no cell needs interpreting. Durations are in days."""
        numbers = _typed_numbers(self.cells) if self.plain is None else self.plain
        return None if numbers is None else self.without_markers(numbers)

    @cached_property
    def days(self) -> np.ndarray | None:
        """Each row's days since 1970, if the file has typed the column as dates."""
        are_dates = self.cells.dtype.kind == "M" or isinstance(_example(self.cells), datetime.date)
        return values.days_of(self.cells) if are_dates else None

    @cached_property
    def amounts(self) -> tuple[np.ndarray, str]:
        """Each of the `measured` texts as a number, or NaN, and the unit that they share."""
        unit = ""

        def parse(texts: pa.Array) -> np.ndarray:
            nonlocal unit
            if self.options.censored_as_bound:
                texts = pc.replace_substring_regex(texts, "^[<>≤≥]=? *", "")
            digits, unit = values.without_unit(texts)
            return values.as_numbers(digits, column_mark(digits, self.dialect))

        return self.parsed(parse), unit

    def parsed(self, parse: Callable[[pa.Array], np.ndarray]) -> np.ndarray:
        """A number for each of the `measured` texts. A cell that the file has typed as one is never parsed again."""
        numbers = self.own_numbers.copy()
        numbers[np.isnan(numbers)] = parse(self.measured.texts.filter(np.isnan(numbers)))
        return numbers

    @cached_property
    def own_numbers(self) -> np.ndarray:
        """The number behind each of the `measured` texts, where a sheet or a database mixes numbers with text."""
        if self.cells.dtype != object:
            return np.full(len(self.measured.texts), np.nan)
        own = {str(cell): cell for cell in self.cells if type(cell) in (int, float)}
        return np.array([own.get(text, np.nan) for text in self.measured.texts.to_pylist()], float)

    def by_row(self, numbers: np.ndarray, what: str) -> np.ndarray:
        """A number for each of the `measured` texts becomes one for each row. A text without one is refused."""
        found, strays = self.measured, ~np.isfinite(numbers)
        if not strays.any():
            return self.without_markers(np.append(numbers, np.nan)[found.codes])
        n_strays, remedy = found.counts[strays].sum(), "correct it"
        if what == "numbers" and values.matching(found.texts.filter(strays), "[<>≤≥].*").any():
            remedy = f"set {option('censored_as_bound', True)} to read such a value as its bound"
        elif n_strays == 1 and found.codes[0] == strays.argmax():
            remedy = f"if that row holds units, delete it, and if the names, give it as {option('header')}"
        raise InputError(
            f"{found.first(strays)}, which is not one of the column's {what} ({n_strays} such in all); {remedy}, "
            f"or name the text with {option('missing')}, or the column with {option('nominal')} or {option('drop')}"
        )

    def without_markers(self, numbers: np.ndarray) -> np.ndarray:
        """NaN for the numbers that stand for none, such as -999, however they are spelt."""
        if not self.options.missing:
            return numbers
        markers = pd.to_numeric([marker.replace(",", ".") for marker in self.options.missing], errors="coerce")
        return np.where(np.isin(numbers, markers), np.nan, numbers)

    @cached_property
    def categories(self) -> pd.Categorical:
        """Each row's category: as the file declares it, or else in its usual spelling."""
        if self.is_declared_nominal:
            declared = pd.Categorical(self.cells if self.cells.dtype == "category" else self.cells.astype(object))
            markers = self.options.markers(frozenset())
            gaps = [own for own in declared.categories if str(own).lower() in markers] if markers else []
            return declared.remove_categories(gaps) if gaps else declared
        if isinstance(_example(self.cells), np.ndarray | list | dict | bytes):
            raise InputError(f"its cells hold lists, records or bytes; split it, or name it with {option('drop')}")
        texts = [tidy(text) for text in self.distinct.texts.to_pylist()]
        usual = values.usual_spellings(texts, self.distinct.counts, self.options.match_case)
        if merged := [f"{text!r} as {other!r}" for text, other in zip(texts, usual, strict=True) if text != other]:
            note(f"column {self.name!r}: read {', '.join(merged[:5])}; {option('match_case')} keeps spellings apart")
        position = {text: at for at, text in enumerate(sorted(set(usual)))}
        codes = np.array([*map(position.get, usual), -1])[self.distinct.codes]
        return pd.Categorical.from_codes(codes, list(position))


def _example(cells: pd.Series) -> object:
    return next(iter(cells.dropna()), None) if cells.dtype == object else None


def _typed_numbers(cells: pd.Series) -> np.ndarray | None:
    if cells.dtype.kind == "m":
        return (cells / np.timedelta64(1, "D")).to_numpy(float)
    if cells.dtype == object and not isinstance(_example(cells), np.ndarray):
        cells = cells.mask(cells == "")
    if pd.api.types.infer_dtype(cells) not in ("integer", "floating", "mixed-integer-float", "decimal"):
        return None
    numbers = cells.to_numpy(float, na_value=np.nan)
    if np.isinf(numbers).any():
        raise InputError(f"row {cells.index[np.isinf(numbers).argmax()]} holds an infinite number; correct or empty it")
    return numbers
