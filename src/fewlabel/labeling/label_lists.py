"""Targets whose cells list several labels, as `a;b`, or give a path from broad to narrow, as `a/b/c`."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.optimize import brentq

from fewlabel.automatic.calibration import NOVEL, CalibratedPredictions
from fewlabel.columns.column import Column
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.data.tables.label_sets import LabelList

SEPARATORS = ";|,"
NO_LABELS = "none"


@dataclass(frozen=True)
class ListedLabels:
    """`y` has a 0/1 column for each label. `separator` parts a cell's labels, or is empty if each is one path."""

    y: pd.DataFrame
    separator: str
    hierarchy: Hierarchy | None

    @classmethod
    def recognise(cls, column: Column) -> Self | None:
        """Lists, if a listed label also stands in another place. Paths, if most labels are, and some share a start."""
        texts = column.distinct.texts.to_pylist()
        separator = column.options.label_separator or next((own for own in SEPARATORS if _are_lists(texts, own)), "")
        labels = {label.strip() for text in texts for label in (text.split(separator) if separator else [text])}
        paths = [label.split("/") for label in labels if "/" in label]
        is_nested = 2 * len(paths) >= len(labels) and len({path[0] for path in paths}) < len(paths)
        if not separator and not is_nested:
            return None
        column = replace(column, options=column.options.model_copy(update={"label_separator": separator or "\0"}))
        kind = LabelList.recognise(column, nested=is_nested)
        is_spaced = bool(separator) and any(separator + " " in text for text in texts)
        return cls(kind.read(column), separator + " " * is_spaced, kind.hierarchy)

    def cells(self, answers: CalibratedPredictions, own: CalibratedPredictions) -> tuple[np.ndarray, np.ndarray]:
        """Each row's labels as one cell, and the chance that all of it is right. `own` are the training rows' answers.

        That chance is the product of the labels' own, to the power that makes its mean true of the labelled rows.
        """
        picks, chances = self._pick(answers)
        own_picks, own_chances = (part[own.out_of_fold] for part in self._pick(own))
        n_right = (own_picks == self.y.to_numpy()[own.out_of_fold]).all(axis=1).sum()

        def excess(log_power: float) -> float:
            return float(np.mean(own_chances ** np.exp(log_power)) - (n_right + 1) / (len(own_chances) + 2))

        power = np.nan
        if own.confidence is not None and own.confidence.notna().all(axis=None):
            power = np.exp(brentq(excess, -9, 9)) if excess(-9) * excess(9) < 0 else 1
        names, narrowest = self.y.columns.to_numpy(), self._narrowest(picks)
        texts = [self.separator.join(names[row]) or NO_LABELS for row in narrowest]
        return np.array(texts, object), chances**power * np.where(answers.novel, NOVEL, 1)

    def _pick(self, answers: CalibratedPredictions) -> tuple[np.ndarray, np.ndarray]:
        """The likeliest labels. A lone path is one that some row has, and a set is empty only if some row's is."""
        assert answers.scores is not None
        p, known = answers.scores.clip(1e-9, 1 - 1e-9), self.y.dropna().to_numpy(bool)
        picks = p > 0.5
        if not self.separator:
            seen = np.unique(known, axis=0)
            picks = seen[(np.log(p / (1 - p)) @ seen.T).argmax(axis=1)]
        elif known.any(axis=1).all():
            roots = np.array([not (self.hierarchy and self.hierarchy.parents[name]) for name in self.y])
            picks[np.arange(len(p)), (p * roots).argmax(axis=1)] = True
        return picks, np.where(picks, p, 1 - p).prod(axis=1)

    def _narrowest(self, picks: np.ndarray) -> np.ndarray:
        """Without the labels that another one implies."""
        kept = picks.copy()
        for child, parents in self.hierarchy.parents.items() if self.hierarchy else ():
            kept[:, self.y.columns.get_indexer(parents)] &= ~picks[:, [self.y.columns.get_loc(child)]]
        return kept


def _are_lists(texts: list[str], separator: str) -> bool:
    """`red, dark` beside `red, light` may be two classes, but not beside `red` or `dark, blue`."""
    lists = [[label.strip() for label in text.split(separator)] for text in texts]
    places = Counter(
        label for label, _ in {(label, (at == 0, len(own) == 1)) for own in lists for at, label in enumerate(own)}
    )
    return sum(count > 1 for count in places.values()) >= (2 if separator == "," else 1)
