"""Read and check votes: which source gave which item which label. They are kept as a sparse matrix."""

import re
import warnings
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from fewlabel.core.errors import InputError, InputWarning, nearest
from fewlabel.core.identifiers import plain_name
from fewlabel.core.learning.inputs import indexable, spelling
from fewlabel.core.learning.labels import merged_spellings, no_label
from fewlabel.core.types.table import WithTargets
from fewlabel.core.typing import ArrayLike, MatrixLike

ABSTAIN = -1
# The names that mark a table as long: one row a vote.
LONG_COLUMNS = (
    re.compile("(item|task|hit|unit|subject|question)(id)?"),
    re.compile("(worker|source|annotator|rater|coder|labell?er|judge|user)(id|name)?"),
    re.compile("label|answer|choice|vote|response"),
)
# A column is taken for ids if it has this many distinct values, and no other column has this share of them.
MIN_IDS = 12
MIN_UNSHARED = 0.75
MAX_CELLS = 100_000_000  # of a table that a model keeps: items × classes, or sources × classes × classes


@dataclass(frozen=True)
class Votes:
    """Votes of sources on items.

    `matrix` is items × (sources · classes): entry (i, j·K + k) is 1 if source j gives item i class k. A source that
    gave an item several labels splits its one vote among them.
    """

    matrix: sparse.csr_array
    items: pd.Index
    sources: pd.Index
    classes: np.ndarray

    @classmethod
    def from_long(cls, items: ArrayLike, sources: ArrayLike, labels: ArrayLike, classes: ArrayLike = None) -> "Votes":
        """From three columns with a row for each vote. Items and sources keep the order in which they first appear.

        >>> Votes.from_long(["x", "x", "y"], ["ann", "bo", "bo"], ["cat", "dog", "dog"]).counts.tolist()
        [[1.0, 1.0], [0.0, 1.0]]
        """
        frame = pd.DataFrame({"item": list(items), "source": list(sources), "label": list(labels)}).dropna(how="all")
        labels = frame["label"].to_numpy()
        given = ~no_label(labels)
        # An export lists an item that nobody has seen with neither a source nor a label.
        lacks = {"item": frame["item"].isna(), "source": frame["source"].isna() & given}
        for column, is_lacking in lacks.items():
            if is_lacking.any():
                raise InputError(f"vote {is_lacking.idxmax() + 1} names no {column}")

        rows, item_names = pd.factorize(frame["item"])
        columns, source_names = pd.factorize(frame["source"])
        if classes is None:
            seen = pd.unique(labels[given])
            classes = _found_classes(seen, _is_signed(seen))
        return _assemble(rows[given], columns[given], labels[given], item_names, source_names, classes)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of items and sources."""
        return len(self.items), len(self.sources)

    @cached_property
    def counts(self) -> np.ndarray:
        """Items × classes: the number of votes."""
        return (self.matrix @ sparse.kron(np.ones((self.shape[1], 1)), sparse.eye_array(len(self.classes)))).toarray()

    @cached_property
    def cast(self) -> sparse.csr_array:
        """Items × sources: 1 where the source votes."""
        return self.matrix @ sparse.kron(sparse.eye_array(self.shape[1]), np.ones((len(self.classes), 1)), "csr")

    @cached_property
    def totals(self) -> np.ndarray:
        """Sources × classes: the number of votes."""
        return self.matrix.sum(axis=0).reshape(self.shape[1], len(self.classes))

    @property
    def covered(self) -> np.ndarray:
        """Which items have a vote."""
        return np.diff(self.matrix.indptr) > 0

    def take(self, rows: np.ndarray) -> "Votes":
        """The votes on some items, given by position or by a mask."""
        return replace(self, matrix=self.matrix[rows], items=self.items[rows])

    def tally(self, truth: np.ndarray) -> np.ndarray:
        """Sources × voted class × true class: the number of votes, given items × classes probabilities of the truth."""
        return (self.matrix.T @ truth).reshape(self.shape[1], len(self.classes), -1)

    def recoded(self, sources: pd.Index, classes: np.ndarray) -> "Votes":
        """Renumber the votes for other lists of sources and classes. One that the lists lack is refused."""
        codes = pd.Index(classes, dtype=object).get_indexer(pd.Index(self.classes, dtype=object))
        unknown = self.classes[(codes < 0) & self.totals.any(axis=0)].tolist()
        if unknown:
            raise InputError(nearest("class", unknown[0], classes.tolist()))
        places = sources.get_indexer(self.sources)
        unknown = self.sources[places < 0].tolist()
        if unknown:
            raise InputError(f"the source {unknown[0]!r} was not among the votes at fit; fit again on all votes")

        entries = self.matrix.tocoo()
        source, label = np.divmod(entries.col, len(self.classes))
        columns = places[source] * len(classes) + codes[label]
        shape = (len(self.items), len(sources) * len(classes))
        matrix = sparse.csr_array((entries.data, (entries.row, columns)), shape=shape)
        return Votes(matrix, self.items, sources, classes)


@dataclass(frozen=True)
class VoteSet(WithTargets):
    """A dataset of votes. `y` holds the gold labels, missing where there is none, and is for scoring only.

    `X` holds features or a Series of texts, if the items have any. A simulator also gives `blocks`, the groups of
    sources that it made depend on each other.
    """

    votes: Votes
    y: pd.Series
    X: MatrixLike = None
    blocks: list[list[Any]] | None = None
    splits: tuple = ()


def is_long(votes: MatrixLike) -> bool:
    """Whether this is a frame with columns named like `item`, `worker` and `label`."""
    return hasattr(votes, "columns") and None not in long_columns(indexable(votes))


def check_votes(votes: MatrixLike, classes: ArrayLike = None) -> Votes:
    """Read an items × sources matrix or DataFrame, or a long DataFrame with a row for each vote.

    Whatever marks an unlabelled row abstains, and so does −1. But −1 is a class if `classes` lists it, or if the only
    labels are −1 and +1 and they do not come from `apply_functions`.

    >>> check_votes([[0, 1, -1], [-1, -1, -1]]).covered.tolist()
    [True, False]
    """
    if isinstance(votes, Votes):
        return votes if classes is None else votes.recoded(votes.sources, _given_classes(classes))
    votes = indexable(votes)
    if is_long(votes):
        items, sources, labels = (votes[name] for name in long_columns(votes))
        return Votes.from_long(items, sources, labels, classes)
    if sparse.issparse(votes):
        raise InputError("a sparse matrix cannot tell class 0 from no vote; give item, worker and label columns")
    return _from_wide(votes, classes)


def _from_wide(votes: MatrixLike, classes: ArrayLike) -> Votes:
    """Read an items × sources matrix or frame. Without `classes` they are inferred, with a warning if −1 is unclear."""
    cells = np.asarray(votes)
    if cells.ndim != 2:
        raise InputError(f"votes must be an items × sources matrix, not of shape {cells.shape}")
    frame = votes if isinstance(votes, pd.DataFrame) else pd.DataFrame(cells, copy=False)
    if frame.columns.has_duplicates:  # A source that was pasted in twice.
        frame = frame.set_axis(range(frame.shape[1]), axis=1)
    given = ~no_label(cells)
    if frame is votes:
        _refuse_long_as_wide(frame)

    if classes is None:
        seen = pd.unique(cells[given])
        is_signed = _is_signed(seen) and frame.attrs.get("abstain") != ABSTAIN
        classes = _found_classes(seen, is_signed)
        if is_signed and given.all():
            message = (
                "the votes are read as the classes -1 and 1; say so with classes=[-1, 1], or if -1 abstains, [0, 1]"
            )
            warnings.warn(message, InputWarning, stacklevel=4)

    if cells.dtype.kind == "i" and str(ABSTAIN) not in map(spelling, classes):
        given = cells != ABSTAIN  # Most cells abstain, so do not list them.
    rows, columns = np.nonzero(given)
    return _assemble(rows, columns, cells[given], frame.index, frame.columns, classes)


def _refuse_long_as_wide(frame: pd.DataFrame) -> None:
    """Refuse a column of ids, workers or labels. Sources share their classes, and such columns do not."""
    seen = [set(map(spelling, column.dropna().unique())) for _, column in frame.items()]
    if len(seen) < 2:
        return
    n_columns = Counter(text for texts in seen for text in texts)
    for name, texts in zip(frame.columns, seen, strict=True):
        if len(texts) >= MIN_IDS and np.mean([n_columns[text] == 1 for text in texts]) > MIN_UNSHARED:
            raise InputError(
                f"the column {name!r} holds {len(texts):,} values that few other sources vote for, so it is no source. "
                "Drop it; or, if each row is one vote, name the columns item, worker and label"
            )


def long_columns(frame: pd.DataFrame) -> list[Any]:
    """The frame's columns of items, sources and labels, each None if it has none of an accepted name."""
    names = {plain_name(name): name for name in frame.columns}
    return [next((names[name] for name in names if accepted.fullmatch(name)), None) for accepted in LONG_COLUMNS]


