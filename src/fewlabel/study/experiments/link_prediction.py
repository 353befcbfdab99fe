"""The kind `link_prediction`: hold out links of one type, and see how high they rank among the unlinked pairs."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from fewlabel.core.errors import NotApplicable
from fewlabel.core.protocol.metrics import true_positive_rates
from fewlabel.core.protocol.splits import Split
from fewlabel.core.task import Task
from fewlabel.core.types.network import Links
from fewlabel.study.evaluation.capabilities import with_variants
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit, FitId
from fewlabel.study.evaluation.metrics import Metric
from fewlabel.study.evaluation.predictions import Predictions, ranking_predictions
from fewlabel.study.experiment import Experiment
from fewlabel.study.method import Method

# How many points of each curve of TPR@k are saved for the figure.
_CURVE_POINTS = 50
# Degrees d match if they have the same ⌊3 log₂(1 + d)⌋, so they differ by about a quarter at most.
_BINS_PER_DOUBLING = 3


class LinkPrediction(Experiment):
    """Cross-validation over the known links; `repeats` is the number of folds that are run."""

    tasks = ("link_prediction",)
    derives_twins = False

    folds: Annotated[int, Field(ge=2)] | None = 10
    # `mean_tpr` is the mean of TPR@k over k = 1 … max_k, or over all candidates if they are fewer.
    max_k: PositiveInt = 5000
    # Which pairs are ranked: those whose ends both have a training link, or all. A node without one is often in the
    # data only because of a held-out link, so with `all` its mere presence gives that link away.
    pairs: Literal["linked_ends", "all"] = "linked_ends"
    # Whether the other forms that one fit gives, such as each level of LP-HCLUS, are scored too.
    score_variants: bool = True
    views: tuple[str, ...] = ("link_prediction",)

    def metrics_for(self, task: Task) -> list[Metric]:
        """List mean TPR@k, AUROC and degree-matched AUROC, whatever the task."""
        mean_tpr = Metric(name="mean_tpr", params={"max_k": self.max_k})
        return [mean_tpr, Metric(name="auroc"), Metric(name="matched_auroc")]

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Yield a fit of each method on each fold."""
        for split in evaluation.splits:
            for method in evaluation.methods:
                yield Fit(FitId.of(method, split), partial(self._fit, evaluation, method, split))

    def _fit(self, evaluation: Evaluation, method: Method, split: Split) -> Iterator[Predictions]:
        """Fit a method to the fold's labelled links, and rank the other pairs once for each of its variants.

        It also saves each variant's curve of TPR@k, the share of the held-out links among the k best pairs.
        """
        network = evaluation.data.network
        link = evaluation.data.link
        pairs = network.links[link].pairs()
        # The method gets a network that never had the other links, so no path or similarity can hold them.
        training_network = network.without_links(link, np.delete(pairs, split.labeled, axis=0))

        # A true link that is neither labelled nor tested would count as a false one, so it is not a candidate.
        is_candidate = training_network.links[link].candidates()
        is_candidate[tuple(pairs[split.unlabeled].T)] = False
        source_bins, target_bins = _degree_bins(training_network.links[link])
        if self.pairs == "linked_ends":
            is_candidate &= np.outer(source_bins > 0, target_bins > 0)

        is_true = np.zeros(is_candidate.shape, bool)
        is_true[tuple(pairs[split.test].T)] = True
        if not is_true[is_candidate].any():
            raise NotApplicable("no held-out link has a training link at both ends; `pairs: all` ranks the others too")
        strata = _strata(training_network.links[link], is_candidate)

        model = evaluation.build(method, split.repeat)
        model.fit(training_network, link)
        forms = with_variants(model, model.scores_) if self.score_variants else [("", model.scores_)]
        for variant, outputs in forms:
            predictions = ranking_predictions("transductive", is_true, outputs, is_candidate, variant)
            rates = true_positive_rates(is_true[is_candidate], np.asarray(outputs)[is_candidate], self.max_k)
            k = np.unique(np.linspace(1, len(rates), _CURVE_POINTS).round().astype(int))
            curve = {"method": method.name, "variant": variant, "repeat": split.repeat, "k": k, "tpr": rates[k - 1]}
            evaluation.save_plot_data("tpr", pd.DataFrame(curve).round(5))
            yield replace(predictions, strata=strata)


def _degree_bins(links: Links) -> tuple[np.ndarray, np.ndarray]:
    """Return the bin of each source's degree, and of each target's. Bin 0 holds the nodes without a link."""
    matrix = links.undirected().astype(float)
    source_bins = _BINS_PER_DOUBLING * np.log2(1 + matrix.sum(axis=1))
    target_bins = _BINS_PER_DOUBLING * np.log2(1 + matrix.sum(axis=0))
    return source_bins.astype(np.int16), target_bins.astype(np.int16)


def _strata(links: Links, is_candidate: np.ndarray) -> np.ndarray:
    """Number the candidates, so that those with the same degree bins at both ends get the same number."""
    source_bins, target_bins = _degree_bins(links)
    sources, targets = is_candidate.nonzero()
    first = source_bins[sources]
    second = target_bins[targets]
    if links.source == links.target:
        first, second = np.sort([first, second], axis=0)
    return first * (target_bins.max() + 1) + second
