"""Active learning: each strategy's learning curve, beside that of random queries."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import Any, Literal

import numpy as np
from pydantic import Field, PositiveInt
from sklearn.frozen import FrozenEstimator

from fewlabel.core.errors import NotApplicable
from fewlabel.core.learning.inputs import take_rows
from fewlabel.core.protocol.scores import OK
from fewlabel.core.task import TABLE_TASKS
from fewlabel.methods.active.query import Strategy, query
from fewlabel.methods.active.stream import StreamSampler
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit, FitId
from fewlabel.study.evaluation.model import FittedModel
from fewlabel.study.evaluation.predictions import Predictions
from fewlabel.study.experiment import Experiment
from fewlabel.study.method import Method


class Queries(Experiment):
    """From the same `n_labeled` random labels, each strategy asks for `batch` more in each of `rounds` rounds.

    The methods are the learners, and the strategies their variants. Scores are on the test rows: the rows left
    unlabelled differ between strategies. `stream` sees the pool once, in random order, with the same budget.
    """

    tasks = TABLE_TASKS
    takes = ("metrics", "encoder")

    n_labeled: tuple[PositiveInt] = (20,)
    test_fraction: float = Field(0.3, gt=0, lt=1)
    batch: PositiveInt = 20
    rounds: PositiveInt = 9
    strategies: tuple[Strategy | Literal["stream"], ...] = ("margin",)
    views: tuple[str, ...] = ("queries",)

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """The points of each method's curves."""
        for split, method in product(evaluation.splits, evaluation.methods):
            start = cache(partial(FittedModel, evaluation, method, split))  # All strategies share the first fit.
            for strategy in dict.fromkeys(["random", *self.strategies]):
                baseline = method.twin if strategy == "random" else method.name
                first = FitId.of(method, split, twin=f"{baseline} (random)" if baseline else "", variant=strategy)
                run = partial(self._next_point, evaluation, self.models(evaluation, method, strategy, start))
                for round_ in range(self.rounds + 1):
                    yield (fit := Fit(replace(first, n_labeled=split.n_labeled + round_ * self.batch), run))
                    if fit.status != OK:
                        break

    def models(
        self, evaluation: Evaluation, method: Method, strategy: Any, start: Callable[[], FittedModel]
    ) -> Iterator[FittedModel]:
        """The model at the start, and after each round."""
        model = start()
        split = model.split
        # Only a row whose label exists can be asked about.
        pool = np.random.default_rng(evaluation.seed(split.repeat, "pool")).permutation(split.unlabeled)
        pool = pool[evaluation.data.known[pool]]
        if len(pool) <= self.rounds * self.batch:
            raise NotApplicable(f"its {len(pool)} unlabelled rows are too few for {self.rounds} rounds of {self.batch}")
        yield model
        streamed = self._stream(evaluation, method, model, pool) if strategy == "stream" else None
        for round_ in range(self.rounds):
            if streamed is None:
                picks = self._pick(evaluation, model, pool[~np.isin(pool, split.labeled)], strategy)
            else:
                picks = streamed[round_ * self.batch : (round_ + 1) * self.batch]
            split = replace(
                split, labeled=np.union1d(split.labeled, picks), unlabeled=np.setdiff1d(split.unlabeled, picks)
            )
            yield (model := FittedModel(evaluation, method, split))

    def _next_point(self, evaluation: Evaluation, models: Iterator[FittedModel]) -> list[Predictions]:
        return next(models).predict(["inductive"], complete=self.needs_complete_predictions(evaluation.task))

    def _pick(self, evaluation: Evaluation, model: FittedModel, pool: np.ndarray, strategy: Strategy) -> np.ndarray:
        split = model.split
        rows, seed = np.concatenate([split.labeled, pool]), evaluation.seed(split.repeat, len(split.labeled))
        X, y = model.features(rows), model.labels.visible(rows)
        return rows[
            query(X, y, self.batch, strategy, seed, estimator=FrozenEstimator(model.estimator), unlabeled=np.nan)
        ]

    def _stream(self, evaluation: Evaluation, method: Method, model: FittedModel, pool: np.ndarray) -> np.ndarray:
        """The rows that it asks about, in order. It learns their labels as often as the others do."""
        repeat, total = model.split.repeat, self.rounds * self.batch
        # Some credit is always unspent, so it earns a little more than it may use.
        budget = min(1, (total + self.batch) / len(pool))
        estimator = evaluation.build(method, repeat)
        sampler = StreamSampler(estimator, budget, max_labels=total, random_state=evaluation.seed(repeat))
        asked = [model.split.labeled]
        for rows in np.array_split(pool, self.rounds + 1):
            if len(asked[-1]):
                sampler.teach_each(model.features(asked[-1]), take_rows(evaluation.data.y, asked[-1]))
            asked.append(rows[sampler.ask_each(model.features(rows))])
        return np.concatenate(asked[1:])
