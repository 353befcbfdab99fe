"""The kind `queries`: the learning curve of each strategy of active learning, beside that of random queries."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import Literal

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
    """Experiment in which query strategies choose the rows to label, round by round.

    From the same `n_labeled` random labels, each strategy asks for `batch` more in each of `rounds` rounds.
    The methods are the learners, and the strategies their variants. Scores are on the test rows: the rows left
    unlabelled differ between strategies. `stream` sees the pool once, in random order, with the same budget.
    """

    tasks = TABLE_TASKS
    optional_keys = ("metrics", "encoder")
    case_keys = (*Experiment.case_keys, "strategies")

    n_labeled: tuple[PositiveInt] = (20,)
    test_fraction: float = Field(0.3, gt=0, lt=1)
    batch: PositiveInt = 20
    rounds: PositiveInt = 9
    strategies: tuple[Strategy | Literal["stream"], ...] = ("margin",)
    views: tuple[str, ...] = ("queries",)

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Yield a fit for each point of each learning curve."""
        for split, method in product(evaluation.splits, evaluation.methods):
            first_model = cache(partial(FittedModel, evaluation, method, split))  # All strategies share it.
            strategies: list[Strategy | Literal["stream"]] = ["random", *self.strategies]
            for strategy in dict.fromkeys(strategies):
                # A strategy is compared with random queries, and those with the random queries of the twin.
                baseline = method.twin if strategy == "random" else method.name
                twin_label = f"{baseline} (random)" if baseline else ""
                curve_id = FitId.of(method, split, twin=twin_label, variant=strategy)
                models = self.models(evaluation, method, strategy, first_model)

                fit = None
                for n_rounds in range(self.rounds + 1):
                    point_id = replace(curve_id, n_labeled=split.n_labeled + n_rounds * self.batch)
                    fit = Fit(point_id, partial(self._predict_with_next, evaluation, models), after=fit)
                    yield fit
                    if fit.status != OK:  # It has been run or found by now.
                        break

    def models(
        self,
        evaluation: Evaluation,
        method: Method,
        strategy: Strategy | Literal["stream"],
        first_model: Callable[[], FittedModel],
    ) -> Iterator[FittedModel]:
        """Yield the model at the start, and the one that is refitted after each round of queries."""
        model = first_model()
        split = model.split

        # Only a row whose label exists can be asked about.
        pool = np.random.default_rng(evaluation.seed(split.repeat, "pool")).permutation(split.unlabeled)
        pool = pool[evaluation.data.known[pool]]
        if len(pool) <= self.rounds * self.batch:
            raise NotApplicable(f"its {len(pool)} unlabelled rows are too few for {self.rounds} rounds of {self.batch}")
        yield model

        if strategy == "stream":
            streamed = self._query_stream(evaluation, method, model, pool)
        for start in range(0, self.rounds * self.batch, self.batch):
            if strategy == "stream":
                asked = streamed[start : start + self.batch]
            else:
                remaining = pool[~np.isin(pool, split.labeled)]
                asked = self._query_pool(evaluation, model, remaining, strategy)

            labeled = np.union1d(split.labeled, asked)
            unlabeled = np.setdiff1d(split.unlabeled, asked)
            split = replace(split, labeled=labeled, unlabeled=unlabeled)
            model = FittedModel(evaluation, method, split)
            yield model

    def _predict_with_next(self, evaluation: Evaluation, models: Iterator[FittedModel]) -> list[Predictions]:
        """Run one more round, and predict the test rows with its model."""
        return next(models).predict(["inductive"], complete=self.needs_complete_predictions(evaluation.task))

    def _query_pool(
        self, evaluation: Evaluation, model: FittedModel, pool: np.ndarray, strategy: Strategy
    ) -> np.ndarray:
        """Choose the next batch of rows from the pool, by a strategy that consults the fitted model."""
        split = model.split
        rows = np.concatenate([split.labeled, pool])
        X = model.features(rows)
        y = model.labels.visible(rows)
        seed = evaluation.seed(split.repeat, len(split.labeled))
        positions = query(
            X, y, self.batch, strategy, seed, estimator=FrozenEstimator(model.estimator), unlabeled=np.nan
        )
        return rows[positions]

    def _query_stream(self, evaluation: Evaluation, method: Method, model: FittedModel, pool: np.ndarray) -> np.ndarray:
        """Pass the pool to a `StreamSampler`, and return the rows that it asks about, in order.

        The pool comes in parts, so that the sampler learns its labels as often as the other strategies do.
        """
        repeat = model.split.repeat
        max_labels = self.rounds * self.batch
        # Some credit is always unspent, so the sampler earns a little more than it may use.
        budget = min(1, (max_labels + self.batch) / len(pool))
        estimator = evaluation.build(method, repeat)
        sampler = StreamSampler(estimator, budget, max_labels=max_labels, random_state=evaluation.seed(repeat))

        batches = []
        newly_labeled = model.split.labeled
        for rows in np.array_split(pool, self.rounds + 1):
            if len(newly_labeled):
                sampler.teach_each(model.features(newly_labeled), take_rows(evaluation.data.y, newly_labeled))
            newly_labeled = rows[sampler.ask_each(model.features(rows))]
            batches.append(newly_labeled)
        return np.concatenate(batches)
