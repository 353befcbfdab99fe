"""A user's table of votes: wide, with a row an item, or long, with a row a vote."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import Field

from fewlabel.columns.column import Column
from fewlabel.core.errors import InputError, option
from fewlabel.core.types.votes import ABSTAIN, Votes, check_votes, is_long, long_columns
from fewlabel.data.files import error_context
from fewlabel.data.tables.cells import RawTable
from fewlabel.data.tables.labels.merge import asked_by, merge_labels
from fewlabel.data.tables.options import TableOptions, Texts, select
from fewlabel.data.tables.parser import TableParser
from fewlabel.data.tables.schema import output_columns
from fewlabel.data.tables.targets import report_doubtful_labels
from fewlabel.data.tables.write import as_saved
from fewlabel.labeling.origins import COMBINED_LABEL, LABEL, earlier_combined, origin_columns, read_origins
from fewlabel.labeling.table import open_table
from fewlabel.labeling.vote_sources import (
    ABSTAIN_WORD,
    check_no_counts,
    check_one_question,
    not_sources,
    seems_long,
    votes_in,
)
from fewlabel.report.formatting import listed


class VoteOptions(TableOptions):
    """How to read a table of votes.

    `long` names the columns of items, sources and labels. `id` names the items of a wide table, and `features` those
    of its columns that could pass for sources. `gold` is a column of known labels, and `labels` are files with more.
    """

    id: str | None = None
    gold: str | None = None
    long: tuple[str, str, str] | None = None
    classes: Texts = Field(default_factory=list)
    features: Texts = Field(default_factory=list)
    labels: list[Path] = Field(default_factory=list)
    drop_identifiers: bool = True


class VoteTable:
    """The votes of a file, with what else is known of its items.

    Attributes
    ----------
    parser : TableParser
        The file's columns.
    votes : Votes
        The votes.
    items : TableParser
        A row for each item: a wide table without what `combine` wrote, or those columns of a long one that are the same
        in all rows of an item. Labels files are made from this table, and matched with it.
    label_name : str
        The name for the new column of labels.
    gold_column : str
        The column of gold labels, or "" if there is none.
    gold : ndarray of shape (n_items,)
        Each item's gold label or None: from that column, from a labels file, or from an earlier output.
    asked_by : ndarray of shape (n_items,)
        How each item was chosen for a labels file, or "".
    conflicts : DataFrame
        The gold labels that disagree.
    not_sources : list of str
        The columns of a wide table that cast no votes.
    vote_details : list of str
        The other columns of a long table that differ within an item, such as the time of a vote.
    minus_one_abstains : bool
        Whether a wide table holds -1, and that was read as no vote.
    """

    def __init__(self, path: Path, options: VoteOptions) -> None:
        self.path = path
        self.options = options.model_copy(update={"missing": [*options.missing, ABSTAIN_WORD]})
        self.parser = open_table(path, self.options)
        self.classes = _plain_labels(pd.Series(options.classes)).tolist() or None
        self.is_long = bool(options.long) or is_long(self.parser.raw.frame)
        self.not_sources: list[str] = []
        self.vote_details: list[str] = []
        self.minus_one_abstains = False

        with error_context(path.name):
            self.gold_column = select([options.gold], self.parser.names)[0] if options.gold else ""
            self.votes, raw_items = self._read_long() if self.is_long else self._read_wide()
            self.label_name = COMBINED_LABEL if LABEL in map(str.casefold, raw_items.frame) else LABEL

            item_column = self.votes.items.name if self.is_long else options.id
            item_options = self.options.model_copy(update={"targets": [self.answer_column], "id": item_column})
            self.items = TableParser(raw_items, item_options, self.parser.decimal)

            merged = merge_labels(self.items, options.labels, beside=origin_columns())
            self.conflicts = merged.conflicts
            self.asked_by = asked_by(merged.table)
            self.gold = self._read_gold(merged.table)

    @property
    def answer_column(self) -> str:
        """The column of a labels file into which gold labels are typed."""
        return self.gold_column if self.gold_column else self.label_name

    @property
    def feature_names(self) -> list[str]:
        """The columns of `items` that have no other role."""
        roles = [*self.options.drop, *filter(None, [self.items.options.id, self.gold_column])]
        taken = set(select(roles, self.parser.names))
        if not self.is_long:
            taken.update(self.votes.sources)
        return [name for name in self.items.names if name not in taken]

    def _read_long(self) -> tuple[Votes, RawTable]:
        """Read a row for each vote. Return the votes, and the cells of the items."""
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

        if self.gold_column:
            n_labels = self._labels(frame[self.gold_column]).groupby(items.to_numpy()).nunique()
            conflicting = n_labels.index[n_labels > 1]
            if len(conflicting):
                raise InputError(f"the gold labels of {listed(conflicting[:5])} differ between their rows")

        votes = Votes.from_long(items, sources, labels, self.classes)
        votes.items.name = names[0]
        return votes, self._items_of_long(items, [name for name in frame if name not in names])

    def _items_of_long(self, items: pd.Series, others: list[str]) -> RawTable:
        """A row for each item, with those of the `others` columns in which no item has two values.

        An item's value may stand in any of its rows. Its number is that of its first row.
        """
        item_codes, _ = pd.factorize(items)
        cells = items.drop_duplicates().to_frame()
        for name in others:
            column = self.parser[name]
            codes = pd.Series(column.distinct.codes)[column.filled]
            by_item = codes.groupby(item_codes[column.filled])
            if name == self.gold_column or (by_item.nunique() <= 1).all():
                first_filled = pd.Series(column.filled).groupby(item_codes).idxmax()
                cells[name] = column.cells.iloc[first_filled].set_axis(cells.index)
            else:
                self.vote_details.append(name)
        return RawTable(cells, dialect=self.parser.raw.dialect)

    def _read_wide(self) -> tuple[Votes, RawTable]:
        """Read a row for each item. Return the votes, and the cells of the items.

        A table whose columns do not vote for the same classes is refused.
        """
        raw = self.parser.raw
        named = self._named_columns()
        texts = {name: votes_in(column) for name, column in raw.frame.items() if name not in named}
        self.not_sources = named + not_sources(texts, len(raw.frame), self.classes)
        frame = raw.frame.drop(columns=self.not_sources)
        if frame.empty or (self.classes is None and seems_long([texts[name] for name in frame])):
            raise InputError(
                f"its columns do not vote for the same classes; if each row is one vote, name the columns of items, "
                f"sources and labels with {option('long')}, and else all classes with {option('classes')}, or the "
                f"columns that cast no votes with {option('features')}"
            )
        if self.classes is None:
            check_one_question({name: texts[name] for name in frame})
        votes = self._wide_votes(frame)
        if self.classes is None:
            check_no_counts(votes)

        is_kept = ~raw.frame.columns.isin(earlier_combined(self.parser.names))
        saved = as_saved(raw)
        items = replace(raw, frame=raw.frame.loc[:, is_kept], saved=saved.loc[:, is_kept[: saved.shape[1]]])
        return votes, items

    def _wide_votes(self, frame: pd.DataFrame) -> Votes:
        """The votes of a frame in which each column is a source."""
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
        """The columns that an option gives another role, and those that one of our commands wrote."""
        names = self.parser.names
        options = self.options
        named = select([*options.drop, *options.features, *filter(None, [options.id, options.gold])], names)
        return list(dict.fromkeys([*named, *earlier_combined(names), *sorted(output_columns(names))]))

    def _read_gold(self, merged: TableParser) -> np.ndarray:
        """Each item's gold label or None. `merged` holds the items with the labels of the labels files."""
        columns = [(merged, name) for name in merged.names if name.casefold() == self.answer_column.casefold()]
        if not self.is_long:
            earlier = earlier_combined(self.parser.names)
            columns += [(self.parser, name) for name in earlier if read_origins(self.parser, name)]

        gold = np.full(len(self.votes.items), None)
        for parser, name in columns:
            is_new = pd.isna(gold)
            origins = read_origins(parser, name)
            if origins:
                is_new &= ~origins.from_votes
            gold[is_new] = self._spelt_as_votes(parser[name].cells)[is_new]
        return gold

    def _spelt_as_votes(self, cells: pd.Series) -> np.ndarray:
        """Each cell's class in the spelling of the votes, or None."""
        by_text = {str(ABSTAIN): None} | {str(label).casefold(): label for label in self.votes.classes.tolist()}
        labels = self._labels(cells)
        spelt = [None if pd.isna(label) else by_text.get(str(label).casefold(), label) for label in labels]
        return np.array(spelt, object)

    def _labels(self, cells: pd.Series) -> pd.Series:
        """Each cell's class in its usual spelling, or None. Doubtful labels such as `NA` are noted or refused."""
        column = Column(cells.astype("str"), self.options, self.parser.origin)
        labels = column.categories
        report_doubtful_labels(column, set(labels.categories))
        return pd.Series(np.array([*_plain_labels(labels.categories.to_series()), None], object)[labels.codes])


def _plain_labels(labels: pd.Series) -> pd.Series:
    """Convert the labels to integers if all are whole numbers, so that `1` and `1.0` are one class."""
    texts = labels.astype("str")
    are_whole = texts.str.fullmatch(r"[-+]?(0|[1-9]\d{0,14})([.,]0+)?").all()
    return texts.str.replace(r"[.,]0+$", "", regex=True).astype(int) if are_whole else labels
