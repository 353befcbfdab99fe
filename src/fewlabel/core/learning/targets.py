"""Check `y`, encode its labels as numbers, and decode predictions into the user's values."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.core.learning.labels import Labels, merged_spellings, read_labels
from fewlabel.core.task import TargetType
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.core.typing import ArrayLike


@dataclass(frozen=True)
class Outputs:
    """What a model predicts, and the layout of its raw predictions.

    Those are one rows × `width` array: a probability for each class of each target in turn, or a probability
    for each label of a label set, or a value for each numeric target.
    """

    target_type: TargetType
    names: list[str]
    classes: list[np.ndarray]
    is_vector: bool
    hierarchy: Hierarchy | None = None
    were_listed: bool = False

    @property
    def blocks(self) -> list[slice]:
        """The columns of the raw predictions that belong to each target."""
        widths = [len(classes) for classes in self.classes] if self.target_type == "classes" else [1] * len(self.names)
        return [slice(int(end) - width, int(end)) for width, end in zip(widths, np.cumsum(widths), strict=True)]

    @property
    def width(self) -> int:
        """The number of columns of the raw predictions."""
        return sum(map(len, self.classes)) if self.target_type == "classes" else len(self.names)

    def enforce_hierarchy(self, predictions: np.ndarray) -> np.ndarray:
        """Raise each class's probability to the highest among its descendants, if there is a hierarchy."""
        return predictions if self.hierarchy is None else self.hierarchy.close(predictions)

    def shrink_to_uniform(self, predictions: np.ndarray) -> np.ndarray:
        """Move probabilities nine tenths of the way to uniform, which keeps their order. Numbers are unchanged."""
        if self.target_type == "numbers":
            return predictions
        widths = list(map(len, self.classes))
        return 0.1 * predictions + 0.9 / (np.repeat(widths, widths) if self.target_type == "classes" else 2)

    def decode(self, predictions: np.ndarray) -> np.ndarray:
        """Convert raw predictions to what `predict` returns: the user's own classes, labels or numbers."""
        if self.target_type == "numbers":
            return predictions[:, 0] if self.is_vector else predictions
        if self.target_type == "label_sets":
            return self.classes[0][(predictions > 0.5).astype(int)]
        by_target = zip(self.classes, self.blocks, strict=True)
        picks = [classes[predictions[:, block].argmax(axis=1)] for classes, block in by_target]
        if self.is_vector:
            return picks[0]
        return np.stack(picks, axis=1, dtype=None if len({pick.dtype for pick in picks}) == 1 else object)

    def probabilities(self, predictions: np.ndarray) -> Any:
        """Convert raw predictions to what `predict_proba` returns: an array, or a list with one for each target."""
        if self.target_type == "label_sets":
            return np.clip(predictions, 1e-15, 1 - 1e-15)  # scikit-learn requires the open interval here.
        return predictions if self.is_vector else [predictions[:, block] for block in self.blocks]


@dataclass(frozen=True)
class Targets:
    """A checked `y`: `values` is rows × targets of class codes, 0/1 labels or numbers, with NaN where unknown."""

    values: np.ndarray
    outputs: Outputs

    @property
    def labeled(self) -> np.ndarray:
        """Which rows know at least one target."""
        return ~np.isnan(self.values).all(axis=1)

    def refuse_empty_target(self, lacking: str = "label") -> None:
        """Refuse a target that no row knows, for methods that cannot learn one."""
        for name, empty in zip(self.outputs.names, np.isnan(self.values).all(axis=0), strict=True):
            if empty:
                raise InputError(f"the target {name!r} has no {lacking} in any row")

    def as_predictions(self) -> np.ndarray:
        """The raw predictions of a perfect model: classes one-hot, and NaN where the target is unknown."""
        if self.outputs.target_type != "classes":
            return self.values
        blocks = []
        for codes, classes in zip(self.values.T, self.outputs.classes, strict=True):
            one_hot = codes[:, None] == np.arange(len(classes))
            blocks.append(np.where(np.isnan(codes[:, None]), np.nan, one_hot))
        return np.hstack(blocks)


def check_numbers(y: ArrayLike, unlabeled: object = None) -> Targets:
    """Read numeric targets. `unlabeled` is a value that marks a missing one, as in `read_labels`."""
    labels = _usable_labels(y, unlabeled, are_numbers=True)
    values = as_floats(labels, "a regressor needs numbers in y")
    return Targets(values, Outputs("numbers", list(map(str, labels.names)), [], labels.is_vector))


