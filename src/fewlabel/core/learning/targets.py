"""The one check of `y`: which rows are labelled, and how labels become numbers and come back."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from fewlabel.core.errors import InputError
from fewlabel.core.types.hierarchy import Hierarchy

Kind = Literal["classes", "label_sets", "numbers"]


@dataclass(frozen=True)
class Outputs:
    """What a model predicts, and the layout of its scores.

    Scores are one rows × `width` array: a probability for each class of each target in turn, or a probability
    for each label of a label set, or a value for each numeric target.
    """

    kind: Kind
    names: list[str]
    classes: list[np.ndarray]
    is_vector: bool
    hierarchy: Hierarchy | None = None

    @property
    def blocks(self) -> list[slice]:
        """The columns of the scores that belong to each target."""
        widths = [len(classes) for classes in self.classes] if self.kind == "classes" else [1] * len(self.names)
        return [slice(int(end) - width, int(end)) for width, end in zip(widths, np.cumsum(widths), strict=True)]

    @property
    def width(self) -> int:
        """The number of score columns."""
        return sum(map(len, self.classes)) if self.kind == "classes" else len(self.names)

    def under_parents(self, scores: np.ndarray) -> np.ndarray:
        """Keep each class of a hierarchy at or below its parents, which scores from different rows need not be."""
        return scores if self.hierarchy is None else self.hierarchy.close(scores)

    def decode(self, scores: np.ndarray) -> np.ndarray:
        """Scores as predictions, in the user's own values."""
        if self.kind == "numbers":
            return scores[:, 0] if self.is_vector else scores
        if self.kind == "label_sets":
            return self.classes[0][(scores > 0.5).astype(int)]
        picks = [own[scores[:, block].argmax(axis=1)] for own, block in zip(self.classes, self.blocks, strict=True)]
        if self.is_vector:
            return picks[0]
        return np.stack(picks, axis=1, dtype=None if len({pick.dtype for pick in picks}) == 1 else object)

    def probabilities(self, scores: np.ndarray) -> Any:
        """Scores as `predict_proba` gives them: one array, or a list of arrays for several targets with classes."""
        if self.kind == "label_sets":
            return np.clip(scores, 1e-15, 1 - 1e-15)  # scikit-learn requires the open interval here.
        return scores if self.is_vector else [scores[:, block] for block in self.blocks]


@dataclass(frozen=True)
class Targets:
    """`values` is a rows × targets float array of class codes, 0/1 labels or numbers, with NaN where unknown."""

    values: np.ndarray
    outputs: Outputs

    @property
    def labeled(self) -> np.ndarray:
        """Which rows know at least one target."""
        return ~np.isnan(self.values).all(axis=1)

    def refuse_empty_target(self, lacking: str = "label") -> None:
        """For methods that cannot learn a target that no row knows."""
        for name, empty in zip(self.outputs.names, np.isnan(self.values).all(axis=0), strict=True):
            if empty:
                raise InputError(f"the target {name!r} has no {lacking} in any row")

    def as_scores(self) -> np.ndarray:
        """The scores of a perfect model: classes one-hot, and NaN where the target is unknown."""
        if self.outputs.kind != "classes":
            return self.values
        return np.hstack([
            np.where(np.isnan(codes[:, None]), np.nan, codes[:, None] == np.arange(len(classes)))
            for codes, classes in zip(self.values.T, self.outputs.classes, strict=True)
        ])  # fmt: skip


def check_numbers(y: Any, unlabeled: Any = None) -> Targets:
    """Read numeric targets."""
    cells, names, is_vector = _read_cells(y)
    values = _as_floats(cells, _missing(cells, unlabeled), "a regressor needs numbers in y")
    return Targets(values, Outputs("numbers", names, [], is_vector))


def check_classes(y: Any, unlabeled: Any = None, hierarchy: Hierarchy | None = None) -> Targets:
    """Read one or several targets with classes, or a label set: several columns of 0 and 1.

    `unlabeled` is a value that marks a missing label besides NaN, None and NA.
    """
    cells, names, _ = _read_cells(y)
    missing = _missing(cells, unlabeled)
    if hierarchy is not None:
        return _check_hierarchy(y, cells, missing, hierarchy)
    if cells.shape[1] > 1 and _only_zero_and_one(cells, missing):
        return _label_sets(cells, missing, names)
    values, classes = np.full(cells.shape, np.nan), []
    for t, name in enumerate(names):
        known = ~missing[:, t]
        if not known.any():
            raise InputError(f"the target {name!r} has no label in any row")
        values[known, t], own = _encode_classes(cells[known, t], name)
        if unlabeled is None and known.all() and len(own) > 2 and -1 in own.tolist():
            raise InputError(
                f"the target {name!r} holds -1 beside {len(own) - 1} other classes, and no missing value. Pass "
                "unlabeled=-1 if it marks unlabelled rows, or unlabeled=np.nan if it is a class."
            )
        classes.append(own)
    return Targets(values, Outputs("classes", names, classes, is_vector=len(names) == 1))


