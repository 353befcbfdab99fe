"""Sets of labels as 0/1 columns: from several targets, or from cells that list them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from fewlabel.columns.column import Column
from fewlabel.columns.types import Kind
from fewlabel.core.errors import InputError
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.data.limits import check_paths, check_size
from fewlabel.data.tables.options import tidy

_SWITCHES = {"0": 0, "1": 1, "false": 0, "true": 1}
_ANSWERS = _SWITCHES | {"no": 0, "yes": 1, "n": 0, "y": 1}


@dataclass(frozen=True)
class LabelList(Kind):
    """Cells that list their `labels`. A missing cell is an unlabelled row, and `none` an empty set."""

    labels: tuple[Any, ...]
    hierarchy: Hierarchy | None = None

    @classmethod
    def recognise(cls, column: Column, hierarchy: Hierarchy | None = None, nested: bool = False) -> Self:
        """Without a `hierarchy`, `nested` labels are paths such as `1/2/1`; the option `levels` makes one of codes."""
        if hierarchy is None:
            names, levels = sorted(set().union(*_sets(column, {"none"}))), column.options.levels
            if not names:
                raise InputError("no row has a label")
            if not nested and len(levels) < 2:
                return cls(tuple(names))
            check_paths(names)
            hierarchy = _from_prefixes(names, levels) if levels else Hierarchy.from_paths(names)
        return cls(hierarchy.classes, hierarchy)

    def read(self, column: Column) -> pd.DataFrame:
        """A 0/1 column for each label, with its ancestors set too."""
        found, position = column.distinct, {label: at for at, label in enumerate(self.labels)}
        check_size(len(found.codes), len(position))
        sets = _sets(column, {"none", "root"} - position.keys())
        matrix = np.zeros((len(sets) + 1, len(position)), np.int8)
        for code, labels in enumerate(sets):
            if unknown := labels - position.keys():
                where, whole = found.first(np.arange(len(sets)) == code), "hierarchy" if self.hierarchy else "schema"
                raise InputError(f"{where}, but the {whole} has no class {min(unknown)!r}")
            matrix[code, [position[label] for label in labels]] = 1
        rows = (self.hierarchy.close(matrix) if self.hierarchy else matrix)[found.codes]
        if (found.codes < 0).any():
            rows = np.where(found.codes[:, None] < 0, np.float32("nan"), rows)
        return _label_frame(rows, list(position))


def _sets(column: Column, ignored: set[str]) -> list[set[str]]:
    separator, length = column.options.label_separator or "@", max(column.options.levels, default=None)
    lists = (map(tidy, text.split(separator)) for text in column.distinct.texts.to_pylist())
    return [{label[:length] for label in labels if label and label not in ignored} for labels in lists]


def is_label_set(y: pd.DataFrame) -> bool:
    """Whether there are several targets, and all hold only 0 and 1, or true and false."""
    return y.shape[1] > 1 and all(_as_switch(column, _SWITCHES) is not None for _, column in y.items())


def as_label_set(y: pd.DataFrame) -> pd.DataFrame:
    """Targets that each say yes or no."""
    return _label_frame(np.column_stack([_as_label(column) for _, column in y.items()]), y.columns)


def closed(y: pd.DataFrame, hierarchy: Hierarchy) -> pd.DataFrame:
    """Label columns in the hierarchy's order, with the ancestors of each label set too."""
    return _label_frame(hierarchy.close(y[list(hierarchy.classes)].to_numpy()), hierarchy.classes)


def _from_prefixes(codes: list[str], levels: Sequence[int]) -> Hierarchy:
    parents: dict = {}
    for code in codes:
        chain = list(dict.fromkeys(code[:length] for length in sorted(levels)))
        parents |= {name: chain[at - 1 : at] for at, name in enumerate(chain)}
    return Hierarchy(parents)


def _label_frame(labels: np.ndarray, names: Sequence) -> pd.DataFrame:
    dtype = np.float32 if labels.dtype.kind == "f" and np.isnan(labels).any() else np.int8
    return pd.DataFrame(labels.astype(dtype, copy=False), columns=names)


def _as_switch(column: pd.Series, words: dict[str, int]) -> np.ndarray | None:
    if column.dtype != "category":
        numbers = column.to_numpy(float)
        return numbers if ((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all() else None
    meanings = [words.get(str(category).casefold()) for category in column.cat.categories]
    return None if None in meanings else np.array([*meanings, np.nan])[column.array.codes]


def _as_label(column: pd.Series) -> np.ndarray:
    if (switch := _as_switch(column, _ANSWERS)) is None:
        other = next(value for value in column.dropna() if str(value).casefold().removesuffix(".0") not in _ANSWERS)
        raise InputError(f"the label {column.name!r} holds {other!r}, but a label is 0 or 1, or no or yes")
    return switch
