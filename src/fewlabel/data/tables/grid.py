"""A grid of text cells, just as a file holds them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa

from fewlabel.data.limits import check_size

_CHUNK = 200_000  # cells that are Python strings at any one time


@dataclass(frozen=True)
class Grid:
    """Every row of a file, titles and empty rows included. `widths` counts the cells that each row really has.

    A workbook also keeps its rows of `typed` cells: numbers, dates and so on.
    """

    columns: list[pa.Array]
    widths: np.ndarray
    separator: str | None = None
    typed: list[list[Any]] | None = None

    @classmethod
    def from_rows(cls, rows: Iterable[Sequence[str]], separator: str | None = None) -> Self:
        """Gather rows into columns, with empty cells after the end of a short row."""
        chunks, pending, widths, widest = [], list[str](), [], 1
        for row in rows:
            pending += row
            widths.append(len(row))
            widest = max(widest, len(row))
            if len(pending) > _CHUNK or len(widths) % _CHUNK == 0:
                check_size(len(widths), widest)
                chunks.append(pa.array(pending, pa.large_string()))
                pending = []
        chunks.append(pa.array(pending, pa.large_string()))
        return cls.from_cells(pa.concat_arrays(chunks), np.array(widths, dtype=np.int64), separator)

    @classmethod
    def from_cells(cls, cells: pa.Array, widths: np.ndarray, separator: str | None = None) -> Self:
        """The same from all cells in reading order, and the number of them in each row."""
        widest = int(widths.max(initial=1))
        check_size(len(widths), widest)
        starts = np.cumsum(widths) - widths
        columns = [cells.take(pa.array(starts + at, mask=widths <= at)).fill_null("") for at in range(widest)]
        return cls(columns, widths, separator)

    def rows(self, positions: np.ndarray) -> list[list[str]]:
        """The cells of some rows."""
        indices = pa.array(positions)
        return [list(row) for row in zip(*(column.take(indices).to_pylist() for column in self.columns), strict=True)]
