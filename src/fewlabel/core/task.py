"""What is to be predicted, and the one rule that tells classes from numbers."""

from enum import StrEnum
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError, nearest, option
from fewlabel.core.learning.labels import read_labels

Kind = Literal["classes", "label_sets", "numbers"]
# What a caller may say of whole numbers, which can be either.
TaskHint = Literal["auto", "classification", "regression"]

MAX_CLASSES = 30
MAX_CODE = 100


class Task(StrEnum):
    """A task equals its name in configs and in `scores.csv`. `kind` is None where the data is not rows with targets.

    >>> Task("mtr").kind, Task.MTR.metric, Task.MTR.heading
    ('numbers', 'rrmse', 'Multi-target regression')
    """

    heading: str
    kind: Kind | None
    metric: str

    BINARY = "binary", "Binary classification", "classes", "accuracy"
    MULTICLASS = "multiclass", "Multi-class classification", "classes", "accuracy"
    REGRESSION = "regression", "Regression", "numbers", "rrmse"
    MTR = "mtr", "Multi-target regression", "numbers", "rrmse"
    MTC = "mtc", "Multi-target classification", "classes", "accuracy"
    MLC = "mlc", "Multi-label classification", "label_sets", "average_precision"
    HMLC = "hmlc", "Hierarchical multi-label classification", "label_sets", "average_precision"
    NODE_CLASSIFICATION = "node_classification", "Node classification", None, "accuracy"
    LINK_PREDICTION = "link_prediction", "Link prediction", None, "mean_tpr"
    GENE_NETWORK = "gene_network", "Gene network", None, "auroc"
    NETWORK_SERIES = "network_series", "Series on a network", None, "rrmse"
    VOTES = "votes", "Votes", None, "accuracy"
    THRESHOLD = "threshold", "Threshold", None, "error"
    SCENES = "scenes", "Scenes", None, "accuracy"

    def __new__(cls, name: str, heading: str = "", kind: Kind | None = None, metric: str = "") -> Self:
        """A member from its row above."""
        task = str.__new__(cls, name)
        task._value_, task.heading, task.kind, task.metric = name, heading, kind, metric
        return task

    @classmethod
    def _missing_(cls, value: object) -> None:
        raise InputError(nearest("task", value, map(str, cls)))

    def __repr__(self) -> str:
        return repr(self.value)

    @property
    def is_single(self) -> bool:
        """Whether a row has one target."""
        return self in (Task.BINARY, Task.MULTICLASS, Task.REGRESSION)


TABLE_TASKS = tuple(task for task in Task if task.kind)


def holds_numbers(y: Any, unlabeled: Any = None, hint: TaskHint = "auto") -> bool:
    """Whether the targets are numbers rather than classes: as the `hint` says, or else as they look.

    Fractions are numbers. Whole numbers are classes if they look like codes: few and repeated, all below 20, or most
    of a range from 0 or 1. More than 30 such codes could as well be counts, and are refused.

    >>> [holds_numbers(y) for y in ([0.5, 1.5], [1, 2, 3, 4, 5], [120, 340, 95], ["1", "a"])]
    [True, False, True, False]
    """
    if hint != "auto":
        if hint not in ("classification", "regression"):
            raise InputError(nearest("task", hint, ("auto", "classification", "regression")))
        return hint == "regression"
    if holds_fractions(y, unlabeled):
        return True
    known = _known_numbers(y, unlabeled)
    distinct = np.unique(known)
    if len(distinct) <= max(2, min(len(known) / 3, 20)):
        return False
    low, high = distinct[[0, -1]]
    are_codes = low >= -1 and (high < 20 or (low <= 1 and high < min(2 * len(distinct) - 1, MAX_CODE + 1)))
    if are_codes and len(distinct) > MAX_CLASSES:
        raise InputError(
            f"the target {read_labels(y).names[0]!r} holds {len(distinct)} distinct whole numbers from {low:g} to "
            f"{high:g}, which may be classes or amounts; set {option('task')}"
        )
    return not are_codes


def holds_fractions(y: Any, unlabeled: Any = None) -> bool:
    """Whether the targets can only be numbers."""
    return bool((_known_numbers(y, unlabeled) % 1 != 0).any())


def _known_numbers(y: Any, unlabeled: Any) -> np.ndarray:
    if "category" in map(str, y.dtypes if isinstance(y, pd.DataFrame) else [getattr(y, "dtype", None)]):
        return np.empty(0)
    labels = read_labels(y, unlabeled)
    known = pd.Series(labels.cells[~labels.missing]).infer_objects()
    return known.to_numpy() if known.dtype.kind in "iuf" else np.empty(0)


def infer_task(y: pd.DataFrame) -> Task:
    """The task of typed target columns that are no label set."""
    are_numbers = {name: holds_numbers(column) for name, column in y.items()}
    if len(set(are_numbers.values())) > 1:
        classes, numbers = (next(name for name in y if are_numbers[name] == kind) for kind in (False, True))
        raise InputError(f"the target {classes!r} holds classes, but {numbers!r} numbers; choose `targets` of one kind")
    if any(are_numbers.values()):
        return Task.REGRESSION if y.shape[1] == 1 else Task.MTR
    return Task.MTC if y.shape[1] > 1 else Task.BINARY if y.iloc[:, 0].nunique() < 3 else Task.MULTICLASS
