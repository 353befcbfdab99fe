"""Labels from the votes of several sources, and the items to check them on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fewlabel.core.types.votes import Votes
from fewlabel.data.tables.labels.file import rows_to_label
from fewlabel.data.tables.labels.merge import RANDOM
from fewlabel.data.tables.schema import ASKED, ROW
from fewlabel.data.tables.write import with_columns
from fewlabel.labeling.origins import CLASSIFIER, GOLD, ORIGIN, PROBABILITY, SOURCE_SEPARATOR, SOURCES, VOTES
from fewlabel.labeling.unvoted import Classified, classify_unvoted
from fewlabel.labeling.votes import VoteTable
from fewlabel.methods.weak.label_model import LabelModel

# Enough gold labels to correct the probabilities, and to score a model within about ten points.
N_GOLD = 50


@dataclass(frozen=True)
class Combined:
    """What `combine` found: the table of `labels`, whose new columns are `computed`, and the table of the `sources`.

    `classified` is None if every item has a vote or a gold label. Of the `n_gold` gold labels, the model learnt from
    `n_fair`, which no query had picked.
    """

    model: LabelModel
    classified: Classified | None
    labels: pd.DataFrame
    computed: list[str]
    sources: pd.DataFrame
    n_unlabeled: int
    n_gold: int
    n_fair: int


def combine_votes(table: VoteTable, seed: int = 0) -> Combined:
    """Label each item by its gold label, or else by its votes, or else by its features."""
    votes = table.votes
    has_gold = pd.notna(table.gold)
    # A query picks the hard items, whose errors would make the model doubt all others.
    is_fair = has_gold & np.isin(table.asked_by, ["", RANDOM])
    fair_gold = np.where(is_fair, table.gold, np.nan) if is_fair.any() else None
    model = LabelModel(table.classes).fit(votes, fair_gold)

    probabilities = model.label_distributions_.copy()
    origins = np.full(len(has_gold), None)
    origins[votes.covered] = VOTES
    classified = None
    if not (votes.covered | has_gold).all():
        classified = classify_unvoted(table, model.predict_consensus(votes), seed)
        probabilities[classified.rows] = _allow_for_shared_errors(classified.probabilities, model, votes)
        origins[classified.rows] = CLASSIFIER
    origins[has_gold] = GOLD

    name = table.label_name
    cells = {
        name: np.where(has_gold, table.gold, model.classes_[probabilities.argmax(axis=1)].astype(object)),
        name + PROBABILITY: np.where(has_gold, 1, probabilities.max(axis=1).round(3)),
        name + ORIGIN: origins,
    }
    if not table.is_long:
        cells[name + SOURCES] = _source_cells(table, has_gold)
    has_label = pd.notna(origins)
    added = {column: np.where(has_label, values, np.nan) for column, values in cells.items()}
    if table.options.labels and (table.asked_by != "").any():
        added[ASKED] = table.asked_by

    # Long votes leave no record of their columns, so `fill` would take that of gold labels for a feature.
    left_out = [table.gold_column] if table.is_long else []
    return Combined(
        model,
        classified,
        labels=with_columns(table.items.raw, added, stale=left_out),
        computed=list(added),
        sources=_source_table(model, table, fair_gold),
        n_unlabeled=int(np.sum(~has_label)),
        n_gold=int(has_gold.sum()),
        n_fair=int(is_fair.sum()),
    )


def items_to_check(table: VoteTable, seed: int = 0) -> pd.DataFrame:
    """Build a labels file of `N_GOLD` random items without a gold label. Combined labels are hidden, to avoid bias."""
    candidates = np.flatnonzero(pd.isna(table.gold))
    rows = np.random.default_rng(seed).permutation(candidates)[:N_GOLD]
    to_check = rows_to_label(table.items, rows, RANDOM)
    if not table.gold_column:
        to_check.insert(to_check.columns.get_loc(ROW), table.answer_column, None)
    return to_check


def _allow_for_shared_errors(consensus: np.ndarray, model: LabelModel, votes: Votes) -> np.ndarray:
    """Average a classifier's probabilities as the model does its own. It is as sound as a typical item's votes."""
    if model.shared_errors_ is None:
        return consensus
    n_votes = np.median(model.n_independent_votes(votes)[votes.covered])
    return model.shared_errors_.average(consensus, np.full(len(consensus), n_votes))


def _source_table(model: LabelModel, table: VoteTable, gold: np.ndarray | None) -> pd.DataFrame:
    """The model's summary of the sources, without the columns that are empty or only repeat another."""
    sources = model.summary(table.votes, gold).drop(columns="classes").dropna(axis="columns", how="all")
    sources = sources.round(3)
    if "measured_accuracy" in sources and sources["measured_accuracy"].equals(sources["accuracy"]):
        sources = sources.drop(columns="accuracy")
    return sources.reset_index().rename(columns={"accuracy": "estimated_accuracy"})


def _source_cells(table: VoteTable, has_gold: np.ndarray) -> np.ndarray:
    """For each row of a wide table, the names of the columns that gave it a label, as one cell."""
    sources = table.votes.sources.to_numpy(str)
    cast = table.votes.cast.sorted_indices()

    cells = np.empty(len(has_gold), object)
    for row, voters in enumerate(np.split(cast.indices, cast.indptr[1:-1])):
        gold = [table.gold_column] if table.gold_column and has_gold[row] else []
        cells[row] = SOURCE_SEPARATOR.join([*gold, *sources[voters]])
    return cells
