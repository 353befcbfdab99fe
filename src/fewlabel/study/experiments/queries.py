"""Active learning: each strategy's learning curve, beside that of random queries."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt
from sklearn.frozen import FrozenEstimator

from fewlabel.core.errors import NotApplicable
from fewlabel.core.learning.inputs import take_rows
from fewlabel.core.protocol.splits import Split
from fewlabel.core.task import TABLE_TASKS, Task
from fewlabel.methods.active.query import Strategy, query
from fewlabel.methods.active.stream import StreamSampler
from fewlabel.study.experiment import Experiment
from fewlabel.study.job import Job
from fewlabel.study.method import Method
from fewlabel.study.trial import Trial


class Queries(Experiment):
    """From the same `n_labeled` random labels, each strategy asks for `batch` more in each of `rounds` rounds.

    The methods are the learners, and the strategies their variants. Scores are on the test rows: the rows left
    unlabelled differ between strategies. `stream` sees the pool once, in random order, with the same budget.
    """

    tasks = TABLE_TASKS

    n_labeled: tuple[PositiveInt] = (20,)
    test_fraction: float = Field(0.3, gt=0, lt=1)
    batch: PositiveInt = 20
    rounds: PositiveInt = 9
    strategies: tuple[Strategy | Literal["stream"], ...] = ("margin",)
    views: tuple[str, ...] = ("queries",)

    def run(self, job: Job) -> None:
        """Query, fit and score."""
        for split in job.splits:
            for method in job.methods:
                start = cache(partial(Trial, job, method, split))  # All strategies share the first fit.
                for strategy in dict.fromkeys(["random", *self.strategies]):
                    self._record_curve(job, method, split, strategy, self._trials(job, method, strategy, start))

    def _record_curve(self, job: Job, method: Method, split: Split, strategy: str, trials: Iterator[Trial]) -> None:
        """A fit that fails ends the curve."""
        baseline = method.twin if strategy == "random" else method.name
        twin = baseline and f"{baseline} (random)"
        for round_ in range(self.rounds + 1):
            trial, n_labeled = None, split.n_labeled + round_ * self.batch
            with job.attempt(
                method.name, twin=twin, variant=strategy, n_labeled=n_labeled, repeat=split.repeat
            ) as record:
                trial = next(trials)
                record("inductive", trial.metric, trial.score("inductive"))  # type: ignore[arg-type]
            if trial is None:
                return

    def _trials(self, job: Job, method: Method, strategy: Any, start: Callable[[], Trial]) -> Iterator[Trial]:
        """The fit at the start, and after each round."""
        trial = start()
        split = trial.split
        # Only a row whose label exists can be asked about.
        pool = np.random.default_rng(job.seed(split.repeat, "pool")).permutation(split.unlabeled)
        pool = pool[job.data.known[pool]]
        if len(pool) <= self.rounds * self.batch:
            raise NotApplicable(f"its {len(pool)} unlabelled rows are too few for {self.rounds} rounds of {self.batch}")
        yield trial
        streamed = self._stream(job, method, trial, pool) if strategy == "stream" else None
        for round_ in range(self.rounds):
            if streamed is None:
                picks = self._pick(job, trial, pool[~np.isin(pool, split.labeled)], strategy)
            else:
                picks = streamed[round_ * self.batch : (round_ + 1) * self.batch]
            split = replace(
                split, labeled=np.union1d(split.labeled, picks), unlabeled=np.setdiff1d(split.unlabeled, picks)
            )
            yield (trial := Trial(job, method, split))

    def _pick(self, job: Job, trial: Trial, pool: np.ndarray, strategy: Strategy) -> np.ndarray:
        split = trial.split
        rows = np.concatenate([split.labeled, pool])
        y = np.pad(_reveal(job, split.labeled), ((0, len(pool)), (0, 0)), constant_values=np.nan)
        seed = job.seed(split.repeat, len(split.labeled))
        return rows[query(trial.features(rows), y, self.batch, strategy, seed, estimator=FrozenEstimator(trial.model))]

    def _stream(self, job: Job, method: Method, trial: Trial, pool: np.ndarray) -> np.ndarray:
        """The rows that it asks about, in order. It learns their labels as often as the others do."""
        repeat, total = trial.split.repeat, self.rounds * self.batch
        # Some credit is always unspent, so it earns a little more than it may use.
        budget = min(1, (total + self.batch) / len(pool))
        sampler = StreamSampler(job.build(method, repeat), budget, max_labels=total, random_state=job.seed(repeat))
        asked = [trial.split.labeled]
        for rows in np.array_split(pool, self.rounds + 1):
            if len(asked[-1]):
                sampler.teach_each(trial.features(asked[-1]), take_rows(job.data.y, asked[-1]))
            asked.append(rows[sampler.ask_each(trial.features(rows))])
        return np.concatenate(asked[1:])


def _reveal(job: Job, rows: np.ndarray) -> np.ndarray:
    """These rows' labels, coded as `Trial` codes them for the model."""
    given = pd.DataFrame(take_rows(job.data.y, rows))
    if Task(job.task).kind == "classes":
        given = given.apply(lambda column: pd.factorize(column.astype(object), sort=True)[0]).replace(-1, np.nan)
    return given.to_numpy(np.float64, na_value=np.nan)
