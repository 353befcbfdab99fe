"""Fits the candidates to the labels that a fold may see."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from fewlabel.automatic.blend import DOUBT, DOUBT_ON_EMBEDDINGS, Prior
from fewlabel.automatic.candidates import MAX_ROWS, OF_TABLE, Candidate, TrainingFold
from fewlabel.automatic.embedding_candidates import OF_OTHER_VIEWS, OF_WIDEST_VIEW
from fewlabel.automatic.network import OF_NETWORK, network_views
from fewlabel.automatic.user_candidates import UserCandidate
from fewlabel.automatic.views import EmbeddingPool, PlainColumns, Pool, ScaledRows, embedding_views
from fewlabel.columns.features import Columns
from fewlabel.core.learning.targets import Targets
from fewlabel.methods.adapter import takes_unlabeled

TABLE = "table"
MAX_UNLABELED = 10_000
# Targets that different rows know are learnt apart, unless that takes more fits than this.
MAX_PATTERNS = 8


@dataclass(frozen=True)
class Entry:
    """A candidate on one view of the rows. `prior` is its relative weight before any label is seen."""

    name: str
    view: str
    build: Callable[[TrainingFold], Candidate]
    uses_unlabeled: bool
    uses_links: bool = False
    max_rows: int = MAX_ROWS
    prior: float = 1


@dataclass(frozen=True)
class Fitted:
    """One candidate for all targets: a model for each set of score columns, and a guess for those that have none."""

    view: str
    parts: list[tuple[np.ndarray, Candidate]]
    guess: np.ndarray

    def __call__(self, placed: dict[str, ScaledRows]) -> np.ndarray:
        """Rows × score columns."""
        scores = np.tile(self.guess, (len(placed[self.view]), 1))
        for columns, model in self.parts:
            scores[:, columns] = model(placed[self.view])
        return scores


class Portfolio:
    """The candidates that apply to a table, and the views of its rows that they share.

    `labeled` and `unlabeled` are positions in `values`, in random order, and `targets` belong to the labelled rows.
    The supervised candidates see no unlabelled row, not even to scale the columns. `extra` are the user's estimators.
    With a `graph`, the values end in the rows' positions.
    """

    def __init__(
        self,
        values: Any,
        columns: Columns,
        labeled: np.ndarray,
        unlabeled: np.ndarray,
        targets: Targets,
        extra: dict[str, Any],
        graph: Any = None,
    ) -> None:
        labeled, unlabeled = labeled[:MAX_ROWS], unlabeled[:MAX_UNLABELED]
        self.targets, known, pooled = targets, values[labeled], values[np.concatenate([labeled, unlabeled])]
        table = PlainColumns(known, columns) if columns.n_plain else None
        embeddings = embedding_views(known, columns, table)
        self.scalings: dict[str, Any] = ({TABLE: table} if table else {}) | embeddings
        self.pools: dict[str, Pool] = {TABLE: Pool(pooled, len(labeled), table)} if table else {}
        self.pools |= {view: EmbeddingPool(pooled, len(labeled), own) for view, own in embeddings.items()}
        # The view that holds most of what is known about a row.
        self.widest = list(self.scalings)[-1 if table else 0]
        if graph is not None:
            network = network_views(values, columns, graph, labeled)
            self.scalings, self.pools = self.scalings | network, self.pools | network
        self.labeled_rows = {view: pool.rows[: len(labeled)] for view, pool in self.pools.items()}
        if table:
            self.labeled_rows[TABLE] = replace(self.labeled_rows[TABLE], links=self.pools[TABLE].links(known))
        has_gaps = len(unlabeled) or np.isnan(targets.values).any()
        entries = [*self._own_entries(), *self._user_entries(extra)]
        self.candidates = [entry for entry in entries if has_gaps or graph is not None or not entry.uses_unlabeled]
        self.uses_unlabeled = np.array([entry.uses_unlabeled for entry in self.candidates])
        weights = np.array([entry.prior for entry in self.candidates], float)
        self.prior = Prior(self.uses_unlabeled, weights, DOUBT if table else DOUBT_ON_EMBEDDINGS)

    def _own_entries(self) -> Iterator[Entry]:
        sets = {self.widest: OF_WIDEST_VIEW, TABLE: dict.fromkeys(OF_TABLE, 1.0), **OF_NETWORK}
        for view, rows in self.labeled_rows.items():
            for own, prior in sets.get(view, OF_OTHER_VIEWS).items():
                if own.applies(self.targets.outputs, rows.ranged.shape[1]):
                    name = own.name if view == TABLE else f"{own.name} ({view})"
                    uses_unlabeled = own.uses_unlabeled or view in OF_NETWORK
                    yield Entry(name, view, own, uses_unlabeled, own.uses_links, own.max_rows, prior)

    def _user_entries(self, extra: dict[str, Any]) -> Iterator[Entry]:
        """One that takes unlabelled rows enters with its twin, so that they get no credit for what it does without."""
        for name, estimator in extra.items():
            build, is_semi_supervised = partial(UserCandidate, estimator), takes_unlabeled(estimator)
            yield Entry(f"{name} (labelled rows)" if is_semi_supervised else name, self.widest, build, False)
            if is_semi_supervised:
                yield Entry(name, self.widest, build, True)

    def place(self, values: Any, used: np.ndarray | None = None) -> dict[str, ScaledRows]:
        """Rows in the views of the `used` candidates. Linking is slow, so it is done only where one needs it."""
        entries = [entry for k, entry in enumerate(self.candidates) if used is None or used[k]]
        placed = {view: self.scalings[view](values) for view in {entry.view for entry in entries}}
        for view in {entry.view for entry in entries if entry.uses_links}:
            placed[view] = replace(placed[view], links=self.pools[view].links(values))
        return placed

    def points(self, values: Any) -> np.ndarray:
        """Rows in the widest view, for distances."""
        return self.scalings[self.widest](values).ranged

    def fit(self, index: int, visible: np.ndarray, n_trees: int, seed: int) -> Fitted:
        """Fit a candidate to the `visible` labelled rows, given as rising positions among them."""
        entry, outputs, parts = self.candidates[index], self.targets.outputs, []
        visible = visible[visible < entry.max_rows]
        known, blocks = ~np.isnan(self.targets.values[visible]), outputs.blocks
        pool = self.pools[entry.view] if entry.uses_unlabeled else None
        for together in _patterns(known):
            rows = visible[known[:, together].any(axis=1)]
            targets = _part(self.targets, rows, together)
            fold = TrainingFold(self.labeled_rows[entry.view][rows], targets, rows, pool, n_trees, seed)
            parts.append((np.r_[tuple(blocks[t] for t in together)], entry.build(fold)))
        guess = np.zeros(outputs.width)
        if outputs.kind == "classes":
            guess = np.concatenate([np.full(len(classes), 1 / len(classes)) for classes in outputs.classes])
        return Fitted(entry.view, parts, guess)


def _patterns(known: np.ndarray) -> list[list[int]]:
    """The sets of targets to learn together. A target that no row knows is in none."""
    alike: dict[bytes, list[int]] = {}
    for target in np.flatnonzero(known.any(axis=0)).tolist():
        alike.setdefault(known[:, target].tobytes(), []).append(target)
    patterns = list(alike.values())
    return patterns if len(patterns) <= MAX_PATTERNS else [sorted(t for together in patterns for t in together)]


def _part(targets: Targets, rows: np.ndarray, together: list[int]) -> Targets:
    outputs = targets.outputs
    if len(together) < len(outputs.names):
        classes = [outputs.classes[t] for t in together] if outputs.classes else []
        outputs = replace(outputs, names=[outputs.names[t] for t in together], classes=classes, hierarchy=None)
    return Targets(targets.values[rows][:, together], outputs)
