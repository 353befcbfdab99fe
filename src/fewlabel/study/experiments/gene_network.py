"""Reconstruct a gene network from expression, with none of its links known and with some."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Annotated

import pandas as pd
from pydantic import Field

from fewlabel.study.evaluation.capabilities import with_variants
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit, FitId
from fewlabel.study.evaluation.predictions import Predictions, ranked
from fewlabel.study.experiment import Experiment
from fewlabel.study.method import Method


class GeneNetworkReconstruction(Experiment):
    """All methods combine one pool of base scores. Known links are left out of the scoring."""

    tasks = ("gene_network",)
    uses_splits = False
    own_metrics = ("auroc", "auprc")

    # The shares of the true links that a method is told. The smaller sets lie within the larger.
    known_fractions: tuple[Annotated[float, Field(ge=0, lt=1)], ...] = Field((0, 0.3), min_length=1)
    views: tuple[str, ...] = ("gene_network",)

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Each method with each share of the links."""
        from fewlabel.methods.networks.genes.pool import base_scores

        data, pools = evaluation.data, []

        def score_pairs() -> list[Predictions]:
            pools.append(base_scores(data.expression, series=data.series))
            return []  # So it leaves a row only if it is skipped or fails.

        yield Fit(FitId("Base methods"), score_pairs)
        for pool, repeat in product(pools, range(self.repeats)):
            shuffled = data.links.sample(frac=1, random_state=evaluation.seed(repeat, "known"))
            for fraction, method in product(dict.fromkeys(self.known_fractions), evaluation.methods):
                known = shuffled[: int(fraction * len(shuffled))]
                setting = f"{100 * fraction:g}% known" if fraction else "unsupervised"
                fit = partial(_fit, evaluation, method, repeat, pool, known, setting)
                yield Fit(FitId(method.name, n_labeled=len(known), repeat=repeat), fit)


def _fit(
    evaluation: Evaluation, method: Method, repeat: int, pool: pd.DataFrame, known: pd.DataFrame, setting: str
) -> list[Predictions]:
    is_true, is_known = (pool.index.isin(pd.MultiIndex.from_frame(links)) for links in (evaluation.data.links, known))
    model = evaluation.build(method, repeat).fit_scores(pool, known)
    return [ranked(setting, is_true, scores, ~is_known, name) for name, scores in with_variants(model, model.scores_)]
