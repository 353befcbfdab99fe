"""Thresholds to be learned, uniform on [0, 1]."""

import numpy as np
from pydantic import PositiveInt

from fewlabel.core.settings import Settings

TASKS = ("threshold",)


class Options(Settings):
    """How many thresholds to draw."""

    count: PositiveInt = 1000
    seed: int = 0


def load(options: Options, task: str | None = None) -> np.ndarray:
    """Draw the thresholds."""
    return np.random.default_rng(options.seed).random(options.count)
