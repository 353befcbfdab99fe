"""A user's table, read for labelling: its targets may mix classes and numbers, and useless columns are left out."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field

from fewlabel.columns.column import Column
from fewlabel.columns.table_encoder import TableEncoder
from fewlabel.columns.types import Image, Kind, Text
from fewlabel.columns.values import NO_VALUE
from fewlabel.core.errors import InputError, option
from fewlabel.core.task import TaskHint, holds_numbers
from fewlabel.core.types.schema import ID_ENDING
from fewlabel.data.files import File, error_context
from fewlabel.data.tables.cells import read_cells
from fewlabel.data.tables.options import TableOptions, Texts, select
from fewlabel.data.tables.parser import TableParser
from fewlabel.data.tables.schema import IDS, ROW, TableSchema, infer_features, read_by
from fewlabel.data.tables.series import with_series
from fewlabel.data.tables.targets import as_classes, check_no_free_text, infer_targets
from fewlabel.labeling.encoding import NEARLY_ALWAYS, OFTEN, choose_encoders, label_mentions
from fewlabel.labeling.label_lists import ListedLabels
from fewlabel.labeling.linked import LinkedTables, is_database
from fewlabel.labeling.links import read_links
from fewlabel.labeling.rounds import with_labels

KEYS = "keys"
_SHOWN = 100  # characters of a text


class LabelingOptions(TableOptions):
    """Rows with one value in the column `group` are replicates. `labels` are files that `ask` wrote."""

    task: TaskHint = "auto"
    group: str | None = None
    coordinates: Texts = Field(default_factory=list)
    labels: list[Path] = Field(default_factory=list)
    links: Path | None = None
    key: Texts = Field(default_factory=list)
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

    Of the classes, those in `listed` are sets or paths of labels. `new` is a file of other rows to predict, and `new_X`
    their features, read by the `schema`. `linked` are the other tables of a database, and `graph` holds the links.
    """

    def __init__(self, path: Path, options: LabelingOptions, new: Path | None = None) -> None:
        self.path, self.options = path, options
        self.linked = LinkedTables(path, options, options.key) if is_database(path) else None
        if options.key and not self.linked:
            raise InputError(f"{option('key')} is for an SQLite file or a folder of tables; see {option('links')}")
        if new and (self.linked or options.links):
            raise InputError(f"{option('predict')} knows no links; add the new rows to the table, without labels")
        self.parser, self.conflicts = self._open()
        parser, options = self.parser, self.options
        own_layout: dict[str, object] = {"targets": [], "sheet": None, "header": None, "nominal": []}
        self.new = open_table(new, parser.options.model_copy(update=own_layout), parser.decimal) if new else None
        if self.new and not self.new.dialect.encoding:  # The labels that are written there come from this file.
            self.new.dialect = replace(self.new.dialect, encoding=parser.dialect.encoding)
        with error_context(path.name):
            self.targets = select(parser.options.targets or [], parser.names)
            ids = [name for name in parser.names if options.links and ID_ENDING.search(name)]
            self.id, self.group, self.time = (
                select([own], parser.names)[0] if own else None
                for own in (
                    options.id or "".join(ids[:1]),
                    options.group,
                    None if parser.raw.gathered else options.time,
                )
            )
            named = self._named_columns()
            target_kinds, y = self._read_targets()
            self.classes, self.numbers, self.known = y.select_dtypes("category"), y.select_dtypes("number"), y.notna()
            # Sorted, so that moving a column changes no prediction.
            names = sorted(set(parser.names).difference(self.targets), key=_natural_order)
            kinds, reasons, self.X = infer_features(
                parser, names, lambda own: named.get(own.name) or self._screen(own), not (self.linked or options.links)
            )
        self.echoes: list[str] = []
        for name, reason in self._screen_contents(kinds).items():
            reasons[name] = reason
            del kinds[name], self.X[name]
        self.encoders = choose_encoders(kinds, select(options.text, names), options.text_model, options.image_model)
        left_out = {name: reasons[name] for name in parser.names if name in reasons}
        self.schema = TableSchema(kinds, target_kinds, left_out, options, parser.decimal)
        with error_context(new.name if new else ""):
            self.new_X = read_by(kinds, self.new) if self.new else None
        self.graph = self._read_links(options.links) if options.links else None
        if self.linked:
            with error_context(path.name):
                self.X = pd.concat([self.X, self.linked.aggregates([*self.targets, *left_out])], axis=1)
        if self.X.empty:
            self.X = pd.DataFrame({"nothing": np.zeros(len(y))})

    def _open(self) -> tuple[TableParser, pd.DataFrame]:
        """The table with the labels of all rounds, and their conflicts."""
        if self.linked:
            self.options = self.options.model_copy(update=self.linked.own_columns)
            parser = with_series(TableParser(self.linked.tables[self.linked.name], self.options))
        else:
            parser = open_table(self.path, self.options)
        if self.path.is_dir() and not self.options.targets:
            parser.options = parser.options.model_copy(update={"targets": parser.raw.targets})
        return with_labels(parser, self.options.labels)

    def _read_links(self, path: Path) -> Any:
        names = self.row_names(np.arange(len(self.known)))
        if names.shape[1] < 2:
            raise InputError(f"{option('links')} needs {option('id')}, the column whose values the links name")
        return read_links(path, names.set_index(ROW).iloc[:, 0], self.path.name)

    @property
    def inputs(self) -> list[Path]:
        """The files that were read, with the table last."""
        others = [*self.options.labels, self.options.links, *(self.linked.files if self.linked else ())]
        return [*filter(None, others), self.path]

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

    def groups(self, parser: TableParser) -> np.ndarray | None:
        """The group of replicates of each row of this table or the new one, NaN for none. An id that repeats is one."""
        name = self.group or self.id or ""
        if name not in parser.names or (not self.group and parser[name].distinct.counts.max(initial=0) < 2):
            return None
        codes = parser[name].categories.codes
        return np.where(codes < 0, np.nan, codes)

    def row_names(self, rows: np.ndarray) -> pd.DataFrame:
        """How the user finds these rows: by the `id` or a column like ids, and by their number in the file."""
        ids = [name for name, reason in self.schema.left_out.items() if reason.startswith(IDS)]
        ids += sorted(self.linked.schema.ids(self.linked.name)) if self.linked else []
        ids += [name for name in self.parser.names if isinstance(self.schema.features.get(name), Image)]
        names = self.parser.raw.frame[[self.id] if self.id else ids[:1]].iloc[rows]
        return names.assign(**{ROW: names.index}).reset_index(drop=True)

    def _named_columns(self) -> dict[str, str]:
        named = dict.fromkeys(select(self.options.drop, self.parser.names), option("drop"))
        named |= dict.fromkeys(self.linked.keys.difference(self.targets) if self.linked else (), KEYS)
        roles = (self.id, "id"), (self.group, "group"), (self.time, "time")
        named |= {name: option(role) for name, role in roles if name}
        for name in (name for name in self.targets if name in named):
            raise InputError(f"the column {name!r} is a target, and is also named with {named[name]}")
        return named

    def _read_targets(self) -> tuple[dict[str, Kind], pd.DataFrame]:
        task = self.options.task
        # Beside other targets, the hint concerns whole numbers only, and words stay classes.
        hint = "auto" if task == "regression" and len(self.targets) > 1 else task
        kinds, y = infer_targets(self.parser, self.targets, hint, strict=True)
        may_list = [name for name in y.select_dtypes("category") if task == "auto" or self.options.label_separator]
        self.listed = {name: own for name in may_list if (own := ListedLabels.recognise(self.parser[name]))}
        check_no_free_text(y.drop(columns=list(self.listed)))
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
        named, reasons = select([*self.options.text, *self.options.images], kinds), dict[str, str]()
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
