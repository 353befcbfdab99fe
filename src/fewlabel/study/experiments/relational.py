"""A comparison on databases, which also keeps what the relational forest ranks highest."""

import pandas as pd

from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.model import FittedModel
from fewlabel.study.experiments.comparison import Comparison
from fewlabel.study.method import Method

RANKINGS = ("relations", "attributes", "aggregates", "features")


class Relational(Comparison):
    """`ranked` names the method whose Genie3 rankings are kept, at the largest label count."""

    tasks = ("binary", "multiclass", "regression")
    takes = ("metrics", "labels_per_class", "encoder")

    ranked: str = "Rel-RF"
    views: tuple[str, ...] = ("relational", "wins", "summary")

    def observe(self, evaluation: Evaluation, method: Method, model: FittedModel) -> None:
        """Save the rankings."""
        if method.name == self.ranked and model.split.n_labeled == max(split.n_labeled for split in evaluation.splits):
            for of in RANKINGS:
                ranking = model.estimator.ranking(of)
                ranking = ranking[ranking > 0]
                rows = {"method": method.name, "repeat": model.split.repeat, "of": of, "name": ranking.index}
                evaluation.save_plot_data("rankings", pd.DataFrame({**rows, "importance": ranking.to_numpy()}))
