"""Divide a dataset into labelled, unlabelled and test rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal, Protocol

import numpy as np
from pydantic import Field, PositiveInt

from fewlabel.core.errors import InputError
from fewlabel.core.protocol.seeds import derive_seed
from fewlabel.core.settings import Settings

ROLES = ("labeled", "unlabeled", "test")


@dataclass(frozen=True)
class Split:
    """Row positions. A method sees the features of `labeled` and `unlabeled`, and nothing of `test`."""

    labeled: np.ndarray
    unlabeled: np.ndarray
    test: np.ndarray
    repeat: int = 0
    # The label count that scores are filed under. Folds that differ by a row share the largest count.
    n_labeled: int = 0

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

    n_labeled: tuple[PositiveInt, ...] = ()
    repeats: PositiveInt = 3
    test_fraction: Annotated[float, Field(ge=0, lt=1)] = 0.3
    folds: Annotated[int, Field(ge=2)] | None = None
    max_rows: PositiveInt | None = None
    min_unlabeled: Annotated[int, Field(ge=0)] = 100
    draw: Literal["uniform", "per_class", "official"] = "uniform"

    def make(self, data: Splittable, seed: int) -> list[Split]:
        """One split for each repeat and each label count that the data is large enough for."""
        splits = list(self._official(data) if self.draw == "official" else self._drawn(data, seed))
        if self.n_labeled:
            return splits
        return [replace(split, n_labeled=max(len(other.labeled) for other in splits)) for split in splits]

    def _official(self, data: Splittable) -> Iterator[Split]:
        if not data.splits:
            raise InputError("it has no official splits; use `draw: uniform`")
        for count in sorted(set(self.n_labeled)) or [0]:
            given = [split for split in data.splits if count in (0, len(split.labeled))]
            for repeat in range(self.repeats if given else 0):
                split = given[repeat % len(given)]
                yield Split(split.labeled, split.unlabeled, split.test, repeat, count)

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
            if self.draw == "per_class":
                pool = _classes_in_turn(pool, data.strata)
            if not self.n_labeled:
                yield Split(np.sort(pool), np.sort(never_labeled), np.sort(test), repeat)
            for count in sorted(set(self.n_labeled)):
                unlabeled = np.concatenate([pool[count:], never_labeled])
                if count <= len(pool) and len(unlabeled) >= self.min_unlabeled:
                    yield Split(np.sort(pool[:count]), np.sort(unlabeled), np.sort(test), repeat, count)

    def _capped(self, known: np.ndarray, unknown: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Apply `max_rows`. Rows with a label are the scarce ones, so they may always fill half of it."""
        if self.max_rows is None:
            return known, unknown
        known = known[: max(self.max_rows - len(unknown), self.max_rows // 2)]
        return known, unknown[: self.max_rows - len(known)]


def _classes_in_turn(rows: np.ndarray, strata: np.ndarray | None) -> np.ndarray:
    """Order the rows so that the first k·C of them hold k of each of the C classes."""
    if strata is None:
        raise InputError("`draw: per_class` needs one target with classes")
    turn = np.empty(len(rows), int)
    for stratum in np.unique(strata[rows]):
        members = strata[rows] == stratum
        turn[members] = np.arange(members.sum())
    return rows[np.argsort(turn, kind="stable")]


def save_splits(splits: Sequence[Split], n_rows: int, path: Path) -> None:
    """Write `roles` (splits × rows: 0 unused, 1 labelled, 2 unlabelled, 3 test), `repeat` and `n_labeled`."""
    roles = np.zeros((len(splits), n_rows), np.int8)
    for row, split in zip(roles, splits, strict=True):
        for code, role in enumerate(ROLES, start=1):
            row[np.asarray(getattr(split, role), int)] = code
    np.savez_compressed(path, roles=roles, repeat=[s.repeat for s in splits], n_labeled=[s.n_labeled for s in splits])


def load_splits(path: Path) -> list[Split]:
    """Read what `save_splits` wrote."""
    with np.load(path) as saved:
        return [
            Split(np.flatnonzero(row == 1), np.flatnonzero(row == 2), np.flatnonzero(row == 3), int(repeat), int(count))
            for row, repeat, count in zip(saved["roles"], saved["repeat"], saved["n_labeled"], strict=True)
        ]
