"""The benchmark of Chapelle, Schölkopf and Zien (2006): MATLAB files of rows, and of official splits."""

from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table
from fewlabel.data.files import File, fixed_layout

TASKS = ("binary", "multiclass")


class Options(Settings):
    """The files of one dataset of the benchmark.

    `path` holds `X` and `y`. Each file of `splits` holds `idxLabs` and `idxUnls`, a split a row, counted from 1.
    """

    path: File
    splits: tuple[File, ...] = ()


@fixed_layout
def load(options: Options, task: str | None) -> Table:
    """Read the table with its splits. They have no test rows: the benchmark is transductive."""
    import numpy as np
    import pandas as pd
    from scipy import sparse

    from fewlabel.core.protocol.splits import Split
    from fewlabel.data.formats.matlab import read_variables
    from fewlabel.data.links import positions

    rows, classes = read_variables(options.path.read(), ["X", "y"])
    X = sparse.csr_array(rows) if sparse.issparse(rows) else pd.DataFrame(rows).add_prefix("x")
    y = pd.Series(classes.ravel().astype(int), dtype="category", name="class")

    splits = []
    for file in options.splits:
        all_labeled, all_unlabeled = read_variables(file.read(), ["idxLabs", "idxUnls"])
        for repeat, (labeled, unlabeled) in enumerate(zip(all_labeled, all_unlabeled, strict=True)):
            labeled = np.sort(positions(labeled.astype(int) - 1, len(y)))
            unlabeled = np.sort(positions(unlabeled.astype(int) - 1, len(y)))
            splits.append(Split(labeled, unlabeled, np.empty(0, int), repeat, len(labeled)))
    return Table(X, y, splits=splits)
