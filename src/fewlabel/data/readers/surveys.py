"""Published series on networks, each in its own `layout`. Nodes that have no value at all are left out."""

import json
from collections.abc import Callable
from typing import Literal

import numpy as np
import pandas as pd

from fewlabel.core.settings import Settings
from fewlabel.core.task import Task
from fewlabel.core.types.series import NetworkSeries
from fewlabel.data.files import File, fixed_layout
from fewlabel.data.formats.arrays import open_numbers, read_numbers
from fewlabel.data.links import adjacency

TASKS = (Task.NETWORK_SERIES,)


class Options(Settings):
    """The `files`, in the order of the arguments of the layout's function."""

    layout: Literal["noaa", "metr", "england", "portal", "larch"]
    files: list[File]


@fixed_layout
def load(options: Options, task: str | None) -> NetworkSeries:
    """The table of time × nodes, and where the nodes are."""
    return _LAYOUTS[options.layout](*options.files)


def _noaa(temperatures: File, stations: File) -> NetworkSeries:
    Y = pd.DataFrame(read_numbers(temperatures, float)).replace(-9999, np.nan).dropna(axis=1, how="all")
    return NetworkSeries(Y, read_numbers(stations, float)[Y.columns, 1:], geographic=True)


def _metr(speeds: File, weights: File, sensors: File) -> NetworkSeries:
    places = pd.read_csv(open_numbers(sensors), index_col="sensor_id")[["latitude", "longitude"]]
    graph = read_numbers(weights, float, delimiter=",")
    return NetworkSeries(pd.read_csv(open_numbers(speeds)), places, graph, geographic=True)


def _england(file: File) -> NetworkSeries:
    """Travel between regions changes daily. A link weighs as on its busiest day."""
    content = json.load(open_numbers(file))
    Y, links = pd.DataFrame(content["y"], dtype=float), content["edge_mapping"]
    pairs, weights = (
        np.concatenate([links[key][day] for day in links["edge_index"]]) for key in ("edge_index", "edge_weight")
    )
    return NetworkSeries(Y, graph=adjacency(pairs, Y.shape[1], weights))


def _portal(counts: File, censuses: File, points: File) -> NetworkSeries:
    """The logarithm of 1 + the plants in a quadrat. A quadrat that was counted and has no row had none."""
    keys = ["year", "season", "plot", "quadrat"]
    plants = pd.read_csv(open_numbers(counts), usecols=[*keys, "abundance"]).groupby(keys)["abundance"].sum()
    visits = pd.read_csv(open_numbers(censuses)).query("censused == 1").join(plants, on=keys).fillna({"abundance": 0})
    visits["date"] = pd.to_datetime(
        visits["year"].astype(str) + visits["season"].map({"winter": "-03", "summer": "-09"})
    )
    Y = np.log1p(visits.pivot_table("abundance", "date", ["plot", "quadrat"]))
    places = pd.read_csv(open_numbers(points)).query("type == 'quadrat'").astype({"plot": int, "number": int})
    places = places.set_index(["plot", "number"]).loc[Y.columns, ["east", "north"]]
    is_summer = (Y.index.month == 9)[:, None, None]
    return NetworkSeries(Y.set_axis(range(Y.shape[1]), axis=1), places.to_numpy(), covariates=is_summer)


def _larch(file: File) -> NetworkSeries:
    import rdata

    sites = rdata.read_rda(file.open(), default_encoding="ascii")["lbm"].to_numpy(float)
    return NetworkSeries(pd.DataFrame(sites[:, 2:].T), sites[:, :2])


_LAYOUTS: dict[str, Callable[..., NetworkSeries]] = {
    "noaa": _noaa, "metr": _metr, "england": _england, "portal": _portal, "larch": _larch,
}  # fmt: skip
