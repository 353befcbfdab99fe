"""The rows that are most worth labelling next."""

from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.task import TaskHint
from fewlabel.data.tables.schema import ROW
from fewlabel.data.tables.write import with_columns
from fewlabel.labeling.table import LabelingTable
from fewlabel.methods.active.query import query


def pick_rows(table: LabelingTable, n: int, strategy: Any = "diverse", seed: int = 0) -> np.ndarray:
    """Positions of `n` rows. Targets of one kind that the same rows know share a learner, and learners take turns."""
    together: dict[tuple[TaskHint, bytes], list[str]] = {}
    for name in (name for name in table.targets if table.known[name].any()):
        task: TaskHint = "regression" if name in table.numbers else "classification"
        together.setdefault((task, table.known[name].to_numpy().tobytes()), []).append(name)
    picks = []
    for (task, _), names in together.items():
        y = (table.numbers if task == "regression" else table.classes)[names]
        picks.append(query(table.X, y, n, strategy, seed, encoder=table.encoder, task=task, unlabeled=np.nan))
    if not table.targets or not table.known.any().all():
        picks.append(query(table.X, None, n, strategy, seed, encoder=table.encoder))
    in_turn = dict.fromkeys(row for turn in zip_longest(*picks) for row in turn if row is not None)
    return np.array(list(in_turn)[:n], int)


def rows_to_label(table: LabelingTable, rows: np.ndarray) -> pd.DataFrame:
    """These rows as they were saved, each with its number in the file."""
    return with_columns(table.parser.raw, {ROW: table.parser.raw.frame.index}).iloc[rows]
