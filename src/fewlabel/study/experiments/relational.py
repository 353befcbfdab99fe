"""The kind `relational`: a comparison on databases, which also keeps what the relational forest ranks highest."""

import pandas as pd

from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.model import FittedModel
from fewlabel.study.experiments.comparison import Comparison
from fewlabel.study.method import Method

# What a relational forest can rank by importance.
RANKINGS = ("relations", "attributes", "aggregates", "features")


class Relational(Comparison):
    """Comparison that also saves the Genie3 rankings of the method named `ranked`, at the largest label count."""

    tasks = ("binary", "multiclass", "regression")
    optional_keys = ("metrics", "labels_per_class", "encoder")

    ranked: str = "Rel-RF"
    views: tuple[str, ...] = ("relational", "wins", "summary")

    def observe(self, evaluation: Evaluation, method: Method, model: FittedModel) -> None:
        """Save the model's rankings, without the entries of no importance."""
        most_labels = max(split.n_labeled for split in evaluation.splits)
        if method.name != self.ranked or model.split.n_labeled != most_labels:
            return

        for ranked_items in RANKINGS:
            importances = model.estimator.ranking(ranked_items)
            importances = importances[importances > 0]
            columns = {
                "method": method.name,
                "repeat": model.split.repeat,
                "of": ranked_items,
                "name": importances.index,
                "importance": importances.to_numpy(),
            }
            evaluation.save_plot_data("rankings", pd.DataFrame(columns))
