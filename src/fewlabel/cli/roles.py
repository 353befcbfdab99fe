"""A user's table with a role for each column: target, feature, or left out for a reason."""

import re
from argparse import Namespace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.cli.console import some
from fewlabel.cli.files import open_table, reading_options
from fewlabel.core.errors import InputError
from fewlabel.core.task import holds_numbers
from fewlabel.data.files import blaming
from fewlabel.data.tables.columns import is_identifier
from fewlabel.data.tables.options import select
from fewlabel.data.tables.overwrite import ROW
from fewlabel.data.tables.read import fingerprint_columns, molecule_columns
from fewlabel.data.tables.targets import for_task, task_of
from fewlabel.data.tables.values import NO_VALUE

SUFFIXES = ("_predicted", "_confidence")


class UserTable:
    """Reads DATA. `classes` and `numbers` hold the targets of each kind, and `left_out` a reason by column.

    `X` is made from the columns that `sources` names. `new` is another table to be predicted.
    """

    def __init__(self, args: Namespace, new: Path | None = None) -> None:
        self.args = args
        self.cells, self.columns, self.dialect = open_table(args.data, reading_options(args))
        self.new = (
            open_table(new, reading_options(args, targets=None, sheet=None, header=None, nominal=[])) if new else None
        )
        self.ticked: list[str] = []  # Columns with one mark or nothing, such as `x`.
        with blaming(args.data.name):
            names = list(self.cells.frame.columns)
            self.targets = select(args.target, names)
            self.id, self.group = (select([name], names)[0] if name else None for name in (args.id, args.group))
            self.left_out = self._not_features(names)
            y = self._read_targets()
            self.classes, self.numbers = y.select_dtypes("category"), y.select_dtypes("number")
            self.known = y.notna()
            # Sorted, so that moving a column changes no prediction.
            self.X = self._read_features(sorted(set(names).difference(self.targets, self.left_out), key=_by_name))
            self.left_out = {name: self.left_out[name] for name in names if name in self.left_out}

    def groups(self) -> np.ndarray | None:
        """Each row's group of replicates, NaN where it has none."""
        if self.group is None:
            return None
        codes = self.columns.as_nominal(self.group).codes
        return np.where(codes < 0, np.nan, codes)

    def row_names(self, rows: np.ndarray) -> pd.DataFrame:
        """How the user finds these rows: by `--id` or a column that looks like ids, and by their number in the file."""
        ids = [name for name, reason in self.left_out.items() if reason == "ids or free text"]
        names = self.cells.frame[[self.id] if self.id else ids[:1]].iloc[rows]
        return names.assign(**{ROW: names.index}).reset_index(drop=True)

    def _not_features(self, names: list[str]) -> dict[str, str]:
        left_out = dict.fromkeys(select(self.args.ignore, names), "--ignore")
        left_out |= {name: flag for name, flag in ((self.id, "--id"), (self.group, "--group")) if name}
        for name in (name for name in self.targets if name in left_out):
            raise InputError(f"the column {name!r} is a target, and is also named with {left_out[name]}")
        for name in names:
            stem, _, suffix = name.rpartition("_")
            ours = f"_{suffix}" in SUFFIXES and (stem in names or all(stem + each in names for each in SUFFIXES))
            if (ours or name == ROW) and name not in self.targets:
                left_out.setdefault(name, "earlier output")
        return left_out

    def _read_targets(self) -> pd.DataFrame:
        y = pd.DataFrame(index=pd.RangeIndex(len(self.cells.frame)))
        for name in self.targets:
            as_numbers = self.args.task == "regression" and len(self.targets) == 1
            column = pd.Series(self.columns.typed(name, is_target=True, as_numbers=as_numbers), name=name)
            if column.isna().all():
                is_number = False
            elif column.dtype == "category":
                task_of(column.to_frame())  # It refuses free text.
                is_number = False
            else:
                is_number = holds_numbers(column, hint=self.args.task or "auto")
            y[name] = column if is_number else for_task(column.to_frame(), "multiclass")
        return y

    def _read_features(self, names: list[str]) -> pd.DataFrame:
        self.molecules = molecule_columns(self.columns, names, self.columns.options)
        typed = {}
        for name in (name for name in names if name not in self.molecules):
            try:
                column = self.columns.typed(name)
            except InputError:
                # A column that is left out anyway may hold anything.
                if not self._follows_the_labels(self.columns.distinct(name).codes >= 0):
                    raise
                self.left_out[name] = "filled only for labelled rows"
                continue
            if reason := self._reason_against(name, column):
                self.left_out[name] = reason
            elif len(pd.unique(column[~pd.isna(column)])) == 1:
                self.ticked.append(name)
                typed[name] = 1.0 * ~pd.isna(column)
            else:
                typed[name] = column
        self.sources = [*typed, *self.molecules]
        if not self.sources:
            reasons = [f"{name} ({reason})" for name, reason in self.left_out.items()]
            raise InputError("no column is left to learn from" + (f"; left out: {some(reasons)}" if reasons else ""))
        blocks = [fingerprint_columns(self.columns, name) for name in self.molecules]
        return pd.concat([pd.DataFrame(typed), *blocks], axis=1)

    def _reason_against(self, name: str, column: Any) -> str | None:
        filled = ~pd.isna(column)
        if not filled.any():
            return "empty"
        if self._follows_the_labels(filled):
            return "filled only for labelled rows"
        if self.new and name in self.new.cells.frame and (self.new.columns.distinct(name).codes < 0).all():
            return "empty in the rows to predict"
        if filled.all() and (column == column[0]).all():
            return "constant"
        return "ids or free text" if name not in self.columns.nominal and is_identifier(name, column) else None

    def _follows_the_labels(self, filled: np.ndarray) -> bool:
        """Such a column, like the date of labelling, flatters the estimate and does nothing for the other rows."""
        return any(filled[~rows].mean() < 0.05 * filled[rows].mean() for rows in self._labeled_sets)

    @cached_property
    def _labeled_sets(self) -> list[np.ndarray]:
        """Masks of the rows that know each target, and any target, where there are others to compare them with."""
        masks = [known for known in self.known.to_numpy(bool).T if (~known).sum() >= 10]
        labeled = self.known.any(axis=1).to_numpy(bool, copy=True)
        if (~labeled).sum() < 10:
            # A few rows that lack nearly everything, such as failed samples, say nothing about a column.
            texts = self.cells.frame[~labeled].astype("str").apply(lambda column: column.str.strip().str.casefold())
            labeled[~labeled] = (texts.isna() | texts.isin(NO_VALUE)).mean(axis=1) >= 0.5
        return [rows for rows in (*masks, labeled) if rows.any() and not rows.all()]


def _by_name(name: str) -> list[tuple[int, str]]:
    """x2 comes before x10, in any letter case."""
    parts = re.findall(r"\d+|\D+", name.casefold())
    return [*((len(part) * part.isdigit(), part) for part in parts), (-1, name)]
