"""Divide a dataset into labelled, unlabelled and test rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Protocol

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt, model_validator

from fewlabel.core.errors import InputError
from fewlabel.core.protocol.seeds import derive_seed
from fewlabel.core.settings import Settings

# The fields of a `Split`: those that hold rows, and those that name it.
ROLES = ("labeled", "unlabeled", "test")
NAMES = ("repeat", "n_labeled", "budget")
# A count, or a fraction of the training rows that have a label.
Budget = Annotated[int, Field(ge=1)] | Annotated[float, Field(gt=0, lt=1)]


@dataclass(frozen=True)
class Split:
    """The positions of the rows in each role. A method learns from `labeled` and `unlabeled`, and not from `test`."""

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


class LabelBudget(NamedTuple):
    """How a label count came about: its `name` in `scores.csv`, such as `1%`, and its labels `per_class`, if any."""

    name: str = ""
    per_class: int = 0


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
    def _one_kind_of_budget(cls, given: object) -> object:
        """Let `labels_per_class` replace an experiment's default `n_labeled`."""
        if isinstance(given, dict) and given.get("labels_per_class"):
            return {"n_labeled": (), **given}
        return given

    def make(self, data: Splittable, seed: int) -> list[Split]:
        """Make one split for each repeat and each budget that the data is large enough for."""
        splits = list(self._official_splits(data) if self.draw == "official" else self._drawn_splits(data, seed))
        if self._has_budgets:
            return splits
        n_labeled = max((len(split.labeled) for split in splits), default=0)
        return [replace(split, n_labeled=n_labeled) for split in splits]

    @property
    def _has_budgets(self) -> bool:
        """Whether some labels are hidden. Without a budget, every training row keeps its label."""
        return bool(self.n_labeled or self.labels_per_class)

    def _budgets(self, data: Splittable, n_rows: int) -> dict[int, LabelBudget]:
        """Map each label count to its budget, in rising order, for `n_rows` training rows.

        Equal counts merge. A draw per class is refused if there are no classes, or fewer labels than classes.
        """
        budgets = {round(share * n_rows): LabelBudget(f"{100 * share:g}%") for share in self.n_labeled if share < 1}
        budgets |= {int(count): LabelBudget() for count in self.n_labeled if count >= 1}

        if self.labels_per_class or self.draw == "per_class":
            if data.strata is None:
                raise InputError("labels drawn per class need one target with classes")
            n_classes = len(np.unique(data.strata[data.known]))
            fewest = min(budgets, default=n_classes)
            if self.draw == "per_class" and fewest < n_classes:
                raise InputError(
                    f"n_labeled counts all labels, and {fewest} cannot cover {n_classes} classes; "
                    "use `labels_per_class`"
                )
            for per_class in self.labels_per_class:
                budgets[per_class * n_classes] = LabelBudget(f"{per_class} per class", per_class)
        return {count: budgets[count] for count in sorted(budgets) if count}

    def _official_splits(self, data: Splittable) -> Iterator[Split]:
        """Yield the dataset's own splits that have each label count, cycling through them for the repeats.

        Without a budget the count is 0, which matches every split.
        """
        if not data.splits:
            raise InputError("it has no official splits; use `draw: uniform`")

        budgets = self._budgets(data, len(data.splits[0].train)) or {0: LabelBudget()}
        for count, budget in budgets.items():
            matching = [split for split in data.splits if count in (0, len(split.labeled))]
            if not matching:
                continue
            for repeat in range(self.repeats):
                yield replace(matching[repeat % len(matching)], repeat=repeat, n_labeled=count, budget=budget.name)

    def _drawn_splits(self, data: Splittable, seed: int) -> Iterator[Split]:
        """Yield a random split for each repeat and budget, unless too few rows would stay unlabelled.

        Within a repeat the test rows are the same, and a larger budget's labelled rows include a smaller one's.
        """
        known = data.known
        for repeat in range(self.repeats):
            pool, never_labeled, test = self._divide(known, seed, repeat)
            if not self._has_budgets:
                yield Split(np.sort(pool), np.sort(never_labeled), np.sort(test), repeat)

            if repeat == 0:  # Folds may differ by a row, and must share their counts.
                budgets = self._budgets(data, len(pool))
            for count, budget in budgets.items():
                labeled = self._draw_labels(data, pool, count, budget)
                unlabeled = np.union1d(np.setdiff1d(pool, labeled), never_labeled)
                if count <= len(pool) and len(unlabeled) >= self.min_unlabeled:
                    yield Split(np.sort(labeled), unlabeled, np.sort(test), repeat, count, budget.name)

    def _divide(self, known: np.ndarray, seed: int, repeat: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Shuffle the rows into the pool to draw labels from, the rows without a true label, and the test rows."""
        shuffle, fold = divmod(repeat, self.folds or 1)
        order = np.random.default_rng(derive_seed(seed, shuffle)).permutation(len(known))
        candidates, never_labeled = self._limit_rows(order[known[order]], order[~known[order]])

        if self.folds:
            test = candidates[fold :: self.folds]
        else:
            n_test = round(self.test_fraction * len(candidates))
            test = candidates[len(candidates) - n_test :]
        return candidates[~np.isin(candidates, test)], never_labeled, test

    def _draw_labels(self, data: Splittable, pool: np.ndarray, count: int, budget: LabelBudget) -> np.ndarray:
        """The rows of the shuffled pool that keep their label: the first ones, or the first of each class."""
        if not budget.per_class and self.draw != "per_class":
            return pool[:count]

        place_in_class = pd.Series(pool).groupby(np.asarray(data.strata)[pool]).cumcount().to_numpy()
        if budget.per_class:
            return pool[place_in_class < budget.per_class]
        return pool[np.argsort(place_in_class, kind="stable")][:count]

    def _limit_rows(self, known: np.ndarray, unknown: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Cut the rows with and without a label to `max_rows` in all. The scarce labelled ones may fill half."""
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
        roles = saved["roles"]
        names = {name: saved[name].tolist() for name in NAMES}

    splits = []
    for index, codes in enumerate(roles):
        labeled, unlabeled, test = (np.flatnonzero(codes == code) for code in (1, 2, 3))
        splits.append(Split(labeled, unlabeled, test, **{name: names[name][index] for name in NAMES}))
    return splits
