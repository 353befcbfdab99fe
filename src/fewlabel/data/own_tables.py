"""Keep what `ask` and `fill` wrote out of a database. Linked to its table, such a file would give the labels away."""

from collections.abc import Container, Mapping

from fewlabel.core.errors import note
from fewlabel.data.tables.cells import RawTable
from fewlabel.data.tables.schema import ASKED, PREDICTED, ROW, output_columns


def without_own_tables(tables: Mapping[str, RawTable], named: Container[str] = ()) -> dict[str, RawTable]:
    """The tables but for labels files and filled copies of other tables. Those `named` by the user always stay."""
    kept = {}
    for name, table in tables.items():
        others = [other for other_name, other in tables.items() if other_name != name]
        if name not in named and _is_labels_file(table):
            note(f"the table {name!r} was written by `fewlabel ask`, and is not learnt from")
        elif name not in named and any(_is_filled_copy(table, other) for other in others):
            note(f"the table {name!r} was written by `fewlabel fill`, and is not learnt from")
        else:
            kept[name] = table
    return kept


def _is_labels_file(table: RawTable) -> bool:
    return {ROW, ASKED} <= {name.casefold() for name in table.frame}


def _is_filled_copy(table: RawTable, original: RawTable) -> bool:
    """Whether `table` has the original's columns and predictions. Its targets may have come from a labels file."""
    outputs = output_columns(table.frame.columns)
    targets = {name.removesuffix(PREDICTED) for name in outputs if name.endswith(PREDICTED)}
    columns = set(table.frame) - outputs - targets
    return bool(targets) and columns == set(original.frame) - output_columns(original.frame.columns) - targets
