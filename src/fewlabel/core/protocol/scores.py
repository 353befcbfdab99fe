"""The format of `scores.csv`, the table that every significance test and figure of scores reads.

A method's `twin` is its supervised twin: the same method without unlabelled rows. A `variant` is one choice of its
parameters, and the `setting` is transductive or inductive.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

COLUMNS = {
    "experiment": "str",
    "task": "str",
    "dataset": "str",
    "simulated": "bool",
    "rows_of": "str",  # Datasets that share their rows share this name, and count once in a test.
    "method": "str",
    "twin": "str",
    "variant": "str",
    "setting": "str",
    "n_labeled": "int64",
    "repeat": "int64",
    "metric": "str",
    "value": "float64",
    "seconds": "float64",
    "status": "str",
    "budget": "str",  # Such as `1%` or `5 per class`. Empty for a count, and absent from the first release's files.
}
# How a row's `status` begins.
OK = "ok"
SKIPPED = "skipped"
FAILED = "failed"
CONSTANT = "Constant"  # The method that ignores the features.


def scores_table(rows: Iterable[Mapping[str, object]]) -> pd.DataFrame:
    """Rows as a table with the columns and types of the format."""
    return pd.DataFrame(list(rows), columns=list(COLUMNS)).astype(COLUMNS).fillna({"budget": ""})


def read_scores(path: Path) -> pd.DataFrame:
    """Read the file exactly: names such as `NA` stay text, and values keep every digit."""
    scores = pd.read_csv(path, dtype=COLUMNS | {"value": "object"}, keep_default_na=False, na_values={"value": [""]})
    scores = scores.astype({"value": float})  # The parser of pandas 3.0 would round the last digit.
    return scores if "budget" in scores else scores.assign(budget="")
