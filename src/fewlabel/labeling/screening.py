"""Find the columns of a user's table that would flatter the score, or that say nothing."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from fewlabel.columns.column import Column
from fewlabel.core.gaps import is_gap
from fewlabel.data.tables.parser import TableParser

# A column is "only for labelled rows" if the others fill it less than this share as often.
MAX_FILLED_RATIO = 0.05
# Fewer unlabelled rows than this may just be failed samples, which lack nearly everything.
MIN_UNLABELED = 10
# The share of labelled rows, beyond chance, whose text must name their label for a warning: where the other rows'
# texts hardly name a label, and where they do too.
OFTEN = 0.25
NEARLY_ALWAYS = 0.8
N_SAMPLED_TEXTS = 2000


class ColumnScreen:
    """A callable that gives the reason to leave a column out of the features, or None to keep it.

    `known` marks the labels of each target, `named` has the reasons that the user gave, and `new` is the table of
    rows to predict, if they are in another file.
    """

    def __init__(
        self, parser: TableParser, known: pd.DataFrame, named: Mapping[str, str], new: TableParser | None
    ) -> None:
        self.named = named
        self.new = new
        self.labeled_masks = _labeled_masks(parser, known)

    def __call__(self, column: Column) -> str | None:
        """The reason against this column."""
        if column.name in self.named:
            return self.named[column.name]
        filled = column.filled
        if not filled.any():
            return "empty"
        if not filled.all() and self._is_filled_only_if_labeled(filled):
            return "filled only for labelled rows"
        if self.new and column.name in self.new.raw.frame and not self.new[column.name].filled.any():
            return "empty in the rows to predict"
        if filled.all() and column.has_one_value:
            return "constant"
        return None

    def _is_filled_only_if_labeled(self, filled: np.ndarray) -> bool:
        """Whether a column is filled almost only in labelled rows, as a date of labelling is. It flatters the score."""
        return any(filled[~rows].mean() < MAX_FILLED_RATIO * filled[rows].mean() for rows in self.labeled_masks)


def _labeled_masks(parser: TableParser, known: pd.DataFrame) -> list[np.ndarray]:
    """Masks of the rows that know each target, and any target, where there are others to compare them with."""
    masks = [is_known for is_known in known.to_numpy(bool).T if (~is_known).sum() >= MIN_UNLABELED]
    is_labeled = known.any(axis=1).to_numpy(bool, copy=True)
    if 0 < (~is_labeled).sum() < MIN_UNLABELED:
        # A row that is mostly empty says nothing about a column, so it is not counted among the unlabelled ones.
        rows = parser.raw.frame[~is_labeled].to_numpy(object, na_value="")
        is_labeled[~is_labeled] = [np.mean([is_gap(str(cell).strip()) for cell in row]) >= 0.5 for row in rows]
    return [mask for mask in (*masks, is_labeled) if mask.any() and not mask.all()]


def echoes_the_label(texts: pd.Series, labels: pd.Series, others: pd.Series) -> bool:
    """Whether the labelled rows' `texts` name their `labels` so often that they may have been written from them.

    `others` are the texts of the rows to predict. Rows that were picked for their class look the same, so this
    can only justify a warning.

    >>> echoes_the_label(pd.Series(["an Oak, I think", "fern"]), pd.Series(["oak", "fern"]), pd.Series(["cloak", None]))
    True
    """
    classes, codes = np.unique(_words(labels), return_inverse=True)
    if len(classes) < 2:
        return False

    mentions = _mentions(texts, classes)
    is_own_class = codes[:, None] == np.arange(len(classes))
    excess = mentions[is_own_class].mean() - mentions[~is_own_class].mean()

    other_mentions = _mentions(others, classes)
    is_one_sided = len(others) > 0 and other_mentions.any(axis=1).mean() < mentions.any(axis=1).mean() / 2
    return bool(excess > (OFTEN if is_one_sided else NEARLY_ALWAYS))


def _mentions(texts: pd.Series, classes: np.ndarray) -> np.ndarray:
    """Sampled texts × classes: whether the text names the class."""
    found = [[bool(name.strip()) and name in text for name in classes] for text in _words(texts)]
    return np.array(found, bool).reshape(-1, len(classes))


def _words(cells: pd.Series) -> list[str]:
    """Each sampled cell's words between single spaces, so that one is in another only as whole words."""
    sample = cells[:: len(cells) // N_SAMPLED_TEXTS + 1].astype("str").fillna("")
    return [" {} ".format(" ".join(re.findall(r"\w+", cell.casefold()))) for cell in sample]
