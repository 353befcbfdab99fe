"""A user's table, read for labelling: its targets may mix classes and numbers, and useless columns are left out."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError, option
from fewlabel.core.learning.encoding import TableEncoder
from fewlabel.core.task import TaskHint, holds_numbers
from fewlabel.data.files import File, error_context
from fewlabel.data.tables.cells import read_cells
from fewlabel.data.tables.column import Column
from fewlabel.data.tables.kinds import Image, Kind, Text
from fewlabel.data.tables.options import TableOptions, select
from fewlabel.data.tables.parser import TableParser
from fewlabel.data.tables.schema import IDS, ROW, TableSchema, infer_features, read_by
from fewlabel.data.tables.series import with_series
from fewlabel.data.tables.targets import as_classes, check_no_free_text, infer_targets
from fewlabel.data.tables.values import NO_VALUE
from fewlabel.labeling.encoding import NEARLY_ALWAYS, OFTEN, choose_encoders, label_mentions

_SHOWN = 100  # characters of a text


class LabelingOptions(TableOptions):
    """Rows with one value in the column `group` are replicates."""

    task: TaskHint = "auto"
    group: str | None = None
    drop_identifiers: bool = True
    text_model: str | None = None
    image_model: str | None = None


def open_table(path: Path, options: TableOptions, decimal: str | None = None) -> TableParser:
    """A user's file, ready to be typed."""
    raw = read_cells(File(path=path), options)
    with error_context(path.name):
        return with_series(TableParser(raw, options, decimal))


@dataclass(frozen=True)
class Tick(Kind):
    """One mark or nothing, such as `x`, as 1 or 0."""

    @classmethod
    def recognise(cls, column: Column) -> Self | None:
        """A column with one value."""
        return cls() if _has_one_value(column) else None

    def read(self, column: Column) -> np.ndarray:
        """Beside a second value, such as `no`, a filled cell would be no tick."""
        if column.filled.any() and not _has_one_value(column):
            raise InputError("it holds several values, but only a tick or nothing in the first table; write both alike")
        return 1.0 * column.filled


def _has_one_value(column: Column) -> bool:
    if column.numbers is not None:
        return bool(np.ptp(column.numbers[column.filled]) == 0)
    return len(column.distinct.texts) < 5 and column.categories.remove_unused_categories().categories.size == 1


