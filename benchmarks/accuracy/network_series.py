"""RMSE on the hidden cells of six networks, with 20% of the cells known, and with a quarter of the nodes unobserved.

python -m benchmarks.accuracy.network_series [DATASET ...]
"""

import sys

import numpy as np
import pandas as pd

from fewlabel import InverseDistance, Kriging, NetworkSeriesRegressor, TimeInterpolation
from fewlabel.data.catalogue import load_dataset
from fewlabel.methods.series.autocorrelation import in_space, in_time

DEVELOPMENT = ["noaa_tmax", "metr_la_week", "larch_budmoth"]
HELD_OUT = ["beijing_pm25", "england_covid", "portal_plants"]
BASELINES = [InverseDistance, TimeInterpolation, Kriging]
N_DRAWS = 3
KNOWN_CELLS = 0.2
OBSERVED_NODES = 0.75


def one_draw(data, observe, seed):
    """Each method's RMSE on the hidden cells, and the share of them that our intervals cover."""
    rng = np.random.default_rng(seed)
    truth = data.Y.to_numpy(float)
    n_nodes = truth.shape[1]
    by_cell = rng.random(truth.shape) < KNOWN_CELLS
    by_node = rng.permutation(n_nodes) < OBSERVED_NODES * n_nodes
    is_shown = np.broadcast_to(by_cell if observe == "cells" else by_node, truth.shape)
    is_scored = ~is_shown & ~np.isnan(truth)

    figures = {}
    for method in (*BASELINES, NetworkSeriesRegressor):
        model = method(geographic=data.geographic)
        model.fit(data.Y.where(is_shown), data.coordinates, data.graph, data.covariates)
        errors = (model.transduction_.to_numpy() - truth)[is_scored]
        figures[method.__name__] = np.sqrt(np.mean(errors**2))

    is_covered = ((model.lower_ <= truth) & (truth <= model.upper_)).to_numpy()
    return figures | {"coverage": is_covered[is_scored].mean()}


def main(names):
    datasets = {name: load_dataset(name) for name in names}
    for name, data in datasets.items():
        print(f"{name}: autocorrelation {in_space(data):.2f} in space, {in_time(data.Y):.2f} in time")

    for observe in ("cells", "nodes"):
        means = {}
        for name, data in datasets.items():
            means[name] = pd.DataFrame([one_draw(data, observe, seed) for seed in range(N_DRAWS)]).mean()
        table = pd.DataFrame(means).T
        best_baseline = table[[method.__name__ for method in BASELINES]].min(axis=1)
        table["gain"] = 1 - table["NetworkSeriesRegressor"] / best_baseline
        print(observe, table.round(4).to_string(), f"mean gain {table['gain'].mean():.3f}", sep="\n", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or DEVELOPMENT + HELD_OUT)
