"""Grey images that come as arrays: HDF5 groups of `data` and `target`, or a pickle of (images, classes) pairs."""

import numpy as np
import pandas as pd
from pydantic import PositiveInt

from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table
from fewlabel.data.files import File, fixed_layout
from fewlabel.data.formats.pickles import read_pickle
from fewlabel.data.limits import check_bytes

TASKS = ("binary", "multiclass")


class Options(Settings):
    """The `groups` of an HDF5 file; without them, the file is a pickle."""

    path: File
    image_shape: tuple[PositiveInt, ...]
    groups: tuple[str, ...] = ()


@fixed_layout
def load(options: Options, task: str | None) -> Table:
    """Read all parts as one table, with a column for each pixel."""
    parts = _read_hdf5(options.path, options.groups) if options.groups else read_pickle(options.path)
    images = np.concatenate([images for images, _ in parts])
    classes = np.concatenate([classes for _, classes in parts])
    X = pd.DataFrame(images.reshape(len(images), -1)).add_prefix("pixel ")
    return Table(X, pd.Series(classes, dtype="category", name="class"), image_shape=options.image_shape)


def _read_hdf5(file: File, groups: tuple[str, ...]) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return the images and the classes of each group, unless they would take too much memory."""
    import h5py

    with h5py.File(file.open()) as hdf5:
        stored = [(hdf5[group]["data"], hdf5[group]["target"]) for group in groups]
        check_bytes(sum(images.nbytes + classes.nbytes for images, classes in stored))
        return [(images[:], classes[:]) for images, classes in stored]
