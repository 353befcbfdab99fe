"""Reconstruct a gene network from expression, with none of its links known and with some."""

from functools import partial
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import Field

from fewlabel.core.protocol.metrics import average_precision
from fewlabel.core.protocol.ranking import Ranking
from fewlabel.study.experiment import Experiment
from fewlabel.study.job import Job
from fewlabel.study.variants import Scores, attempt_with_variants


class GeneNetworkReconstruction(Experiment):
    """All methods combine one pool of base scores. Known links are left out of the scoring."""

    tasks = ("gene_network",)
    uses_splits = False

    # The shares of the true links that a method is told. The smaller sets lie within the larger.
    known_fractions: tuple[Annotated[float, Field(ge=0, lt=1)], ...] = Field((0, 0.3), min_length=1)
    views: tuple[str, ...] = ("gene_network",)

    def run(self, job: Job) -> None:
        """Fit and score."""
        from fewlabel.methods.networks.genes.pool import base_scores

        pool, links = None, job.data.links
        with job.attempt("Base methods"):  # It leaves a row only if it is skipped or fails.
            pool = base_scores(job.data.expression, series=job.data.series)
        if pool is None:
            return
        is_true = pool.index.isin(pd.MultiIndex.from_frame(links))
        for repeat in range(self.repeats):
            shuffled = links.sample(frac=1, random_state=job.seed(repeat, "known"))
            for fraction in dict.fromkeys(self.known_fractions):
                known = shuffled[: int(fraction * len(links))]
                is_open = ~pool.index.isin(pd.MultiIndex.from_frame(known))
                setting = f"{100 * fraction:g}% known" if fraction else "unsupervised"
                fit, score = partial(_fit, pool, known), partial(_score, setting, is_true, is_open)
                for method in job.methods:
                    attempt_with_variants(job, method, repeat, len(known), fit, score)


def _fit(pool: pd.DataFrame, known: pd.DataFrame, model: Any) -> np.ndarray:
    return np.asarray(model.fit_scores(pool, known).scores_)


def _score(setting: str, is_true: np.ndarray, is_open: np.ndarray, variant: str, scores: np.ndarray) -> Scores:
    yield setting, "auroc", Ranking(is_true[is_open], scores[is_open]).auroc()
    yield setting, "auprc", average_precision(is_true[is_open], scores[is_open])
