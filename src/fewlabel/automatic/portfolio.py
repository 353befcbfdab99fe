"""Fits the candidates to the labels that a fold may see."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fewlabel.automatic.candidates import CANDIDATES, MAX_ROWS, Candidate, Lesson
from fewlabel.automatic.rows import Pool, Rows, Scaling
from fewlabel.core.learning.features import Columns
from fewlabel.core.learning.targets import Targets

MAX_UNLABELED = 10_000
# Targets that different rows know are learnt apart, unless that takes more fits than this.
MAX_PATTERNS = 8


@dataclass(frozen=True)
class Fitted:
    """One candidate for all targets: a model for each set of score columns, and a guess for those that have none."""

    parts: list[tuple[np.ndarray, Candidate]]
    guess: np.ndarray

    def __call__(self, rows: Rows) -> np.ndarray:
        """Rows × score columns."""
        scores = np.tile(self.guess, (len(rows), 1))
        for columns, model in self.parts:
            scores[:, columns] = model(rows)
        return scores


class Portfolio:
    """The candidates that apply to a table, and what they share.

    `labeled` and `unlabeled` are positions in `values`, in random order, and `targets` belong to the labelled rows.
    The supervised candidates see no unlabelled row, not even to scale the columns.
    """

    def __init__(
        self, values: Any, columns: Columns, labeled: np.ndarray, unlabeled: np.ndarray, targets: Targets
    ) -> None:
        labeled, unlabeled = labeled[:MAX_ROWS], unlabeled[:MAX_UNLABELED]
        self.targets, self.scaling = targets, Scaling(values[labeled], columns)
        self.pool = Pool(values[np.concatenate([labeled, unlabeled])], columns, len(labeled), self.scaling)
        has_gaps = len(unlabeled) or np.isnan(targets.values).any()
        self.candidates = [
            candidate
            for candidate in CANDIDATES
            if candidate.applies(targets.outputs, len(self.scaling.origins))
            and (has_gaps or not candidate.uses_unlabeled)
        ]
        self.uses_unlabeled = np.array([candidate.uses_unlabeled for candidate in self.candidates])
        self.labeled_rows = self.place(values[labeled])

    def place(self, values: Any, used: np.ndarray | None = None) -> Rows:
        """Rows as the candidates take them. Linking is slow, so it is done only if a `used` candidate needs it."""
        rows, linked = self.scaling(values), np.array([candidate.uses_links for candidate in self.candidates])
        return (
            replace(rows, links=self.pool.links(values)) if (linked if used is None else linked & used).any() else rows
        )

    def fit(self, index: int, visible: np.ndarray, n_trees: int, seed: int) -> Fitted:
        """Fit a candidate to the `visible` labelled rows, given as rising positions among them."""
        candidate, outputs, parts = self.candidates[index], self.targets.outputs, []
        visible = visible[visible < candidate.max_rows]
        known, blocks = ~np.isnan(self.targets.values[visible]), outputs.blocks
        pool = self.pool if candidate.uses_unlabeled else None
        for together in _patterns(known):
            rows = visible[known[:, together].any(axis=1)]
            lesson = Lesson(self.labeled_rows[rows], _part(self.targets, rows, together), rows, pool, n_trees, seed)
            parts.append((np.r_[tuple(blocks[t] for t in together)], candidate(lesson)))
        guess = np.zeros(outputs.width)
        if outputs.kind == "classes":
            guess = np.concatenate([np.full(len(classes), 1 / len(classes)) for classes in outputs.classes])
        return Fitted(parts, guess)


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
