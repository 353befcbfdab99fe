"""A folder of images as a table: each image's path, and its subfolder as its label."""

from pathlib import Path

import pandas as pd

from fewlabel.columns.contents import IMAGE_SUFFIXES, is_image_name
from fewlabel.core.errors import InputError

IMAGE, LABEL = "image", "label"
NO_LABEL = ("unlabelled", "unlabeled", "unsorted")


def read_folder(folder: Path, target: str = LABEL) -> tuple[pd.DataFrame, list[Path]]:
    """The table, and the files that are no images. An image at the top, or in `unlabelled`, has an empty label."""
    # A subfolder may be a link, which a recursive search would not enter.
    found = (path for top in folder.iterdir() for path in (top.rglob("*") if top.is_dir() else [top]))
    parts = {path: path.relative_to(folder).parts for path in sorted(found) if not path.is_dir()}
    shown = [path for path, own in parts.items() if not any(part.startswith((".", "__")) for part in own)]
    images = [path for path in shown if is_image_name(path.name)]
    if not images:
        raise InputError(f"it is a folder, and holds no image ({', '.join(IMAGE_SUFFIXES)})")
    labels = [own[0] if own[1:] and own[0].casefold() not in NO_LABEL else "" for own in map(parts.__getitem__, images)]
    frame = pd.DataFrame({IMAGE: list(map(str, images)), target: labels}, dtype="str")
    return frame, [path for path in shown if not is_image_name(path.name)]
