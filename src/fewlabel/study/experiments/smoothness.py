"""How far similar rows share their labels, to set beside the gains that other experiments measured."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from fewlabel.core.learning.inputs import take_rows
from fewlabel.core.settings import Name, Settings
from fewlabel.methods.graph.builder import N_NEIGHBORS, NeighborGraph
from fewlabel.methods.networks.autocorrelation import homophily, morans_i
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit, FitId
from fewlabel.study.evaluation.predictions import Measurement
from fewlabel.study.experiment import Experiment


class Family(Settings):
    """Methods whose gains over their twins are averaged, and the experiment of the study that scores them."""

    experiment: Name
    methods: tuple[Name, ...] = Field(min_length=1)


class Smoothness(Experiment):
    """Chance-corrected homophily for classes and Moran's I for numbers, on the graph that the graph methods build."""

    tasks = ("binary", "multiclass", "regression")
    uses_splits = False
    needs_methods = False

    families: dict[str, Family] = Field(min_length=1)
    # Neighbours are nearer in a larger sample, so all datasets are measured at about one size.
    max_rows: PositiveInt | None = 1000
    n_neighbors: PositiveInt = N_NEIGHBORS
    views: tuple[str, ...] = ("smoothness",)

    def needs(self) -> dict[str, tuple[str, ...]]:
        """The experiments and methods of its families."""
        needed: dict[str, tuple[str, ...]] = {}
        for family in self.families.values():
            needed[family.experiment] = needed.get(family.experiment, ()) + family.methods
        return needed

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Measure on `repeats` samples. The true labels describe the dataset, and no method is fitted."""
        members = [(name, own.experiment, method) for name, own in self.families.items() for method in own.methods]
        evaluation.save_plot_data("families", pd.DataFrame(members, columns=["family", "experiment", "method"]))
        name, measure = ("Moran's I", morans_i) if evaluation.task.kind == "numbers" else ("homophily", homophily)
        for repeat in range(self.repeats):
            yield Fit(FitId(name, repeat=repeat), partial(self._measure, evaluation, measure, repeat))

    def _measure(self, evaluation: Evaluation, measure: Callable[..., Any], repeat: int) -> list[Measurement]:
        table = evaluation.data
        rows = np.random.default_rng(evaluation.seed(repeat)).permutation(np.flatnonzero(table.known))[: self.max_rows]
        graph = NeighborGraph(self.n_neighbors).fit(take_rows(table.X, rows)).weights_
        # The value by chance has a closed form, so the permutation test is not needed.
        return [
            Measurement("neighbors", "smoothness", measure(take_rows(table.y, rows), graph, permutations=1).adjusted)
        ]
