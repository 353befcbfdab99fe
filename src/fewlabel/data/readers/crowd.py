"""Labels from a crowd: a table with a row for each vote, and a table of gold labels."""

from typing import Any, Literal

from pydantic import PositiveInt

from fewlabel.columns.column import Column
from fewlabel.core.errors import InputError
from fewlabel.core.settings import Settings
from fewlabel.core.types.votes import Votes, VoteSet, long_columns
from fewlabel.data.files import File, error_context
from fewlabel.data.tables.cells import read_cells
from fewlabel.data.tables.options import TableOptions

TASKS = ("votes",)


class Options(Settings):
    """`path` has the columns item, worker and label, and `gold` item and label: in that order if `header` is false."""

    path: File
    gold: File
    header: Literal[False] | PositiveInt | None = None


def load(options: Options, task: str | None) -> VoteSet:
    """The votes and the gold labels. Gold labels of items without a vote are left out."""
    import pandas as pd

    cast = _read(options.path, ["item", "worker", "label"], options)
    gold = _read(options.gold, ["item", "label"], options).dropna().drop_duplicates()
    for item in gold["item"][gold["item"].duplicated()]:
        raise InputError(f"{options.gold.name} gives the item {item!r} two labels")
    with error_context(options.path.name):
        if (unnamed := cast[["item", "worker"]].isna().any(axis=1) & cast.notna().any(axis=1)).any():
            raise InputError(f"row {unnamed.idxmax()} names no item or no worker")
        votes = Votes.from_long(cast["item"], cast["worker"], cast["label"])
    spelling = {str(own).casefold(): own for own in votes.classes.tolist()}
    labels = [spelling.get(label.casefold(), label) for label in gold["label"]]
    y = pd.Series(labels, gold["item"], object).reindex(votes.items).reset_index(drop=True)
    if not y.isin(votes.classes).any():
        raise InputError(f"{options.gold.name} and {options.path.name} share no item, or no label")
    return VoteSet(votes, y)


def _read(file: File, names: list[str], options: Options) -> Any:
    """The named columns as text."""
    import pandas as pd

    cells = read_cells(file, TableOptions(header=options.header)).frame
    with error_context(file.name):
        if options.header is False:
            found = dict(zip(names, cells.columns, strict=False))
        else:
            found = dict(zip(("item", "worker", "label"), long_columns(cells), strict=True))
        for name in (name for name in names if found.get(name) is None):
            raise InputError(f"it has no column {name!r}; it needs {', '.join(names)}")
        # Ids that differ in letter case are different ids; labels that do are one label.
        case = {name: TableOptions(match_case=None if name == "label" else True) for name in names}
        typed = {name: Column(cells[found[name]], case[name]).categories for name in names}
    # A spreadsheet may write 7 as 7.0 in one of the two files.
    return pd.DataFrame(typed, cells.index).astype("str").replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)
