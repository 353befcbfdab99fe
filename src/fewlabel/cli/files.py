"""The files that a command reads and writes."""

from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from fewlabel.core.errors import InputError
from fewlabel.data.files import File
from fewlabel.data.tables.cells import Cells, read_cells
from fewlabel.data.tables.columns import Columns
from fewlabel.data.tables.options import TableOptions, validated
from fewlabel.data.tables.write import Dialect, check_writable


def reading_options(args: Namespace, **changes: Any) -> TableOptions:
    """The reader's options, from the flags of the same names."""
    given = {name: value for name, value in vars(args).items() if name in TableOptions.model_fields}
    given |= {"header": False if args.header == 0 else args.header, "targets": getattr(args, "target", None) or None}
    given["separator"] = "\t" if args.separator in ("tab", r"\t") else args.separator
    return validated(TableOptions, given | changes)


class Opened(NamedTuple):
    """A table's cells, what types them, and how to write a table like it."""

    cells: Cells
    columns: Columns
    dialect: Dialect


def open_table(path: Path, options: TableOptions) -> Opened:
    """Read a user's file."""
    cells = read_cells(File(path=path), options)
    columns = Columns(cells.frame, options, cells.separator)
    # Excel reads UTF-8 only behind a byte-order mark, and a file that was not plain UTF-8 is likely to be Excel's.
    dialect = Dialect(cells.separator, columns.decimal_mark, not cells.is_plain_utf8, cells.metadata)
    return Opened(cells, columns, dialect)


def check_outputs(inputs: Iterable[Path | None], tables: Iterable[Path | None], page: Path | None = None) -> None:
    """Refuse, before any work, to write over an input or to a place that cannot take the file."""
    taken = {path.expanduser(): "an input" for path in inputs if path}
    for path in filter(None, [*tables, page]):
        for other, role in taken.items():
            if path.resolve() == other.resolve() or (path.exists() and other.exists() and path.samefile(other)):
                raise InputError(f"{path} is {role} too, and would be overwritten; give the output another name")
        check_writable(path, is_table=path is not page)
        taken[path] = "another output"