def _assemble(
    rows: np.ndarray, columns: np.ndarray, labels: np.ndarray, items: pd.Index, sources: pd.Index, classes: ArrayLike
) -> Votes:
    """Build `Votes` from each vote's item (`rows`), source (`columns`) and label.

    Abstentions are dropped, and a source's repeated votes on an item share a weight of 1. Empty input, an unknown class
    and too many classes are refused.
    """
    if not len(items) or not len(sources):
        raise InputError(f"there are no votes: {len(items)} items and {len(sources)} sources")
    classes = _given_classes(classes)
    if len(classes) * max(len(items), len(sources) * len(classes)) > MAX_CELLS:
        raise InputError(
            f"{len(classes):,} distinct labels are too many for {len(items):,} items and {len(sources):,} sources; "
            "a vote must be a class, not free text or an id"
        )

    codes = class_codes(labels, classes)
    unknown = labels[codes == len(classes)][:1].tolist()
    if unknown:
        raise InputError(nearest("class", unknown[0], classes.tolist()))
    is_vote = codes != ABSTAIN
    rows = rows[is_vote]
    columns = columns[is_vote]
    codes = codes[is_vote]

    _, pair, repeats = np.unique(rows * len(sources) + columns, return_inverse=True, return_counts=True)
    shape = (len(items), len(sources) * len(classes))
    matrix = sparse.csr_array((1 / repeats[pair], (rows, columns * len(classes) + codes)), shape=shape)
    return Votes(matrix, items, sources, classes)


