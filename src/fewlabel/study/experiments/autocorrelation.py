"""How much the target of linked or nearby rows agrees, which is what lets a network's labels spread."""

from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from fewlabel.core.errors import NotApplicable
from fewlabel.core.settings import Settings
from fewlabel.core.types.network_tasks import NodeTask
from fewlabel.data.tables.options import select
from fewlabel.study.experiment import Experiment
from fewlabel.study.job import Job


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

    def run(self, job: Job) -> None:
        """Measure and test. It uses all labels, and predicts nothing."""
        from fewlabel.methods.networks.autocorrelation import homophily, morans_i

        name, measure = ("Moran's I", morans_i) if job.has_numbers else ("homophily", homophily)
        with job.attempt(name) as record:
            neighbors = self._neighbors(job)
            result = measure(job.data.y, **neighbors, permutations=self.permutations, random_state=job.seed())
            setting = "links" if "graph" in neighbors else "places"
            for metric in ("statistic", "expected", "adjusted", "p_value"):
                record(setting, metric, getattr(result, metric))
            low, high = np.quantile(result.null, [0.025, 0.975])
            job.save_plot_data("chance", pd.DataFrame({"low": [low], "high": [high]}))

    def _neighbors(self, job: Job) -> dict[str, Any]:
        data = job.data
        if isinstance(data, NodeTask):
            among = [own.undirected() for own in data.network.links.values() if own.source == own.target == data.target]
            graph = sum(among) if among else None
        elif places := self.places.get(job.dataset):
            return {"coordinates": data.X[select(places.columns, data.X.columns)], "geographic": places.geographic}
        else:
            graph = data.graph
        if graph is None:
            raise NotApplicable("no links join its rows, and it has no entry under `places`")
        return {"graph": graph}
