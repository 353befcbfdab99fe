"""The learning tasks, and the rule that tells classes from numbers."""

from enum import StrEnum
from typing import Literal, Self

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError, nearest, option
from fewlabel.core.learning.labels import read_labels
from fewlabel.core.typing import ArrayLike

TargetType = Literal["classes", "label_sets", "numbers"]
# What a caller may say of whole numbers, which can be either.
TaskHint = Literal["auto", "classification", "regression"]

# Whole numbers are classes if at most `FEW_CODES` distinct ones occur `MIN_USES` times each on average, or if all are
# below `FEW_CODES`. So are those that fill most of a range from 0 or 1 up to `MAX_CODE`, but more than `MAX_CLASSES`
# of them could as well be counts.
FEW_CODES = 20
MIN_USES = 3
MAX_CODE = 100
MAX_CLASSES = 30


class Task(StrEnum):
    """A learning task. It equals its name in configs and in `scores.csv`.

    `target_type` is None where the data is not rows with targets.

    >>> Task("mtr").target_type, Task.MTR.metric, Task.MTR.heading
    ('numbers', 'rrmse', 'Multi-target regression')
    """

    heading: str
    target_type: TargetType | None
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

    def __new__(cls, name: str, heading: str = "", target_type: TargetType | None = None, metric: str = "") -> Self:
        """A member from its row above."""
        task = str.__new__(cls, name)
        task._value_ = name
        task.heading = heading
        task.target_type = target_type
        task.metric = metric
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


TABLE_TASKS = tuple(task for task in Task if task.target_type)


def holds_numbers(y: ArrayLike, unlabeled: object = None, hint: TaskHint = "auto") -> bool:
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
    if len(distinct) <= max(2, min(len(known) / MIN_USES, FEW_CODES)):
        return False

    low, high = distinct[[0, -1]]
    fill_a_range = low <= 1 and high < min(2 * len(distinct) - 1, MAX_CODE + 1)
    are_codes = low >= -1 and (high < FEW_CODES or fill_a_range)
    if are_codes and len(distinct) > MAX_CLASSES:
        raise InputError(
            f"the target {read_labels(y).names[0]!r} holds {len(distinct)} distinct whole numbers from {low:g} to "
            f"{high:g}, which may be classes or amounts; set {option('task')}"
        )
    return not are_codes


def holds_fractions(y: ArrayLike, unlabeled: object = None) -> bool:
    """Whether some label is a number with a fractional part, so that the targets cannot be classes."""
    return bool((_known_numbers(y, unlabeled) % 1 != 0).any())


def _known_numbers(y: ArrayLike, unlabeled: object) -> np.ndarray:
    """The labels, if they are numbers that were not declared as categories. Otherwise an empty array."""
    dtypes = y.dtypes if isinstance(y, pd.DataFrame) else [getattr(y, "dtype", None)]
    if "category" in map(str, dtypes):
        return np.empty(0)
    labels = read_labels(y, unlabeled)
    known = pd.Series(labels.cells[~labels.missing]).infer_objects()
    return known.to_numpy() if known.dtype.kind in "iuf" else np.empty(0)


def infer_task(y: pd.DataFrame) -> Task:
    """Infer the task from target columns that are not a label set. A mix of classes and numbers is refused."""
    numbers = [name for name, column in y.items() if holds_numbers(column)]
    classes = [name for name in y if name not in numbers]
    if numbers and classes:
        raise InputError(
            f"the target {classes[0]!r} holds classes, but {numbers[0]!r} numbers; choose `targets` of one kind"
        )
    if y.shape[1] > 1:
        return Task.MTR if numbers else Task.MTC
    if numbers:
        return Task.REGRESSION
    return Task.BINARY if y.iloc[:, 0].nunique() < 3 else Task.MULTICLASS
