"""The rows and the sorted entries of the nodes that wait to be grown.

Each waiting node is a *part*, and parts lie on a stack, as do their rows and entries. Of two children, the heavier
takes its parent's place and the lighter goes on top, to be grown first. So the stacks stay about twice as high as the
root's share.

Dividing a node's entries between its children visits all columns. Where the nodes below it will try only a few columns,
they *borrow* its entries instead, and gather their own from each column that they try.
"""

from typing import NamedTuple

import numpy as np

from fewlabel._numba.compiling import inlined, shared, signed, span
from fewlabel.methods.trees.columns import LAST_ENTRY, ROW_BITS, SortedColumns, row_of
from fewlabel.methods.trees.nodes import Record

# A row's flags say which children it goes to: both if it lacks the tested value. While a node is searched, all of its
# rows have `TO_NO`, and all other rows have `OUTSIDE`.
OUTSIDE = 0
TO_YES = 1
TO_NO = 2
# Dividing once more pays if the nodes below would gather from each column at least this many times.
_GATHERINGS = 1.25

_PART_DTYPE = np.dtype(
    [
        ("node", "i8"),  # its number in the tree
        ("depth", "i8"),
        ("seed", "i8"),
        ("row_start", "i8"),  # its range of `rows`, which rise, so that the labelled ones come first
        ("row_stop", "i8"),
        ("entry_start", "i8"),  # its range of `entries`, with `LAST_ENTRY`; empty if it reads those of `columns`
        ("entry_stop", "i8"),
        ("is_borrowing", "?"),  # whether other rows have entries in that range too
    ],
    align=True,
)


class Partition(NamedTuple):
    """The stacks of the waiting nodes, and what it takes to split the top one."""

    columns: SortedColumns
    n_labeled: int  # the rows below this number are labelled
    min_weight_to_divide: float  # the labelled weight from which a node divides its entries
    parts: np.ndarray
    rows: np.ndarray
    weights: np.ndarray  # beside `rows`
    entries: np.ndarray
    flags: np.ndarray  # of each row, by its number
    gathered: np.ndarray  # a borrowing node's entries of one column


def make_partition(
    columns: SortedColumns, max_features: int, n_labeled: int, min_weight_to_split: float, capacity: int
) -> Partition:
    """Allocate the stacks, at `capacity` times their usual size, for trees that try `max_features` columns a node."""
    n_rows = len(columns.row_sizes)
    return Partition(
        columns=columns,
        n_labeled=n_labeled,
        min_weight_to_divide=min_weight_to_split * _GATHERINGS * len(columns.baselines) / max(max_features, 1),
        parts=np.empty(32 * capacity, _PART_DTYPE),
        rows=np.empty(4 * capacity * (n_rows + 1), np.int64),
        weights=np.empty(4 * capacity * (n_rows + 1)),
        entries=np.empty(3 * capacity * len(columns.entries), np.int64),
        flags=np.zeros(n_rows, np.uint8),
        gathered=np.empty(n_rows + 1, np.int64),
    )


@inlined
def start_root(partition: Partition, weights: np.ndarray, seed: int) -> None:
    """Put the rows with a positive weight at the bottom of the stacks."""
    n_rows = np.uint64(0)
    for row in span(0, len(weights)):
        # Branch-free, as all copies in this module: an item is always written, and is kept if the count moves past it.
        partition.rows[n_rows] = row
        partition.weights[n_rows] = weights[row]
        n_rows += np.uint64(weights[row] > 0)

    root = partition.parts[0]
    root.node = root.depth = root.row_start = root.entry_start = root.entry_stop = 0
    root.seed = seed
    root.row_stop = n_rows
    root.is_borrowing = not _is_worth_dividing(partition, root)
    if not root.is_borrowing:
        flag_rows(partition, root, TO_NO)
        root.entry_stop = _copy_flagged(partition.flags, partition.columns.entries, 0, LAST_ENTRY, partition.entries)[1]
        flag_rows(partition, root, OUTSIDE)


@shared
def _is_worth_dividing(partition: Partition, part: Record) -> bool:
    """Whether a part's labelled rows weigh at least `min_weight_to_divide`."""
    labeled_weight = 0.0
    for position in span(part.row_start, part.row_stop):
        if partition.rows[position] >= partition.n_labeled or labeled_weight >= partition.min_weight_to_divide:
            break
        labeled_weight += partition.weights[position]
    return labeled_weight >= partition.min_weight_to_divide


@inlined
def has_room(partition: Partition, top: int) -> bool:
    """Whether the stacks have room for the children of the top part."""
    part = partition.parts[top]
    rows_fit = 2 * part.row_stop - part.row_start < len(partition.rows)
    entries_fit = 2 * part.entry_stop - part.entry_start <= len(partition.entries)
    return rows_fit and entries_fit and top + 1 < len(partition.parts)


