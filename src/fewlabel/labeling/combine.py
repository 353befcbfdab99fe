"""Labels from the votes of several sources."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fewlabel.data.tables.write import with_columns
from fewlabel.labeling.origins import (
    COMBINED_LABEL,
    GOLD,
    LABEL,
    ORIGIN,
    PROBABILITY,
    SOURCE_SEPARATOR,
    SOURCES,
    VOTES,
    earlier_combined,
)
from fewlabel.labeling.votes import VoteTable
from fewlabel.methods.weak.label_model import LabelModel


@dataclass(frozen=True)
class Combined:
    """What `combine` found: the table of `labels`, whose new columns are `computed`, and the table of the `sources`."""

    model: LabelModel
    labels: pd.DataFrame
    computed: list[str]
    sources: pd.DataFrame
    n_without_vote: int
    n_gold: int


def combine_votes(table: VoteTable) -> Combined:
    """Fit the label model. Wide votes keep their table, and long ones give a row an item."""
    votes = table.votes
    model = LabelModel(table.classes).fit(votes, table.gold)
    has_gold = np.zeros(len(votes.items), bool) if table.gold is None else pd.notna(table.gold)
    has_label = votes.covered | has_gold

    name = _label_name(table)
    cells = {
        name: model.transduction_.astype(object),
        name + PROBABILITY: model.label_distributions_.max(axis=1).round(3),
        name + ORIGIN: np.where(has_gold, GOLD, VOTES).astype(object),
    }
    if not table.is_long:
        cells[name + SOURCES] = _source_cells(table, has_gold)
    added = {column: np.where(has_label, values, np.nan) for column, values in cells.items()}

    if table.is_long:
        labels = pd.DataFrame({str(votes.items.name): votes.items, **added})
    else:
        labels = with_columns(table.parser.raw, added, stale=earlier_combined(table.parser.names))

    sources = model.summary(votes, table.gold).drop(columns="classes").dropna(axis="columns", how="all")
    sources = sources.round(3).reset_index().rename(columns={"accuracy": "estimated_accuracy"})
    return Combined(model, labels, list(added), sources, int((~has_label).sum()), int(has_gold.sum()))


def _label_name(table: VoteTable) -> str:
    """The name of the new column of labels. A `label` that `combine` wrote earlier is replaced, and a user's stays."""
    names = table.parser.names
    is_taken = not table.is_long and LABEL in names and LABEL not in earlier_combined(names)
    return COMBINED_LABEL if is_taken else LABEL


def _source_cells(table: VoteTable, has_gold: np.ndarray) -> np.ndarray:
    """For each row of a wide table, the names of the columns that gave it a label, as one cell."""
    sources = table.votes.sources.to_numpy(str)
    cast = table.votes.cast.sorted_indices()

    cells = np.empty(len(has_gold), object)
    for row, voters in enumerate(np.split(cast.indices, cast.indptr[1:-1])):
        gold = [table.gold_column] if has_gold[row] else []
        cells[row] = SOURCE_SEPARATOR.join([*gold, *sources[voters]])
    return cells
