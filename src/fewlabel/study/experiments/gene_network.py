"""The kind `gene_network`: reconstruct a gene network from expression, with none of its links known and with some."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import product
from typing import Annotated

import pandas as pd
from pydantic import Field

from fewlabel.core.protocol.scores import OK
from fewlabel.study.evaluation.capabilities import with_variants
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit, FitId
from fewlabel.study.evaluation.predictions import Predictions, ranking_predictions
from fewlabel.study.experiment import Experiment
from fewlabel.study.method import Method


class GeneNetworkReconstruction(Experiment):
    """Experiment in which each method ranks the pairs of genes, by combining the outputs of the same base methods.

    The links that a method is told are left out of its scores.
    """

    tasks = ("gene_network",)
    uses_splits = False
    derives_twins = False
    required_metrics = ("auroc", "auprc")
    case_keys = (*Experiment.case_keys, "known_fractions")

    # The shares of the true links that a method is told. The smaller sets lie within the larger.
    known_fractions: tuple[Annotated[float, Field(ge=0, lt=1)], ...] = Field((0, 0.3), min_length=1)
    views: tuple[str, ...] = ("gene_network",)

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Yield a fit of the base methods, and then one of each method with each share of the links."""
        from fewlabel.methods.networks.genes.pool import base_scores

        data = evaluation.data
        get_base_outputs = cache(partial(base_scores, data.expression, series=data.series))

        def run_base_methods() -> list[Predictions]:
            get_base_outputs()
            return []  # So it leaves a score only if it is skipped or fails.

        base_fit = Fit(FitId("Base methods", methods=()), run_base_methods)
        yield base_fit
        if base_fit.status != OK:  # It has been run or found by now.
            return

        for repeat in range(self.repeats):
            shuffled_links = data.links.sample(frac=1, random_state=evaluation.seed(repeat, "known"))
            for fraction, method in product(dict.fromkeys(self.known_fractions), evaluation.methods):
                known_links = shuffled_links[: int(fraction * len(shuffled_links))]
                setting = f"{100 * fraction:g}% known" if fraction else "unsupervised"
                run = partial(_fit, evaluation, method, repeat, get_base_outputs, known_links, setting)
                fit_id = FitId(
                    method.name, n_labeled=len(known_links), repeat=repeat, methods=(method,), detail=setting
                )
                yield Fit(fit_id, run, after=base_fit)


def _fit(
    evaluation: Evaluation,
    method: Method,
    repeat: int,
    get_base_outputs: Callable[[], pd.DataFrame],
    known_links: pd.DataFrame,
    setting: str,
) -> list[Predictions]:
    """Fit a method to the base methods' outputs, and rank the pairs that are not known links."""
    base_outputs = get_base_outputs()
    pairs = base_outputs.index
    is_true = pairs.isin(pd.MultiIndex.from_frame(evaluation.data.links))
    is_known = pairs.isin(pd.MultiIndex.from_frame(known_links))

    model = evaluation.build(method, repeat).fit_scores(base_outputs, known_links)
    return [
        ranking_predictions(setting, is_true, outputs, ~is_known, variant)
        for variant, outputs in with_variants(model, model.scores_)
    ]
