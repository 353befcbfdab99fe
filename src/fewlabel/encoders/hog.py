"""Images as histograms of oriented gradients (Dalal and Triggs, 2005), which take no model."""

import numpy as np
from sklearn.preprocessing import normalize

SIDE = 32
# Edges are counted in this many cells each way, and colours, which vary less, in fewer.
N_CELLS = 6
N_COLOUR_CELLS = 4
N_DIRECTIONS = 12
N_FEATURES = N_CELLS**2 * N_DIRECTIONS + N_COLOUR_CELLS**2 * 3
# Shape counts for more than colour.
COLOUR_WEIGHT = 0.5


def hog(images: np.ndarray) -> np.ndarray:
    """Images × 32 × 32 × 3 as rows of length 1: the edges of 6 × 6 cells by direction, and 4 × 4 mean colours.

    A pixel is shared among the nearest cells and directions. In place of the paper's blocks, contrast is evened out by
    a square root.
    """
    edges = np.sqrt(_cell_means(_edges_by_direction(images.mean(axis=3)), N_CELLS))
    colours = (_cell_means(images, N_COLOUR_CELLS) - 0.5) / N_COLOUR_CELLS
    return normalize(np.hstack([normalize(edges), COLOUR_WEIGHT * colours]))


def _edges_by_direction(grey: np.ndarray) -> np.ndarray:
    """Images × height × width × directions: each pixel's gradient, shared between the two nearest directions."""
    down, across = np.gradient(grey, axis=(1, 2))
    strengths = np.hypot(down, across).ravel()
    directions = np.arctan2(down, across).ravel() / (2 * np.pi) * N_DIRECTIONS

    pixels = np.arange(len(directions))
    edges = np.zeros((len(directions), N_DIRECTIONS))
    for nearest in (np.floor(directions), np.floor(directions) + 1):
        share = 1 - np.abs(directions - nearest)
        edges[pixels, nearest.astype(int) % N_DIRECTIONS] = strengths * share
    return edges.reshape(*grey.shape, N_DIRECTIONS)


def _cell_means(maps: np.ndarray, n_cells: int) -> np.ndarray:
    """A row for each image: the mean of each channel in `n_cells` × `n_cells` cells that overlap."""
    places = (np.arange(SIDE) + 0.5) / SIDE * n_cells - 0.5
    nearness = np.maximum(1 - np.abs(places - np.arange(n_cells)[:, None]), 0)
    shares = normalize(nearness, "l1")

    by_row = shares @ maps.reshape(len(maps), SIDE, -1)
    by_cell = shares @ by_row.reshape(len(maps), n_cells, SIDE, -1)
    return by_cell.reshape(len(maps), -1)
