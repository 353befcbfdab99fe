"""A comparison that also keeps what the automatic learners said of themselves, to set it against the truth."""

import pandas as pd

from fewlabel.study.evaluation.capabilities import Capability
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.model import FittedModel
from fewlabel.study.experiments.comparison import Comparison
from fewlabel.study.method import Method


class Automatic(Comparison):
    """Saves the verdict and the score estimate of each semi-supervised method that has them."""

    takes = ("metrics", "labels_per_class", "encoder")

    views: tuple[str, ...] = ("automatic", "summary")

    def observe(self, evaluation: Evaluation, method: Method, model: FittedModel) -> None:
        """Save the model's own findings."""
        if method.twin is None or (verdict := Capability.VERDICT.of(model.estimator)) is None:
            return
        estimate = model.estimator.estimate_
        said = {
            "method": method.name,
            "n_labeled": model.split.n_labeled,
            "repeat": model.split.repeat,
            "verdict": verdict.answer,
            "metric": estimate.metric,
            "estimate": estimate.value,
            "low": estimate.low,
            "high": estimate.high,
        }
        evaluation.save_plot_data("said", pd.DataFrame([said]))
