"""A user's table of votes: wide, with a row an item, or long, with a row a vote."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import Field

from fewlabel.columns.column import Column
from fewlabel.core.errors import InputError, option
from fewlabel.core.gaps import NO_VALUE
from fewlabel.core.types.votes import ABSTAIN, Votes, check_votes, is_long, long_columns
from fewlabel.data.files import error_context
from fewlabel.data.tables.options import TableOptions, Texts, select
from fewlabel.data.tables.targets import report_doubtful_labels
from fewlabel.labeling.origins import earlier_combined
from fewlabel.labeling.table import open_table
from fewlabel.report.formatting import listed

ABSTAIN_WORD = "abstain"
# Columns of these names hold the items, whatever their cells look like.
ITEM_NAMES = ("id", "item", "task")
# Even sources that guess among several classes agree more often than this, given enough pairs of votes to tell.
MIN_AGREEMENT = 0.1
MIN_PAIRS = 20


class VoteOptions(TableOptions):
    """How to read a table of votes.

    `long` names the columns of items, sources and labels. `id` names the items of a wide table. `gold` is a column of
    known labels.
    """

    id: str | None = None
    gold: str | None = None
    long: tuple[str, str, str] | None = None
    classes: Texts = Field(default_factory=list)


class VoteTable:
    """The `votes` of a file, and any `gold` labels of its items, which come from its `gold_column`.

    `not_sources` are the columns of a wide table that cast no votes. `minus_one_abstains` says that it holds -1, and
    that this was read as no vote.
    """

    def __init__(self, path: Path, options: VoteOptions) -> None:
        self.path = path
        self.options = options.model_copy(update={"missing": [*options.missing, ABSTAIN_WORD]})
        self.parser = open_table(path, self.options)
        self.classes = _plain_labels(pd.Series(options.classes)).tolist() or None
        self.is_long = bool(options.long) or is_long(self.parser.raw.frame)
        self.not_sources: list[str] = []
        self.minus_one_abstains = False

        with error_context(path.name):
            self.gold_column = select([options.gold], self.parser.names)[0] if options.gold else ""
            self.votes = self._read_long() if self.is_long else self._read_wide()
            self.gold = self._read_gold() if options.gold else None

    def _read_long(self) -> Votes:
        frame = self.parser.raw.frame
        names = select(self.options.long, frame.columns) if self.options.long else long_columns(frame)
        if len(names) != 3:
            raise InputError(f"{option('long')} needs three different columns")
        items, sources = (frame[name].astype("str").str.strip().replace("", None) for name in names[:2])
        labels = self._labels(frame[names[2]])

        # A task that nobody has done has a row without a source or a vote.
        for column in (items, sources[labels.notna().to_numpy()]):
            if column.isna().any():
                raise InputError(f"row {column.isna().idxmax()} has nothing in the column {column.name!r}")

        votes = Votes.from_long(items, sources, labels, self.classes)
        votes.items.name = names[0]
        return votes

    def _read_wide(self) -> Votes:
        frame = self.parser.raw.frame
        named = self._named_columns()
        texts = {name: votes_in(column) for name, column in frame.items() if name not in named}
        self.not_sources = named + not_sources(texts, len(frame))
        frame = frame.drop(columns=self.not_sources)
        if frame.empty or (self.classes is None and seems_long([texts[name] for name in frame])):
            raise InputError(
                f"its columns do not vote for the same classes; if each row is one vote, name the columns of items, "
                f"sources and labels with {option('long')}, and else all classes with {option('classes')}"
            )

        # All sources are read as one column, so that `Yes` and `yes` are one class across them.
        labels = self._labels(pd.concat([column.astype("str") for _, column in frame.items()]).rename("votes"))
        if self.classes is None and labels.notna().all() and set(labels) == {ABSTAIN, 1}:
            raise InputError(
                f"the votes are -1 and 1. If -1 is a class, add {option('classes', -1)} {option('classes', 1)}; "
                f"else {option('missing', -1)}"
            )
        matrix = pd.DataFrame(labels.to_numpy().reshape(frame.shape[::-1]).T, columns=frame.columns)
        votes = check_votes(matrix, self.classes)

        minus_one = {ABSTAIN, str(ABSTAIN)}
        self.minus_one_abstains = bool(labels.isin(minus_one).any()) and minus_one.isdisjoint(votes.classes.tolist())
        return votes

    def _named_columns(self) -> list[str]:
        """The columns that an option gives another role, and those that an earlier `combine` wrote."""
        names = self.parser.names
        named = select([*self.options.drop, *filter(None, [self.options.id, self.options.gold])], names)
        return list(dict.fromkeys([*named, *earlier_combined(names)]))

    def _read_gold(self) -> np.ndarray:
        """Each item's gold label, spelt as in the votes. Long votes may give it in any of the item's rows."""
        frame = self.parser.raw.frame
        gold = self._labels(frame[self.gold_column])
        by_text = {str(label).casefold(): label for label in self.votes.classes.tolist()}
        gold = gold.map(lambda label: by_text.get(str(label).casefold(), label), na_action="ignore").astype(object)
        if not self.is_long:
            return gold.to_numpy()

        by_item = gold.groupby(frame[self.votes.items.name].astype("str").str.strip().to_numpy())
        n_labels = by_item.nunique()
        conflicting = n_labels.index[n_labels > 1]
        if len(conflicting):
            raise InputError(f"the gold labels of {listed(conflicting[:5])} differ between their rows")
        return by_item.first().reindex(self.votes.items).to_numpy()

    def _labels(self, cells: pd.Series) -> pd.Series:
        """Each cell's class in its usual spelling, or None."""
        column = Column(cells.astype("str"), self.options, self.parser.origin)
        labels = column.categories
        report_doubtful_labels(column, set(labels.categories))
        return pd.Series(np.array([*_plain_labels(labels.categories.to_series()), None], object)[labels.codes])


