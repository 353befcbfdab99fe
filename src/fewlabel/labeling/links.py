"""A file of links between the rows of a user's table."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from fewlabel.core.errors import InputError
from fewlabel.core.types.keys import check_ids, find_rows
from fewlabel.data.files import File, error_context
from fewlabel.data.tables.cells import read_cells
from fewlabel.data.tables.notes import note
from fewlabel.data.tables.options import TableOptions

ENDS = (("source", "target"), ("from", "to"))


def read_links(path: Path, ids: pd.Series, table_name: str) -> sparse.csr_array:
    """Rows × rows weights, from a link a line: two columns of `ids`, and perhaps one named `weight`."""
    check_ids(ids, table_name)

    def rows_of(keys: pd.Series) -> np.ndarray:
        return find_rows(keys, path.name, ids, table_name, allow_dangling=True)

    cells = read_cells(File(path=path), TableOptions(targets=[])).frame
    if (rows_of(cells.columns.to_series()[:2]) >= 0).all():  # A first link looks like a header.
        cells = read_cells(File(path=path), TableOptions(targets=[], header=False)).frame
    with error_context(path.name):
        found = pd.DataFrame({name: rows_of(own) for name, own in cells.items()})
        at = {name.strip().casefold(): j for j, name in enumerate(cells.columns)}
        named = [[at[name] for name in pair] for pair in ENDS if at.keys() >= set(pair)]
        ends = named[0] if named else np.flatnonzero((found >= 0).mean() >= 0.5)[:2]
        if len(ends) < 2 or (found.iloc[:, ends] < 0).to_numpy().mean() > 0.5:
            raise InputError(
                f"it needs two columns with the values of {ids.name!r} in {table_name}, a link in each row"
            )
        pairs, weights = found.iloc[:, ends].to_numpy(), np.ones(len(cells))
        if "weight" in at:
            texts = cells.iloc[:, at["weight"]].astype("str").str.replace(",", ".")
            weights = pd.to_numeric(texts, errors="coerce").to_numpy(float)
            if (bad := ~np.isfinite(weights) | (weights < 0)).any():
                raise InputError(f"row {cells.index[bad.argmax()]} has no weight of 0 or more")
    if (lost := (pairs < 0).any(axis=1)).any():
        first = cells.index[lost.argmax()]
        note(f"{path.name}: links to ids that {table_name} lacks are left out ({lost.sum():,}, from row {first})")
    # A link that is given twice, or both ways, counts once.
    links = pd.Series(weights[~lost]).groupby(list(np.sort(pairs[~lost], axis=1).T)).max()
    rows, columns = (links.index.get_level_values(level) for level in (0, 1))
    return sparse.csr_array((links.to_numpy(), (rows, columns)), shape=(len(ids), len(ids)))
