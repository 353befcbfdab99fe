"""Series that hold one event: a plateau, a rise or a fall, as in the cylinder-bell-funnel problem."""

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeFloat, PositiveInt

from fewlabel.core.settings import Settings
from fewlabel.core.types.series import as_column
from fewlabel.core.types.table import Table

TASKS = ("multiclass", "regression")
# An event's height at its start and at its end.
SHAPES = {"cylinder": (1, 1), "bell": (0, 1), "funnel": (1, 0)}


class Options(Settings):
    """A series is between three quarters of `length` and all of it. Each channel has `noise` of its own."""

    n_series: PositiveInt = 300
    n_channels: PositiveInt = 1
    length: int = Field(64, ge=16)
    noise: NonNegativeFloat = 0.25
    seed: int = 0


def load(options: Options, task: str | None) -> Table:
    """Draw the series. The class is the event's shape, and the number is the share of the series that it lasts."""
    rng = np.random.default_rng(options.seed)
    shapes = rng.choice(list(SHAPES), options.n_series)
    starts = rng.uniform(0.05, 0.3, options.n_series)
    durations = rng.uniform(0.25, 0.65, options.n_series)

    series = []
    for shape, start, duration in zip(shapes, starts, durations, strict=True):
        length = rng.integers(options.length * 3 // 4, options.length + 1)
        event = np.interp(np.linspace(0, 1, length), [start, start + duration], SHAPES[shape], left=0, right=0)
        heights = rng.normal(1, 0.2, (options.n_channels, 1))
        series.append(heights * event + rng.normal(0, options.noise, (options.n_channels, length)))

    X = as_column(series).to_frame()
    if task == "regression":
        return Table(X, pd.Series(durations, name="duration"))
    return Table(X, pd.Series(shapes, dtype="category", name="shape"))
