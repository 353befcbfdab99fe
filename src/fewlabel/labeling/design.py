"""What a user's table says of how its rows came about, as the automatic learners take it."""

import numpy as np
import pandas as pd

from fewlabel.automatic.design import check_design
from fewlabel.automatic.grouping import blocks
from fewlabel.core.typing import ArrayLike
from fewlabel.data.files import error_context
from fewlabel.data.tables.labels.merge import drawn_at_random
from fewlabel.data.tables.options import select
from fewlabel.data.tables.parser import TableParser
from fewlabel.labeling.table import LabelingTable


def design_of(table: LabelingTable) -> dict[str, ArrayLike]:
    """The keywords of `fit` that describe the rows: groups, links, how they were drawn, time and place.

    Time and place make the folds blocks that mimic the rows to predict. They are left out if the rows of a new table
    lie among the labelled ones.
    """
    design = {"groups": table.groups(table.parser), "graph": table.graph, "at_random": drawn_at_random(table.parser)}
    with error_context(table.path.name):
        positions = _positions(table, table.parser)
    if table.new is None or not positions:
        return design | positions

    is_labeled = table.known.any(axis=1).to_numpy()
    labeled = {axis: frame[is_labeled] for axis, frame in positions.items()}
    if _has_positions(table, table.new) and not _lie_apart(labeled, _positions(table, table.new)):
        return design
    # Without an unlabelled row to mimic, blocks are as large as can be.
    return design | {axis: frame.reindex(positions[axis].index) for axis, frame in labeled.items()}


def _axes(table: LabelingTable) -> dict[str, list[str]]:
    """The columns of time and of place, by their keyword of `fit`."""
    axes = {"time": [table.time] if table.time else [], "coordinates": table.options.coordinates}
    return {axis: names for axis, names in axes.items() if names}


def _has_positions(table: LabelingTable, parser: TableParser) -> bool:
    wanted = {name.casefold() for names in _axes(table).values() for name in names}
    return wanted <= set(map(str.casefold, parser.names))


def _positions(table: LabelingTable, parser: TableParser) -> dict[str, pd.DataFrame]:
    """Each row's time and place, as numbers."""
    positions = {}
    for axis, names in _axes(table).items():
        columns = parser.typed(select(names, parser.names), as_numbers=True)
        positions[axis] = pd.DataFrame(dict(enumerate(columns.values())))
    return positions


def _lie_apart(labeled: dict[str, pd.DataFrame], new: dict[str, pd.DataFrame]) -> bool:
    """Whether the new rows lie so far from the labelled ones, in time or place, that folds must be blocks."""
    both = {axis: pd.concat([labeled[axis], new[axis]]) for axis in labeled}
    axis = next(iter(both))
    is_labeled = np.arange(len(both[axis])) < len(labeled[axis])

    together = check_design(None, len(is_labeled), None, both.get("time"), both.get("coordinates"), None, None)
    assert together.positions is not None
    return blocks(together.positions, is_labeled, together.groups) is not None
