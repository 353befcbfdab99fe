"""A comparison that also keeps what the automatic learners said of themselves, to set it against the truth."""

import pandas as pd

from fewlabel.study.experiments.comparison import Comparison
from fewlabel.study.job import Job, Record
from fewlabel.study.method import Method
from fewlabel.study.trial import Trial


class Automatic(Comparison):
    """Saves the verdict and the score estimate of each semi-supervised method that has them."""

    views: tuple[str, ...] = ("automatic", "summary")

    def record_trial(self, job: Job, method: Method, trial: Trial, record: Record) -> None:
        """Record the scores, and save the model's own findings."""
        super().record_trial(job, method, trial, record)
        if method.twin is None or not hasattr(trial.model, "verdict_"):
            return
        verdict, estimate = trial.model.verdict_, trial.model.estimate_
        said = {
            "method": method.name,
            "n_labeled": trial.split.n_labeled,
            "repeat": trial.split.repeat,
            "verdict": verdict.answer,
            "metric": estimate.metric,
            "estimate": estimate.value,
            "low": estimate.low,
            "high": estimate.high,
        }
        job.save_plot_data("said", pd.DataFrame([said]))
