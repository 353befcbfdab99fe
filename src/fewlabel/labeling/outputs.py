"""The files that a command writes. People type into them, so one is replaced only if that provably loses nothing.

A record for each digest of what was written, in the user's state folder, names the table that it was made from.
Without a record, an output counts as the user's work.
"""

import hashlib
import os
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import pandas as pd
from platformdirs import user_state_path

from fewlabel.core.errors import InputError, option
from fewlabel.data.files import File
from fewlabel.data.tables.cells import read_cells
from fewlabel.data.tables.notes import ReadingNote
from fewlabel.data.tables.options import TableOptions
from fewlabel.data.tables.parser import TableParser
from fewlabel.data.tables.schema import ROW
from fewlabel.data.tables.write import SUFFIXES, as_saved, atomic_write, write_table


class OutputFiles:
    """Checks, before any work, the `tables` and the `page` that will be written from `source`, the last of `inputs`."""

    def __init__(
        self,
        tables: Sequence[Path | None],
        page: Path | None,
        inputs: Sequence[Path | None],
        source: TableParser,
        targets: Sequence[str] = (),
        force: bool = False,
    ) -> None:
        taken = {path.expanduser(): "an input" for path in inputs if path}
        self.source, self.source_path, self.targets = source, list(taken)[-1], targets
        for path in filter(None, [*tables, page]):
            _check_writable(path, taken, is_table=path is not page)
            taken[path] = "another output"
            if not force and (loss := self._loss(path)):
                raise InputError(
                    f"{path} holds {loss} that {self.source_path} lacks; choose another name, or add "
                    f"{option('force')} to replace it"
                )

    def write_table(self, table: pd.DataFrame, path: Path, computed: Iterable[str] = ()) -> None:
        """Write a table in the source's dialect. The `computed` columns may be replaced as long as they stay so."""
        write_table(table, path, self.source.dialect)
        self._remember([_record(path.read_bytes()), *(_column_record(comparable(table[name])) for name in computed)])

    def write_page(self, page: str, path: Path) -> None:
        """Write HTML."""
        with atomic_write(path) as partial:
            partial.write_text(page, encoding="utf-8")
        self._remember([_record(path.read_bytes())])

    def _remember(self, records: Iterable[Path]) -> None:
        with suppress(OSError):
            for record in records:
                record.parent.mkdir(parents=True, exist_ok=True)
                record.write_bytes(os.fsencode(self.source_path.resolve()))

    def _loss(self, path: Path) -> str | None:
        """Nothing is lost if the file can be made again, or if all that was typed into it is in the source."""
        if not path.is_file() or not path.stat().st_size:
            return None
        if (record := _record(path.read_bytes())).exists() and Path(os.fsdecode(record.read_bytes())).is_file():
            return None
        with suppress(InputError, ReadingNote), warnings.catch_warnings(action="error", category=ReadingNote):
            warnings.filterwarnings("ignore", "the file is not Unicode")
            old, cells = read_cells(File(path=path), TableOptions(header=1)).frame, self.source.raw.frame
            cells = cells.iloc[:, : as_saved(self.source.raw).shape[1]]
            return _lacking(old.apply(comparable), cells.assign(**{ROW: cells.index}).apply(comparable), self.targets)
        return "content"


def _check_writable(path: Path, taken: dict[Path, str], is_table: bool) -> None:
    for other, role in taken.items():
        if path.resolve() == other.resolve() or (path.exists() and other.exists() and path.samefile(other)):
            raise InputError(f"{path} is {role} too, and would be overwritten; give the output another name")
    if path.is_dir() or not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        cause = "it is a folder" if path.is_dir() else f"{path.parent} is not a folder that can be written to"
        raise InputError(f"cannot write {path}: {cause}")
    if is_table and path.suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot write {path}: its name must end in {', '.join(SUFFIXES)}")


def _lacking(old: pd.DataFrame, source: pd.DataFrame, targets: Sequence[str]) -> str | None:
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


def comparable(column: pd.Series) -> pd.Series:
    """Cells as text, spelt alike in every format and after a spreadsheet has saved them again."""
    texts = column.astype("str").fillna("").str.strip().str.lower().str.replace(",", ".")
    return texts.str.replace(r"^(-?)0*(\d+)(?:\.0*|(\.\d*[1-9])0*)?$", r"\1\2\3", regex=True)


def _column_record(column: pd.Series) -> Path:
    return _record("\0".join([str(column.name), *column]).encode())


def _record(content: bytes) -> Path:
    return user_state_path("fewlabel") / "written" / hashlib.sha256(content).hexdigest()
