"""How the commands print: paragraphs, tables, warnings and progress."""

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

# Characters: longer lines are hard to read, and longer cells push a table off the screen.
MAX_LINE = 100
MAX_CELL = 100
# A table's first columns name its rows, so they are never cut.
N_NAME_COLUMNS = 2


def say(*paragraphs: str) -> None:
    """Print paragraphs, wrapped if a person is reading. Empty ones are skipped."""
    for paragraph in filter(None, paragraphs):
        lines = [_printable(line) for line in paragraph.split("\n")]
        if sys.stdout.isatty():
            width = min(MAX_LINE, shutil.get_terminal_size().columns)
            lines = [textwrap.fill(line, width, break_on_hyphens=False) for line in lines]
        print(*lines, sep="\n", end="\n\n")


def show(table: "pd.DataFrame") -> None:
    """Print a table whose cells may be any text."""
    rows = []
    for row in [list(table.columns), *table.astype(object).where(table.notna(), "").to_numpy().tolist()]:
        cells = [_printable(" ".join(str(cell).split())) for cell in row]
        rows.append(cells[:N_NAME_COLUMNS] + [_cut(cell) for cell in cells[N_NAME_COLUMNS:]])

    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print(*("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows), sep="\n", end="\n\n")


def as_note(warning: Warning | str) -> str:
    """A warning as the commands print it."""
    return _printable(f"Note: {str(warning).removesuffix('.')}.")


@contextmanager
def notes_last() -> Iterator[Callable[[], list[str]]]:
    """Hold the warnings back, so that the answer comes first. The block gets a function that lists them so far."""
    held: list[warnings.WarningMessage] = []

    def notes() -> list[str]:
        return list(dict.fromkeys(as_note(warning.message) for warning in held))

    try:
        with warnings.catch_warnings(record=True) as held:
            yield notes
    finally:
        for note in notes():
            print(note)


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int, str], None]]:
    """A callback `(done, total, what)` that draws a bar on a terminal, and nothing elsewhere."""
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False) as bar:
        task = bar.add_task("starting", total=None)
        yield lambda done, total, what: bar.update(task, completed=done, total=total, description=what)


def _cut(cell: str) -> str:
    return cell if len(cell) <= MAX_CELL else cell[: MAX_CELL - 1] + "…"


def _printable(text: str) -> str:
    """Replace control characters by spaces, so that a user's text cannot steer the terminal."""
    return "".join(sign if sign.isprintable() else " " for sign in text)
