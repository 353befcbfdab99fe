"""What was settled about a table's columns, by which later rows are read."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.columns.column import Column
from fewlabel.columns.types import Category, Image, Kind, Molecule, Series, Text, recognise
from fewlabel.core.errors import InputError, option
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.data.tables.options import TableOptions, select
from fewlabel.data.tables.parser import TableParser

IDS = "ids"
ROW, ASKED = "row_in_file", "asked_by"
PREDICTED, CONFIDENCE = OUTPUT_SUFFIXES = ("_predicted", "_confidence")
LOW, HIGH, RANK, NOVEL = MORE_SUFFIXES = ("_predicted_low", "_predicted_high", "_predicted_rank", "_novel")
PROBABILITY = "_probability_"

_OF_ONE_FILE = ("encoding", "separator", "sheet", "variable", "header", "decimal", "day_first", "nominal", "drop")


@dataclass(frozen=True)
class TableSchema:
    """The `Kind` of each of the `features` and `targets`, and the reason against each column that is `left_out`."""

    features: dict[str, Kind]
    targets: dict[str, Kind] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    options: TableOptions = field(default_factory=TableOptions)
    decimal: str | None = None
    task: str | None = None
    hierarchy: Hierarchy | None = None

    def later_options(self) -> dict[str, Any]:
        """The options that hold for other files too, such as the markers of missing values."""
        return self.options.model_dump(include=TableOptions.model_fields.keys() - _OF_ONE_FILE, exclude_defaults=True)


def read_by(kinds: Mapping[str, Kind], parser: TableParser) -> pd.DataFrame:
    """A later file's features or targets. Its columns are found by name, in any order and letter case."""
    own = dict(zip(select(kinds, parser.names), kinds, strict=True))
    values = parser.each(own, lambda column: kinds[own[column.name]].read(column))
    return as_frame({own[name]: column for name, column in values.items()})


def infer_features(
    parser: TableParser,
    names: Iterable[str],
    screen: Callable[[Column], Kind | str | None] = lambda _: None,
    needs_one: bool = True,
) -> tuple[dict[str, Kind], dict[str, str], pd.DataFrame]:
    """The kinds of these columns, the reasons against those that are left out, and `X`.

    `screen` may give a column's kind or a reason against it, before anything in it can be refused.
    """
    names, options = [name for name in names if name not in parser.raw.gathered], parser.options
    outputs = output_columns(parser.names) if options.drop_identifiers else set()
    given: dict[str, Kind | str] = {name: Molecule(name) for name in select(options.smiles or [], names)}
    given |= dict.fromkeys(select(options.text, names), Text()) | dict.fromkeys(select(options.images, names), Image())
    given |= dict.fromkeys(outputs, "earlier output")

    def infer(column: Column) -> tuple[Any, Any]:
        if column.name == parser.raw.series:
            return (series := Series.recognise(column)), series.read(column)
        kind = given.get(column.name) or screen(column)
        kind = kind or (Category.recognise(column) if column.name in parser.nominal else recognise(column))
        if not isinstance(kind, Kind):
            return kind, None
        values = kind.read(column)
        may_go = options.drop_identifiers and values.ndim == 1 and column.name not in parser.nominal
        may_go &= not isinstance(kind, Text | Image)
        return IDS if may_go and is_identifier(column.name, values) else kind, values

    found = parser.each(names, infer)
    kinds = {name: kind for name, (kind, _) in found.items() if isinstance(kind, Kind)}
    left_out = {name: reason for name, (reason, _) in found.items() if name not in kinds}
    if needs_one and not kinds:
        reasons = ", ".join(f"{name} ({reason})" for name, reason in list(left_out.items())[:30])
        hint = f"left out: {reasons}" if reasons else f"if its cells have run together, set {option('separator')}"
        if IDS in left_out.values():
            hint += f"; name a column of short texts with {option('text')}, or of paths with {option('images')}"
        raise InputError(f"no column is left to learn from; {hint}")
    return kinds, left_out, as_frame({name: found[name][1] for name in kinds})


def as_frame(columns: Mapping[str, Any]) -> pd.DataFrame:
    """Columns that became several come last."""
    blocks = {name: block for name, block in columns.items() if block.ndim == 2}
    single = pd.DataFrame({name: column for name, column in columns.items() if name not in blocks})
    return pd.concat([single, *blocks.values()], axis=1) if blocks else single


def output_columns(names: Iterable[str]) -> set[str]:
    """The columns that `fill` and `ask` wrote. They were computed from the labels."""
    names = set(names)
    stems = {name.removesuffix(PREDICTED) for name in names if name.endswith(PREDICTED)}
    stems = {stem for stem in stems if stem + CONFIDENCE in names}
    found = names & {ROW, ASKED, *(name + suffix for name in names for suffix in OUTPUT_SUFFIXES)}
    return found.union(*(columns_for(stem, names) for stem in stems))


def columns_for(target: str, names: Iterable[str]) -> set[str]:
    """Those of the `names` that `fill` gives to a target's columns."""
    own = {target + suffix for suffix in (*OUTPUT_SUFFIXES, *MORE_SUFFIXES)}
    return {name for name in names if name in own or name.startswith(target + PROBABILITY)}


def is_identifier(name: str, values: Any) -> bool:
    """Whether a column only tells rows apart: names, codes, or whole numbers under a name such as `id`."""
    known = values[~pd.isna(values)]
    if len(known) < 20 or (known.dtype == float and known[0] % 1) or len(pd.unique(known)) < 0.9 * len(known):
        return False
    if known.dtype != float:
        return True
    words = "".join(letter if letter.isalpha() else " " for letter in name.replace("ID", " id")).casefold().split()
    # An unnamed first column is the index that pandas or R saved, which a shuffle or a filter leaves out of step.
    is_counter = (np.diff(np.sort(known)) == 1).all() or (name == "column 1" and len(np.unique(known)) == len(known))
    return bool((known % 1 == 0).all() and (is_counter or {"id", "index", "rownames", "unnamed"} & set(words)))
