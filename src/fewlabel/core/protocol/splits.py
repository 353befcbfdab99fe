"""Divide a dataset into labelled, unlabelled and test rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, Protocol

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt, model_validator

from fewlabel.core.errors import InputError
from fewlabel.core.protocol.seeds import derive_seed
from fewlabel.core.settings import Settings

ROLES, NAMES = ("labeled", "unlabeled", "test"), ("repeat", "n_labeled", "budget")
# A count, or a fraction of the training rows that have a label.
Budget = Annotated[int, Field(ge=1)] | Annotated[float, Field(gt=0, lt=1)]


@dataclass(frozen=True)
class Split:
    """Row positions. A method sees the features of `labeled` and `unlabeled`, and nothing of `test`."""

    labeled: np.ndarray
    unlabeled: np.ndarray
    test: np.ndarray
    repeat: int = 0
    # The label count that scores are filed under. Folds that differ by a row share the largest count.
    n_labeled: int = 0
    budget: str = ""  # What gave that count, if not the count itself.

    @property
    def train(self) -> np.ndarray:
        """The labelled rows, then the unlabelled ones."""
        return np.concatenate([self.labeled, self.unlabeled])


class Splittable(Protocol):
    """Data whose items (rows, nodes or links) can be split."""

    @property
    def known(self) -> np.ndarray:
        """Which items have a true label. The others are always unlabelled, and never scored."""

    @property
    def strata(self) -> np.ndarray | None:
        """An integer class for each item, where there is one."""

    @property
    def splits(self) -> Sequence[Split]:
        """The official splits, if any."""


class SplitPlan(Settings):
    """The part of an experiment that decides its splits."""

    n_labeled: tuple[Budget, ...] = ()
    labels_per_class: tuple[PositiveInt, ...] = ()
    repeats: PositiveInt = 3
    test_fraction: Annotated[float, Field(ge=0, lt=1)] = 0.3
    folds: Annotated[int, Field(ge=2)] | None = None
    max_rows: PositiveInt | None = None
    min_unlabeled: Annotated[int, Field(ge=0)] = 100
    draw: Literal["uniform", "per_class", "official"] = "uniform"

    @model_validator(mode="before")
    @classmethod
    def _one_kind_of_budget(cls, given: Any) -> Any:
        return {"n_labeled": (), **given} if isinstance(given, dict) and given.get("labels_per_class") else given

    def make(self, data: Splittable, seed: int) -> list[Split]:
        """One split for each repeat and each budget that the data is large enough for."""
        splits = list(self._official(data) if self.draw == "official" else self._drawn(data, seed))
        if self.n_labeled or self.labels_per_class:
            return splits
        return [replace(split, n_labeled=max(len(other.labeled) for other in splits)) for split in splits]

    def _budgets(self, data: Splittable, n_rows: int) -> dict[int, tuple[str, int]]:
        """By label count: the budget's name, and its labels a class if it says so. Equal counts are run once."""
        budgets = {round(n * n_rows): (f"{100 * n:g}%", 0) for n in self.n_labeled if n < 1}
        budgets |= {int(n): ("", 0) for n in self.n_labeled if n >= 1}
        if self.labels_per_class or self.draw == "per_class":
            if data.strata is None:
                raise InputError("labels drawn per class need one target with classes")
            n_classes = len(np.unique(data.strata[data.known]))
            if self.draw == "per_class" and (fewest := min(budgets, default=n_classes)) < n_classes:
                raise InputError(f"n_labeled counts all labels, and {fewest} cannot cover {n_classes} classes; "
                                 "use `labels_per_class`")  # fmt: skip
            budgets |= {k * n_classes: (f"{k} per class", k) for k in self.labels_per_class}
        return {count: budgets[count] for count in sorted(budgets) if count}

    def _official(self, data: Splittable) -> Iterator[Split]:
        if not data.splits:
            raise InputError("it has no official splits; use `draw: uniform`")
        for count, (budget, _) in (self._budgets(data, len(data.splits[0].train)) or {0: ("", 0)}).items():
            given = [split for split in data.splits if count in (0, len(split.labeled))]
            for repeat in range(self.repeats if given else 0):
                yield replace(given[repeat % len(given)], repeat=repeat, n_labeled=count, budget=budget)

    def _drawn(self, data: Splittable, seed: int) -> Iterator[Split]:
        known = data.known
        for repeat in range(self.repeats):
            round_, fold = divmod(repeat, self.folds or 1)
            order = np.random.default_rng(derive_seed(seed, round_)).permutation(len(known))
            candidates, never_labeled = self._capped(order[known[order]], order[~known[order]])
            if self.folds:
                test = candidates[fold :: self.folds]
            else:
                test = candidates[len(candidates) - round(self.test_fraction * len(candidates)) :]
            pool = candidates[~np.isin(candidates, test)]
            if not (self.n_labeled or self.labels_per_class):
                yield Split(np.sort(pool), np.sort(never_labeled), np.sort(test), repeat)
            if repeat == 0:  # Folds may differ by a row, and must share their counts.
                budgets = self._budgets(data, len(pool))
            for count, (budget, per_class) in budgets.items():
                labeled = pool[:count]
                if per_class or self.draw == "per_class":
                    turns = pd.Series(pool).groupby(np.asarray(data.strata)[pool]).cumcount().to_numpy()
                    labeled = pool[turns < per_class] if per_class else pool[np.argsort(turns, kind="stable")][:count]
                unlabeled = np.union1d(np.setdiff1d(pool, labeled), never_labeled)
                if count <= len(pool) and len(unlabeled) >= self.min_unlabeled:
                    yield Split(np.sort(labeled), unlabeled, np.sort(test), repeat, count, budget)

    def _capped(self, known: np.ndarray, unknown: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Apply `max_rows`. Rows with a label are the scarce ones, so they may always fill half of it."""
        if self.max_rows is None:
            return known, unknown
        known = known[: max(self.max_rows - len(unknown), self.max_rows // 2)]
        return known, unknown[: self.max_rows - len(known)]


def save_splits(splits: Sequence[Split], n_rows: int, path: Path) -> None:
    """Write `roles` (splits × rows: 0 unused, 1 labelled, 2 unlabelled, 3 test), and each split's names."""
    roles = np.zeros((len(splits), n_rows), np.int8)
    for row, split in zip(roles, splits, strict=True):
        for code, role in enumerate(ROLES, start=1):
            row[np.asarray(getattr(split, role), int)] = code
    names: dict[str, Any] = {name: [getattr(split, name) for split in splits] for name in NAMES}
    np.savez_compressed(path, roles=roles, **names)


def load_splits(path: Path) -> list[Split]:
    """Read what `save_splits` wrote."""
    with np.load(path) as saved:
        columns = zip(saved["roles"], *(saved[name].tolist() for name in NAMES), strict=True)
        return [Split(*(np.flatnonzero(row == code) for code in (1, 2, 3)), *names) for row, *names in columns]  # type: ignore[arg-type]
