"""The benchmark of Chapelle, Schölkopf and Zien (2006): MATLAB files of rows, and of official splits."""

from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table
from fewlabel.data.files import File

TASKS = ("binary", "multiclass")


class Options(Settings):
    """`path` holds `X` and `y`. Each file of `splits` holds `idxLabs` and `idxUnls`, a split a row, counted from 1."""

    path: File
    splits: tuple[File, ...] = ()


def load(options: Options, task: str | None) -> Table:
    """The table with its splits. They have no test rows: the benchmark is transductive."""
    import numpy as np
    import pandas as pd
    from scipy import sparse

    from fewlabel.core.protocol.splits import Split
    from fewlabel.data.formats.matlab import read_mat

    data, splits = read_mat(options.path.read()), []
    for file in options.splits:
        given = read_mat(file.read())
        for repeat, rows in enumerate(zip(given["idxLabs"], given["idxUnls"], strict=True)):
            labeled, unlabeled = (np.sort(part.astype(int) - 1) for part in rows)
            splits.append(Split(labeled, unlabeled, np.empty(0, int), repeat, len(labeled)))
    X = sparse.csr_array(data["X"]) if sparse.issparse(data["X"]) else pd.DataFrame(data["X"]).add_prefix("x")
    return Table(X, pd.Series(data["y"].ravel().astype(int), dtype="category", name="class"), splits=splits)
