"""Type a table's targets for a task, or tell the task from them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.core.types.table import CLASS_TASKS, LABEL_SET_TASKS, NUMBER_TASKS, Table
from fewlabel.data.limits import check_paths, check_size
from fewlabel.data.tables.columns import Distinct, is_identifier
from fewlabel.data.tables.options import tidy

TASKS = (*CLASS_TASKS, *NUMBER_TASKS, *LABEL_SET_TASKS)
MAX_CLASSES = 30  # more distinct whole numbers than this are measurements

_SWITCHES = {"0": 0, "1": 1, "false": 0, "true": 1}
_ANSWERS = _SWITCHES | {"no": 0, "yes": 1, "n": 0, "y": 1}


def task_of(table: Table) -> str:
    """The task of a table whose targets are typed for it, as those of `Dataset.load` are."""
    if table.hierarchy is not None:
        return "hmlc"
    if table.y.ndim == 1:
        return "regression" if table.y.dtype != "category" else "binary" if table.y.nunique() < 3 else "multiclass"
    dtype = table.y.dtypes.iloc[0]
    return "mtc" if dtype == "category" else "mtr" if dtype == np.float64 else "mlc"


def infer_task(y: pd.DataFrame) -> str:
    """The task that the targets' values leave no doubt about."""
    if is_label_set(y):
        return "mlc"
    are_classes = {name: _holds_classes(column) for name, column in y.items()}
    if len(set(are_classes.values())) > 1:
        classes, numbers = (next(name for name in y if are_classes[name] == kind) for kind in (True, False))
        raise InputError(f"the target {classes!r} holds classes, but {numbers!r} numbers; choose `targets` of one kind")
    if y.shape[1] > 1:
        return "mtc" if all(are_classes.values()) else "mtr"
    return "multiclass" if all(are_classes.values()) else "regression"


def is_label_set(y: pd.DataFrame) -> bool:
    """Whether there are several targets, and all hold only 0 and 1, or true and false."""
    return y.shape[1] > 1 and all(_as_switch(column, _SWITCHES) is not None for _, column in y.items())


def for_task(y: pd.DataFrame, task: str) -> pd.Series | pd.DataFrame:
    """Classes as categories, numbers as floats, and label sets as 0 and 1; one target as a Series."""
    is_single = task in ("binary", "multiclass", "regression")
    if is_single != (y.shape[1] == 1):
        raise InputError(
            f"the task {task} needs {'one target' if is_single else 'several'}, but {y.shape[1]} are given"
        )
    if task in LABEL_SET_TASKS:
        return _label_frame(np.column_stack([_as_label(column) for _, column in y.items()]), y.columns)
    if task in CLASS_TASKS:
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


def _holds_classes(column: pd.Series) -> bool:
    if column.dtype == "category" and is_identifier(str(column.name), column.array):
        raise InputError(f"nearly every row has a text of its own in the target {column.name!r}; name the `targets`")
    if column.dtype == "category" or column.nunique() == 2:
        return True
    if column.nunique() > MAX_CLASSES or not _is_whole(column):
        return False
    raise InputError(
        f"the target {column.name!r} holds {column.nunique()} distinct whole numbers, which may be classes or "
        "amounts; set `task` (multiclass or regression; for several targets, mtc or mtr)"
    )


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
