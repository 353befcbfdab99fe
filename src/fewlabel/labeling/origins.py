"""Where a table's labels came from: from the votes that `combine` weighed, or from someone who knew them.

`combine` writes this into the table, in columns beside its labels. `fill` reads it back, learns from all labels, and
scores only the gold ones.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.data.tables.parser import TableParser

# The names that `combine` gives to its labels. The second is for a table that has a `label` already.
LABEL = "label"
COMBINED_LABEL = "combined_label"
# The suffixes of the columns beside them.
PROBABILITY = "_probability"
ORIGIN = "_origin"
SOURCES = "_sources"
# The cells of the column of origins.
VOTES = "votes"
GOLD = "gold"
SOURCE_SEPARATOR = "; "
# Why such columns are no features, as `TableSchema.left_out` gives it.
MADE_THE_LABELS = "votes behind the labels"


@dataclass(frozen=True)
class LabelOrigins:
    """The origins of one target's labels.

    `from_votes` marks the rows whose label came from votes. Any other label is gold, such as one that was typed in
    later. `columns` are those that the labels were made from, and those that `combine` wrote beside them.
    """

    from_votes: np.ndarray
    columns: list[str]


def read_origins(parser: TableParser, target: str) -> LabelOrigins | None:
    """The origins of a target's labels, or None if `combine` did not write them."""
    written = combine_columns(parser.names, target)
    has_our_names = target in (LABEL, COMBINED_LABEL) and target + PROBABILITY in written

    if target + ORIGIN in written:
        from_votes = _says_votes(parser, target + ORIGIN)
        if not from_votes.any() and not has_our_names:
            return None
        return LabelOrigins(from_votes & parser[target].filled, written + _source_columns(parser, target))

    # Version 0.1.0 wrote no origins. Its gold labels have the probability 1, but so have many others.
    if has_our_names:
        return LabelOrigins(parser[target + PROBABILITY].filled & parser[target].filled, written)
    return None


def vote_columns(parser: TableParser, targets: Iterable[str]) -> dict[str, str]:
    """The columns that give the `targets` away, since `combine` made the labels from them, each with that reason."""
    targets = list(targets)
    for name in (LABEL, COMBINED_LABEL):
        if name not in parser.names and name + ORIGIN in parser.names and _says_votes(parser, name + ORIGIN).any():
            raise InputError(
                f"the column {name + ORIGIN!r} says that labels came from votes, but there is no column {name!r}; if "
                f"you renamed it, rename the other columns that start with {name}_ alike, and else delete them"
            )

    origins = filter(None, (read_origins(parser, target) for target in targets))
    return {name: MADE_THE_LABELS for origin in origins for name in origin.columns if name not in targets}


def mean_vote_probability(parser: TableParser, target: str, from_votes: np.ndarray) -> float | None:
    """How often the labels from votes are right, as the label model reckoned. None if the table no longer says."""
    name = target + PROBABILITY
    if name not in parser.names:
        return None
    probabilities = pd.Series(parser.typed([name], as_numbers=True)[name][from_votes]).dropna()
    return float(probabilities.mean()) if len(probabilities) else None


def combine_columns(names: Iterable[str], label: str) -> list[str]:
    """Those of the `names` that `combine` writes beside the column `label`.

    >>> combine_columns(["text", "label", "label_probability", "label_origin"], "label")
    ['label_probability', 'label_origin']
    """
    beside = {label + suffix for suffix in (PROBABILITY, ORIGIN, SOURCES)}
    return [name for name in names if name in beside]


def _says_votes(parser: TableParser, name: str) -> np.ndarray:
    return (_texts(parser, name).str.casefold() == VOTES).to_numpy()


def _source_columns(parser: TableParser, target: str) -> list[str]:
    """The table's columns that some row names as a source of its label."""
    if target + SOURCES not in parser.names:
        return []
    cells = _texts(parser, target + SOURCES).unique()
    named = {name for cell in cells for name in cell.split(SOURCE_SEPARATOR)}
    # A column's name may itself hold the separator.
    return [name for name in parser.names if named.issuperset(name.split(SOURCE_SEPARATOR))]


def _texts(parser: TableParser, name: str) -> pd.Series:
    return parser[name].cells.astype("str").fillna("").str.strip()
