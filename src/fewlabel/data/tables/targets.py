"""Read a table's targets, and type them for a task."""

import re

import numpy as np
import pandas as pd

from fewlabel.columns import values
from fewlabel.columns.column import Column
from fewlabel.columns.types import FEW, Category, Kind, Number, as_measure
from fewlabel.core.errors import InputError, option
from fewlabel.core.learning.inputs import spelling
from fewlabel.core.learning.labels import likely_placeholder
from fewlabel.core.task import Task, TaskHint, holds_numbers, infer_task
from fewlabel.data.tables.label_sets import as_label_set, is_label_set
from fewlabel.data.tables.notes import note
from fewlabel.data.tables.parser import TableParser
from fewlabel.data.tables.schema import is_identifier

_WHOLE = r"[-+]?\d+([.,]0+)?"


def infer_targets(
    parser: TableParser, names: list[str], hint: TaskHint = "auto", strict: bool = False
) -> tuple[dict[str, Kind], pd.DataFrame]:
    """Each target's kind, and `y` as floats and categories. A likely placeholder is refused if `strict`, else noted."""

    def infer(column: Column) -> tuple[Kind, pd.Series]:
        kind = as_measure(column) if hint == "regression" else _kind(column, parser, hint)
        y = pd.Series(kind.read(column))
        are_classes = isinstance(kind, Category) or (hint != "regression" and y.nunique() <= FEW and _is_whole(y))
        if are_classes and not column.is_declared_nominal:
            report_doubtful_labels(column, set(kind.categories) if isinstance(kind, Category) else set())
        _check_placeholder(column, y, not are_classes, strict)
        return kind, y

    found = parser.each(names, infer)
    y = pd.DataFrame({name: own for name, (_, own) in found.items()}, pd.RangeIndex(len(parser.raw.frame)))
    return {name: kind for name, (kind, _) in found.items()}, y


def _kind(column: Column, parser: TableParser, hint: TaskHint) -> Kind:
    """Classes keep their spelling, unless they are plain whole numbers."""
    if hint == "classification" and not column.measured.are_most(values.matching(column.measured.texts, _WHOLE)):
        return Category.recognise(column)
    kind = parser.simple_kind(column)
    if isinstance(kind, Category):
        return kind
    y = pd.Series(kind.read(column))
    if kind == Number() and _is_whole(y):
        return kind
    if hint == "classification" or (y.nunique() <= 2 * FEW and not holds_numbers(y)):
        return Category.recognise(column)
    if 2 * y.nunique() < y.count() and y.nunique() < 1000 and column.cells.dtype == "str":
        texts = set(column.measured.texts.to_pylist())
        for text in sorted(text for text in texts if re.fullmatch(r"[1-9]\d*\.[1-9]", text) and f"{text}0" in texts):
            raise InputError(f"{text} and {text}0 may be two classes or one number; set {option('task')}")
    return kind


def report_doubtful_labels(column: Column, classes: set[str]) -> None:
    """`NA` may be a class, and `None` may stand for no label. Numbers give no `classes`."""
    settled = {text.strip().lower() for text in (*column.options.missing, *column.options.not_missing, "", "?")}
    missing, not_missing, start = option("missing"), option("not_missing"), f"column {column.name!r}:"
    for marker in (column.distinct if classes else column.measured).markers:
        if marker.lower() in settled:
            continue
        if marker == "NA" and classes and all(len(each) == 2 and each.isupper() for each in classes):
            raise InputError(f"'NA' may be a class like {min(classes)!r}; name it with {not_missing} or {missing}")
        note(f"{start} {marker!r} is read as no label; if it is a class, name it with {not_missing}")
    for each in sorted(each for each in classes if each.lower() in {"none", "-", "."} - settled):
        note(f"{start} {each!r} is read as a class; if it means no label, name it with {missing}")
    if column.options.match_case is None and len({each.casefold() for each in classes}) < len(classes):
        note(f"{start} classes that differ in letter case stay apart; {option('match_case', False)} joins them")


def _check_placeholder(column: Column, y: pd.Series, are_numbers: bool, strict: bool) -> None:
    labels = np.asarray(y.dropna())
    found = likely_placeholder(labels, len(y) - len(labels), are_numbers)
    if found is None or spelling(found).lower() in {text.strip().lower() for text in column.options.not_missing}:
        return
    message = (
        f"{spelling(found)!r} stands in {np.sum(labels == found):,} of {len(y):,} rows; name it with "
        f"{option('missing')} if it marks unlabelled rows, or with {option('not_missing')} if it is a label"
    )
    if strict:
        raise InputError(message)
    note(f"column {column.name!r}: {message}")


def task_of(y: pd.DataFrame) -> Task:
    """The task of typed target columns."""
    check_no_free_text(y)
    return Task.MLC if is_label_set(y) else infer_task(y)


def check_no_free_text(y: pd.DataFrame) -> None:
    """Refuse a target whose classes hardly ever come again."""
    for name, column in y.select_dtypes("category").items():
        if is_identifier(str(name), column.array):
            raise InputError(
                f"nearly every row has a text of its own in the target {name!r}; name another with {option('targets')}"
            )


def for_task(y: pd.DataFrame, task: str) -> pd.Series | pd.DataFrame:
    """Classes as categories, numbers as floats, and label sets as 0 and 1; one target as a Series."""
    is_single = Task(task).is_single
    if is_single != (y.shape[1] == 1):
        raise InputError(
            f"the task {task} needs {'one target' if is_single else 'several'}, but {y.shape[1]} are given"
        )
    if Task(task).kind == "label_sets":
        return as_label_set(y)
    if Task(task).kind == "classes":
        y = pd.DataFrame({name: as_classes(column) for name, column in y.items()})
    if task == "binary" and len(classes := y.iloc[:, 0].cat.categories) > 2:
        shown = ", ".join(map(repr, classes[:6].tolist()))
        raise InputError(f"the task is binary, but the target {y.columns[0]!r} has {len(classes)} classes: {shown}")
    return y.iloc[:, 0] if is_single else y


def as_written(y: pd.DataFrame) -> pd.Series | pd.DataFrame:
    """Targets whose task is not known. Whole numbers may be classes, so complete columns of them become integers."""
    if is_label_set(y):
        return as_label_set(y)
    y = pd.DataFrame({name: _plainly(column) for name, column in y.items()})
    return y.iloc[:, 0] if y.shape[1] == 1 else y


def as_classes(column: pd.Series) -> pd.Series:
    """Categories, each of which occurs."""
    if column.dtype == "category":
        return column.cat.remove_unused_categories()
    return column.astype("category").cat.rename_categories(int if _is_whole(column) else str)


def _plainly(column: pd.Series) -> pd.Series:
    if column.dtype == "category":
        return as_classes(column)
    return column.astype(np.int64) if column.notna().all() and _is_whole(column) else column


def _is_whole(column: pd.Series) -> bool:
    known = column.dropna()
    return bool(((known % 1 == 0) & (known.abs() < 2**53)).all())
