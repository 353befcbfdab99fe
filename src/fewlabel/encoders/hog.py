"""Images as histograms of oriented gradients (Dalal and Triggs, 2005), which take no model."""

import numpy as np
from sklearn.preprocessing import normalize

SIDE = 32
N_CELLS = 6
N_DIRECTIONS = 12
N_COLOUR_CELLS = 4
COLOUR_WEIGHT = 0.5


def hog(images: np.ndarray) -> np.ndarray:
    """Images × 32 × 32 × 3 as rows of length 1: the edges of 6 × 6 cells by direction, and 4 × 4 mean colours.

    A pixel is shared among the nearest cells and directions. In place of the paper's blocks, contrast is evened out by
    a square root.
    """
    down, across = np.gradient(images.mean(axis=3), axis=(1, 2))
    turns, strengths = np.arctan2(down, across).ravel() / (2 * np.pi) * N_DIRECTIONS, np.hypot(down, across).ravel()
    below, by_direction = np.floor(turns), np.zeros((len(turns), N_DIRECTIONS))
    for direction in (below, below + 1):
        nearness = 1 - np.abs(turns - direction)
        by_direction[np.arange(len(turns)), direction.astype(int) % N_DIRECTIONS] = strengths * nearness
    edges = np.sqrt(_pooled(by_direction.reshape(*down.shape, -1), N_CELLS))
    colours = (_pooled(images, N_COLOUR_CELLS) - 0.5) / N_COLOUR_CELLS
    return normalize(np.hstack([normalize(edges), COLOUR_WEIGHT * colours]))


def _pooled(maps: np.ndarray, n_cells: int) -> np.ndarray:
    places = (np.arange(SIDE) + 0.5) / SIDE * n_cells - 0.5
    shares = normalize(np.maximum(1 - np.abs(places - np.arange(n_cells)[:, None]), 0), "l1")
    by_row = shares @ maps.reshape(len(maps), SIDE, -1)
    return (shares @ by_row.reshape(len(maps), n_cells, SIDE, -1)).reshape(len(maps), -1)