def votes_in(column: pd.Series) -> pd.Series:
    """The cells of a column that may be votes, spelt alike."""
    texts = column.astype("str").str.strip().str.casefold().str.removesuffix(".0")
    return texts[texts.notna() & ~texts.isin([*NO_VALUE, str(ABSTAIN), ABSTAIN_WORD])]


def not_sources(texts: dict[str, pd.Series], n_rows: int) -> list[str]:
    """The columns of ids, texts or remarks, told by cells that are not what the other columns vote for."""
    mostly_unique = [name for name, cells in texts.items() if cells.nunique() > 0.5 * n_rows]
    n_columns = Counter(text for name, cells in texts.items() if name not in mostly_unique for text in cells.unique())
    shared = [text for text, n in n_columns.items() if n > 1]

    def is_source(name: str, cells: pd.Series) -> bool:
        if name.casefold() in ITEM_NAMES:
            return False
        if name in mostly_unique:
            return bool(cells.isin(n_columns).mean() >= 0.5)
        if not shared or cells.isin(shared).any():
            return True
        # A rule may be alone in voting for its one class, but then it does not fire on every item.
        return cells.nunique() <= 1 and len(cells) < n_rows

    return [name for name, cells in texts.items() if not is_source(name, cells)]


def seems_long(sources: list[pd.Series]) -> bool:
    """Whether these columns agree too seldom to be sources, as those of items, workers and labels do."""
    varied = [cells for cells in sources if cells.nunique() > 1]
    if len(varied) < 2:
        return False

    votes = pd.concat(varied)
    n_pairs = _n_pairs(votes.groupby(level=0).size())
    n_agreeing = _n_pairs(votes.groupby([votes.index, votes.to_numpy()]).size())
    return n_pairs >= MIN_PAIRS and n_agreeing < MIN_AGREEMENT * n_pairs


def _n_pairs(sizes: pd.Series) -> int:
    return int((sizes * (sizes - 1) // 2).sum())


def _plain_labels(labels: pd.Series) -> pd.Series:
    """Whole numbers, if that is what all labels are, so that `1` and `1.0` are one class."""
    texts = labels.astype("str")
    are_whole = texts.str.fullmatch(r"[-+]?(0|[1-9]\d{0,14})([.,]0+)?").all()
    return texts.str.replace(r"[.,]0+$", "", regex=True).astype(int) if are_whole else labels
