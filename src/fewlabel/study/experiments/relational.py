"""The kind `relational`: a comparison on databases, which also keeps what the relational forest ranks highest."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit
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

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Yield a comparison's fits. Those that save rankings say so in their ids."""
        for fit in super().fits(evaluation):
            if self._is_ranked(evaluation, fit.id.method, fit.id.n_labeled):
                fit.id = replace(fit.id, detail="ranked")
            yield fit

    def observe(self, evaluation: Evaluation, method: Method, model: FittedModel) -> None:
        """Save the model's rankings, without the entries of no importance."""
        if not self._is_ranked(evaluation, method.name, model.split.n_labeled):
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

    def _is_ranked(self, evaluation: Evaluation, method_name: str, n_labeled: int) -> bool:
        return method_name == self.ranked and n_labeled == max(split.n_labeled for split in evaluation.splits)