def check_classes(y: ArrayLike, unlabeled: object = None, hierarchy: Hierarchy | None = None) -> Targets:
    """Read one or several targets with classes, or a label set: several columns of 0 and 1, or a list for each row."""
    labels = _usable_labels(y, unlabeled)
    if hierarchy is not None:
        return _check_hierarchy(labels, hierarchy, by_name=labels.were_listed or hasattr(y, "columns"))
    if labels.were_listed or (len(labels.names) > 1 and _only_zero_and_one(labels)):
        return _label_sets(labels)

    names = list(map(str, labels.names))
    values = np.full(labels.cells.shape, np.nan)
    classes = []
    for t, (name, known) in enumerate(zip(names, ~labels.missing.T, strict=True)):
        if not known.any():
            raise InputError(f"the target {name!r} has no label in any row")
        values[known, t], target_classes = _encode_classes(labels.cells[known, t], name)
        classes.append(target_classes)
    return Targets(values, Outputs("classes", names, classes, is_vector=len(names) == 1))


def _usable_labels(y: ArrayLike, unlabeled: object, are_numbers: bool = False) -> Labels:
    """Read `y`, and refuse it if it has no label, or a likely placeholder."""
    labels = read_labels(y, unlabeled, are_numbers)
    if labels.missing.all():
        raise InputError("y has no labelled row: every value is missing")
    if unlabeled is None and not _only_zero_and_one(labels):
        labels.refuse_placeholders(are_numbers)
    return labels


def as_floats(labels: Labels, demand: str) -> np.ndarray:
    """The labels as numbers, with NaN where there is none. `demand` opens the error for any other cell."""
    cells = labels.cells if labels.cells.dtype.kind in "biuf" else labels.cells.astype(object)
    try:
        values = np.where(labels.missing, np.nan, cells).astype(np.float64, order="C", copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{demand}: {error}") from None
    if np.isinf(values).any():
        raise InputError("y contains infinity; use NaN for a missing label")
    return values


def _only_zero_and_one(labels: Labels) -> bool:
    known = labels.cells[~labels.missing]
    return bool(((known == 0) | (known == 1)).all())


def _label_sets(labels: Labels, hierarchy: Hierarchy | None = None) -> Targets:
    """The targets of a label set, closed under the ancestors of any `hierarchy`."""
    values = as_floats(labels, "labels must be 0 or 1")
    if hierarchy is not None:
        values[labels.labeled] = hierarchy.close(values[labels.labeled])

    # Predictions come back in the dtype of the labels, such as bool.
    example = labels.cells[np.unravel_index(labels.missing.argmin(), labels.missing.shape)]
    off_and_on = [np.array([0, 1], dtype=np.asarray(example).dtype)] * len(labels.names)
    names = list(map(str, labels.names if hierarchy is None else hierarchy.classes))
    return Targets(values, Outputs("label_sets", names, off_and_on, False, hierarchy, labels.were_listed))


def _check_hierarchy(labels: Labels, hierarchy: Hierarchy, by_name: bool) -> Targets:
    """The targets of a label set whose columns are matched with the hierarchy's classes, `by_name` or by position."""
    if labels.were_listed:
        labels = labels.over([*hierarchy.classes, *(name for name in labels.names if name not in hierarchy.parents)])
    if by_name and tuple(labels.names) != hierarchy.classes:
        hierarchy = hierarchy.reordered(labels.names)
    if len(labels.names) != len(hierarchy) or not _only_zero_and_one(labels):
        raise InputError(f"with a hierarchy, y needs a column of 0 and 1 for each of its {len(hierarchy)} classes")
    return _label_sets(labels, hierarchy)


def _encode_classes(labels: np.ndarray, name: str) -> tuple[np.ndarray, np.ndarray]:
    """Encode one target's labels as codes and sorted classes. Fractions and infinity are refused."""
    codes, classes = merged_spellings(labels)
    if classes.dtype == object and not any(isinstance(label, str) for label in classes):
        classes = pd.Series(classes).infer_objects().to_numpy()  # scikit-learn's metrics refuse numbers as objects.
    if classes.dtype.kind == "f" and not (np.isfinite(classes) & (classes == np.round(classes))).all():
        raise InputError(
            f"Unknown label type: the target {name!r} is continuous or infinite. Use a regressor, or give the "
            "classes as text."
        )
    return codes, classes
