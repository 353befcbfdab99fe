"""Run fits, and score what they return. An error costs the one fit, or the one metric, that it arises in."""

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from fewlabel.core.errors import NotApplicable
from fewlabel.core.protocol.scores import FAILED, OK, SKIPPED
from fewlabel.core.protocol.splits import Split
from fewlabel.study.evaluation.clock import Clock
from fewlabel.study.evaluation.metrics import Metric
from fewlabel.study.evaluation.predictions import Measurement, Predictions
from fewlabel.study.method import Method
from fewlabel.study.running.machine import is_machine_fault

Outputs = Iterable[Predictions | Measurement]

MAX_STATUS_LENGTH = 300  # Characters of an error in `scores.csv`. The log has the whole of it.


@dataclass(frozen=True)
class FitId:
    """The columns of `scores.csv` that tell one fit on a dataset from another."""

    method: str
    twin: str = ""
    variant: str = ""
    n_labeled: int = 0
    budget: str = ""
    repeat: int = 0

    @classmethod
    def of(cls, method: Method, split: Split, **changes: Any) -> Self:
        """The id of a method's fit on a split, with some columns changed."""
        fit_id = cls(method.name, method.twin_label, method.variant, split.n_labeled, split.budget, split.repeat)
        return replace(fit_id, **changes)


@dataclass
class Fit:
    """A fit that is yet to be run.

    `run` fits a method and returns its predictions. The loop sets `status` before it asks for the next fit.
    """

    id: FitId
    run: Callable[[], Outputs]
    status: str = ""


@dataclass(frozen=True)
class FitResult:
    """The status, CPU time and outputs of a fit that was run."""

    id: FitId
    status: str
    seconds: float = 0
    outputs: Sequence[Predictions | Measurement] = ()

    def scores(self, metrics: Sequence[Metric]) -> Iterator[dict[str, Any]]:
        """The fit's rows of `scores.csv`. A fit that was skipped or failed is one row."""
        blank_row = asdict(self.id) | {"setting": "", "metric": "", "value": math.nan, "seconds": self.seconds}
        if self.status != OK:
            yield blank_row | {"status": self.status}

        for output in self.outputs:
            if isinstance(output, Measurement):
                yield blank_row | output._asdict() | _value_and_status(self.id, output.metric, float, output.value)
                continue
            variant = output.variant or self.id.variant
            for metric in metrics:
                row = blank_row | {"setting": output.setting, "metric": metric.name, "variant": variant}
                yield row | _value_and_status(self.id, metric.name, metric, output)


def run_fits(fits: Iterable[Fit], clock: Clock) -> Iterator[FitResult]:
    """Run each fit in turn, and time it. This is the one evaluation loop of all experiments."""
    for fit in fits:
        start = clock.now()
        outputs = []
        fit.status = OK
        try:
            with clock.without_compiling():
                outputs = list(fit.run())
        except (Exception, SystemExit) as error:
            fit.status = _status_of_error(fit.id, error)
        yield FitResult(fit.id, fit.status, round(clock.now() - start, 3), outputs)


def _value_and_status(
    fit: FitId, name: str, metric: Callable[..., float], output: Predictions | float
) -> dict[str, float | str]:
    """Apply a metric, and return the columns `value` and `status`."""
    try:
        value = metric(output)
        if math.isnan(value):
            raise NotApplicable("these rows do not define it")
        if math.isinf(value):
            raise ValueError(f"it is {value}")
    except Exception as error:
        return {"value": math.nan, "status": _status_of_error(fit, error, prefix=f"{name}: ")}
    return {"value": value, "status": OK}


def _status_of_error(fit: FitId, error: BaseException, prefix: str = "") -> str:
    """The one-line status of a fit or metric that raised an error. A failure is also logged."""
    if is_machine_fault(error):  # It says nothing about the method. The job fails, so that it is done again.
        raise error

    if isinstance(error, NotApplicable):
        status = f"{SKIPPED}: {prefix}{error}"
    else:
        logging.getLogger(__name__).exception("%s failed: %d labels, repeat %d", fit.method, fit.n_labeled, fit.repeat)
        status = f"{FAILED}: {prefix}{type(error).__name__}: {error}"
    return " ".join(status.split())[:MAX_STATUS_LENGTH]
