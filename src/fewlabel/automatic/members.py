"""Fits candidates to the labels that a fold may see. A member is a candidate with one feature set of a table."""

import warnings
from collections import Counter
from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from fewlabel.automatic import limits
from fewlabel.automatic.candidates import Candidate
from fewlabel.automatic.features.catalogue import FEATURE_SETS, TableFeatures
from fewlabel.automatic.features.rows import FeatureSet, GraphFeatureSet, Rows
from fewlabel.core.errors import InputError
from fewlabel.core.learning.params import check_params
from fewlabel.core.learning.targets import Outputs, Targets
from fewlabel.core.typing import Estimator, Matrix
from fewlabel.methods.adapter import FittedEstimator, fit_estimator, labels_vary, seeded_clone
from fewlabel.methods.base import Encoded
from fewlabel.methods.trees.base import PCTBase


@dataclass(frozen=True)
class VisibleLabels:
    """The labels of the `rows` at these positions among the labelled ones, as an estimator can take them.

    `targets` lack the classes and targets that none of the rows has, and `columns` are the places of the others among
    all predictions. `guess` is what a candidate predicts where it has nothing to learn.
    """

    rows: np.ndarray
    targets: Targets
    columns: np.ndarray
    guess: np.ndarray


@dataclass(frozen=True)
class FittedMember:
    """A fitted member: a model for each set of columns of the predictions, and a `guess` for the others."""

    feature_set: FeatureSet
    models: list[tuple[np.ndarray, Estimator]]
    guess: np.ndarray

    def predict(self, rows: Rows) -> np.ndarray:
        """Predict in the layout of `Outputs`. The predictions need not be calibrated."""
        predictions = np.tile(self.guess, (len(rows), 1))
        links = self.feature_set.links if isinstance(self.feature_set, GraphFeatureSet) else None
        for columns, model in self.models:
            if links is not None:
                predictions[:, columns] = rows.encoded(links) @ model.label_distributions_
            elif isinstance(model, FittedEstimator):
                predictions[:, columns] = model.predict(rows.encoded(self.feature_set))
            else:
                predictions[:, columns] = model._raw_predictions(rows.encoded(self.feature_set))
        return predictions


class Member:
    """A `candidate` with one `feature_set` of a table."""

    def __init__(self, name: str, candidate: Candidate, feature_set: FeatureSet, seed: int) -> None:
        self.name = name
        self.candidate = candidate
        self.feature_set = feature_set
        self.seed = seed
        self.uses_unlabeled = _uses_unlabeled(candidate)

        self.takes_encoded = getattr(candidate.estimator, "_takes_encoded", False)
        if isinstance(feature_set, GraphFeatureSet) and not self.takes_encoded:
            raise InputError(f"the feature set {candidate.feature_set!r} is a graph, which {name!r} cannot learn on")
        self.estimator = seeded_clone(candidate.estimator, seed)
        if self.takes_encoded:  # Such a fit skips its checks.
            check_params(self.estimator)
        self.fold_estimator = self.estimator
        if candidate.fold_params:
            self.fold_estimator = seeded_clone(self.estimator, seed).set_params(**candidate.fold_params)

    def fit(self, table: TableFeatures, labels: VisibleLabels, is_fold: bool) -> FittedMember:
        """Fit a clone of the estimator, or one for each target if it takes only one."""
        if not labels_vary(labels.targets.values):
            return FittedMember(self.feature_set, [], labels.guess)
        estimator = self.fold_estimator if is_fold else self.estimator
        features, targets = self._training_data(table, labels)

        # A rough fit will do, and rows that no label reaches are the blend's concern.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            if not self.takes_encoded:
                model = fit_estimator(estimator, features, targets, self.seed)
                return FittedMember(self.feature_set, [(labels.columns, model)], labels.guess)

            encoded = Encoded(features, self.feature_set.columns(features.shape[1]))
            fit_params = self.feature_set.fit_params if isinstance(self.feature_set, GraphFeatureSet) else {}
            models = [
                (labels.columns[block], copy(estimator).fit(encoded, part, **fit_params))
                for block, part in _parts(targets, estimator)
            ]
        return FittedMember(self.feature_set, models, labels.guess)

    def _training_data(self, table: TableFeatures, labels: VisibleLabels) -> tuple[Matrix, Targets]:
        """The features of the rows that the estimator gets, and their targets, with NaN where it may see none."""
        visible = labels.rows
        if isinstance(self.feature_set, GraphFeatureSet):
            features = self.feature_set.nodes
            places = visible
        elif self.candidate.uses_unlabeled:
            # The unlabelled rows come first, and then the hidden ones.
            others = np.roll(np.arange(len(table.pool)), -len(table.labeled))
            others = others[~np.isin(others, visible)][: self.candidate.max_unlabeled]
            features = table.pool.encoded(self.feature_set)[np.concatenate([visible, others])]
            places = np.arange(len(visible))
        else:
            return table.labeled.encoded(self.feature_set)[visible], labels.targets

        values = np.full((features.shape[0], labels.targets.values.shape[1]), np.nan)
        values[places] = labels.targets.values
        return features, Targets(values, labels.targets.outputs)


