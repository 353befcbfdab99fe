"""Labels from a crowd: a table with a row for each vote, and a table of gold labels."""

from typing import Literal

import pandas as pd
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
    """The files of a crowd's labels.

    `path` has the columns item, worker and label, and `gold` has item and label. They are found by name, or in that
    order if `header` is false.
    """

    path: File
    gold: File
    header: Literal[False] | PositiveInt | None = None


def load(options: Options, task: str | None) -> VoteSet:
    """Read the votes and the gold labels. Gold labels of items without a vote are left out."""
    vote_rows = _read_columns(options.path, ["item", "worker", "label"], options)
    gold = _read_columns(options.gold, ["item", "label"], options).dropna().drop_duplicates()
    repeated_items = gold["item"][gold["item"].duplicated()]
    if len(repeated_items):
        raise InputError(f"{options.gold.name} gives the item {repeated_items.iloc[0]!r} two labels")

    with error_context(options.path.name):
        is_unnamed = vote_rows[["item", "worker"]].isna().any(axis=1) & vote_rows.notna().any(axis=1)
        if is_unnamed.any():
            raise InputError(f"row {is_unnamed.idxmax()} names no item or no worker")
        votes = Votes.from_long(vote_rows["item"], vote_rows["worker"], vote_rows["label"])

    # Gold labels take the spelling of the votes.
    spelling = {str(label).casefold(): label for label in votes.classes.tolist()}
    labels = [spelling.get(label.casefold(), label) for label in gold["label"]]
    gold_by_item = pd.Series(labels, index=gold["item"], dtype=object)
    y = gold_by_item.reindex(votes.items).reset_index(drop=True)
    if not y.isin(votes.classes).any():
        raise InputError(f"{options.gold.name} and {options.path.name} share no item, or no label")
    return VoteSet(votes, y)


def _read_columns(file: File, names: list[str], options: Options) -> pd.DataFrame:
    """Read the columns that `names` lists, out of item, worker and label, as normalised text.

    Labels that differ only in letter case merge, whereas such ids stay apart. 7.0 becomes 7 in every column.
    """
    cells = read_cells(file, TableOptions(header=options.header)).frame
    with error_context(file.name):
        if options.header is False:
            column_of = dict(zip(names, cells.columns, strict=False))
        else:
            column_of = dict(zip(("item", "worker", "label"), long_columns(cells), strict=True))
        missing = [name for name in names if column_of.get(name) is None]
        if missing:
            raise InputError(f"it has no column {missing[0]!r}; it needs {', '.join(names)}")

        categories = {}
        for name in names:
            # Ids that differ in letter case are different ids; labels that do are one label.
            column_options = TableOptions(match_case=None if name == "label" else True)
            categories[name] = Column(cells[column_of[name]], column_options).categories

    texts = pd.DataFrame(categories, cells.index).astype("str")
    # A spreadsheet may write 7 as 7.0 in one of the two files.
    return texts.replace(r"^(-?\d+)[.,]0+$", r"\1", regex=True)
