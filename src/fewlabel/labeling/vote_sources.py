"""Tell the sources in a wide table of votes from its other columns, such as ids, texts and features."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError, option
from fewlabel.core.gaps import NO_VALUE
from fewlabel.core.types.votes import ABSTAIN, MIN_IDS, Votes
from fewlabel.methods.weak.base import agreements
from fewlabel.report.formatting import listed

ABSTAIN_WORD = "abstain"
# Columns of these names hold the items, whatever their cells look like.
ITEM_NAMES = ("id", "item", "task")
# Even sources that guess among several classes agree more often than this, given enough pairs of votes to tell.
MIN_AGREEMENT = 0.1
MIN_PAIRS = 20
# Sources answer one question, so none should use this many times as many classes as the median source.
MAX_CLASS_RATIO = 3


def votes_in(column: pd.Series) -> pd.Series:
    """A column's cells as lower-case text, without those that are gaps or abstentions."""
    texts = column.astype("str").str.strip().str.casefold().str.removesuffix(".0")
    return texts[texts.notna() & ~texts.isin([*NO_VALUE, str(ABSTAIN), ABSTAIN_WORD])]


def not_sources(texts: dict[str, pd.Series], n_rows: int, classes: Iterable[object] | None = None) -> list[str]:
    """List the columns of ids, texts or features: those whose cells are not what the other columns vote for.

    `texts` holds the `votes_in` each column. If the user gave the `classes`, a source must vote for one of them.
    """
    named_classes = set(votes_in(pd.Series(list(classes or []), dtype=object)))
    measurements = {name for name, cells in texts.items() if _are_measurements(cells[~cells.isin(named_classes)])}
    mostly_unique = {name for name, cells in texts.items() if cells.nunique() > 0.5 * n_rows}
    candidates = texts.keys() - measurements - mostly_unique
    n_columns = Counter(text for name in candidates for text in texts[name].unique())
    shared = [text for text, n in n_columns.items() if n > 1]

    def is_source(name: str, cells: pd.Series) -> bool:
        if name.casefold() in ITEM_NAMES or name in measurements:
            return False
        if name in mostly_unique:
            return bool(cells.isin(n_columns).mean() >= 0.5)
        if named_classes and cells.nunique() > 1:
            return bool(cells.isin(named_classes).any())
        if not shared or cells.isin(shared).any():
            return True
        # A rule may be alone in voting for its one class, but then it does not fire on every item.
        return cells.nunique() <= 1 and len(cells) < n_rows

    return [name for name, cells in texts.items() if not is_source(name, cells)]


def _are_measurements(cells: pd.Series) -> bool:
    """Whether these are many different fractions. A rating in half stars has only a few, and is a class."""
    distinct = cells.drop_duplicates()
    return bool(distinct.str.fullmatch(r"[-+]?\d*[.,]\d*[1-9]\d*(e[-+]?\d+)?").sum() >= MIN_IDS)


def check_one_question(sources: dict[str, pd.Series]) -> None:
    """Refuse columns that fall into groups without a common class, as two counts do beside the votes.

    A rule for one class may well be alone with it, and is not compared.
    """
    classes_of = {name: set(cells.unique()) for name, cells in sources.items() if cells.nunique() > 1}
    if not classes_of:
        return

    first = next(iter(classes_of))
    reached = set(classes_of[first])
    others = dict(classes_of)
    while joined := [name for name, classes in others.items() if classes & reached]:
        for name in joined:
            reached |= others.pop(name)

    if others:
        raise _not_all_sources(f"the column {first!r} has no class in common with {listed(list(others)[:5])}")


def check_no_counts(votes: Votes) -> None:
    """Refuse a source with far more classes than is usual that hardly agrees with any other, as a column of ages is."""
    n_classes = np.count_nonzero(votes.totals, axis=1)
    has_many = n_classes >= max(MIN_IDS, MAX_CLASS_RATIO * np.median(n_classes))
    suspects = votes.sources[has_many & (agreements(votes) < MIN_AGREEMENT)]
    if len(suspects):
        raise _not_all_sources(f"the column {suspects[0]!r} has many values, and hardly ever agrees with the others")


def _not_all_sources(cause: str) -> InputError:
    remedy = f"name the columns that cast no votes with {option('features')} or {option('drop')}"
    return InputError(cause, f"{remedy}, or all classes with {option('classes')}")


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
