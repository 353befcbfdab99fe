"""Where a table's labels came from: from votes, from a classifier that learnt the votes, or from someone who knew them.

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
CLASSIFIER = "classifier"
GOLD = "gold"
SOURCE_SEPARATOR = "; "
# Why such columns are no features, as `TableSchema.left_out` gives it.
MADE_THE_LABELS = "votes behind the labels"


@dataclass(frozen=True)
class LabelOrigins:
    """The origins of one target's labels.

    `from_votes` marks the rows whose label came from votes, directly or through a classifier. Any other label is gold,
    such as one that was typed in later. `columns` are the sources of the labels, and those that `combine` wrote beside
    them.
    """

    from_votes: np.ndarray
    columns: list[str]


def read_origins(parser: TableParser, target: str) -> LabelOrigins | None:
    """The origins of a target's labels, or None if `combine` did not write them."""
    beside = columns_beside(parser.names, target)
    has_our_names = _fold_name(target) in (LABEL, COMBINED_LABEL) and PROBABILITY in beside

    if ORIGIN in beside:
        from_votes = _says_votes(parser, beside[ORIGIN])
        if not from_votes.any() and not has_our_names:
            return None
    elif has_our_names:
        # Version 0.2.0 wrote no origins. Its gold labels have the probability 1, but so have many others.
        from_votes = parser[beside[PROBABILITY]].filled
    else:
        return None

    sources = _source_columns(parser, beside[SOURCES]) if SOURCES in beside else []
    return LabelOrigins(from_votes & parser[target].filled, [*beside.values(), *sources])


def vote_columns(parser: TableParser, targets: Iterable[str]) -> dict[str, str]:
    """The columns that give the `targets` away, since `combine` made the labels from them, each with that reason.

    A column of origins whose column of labels was renamed or deleted is refused.
    """
    for label in (LABEL, COMBINED_LABEL):
        origin = columns_beside(parser.names, label).get(ORIGIN)
        if origin and label not in map(_fold_name, parser.names) and _says_votes(parser, origin).any():
            raise InputError(
                f"the column {origin!r} says that labels came from votes, but there is no column {label!r}",
                f"if you renamed it, rename the other columns that start with {label}_ alike, and else delete them",
            )

    targets = list(targets)
    origins = filter(None, (read_origins(parser, target) for target in targets))
    return {name: MADE_THE_LABELS for origin in origins for name in origin.columns if name not in targets}


def mean_vote_probability(parser: TableParser, target: str, from_votes: np.ndarray) -> float | None:
    """How often the labels from votes are right, as the label model reckoned. None if the table no longer says."""
    name = columns_beside(parser.names, target).get(PROBABILITY)
    if name is None:
        return None
    probabilities = pd.Series(parser.typed([name], as_numbers=True)[name][from_votes]).dropna()
    return float(probabilities.mean()) if len(probabilities) else None


def earlier_combined(names: Iterable[str]) -> list[str]:
    """Those of the `names` that an earlier `combine` wrote.

    >>> earlier_combined(["label", "Combined label", "combined_label_probability"])
    ['Combined label', 'combined_label_probability']
    """
    names = list(names)
    written = []
    for label in (LABEL, COMBINED_LABEL):
        beside = columns_beside(names, label)
        if PROBABILITY in beside:
            written += [*(name for name in names if _fold_name(name) == label), *beside.values()]
    return written


def origin_columns() -> list[str]:
    """The names of all columns that `combine` may write beside its labels."""
    return [name + suffix for name in (LABEL, COMBINED_LABEL) for suffix in (PROBABILITY, ORIGIN, SOURCES)]


def columns_beside(names: Iterable[str], label: str) -> dict[str, str]:
    """By their suffix, those of the `names` that `combine` writes beside the column `label`, in any letter case.

    >>> columns_beside(["text", "label", "label_probability", "Label Origin"], "label")
    {'_probability': 'label_probability', '_origin': 'Label Origin'}
    """
    suffixes = {_fold_name(label + suffix): suffix for suffix in (PROBABILITY, ORIGIN, SOURCES)}
    return {suffixes[_fold_name(name)]: name for name in names if _fold_name(name) in suffixes}


def _says_votes(parser: TableParser, name: str) -> np.ndarray:
    return (_texts(parser, name).str.casefold().isin([VOTES, CLASSIFIER])).to_numpy()


def _source_columns(parser: TableParser, sources: str) -> list[str]:
    """The table's columns that some cell of the column `sources` names."""

    def parts(text: str) -> list[str]:
        return [_fold_name(part) for part in text.split(SOURCE_SEPARATOR)]

    named = {part for cell in _texts(parser, sources).unique() for part in parts(cell)}
    # A column's name may itself hold the separator.
    return [name for name in parser.names if named.issuperset(parts(name))]


def _texts(parser: TableParser, name: str) -> pd.Series:
    return parser[name].cells.astype("str").fillna("").str.strip()


def _fold_name(name: str) -> str:
    """A column's name, whatever its letter case and whether spaces or underscores part its words."""
    return "_".join(name.casefold().split())