@shared
def flag_rows(partition: Partition, part: Record, flags: int) -> None:
    """Give all rows of a part these flags."""
    for position in span(part.row_start, part.row_stop):
        partition.flags[row_of(partition.rows[position])] = flags


@inlined
def gather_column(partition: Partition, entries: np.ndarray, column: int, start: int) -> int:
    """Copy the searched node's entries of one column to `gathered`. Return where that column stops in `entries`."""
    next_column = partition.columns.starts[column + 1] << ROW_BITS
    return _copy_flagged(partition.flags, entries, start, next_column, partition.gathered)[0]


@shared
def _copy_flagged(flags: np.ndarray, entries: np.ndarray, start: int, limit: int, out: np.ndarray) -> tuple[int, int]:
    """Copy the entries from `start` on that are below `limit` and flagged `TO_NO`. Return the stops of both lists."""
    position = np.uint64(start)
    n_copied = np.uint64(0)
    while entries[position] < limit:
        entry = entries[position]
        out[n_copied] = entry
        position += np.uint64(1)
        n_copied += np.uint64(flags[row_of(entry)] >> 1)  # the bit of `TO_NO`
    out[n_copied] = LAST_ENTRY
    return signed(position), signed(n_copied) + 1


@inlined
def split_top(partition: Partition, top: int, yes_share: float) -> tuple[int, int]:
    """Replace the top part by its children, as the flags say. Return the places of the yes and of the no child."""
    lower = partition.parts[top]
    upper = partition.parts[top + 1]
    partition.parts[top + 1] = lower

    # The bit of the flags that sends a row to the upper, lighter child: 0 for `TO_YES` and 1 for `TO_NO`.
    upper_bit = np.uint64(yes_share > 0.5)
    is_dividing = not lower.is_borrowing and _is_worth_dividing(partition, lower)
    _divide_rows(partition, lower, upper, upper_bit, 1 - yes_share if upper_bit else yes_share)
    lower.is_borrowing = upper.is_borrowing = not is_dividing
    if is_dividing:
        _divide_entries(partition, lower, upper, upper_bit)

    flag_rows(partition, lower, OUTSIDE)
    flag_rows(partition, upper, OUTSIDE)
    return top + 1 - signed(upper_bit), top + signed(upper_bit)


@inlined
def _destinations(flags: int, upper_bit: np.uint64) -> tuple[np.uint64, np.uint64]:
    """Whether a row with these flags goes to the lower child, and whether to the upper one, as 0 or 1."""
    one = np.uint64(1)
    return np.uint64(flags) >> (one - upper_bit) & one, np.uint64(flags) >> upper_bit & one


@inlined
def _divide_rows(partition: Partition, lower: Record, upper: Record, upper_bit: np.uint64, upper_share: float) -> None:
    """Deal the rows of `lower` out between it and `upper`. A row that goes to both divides its weight."""
    rows = partition.rows
    weights = partition.weights
    next_lower = np.uint64(lower.row_start)
    next_upper = np.uint64(lower.row_stop)
    for position in span(lower.row_start, lower.row_stop):
        row = rows[position]
        weight = weights[position]
        to_lower, to_upper = _destinations(partition.flags[row_of(row)], upper_bit)
        rows[next_lower] = rows[next_upper] = row
        weights[next_lower] = weights[next_upper] = weight
        if to_lower & to_upper:
            weights[next_lower] = weight * (1 - upper_share)
            weights[next_upper] = weight * upper_share
        next_lower += to_lower
        next_upper += to_upper

    upper.row_start = lower.row_stop
    upper.row_stop = next_upper
    lower.row_stop = next_lower


@inlined
def _divide_entries(partition: Partition, lower: Record, upper: Record, upper_bit: np.uint64) -> None:
    """Deal the entries of `lower` out between it and `upper`. Both lists stay sorted."""
    entries = partition.entries
    next_lower = np.uint64(lower.entry_start)
    next_upper = np.uint64(lower.entry_stop)
    for position in span(lower.entry_start, lower.entry_stop - 1):
        entry = entries[position]
        entries[next_lower] = entries[next_upper] = entry
        to_lower, to_upper = _destinations(partition.flags[row_of(entry)], upper_bit)
        next_lower += to_lower
        next_upper += to_upper
    entries[next_lower] = entries[next_upper] = LAST_ENTRY

    upper.entry_start = lower.entry_stop
    upper.entry_stop = signed(next_upper) + 1
    lower.entry_stop = signed(next_lower) + 1
