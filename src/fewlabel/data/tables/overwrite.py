"""People type into an output. It is replaced only if that provably loses nothing.

Digests of what was written are kept in the user's state folder. Without them, an output counts as the user's work.
"""

import hashlib
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd
from platformdirs import user_state_path

from fewlabel.core.errors import InputError
from fewlabel.data.files import File
from fewlabel.data.tables.cells import read_cells
from fewlabel.data.tables.notes import ReadingNote
from fewlabel.data.tables.options import TableOptions

ROW = "row_in_file"


def remember(path: Path, source: Path, computed: Iterable[pd.Series] = ()) -> None:
    """Record that `path`, and these of its columns, were made from `source`."""
    with suppress(OSError):
        for record in (_file_record(path, source), *(_column_record(_comparable(column)) for column in computed)):
            record.parent.mkdir(parents=True, exist_ok=True)
            record.touch()


def check_replaceable(path: Path, source: Path, cells: pd.DataFrame, targets: Sequence[str] = ()) -> None:
    """Refuse, unless the file is as it was made from `source`, or all that was typed into it is in these `cells`."""
    if not path.is_file() or not path.stat().st_size or _file_record(path, source).exists():
        return
    try:
        with warnings.catch_warnings(action="error", category=ReadingNote):
            old = read_cells(File(path=path), TableOptions(header=1)).frame
        loss = _loss(old.apply(_comparable), cells.assign(**{ROW: cells.index}).apply(_comparable), targets)
    except (InputError, ReadingNote):
        loss = "content"
    if loss:
        raise InputError(f"{path} holds {loss} that {source} lacks; choose another name, or add --force to replace it")


def _loss(old: pd.DataFrame, source: pd.DataFrame, targets: Sequence[str]) -> str | None:
    typed = [name for name, column in old.items() if column.any() and not _column_record(column).exists()]
    key = [name for name in typed if name in source and name not in targets]
    if key and (n_rows := _n_lacking(old, source, key)):
        return f"{n_rows} row{'s' * (n_rows > 1)}"
    labelled = [name for name in typed if name in source and name in targets]
    if n_labels := sum(_n_lacking(old[old[name] != ""], source, [*key, name]) for name in labelled):
        return f"{n_labels} label{'s' * (n_labels > 1)}"
    return next((f"cells in the column {name!r}" for name in typed if name not in source), None)


def _n_lacking(old: pd.DataFrame, source: pd.DataFrame, names: list[str]) -> int:
    """Rows are counted and not paired, since either table may have been sorted."""
    theirs, ours = (pd.util.hash_pandas_object(each[names], index=False).value_counts() for each in (old, source))
    return int(theirs.sub(ours, fill_value=0).clip(lower=0).sum())


def _comparable(column: pd.Series) -> pd.Series:
    """Cells as text, spelt alike in every format and after a spreadsheet has saved them again."""
    texts = column.astype("str").fillna("").str.strip().str.lower().str.replace(",", ".")
    return texts.str.replace(r"^(-?)0*(\d+)(?:\.0*|(\.\d*[1-9])0*)?$", r"\1\2\3", regex=True)


def _file_record(path: Path, source: Path) -> Path:
    return _record(source.name.encode() + path.read_bytes())


def _column_record(column: pd.Series) -> Path:
    return _record("\0".join([str(column.name), *column]).encode())


def _record(content: bytes) -> Path:
    return user_state_path("fewlabel") / "written" / hashlib.sha256(content).hexdigest()
