"""The rows and the sorted entries of the nodes that wait to be grown.

They lie on stacks. Of two children, the heavier takes its parent's place and the lighter goes on top, to be grown
first, so the stacks stay about twice as high as the root's share.

Dividing a node's entries visits all columns. Where the nodes below it will try only a few, they *borrow* its entries
instead, and gather their own from each column that they try.
"""

from typing import Any, NamedTuple

import numpy as np

from fewlabel._numba.compiling import inlined, shared, signed, span
from fewlabel.methods.trees.columns import LAST_ENTRY, ROW_BITS, SortedColumns, row_of

# Flags: the children that a row goes to.
YES, NO = 1, 2
# Dividing once more pays if the nodes below would gather from each column at least so many times.
_GATHERINGS = 1.25

_PART = np.dtype(
    [
        ("node", "i8"),
        ("depth", "i8"),
        ("seed", "i8"),
        ("first_row", "i8"),  # its range of rows, in rising order, so the labelled ones come first
        ("row_stop", "i8"),
        ("first_entry", "i8"),  # its range of entries, with `LAST_ENTRY`; empty for those of the columns themselves
        ("entry_stop", "i8"),
        ("is_borrowing", "?"),  # whether other rows have entries in that range too
    ],
    align=True,
)


class Partition(NamedTuple):
    """The stacks, and what it takes to split their top."""

    columns: SortedColumns
    n_labeled: int  # rows below this number are labelled
    least_to_divide: float  # the labelled weight from which a node divides its entries
    waiting: np.ndarray
    rows: np.ndarray
    weights: np.ndarray
    entries: np.ndarray
    sides: np.ndarray  # each row's flags, which are 0 outside the node that is being split
    gathered: np.ndarray


def make_partition(columns: SortedColumns, n_tried: int, n_labeled: int, least_to_split: float, room: int) -> Partition:
    """Allocate the stacks for trees that try `n_tried` columns in a node with a labelled weight of `least_to_split`."""
    n_rows = len(columns.row_sizes)
    return Partition(
        columns,
        n_labeled,
        least_to_split * _GATHERINGS * len(columns.minima) / max(n_tried, 1),
        np.empty(32 * room, _PART),
        np.empty(4 * room * (n_rows + 1), np.int64),
        np.empty(4 * room * (n_rows + 1)),
        np.empty(3 * room * len(columns.entries), np.int64),
        np.zeros(n_rows, np.uint8),
        np.empty(n_rows + 1, np.int64),
    )


@inlined
def start_root(partition: Partition, weights: np.ndarray, seed: int) -> None:
    """Put the rows with a positive weight at the bottom of the stacks."""
    root, n_rows = partition.waiting[0], np.uint64(0)
    for row in span(0, len(weights)):
        partition.rows[n_rows], partition.weights[n_rows] = row, weights[row]
        n_rows += np.uint64(weights[row] > 0)
    root.node = root.depth = root.first_row = root.first_entry = root.entry_stop = 0
    root.seed, root.row_stop = seed, n_rows
    root.is_borrowing = not _is_worth_dividing(partition, root)
    if not root.is_borrowing:
        mark(partition, root, NO)
        root.entry_stop = _select(partition.sides, partition.columns.entries, 0, LAST_ENTRY, partition.entries)[1]
        mark(partition, root, 0)


@shared
def _is_worth_dividing(partition: Partition, part: Any) -> bool:
    labeled = 0.0
    for position in span(part.first_row, part.row_stop):
        if partition.rows[position] >= partition.n_labeled or labeled >= partition.least_to_divide:
            break
        labeled += partition.weights[position]
    return labeled >= partition.least_to_divide


@inlined
def has_room(partition: Partition, top: int) -> bool:
    """Whether the top part can be split."""
    part = partition.waiting[top]
    has_rows = 2 * part.row_stop - part.first_row < len(partition.rows)
    has_entries = 2 * part.entry_stop - part.first_entry <= len(partition.entries)
    return has_rows and has_entries and top + 1 < len(partition.waiting)


