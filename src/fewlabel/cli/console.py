"""What the commands print."""

import shutil
import sys
import textwrap
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

_CELL = 100  # characters shown of a cell


def say(*paragraphs: str) -> None:
    """Print paragraphs, wrapped if a person is reading."""
    for paragraph in paragraphs:
        if sys.stdout.isatty():
            width = min(100, shutil.get_terminal_size().columns)
            paragraph = "\n".join(textwrap.fill(line, width, break_on_hyphens=False) for line in paragraph.split("\n"))
        print(_printable(paragraph.split("\n"), "\n"), end="\n\n")


def show(table: "pd.DataFrame") -> None:
    """Print a table whose cells may be any text."""
    rows = [list(table.columns), *table.astype(object).where(table.notna(), "").to_numpy().tolist()]
    texts = [[_printable(str(cell).split(), " ") for cell in row] for row in rows]
    # The first columns name the rows, so they are never cut.
    texts = [row[:2] + [cell if len(cell) <= _CELL else cell[: _CELL - 1] + "…" for cell in row[2:]] for row in texts]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    print(*("  ".join(map(str.ljust, row, widths)).rstrip() for row in texts), sep="\n", end="\n\n")


def _printable(parts: list[str], separator: str) -> str:
    """Control characters in a cell must not steer the terminal."""
    return separator.join("".join(sign if sign.isprintable() else " " for sign in part) for part in parts)


@contextmanager
def notes_last() -> Iterator[None]:
    """Hold the warnings back, so that the answer comes first."""
    try:
        with warnings.catch_warnings(record=True) as held:
            yield
    finally:
        for each in {str(each.message): each for each in held}.values():
            warnings.showwarning(each.message, each.category, each.filename, each.lineno)


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int, str], None]]:
    """A callback `(done, total, what)` that draws a bar on a terminal, and nothing elsewhere."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda done, total, what: bar.update(task, completed=done, total=total, description=what)
