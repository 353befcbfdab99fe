"""The first step of reading a table: from a file of any format to named columns of cells."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.core.types.series import SERIES
from fewlabel.data.files import File, error_context
from fewlabel.data.formats.arff import is_arff, read_arff
from fewlabel.data.formats.folder import IMAGE, LABEL, read_folder
from fewlabel.data.formats.matlab import read_matrix
from fewlabel.data.formats.mulan import read_label_list
from fewlabel.data.formats.parquet import in_plain_types, read_parquet
from fewlabel.data.formats.pickles import read_pickle
from fewlabel.data.formats.text import decode, split_text
from fewlabel.data.formats.ts import CASE, is_ts, read_ts
from fewlabel.data.formats.workbook import read_sheet
from fewlabel.data.limits import check_size
from fewlabel.data.tables.layout import find_table
from fewlabel.data.tables.notes import note
from fewlabel.data.tables.options import TableOptions, select

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PICKLES = (b"\x80\2", b"\x80\3", b"\x80\4", b"\x80\5")


@dataclass(frozen=True)
class Dialect:
    """How a file was written, so that an output can be like it.

    `metadata` is a Parquet file's. Its paths start in `folder`.
    """

    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    metadata: dict[bytes, bytes] = field(default_factory=dict)
    folder: Path = field(default_factory=Path)


@dataclass(frozen=True)
class RawTable:
    """A table before its columns are interpreted.

    `frame` is indexed by the rows' numbers in the file. A text file gives text, each cell as it was, and a workbook
    text and numbers; other formats give the types that they declare. `saved` is the frame as it should be written
    back, if that differs. `targets` are those that the file names. `hierarchies` belong to columns that list classes.
    `channels` are runs of columns that the file marks as time series. Once columns are `gathered` into series, those
    are the last column of `frame`, and `saved` holds only its first columns.
    """

    frame: pd.DataFrame
    saved: pd.DataFrame | None = None
    dialect: Dialect = field(default_factory=Dialect)
    targets: list[str] = field(default_factory=list)
    hierarchies: dict[str, Hierarchy] = field(default_factory=dict)
    label_hierarchy: Hierarchy | None = None
    channels: list[str] = field(default_factory=list)
    gathered: list[str] = field(default_factory=list)

    @property
    def series(self) -> str | None:
        """The name of the column of time series."""
        return self.frame.columns[-1] if self.gathered else None


def read_cells(file: File, options: TableOptions, label_list: File | None = None) -> RawTable:
    """Read a file, whose content tells its format. `label_list` is Mulan's XML file for it."""
    if file.local and file.local.is_dir():
        return _list_images(file.local, options)
    data = file.read()
    with error_context(file.name):
        cells = _parse(file, data, options, wants_targets=options.targets is None and not label_list)
        if cells.frame.empty:
            raise InputError("it has no rows")
        names = cells.frame.columns.tolist()
        names = _distinct_names(names, (cells.targets or names[-1:]) if options.targets is None else options.targets)
        dialect = replace(cells.dialect, folder=file.local.parent if file.local else Path())
        cells = replace(cells, frame=cells.frame.set_axis(names, axis=1), dialect=dialect)
    if label_list is None or options.targets is not None:
        return cells
    with error_context(label_list.name):
        labels = read_label_list(label_list.read())
        named = set(select(map(str, labels.classes), names))
        targets = [name for name in names if name in named]
        nested = labels.reordered(targets) if any(labels.parents.values()) else None
    return replace(cells, targets=targets, label_hierarchy=nested)


def read_parts(files: Sequence[File], options: TableOptions, label_list: File | None = None) -> RawTable:
    """Read files with the same columns as one table, in their order."""
    parts: list[RawTable] = []
    for file in files:
        parts.append(read_cells(file, options, label_list))
        with error_context(f"with {file.name}"):
            check_size(sum(len(part.frame) for part in parts), parts[0].frame.shape[1])
    first, *others = parts
    if not others:
        return first
    for file, part in zip(files[1:], others, strict=True):
        if set(part.frame.columns) != set(first.frame.columns) or part.hierarchies != first.hierarchies:
            raise InputError(f"{file.name} and {files[0].name} do not declare the same columns and classes")
    rows = [f"{row} of {file.name}" for file, part in zip(files, parts, strict=True) for row in part.frame.index]
    return replace(first, frame=pd.concat([part.frame for part in parts]).set_axis(rows), saved=None)