@shared
def mark(partition: Partition, part: Any, side: int) -> None:
    """Give all rows of a part these flags."""
    for position in span(part.first_row, part.row_stop):
        partition.sides[row_of(partition.rows[position])] = side


@inlined
def gather(partition: Partition, entries: np.ndarray, column: int, start: int) -> int:
    """Put the marked rows' entries of a column in `gathered`. Return where the column stops in `entries`."""
    end = partition.columns.starts[column + 1] << ROW_BITS
    return _select(partition.sides, entries, start, end, partition.gathered)[0]


@shared
def _select(sides: np.ndarray, entries: np.ndarray, start: int, end: int, kept: np.ndarray) -> tuple[int, int]:
    """Copy the entries from `start` on that are below `end` and marked `NO`. Return the stops of both lists.

    Here and below, an item is always written, and kept by moving on, which needs no branch.
    """
    position, count = np.uint64(start), np.uint64(0)
    while entries[position] < end:
        entry = kept[count] = entries[position]
        position, count = position + np.uint64(1), count + np.uint64(sides[row_of(entry)] >> 1)
    kept[count] = LAST_ENTRY
    return signed(position), signed(count) + 1


@inlined
def split(partition: Partition, top: int, share: float) -> tuple[int, int]:
    """Replace the top part by its children, and return the places of the yes and of the no child."""
    lower, upper = partition.waiting[top], partition.waiting[top + 1]
    partition.waiting[top + 1] = lower
    # A row's flags, shifted by this, say whether it goes to the upper child.
    shift = np.uint64(share > 0.5)
    is_dividing = not lower.is_borrowing and _is_worth_dividing(partition, lower)
    _divide_rows(partition, lower, upper, shift, 1 - share if shift else share)
    lower.is_borrowing = upper.is_borrowing = not is_dividing
    if is_dividing:
        _divide_entries(partition, lower, upper, shift)
    mark(partition, lower, 0)
    mark(partition, upper, 0)
    return top + 1 - signed(shift), top + signed(shift)


@inlined
def _goes_to(flags: int, shift: Any) -> tuple[Any, Any]:
    """Whether a row with these flags goes to the lower child, and to the upper."""
    return np.uint64(flags) >> (np.uint64(1) - shift) & np.uint64(1), np.uint64(flags) >> shift & np.uint64(1)


@inlined
def _divide_rows(partition: Partition, lower: Any, upper: Any, shift: Any, upper_share: float) -> None:
    rows, weights = partition.rows, partition.weights
    at_lower, at_upper = np.uint64(lower.first_row), np.uint64(lower.row_stop)
    for position in span(lower.first_row, lower.row_stop):
        row, weight = rows[position], weights[position]
        to_lower, to_upper = _goes_to(partition.sides[row_of(row)], shift)
        rows[at_lower] = rows[at_upper] = row
        weights[at_lower] = weights[at_upper] = weight
        if to_lower & to_upper:
            weights[at_lower], weights[at_upper] = weight * (1 - upper_share), weight * upper_share
        at_lower, at_upper = at_lower + to_lower, at_upper + to_upper
    upper.first_row, upper.row_stop, lower.row_stop = lower.row_stop, at_upper, at_lower


@inlined
def _divide_entries(partition: Partition, lower: Any, upper: Any, shift: Any) -> None:
    entries, sides = partition.entries, partition.sides
    at_lower, at_upper = np.uint64(lower.first_entry), np.uint64(lower.entry_stop)
    for position in span(lower.first_entry, lower.entry_stop - 1):
        entries[at_lower] = entries[at_upper] = entry = entries[position]
        to_lower, to_upper = _goes_to(sides[row_of(entry)], shift)
        at_lower, at_upper = at_lower + to_lower, at_upper + to_upper
    entries[at_lower] = entries[at_upper] = LAST_ENTRY
    upper.first_entry, upper.entry_stop, lower.entry_stop = lower.entry_stop, signed(at_upper) + 1, signed(at_lower) + 1
