"""Series that hold one event: a plateau, a rise or a fall, as in the cylinder-bell-funnel problem."""

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeFloat, PositiveInt

from fewlabel.core.settings import Settings
from fewlabel.core.types.series import as_column
from fewlabel.core.types.table import Table

TASKS = ("multiclass", "regression")
SHAPES = {"cylinder": (1, 1), "bell": (0, 1), "funnel": (1, 0)}


class Options(Settings):
    """A series is between three quarters of `length` and all of it. Each channel has `noise` of its own."""

    n_series: PositiveInt = 300
    n_channels: PositiveInt = 1
    length: int = Field(64, ge=16)
    noise: NonNegativeFloat = 0.25
    seed: int = 0


def load(options: Options, task: str | None) -> Table:
    """The class is the event's shape, and the number is the share of the series that it lasts."""
    rng, n = np.random.default_rng(options.seed), options.n_series
    shapes, starts, shares = rng.choice(list(SHAPES), n), rng.uniform(0.05, 0.3, n), rng.uniform(0.25, 0.65, n)
    cases = []
    for shape, start, share in zip(shapes, starts, shares, strict=True):
        times = np.linspace(0, 1, rng.integers(options.length * 3 // 4, options.length + 1))
        event = np.interp(times, [start, start + share], SHAPES[shape], left=0, right=0)
        heights = rng.normal(1, 0.2, (options.n_channels, 1))
        cases.append(heights * event + rng.normal(0, options.noise, (options.n_channels, len(times))))
    y = (
        pd.Series(shares, name="duration")
        if task == "regression"
        else pd.Series(shapes, dtype="category", name="shape")
    )
    return Table(as_column(cases).to_frame(), y)
