"""Type a table's targets for a task, or tell the task from them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.core.task import Task, infer_task
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.data.limits import check_paths, check_size
from fewlabel.data.tables.columns import Distinct, is_identifier
from fewlabel.data.tables.options import tidy

_SWITCHES = {"0": 0, "1": 1, "false": 0, "true": 1}
_ANSWERS = _SWITCHES | {"no": 0, "yes": 1, "n": 0, "y": 1}


def task_of(y: pd.DataFrame) -> Task:
    """The task of typed target columns."""
    for name, column in y.select_dtypes("category").items():
        if is_identifier(str(name), column.array):
            raise InputError(f"nearly every row has a text of its own in the target {name!r}; name the `targets`")
    return Task.MLC if is_label_set(y) else infer_task(y)


def is_label_set(y: pd.DataFrame) -> bool:
    """Whether there are several targets, and all hold only 0 and 1, or true and false."""
    return y.shape[1] > 1 and all(_as_switch(column, _SWITCHES) is not None for _, column in y.items())


def for_task(y: pd.DataFrame, task: str) -> pd.Series | pd.DataFrame:
    """Classes as categories, numbers as floats, and label sets as 0 and 1; one target as a Series."""
    is_single = Task(task).is_single
    if is_single != (y.shape[1] == 1):
        raise InputError(
            f"the task {task} needs {'one target' if is_single else 'several'}, but {y.shape[1]} are given"
        )
    if Task(task).kind == "label_sets":
        return _label_frame(np.column_stack([_as_label(column) for _, column in y.items()]), y.columns)
    if Task(task).kind == "classes":
        y = pd.DataFrame({name: _as_classes(column) for name, column in y.items()})
    if task == "binary" and len(classes := y.iloc[:, 0].cat.categories) > 2:
        shown = ", ".join(map(repr, classes[:6].tolist()))
        raise InputError(f"the task is binary, but the target {y.columns[0]!r} has {len(classes)} classes: {shown}")
    return y.iloc[:, 0] if is_single else y


def as_written(y: pd.DataFrame) -> pd.Series | pd.DataFrame:
    """Targets whose task is not known. Whole numbers may be classes, so complete columns of them become integers."""
    if is_label_set(y):
        return for_task(y, "mlc")
    y = pd.DataFrame({name: _plainly(column) for name, column in y.items()})
    return y.iloc[:, 0] if y.shape[1] == 1 else y


def closed(y: pd.DataFrame, hierarchy: Hierarchy) -> pd.DataFrame:
    """Label columns in the hierarchy's order, with the ancestors of each label set too."""
    return _label_frame(hierarchy.close(y[list(hierarchy.classes)].to_numpy()), hierarchy.classes)


def split_labels(
    found: Distinct, separator: str, hierarchy: Hierarchy | None, nested: bool = False, levels: Sequence[int] = ()
) -> tuple[pd.DataFrame, Hierarchy | None]:
    """0/1 columns from cells that list their labels. A missing cell is an unlabelled row, and `none` an empty set.

    Without a given hierarchy, `nested` labels are paths such as `1/2/1`, and `levels` makes a code's prefixes
    of those lengths its ancestors.
    """
    sets = [[label for part in text.split(separator) if (label := tidy(part))] for text in found.texts.to_pylist()]
    declared = set(hierarchy.classes) if hierarchy else set()
    ignored = ({"none", "root"} if hierarchy else {"none"}) - declared
    sets = [[label for label in labels if label not in ignored] for labels in sets]
    if hierarchy is None and levels:
        sets = [[label[: max(levels)] for label in labels] for labels in sets]
    names = sorted({label for labels in sets for label in labels})
    if hierarchy is None and (nested or len(levels) > 1):
        check_paths(names)
        hierarchy = _from_prefixes(names, levels) if levels else Hierarchy.from_paths(names)
    position = {name: at for at, name in enumerate(hierarchy.classes if hierarchy else names)}
    if not position:
        raise InputError("no row has a label")
    check_size(len(found.codes), len(position))
    matrix = np.zeros((len(sets) + 1, len(position)), np.int8)
    for code, labels in enumerate(sets):
        if unknown := [label for label in labels if label not in position]:
            where = found.first(np.arange(len(sets)) == code)
            raise InputError(f"{where}, but the hierarchy has no class {unknown[0]!r}")
        matrix[code, [position[label] for label in labels]] = 1
    rows = (hierarchy.close(matrix) if hierarchy else matrix)[found.codes]
    if (found.codes < 0).any():
        rows = np.where(found.codes[:, None] < 0, np.float32("nan"), rows)
    return _label_frame(rows, list(position)), hierarchy


def _from_prefixes(codes: list[str], levels: Sequence[int]) -> Hierarchy:
    parents: dict = {}
    for code in codes:
        chain = list(dict.fromkeys(code[:length] for length in sorted(levels)))
        parents |= {name: chain[at - 1 : at] for at, name in enumerate(chain)}
    return Hierarchy(parents)


def _label_frame(labels: np.ndarray, names: Sequence) -> pd.DataFrame:
    dtype = np.float32 if labels.dtype.kind == "f" and np.isnan(labels).any() else np.int8
    return pd.DataFrame(labels.astype(dtype, copy=False), columns=names)


def _is_whole(column: pd.Series) -> bool:
    known = column.dropna()
    return bool(((known % 1 == 0) & (known.abs() < 2**53)).all())


def _plainly(column: pd.Series) -> pd.Series:
    if column.dtype == "category":
        return column.cat.remove_unused_categories()
    return column.astype(np.int64) if column.notna().all() and _is_whole(column) else column


def _as_classes(column: pd.Series) -> pd.Series:
    if column.dtype == "category":
        return column.cat.remove_unused_categories()
    classes = column.astype("category")
    return classes.cat.rename_categories(int if _is_whole(column) else str)


def _as_switch(column: pd.Series, words: dict[str, int]) -> np.ndarray | None:
    if column.dtype != "category":
        numbers = column.to_numpy(float)
        return numbers if ((numbers == 0) | (numbers == 1) | np.isnan(numbers)).all() else None
    meanings = [words.get(str(category).casefold()) for category in column.cat.categories]
    return None if None in meanings else np.array([*meanings, np.nan])[column.array.codes]


def _as_label(column: pd.Series) -> np.ndarray:
    if (switch := _as_switch(column, _ANSWERS)) is None:
        other = next(value for value in column.dropna() if str(value).casefold().removesuffix(".0") not in _ANSWERS)
        raise InputError(f"the label {column.name!r} holds {other!r}, but a label is 0 or 1, or no or yes")
    return switch
