"""People type labels into an output. Repeating the command that wrote it must not undo that work."""

import warnings
from collections import Counter
from pathlib import Path

import pandas as pd

from fewlabel.cli.files import open_table
from fewlabel.cli.roles import ROW
from fewlabel.core.errors import InputError
from fewlabel.data.tables.options import TableOptions
from fewlabel.data.tables.values import NO_VALUE
from fewlabel.report.words import counted


def protect_added_labels(out: Path, source: Path, cells: pd.DataFrame, targets: list[str]) -> None:
    """Refuse to replace `out` if it was made from this table and holds labels that the table lacks."""
    if not out.exists() or not targets:
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            earlier = open_table(out, TableOptions(targets=targets)).cells.frame
    except InputError:
        return
    if not set(cells.columns) <= set(earlier.columns):
        return
    theirs, ours = _labels(earlier, targets), _labels(cells, targets)
    if ROW in earlier and ROW not in cells:  # A list from `ask`, whose rows say where they belong.
        rows = pd.to_numeric(earlier[ROW], errors="coerce")
        added = int((theirs.notna().to_numpy() & ours.reindex(rows).isna().to_numpy()).sum())
    else:
        # Counts, since the rows may have been sorted. A label that was corrected in the source is no added one.
        theirs_counted, ours_counted = (Counter(labels.melt().dropna().itertuples(False)) for labels in (theirs, ours))
        is_newer = out.stat().st_mtime >= source.expanduser().stat().st_mtime
        added = (theirs_counted - ours_counted).total() * (is_newer or theirs_counted.total() > ours_counted.total())
    if added:
        raise InputError(
            f"{out} holds {counted(added, 'label')} that {source} lacks; choose another --out, or add --force to "
            "replace it"
        )


def _labels(cells: pd.DataFrame, targets: list[str]) -> pd.DataFrame:
    """The targets as text, spelt alike in every format. Numbers lose their closing zeros."""
    texts = cells.reindex(columns=targets).astype("str").apply(lambda column: column.str.strip().str.casefold())
    texts = texts.replace({",": ".", r"^(-?\d+[.,]\d*?)0+$": r"\1"}, regex=True).replace(r"[.,]$", "", regex=True)
    return texts.mask(texts.isin(NO_VALUE))
