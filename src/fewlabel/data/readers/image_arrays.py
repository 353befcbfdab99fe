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
    """All parts as one table, with a column for each pixel."""
    if options.groups:
        import h5py

        with h5py.File(options.path.open()) as file:
            stored = [(file[group]["data"], file[group]["target"]) for group in options.groups]
            check_bytes(sum(array.nbytes for pair in stored for array in pair))
            parts = [(images[:], classes[:]) for images, classes in stored]
    else:
        parts = read_pickle(options.path)
    images, classes = map(np.concatenate, zip(*parts, strict=True))
    X = pd.DataFrame(images.reshape(len(images), -1)).add_prefix("pixel ")
    return Table(X, pd.Series(classes, dtype="category", name="class"), image_shape=options.image_shape)