def choose_members(candidates: list[Candidate], table: TableFeatures, has_unlabeled: bool, seed: int) -> list[Member]:
    """The members that the candidates give for a table. Members of one name are numbered.

    A candidate is left out if it needs unlabelled rows that the table lacks, or if the table has too many features for
    it. A stack without any supervised member is refused.
    """
    members = []
    name_counts: Counter[str] = Counter()
    for candidate in candidates:
        if _uses_unlabeled(candidate) and not has_unlabeled:
            continue
        for variant, feature_set in table[candidate.feature_set].items():
            if candidate.max_features and table.labeled.encoded(feature_set).shape[1] > candidate.max_features:
                continue
            name = f"{candidate.name} ({variant})" if variant else candidate.name
            name_counts[name] += 1
            numbered = name if name_counts[name] == 1 else f"{name} {name_counts[name]}"
            members.append(Member(numbered, candidate, feature_set, seed))

    if all(member.uses_unlabeled for member in members):
        raise InputError("the stack needs a candidate that suits these columns and uses no unlabelled rows")
    return members


def fit_members(
    members: list[Member], table: TableFeatures, targets: Targets, visible: np.ndarray, is_fold: bool
) -> list[FittedMember]:
    """Fit members to the `visible` labelled rows, given as rising positions among the rows of `targets`."""
    labels_by_count: dict[int, VisibleLabels] = {}
    fitted = []
    for member in members:
        rows = visible[visible < min(member.candidate.max_rows, len(table.labeled))]
        if len(rows) not in labels_by_count:
            labels_by_count[len(rows)] = _visible_labels(targets, rows)
        fitted.append(member.fit(table, labels_by_count[len(rows)], is_fold))
    return fitted


def _uses_unlabeled(candidate: Candidate) -> bool:
    return candidate.uses_unlabeled or FEATURE_SETS[candidate.feature_set].uses_unlabeled


def _visible_labels(targets: Targets, rows: np.ndarray) -> VisibleLabels:
    """The labels of some rows, recoded without the classes and the targets that none of them has."""
    outputs = targets.outputs
    values = targets.values[rows]
    is_known = ~np.isnan(values)
    kept = np.flatnonzero(is_known.any(axis=0))
    names = [outputs.names[target] for target in kept]

    truth = Targets(values, outputs).as_predictions()
    n_known = (~np.isnan(truth)).sum(axis=0)
    guess = np.nansum(truth, axis=0) / np.maximum(n_known, 1)
    if outputs.target_type != "classes":
        if len(kept) < len(outputs.names):
            outputs = replace(outputs, names=names, classes=outputs.classes[: len(kept)], hierarchy=None)
        return VisibleLabels(rows, Targets(values[:, kept], outputs), kept, guess)

    columns = [np.zeros(0, int)]
    classes = []
    for target, block in enumerate(outputs.blocks):
        known = is_known[:, target]
        if not known.any():
            guess[block] = 1 / len(outputs.classes[target])
            continue
        seen, values[known, target] = np.unique(values[known, target].astype(int), return_inverse=True)
        columns.append(block.start + seen)
        classes.append(outputs.classes[target][seen])
    outputs = Outputs("classes", names, classes, is_vector=len(kept) == 1)
    return VisibleLabels(rows, Targets(values[:, kept], outputs), np.concatenate(columns), guess)


def _parts(targets: Targets, estimator: Estimator) -> list[tuple[slice, Targets]]:
    """Split the targets into those that each clone of an estimator learns, with the columns of its predictions.

    Unknown cells may be filled by `_with_few_patterns`. An estimator for one target is refused for a label set.
    """
    outputs = targets.outputs
    if len(outputs.names) == 1:
        return [(slice(None), targets)]
    if estimator._many_targets:
        learns_together = outputs.target_type == "classes" or isinstance(estimator, PCTBase)
        return [(slice(None), targets if learns_together else _with_few_patterns(targets))]
    if outputs.target_type == "label_sets":
        raise InputError(f"{type(estimator).__name__} takes one target, so it is no candidate for a label set")

    parts = []
    for target, block in enumerate(outputs.blocks):
        alone = Outputs(
            outputs.target_type, [outputs.names[target]], outputs.classes[target : target + 1], is_vector=True
        )
        parts.append((block, Targets(targets.values[:, [target]], alone)))
    return parts


def _with_few_patterns(targets: Targets) -> Targets:
    """Give the labelled rows' unknown cells their column's mean, if the targets would else need too many fits."""
    is_unknown = np.isnan(targets.values) & targets.labeled[:, None]
    if not is_unknown.any() or np.unique(is_unknown, axis=1).shape[1] <= limits.MAX_LABEL_PATTERNS:
        return targets
    return Targets(np.where(is_unknown, np.nanmean(targets.values, axis=0), targets.values), targets.outputs)
