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

# Turns a scene by about 37°, so that neither feature separates the classes by itself.
_ROTATION = np.array([[0.8, 0.6], [-0.6, 0.8]])

# Rows, their classes, and the positions of the labelled ones.
Scene = tuple[np.ndarray, np.ndarray, np.ndarray]


class Options(Settings):
    """How many `draws` of each scene to make."""

    draws: PositiveInt = 10


def load(options: Options, task: str | None) -> dict[str, list[Table]]:
    """Return the draws of each scene by its name, as tables with one split."""
    tables = {}
    for draw_scene in SCENES:
        seeds = range(options.draws)
        tables[draw_scene.__name__] = [_as_table(draw_scene(np.random.default_rng(seed)), seed) for seed in seeds]
    return tables


def _as_table(scene: Scene, repeat: int) -> Table:
    """Turn a scene into a table, whose split has labelled and unlabelled rows but no test rows."""
    X, y, labeled = scene
    unlabeled = np.setdiff1d(np.arange(len(y)), labeled)
    split = Split(np.sort(labeled), unlabeled, np.empty(0, int), repeat, len(labeled))
    return Table(pd.DataFrame(X, columns=["x", "y"]), pd.Series(y.astype(int), dtype="category"), splits=[split])


def _draw_per_class(y: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Return the positions of `count` random rows of each class."""
    return np.concatenate([rng.choice(np.flatnonzero(y == label), count, replace=False) for label in np.unique(y)])


def bands(rng: np.random.Generator) -> Scene:
    """Three long strips, with one label in each."""
    y = np.arange(N_ROWS) % 3
    X = np.column_stack([np.linspace(0, 1, N_ROWS), y / 2 + rng.uniform(-0.08, 0.08, N_ROWS)])
    return X, y, _draw_per_class(y, 1, rng)


def moons(rng: np.random.Generator) -> Scene:
    """Two interlocking half circles, with one label in each."""
    y = np.arange(N_ROWS) % 2
    angle = np.linspace(0, np.pi, N_ROWS)
    arc = np.column_stack([np.cos(angle), np.sin(angle)])
    X = np.where(y[:, None] == 1, [1, 0.5] - arc, arc) + rng.normal(0, 0.07, arc.shape)
    return X, y, _draw_per_class(y, 1, rng)


def gaussians(rng: np.random.Generator) -> Scene:
    """Two long Gaussians side by side, with three labels in each."""
    y = np.arange(N_ROWS) % 2
    X = rng.normal(0, [1.5, 0.35], (N_ROWS, 2)) + np.outer(y, [0, 1.7])
    return X @ _ROTATION, y, _draw_per_class(y, 3, rng)


def gap(rng: np.random.Generator) -> Scene:
    """Two classes with an empty strip between them, and two labels in each."""
    y = np.arange(N_ROWS) % 2
    X = rng.uniform([-1.5, 0.3], [1.5, 2], (N_ROWS, 2)) * (2 * y[:, None] - 1)
    return X, y, _draw_per_class(y, 2, rng)


def uneven(rng: np.random.Generator) -> Scene:
    """One class holds 85% of the rows, but each has three labels."""
    y = (np.arange(N_ROWS) < 0.15 * N_ROWS).astype(int)
    return rng.normal(size=(N_ROWS, 2)) + 3 * y[:, None], y, _draw_per_class(y, 3, rng)


def drift(rng: np.random.Generator) -> Scene:
    """Two long Gaussians close together. Their four labels each lie off centre, so a line through them is tilted."""
    y = np.arange(N_ROWS) % 2
    X = rng.normal(0, [1.5, 0.35], (N_ROWS, 2)) + np.outer(y, [0, 1.2])
    near = np.flatnonzero(np.abs(X[:, 0] - 0.3 * (2 * y - 1)) < 1.5)
    return X @ _ROTATION, y, near[_draw_per_class(y[near], 4, rng)]


def columns(rng: np.random.Generator) -> Scene:
    """Two clusters, left and right. The classes are top and bottom, and four of each one's five labels lie together."""
    X = rng.normal(0, [0.25, 1], (N_ROWS, 2)) + np.outer(np.arange(N_ROWS) % 2, [3, 0])
    y = X[:, 1] > 0
    is_left = X[:, 0] < 1.5
    is_near_boundary = np.abs(np.abs(X[:, 1]) - 0.5) < 0.3

    # Most labels lie at the top left and the bottom right, and so suggest that the clusters are the classes.
    misleading = np.flatnonzero(is_near_boundary & (y == is_left))
    revealing = np.flatnonzero(is_near_boundary & (y != is_left))
    labeled = [misleading[_draw_per_class(y[misleading], 4, rng)], revealing[_draw_per_class(y[revealing], 1, rng)]]
    return X, y, np.concatenate(labeled)


def slant(rng: np.random.Generator) -> Scene:
    """The rows of `gap`, with classes that meet on a diagonal across the empty strip. Two labels face each other."""
    X, _, _ = gap(rng)
    y = X.sum(axis=1) > 0
    labeled = [np.hypot(*(X - spot).T).argmin() for spot in ([0.9, 1.6], [-0.9, -1.6])]
    return X, y, np.array(labeled)


def stripes(rng: np.random.Generator) -> Scene:
    """Four level strips. The classes are left and right, with two labels in each."""
    X = np.column_stack([rng.uniform(-1, 1, N_ROWS), np.arange(N_ROWS) % 4 + rng.normal(0, 0.08, N_ROWS)])
    y = X[:, 0] > 0
    return X, y, _draw_per_class(y, 2, rng)


def rings(rng: np.random.Generator) -> Scene:
    """Two rings, each cut in half by the classes. One label lies at the middle of a half of each ring."""
    radius = 1 + np.arange(N_ROWS) % 2
    angle = np.linspace(0, 2 * np.pi, N_ROWS)
    X = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)]) + rng.normal(0, 0.08, (N_ROWS, 2))
    return X, X[:, 0] > 0, np.array([1, N_ROWS // 2])


SCENES: tuple[Callable[[np.random.Generator], Scene], ...] = (
    bands, moons, gaussians, gap, uneven, drift, columns, slant, stripes, rings,
)  # fmt: skip
