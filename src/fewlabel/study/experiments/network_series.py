"""Hide most of a table of series on a network, and see how well each method fills it in."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from fewlabel.core.protocol.splits import Budget, Split
from fewlabel.core.task import Task
from fewlabel.core.types.series import NetworkSeries
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit, FitId, Outputs
from fewlabel.study.evaluation.predictions import Measurement, Predictions
from fewlabel.study.experiment import Experiment

SETTING = "transductive"


@dataclass(frozen=True)
class _Items:
    """Cells or nodes, as a `SplitPlan` takes them."""

    known: np.ndarray
    strata: None = None
    splits: tuple[Split, ...] = ()


class NetworkSeriesExperiment(Experiment):
    """`n_labeled` counts what `observe` names: scattered cells, or whole nodes. All other cells are scored."""

    tasks = (Task.NETWORK_SERIES,)
    uses_splits = False
    splits_by_family = False
    own_metrics = ("rrmse", "rmse")
    takes = ("metrics",)

    observe: Literal["cells", "nodes"] = "cells"
    n_labeled: tuple[Budget, ...] = Field((0.2,), min_length=1)
    test_fraction: Annotated[float, Field(ge=0, le=0)] = 0
    min_unlabeled: Annotated[int, Field(ge=1)] = 1
    views: tuple[str, ...] = ("network_series",)

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Each method on each draw of known cells."""
        data, has_value = evaluation.data, evaluation.data.Y.notna().to_numpy()
        evaluation.save_plot_data("autocorrelation", _autocorrelation(data))
        items = has_value if self.observe == "cells" else has_value.any(axis=0)
        for split in self.make(_Items(items.ravel()), evaluation.seed()):
            shown, scored = (
                has_value & np.isin(np.arange(items.size), own).reshape(items.shape)
                for own in (split.labeled, split.unlabeled)
            )
            for method in evaluation.methods:
                model = evaluation.build(method, split.repeat)
                yield Fit(FitId.of(method, split), partial(fill, model, data, shown, scored))


def fill(model: Any, data: NetworkSeries, shown: np.ndarray, scored: np.ndarray) -> Outputs:
    """Fit to the `shown` cells. A method that gives intervals also gets their coverage."""
    model.fit(data.Y.where(shown), coordinates=data.coordinates, graph=data.graph, covariates=data.covariates)
    truth, predicted = (np.asarray(table, float)[scored][:, None] for table in (data.Y, model.transduction_))
    yield Predictions(setting=SETTING, kind="numbers", rows=np.flatnonzero(scored), truth=truth, predicted=predicted)
    if hasattr(model, "lower_"):
        lower, upper = (np.asarray(table)[scored][:, None] for table in (model.lower_, model.upper_))
        yield Measurement(SETTING, "coverage", np.mean((lower <= truth) & (truth <= upper)))


def _autocorrelation(data: NetworkSeries) -> pd.DataFrame:
    from fewlabel.methods.series.autocorrelation import in_space, in_time

    return pd.DataFrame({"space": [in_space(data)], "time": [in_time(data.Y)]})
