"""Hold out links of one type, and see how high each method ranks them among all unlinked pairs."""

from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from fewlabel.core.protocol.ranking import Ranking
from fewlabel.core.protocol.splits import Split
from fewlabel.study.experiment import Experiment
from fewlabel.study.job import Job
from fewlabel.study.method import Method
from fewlabel.study.variants import Scores, attempt_with_variants

_POINTS = 50  # Of a saved curve.


class LinkPrediction(Experiment):
    """Cross-validation over the known links; `repeats` is the number of folds that are run."""

    tasks = ("link_prediction",)

    folds: Annotated[int, Field(ge=2)] | None = 10
    # `mean_tpr` is the mean of TPR@k over k = 1 … max_k, or over all candidates if they are fewer.
    max_k: PositiveInt = 5000
    views: tuple[str, ...] = ("link_prediction",)

    def run(self, job: Job) -> None:
        """Fit and score."""
        for split in job.splits:
            for method in job.methods:
                self._try(job, split, method)

    def _try(self, job: Job, split: Split, method: Method) -> None:
        network, link = job.data.network, job.data.link
        pairs = network.links[link].pairs()
        # The method gets a network that never had the other links, so no path or similarity can hold them.
        seen = network.without_links(link, np.delete(pairs, split.labeled, axis=0))
        candidates = seen.links[link].candidates()
        is_true = np.zeros(candidates.shape, bool)
        is_true[tuple(pairs[split.test].T)] = True
        candidates[tuple(pairs[split.unlabeled].T)] = False

        def fit(model: Any) -> np.ndarray:
            return np.asarray(model.fit(seen, link).scores_)

        def score(variant: str, scores: np.ndarray) -> Scores:
            ranking = Ranking(is_true[candidates], scores[candidates])
            rates = ranking.true_positive_rates(self.max_k)
            k = np.unique(np.linspace(1, len(rates), _POINTS).round().astype(int))
            curve = {"method": method.name, "variant": variant, "repeat": split.repeat, "k": k, "tpr": rates[k - 1]}
            job.save_plot_data("tpr", pd.DataFrame(curve).round(5))
            return [("transductive", "mean_tpr", rates.mean()), ("transductive", "auroc", ranking.auroc())]

        attempt_with_variants(job, method, split.repeat, split.n_labeled, fit, score)
