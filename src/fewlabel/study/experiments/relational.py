"""A comparison on databases, which also keeps what the relational forest ranks highest."""

import pandas as pd

from fewlabel.study.experiments.comparison import Comparison
from fewlabel.study.job import Job, Record
from fewlabel.study.method import Method
from fewlabel.study.trial import Trial

RANKINGS = ("relations", "attributes", "aggregates", "features")


class Relational(Comparison):
    """`ranked` names the method whose Genie3 rankings are kept, at the largest label count."""

    tasks = ("binary", "multiclass", "regression")

    ranked: str = "Rel-RF"
    views: tuple[str, ...] = ("relational", "wins", "summary")

    def record_trial(self, job: Job, method: Method, trial: Trial, record: Record) -> None:
        """The scores, and the rankings."""
        super().record_trial(job, method, trial, record)
        if method.name == self.ranked and trial.split.n_labeled == max(split.n_labeled for split in job.splits):
            for of in RANKINGS:
                ranking = trial.model.ranking(of)
                ranking = ranking[ranking > 0]
                rows = {"method": method.name, "repeat": trial.split.repeat, "of": of, "name": ranking.index}
                job.save_plot_data("rankings", pd.DataFrame({**rows, "importance": ranking.to_numpy()}))
