"""The kind `smoothness`: how far similar rows share their labels, to set beside other experiments' gains."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from fewlabel.core.learning.inputs import take_rows
from fewlabel.core.settings import Name, Settings
from fewlabel.methods.graph.builder import N_NEIGHBORS, NeighborGraph
from fewlabel.methods.networks.autocorrelation import Autocorrelation, homophily, morans_i
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit, FitId
from fewlabel.study.evaluation.predictions import Measurement
from fewlabel.study.experiment import Experiment


class Family(Settings):
    """Methods whose gains over their twins are averaged, and the experiment of the study that scores them."""

    experiment: Name
    methods: tuple[Name, ...] = Field(min_length=1)


class SmoothnessExperiment(Experiment):
    """Experiment that measures autocorrelation on the graph of nearest neighbours that the graph methods build.

    The measure is homophily for classes and Moran's I for numbers, corrected for chance.
    """

    tasks = ("binary", "multiclass", "regression")
    uses_splits = False
    needs_methods = False

    families: dict[str, Family] = Field(min_length=1)
    # Neighbours are nearer in a larger sample, so all datasets are measured at about one size.
    max_rows: PositiveInt | None = 1000
    n_neighbors: PositiveInt = N_NEIGHBORS
    views: tuple[str, ...] = ("smoothness",)

    def required_experiments(self) -> dict[str, tuple[str, ...]]:
        """Name the experiments that score its families, each with their methods."""
        required: dict[str, tuple[str, ...]] = {}
        for family in self.families.values():
            required[family.experiment] = required.get(family.experiment, ()) + family.methods
        return required

    def fits(self, evaluation: Evaluation) -> Iterator[Fit]:
        """Yield a measurement on each of `repeats` samples. It uses the true labels, and fits no method."""
        members = []
        for name, family in self.families.items():
            members += [(name, family.experiment, method) for method in family.methods]
        evaluation.save_plot_data("families", pd.DataFrame(members, columns=["family", "experiment", "method"]))

        for repeat in range(self.repeats):
            if evaluation.task.target_type == "numbers":
                yield Fit(FitId("Moran's I", repeat=repeat), partial(self._measure, evaluation, morans_i, repeat))
            else:
                yield Fit(FitId("homophily", repeat=repeat), partial(self._measure, evaluation, homophily, repeat))

    def _measure(
        self, evaluation: Evaluation, statistic: Callable[..., Autocorrelation], repeat: int
    ) -> list[Measurement]:
        """Compute the statistic on the neighbour graph of a random sample of the rows with a label."""
        table = evaluation.data
        rng = np.random.default_rng(evaluation.seed(repeat))
        rows = rng.permutation(np.flatnonzero(table.known))[: self.max_rows]
        graph = NeighborGraph(self.n_neighbors).fit(take_rows(table.X, rows)).weights_

        # The value by chance has a closed form, so the permutation test is not needed.
        result = statistic(take_rows(table.y, rows), graph, permutations=1)
        return [Measurement("neighbors", "smoothness", result.adjusted)]
