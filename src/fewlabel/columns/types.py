"""The kinds of column. Each knows its columns by their content, and reads those of later files in the same way.

A new kind is a subclass of `Kind` with a place in `KINDS`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from fewlabel.columns import values
from fewlabel.columns.column import Column, Distinct
from fewlabel.columns.contents import N_SAMPLED, content_of, is_file, is_image_name
from fewlabel.core.errors import InputError
from fewlabel.core.types.series import as_column
from fewlabel.data.tables.notes import note
from fewlabel.encoders import morgan

FEW = 10  # whole numbers that may be the levels of a category
_SMILES = r"(Cl|Br|\[[^\]]+\]|[-BCNOPSFIbcnops\d()=#+@/\\%.*:]){5,}( \|.*)?"
_SERIAL_1970 = 25_569  # the number that a spreadsheet keeps for 1 January 1970


class Kind(ABC):
    """An instance holds what its first column has settled, such as a unit or the categories."""

    @classmethod
    @abstractmethod
    def recognise(cls, column: Column) -> Self | None:
        """An instance, if the column is of this kind."""

    @abstractmethod
    def read(self, column: Column) -> Any:
        """A value for each row, or a DataFrame of several."""


@dataclass(frozen=True)
class Number(Kind):
    """Floats, in the `unit` that the cells are written with."""

    unit: str = ""

    @classmethod
    def recognise(cls, column: Column) -> Self | None:
        """Numbers, perhaps with a few strays, and no codes. An empty column counts too."""
        if column.is_declared_nominal or column.days is not None:
            return None
        if not len(column.measured.texts):
            return None if len(column.distinct.texts) else cls()
        if _are_codes(column):
            return None
        numbers, unit = column.amounts
        return cls(unit) if _hold_numbers(column.measured, numbers) else None

    def read(self, column: Column) -> np.ndarray:
        """A unit may be left out, but for the percent sign."""
        numbers, unit = column.amounts if column.numbers is None else (column.numbers, "")
        if unit != self.unit and (unit or self.unit == "%") and not np.isnan(numbers).all():
            now, before = (f"the unit {own!r}" if own else "no unit" for own in (unit, self.unit))
            raise InputError(f"it has {now}, but had {before} in the first table; write both alike")
        return column.by_row(numbers, "numbers") if column.numbers is None else numbers


@dataclass(frozen=True)
class Date(Kind):
    """Days since 1970. `day_first` settles those later dates that leave it open."""

    day_first: bool | None = None

    @classmethod
    def recognise(cls, column: Column) -> Self | None:
        """Mostly dates."""
        if column.days is not None:
            return cls()
        if column.is_declared_nominal or not column.measured.are_most(values.are_dates(column.measured.texts)):
            return None
        return cls(cls()._order(column))

    def read(self, column: Column) -> np.ndarray:
        """A date that lost its format in a spreadsheet is a serial number."""
        if column.days is not None:
            return column.days
        found = column.measured
        days, serials = values.as_days(found.texts, self._order(column)), values.as_numbers(found.texts, ".")
        if (are_serials := (serials >= _SERIAL_1970) & (serials < 3 * _SERIAL_1970)).any():
            note(f"column {column.name!r}: {found.first(are_serials)}, which is read as a spreadsheet's serial date")
        if (are_open := values.have_open_century(found.texts)).any():
            note(f"column {column.name!r}: {found.first(are_open)}; a year of two digits is put in 1940 to 2039")
        return column.by_row(np.where(are_serials, serials - _SERIAL_1970, days), "dates")

    def _order(self, column: Column) -> bool | None:
        given = column.options.day_first
        return values.has_day_first(column.measured.texts, self.day_first) if given is None else given


@dataclass(frozen=True)
class Time(Kind):
    """A time of day, or a duration, as a part of a day."""

    @classmethod
    def recognise(cls, column: Column) -> Self | None:
        """Nearly all times: ratios such as 1:10 and 1:100 are none."""
        are_times = values.matching(column.measured.texts, values.TIME)
        nearly_all = are_times.any() and (are_times | ~np.isnan(column.own_numbers)).mean() > 0.9
        return cls() if nearly_all and not column.is_declared_nominal else None

    def read(self, column: Column) -> np.ndarray:
        """A spreadsheet keeps a time as that part already."""
        return column.by_row(column.parsed(values.as_times), "times")


@dataclass(frozen=True)
class Molecule(Kind):
    """SMILES, as one 0/1 column for each bit of their fingerprints, named after the `stem`."""

    stem: str

    @classmethod
    def recognise(cls, column: Column) -> Self | None:
        """By content. Unless the column's name says SMILES, the texts must be longer than codes such as `CO` are."""
        if column.options.smiles is not None:
            return None
        sample, is_named = column.distinct.texts[:20], "smiles" in column.name.casefold()
        if not (is_named or 2 * values.matching(sample, _SMILES).sum() > max(len(sample), 4)):
            return None
        return cls(column.name) if 2 * morgan.fingerprints(sample.to_pylist())[1].sum() > len(sample) else None

    def read(self, column: Column) -> pd.DataFrame:
        """An invalid molecule is refused."""
        found = column.distinct
        if len(found.codes) > morgan.MAX_MOLECULES:
            raise InputError(f"it has more than the limit of {morgan.MAX_MOLECULES:,} molecules; use a sample")
        if (too_long := pc.utf8_length(found.texts).to_numpy() > morgan.MAX_LENGTH).any():
            raise InputError(f"{found.first(too_long)}, of more than {morgan.MAX_LENGTH:,} characters")
        bits, valid = morgan.fingerprints(found.texts.to_pylist())
        if not valid.all():
            raise InputError(f"{found.first(~valid)}, which is not a valid SMILES; correct or empty it")
        if (found.codes < 0).any():
            bits = np.vstack([bits, np.full(morgan.N_BITS, np.nan)], dtype=np.float32)
        return pd.DataFrame(bits[found.codes]).add_prefix(f"{self.stem}_")


