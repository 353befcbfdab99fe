"""A user's table of votes: wide, with a row an item, or long, with a row a vote."""

from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import Field

from fewlabel.columns.column import Column
from fewlabel.columns.values import NO_VALUE
from fewlabel.core.errors import InputError, option
from fewlabel.core.types.votes import ABSTAIN, Votes, check_votes, is_long, long_columns
from fewlabel.data.files import error_context
from fewlabel.data.tables.options import TableOptions, Texts, select
from fewlabel.data.tables.targets import report_doubtful_labels
from fewlabel.labeling.table import open_table
from fewlabel.report.formatting import counted, listed


class VoteOptions(TableOptions):
    """`long` names the columns of items, sources and labels. `id` names the items of a wide table.

    `gold` is a column of known labels.
    """

    id: str | None = None
    gold: str | None = None
    long: tuple[str, str, str] | None = None
    classes: Texts = Field(default_factory=list)


class VoteTable:
    """The `votes` of a file, any `gold` labels of its items, and the sentences of a `summary` of how it was read."""

    def __init__(self, path: Path, options: VoteOptions) -> None:
        self.options = options = options.model_copy(update={"missing": [*options.missing, "abstain"]})
        self.parser = open_table(path, options)
        self.classes = _plain(pd.Series(options.classes)).tolist() or None
        self.is_long = bool(options.long) or is_long(self.parser.raw.frame)
        self.summary: list[str] = []
        with error_context(path.name):
            self.votes = votes = self._read_long() if self.is_long else self._read_wide()
            self.gold = self._read_gold() if options.gold else None
        self.summary.append(
            f"{path.name}: {counted(len(votes.items), 'item')}, {counted(len(votes.sources), 'source')}, and "
            f"the classes {listed(votes.classes)}."
        )

    def _read_long(self) -> Votes:
        frame = self.parser.raw.frame
        names = select(self.options.long, frame.columns) if self.options.long else long_columns(frame)
        if len(names) != 3:
            raise InputError(f"{option('long')} needs three different columns")
        items, sources = (frame[name].astype("str").str.strip().replace("", None) for name in names[:2])
        labels = self._labels(frame[names[2]])
        # A task that nobody has done has a row without a source or a vote.
        for column in (column for column in (items, sources[labels.notna().to_numpy()]) if column.isna().any()):
            raise InputError(f"row {column.isna().idxmax()} has nothing in the column {column.name!r}")
        votes = Votes.from_long(items, sources, labels, self.classes)
        votes.items.name = names[0]
        return votes

    def _read_wide(self) -> Votes:
        frame = self.parser.raw.frame
        left_out = select([*self.options.drop, *filter(None, [self.options.id, self.options.gold])], frame.columns)
        for name in ("label", "combined_label"):
            left_out += [name, f"{name}_probability"] if f"{name}_probability" in frame else []
        texts = {name: _votes_in(column) for name, column in frame.items() if name not in left_out}
        left_out += _not_sources(texts, len(frame))
        frame = frame.drop(columns=left_out, errors="ignore")
        if frame.empty or (self.classes is None and _seems_long([texts[name] for name in frame])):
            raise InputError(
                f"its columns do not vote for the same classes; if each row is one vote, name the columns of items, "
                f"sources and labels with {option('long')}, and else all classes with {option('classes')}"
            )
        self.summary += [f"Not read as sources: {listed(left_out)}."] if left_out else []
        # All sources are read as one column, so that `Yes` and `yes` are one class across them.
        labels = self._labels(pd.concat([column.astype("str") for _, column in frame.items()]).rename("votes"))
        if self.classes is None and labels.notna().all() and set(labels) == {ABSTAIN, 1}:
            raise InputError(
                f"the votes are -1 and 1. If -1 is a class, add {option('classes', -1)} {option('classes', 1)}; "
                f"else {option('missing', -1)}"
            )
        matrix = pd.DataFrame(labels.to_numpy().reshape(frame.shape[::-1]).T, columns=frame.columns)
        votes, abstain = check_votes(matrix, self.classes), {ABSTAIN, str(ABSTAIN)}
        if labels.isin(abstain).any() and not abstain & set(votes.classes.tolist()):
            self.summary.append(f"-1 is read as no vote. If it is a class, name all classes with {option('classes')}.")
        return votes

    def _read_gold(self) -> np.ndarray:
        """Classes are spelt as in the votes. Long votes may give an item's label in any of its rows."""
        frame = self.parser.raw.frame
        gold = self._labels(frame[select([str(self.options.gold)], frame.columns)[0]])
        by_text = {str(own).casefold(): own for own in self.votes.classes.tolist()}
        gold = gold.map(lambda label: by_text.get(str(label).casefold(), label), na_action="ignore").astype(object)
        if not self.is_long:
            return gold.to_numpy()
        by_item = gold.groupby(frame[self.votes.items.name].astype("str").str.strip().to_numpy())
        if (conflicting := by_item.nunique().loc[lambda n: n > 1].index).size:
            raise InputError(f"the gold labels of {listed(conflicting[:5])} differ between their rows")
        return by_item.first().reindex(self.votes.items).to_numpy()

    def _labels(self, cells: pd.Series) -> pd.Series:
        column = Column(cells.astype("str").to_frame(), cells.name, self.options, self.parser.dialect)
        labels = column.categories
        report_doubtful_labels(column, set(labels.categories))
        return pd.Series(np.array([*_plain(labels.categories.to_series()), None], object)[labels.codes])


def _votes_in(column: pd.Series) -> pd.Series:
    texts = column.astype("str").str.strip().str.casefold().str.removesuffix(".0")
    return texts[texts.notna() & ~texts.isin([*NO_VALUE, str(ABSTAIN), "abstain"])]


def _not_sources(texts: dict[str, pd.Series], n_rows: int) -> list[str]:
    """Columns of ids, texts or remarks, told by cells that are not what the other columns vote for."""
    unique = [name for name, own in texts.items() if own.nunique() > 0.5 * n_rows]
    n_columns = Counter(text for name, own in texts.items() if name not in unique for text in own.unique())
    shared = [text for text, n in n_columns.items() if n > 1]

    def is_no_source(name: str, own: pd.Series) -> bool:
        if name in unique:
            return bool(own.isin(n_columns).mean() < 0.5)
        # A rule may be alone in voting for its one class, but then it does not fire on every item.
        return bool(shared) and not own.isin(shared).any() and (own.nunique() > 1 or len(own) == n_rows)

    return [name for name, own in texts.items() if name.casefold() in ("id", "item", "task") or is_no_source(name, own)]


def _seems_long(sources: list[pd.Series]) -> bool:
    """Sources that vote on the same items agree now and then. Columns of items, workers and labels hardly do."""
    varied = [own for own in sources if own.nunique() > 1]
    if len(varied) < 2:
        return False
    votes = pd.concat(varied)
    by_item, alike = votes.groupby(level=0).size(), votes.groupby([votes.index, votes.to_numpy()]).size()
    n_pairs, n_agreeing = ((n * (n - 1) // 2).sum() for n in (by_item, alike))
    return bool(n_pairs >= 20 and n_agreeing < 0.1 * n_pairs)


def _plain(labels: pd.Series) -> pd.Series:
    """Whole numbers, if that is what all labels are, so that `1` and `1.0` are one class."""
    texts = labels.astype("str")
    whole = texts.str.fullmatch(r"[-+]?(0|[1-9]\d{0,14})([.,]0+)?").all()
    return texts.str.replace(r"[.,]0+$", "", regex=True).astype(int) if whole else labels
