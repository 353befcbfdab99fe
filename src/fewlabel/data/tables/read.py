"""Read a user's table: CSV, TSV, Excel, Parquet, ARFF, or time series."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.columns.types import Kind
from fewlabel.core.errors import InputError, nearest, option
from fewlabel.core.learning.labels import labeled_rows
from fewlabel.core.task import TABLE_TASKS, Task, TaskHint
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.core.types.table import Table
from fewlabel.data.files import File, error_context
from fewlabel.data.limits import check_paths
from fewlabel.data.tables.cells import RawTable, read_cells
from fewlabel.data.tables.label_sets import LabelList, as_label_set, closed
from fewlabel.data.tables.notes import note
from fewlabel.data.tables.options import TableOptions, select, validated
from fewlabel.data.tables.parser import TableParser
from fewlabel.data.tables.schema import TableSchema, infer_features, read_by
from fewlabel.data.tables.series import with_series
from fewlabel.data.tables.targets import as_written, for_task, infer_targets, task_of

_HINTS: dict[str | None, TaskHint] = {"classes": "classification", "numbers": "regression"}


def read_table(
    path: str | os.PathLike[str],
    targets: str | Sequence[str] | None = None,
    *,
    task: str | None = None,
    schema: TableSchema | None = None,
    **options: Any,
) -> Table:
    """Read a CSV, TSV, Excel, Parquet or ARFF file, or time series, as features and targets.

    What cannot be read safely raises an `InputError` with its row. A choice made on the way is a `ReadingNote`.

    Parameters
    ----------
    path : str or Path
        The file, or a folder of images.
    targets : str or list of str, default=None
        The columns to predict. By default those that the file names (a hierarchical attribute, Mulan's XML beside it,
        MEKA's `-C`), else the last column. With `[]`, `y` is None.
    task : {"binary", "multiclass", "regression", "mtc", "mtr", "mlc", "hmlc"}, default=None
        Types the targets for this task.
    schema : TableSchema, default=None
        That of an earlier table. The columns are read as they were there, and the targets may be absent.
    **options : dict
        How to read the file, such as `drop`, `nominal` (the categorical columns), `missing` and `sheet`. The manual's
        page on data explains each.

    Returns
    -------
    Table
        Its `X` is a DataFrame of shape (n_rows, n_features) with floats, categories and free text; dates become days
        since 1970. Its `y` is a Series for one target and a DataFrame for several, missing where a row is unlabelled.
        Label sets are 0/1 columns, closed under ancestors. It also has the `hierarchy`, if there is one, and the
        `schema`.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> temporary = TemporaryDirectory()
    >>> path = Path(temporary.name) / "plants.csv"
    >>> _ = path.write_text("height;soil;thrives\\n1,5;clay;yes\\n0,75;sand;\\n2;clay;no\\n")
    >>> table = read_table(path)
    >>> table.X["height"].tolist(), table.y.tolist()
    ([1.5, 0.75, 2.0], ['yes', nan, 'no'])
    >>> _ = path.write_text("Soil,Height\\nSAND,1.25\\n")
    >>> read_table(path, schema=table.schema).X.to_dict("records")
    [{'height': 1.25, 'soil': 'sand'}]
    >>> temporary.cleanup()
    """
    settings = validated(TableOptions, {**(schema.later_options() if schema else {}), "targets": targets, **options})
    if task not in (None, *TABLE_TASKS):
        raise InputError(nearest("task", task, TABLE_TASKS))
    file = File(path=Path(path))
    if schema:
        raw = read_cells(file, settings.model_copy(update={"targets": list(schema.features)}))
    else:
        raw = read_cells(file, settings, label_list_beside(file))
    with error_context(file.name):
        return _later_table(raw, settings, schema) if schema else to_table(raw, settings, task)


def label_list_beside(file: File) -> File | None:
    """Mulan's XML file for a local ARFF file: `scene.xml` serves `scene.arff` and `scene-train.arff`."""
    stem, is_arff, _ = file.name.casefold().rpartition(".arff")
    if not is_arff or file.local is None:
        return None
    lists = {path.name.casefold(): path for path in sorted(file.local.parent.glob("*.[xX][mM][lL]"))}
    for name in (stem, re.sub(r"([-_.](train|test|valid|sparse)\d*)+$", "", stem)):
        if f"{name}.xml" in lists:
            return File(path=lists[f"{name}.xml"])
    return None


def to_table(raw: RawTable, options: TableOptions, task: str | None = None, needs_task: bool = False) -> Table:
    """The second step of reading: give the columns their roles and kinds.

    With `needs_task`, a task that is not given is inferred, or refused as ambiguous.
    """
    parser = with_series(TableParser(raw, options))
    raw, options = parser.raw, parser.options
    dropped = set(select(filter(None, [*options.drop, options.id]), parser.names))
    kept = [name for name in parser.names if name not in dropped]
    targets = [] if options.targets == [] else select(options.targets or raw.targets, parser.names) or kept[-1:]
    if raw.series in targets:
        raise InputError(f"no column beside the series is left as a target; name one, or set {option('targets', [])}")
    if both := dropped.intersection(targets):
        raise InputError(f"the column {min(both)!r} is a target, and is also named with {option('drop')}")
    features, left_out, X = infer_features(parser, pd.Index(kept).difference(targets, sort=False).tolist())
    for name, reason in left_out.items():
        note(f"column {name!r} is left out ({reason}); {option('drop_identifiers', False)} keeps it")
    kinds, y = _read_targets(parser, targets, task, strict=needs_task and task is None)
    if needs_task and task is None and not _lists_labels(kinds) and raw.label_hierarchy is None:
        task = task_of(y)
    schema = TableSchema(features, kinds, left_out, options, parser.decimal, task, _hierarchy(raw, kinds, task))
    return _assemble(X, y, schema)


def _later_table(raw: RawTable, options: TableOptions, schema: TableSchema) -> Table:
    parser = with_series(TableParser(raw, options, schema.decimal))
    present = {name.casefold() for name in parser.names}
    has_targets = options.targets != [] and present >= {name.casefold() for name in schema.targets}
    return _assemble(read_by(schema.features, parser), read_by(schema.targets if has_targets else {}, parser), schema)


def _read_targets(
    parser: TableParser, names: list[str], task: str | None, strict: bool
) -> tuple[dict[str, Kind], pd.DataFrame]:
    options, declared = parser.options, parser.raw.hierarchies.get(names[0]) if names else None
    if len(names) != 1 or not (declared or options.label_separator or options.levels or task in ("mlc", "hmlc")):
        return infer_targets(parser, names, _HINTS.get(task and Task(task).kind, "auto"), strict)
    if task not in (None, "mlc", "hmlc"):
        raise InputError(f"the target {names[0]!r} holds sets of labels, so the task is mlc or hmlc, not {task}")
    if not (declared or options.label_separator):
        raise InputError(
            f"set the {option('label_separator')} that parts the labels in {names[0]!r}, or name several targets"
        )
    kinds: dict[str, Kind] = parser.each(names, lambda column: LabelList.recognise(column, declared, task == "hmlc"))
    return kinds, read_by(kinds, parser)


def _lists_labels(targets: dict[str, Kind]) -> bool:
    return any(isinstance(kind, LabelList) for kind in targets.values())


def _hierarchy(raw: RawTable, targets: dict[str, Kind], task: str | None) -> Hierarchy | None:
    if task not in (None, "hmlc"):
        return None
    if isinstance(kind := next(iter(targets.values()), None), LabelList):
        return kind.hierarchy
    if task == "hmlc" and raw.label_hierarchy is None:
        check_paths(targets)
        return Hierarchy.from_paths(targets).reordered(list(targets))
    return raw.label_hierarchy


def _assemble(X: pd.DataFrame, y: Any, schema: TableSchema) -> Table:
    if y.empty:
        return Table(X, None, schema=schema)
    if not _lists_labels(schema.targets):
        y = for_task(y, schema.task) if schema.task else as_label_set(y) if schema.hierarchy else as_written(y)
        y = closed(y, schema.hierarchy) if schema.hierarchy else y
    if schema.options.drop_unlabeled:
        known = labeled_rows(y, np.nan)
        X, y = X[known].reset_index(drop=True), y[known].reset_index(drop=True)
    return Table(X, y, schema.hierarchy, schema=schema)