@dataclass(frozen=True)
class Text(Kind):
    """Free text, as it is written."""

    @classmethod
    def recognise(cls, column: Column) -> Self | None:
        """Phrases, more of them than a form offers as answers."""
        return cls() if _content(column, str) == "text" else None

    def read(self, column: Column) -> pd.api.extensions.ExtensionArray:
        """In pandas' `str` type."""
        return pd.array(column.distinct.texts, dtype="str").take(column.distinct.codes, allow_fill=True)


@dataclass(frozen=True)
class Image(Kind):
    """The paths of images. A relative one starts in the table's own folder, or else in the working folder."""

    @classmethod
    def recognise(cls, column: Column) -> Self | None:
        """Names of image files that exist."""
        return cls() if _content(column, lambda name: _located(name, column)) == "image" else None

    def read(self, column: Column) -> pd.api.extensions.ExtensionArray:
        """In pandas' `str` type."""
        paths = [_located(name, column) for name in column.distinct.texts.to_pylist()]
        return pd.array(paths, dtype="str").take(column.distinct.codes, allow_fill=True)


def _content(column: Column, read: Callable[[str], str]) -> str:
    texts = column.distinct.texts
    sample = texts[:: len(texts) // N_SAMPLED + 1].to_pylist()
    return content_of(list(map(read, sample)), len(texts), column.distinct.counts.sum())


def _located(name: str, column: Column) -> str:
    found = (path for path in (column.dialect.folder / name, Path(name)) if is_image_name(name) and is_file(str(path)))
    return next((str(path.expanduser().absolute()) for path in found), name)


@dataclass(frozen=True)
class Category(Kind):
    """The `categories` in their order."""

    categories: tuple[Any, ...] = ()

    @classmethod
    def recognise(cls, column: Column) -> Self:
        """Any column."""
        return cls(tuple(column.categories.categories.tolist()))

    def read(self, column: Column) -> pd.Categorical:
        """Later files may differ in letter case, or have lost leading zeros. New categories join at the end."""
        found = column.categories
        if tuple(own := found.categories.tolist()) == self.categories:
            return found
        known = {_loosely(each): each for each in self.categories} | {str(each): each for each in self.categories}
        own = [known.get(str(each), known.get(_loosely(each), each)) for each in own]
        categories = pd.Index(list(dict.fromkeys([*self.categories, *own])))
        if new := categories[len(self.categories) :].tolist():
            note(f"column {column.name!r}: the first table lacks {len(new)} of its categories, such as {new[0]!r}")
        return pd.Categorical.from_codes(np.append(categories.get_indexer(own), -1)[found.codes], categories)


@dataclass(frozen=True)
class Series(Kind):
    """The time series that were gathered from a file, each an array of `n_channels` × time."""

    n_channels: int

    @classmethod
    def recognise(cls, column: Column) -> Self:
        """The column that `RawTable.series` names."""
        return cls(len(column.cells.iloc[0]))

    def read(self, column: Column) -> np.ndarray:
        """A later file needs the same channels."""
        if not isinstance(first := column.cells.iloc[0], np.ndarray) or len(first) != self.n_channels:
            raise InputError(f"it held series of {self.n_channels} channels in the first table; write both alike")
        if not column.options.missing:
            return column.cells.to_numpy()
        return as_column(map(column.without_markers, column.cells)).to_numpy()


MEASURES: tuple[type[Kind], ...] = (Time, Number, Date)
KINDS: tuple[type[Kind], ...] = (*MEASURES, Molecule, Image, Text, Category)


def recognise(column: Column, kinds: tuple[type[Kind], ...] = KINDS) -> Kind | None:
    """The first of the `kinds` that the column is of. Plain numbers, and a few declared categories, need no test."""
    if column.numbers is not None:
        return Number()
    if column.is_declared_nominal and len(column.categories.categories) < 2 * FEW:
        return Category.recognise(column) if Category in kinds else None
    # The patterns of measures take milliseconds to compile, which adds up in a wide table of words.
    if 0 < len(texts := column.distinct.texts) <= N_SAMPLED and not any(map(str.isnumeric, "".join(texts.to_pylist()))):
        kinds = tuple(kind for kind in kinds if kind not in MEASURES)
    kind = next(filter(None, (kind.recognise(column) for kind in kinds)), None)
    if isinstance(kind, Category) and len(kind.categories) > 2 * FEW:
        units = values.count_units(sample := texts[:200])
        if 1 < len(units) < 5 and units.total() > 0.9 * len(sample):
            note(
                f"column {column.name!r} mixes units, and is read as categories; if it holds amounts, write them alike"
            )
    return kind


def as_measure(column: Column) -> Kind:
    """The kind of a column that must give numbers, whatever it looks like."""
    return recognise(column, MEASURES) or Number(column.amounts[1])


def _loosely(category: object) -> str:
    return values.folded(str(category)).lstrip("0")


def _are_codes(column: Column) -> bool:
    """Leading zeros, more digits than a float holds, `1,2,4` and `1.2.1` name something and measure nothing."""
    texts = column.measured.texts.filter(np.isnan(column.own_numbers))
    long = values.matching(texts, r"\d+").all() and values.matching(texts, r"0\d+|\d{16,}").any()
    return bool(long or 10 * values.matching(texts, r"\d\d?([.,] ?\d\d?){2,}").sum() > len(column.measured.texts))


def _hold_numbers(found: Distinct, numbers: np.ndarray) -> bool:
    """Whether the texts that are no numbers have strayed into a column of numbers, or make it one of categories."""
    words = np.isnan(numbers)
    if words.all() or not words.any():
        return not words.any()
    n_cells, n_numbers = found.counts.sum(), (~words).sum()
    censored = values.matching(found.texts, r"[<>≤≥~].*|#.*[!?]|-+|(?i:n\.?[da]\.?|b?dl|lo[dq])")
    if censored[words].all() or (n_numbers > FEW and n_numbers > 3 * words.sum()):
        return True
    are_levels = n_numbers <= FEW and (numbers[~words] % 1 == 0).all()
    if are_levels and found.counts[words].min() >= max(3, 0.05 * n_cells):  # as in 0, 1, 2, 3+
        return False
    are_references = words.sum() > max(FEW, 0.2 * n_numbers)  # as in 113803, A/5 21171
    return found.are_most(~words) and not are_references
