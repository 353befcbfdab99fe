"""The rows that are most worth labelling next."""

import warnings
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.automatic.network import LINKS, network_features
from fewlabel.columns.table_encoder import TableEncoder
from fewlabel.core.errors import InputError, option
from fewlabel.core.task import TaskHint
from fewlabel.data.tables.notes import ReadingNote
from fewlabel.data.tables.schema import ASKED, ROW
from fewlabel.data.tables.write import as_saved, with_columns, write_table
from fewlabel.labeling.rounds import open_round
from fewlabel.labeling.table import LabelingTable
from fewlabel.methods.active.learning_curve import label_gain
from fewlabel.methods.active.query import query
from fewlabel.report.formatting import listed


class Asker:
    """Targets of one kind that the same rows know share a learner."""

    def __init__(self, table: LabelingTable, seed: int = 0) -> None:
        self.table, self.seed, self.X, self.encoder = table, seed, table.X, table.encoder
        if table.graph is not None:
            features = TableEncoder("standard", by_column=table.encoders).fit_transform(table.X)
            self.X, self.encoder = network_features(features, table.graph)[0][LINKS], None

    def _learners(self) -> Iterator[tuple[list[str], pd.DataFrame, TaskHint]]:
        table, together = self.table, dict[tuple[TaskHint, bytes], list[str]]()
        for name in (name for name in table.targets if table.known[name].any()):
            task: TaskHint = "regression" if name in table.numbers else "classification"
            if name in table.listed:
                yield [name], table.listed[name].y, task
            else:
                together.setdefault((task, table.known[name].to_numpy().tobytes()), []).append(name)
        for (task, _), names in together.items():
            yield names, (table.numbers if task == "regression" else table.classes)[names], task

    def pick(self, n: int, strategy: Any = "diverse", find: str | None = None) -> np.ndarray:
        """Positions of `n` rows. The learners take turns."""
        learners = [(y, task) for _, y, task in self._learners()]
        if find is not None and len(learners) > 1:
            raise InputError(f"{option('find')} takes one {option('targets')}")
        if not self.table.targets or not self.table.known.any().all():
            learners.append((None, "auto"))
        picks = [
            query(self.X, y, n, strategy, self.seed, encoder=self.encoder, find=find, task=task, unlabeled=np.nan)
            for y, task in learners
        ]
        in_turn = dict.fromkeys(row for turn in zip_longest(*picks) for row in turn if row is not None)
        return np.array(list(in_turn)[:n], int)

    def payoff(self) -> list[str]:
        """Whether more labels still pay, for each learner."""
        learners, said = list(self._learners()), []
        for names, y, task in learners:
            gain = label_gain(self.X, y, self.seed, encoder=self.encoder, task=task, unlabeled=np.nan)
            said.append(f"For {listed(names)}: " * (len(learners) > 1) + " ".join(gain.sentences()))
        return said


def rows_to_label(table: LabelingTable, rows: np.ndarray, how: str) -> pd.DataFrame:
    """These rows as they were saved, each with its number in the file, and `how` it was asked for."""
    numbers = table.parser.raw.frame.index
    return with_columns(table.parser.raw, {ROW: numbers, ASKED: np.full(len(numbers), how)}).iloc[rows]


def add_to_round(table: LabelingTable, asked: pd.DataFrame, path: Path) -> None:
    """Write the rows below those of an earlier round. One that waits there already is not added again."""
    if path.suffix.lower() == ".xlsx":
        raise InputError(f"adding to {path} would lose its formatting and other sheets; give each round a workbook")
    with warnings.catch_warnings(action="error", category=ReadingNote):
        try:
            earlier = open_round(path, table.parser)
        except ReadingNote as cause:
            raise InputError(f"{path} holds more than a table ({cause}); give the new round another name") from None
    kept = as_saved(earlier.raw)
    waiting = pd.to_numeric(kept[ROW], errors="coerce") if ROW in kept else []
    write_table(pd.concat([kept, asked[~asked[ROW].isin(waiting)]]), path, earlier.dialect)
