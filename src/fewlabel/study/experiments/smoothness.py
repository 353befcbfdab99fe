"""How far similar rows share their labels, to set beside the gains that other experiments measured."""

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from fewlabel.core.learning.inputs import take_rows
from fewlabel.core.settings import Name, Settings
from fewlabel.methods.graph.builder import N_NEIGHBORS, NeighborGraph
from fewlabel.methods.networks.autocorrelation import homophily, morans_i
from fewlabel.study.experiment import Experiment
from fewlabel.study.job import Job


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

    def run(self, job: Job) -> None:
        """Measure on `repeats` samples. The true labels describe the dataset, and no method is fitted."""
        members = [(name, own.experiment, method) for name, own in self.families.items() for method in own.methods]
        job.save_plot_data("families", pd.DataFrame(members, columns=["family", "experiment", "method"]))
        name, measure = ("Moran's I", morans_i) if job.has_numbers else ("homophily", homophily)
        for repeat in range(self.repeats):
            with job.attempt(name, repeat=repeat) as record:
                rows = np.random.default_rng(job.seed(repeat)).permutation(np.flatnonzero(job.data.known))
                rows = rows[: self.max_rows]
                graph = NeighborGraph(self.n_neighbors).fit(take_rows(job.data.X, rows)).weights_
                # The value by chance has a closed form, so the permutation test is not needed.
                record("neighbors", "smoothness", measure(take_rows(job.data.y, rows), graph, permutations=1).adjusted)
