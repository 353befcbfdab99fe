"""Small two-dimensional problems that show a method's assumption holding, or failing."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from fewlabel.core.protocol.splits import Split
from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table

TASKS = ("scenes",)
N_ROWS = 300

# Rows, their classes, and the positions of the labelled ones.
Scene = tuple[np.ndarray, np.ndarray, np.ndarray]


class Options(Settings):
    """How many `draws` of each scene to make."""

    draws: PositiveInt = 10


def load(options: Options, task: str | None) -> dict[str, list[Table]]:
    """Each scene's draws, as tables with one split."""
    return {
        scene.__name__: [_table(scene(np.random.default_rng(draw)), draw) for draw in range(options.draws)]
        for scene in SCENES
    }


def _table(scene: Scene, draw: int) -> Table:
    X, y, labeled = scene
    split = Split(np.sort(labeled), np.setdiff1d(np.arange(len(y)), labeled), np.empty(0, int), draw, len(labeled))
    return Table(pd.DataFrame(X, columns=["x", "y"]), pd.Series(y.astype(int), dtype="category"), splits=[split])


def _some_of_each(y: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    return np.concatenate([rng.choice(np.flatnonzero(y == c), count, replace=False) for c in np.unique(y)])


def bands(rng: np.random.Generator) -> Scene:
    """Three long strips, with one label in each."""
    y = np.arange(N_ROWS) % 3
    X = np.column_stack([np.linspace(0, 1, N_ROWS), y / 2 + rng.uniform(-0.08, 0.08, N_ROWS)])
    return X, y, _some_of_each(y, 1, rng)


def moons(rng: np.random.Generator) -> Scene:
    """Two interlocking half circles, with one label in each."""
    y, angle = np.arange(N_ROWS) % 2, np.linspace(0, np.pi, N_ROWS)
    arc = np.column_stack([np.cos(angle), np.sin(angle)])
    return np.where(y[:, None], [1, 0.5] - arc, arc) + rng.normal(0, 0.07, arc.shape), y, _some_of_each(y, 1, rng)


def gaussians(rng: np.random.Generator) -> Scene:
    """Two long Gaussians side by side, with three labels in each."""
    y = np.arange(N_ROWS) % 2
    X = rng.normal(0, [1.5, 0.35], (N_ROWS, 2)) + np.outer(y, [0, 1.7])
    return X @ [[0.8, 0.6], [-0.6, 0.8]], y, _some_of_each(y, 3, rng)


def gap(rng: np.random.Generator) -> Scene:
    """Two classes with an empty strip between them, and two labels in each."""
    y = np.arange(N_ROWS) % 2
    X = rng.uniform([-1.5, 0.3], [1.5, 2], (N_ROWS, 2)) * (2 * y[:, None] - 1)
    return X, y, _some_of_each(y, 2, rng)


def uneven(rng: np.random.Generator) -> Scene:
    """One class holds 85% of the rows, but each has three labels."""
    y = (np.arange(N_ROWS) < 0.15 * N_ROWS).astype(int)
    return rng.normal(size=(N_ROWS, 2)) + 3 * y[:, None], y, _some_of_each(y, 3, rng)


def drift(rng: np.random.Generator) -> Scene:
    """Two long Gaussians close together. Their four labels each lie off centre, so a line through them is tilted."""
    y = np.arange(N_ROWS) % 2
    X = rng.normal(0, [1.5, 0.35], (N_ROWS, 2)) + np.outer(y, [0, 1.2])
    near = np.flatnonzero(np.abs(X[:, 0] - 0.3 * (2 * y - 1)) < 1.5)
    return X @ [[0.8, 0.6], [-0.6, 0.8]], y, near[_some_of_each(y[near], 4, rng)]


def columns(rng: np.random.Generator) -> Scene:
    """Two clusters, left and right. The classes are top and bottom, and four of each one's five labels lie together."""
    X = rng.normal(0, [0.25, 1], (N_ROWS, 2)) + np.outer(np.arange(N_ROWS) % 2, [3, 0])
    y, left, near = X[:, 1] > 0, X[:, 0] < 1.5, np.abs(np.abs(X[:, 1]) - 0.5) < 0.3
    sides = (np.flatnonzero(near & (y == left)), 4), (np.flatnonzero(near & (y != left)), 1)
    return X, y, np.concatenate([rows[_some_of_each(y[rows], count, rng)] for rows, count in sides])


def slant(rng: np.random.Generator) -> Scene:
    """The rows of `gap`, with classes that meet on a diagonal across the empty strip. Two labels face each other."""
    X = gap(rng)[0]
    return X, X.sum(axis=1) > 0, np.array([np.hypot(*(X - spot).T).argmin() for spot in ([0.9, 1.6], [-0.9, -1.6])])


def stripes(rng: np.random.Generator) -> Scene:
    """Four level strips. The classes are left and right, with two labels in each."""
    X = np.column_stack([rng.uniform(-1, 1, N_ROWS), np.arange(N_ROWS) % 4 + rng.normal(0, 0.08, N_ROWS)])
    return X, X[:, 0] > 0, _some_of_each(X[:, 0] > 0, 2, rng)


def rings(rng: np.random.Generator) -> Scene:
    """Two rings, each cut in half by the classes. One label lies at the middle of a half of each ring."""
    radius, angle = 1 + np.arange(N_ROWS) % 2, np.linspace(0, 2 * np.pi, N_ROWS)
    X = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]) + rng.normal(0, 0.08, (N_ROWS, 2))
    return X, X[:, 0] > 0, np.array([1, N_ROWS // 2])


SCENES: tuple[Callable[[np.random.Generator], Scene], ...] = (
    bands, moons, gaussians, gap, uneven, drift, columns, slant, stripes, rings,
)  # fmt: skip
