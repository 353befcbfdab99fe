"""The kind `autocorrelation`: how far linked or nearby rows agree in their target, which lets labels spread."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from fewlabel.core.errors import NotApplicable
from fewlabel.core.settings import Settings
from fewlabel.core.types.network_tasks import NodeTask
from fewlabel.data.tables.options import select
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit, FitId
from fewlabel.study.evaluation.predictions import Measurement
from fewlabel.study.experiment import Experiment

# The middle 95% of the statistics of permuted targets, which the figure shows as chance.
CHANCE_QUANTILES = [0.025, 0.975]


class Places(Settings):
    """A table's `columns` of coordinates: latitude and then longitude, if they are `geographic`."""

    columns: tuple[str, ...] = Field(min_length=1)
    geographic: bool = False


class AutocorrelationExperiment(Experiment):
    """Moran's I for numbers and homophily for classes, over a dataset's links or, if it has `places`, over those."""

    tasks = ("regression", "binary", "multiclass", "node_classification")
    uses_splits = False
    needs_methods = False

    places: dict[str, Places] = Field(default_factory=dict)
    permutations: PositiveInt = 999
    views: tuple[str, ...] = ("autocorrelation",)

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Yield one fit, which measures the statistic and tests it. It uses all labels, and predicts nothing."""
        from fewlabel.methods.networks.autocorrelation import homophily, morans_i

        if evaluation.task.target_type == "numbers":
            yield Fit(FitId("Moran's I"), partial(self._measure, evaluation, morans_i))
        else:
            yield Fit(FitId("homophily"), partial(self._measure, evaluation, homophily))

    def _measure(self, evaluation: Evaluation, statistic: Callable[..., Any]) -> list[Measurement]:
        """Compute the statistic with its permutation test, and save the range that chance gives."""
        neighbors = self._neighbor_arguments(evaluation)
        seed = evaluation.seed()
        result = statistic(evaluation.data.y, **neighbors, permutations=self.permutations, random_state=seed)

        low, high = np.quantile(result.null, CHANCE_QUANTILES)
        evaluation.save_plot_data("chance", pd.DataFrame({"low": [low], "high": [high]}))

        setting = "links" if "graph" in neighbors else "places"
        figures = ("statistic", "expected", "adjusted", "p_value")
        return [Measurement(setting, name, getattr(result, name)) for name in figures]

    def _neighbor_arguments(self, evaluation: Evaluation) -> dict[str, Any]:
        """Tell the statistic which rows are neighbours: by a `graph`, or by `coordinates`."""
        data = evaluation.data
        if isinstance(data, NodeTask):
            links = [link for link in data.network.links.values() if link.source == link.target == data.target]
            graph = sum(link.undirected() for link in links) if links else None
        elif evaluation.dataset in self.places:
            places = self.places[evaluation.dataset]
            return {"coordinates": data.X[select(places.columns, data.X.columns)], "geographic": places.geographic}
        else:
            graph = data.graph

        if graph is None:
            raise NotApplicable("no links join its rows, and it has no entry under `places`")
        return {"graph": graph}
