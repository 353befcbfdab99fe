"""The kind `network_series`: hide most of a table of series on a network, and see how well methods fill it in."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from fewlabel.core.protocol.splits import Budget, Split
from fewlabel.core.task import Task
from fewlabel.core.types.series import NetworkSeries
from fewlabel.core.typing import Estimator
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit, FitId, Outputs
from fewlabel.study.evaluation.predictions import Measurement, Predictions
from fewlabel.study.experiment import Experiment

SETTING = "transductive"


@dataclass(frozen=True)
class _Items:
    """Cells or nodes in the form of a dataset that `SplitPlan.make` can split. `known` marks those with a value."""

    known: np.ndarray
    strata: None = None
    splits: tuple[Split, ...] = ()


class NetworkSeriesExperiment(Experiment):
    """Experiment that shows each method some of the cells, and scores it on all others.

    `n_labeled` counts what `observe` names: scattered cells, or whole nodes.
    """

    tasks = (Task.NETWORK_SERIES,)
    uses_splits = False
    derives_twins = False
    splits_by_family = False
    required_metrics = ("rrmse", "rmse")
    optional_keys = ("metrics",)

    observe: Literal["cells", "nodes"] = "cells"
    n_labeled: tuple[Budget, ...] = Field((0.2,), min_length=1)
    test_fraction: Annotated[float, Field(ge=0, le=0)] = 0
    min_unlabeled: Annotated[int, Field(ge=1)] = 1
    views: tuple[str, ...] = ("network_series",)

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Yield a fit of each method on each draw of known cells."""
        data = evaluation.data
        evaluation.save_plot_data("autocorrelation", _autocorrelation(data))

        has_value = data.Y.notna().to_numpy()
        known_items = has_value if self.observe == "cells" else has_value.any(axis=0)
        for split in self.make(_Items(known_items.ravel()), evaluation.seed()):
            # A mask of nodes is broadcast over the times.
            shown = has_value & _mask(split.labeled, like=known_items)
            scored = has_value & _mask(split.unlabeled, like=known_items)
            for method in evaluation.methods:
                model = evaluation.build(method, split.repeat)
                yield Fit(FitId.of(method, split), partial(fill, model, data, shown, scored))


def fill(model: Estimator, data: NetworkSeries, shown: np.ndarray, scored: np.ndarray) -> Outputs:
    """Fit to the `shown` cells, and predict the `scored` ones. A model with intervals also gets their coverage."""
    model.fit(data.Y.where(shown), coordinates=data.coordinates, graph=data.graph, covariates=data.covariates)
    truth = np.asarray(data.Y, float)[scored][:, None]
    predicted = np.asarray(model.transduction_, float)[scored][:, None]
    yield Predictions(
        setting=SETTING, target_type="numbers", rows=np.flatnonzero(scored), truth=truth, predicted=predicted
    )

    if hasattr(model, "lower_"):
        lower = np.asarray(model.lower_)[scored][:, None]
        upper = np.asarray(model.upper_)[scored][:, None]
        yield Measurement(SETTING, "coverage", np.mean((lower <= truth) & (truth <= upper)))


def _mask(positions: np.ndarray, like: np.ndarray) -> np.ndarray:
    """Mark these flat positions in a boolean array of the same shape as `like`."""
    return np.isin(np.arange(like.size), positions).reshape(like.shape)


def _autocorrelation(data: NetworkSeries) -> pd.DataFrame:
    """Measure how alike the values are at neighbouring nodes, and at successive times."""
    from fewlabel.methods.series.autocorrelation import in_space, in_time

    return pd.DataFrame({"space": [in_space(data)], "time": [in_time(data.Y)]})
