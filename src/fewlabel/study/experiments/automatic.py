"""The kind `automatic`: a comparison that keeps the automatic learners' own claims, to set them against the truth."""

import pandas as pd

from fewlabel.study.evaluation.capabilities import Capability
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.model import FittedModel
from fewlabel.study.experiments.comparison import Comparison
from fewlabel.study.method import Method


class Automatic(Comparison):
    """Comparison that also saves the verdict and the estimated score of each semi-supervised method that has them."""

    optional_keys = ("metrics", "labels_per_class", "encoder")

    views: tuple[str, ...] = ("automatic", "summary")

    def observe(self, evaluation: Evaluation, method: Method, model: FittedModel) -> None:
        """Save whether the model says that unlabelled rows help, and the score that it expects."""
        if method.twin is None:
            return
        verdict = Capability.VERDICT.of(model.estimator)
        if verdict is None:
            return

        estimate = model.estimator.estimate_
        claims = {
            "method": method.name,
            "n_labeled": model.split.n_labeled,
            "repeat": model.split.repeat,
            "verdict": verdict.answer,
            "metric": estimate.metric,
            "estimate": estimate.value,
            "low": estimate.low,
            "high": estimate.high,
        }
        evaluation.save_plot_data("said", pd.DataFrame([claims]))
