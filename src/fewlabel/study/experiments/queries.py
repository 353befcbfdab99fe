"""The kind `queries`: the learning curve of each strategy of active learning, beside that of random queries."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cache, cached_property, partial
from itertools import product
from typing import Annotated, Literal, cast

import numpy as np
from pydantic import BeforeValidator, Field, PositiveInt

from fewlabel.core.errors import InputError, NotApplicable, nearest
from fewlabel.core.learning.inputs import take_rows
from fewlabel.core.protocol.scores import OK
from fewlabel.core.protocol.splits import Split
from fewlabel.core.sources import is_import_path
from fewlabel.core.task import TABLE_TASKS
from fewlabel.methods.active.query import STRATEGIES, Strategy, checked_picks, query_strategy
from fewlabel.methods.active.stream import StreamSampler
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit, FitId
from fewlabel.study.evaluation.model import FittedModel
from fewlabel.study.evaluation.predictions import Predictions
from fewlabel.study.evaluation.seeding import seed_global_generators
from fewlabel.study.experiment import Experiment
from fewlabel.study.method import Method, load_class


def _check_strategy(name: object) -> object:
    """Refuse a name that is neither a built-in strategy nor an import path."""
    builtin_names = (*STRATEGIES, "stream")
    if isinstance(name, str) and not is_import_path(name) and name not in builtin_names:
        raise InputError(nearest("strategy", name, builtin_names))
    return name


# A built-in strategy, or the import path of a function `(X, y, n, model, random_state)`.
_SchemaOfStrategy = Strategy | Literal["stream"] | Annotated[str, Field(pattern=r"\.")]
StrategyName = Annotated[str, BeforeValidator(_check_strategy, json_schema_input_type=_SchemaOfStrategy)]


class Queries(Experiment):
    """Experiment in which query strategies choose the rows to label, round by round.

    From the same `n_labeled` random labels, each strategy asks for `batch` more in each of `rounds` rounds.
    The methods are the learners, and the strategies their variants. Scores are on the test rows: the rows left
    unlabelled differ between strategies. `stream` sees the pool once, in random order, with the same budget.
    """

    tasks = TABLE_TASKS
    optional_keys = ("metrics", "encoder")
    case_keys = (*Experiment.case_keys, "strategies", "rounds")

    n_labeled: tuple[PositiveInt] = (20,)
    test_fraction: float = Field(0.3, gt=0, lt=1)
    batch: PositiveInt = 20
    rounds: PositiveInt = 9
    strategies: tuple[StrategyName, ...] = ("margin",)
    views: tuple[str, ...] = ("queries",)

    def import_paths(self) -> list[str]:
        """List the strategies that are a user's functions."""
        return list(filter(is_import_path, self.strategies))

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Yield a fit for each point of each learning curve."""
        for split, method in product(evaluation.splits, evaluation.methods):
            first_model = cache(partial(FittedModel, evaluation, method, split))  # All strategies share it.
            for strategy in dict.fromkeys(["random", *self.strategies]):
                # A strategy is compared with random queries, and those with the random queries of the twin.
                baseline = method.twin if strategy == "random" else method.name
                twin_label = f"{baseline} (random)" if baseline else ""
                code = (strategy,) if is_import_path(strategy) else ()
                curve_id = FitId.of(method, split, twin=twin_label, variant=strategy, code=code)
                curve = QueryRun(self, evaluation, method, strategy, split, first_model)
                yield from self._fits_of_curve(curve, curve_id)

    def _fits_of_curve(self, curve: "QueryRun", curve_id: FitId) -> Iterator[Fit]:
        """Yield a fit for each point. Its memo is the rows that it asked for, so a curve can go on from any point."""
        if len(curve.pool) <= self.rounds * self.batch or curve.strategy == "stream":
            # A curve that is skipped, or whose sampler spreads its budget, depends on its whole length.
            curve_id = replace(curve_id, detail=f"{self.rounds} rounds")

        for n_rounds in range(self.rounds + 1):
            point_id = replace(curve_id, n_labeled=curve_id.n_labeled + n_rounds * self.batch)
            memo: dict[str, list[int]] = {}
            fit = Fit(point_id, partial(self._fit_next_point, curve, memo), memo=memo)
            yield fit
            if fit.status != OK:  # It has been run or found by now.
                return
            curve.batches.append(np.array(memo["asked"], int))

    def _fit_next_point(self, curve: "QueryRun", memo: dict[str, list[int]]) -> list[Predictions]:
        """Run one more round, and predict the test rows with its model."""
        asked, model = curve.next_point()
        memo["asked"] = asked.tolist()
        return model.predict(["inductive"], complete=self.needs_complete_predictions(curve.evaluation.task))


@dataclass
class QueryRun:
    """One strategy's learning curve, for one method and one starting `split`.

    `batches` holds the rows that were asked for at each point so far. That of the first point is empty.
    """

    experiment: Queries
    evaluation: Evaluation
    method: Method
    strategy: str
    split: Split
    first_model: Callable[[], FittedModel]
    batches: list[np.ndarray] = field(default_factory=list)
    # The last model that was fitted here, by the number of its point.
    _latest: dict[int, FittedModel] = field(default_factory=dict)

    @cached_property
    def pool(self) -> np.ndarray:
        """The rows that can be asked about, in random order. Only a row whose label exists can."""
        pool = np.random.default_rng(self.evaluation.seed(self.split.repeat, "pool")).permutation(self.split.unlabeled)
        return pool[self.evaluation.data.known[pool]]

    def next_point(self) -> tuple[np.ndarray, FittedModel]:
        """Ask for the next batch, and return it with the model that is fitted on all labels up to then."""
        rounds = self.experiment.rounds
        batch = self.experiment.batch
        point = len(self.batches)
        if point == 0:
            model = self.first_model()
            if len(self.pool) <= rounds * batch:
                raise NotApplicable(f"its {len(self.pool)} unlabelled rows are too few for {rounds} rounds of {batch}")
            return self.pool[:0], model

        if self.strategy == "stream":
            asked = self._streamed_rows[(point - 1) * batch : point * batch]
        else:
            asked = self._query_pool(self._current_model())
        model = self._fit([*self.batches, asked])
        self._latest = {point: model}
        return asked, model

    def _current_model(self) -> FittedModel:
        """The model of the last point. If that point was found among the finished fits, it is fitted again, untimed."""
        point = len(self.batches) - 1
        if point in self._latest:
            return self._latest[point]
        with self.evaluation.clock.paused():
            return self.first_model() if point == 0 else self._fit(self.batches)

    def _fit(self, batches: list[np.ndarray]) -> FittedModel:
        """Fit the method with the starting labels, and those of these batches."""
        asked = np.concatenate(batches)
        labeled = np.union1d(self.split.labeled, asked)
        unlabeled = np.setdiff1d(self.split.unlabeled, asked)
        return FittedModel(self.evaluation, self.method, replace(self.split, labeled=labeled, unlabeled=unlabeled))

    def _query_pool(self, model: FittedModel) -> np.ndarray:
        """Choose the next batch of rows from the pool, by a strategy that consults the fitted model."""
        labeled = model.split.labeled
        rows = np.concatenate([labeled, self.pool[~np.isin(self.pool, labeled)]])
        X = model.features(rows)
        y = model.labels.visible(rows)

        if is_import_path(self.strategy):
            strategy = load_class(self.strategy)
            estimator = deepcopy(model.estimator)  # The strategy might refit it, and other curves share the first one.
        else:
            strategy = query_strategy(cast(Strategy, self.strategy))
            estimator = model.estimator

        seed = self.evaluation.seed(self.split.repeat, len(labeled))
        seed_global_generators(seed)
        batch = self.experiment.batch
        picks = strategy(X, y, batch, estimator, seed)
        return rows[checked_picks(picks, np.arange(len(labeled), len(rows)), batch)]

    @cached_property
    def _streamed_rows(self) -> np.ndarray:
        """The rows that a `StreamSampler` asks about as the pool passes it, in order.

        The pool comes in parts, so that the sampler learns its labels as often as the other strategies do.
        """
        model = self.first_model()
        repeat = self.split.repeat
        max_labels = self.experiment.rounds * self.experiment.batch
        # Some credit is always unspent, so the sampler earns a little more than it may use.
        budget = min(1, (max_labels + self.experiment.batch) / len(self.pool))
        estimator = self.evaluation.build(self.method, repeat)
        sampler = StreamSampler(estimator, budget, max_labels=max_labels, random_state=self.evaluation.seed(repeat))

        batches = []
        newly_labeled = self.split.labeled
        for rows in np.array_split(self.pool, self.experiment.rounds + 1):
            if len(newly_labeled):
                sampler.teach_each(model.features(newly_labeled), take_rows(self.evaluation.data.y, newly_labeled))
            newly_labeled = rows[sampler.ask_each(model.features(rows))]
            batches.append(newly_labeled)
        return np.concatenate(batches)
