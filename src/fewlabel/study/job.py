"""One dataset and one family of methods: what an experiment is given, and where its results go."""

import errno
import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from fewlabel.core.errors import NotApplicable
from fewlabel.core.protocol.scores import FAILED, OK, SKIPPED
from fewlabel.core.protocol.seeds import derive_seed
from fewlabel.core.protocol.splits import Split
from fewlabel.core.task import Task
from fewlabel.study.method import Method, Recipe

Record = Callable[[str, str, float], None]
# These say nothing about a method. They fail the job, so that the next run does it again.
_MACHINE_FAULTS = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.ESTALE, errno.ENOMEM, errno.EMFILE}


@dataclass
class Job:
    """`data` is what the dataset's reader returned, true labels included: the experiment must hide them."""

    dataset: str
    task: str
    data: Any
    splits: list[Split] = field(default_factory=list)
    methods: list[Method] = field(default_factory=list)
    params: dict[str, Any] = field(default_factory=dict)
    study_seed: int = 0
    scores: list[dict[str, Any]] = field(default_factory=list)
    plot_data: dict[str, list[pd.DataFrame]] = field(default_factory=dict)

    def seed(self, *names: object) -> int:
        """A seed for this dataset and, say, a repeat. A method and its twin get the same."""
        return derive_seed(self.study_seed, self.dataset, *names)

    def build(self, method: Recipe, repeat: int) -> Any:
        """A fresh estimator with the experiment's `params`, the repeat's seed, and what the data knows."""
        about_data = {name: getattr(self.data, name, None) for name in ("hierarchy", "image_shape")}
        shared = {name: value for name, value in about_data.items() if value is not None}
        if method.class_.startswith("fewlabel."):  # Classes arrive as codes, which look like numbers.
            shared["task"] = "regression" if self.has_numbers else "classification"
        return method.build({**shared, "random_state": self.seed(repeat), **self.params}, numbers=self.has_numbers)

    @property
    def has_numbers(self) -> bool:
        """Whether the targets are numbers."""
        return Task(self.task).kind == "numbers"

    @contextmanager
    def attempt(
        self, method: str, *, repeat: int = 0, n_labeled: int = 0, variant: str = "", twin: str | None = None
    ) -> Iterator[Record]:
        """Run one fit in the block, and call `record(setting, metric, value)` for each of its scores.

        An error ends the block alone. It becomes one row whose status says why the fit was skipped or failed.
        """
        rows = []

        def record(setting: str, metric: str, value: float) -> None:
            if not math.isfinite(value):
                raise ValueError(f"the {setting} {metric} is {value}")
            rows.append({"setting": setting, "metric": metric, "value": float(value), "status": OK})

        start = time.process_time()
        try:
            yield record
        except Exception as error:
            if isinstance(error, OSError) and error.errno in _MACHINE_FAULTS:
                raise
            status = f"{SKIPPED}: {error}"
            if not isinstance(error, NotApplicable):
                logging.getLogger(__name__).exception("%s failed: %d labels, repeat %d", method, n_labeled, repeat)
                status = f"{FAILED}: {type(error).__name__}: {error}"
            rows = [{"setting": "", "metric": "", "value": math.nan, "status": " ".join(status.split())[:300]}]
        fit = {"method": method, "twin": twin or "", "variant": variant, "n_labeled": n_labeled, "repeat": repeat}
        self.scores += [{**fit, **row, "seconds": round(time.process_time() - start, 3)} for row in rows]

    def save_plot_data(self, name: str, frame: pd.DataFrame) -> None:
        """Add tidy rows to the experiment's plot data of that name. They get a `dataset` column."""
        self.plot_data.setdefault(name, []).append(frame.assign(dataset=self.dataset))