def _distinct_names(names: list[str], targets: list[str]) -> list[str]:
    """A name that comes again gets its column's place. A target's must not: its twin would be a feature."""
    repeats = pd.Index(names).duplicated()
    if not repeats.any():
        return names
    repeated = list(dict.fromkeys(pd.Index(names)[repeats]))
    if doubtful := set(repeated).intersection(select(targets, dict.fromkeys(names))):
        raise InputError(f"two columns are named {min(doubtful)!r}, as the target is; rename one")
    note(f"several columns are named {repeated[0]!r}; each repeat of a name has its place added to it")
    return [f"{name} (column {at + 1})" if repeats[at] else name for at, name in enumerate(names)]


def _parse(file: File, data: bytes, options: TableOptions, wants_targets: bool) -> RawTable:
    if data.startswith(b"PAR1"):
        saved, metadata = read_parquet(data)
        return replace(_from_frame(in_plain_types(saved)), saved=saved, dialect=Dialect(metadata=metadata))
    if data.startswith(b"MATLAB ") and data[126:128] in (b"IM", b"MI"):
        return _from_frame(read_matrix(data, options.variable))
    if data.startswith(_PICKLES):
        if not isinstance(frame := read_pickle(file), pd.DataFrame):
            raise InputError(f"the pickle holds a {type(frame).__name__}, and no DataFrame")
        return _from_frame(frame)
    if data.startswith(_WORKBOOKS):
        return RawTable(*find_table(read_sheet(data, options.sheet, options.targets or ()), options))
    text, encoding = decode(data, options.encoding)
    if is_arff(text):
        arff = read_arff(text)
        targets = arff.declared_targets() if wants_targets else []
        return RawTable(arff.frame, dialect=Dialect(encoding=encoding), targets=targets, hierarchies=arff.hierarchies)
    if is_ts(text):
        frame = read_ts(text)
        return RawTable(frame, frame[[CASE, LABEL]], Dialect(encoding=encoding), [LABEL], gathered=[CASE])
    grid = split_text(text, options.separator, data)
    cells = RawTable(*find_table(grid, options), Dialect(grid.separator, encoding=encoding))
    return _as_ucr(cells) if _is_ucr(file.name, cells, options) else cells


def _is_ucr(name: str, cells: RawTable, options: TableOptions) -> bool:
    """The UCR archive's files are known by their names, and have no header."""
    stem, _, suffix = name.rpartition(".")
    is_named = stem.endswith(("_TRAIN", "_TEST")) and suffix.casefold() == "tsv"
    names_no_other = {target.casefold() for target in options.targets or []} <= {LABEL, SERIES}
    return is_named and names_no_other and cells.frame.columns[:2].tolist() == ["column 1", "column 2"]


def _as_ucr(cells: RawTable) -> RawTable:
    frame = cells.frame.rename(columns={"column 1": LABEL})
    return replace(cells, frame=frame, saved=None, targets=[LABEL], channels=[f"column 2..{frame.columns[-1]}"])


def _list_images(folder: Path, options: TableOptions) -> RawTable:
    target = next((name for name in options.targets or [] if name != IMAGE), LABEL)
    with error_context(str(folder)):
        frame, others = read_folder(folder, target)
    if others:
        note(f"files that are not images are skipped: {len(others):,}, such as {others[0]}")
    return replace(_from_frame(frame), targets=[target])


def _from_frame(frame: pd.DataFrame) -> RawTable:
    check_size(*frame.shape)
    return RawTable(frame.set_axis(pd.RangeIndex(1, len(frame) + 1)).rename(columns=str))
