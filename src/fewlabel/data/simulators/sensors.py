"""Sensors in a square that measure a field, which drifts in time and is smooth in space."""

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt

from fewlabel.core.settings import Settings
from fewlabel.core.task import Task
from fewlabel.core.types.series import NetworkSeries

TASKS = (Task.NETWORK_SERIES,)


class Options(Settings):
    """Correlation falls to 1/e over a distance of `reach`, and to `memory` over one step."""

    n_times: PositiveInt = 200
    n_nodes: int = Field(40, ge=4, le=2000)
    reach: PositiveFloat = 0.5
    memory: float = Field(0.8, ge=0, lt=1)
    noise: NonNegativeFloat = 0.2
    seed: int = 0


def load(options: Options, task: str | None) -> NetworkSeries:
    """Draw the sensors' places and readings. Each sensor adds an offset of its own, and noise."""
    rng = np.random.default_rng(options.seed)
    shape = (options.n_times, options.n_nodes)
    places = rng.random((options.n_nodes, 2))
    distances = np.linalg.norm(places[:, None] - places, axis=2)
    correlations = np.exp(-distances / options.reach)

    # The field is a first-order autoregression of variance 1, whose shocks are correlated in space.
    field = rng.normal(size=shape) @ np.linalg.cholesky(correlations).T
    for t in range(1, len(field)):
        field[t] = options.memory * field[t - 1] + np.sqrt(1 - options.memory**2) * field[t]

    offsets = rng.normal(0, 0.3, options.n_nodes)
    readings = field + offsets + rng.normal(0, options.noise, shape)
    return NetworkSeries(pd.DataFrame(readings), places)
