"""Labels from the votes of several sources."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fewlabel.core.errors import option
from fewlabel.data.tables.write import with_columns
from fewlabel.labeling.votes import VoteTable
from fewlabel.methods.weak.label_model import LabelModel
from fewlabel.report.formatting import counted


@dataclass(frozen=True)
class Combined:
    """The table of `labels`, of which `computed` names the new columns, and the table of the `sources`."""

    model: LabelModel
    labels: pd.DataFrame
    computed: list[str]
    sources: pd.DataFrame
    n_without_vote: int
    n_gold: int

    def explain(self) -> list[str]:
        """What a reader of the sources' accuracies should know."""
        said = []
        if self.model.blocks_:
            said.append("Sources of one block agree more than the classes explain, so together they count as one.")
        if self.model.cautious_:
            said.append("The sources overlap in ways that the model cannot explain, so these accuracies are rough.")
        if self.n_gold:
            said.append(f"{counted(self.n_gold, 'gold label')} stay as given, and correct the others' probabilities.")
        else:
            said.append(
                "Votes cannot show a mistake that the sources share, so the probabilities are rough. "
                f"Label about 50 items drawn at random, and name that column with {option('gold')}."
            )
        if self.n_without_vote:
            said.append(f"Left without a label: {counted(self.n_without_vote, 'item')} with no vote.")
        return said


def combine_votes(table: VoteTable) -> Combined:
    """Fit the label model. Wide votes keep their table, and long ones give a row an item."""
    votes, raw = table.votes, table.parser.raw
    model = LabelModel(table.classes).fit(votes, table.gold)
    has_gold = np.zeros(len(votes.items), bool) if table.gold is None else pd.notna(table.gold)
    has_label = votes.covered | has_gold
    is_taken = not table.is_long and "label" in raw.frame and "label_probability" not in raw.frame
    name = "combined_label" if is_taken else "label"
    added = {
        name: np.where(has_label, model.transduction_.astype(object), np.nan),
        f"{name}_probability": np.where(has_label, model.label_distributions_.max(axis=1).round(3), np.nan),
    }
    labels = pd.DataFrame({str(votes.items.name): votes.items, **added}) if table.is_long else with_columns(raw, added)
    sources = model.summary(votes, table.gold).drop(columns="classes").dropna(axis="columns", how="all")
    sources = sources.round(3).reset_index().rename(columns={"accuracy": "estimated_accuracy"})
    return Combined(model, labels, list(added), sources, int((~has_label).sum()), int(has_gold.sum()))
