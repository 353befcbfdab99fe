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
from fewlabel.study.running.faults import is_machine_fault

Outputs = Iterable[Predictions | Measurement]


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
        """A method on a split."""
        own = cls(method.name, method.twin_label, method.variant, split.n_labeled, split.budget, split.repeat)
        return replace(own, **changes)


@dataclass
class Fit:
    """`run` fits a method and returns its predictions. The loop sets `status` before it asks for the next fit."""

    id: FitId
    run: Callable[[], Outputs]
    status: str = ""


@dataclass(frozen=True)
class FitResult:
    """What came of a fit."""

    id: FitId
    status: str
    seconds: float = 0
    outputs: Sequence[Predictions | Measurement] = ()

    def scores(self, metrics: Sequence[Metric]) -> Iterator[dict[str, Any]]:
        """Its rows of `scores.csv`. A fit that was skipped or failed is one row."""
        fit = asdict(self.id) | {"setting": "", "metric": "", "value": math.nan, "seconds": self.seconds}
        if self.status != OK:
            yield fit | {"status": self.status}
        for output in self.outputs:
            if isinstance(output, Measurement):
                yield fit | output._asdict() | _scored(self.id, output.metric, float, output.value)
                continue
            for metric in metrics:
                about = {"setting": output.setting, "metric": metric.name, "variant": output.variant or self.id.variant}
                yield fit | about | _scored(self.id, metric.name, metric, output)


def run_fits(fits: Iterable[Fit], clock: Clock) -> Iterator[FitResult]:
    """The evaluation loop."""
    for fit in fits:
        start, outputs, fit.status = clock.now(), [], OK
        try:
            with clock.without_compiling():
                outputs = list(fit.run())
        except (Exception, SystemExit) as error:
            fit.status = _status(fit.id, error)
        yield FitResult(fit.id, fit.status, round(clock.now() - start, 3), outputs)


def _scored(fit: FitId, name: str, metric: Callable[[Any], float], output: Any) -> dict[str, Any]:
    try:
        if math.isnan(value := metric(output)):
            raise NotApplicable("these rows do not define it")
        if math.isinf(value):
            raise ValueError(f"it is {value}")
    except Exception as error:
        return {"value": math.nan, "status": _status(fit, error, f"{name}: ")}
    return {"value": value, "status": OK}


def _status(fit: FitId, error: BaseException, subject: str = "") -> str:
    if is_machine_fault(error):  # It says nothing about the method. The job fails, so that it is done again.
        raise error
    status = f"{SKIPPED}: {subject}{error}"
    if not isinstance(error, NotApplicable):
        logging.getLogger(__name__).exception("%s failed: %d labels, repeat %d", fit.method, fit.n_labeled, fit.repeat)
        status = f"{FAILED}: {subject}{type(error).__name__}: {error}"
    return " ".join(status.split())[:300]
