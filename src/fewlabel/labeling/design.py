"""What a user's table says of how its rows came about, as the automatic learners take it."""

from typing import Any

import numpy as np
import pandas as pd

from fewlabel.automatic.design import check_design
from fewlabel.automatic.grouping import blocks
from fewlabel.data.files import error_context
from fewlabel.data.tables.labels.merge import drawn_at_random
from fewlabel.data.tables.options import select
from fewlabel.data.tables.parser import TableParser
from fewlabel.labeling.table import LabelingTable


def design_of(table: LabelingTable) -> dict[str, Any]:
    """The keywords of `fit`. Folds are blocked to mimic the rows that are written, which may be new ones."""
    design = {"groups": table.groups(table.parser), "graph": table.graph, "at_random": drawn_at_random(table.parser)}
    wanted = {"time": [table.time] if table.time else [], "coordinates": table.options.coordinates}
    with error_context(table.path.name):
        own = {axis: _positions(table.parser, names) for axis, names in wanted.items() if names}
    if table.new is None or not own:
        return design | own
    labeled = table.known.any(axis=1).to_numpy()
    if {name.casefold() for names in wanted.values() for name in names} <= set(map(str.casefold, table.new.names)):
        both = {axis: pd.concat([old[labeled], _positions(table.new, wanted[axis])]) for axis, old in own.items()}
        n_rows = labeled.sum() + len(table.new.raw.frame)
        together = check_design(None, n_rows, None, both.get("time"), both.get("coordinates"), None, None)
        assert together.positions is not None
        if blocks(together.positions, np.arange(n_rows) < labeled.sum(), together.groups) is None:
            return design
    # Without an unlabelled row to mimic, blocks are as large as can be.
    return design | {axis: old[labeled].reindex(old.index) for axis, old in own.items()}


def _positions(parser: TableParser, names: list[str]) -> pd.DataFrame:
    columns = parser.typed(select(names, parser.names), as_numbers=True)
    return pd.DataFrame(dict(enumerate(columns.values())))
