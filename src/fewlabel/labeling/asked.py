"""Remember how rows were asked for, since only those drawn at random give a fair estimate of the score.

The file that `ask` writes says so in a column. For labels that are typed straight into the table, each batch is also
recorded in the user's state folder, under a digest of the table's features.
"""

from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
from platformdirs import user_state_path

from fewlabel.data.tables.schema import ASKED
from fewlabel.labeling.table import LabelingTable

RANDOM = "random"
# Unless most of a batch was labelled, those of its rows that were may have been picked in another way.
FINISHED = 0.8


def remember(table: LabelingTable, rows: np.ndarray, strategy: str) -> None:
    """Record a batch."""
    if (found := _keys(table)) is not None:
        path, keys = found
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a") as file:
                print(int(strategy == RANDOM), *keys[rows], file=file)


def drawn_at_random(table: LabelingTable) -> np.ndarray:
    """For each row, 1 if it was drawn at random, 0 if a query picked it, and NaN if it was never asked for."""
    at_random, labeled = np.full(len(table.X), np.nan), table.known.any(axis=1).to_numpy()
    if (found := _keys(table)) is not None:
        path, keys = found
        with suppress(OSError, ValueError):
            for is_random, *asked in sorted(map(str.split, path.read_text().splitlines())):
                rows = np.isin(keys, np.array(asked, np.uint64))
                if rows.any() and labeled[rows].mean() >= FINISHED:
                    at_random[rows] = int(is_random)
    if ASKED in table.parser.names:
        column = table.parser[ASKED]
        at_random[column.filled] = (column.cells.astype("str").str.strip().str.lower() == RANDOM)[column.filled]
    return at_random


def _keys(table: LabelingTable) -> tuple[Path, np.ndarray] | None:
    """The table's record, and a key for each row. Sorting the table changes neither."""
    features = table.X.select_dtypes(["number", "category", "str"])
    if features.empty:
        return None
    hashes = pd.util.hash_pandas_object(features, index=False)
    keys = hashes.to_numpy() + hashes.groupby(hashes).cumcount().to_numpy(np.uint64)
    return user_state_path("fewlabel") / "asked" / f"{keys.sum():016x}", keys
