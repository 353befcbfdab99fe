"""What an experiment is given: one dataset, its splits, and the methods to run on them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.columns.vectorizers import reading_columns
from fewlabel.core.learning.inputs import indexable, take_rows
from fewlabel.core.protocol.seeds import derive_seed
from fewlabel.core.protocol.splits import Split
from fewlabel.core.task import Task
from fewlabel.core.types.series import NetworkSeries
from fewlabel.core.types.table import Table
from fewlabel.core.typing import Estimator, MatrixLike, Transformer
from fewlabel.study.evaluation.clock import Clock
from fewlabel.study.evaluation.seeding import seed_global_generators
from fewlabel.study.method import Method, Recipe


@dataclass(frozen=True)
class EncodedRows:
    """A fitted `encoder`, and its `features` for the `rows` of one split."""

    encoder: Transformer
    rows: pd.Index
    features: MatrixLike

    def take(self, rows: np.ndarray) -> MatrixLike:
        """The features of some of those rows."""
        return take_rows(self.features, self.rows.get_indexer(rows))


@dataclass
class Evaluation:
    """One dataset of an experiment, with its splits and methods.

    `data` is what the dataset's reader returned: a table, a network, votes, or a user's own type. It includes the true
    labels, which the experiment must hide.
    """

    dataset: str
    task: Task
    data: Any
    splits: list[Split] = field(default_factory=list)
    methods: list[Method] = field(default_factory=list)
    params: dict[str, Any] = field(default_factory=dict)
    study_seed: int = 0
    plot_data: dict[str, list[pd.DataFrame]] = field(default_factory=dict)
    clock: Clock = field(default_factory=Clock)
    # Whether the predictions are stored for metrics that may be added later.
    caches_predictions: bool = False
    # Holds `last_estimator`, so that copies of this object share it.
    _latest: dict[str, Estimator | None] = field(default_factory=dict)
    _encoded: dict[str, EncodedRows] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.task = Task(self.task)

    @property
    def last_estimator(self) -> Estimator | None:
        """The estimator of the fit that is running, which may tell what hyperparameters it chose."""
        return self._latest.get("estimator")

    @last_estimator.setter
    def last_estimator(self, estimator: Estimator | None) -> None:
        self._latest["estimator"] = estimator

    def seed(self, *names: object) -> int:
        """A seed for this dataset and, say, a repeat. A method and its supervised twin get the same."""
        return derive_seed(self.study_seed, self.dataset, *names)

    def shuffled(self, split: Split) -> np.ndarray:
        """The training rows, shuffled. Files are often sorted by class, so their order could tell a hidden label."""
        return np.random.default_rng(self.seed(split.repeat, "order")).permutation(np.sort(split.train))

    def build(self, method: Method, repeat: int, **facts: object) -> Estimator:
        """A fresh estimator with the experiment's `params`, the repeat's seed, what the data knows and further `facts`.

        It also seeds the global generators, and becomes `last_estimator`.
        """
        seed_global_generators(self.seed(repeat))
        self.last_estimator = method.build(self._known_params(repeat) | facts | self.params, self.task)
        return self.last_estimator

    def encoded(self, recipe: Recipe, X: MatrixLike, split: Split) -> EncodedRows:
        """The split's rows, by an encoder fitted on the training rows. Its methods and label counts share the work."""
        train = self.shuffled(split)
        rows = pd.Index(np.concatenate([train, np.setdiff1d(split.test, train)]))

        key = recipe.model_dump_json()
        if key not in self._encoded or not self._encoded[key].rows.equals(rows):
            with self.clock.paused():
                seed_global_generators(self.seed(split.repeat, "encoder"))
                encoder = reading_columns(recipe.build(self._known_params(split.repeat), self.task))
                encoder.fit(rows_of(X, train))
                features = indexable(encoder.transform(rows_of(X, rows.to_numpy())))
            self._encoded[key] = EncodedRows(encoder, rows, features)

        # The method must draw the same numbers, whether or not it was the one to fit the encoder.
        seed_global_generators(self.seed(split.repeat, "fit"))
        return self._encoded[key]

    def save_plot_data(self, name: str, frame: pd.DataFrame) -> None:
        """Add tidy rows to the experiment's plot data of that name. They get a `dataset` column."""
        self.plot_data.setdefault(name, []).append(frame.assign(dataset=self.dataset))

    def _known_params(self, repeat: int) -> dict[str, Any]:
        """The repeat's seed and the facts about the data, for the estimators that have such parameters."""
        params: dict[str, Any] = {}
        if isinstance(self.data, NetworkSeries):
            params["geographic"] = self.data.geographic
        if isinstance(self.data, Table):
            if self.data.hierarchy is not None:
                params["hierarchy"] = self.data.hierarchy
            if self.data.image_shape is not None:
                params["image_shape"] = self.data.image_shape
        params["random_state"] = self.seed(repeat)
        return params


def rows_of(X: MatrixLike, rows: np.ndarray) -> MatrixLike:
    """Some rows without their index, which tells their place in the file."""
    taken = take_rows(X, rows)
    return taken.reset_index(drop=True) if isinstance(taken, pd.DataFrame | pd.Series) else taken