class LabelingTable:
    """`classes` and `numbers` hold the targets of each kind, and `known` marks their labels.

    `new` is a file of other rows to predict, and `new_X` their features, read by the `schema`.
    """

    def __init__(self, path: Path, options: LabelingOptions, new: Path | None = None) -> None:
        self.path, self.options = path, options
        self.parser = parser = open_table(path, options)
        own_layout: dict[str, object] = {"targets": [], "sheet": None, "header": None, "nominal": []}
        self.new = open_table(new, parser.options.model_copy(update=own_layout), parser.decimal) if new else None
        if self.new and not self.new.dialect.encoding:  # The labels that are written there come from this file.
            self.new.dialect = replace(self.new.dialect, encoding=parser.dialect.encoding)
        with error_context(path.name):
            self.targets = select(options.targets or parser.raw.targets * path.is_dir(), parser.names)
            self.id, self.group = (
                select([own], parser.names)[0] if own else None for own in (options.id, options.group)
            )
            named = self._named_columns()
            target_kinds, y = self._read_targets()
            self.classes, self.numbers, self.known = y.select_dtypes("category"), y.select_dtypes("number"), y.notna()
            # Sorted, so that moving a column changes no prediction.
            names = sorted(set(parser.names).difference(self.targets), key=_natural_order)
            kinds, reasons, self.X = infer_features(parser, names, lambda own: named.get(own.name) or self._screen(own))
        self.echoes: list[str] = []
        for name, reason in self._screen_contents(kinds).items():
            reasons[name] = reason
            del kinds[name], self.X[name]
        self.encoders = choose_encoders(kinds, select(options.text, names), options.text_model, options.image_model)
        left_out = {name: reasons[name] for name in parser.names if name in reasons}
        self.schema = TableSchema(kinds, target_kinds, left_out, options, parser.decimal)
        with error_context(new.name if new else ""):
            self.new_X = read_by(kinds, self.new) if self.new else None

    @property
    def encoder(self) -> TableEncoder | None:
        """What embeds the texts and images of `X`, if it has any."""
        return TableEncoder(by_column=self.encoders) if self.encoders else None

    def contents(self, rows: np.ndarray) -> pd.DataFrame:
        """The texts and the paths of images in these rows, cut short."""
        cells = self.parser.raw.frame[list(self.encoders)].iloc[rows].astype("str").fillna("").reset_index(drop=True)
        for name in (name for name in cells if isinstance(self.schema.features[name], Text)):
            cells[name] = [text if len(text) <= _SHOWN else text[: _SHOWN - 1] + "…" for text in cells[name]]
        return cells

    def groups(self) -> np.ndarray | None:
        """Each row's group of replicates, NaN where it has none."""
        if self.group is None:
            return None
        codes = self.parser[self.group].categories.codes
        return np.where(codes < 0, np.nan, codes)

    def row_names(self, rows: np.ndarray) -> pd.DataFrame:
        """How the user finds these rows: by the `id` or a column like ids, and by their number in the file."""
        ids = [name for name, reason in self.schema.left_out.items() if reason.startswith(IDS)]
        ids += [name for name in self.parser.names if isinstance(self.schema.features.get(name), Image)]
        names = self.parser.raw.frame[[self.id] if self.id else ids[:1]].iloc[rows]
        return names.assign(**{ROW: names.index}).reset_index(drop=True)

    def _named_columns(self) -> dict[str, str]:
        named = dict.fromkeys(select(self.options.drop, self.parser.names), option("drop"))
        named |= {name: option(role) for name, role in ((self.id, "id"), (self.group, "group")) if name}
        for name in (name for name in self.targets if name in named):
            raise InputError(f"the column {name!r} is a target, and is also named with {named[name]}")
        return named

    def _read_targets(self) -> tuple[dict[str, Kind], pd.DataFrame]:
        task = self.options.task
        # Beside other targets, the hint concerns whole numbers only, and words stay classes.
        hint = "auto" if task == "regression" and len(self.targets) > 1 else task
        kinds, y = infer_targets(self.parser, self.targets, hint, strict=True)
        check_no_free_text(y)
        for name, column in y.items():
            if column.dtype == "category" or column.isna().all() or not holds_numbers(column, hint=task):
                y[name] = as_classes(column)
        return kinds, y

    def _screen(self, column: Column) -> Kind | str | None:
        """The reason against a column, if there is one, or the kind of one that is only ticked."""
        filled = column.filled
        if not filled.any():
            return "empty"
        # Such a column, like the date of labelling, flatters the estimate and does nothing for the other rows.
        if not filled.all() and any(filled[~rows].mean() < 0.05 * filled[rows].mean() for rows in self._labeled_sets):
            return "filled only for labelled rows"
        if self.new and column.name in self.new.raw.frame and not self.new[column.name].filled.any():
            return "empty in the rows to predict"
        tick = Tick.recognise(column)
        return "constant" if tick and filled.all() else tick

    def _screen_contents(self, kinds: dict[str, Kind]) -> dict[str, str]:
        """The reasons against columns of images and texts. Those that name the label, and stay, join `echoes`."""
        named, reasons = select([*self.options.text, *self.options.images], kinds), {}
        for name, kind in kinds.items():
            may_go = name not in named and len(kinds) > len(reasons) + 1
            if isinstance(kind, Image) and may_go:
                reasons[name] = f"{IDS}; to learn from these images, name them with {option('images')}"
            for target in (own for own in self.targets if isinstance(kind, Text) and self.known[own].any()):
                known, texts = self.known[target].to_numpy(), self.X[name]
                others = self.new[name].cells if self.new and name in self.new.names else texts[~known]
                excess, is_one_sided = label_mentions(texts[known], self.parser[target].cells[known], others)
                if excess > OFTEN and is_one_sided and may_go:
                    reasons[name] = "repeats the label, in labelled rows only"
                elif excess > (OFTEN if is_one_sided else NEARLY_ALWAYS):
                    self.echoes.append(name)
        return reasons

    @cached_property
    def _labeled_sets(self) -> list[np.ndarray]:
        """Masks of the rows that know each target, and any target, where there are others to compare them with."""
        masks = [known for known in self.known.to_numpy(bool).T if (~known).sum() >= 10]
        labeled = self.known.any(axis=1).to_numpy(bool, copy=True)
        if 0 < (~labeled).sum() < 10:
            # A few rows that lack nearly everything, such as failed samples, say nothing about a column.
            rows = self.parser.raw.frame[~labeled].to_numpy(object, na_value="")
            labeled[~labeled] = [
                np.mean([str(cell).strip().lower() in NO_VALUE for cell in row]) >= 0.5 for row in rows
            ]
        return [rows for rows in (*masks, labeled) if rows.any() and not rows.all()]


def _natural_order(name: str) -> list[tuple[int, str]]:
    """x2 comes before x10, in any letter case."""
    parts = re.findall(r"\d+|\D+", name.casefold())
    return [*((len(part) * part.isdigit(), part) for part in parts), (-1, name)]