def class_codes(labels: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Each label's position among `classes`, by its text. An unknown label gets `len(classes)`, but −1 stays −1."""
    position = {str(ABSTAIN): ABSTAIN} | {_text(name): code for code, name in enumerate(classes.tolist())}
    codes, seen = pd.factorize(labels)
    return np.array([position.get(_text(label), len(classes)) for label in seen.tolist()], int)[codes]


def _text(label: object) -> str:
    return spelling(int(label) if isinstance(label, bool | np.bool_) else label)


def _is_signed(labels: np.ndarray) -> bool:
    """Whether the only labels are −1 and +1."""
    return set(map(spelling, labels)) in ({"-1", "1"}, {"-1", "+1"})


def _found_classes(labels: np.ndarray, is_signed: bool) -> np.ndarray:
    """Infer the sorted classes from the distinct labels. −1 is a class only if `is_signed`.

    Outer spaces are trimmed and 7.0 becomes 7. If only 0 or only 1 occurs, both are classes.
    """
    kept = [label for label in merged_spellings(labels)[1].tolist() if is_signed or spelling(label) != str(ABSTAIN)]
    plain = set(map(_plain_class, kept))
    if plain <= {0, 1}:  # Rules may all vote for one side of a yes-or-no question.
        are_booleans = any(isinstance(label, bool | np.bool_) for label in plain)
        return np.array([0, 1], dtype=bool if are_booleans else int)
    mixed = len({isinstance(label, str) for label in plain}) > 1
    return _given_classes(sorted(plain, key=str if mixed else None))


def _plain_class(label: object) -> Any:
    """Trim a text, and turn a whole float into an integer. A fraction is refused."""
    if isinstance(label, str):
        return label.strip()
    if not isinstance(label, float):
        return label
    if not label.is_integer():
        raise InputError(f"a vote must be a class, not a score such as {label}")
    return int(label)


def _given_classes(classes: ArrayLike) -> np.ndarray:
    names = pd.Index(list(classes))
    if names.empty or names.has_duplicates:
        raise InputError(f"classes must list each class once, not {list(classes)}")
    return names.to_numpy()
