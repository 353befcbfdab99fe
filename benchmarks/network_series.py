"""RMSE on the hidden cells of six networks, with 20% of the cells known, and with a quarter of the nodes unobserved."""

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


def one_draw(data, observe, draw):
    rng, truth, found = np.random.default_rng(draw), data.Y.to_numpy(float), {}
    by_cell, by_node = rng.random(truth.shape) < 0.2, rng.permutation(truth.shape[1]) < 0.75 * truth.shape[1]
    shown = np.broadcast_to(by_cell if observe == "cells" else by_node, truth.shape)
    scored = ~shown & ~np.isnan(truth)
    for method in (*BASELINES, NetworkSeriesRegressor):
        model = method(geographic=data.geographic).fit(
            data.Y.where(shown), data.coordinates, data.graph, data.covariates
        )
        found[method.__name__] = np.sqrt(np.mean((model.transduction_.to_numpy() - truth)[scored] ** 2))
    return found | {"coverage": ((model.lower_ <= truth) & (truth <= model.upper_)).to_numpy()[scored].mean()}


if __name__ == "__main__":
    datasets = {name: load_dataset(name) for name in sys.argv[1:] or DEVELOPMENT + HELD_OUT}
    for name, own in datasets.items():
        print(f"{name}: autocorrelation {in_space(own):.2f} in space, {in_time(own.Y):.2f} in time")
    for observe in ("cells", "nodes"):
        draws = {name: [one_draw(own, observe, draw) for draw in range(N_DRAWS)] for name, own in datasets.items()}
        table = pd.DataFrame({name: pd.DataFrame(own).mean() for name, own in draws.items()}).T
        table["gain"] = 1 - table["NetworkSeriesRegressor"] / table[[own.__name__ for own in BASELINES]].min(axis=1)
        print(observe, table.round(4).to_string(), f"mean gain {table['gain'].mean():.3f}", sep="\n", flush=True)
