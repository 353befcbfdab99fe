"""How much the target of linked or nearby rows agrees, which is what lets a network's labels spread."""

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


class Places(Settings):
    """A table's `columns` of coordinates: latitude and then longitude, if they are `geographic`."""

    columns: tuple[str, ...] = Field(min_length=1)
    geographic: bool = False


class Autocorrelation(Experiment):
    """Moran's I for numbers and homophily for classes, over a dataset's links or, if it has `places`, over those."""

    tasks = ("regression", "binary", "multiclass", "node_classification")
    uses_splits = False
    needs_methods = False

    places: dict[str, Places] = Field(default_factory=dict)
    permutations: PositiveInt = 999
    views: tuple[str, ...] = ("autocorrelation",)

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Measure and test. It uses all labels, and predicts nothing."""
        from fewlabel.methods.networks.autocorrelation import homophily, morans_i

        name, measure = ("Moran's I", morans_i) if evaluation.task.kind == "numbers" else ("homophily", homophily)
        yield Fit(FitId(name), partial(self._measure, evaluation, measure))

    def _measure(self, evaluation: Evaluation, measure: Callable[..., Any]) -> list[Measurement]:
        neighbors = self._neighbors(evaluation)
        result = measure(evaluation.data.y, **neighbors, permutations=self.permutations, random_state=evaluation.seed())
        low, high = np.quantile(result.null, [0.025, 0.975])
        evaluation.save_plot_data("chance", pd.DataFrame({"low": [low], "high": [high]}))
        setting, figures = (
            "links" if "graph" in neighbors else "places",
            ("statistic", "expected", "adjusted", "p_value"),
        )
        return [Measurement(setting, name, getattr(result, name)) for name in figures]

    def _neighbors(self, evaluation: Evaluation) -> dict[str, Any]:
        data = evaluation.data
        if isinstance(data, NodeTask):
            among = [own.undirected() for own in data.network.links.values() if own.source == own.target == data.target]
            graph = sum(among) if among else None
        elif places := self.places.get(evaluation.dataset):
            return {"coordinates": data.X[select(places.columns, data.X.columns)], "geographic": places.geographic}
        else:
            graph = data.graph
        if graph is None:
            raise NotApplicable("no links join its rows, and it has no entry under `places`")
        return {"graph": graph}