def _read_cells(y: Any) -> tuple[np.ndarray, list[str], bool]:
    """`y` as a 2-D array that keeps the user's values, the names of its columns, and whether it was 1-D."""
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None")
    if isinstance(y, pd.Series | pd.DataFrame):
        dtypes = {y.dtype} if y.ndim == 1 else set(y.dtypes)
        plain = len(dtypes) == 1 and isinstance(dtypes.pop(), np.dtype)
        cells = y.to_numpy() if plain else y.astype(object).to_numpy()
    else:
        cells = y.toarray() if sparse.issparse(y) else np.asarray(y)
        if cells.dtype.kind in "US" and not hasattr(y, "dtype"):
            cells = np.array(y, dtype=object)  # NumPy would turn the NaN of a list into the text "nan".
    if cells.ndim not in (1, 2) or cells.size == 0:
        raise InputError(f"y must be a vector or a rows × targets matrix, not of shape {cells.shape}")
    if cells.dtype.kind == "c":
        raise InputError("Complex data not supported")
    if cells.ndim == 1:
        name = getattr(y, "name", None)
        return cells[:, None], ["y" if name is None else str(name)], True
    names = y.columns.tolist() if isinstance(y, pd.DataFrame) else getattr(y, "columns", None)
    return cells, [f"y{t}" for t in range(cells.shape[1])] if names is None else list(map(str, names)), False


def _missing(cells: np.ndarray, unlabeled: Any) -> np.ndarray:
    missing = pd.isna(cells)
    if not pd.isna(unlabeled):
        missing[~missing] = cells[~missing] == unlabeled
    if missing.all():
        raise InputError("y has no labelled row: every value is missing")
    return missing


def _as_floats(cells: np.ndarray, missing: np.ndarray, demand: str) -> np.ndarray:
    try:
        values = np.where(missing, np.nan, cells if cells.dtype.kind in "biuf" else cells.astype(object))
        values = values.astype(np.float64, order="C", copy=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{demand}: {error}") from None
    if np.isinf(values).any():
        raise InputError("y contains infinity; use NaN for a missing label")
    return values


def _only_zero_and_one(cells: np.ndarray, missing: np.ndarray) -> bool:
    known = cells[~missing]
    return bool(((known == 0) | (known == 1)).all())


def _label_sets(
    cells: np.ndarray, missing: np.ndarray, names: list[str], hierarchy: Hierarchy | None = None
) -> Targets:
    values = _as_floats(cells, missing, "labels must be 0 or 1")
    if hierarchy is not None:
        rows = ~missing.all(axis=1)
        values[rows] = hierarchy.close(values[rows])
    example = cells[np.unravel_index(missing.argmin(), missing.shape)]
    off_and_on = np.array([0, 1], dtype=np.asarray(example).dtype)
    return Targets(values, Outputs("label_sets", names, [off_and_on] * len(names), False, hierarchy))


def _check_hierarchy(y: Any, cells: np.ndarray, missing: np.ndarray, hierarchy: Hierarchy) -> Targets:
    if isinstance(y, pd.DataFrame) and tuple(y.columns.tolist()) != hierarchy.classes:
        hierarchy = hierarchy.reordered(y.columns)
    if cells.shape[1] != len(hierarchy) or not _only_zero_and_one(cells, missing):
        raise InputError(f"with a hierarchy, y needs a column of 0 and 1 for each of its {len(hierarchy)} classes")
    return _label_sets(cells, missing, list(map(str, hierarchy.classes)), hierarchy)


def _encode_classes(labels: np.ndarray, name: str) -> tuple[np.ndarray, np.ndarray]:
    codes, classes = pd.factorize(labels, sort=True)
    if classes.dtype == object and len({type(own) for own in classes}) == 1 and not isinstance(classes[0], str):
        classes = pd.Series(classes).infer_objects().to_numpy()  # scikit-learn's metrics refuse numbers as objects.
    if classes.dtype.kind == "f" and not (np.isfinite(classes) & (classes == np.round(classes))).all():
        raise InputError(
            f"Unknown label type: the target {name!r} is continuous or infinite. Use a regressor, or give the "
            "classes as text."
        )
    return codes, classes
