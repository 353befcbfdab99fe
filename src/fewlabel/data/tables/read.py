"""Read a user's table: CSV, TSV, Excel, Parquet or ARFF."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from fewlabel.core.errors import InputError, nearest
from fewlabel.core.learning.labels import labeled_rows
from fewlabel.core.task import TABLE_TASKS, Task
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.core.types.table import Table
from fewlabel.data.files import File, blaming
from fewlabel.data.limits import check_paths
from fewlabel.data.tables import smiles
from fewlabel.data.tables.cells import Cells, read_cells
from fewlabel.data.tables.columns import Columns, is_identifier
from fewlabel.data.tables.notes import note
from fewlabel.data.tables.options import TableOptions, select, validated
from fewlabel.data.tables.targets import as_written, closed, for_task, split_labels, task_of


def read_table(
    path: str | os.PathLike[str], targets: str | Sequence[str] | None = None, *, task: str | None = None, **options: Any
) -> Table:
    """Read features `.X`, targets `.y` and, if there is one, their `.hierarchy`.

    `X` is a DataFrame of floats and categories. Dates become days since 1970, and a column of SMILES becomes
    fingerprints. `y` is a Series for one target and a DataFrame for several, missing where a row is unlabelled.
    Label sets are 0/1 columns, closed under ancestors.

    Without `targets`, they are those that the file names (a hierarchical attribute, Mulan's XML beside it, MEKA's
    `-C`), else the last column. A `task` (binary, multiclass, regression, mtc, mtr, mlc, hmlc) types them for it.
    `options` are the fields of `TableOptions`, such as `drop`, `nominal`, `missing`, `decimal` and `sheet`.

    What cannot be read safely raises an `InputError` with its row. A choice made on the way is a `ReadingNote`.

    >>> path = getfixture("tmp_path") / "plants.csv"
    >>> _ = path.write_text("height;soil;thrives\\n1,5;clay;yes\\n0,75;sand;\\n2;clay;no\\n")
    >>> table = read_table(path)
    >>> table.X["height"].tolist(), table.y.tolist()
    ([1.5, 0.75, 2.0], ['yes', nan, 'no'])
    """
    settings = validated(TableOptions, {"targets": targets, **options})
    if task not in (None, *TABLE_TASKS):
        raise InputError(nearest("task", task, TABLE_TASKS))
    file = File(path=Path(path))
    cells = read_cells(file, settings, label_list_beside(file))
    with blaming(file.name):
        return to_table(cells, settings, task)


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


def to_table(cells: Cells, options: TableOptions, task: str | None = None, needs_task: bool = False) -> Table:
    """The second step of reading: give the columns their roles and types.

    With `needs_task`, a task that is not given is inferred, or refused as ambiguous.
    """
    names = list(cells.frame.columns)
    dropped = set(select(options.drop, names))
    kept = [name for name in names if name not in dropped]
    targets = select(options.targets or cells.targets, names) or kept[-1:]
    if both := dropped.intersection(targets):
        raise InputError(f"the column {min(both)!r} is a target, and also listed under `drop`")
    columns = Columns(cells.frame, options, cells.separator)
    X = _features(columns, list(pd.Index(kept).difference(targets, sort=False)), options)
    y, hierarchy = _targets(columns, targets, cells, task, needs_task)
    if options.drop_unlabeled:
        known = labeled_rows(y, np.nan)
        X, y = X[known].reset_index(drop=True), y[known].reset_index(drop=True)
    return Table(X, y, hierarchy)


def _features(columns: Columns, names: list[str], options: TableOptions) -> pd.DataFrame:
    molecules = molecule_columns(columns, names, options)
    typed = {name: columns.typed(name) for name in names if name not in molecules}
    if options.drop_identifiers:
        for name in [name for name in typed if name not in columns.nominal and is_identifier(name, typed[name])]:
            note(f"column {name!r} only tells the rows apart, and is left out; `drop_identifiers: false` keeps it")
            del typed[name]
    if not typed and not molecules:
        raise InputError("it has no column of features beside the targets; is the `separator` an unusual one?")
    blocks = [fingerprint_columns(columns, name) for name in molecules]
    return pd.concat([pd.DataFrame(typed, index=pd.RangeIndex(len(columns.cells))), *blocks], axis=1)


def molecule_columns(columns: Columns, names: list[str], options: TableOptions) -> list[str]:
    """Which of these columns hold SMILES."""
    if options.smiles is not None:
        return select(options.smiles, names)
    named = [name for name in names if re.fullmatch(r"(.*[\W_])?smiles", name.casefold())]
    # A column may count smiles of the other kind.
    texts = {name: columns.distinct(name).texts[:20].to_pylist() for name in named if name not in columns.nominal}
    return [name for name, sample in texts.items() if 2 * smiles.fingerprints(sample)[1].sum() > len(sample)]


def fingerprint_columns(columns: Columns, name: str) -> pd.DataFrame:
    """A column of SMILES as one 0/1 column a bit."""
    found = columns.distinct(name)
    if len(found.codes) > smiles.MAX_MOLECULES:
        raise InputError(f"column {name!r} has more than the limit of {smiles.MAX_MOLECULES:,} molecules; use a sample")
    if (too_long := pc.utf8_length(found.texts).to_numpy() > smiles.MAX_LENGTH).any():
        raise InputError(f"column {name!r}: {found.first(too_long)}, of more than {smiles.MAX_LENGTH:,} characters")
    bits, valid = smiles.fingerprints(found.texts.to_pylist())
    if not valid.all():
        raise InputError(f"column {name!r}: {found.first(~valid)}, which is not a valid SMILES; correct or empty it")
    if (found.codes < 0).any():
        bits = np.vstack([bits, np.full(smiles.N_BITS, np.nan)], dtype=np.float32)
    return pd.DataFrame(bits[found.codes], columns=[f"{name}_{bit}" for bit in range(smiles.N_BITS)])


def _targets(
    columns: Columns, names: list[str], cells: Cells, task: str | None, needs_task: bool
) -> tuple[Any, Hierarchy | None]:
    options = columns.options
    declared = cells.hierarchies.get(names[0])
    if len(names) == 1 and (declared or options.label_separator or options.levels or task in ("mlc", "hmlc")):
        if task not in (None, "mlc", "hmlc"):
            raise InputError(f"the target {names[0]!r} holds sets of labels, so the task is mlc or hmlc, not {task}")
        if not (declared or options.label_separator):
            raise InputError(
                f"set the `label_separator` that parts the labels in {names[0]!r}, or name several targets"
            )
        separator, nested = options.label_separator or "@", task == "hmlc"
        with blaming(f"column {names[0]!r}"):
            y, hierarchy = split_labels(columns.distinct(names[0]), separator, declared, nested, options.levels)
        return y, None if task == "mlc" else hierarchy
    as_numbers = task is not None and Task(task).kind == "numbers"
    y = pd.DataFrame({name: columns.typed(name, is_target=True, as_numbers=as_numbers) for name in names})
    hierarchy = cells.label_hierarchy if task in (None, "hmlc") else None
    if task == "hmlc" and hierarchy is None:
        check_paths(names)
        hierarchy = Hierarchy.from_paths(names).reordered(names)
    if hierarchy is not None:
        return closed(for_task(y, "hmlc"), hierarchy), hierarchy
    if task is None and not needs_task:
        return as_written(y), None
    return for_task(y, task or task_of(y)), None
