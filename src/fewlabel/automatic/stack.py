"""Stacking: cross-validate the members, learn their weights, and fit those that have one on all labels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fewlabel.automatic import defaults, limits
from fewlabel.automatic.blend import Blend, Prior, WeightSet, fit_blend
from fewlabel.automatic.features.catalogue import TableFeatures
from fewlabel.automatic.features.rows import Rows, batches
from fewlabel.automatic.folds import FoldPlan
from fewlabel.automatic.members import FittedMember, Member, fit_members
from fewlabel.automatic.out_of_fold import OutOfFold, learnable_cells
from fewlabel.core.learning.targets import Targets


@dataclass(frozen=True)
class Stack:
    """The `members` on the feature sets of a `table`, their `blend`, and the `fitted` ones by their position."""

    table: TableFeatures
    members: list[Member]
    blend: Blend
    fitted: dict[int, FittedMember]

    def predict(self, rows: Rows, weight_set: WeightSet = "gated") -> np.ndarray:
        """Blend the predictions of the members that have a weight."""
        used = np.flatnonzero(self.blend.weights[weight_set])
        predictions = np.array([self.fitted[member].predict(rows) for member in used.tolist()])
        return self.blend.combine(self.blend.scale(predictions, used), weight_set, used)


@dataclass(frozen=True)
class StackFit:
    """A fitted `stack`, and what its cross-validation gave.

    `by_member` is members × rows × columns: each one's calibrated out-of-fold predictions.
    """

    stack: Stack
    out_of_fold: OutOfFold
    by_member: np.ndarray


def fit_stack(
    members: list[Member],
    table: TableFeatures,
    targets: Targets,
    plan: FoldPlan,
    after_fold: Callable[[int], None] | None = None,
) -> StackFit:
    """Fit a stack on the `targets` of the labelled rows."""
    predictions = cross_validate(members, table, targets, plan, after_fold)

    # A cell that no other fold could teach says nothing about the members.
    truth = targets.as_predictions()
    learnable = learnable_cells(truth, plan.folds, targets.outputs)
    evidence = np.where(learnable, truth, np.nan)
    prior = prior_of(members, table)

    def blend_of(is_visible: np.ndarray) -> Blend:
        rows = np.flatnonzero(is_visible)[: limits.MAX_BLENDING_ROWS]
        return fit_blend(predictions[:, rows], evidence[rows], plan.groups[rows], targets.outputs, prior)

    blend = blend_of(np.ones(len(truth), bool))

    # Each fold is blended by the weights of the others, so that picking among members earns no credit.
    by_member = np.empty(predictions.shape)
    blended = {weight_set: np.empty(truth.shape) for weight_set in blend.weights}
    for fold in range(plan.n_folds):
        nested = blend_of(plan.folds != fold)
        hidden = np.flatnonzero(plan.folds == fold)
        by_member[:, hidden] = nested.scale(predictions[:, hidden])
        for weight_set, filled in blended.items():
            filled[hidden] = nested.combine(by_member[:, hidden], weight_set)

    # The members that have a weight learn from all labels.
    used = np.flatnonzero(blend.weights["gated"] + blend.weights["supervised"]).tolist()
    final = fit_members([members[member] for member in used], table, targets, np.arange(len(truth)), is_fold=False)

    stack = Stack(table, members, blend, dict(zip(used, final, strict=True)))
    out_of_fold = OutOfFold(
        targets, plan.groups, plan.folds, blended["gated"], blended["supervised"], blended["all"], learnable
    )
    return StackFit(stack, out_of_fold, by_member)


def cross_validate(
    members: list[Member],
    table: TableFeatures,
    targets: Targets,
    plan: FoldPlan,
    after_fold: Callable[[int], None] | None = None,
) -> np.ndarray:
    """Members × rows × columns: each one's predictions for the labelled rows, with their fold's labels hidden."""
    predictions = np.zeros((len(members), len(plan.folds), targets.outputs.width))
    for fold in range(plan.n_folds):
        fitted = fit_members(members, table, targets, np.flatnonzero(plan.folds != fold), is_fold=True)
        for batch in batches(np.flatnonzero(plan.folds == fold), targets.outputs):
            hidden = table.all_labeled.take(batch)
            predictions[:, batch] = [member.predict(hidden) for member in fitted]
        if after_fold is not None:
            after_fold(fold)
    return predictions


def prior_of(members: list[Member], table: TableFeatures) -> Prior:
    """What the candidates' rows and the table's columns say before any label is seen."""
    uses_unlabeled = np.array([member.uses_unlabeled for member in members])
    weights = np.array([member.candidate.prior for member in members], float)
    gain_z_range = defaults.GAIN_Z_RANGE if table.columns.n_plain else defaults.GAIN_Z_RANGE_ON_EMBEDDINGS
    return Prior(uses_unlabeled, weights, gain_z_range)
