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
NOAA_MISSING = -9999
# The month that stands for each of Portal's two censuses of a year.
PORTAL_MONTHS = {"winter": 3, "summer": 9}


class Options(Settings):
    """The `files`, in the order of the arguments of the layout's function."""

    layout: Literal["noaa", "metr", "england", "portal", "larch"]
    files: list[File]


@fixed_layout
def load(options: Options, task: str | None) -> NetworkSeries:
    """Read the table of time × nodes, and where the nodes are."""
    return _LAYOUTS[options.layout](*options.files)


def _read_noaa(temperatures: File, stations: File) -> NetworkSeries:
    """Read the temperatures at NOAA's weather stations."""
    Y = pd.DataFrame(read_numbers(temperatures, float)).replace(NOAA_MISSING, np.nan).dropna(axis=1, how="all")
    places = read_numbers(stations, float)[Y.columns, 1:]
    return NetworkSeries(Y, places, geographic=True)


def _read_metr(speeds: File, weights: File, sensors: File) -> NetworkSeries:
    """Read the traffic speeds at the road sensors of Los Angeles, with the weights of their links."""
    places = pd.read_csv(open_numbers(sensors), index_col="sensor_id")[["latitude", "longitude"]]
    graph = read_numbers(weights, float, delimiter=",")
    return NetworkSeries(pd.read_csv(open_numbers(speeds)), places, graph, geographic=True)


def _read_england(file: File) -> NetworkSeries:
    """Read England's COVID-19 cases by region. Travel changes daily, and a link weighs as on its busiest day."""
    content = json.load(open_numbers(file))
    Y = pd.DataFrame(content["y"], dtype=float)

    links = content["edge_mapping"]
    days = list(links["edge_index"])
    pairs = np.concatenate([links["edge_index"][day] for day in days])
    weights = np.concatenate([links["edge_weight"][day] for day in days])
    return NetworkSeries(Y, graph=adjacency(pairs, Y.shape[1], weights))


def _read_portal(counts: File, censuses: File, points: File) -> NetworkSeries:
    """Read the Portal Project's plant censuses, as the logarithm of 1 + the plants in each quadrat."""
    keys = ["year", "season", "plot", "quadrat"]
    plants = pd.read_csv(open_numbers(counts), usecols=[*keys, "abundance"]).groupby(keys)["abundance"].sum()
    visits = pd.read_csv(open_numbers(censuses)).query("censused == 1")
    # A quadrat that was counted and has no row had no plants.
    visits = visits.join(plants, on=keys).fillna({"abundance": 0})
    months = visits["season"].map({season: f"-{month:02}" for season, month in PORTAL_MONTHS.items()})
    visits["date"] = pd.to_datetime(visits["year"].astype(str) + months)
    Y = np.log1p(visits.pivot_table("abundance", "date", ["plot", "quadrat"]))

    places = pd.read_csv(open_numbers(points)).query("type == 'quadrat'").astype({"plot": int, "number": int})
    places = places.set_index(["plot", "number"]).loc[Y.columns, ["east", "north"]]
    is_summer = (Y.index.month == PORTAL_MONTHS["summer"])[:, None, None]
    return NetworkSeries(Y.set_axis(range(Y.shape[1]), axis=1), places.to_numpy(), covariates=is_summer)


def _read_larch(file: File) -> NetworkSeries:
    """Read the larch budmoth survey, which has a row for each site: two coordinates, and then its series."""
    import rdata

    sites = rdata.read_rda(file.open(), default_encoding="ascii")["lbm"].to_numpy(float)
    return NetworkSeries(pd.DataFrame(sites[:, 2:].T), sites[:, :2])


_LAYOUTS: dict[str, Callable[..., NetworkSeries]] = {
    "noaa": _read_noaa,
    "metr": _read_metr,
    "england": _read_england,
    "portal": _read_portal,
    "larch": _read_larch,
}
