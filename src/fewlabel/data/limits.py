"""How large an input may be. Each check comes before the memory that it guards is taken."""

from collections.abc import Iterable

from fewlabel.core.errors import InputError

MAX_BYTES = 1_000_000_000  # of one file, after unpacking
MAX_CELLS = 50_000_000
MAX_COLUMNS = 20_000
MAX_LEVELS = 100  # of a hierarchy given by paths, whose classes' names grow with the square of a path's length


def check_bytes(n_bytes: int) -> None:
    """Refuse a file that holds, or unpacks to, more than `MAX_BYTES`."""
    if n_bytes > MAX_BYTES:
        raise InputError(f"it holds more than the limit of {MAX_BYTES:,} bytes", "use a sample of its rows")


def check_cells(n_cells: int) -> None:
    """Refuse more than `MAX_CELLS` cells. For a text, they are counted by its separators."""
    if n_cells > MAX_CELLS:
        raise InputError(f"it is past the limit of {MAX_CELLS:,} cells", "use a sample")


def check_size(n_rows: int, n_columns: int) -> None:
    """Refuse a table of more than `MAX_CELLS` cells or `MAX_COLUMNS` columns."""
    if n_rows * n_columns > MAX_CELLS:
        raise InputError(
            f"{n_rows:,} rows of {n_columns:,} columns are past the limit of {MAX_CELLS:,} cells", "use a sample"
        )
    if n_columns > MAX_COLUMNS:
        raise InputError(f"it has {n_columns:,} columns, and the limit is {MAX_COLUMNS:,}")


def check_paths(paths: Iterable[str]) -> None:
    """Refuse a hierarchy whose paths, such as `1/2/1`, have more than `MAX_LEVELS` levels."""
    for path in paths:
        if path.count("/") >= MAX_LEVELS:
            raise InputError(f"the class {path[:40]!r} lies deeper than the limit of {MAX_LEVELS} levels")
