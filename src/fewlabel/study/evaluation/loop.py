"""Run fits, and score what they return. An error costs the one fit, or the one metric, that it arises in."""

import hashlib
import logging
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from fewlabel.core.errors import NotApplicable
from fewlabel.core.protocol.scores import FAILED, OK, SKIPPED, scores_table
from fewlabel.core.protocol.splits import Split
from fewlabel.study.evaluation.clock import Clock
from fewlabel.study.evaluation.metrics import Metric
from fewlabel.study.evaluation.predictions import Measurement, Predictions
from fewlabel.study.method import Method
from fewlabel.study.running.machine import is_machine_fault

Output = Predictions | Measurement
Outputs = Iterable[Output]

MAX_STATUS_LENGTH = 300  # Characters of an error in `scores.csv`. The log has the whole of it.
SECONDS_DIGITS = 4  # Many a prediction takes less than a millisecond.


@dataclass(frozen=True)
class FitId:
    """What tells one fit on a dataset from another: its columns of `scores.csv`, and what else goes into its key."""

    method: str
    twin: str = ""
    variant: str = ""
    n_labeled: int = 0
    budget: str = ""
    repeat: int = 0
    # The config's methods that it runs. None stands for all those of its job.
    methods: tuple[Method, ...] | None = field(default=None, compare=False)
    # Those of the experiment's `import_paths` that it runs.
    code: tuple[str, ...] = field(default=(), compare=False)
    # A digest of its split.
    rows: str = field(default="", compare=False)
    # Whatever else it depends on that the experiment's keys, apart from its `case_keys`, do not settle.
    detail: str = field(default="", compare=False)

    @classmethod
    def of(cls, method: Method, split: Split, **changes: Any) -> Self:
        """The id of a method's fit on a split, with some fields changed."""
        fit_id = cls(method.name, method.twin_label, method.variant, split.n_labeled, split.budget, split.repeat)
        return replace(fit_id, **{"methods": (method,), "rows": split_digest(split), **changes})

    @property
    def columns(self) -> dict[str, Any]:
        """The fit's columns of `scores.csv`."""
        return {
            "method": self.method,
            "twin": self.twin,
            "variant": self.variant,
            "n_labeled": int(self.n_labeled),
            "budget": self.budget,
            "repeat": int(self.repeat),
        }


@dataclass
class Fit:
    """A fit that is yet to be run, or to be found among the finished ones.

    `run` fits a method and returns its predictions. It is not called for a fit that is found. So what a later fit needs
    of this one is either plain data, which `run` puts in `memo` and which is saved with it, or stays in memory, and the
    later fit names this one as `after`. `status` and `memo` are filled in before the next fit is asked for.
    """

    id: FitId
    run: Callable[[], Outputs]
    after: "Fit | None" = None
    memo: dict[str, Any] = field(default_factory=dict)
    status: str = ""
    has_run: bool = False


@dataclass(frozen=True)
class FitResult:
    """The status, CPU times and outputs of a fit that was run."""

    id: FitId
    status: str
    fit_seconds: float = 0
    predict_seconds: float = 0
    outputs: Sequence[Output] = ()


class Score(NamedTuple):
    """A metric's value for the fit's output number `output`, or that output's own value if it is a measurement."""

    output: int
    setting: str
    variant: str
    metric: str
    value: float
    status: str
    is_measurement: bool = False


def run_fits(fits: Iterable[Fit], clock: Clock) -> Iterator[FitResult]:
    """Run each fit in turn."""
    for fit in fits:
        yield run_fit(fit, clock)


def run_fit(fit: Fit, clock: Clock) -> FitResult:
    """Run a fit and time it. An error becomes its status. Every fit of every experiment goes through here."""
    start = clock.now()
    predicting_before = clock.seconds_predicting
    outputs = []
    fit.status = OK
    fit.has_run = True
    try:
        with clock.without_compiling():
            outputs = list(fit.run())
    except (Exception, SystemExit) as error:
        fit.status = _status_of_error(fit.id, error)

    predict_seconds = clock.seconds_predicting - predicting_before
    fit_seconds = clock.now() - start - predict_seconds
    return FitResult(
        fit.id, fit.status, round(fit_seconds, SECONDS_DIGITS), round(predict_seconds, SECONDS_DIGITS), outputs
    )


def score_outputs(fit: FitId, outputs: Sequence[Output], metrics: Sequence[Metric]) -> list[Score]:
    """Apply each metric to each of a fit's predictions."""
    scores = []
    for number, output in enumerate(outputs):
        if isinstance(output, Measurement):
            value, status = _value_and_status(fit, output.metric, float, output.value)
            scores.append(Score(number, output.setting, fit.variant, output.metric, value, status, is_measurement=True))
            continue
        for metric in metrics:
            value, status = _value_and_status(fit, metric.name, metric, output)
            scores.append(Score(number, output.setting, output.variant or fit.variant, metric.name, value, status))
    return scores


def score_rows(
    columns: Mapping[str, Any], status: str, seconds: float, scores: Iterable[Score]
) -> Iterator[dict[str, Any]]:
    """Yield the rows of `scores.csv` for the fit with these columns. One that was skipped or failed is one row."""
    shared = {**columns, "seconds": round(seconds, 3)}
    if status != OK:
        yield shared | {"setting": "", "metric": "", "value": math.nan, "status": status}
    for score in scores:
        yield shared | {name: getattr(score, name) for name in ("setting", "variant", "metric", "value", "status")}


def scores_of(results: Iterable[FitResult], metrics: Sequence[Metric], shared_columns: dict[str, Any]) -> pd.DataFrame:
    """Score the results of fits that ran outside a study, as rows of `scores.csv`."""
    rows = []
    for result in results:
        scores = score_outputs(result.id, result.outputs, metrics)
        seconds = result.fit_seconds + result.predict_seconds
        rows += [shared_columns | row for row in score_rows(result.id.columns, result.status, seconds, scores)]
    return scores_table(rows)


def split_digest(split: Split) -> str:
    """Hash which rows have which role."""
    digest = hashlib.sha256()
    for rows in (split.labeled, split.unlabeled, split.test):
        digest.update(np.append(len(rows), rows).astype("<i8").tobytes())
    return digest.hexdigest()


def _value_and_status(
    fit: FitId, name: str, metric: Callable[..., float], output: Predictions | float
) -> tuple[float, str]:
    """Apply a metric, and return its value and its status. NaN counts as skipped, and infinity as failed."""
    try:
        value = metric(output)
        if math.isnan(value):
            raise NotApplicable("these rows do not define it")
        if math.isinf(value):
            raise ValueError(f"it is {value}")
    except Exception as error:
        return math.nan, _status_of_error(fit, error, prefix=f"{name}: ")
    return value, OK


def _status_of_error(fit: FitId, error: BaseException, prefix: str = "") -> str:
    """Turn the error of a fit or metric into a one-line status, and log it if it is a failure.

    An error that is the machine's fault is raised again.
    """
    if is_machine_fault(error):  # It says nothing about the method. The job fails, so that it is done again.
        raise error

    if isinstance(error, NotApplicable):
        status = f"{SKIPPED}: {prefix}{error}"
    else:
        logging.getLogger(__name__).exception("%s failed: %d labels, repeat %d", fit.method, fit.n_labeled, fit.repeat)
        status = f"{FAILED}: {prefix}{type(error).__name__}: {error}"
    return " ".join(status.split())[:MAX_STATUS_LENGTH]
