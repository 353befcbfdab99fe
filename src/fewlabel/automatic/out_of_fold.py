"""Cross-validate the candidates and the blend. All findings about a table rest on what this gives."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from fewlabel.automatic.blend import Blend, Side, fit_blend
from fewlabel.automatic.portfolio import Portfolio
from fewlabel.core.learning.folds import SemiSupervisedKFold
from fewlabel.core.learning.targets import Outputs, Targets
from fewlabel.methods.graph.search import distinct_rows

MIN_GROUPS = 10
MAX_BLENDING_ROWS = 2000
# A fold's forests need only rank the candidates, so they are smaller than the final ones.
FOLD_TREES = 0.3
BATCH_ROWS = 4096
BATCH_SCORES = 2**20


def batches(rows: np.ndarray, outputs: Outputs) -> list[np.ndarray]:
    """Divide positions into parts whose scores take little memory."""
    size = min(BATCH_ROWS, BATCH_SCORES // outputs.width + 1)
    return [rows[start : start + size] for start in range(0, len(rows), size)]


def inseparable(values: Any, groups: np.ndarray) -> np.ndarray:
    """Number the sets of rows that must share a fold: those joined by equal features or by one of the `groups`."""
    n, copies = len(groups), _copies(values)
    joins = sparse.coo_array((np.ones(n, bool), (copies, n + pd.factorize(groups)[0])), shape=(2 * n, 2 * n))
    return pd.factorize(connected_components(joins, directed=False)[1][copies])[0]


def _copies(values: Any) -> np.ndarray:
    return distinct_rows(values if sparse.issparse(values) else np.where(np.isnan(values), np.inf, values))


def assign_folds(targets: Targets, groups: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
    """Each labelled row's fold, or 0 for all if there is one group only."""
    folds, values = np.zeros(len(groups), int), targets.values
    if np.ptp(groups):
        strata = values[:, 0] if targets.outputs.kind == "classes" and values.shape[1] == 1 else np.zeros(len(values))
        for fold, (_, rows) in enumerate(SemiSupervisedKFold(n_folds, random_state=seed).split(strata, strata, groups)):
            folds[rows] = fold
    return folds


def folds_of_probes(values: Any, groups: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Folds for the unlabelled rows that follow the labelled ones in `values` and `groups`.

    A probe joins its labelled copies or replicates, so that it is as new to the model as they are.
    """
    n = len(folds)
    found = np.arange(len(groups) - n) % (folds.max() + 1)
    for keys in (groups, _copies(values)):
        fold_of_key = np.full(keys.max() + 1, -1)
        fold_of_key[keys[:n]] = folds
        found = np.where(fold_of_key[keys[n:]] < 0, found, fold_of_key[keys[n:]])
    return found


@dataclass(frozen=True)
class OutOfFoldScores:
    """What the labelled rows say, each scored by models that did not see its label.

    `blended` has the scores of each side of the blend, whose weights come from the other folds too, and `members` has
    each candidate's. `probes` holds the candidates' scores of some unlabelled rows, made alike. `learnable`
    marks the known cells of `truth` whose class occurs in another fold.
    """

    targets: Targets
    groups: np.ndarray
    folds: np.ndarray
    learnable: np.ndarray
    members: np.ndarray
    blended: dict[Side, np.ndarray]
    probes: np.ndarray

    def take(self, rows: np.ndarray) -> Self:
        """What these labelled rows say."""
        return replace(
            self,
            targets=replace(self.targets, values=self.targets.values[rows]),
            groups=pd.factorize(self.groups[rows])[0],
            folds=self.folds[rows],
            learnable=self.learnable[rows],
            members=self.members[:, rows],
            blended={side: scores[rows] for side, scores in self.blended.items()},
        )

    @cached_property
    def truth(self) -> np.ndarray:
        """The targets as scores."""
        return self.targets.as_scores()

    @property
    def outputs(self) -> Outputs:
        """The layout of the scores."""
        return self.targets.outputs

    @cached_property
    def n_groups(self) -> int:
        """The number of independent labelled rows."""
        return len(np.unique(self.groups))

    @property
    def overlap(self) -> float:
        """The factor on a variance for folds that share training rows: Nadeau and Bengio's 1/n + 1/n_train over 1/n."""
        return 2 + 1 / self.folds.max()

    @cached_property
    def obstacle(self) -> str:
        """Why no score can be estimated, or nothing."""
        if self.n_groups < MIN_GROUPS:
            return f"it takes {MIN_GROUPS} independent labelled rows or groups, and there are {self.n_groups}"
        if self.learnable.sum() < (~np.isnan(self.truth)).sum() / 2:
            return "most labelled rows are the only example of their class"
        repeated = np.where(self.learnable, self.truth, np.nan)
        if not (np.fmax.reduce(repeated) > np.fmin.reduce(repeated)).any():
            return "only one label occurs more than once"
        return ""


def cross_validate(
    portfolio: Portfolio,
    values: Any,
    groups: np.ndarray,
    folds: np.ndarray,
    probes: Any,
    probe_folds: np.ndarray,
    n_trees: int,
    seed: int,
    step: Callable[[str], None],
) -> tuple[OutOfFoldScores, Blend]:
    """Hide each fold of the labelled rows, whose features are `values`. Return also the blend of all folds."""
    targets, n_folds = portfolio.targets, folds.max() + 1
    truth, outputs, n_candidates = targets.as_scores(), targets.outputs, len(portfolio.candidates)
    scores, probed = (np.zeros((n_candidates, n, outputs.width)) for n in (len(folds), len(probe_folds)))
    learnable = np.zeros(truth.shape, bool)
    for fold in range(n_folds):
        hidden, visible, asked = np.flatnonzero(folds == fold), np.flatnonzero(folds != fold), probe_folds == fold
        learnable[hidden] = _learnable(truth[hidden], truth[visible], outputs)
        models = [portfolio.fit(k, visible, math.ceil(FOLD_TREES * n_trees), seed + fold) for k in range(n_candidates)]
        for batch in batches(hidden, outputs):
            rows = portfolio.place(values[batch])
            scores[:, batch] = [model(rows) for model in models]
        if asked.any():
            rows = portfolio.place(probes[asked])
            probed[:, asked] = [model(rows) for model in models]
        step(f"fold {fold + 1} of {n_folds}")

    def blend_of(chosen: np.ndarray) -> Blend:
        rows = np.flatnonzero(chosen)[:MAX_BLENDING_ROWS]
        usable = np.where(learnable[rows], scores[:, rows], np.nan)
        return fit_blend(usable, truth[rows], groups[rows], outputs, portfolio.prior)

    final = blend_of(folds >= 0)
    blended = {side: np.empty(truth.shape) for side in final.weights}
    members = np.empty(scores.shape)
    for fold in range(n_folds):
        blend, hidden, asked = blend_of(folds != fold), folds == fold, probe_folds == fold
        for k in range(n_candidates):
            members[k, hidden], probed[k, asked] = blend.member(k, scores[k, hidden]), blend.member(k, probed[k, asked])
        for side in blended:
            blended[side][hidden] = blend(scores[:, hidden], side)
    return OutOfFoldScores(targets, groups, folds, learnable, members, blended, probed), final


def _learnable(hidden: np.ndarray, visible: np.ndarray, outputs: Outputs) -> np.ndarray:
    learnable = ~np.isnan(hidden) & ~np.isnan(visible).all(axis=0)
    if outputs.kind == "classes":
        new = (hidden == 1) & ~(visible == 1).any(axis=0)
        for block in outputs.blocks:
            learnable[:, block] &= ~new[:, block].any(axis=1, keepdims=True)
    return learnable
