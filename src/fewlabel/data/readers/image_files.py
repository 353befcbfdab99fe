"""Published collections of small images, each in a layout of its own."""

import json
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field, PositiveInt

from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table
from fewlabel.data.files import File, fixed_layout
from fewlabel.data.formats.matlab import read_variables

TASKS = ("binary", "multiclass")
SPRITE_ROWS = 1000


class Options(Settings):
    """The `images`, and for some layouts a file of `labels`.

    `sprites` are PNG files named `…_<batch>.png`, with an image in each row of pixels, and a list of labels inside a
    script. `idx` is MNIST's format, `medmnist` an npz file of its three parts, and `matlab` has `fea` and `gnd`.
    """

    layout: Literal["sprites", "idx", "medmnist", "matlab"]
    images: list[File] = Field(min_length=1)
    labels: File | None = None
    image_shape: tuple[PositiveInt, ...]


@fixed_layout
def load(options: Options, task: str | None) -> Table:
    """A table with a column for each pixel."""
    labels = options.labels.read() if options.labels else b""
    images, classes = map(np.concatenate, zip(*(_part(file, labels, options) for file in options.images), strict=True))
    X = pd.DataFrame(images.reshape(len(classes), -1)).add_prefix("pixel ")
    return Table(X, pd.Series(classes.ravel(), dtype="category", name="class"), image_shape=options.image_shape)


def _part(file: File, labels: bytes, options: Options) -> tuple[np.ndarray, np.ndarray]:
    if options.layout == "sprites":
        from PIL import Image

        start = SPRITE_ROWS * int(file.name.removesuffix(".png").rpartition("_")[2])
        classes = json.loads(labels[labels.index(b"[") : labels.rindex(b"]") + 1])[start : start + SPRITE_ROWS]
        return np.asarray(Image.open(file.open(), formats=["PNG"]).convert("RGB")), np.array(classes)
    if options.layout == "idx":
        return np.frombuffer(file.read(), np.uint8, offset=16), np.frombuffer(labels, np.uint8, offset=8)
    if options.layout == "matlab":
        images, classes = read_variables(file.read(), ["fea", "gnd"])
        return images.reshape(-1, *options.image_shape[::-1]).transpose(0, 2, 1), classes
    with np.load(file.open()) as arrays:
        images, classes = (
            [arrays[f"{part}_{kind}"] for part in ("train", "val", "test")] for kind in ("images", "labels")
        )
    return np.concatenate(images), np.concatenate(classes)
