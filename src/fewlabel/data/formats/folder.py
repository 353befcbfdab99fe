"""A folder of images as a table: each image's path, and the subfolder of its class as its label."""

import os
import re
from collections import deque
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from fewlabel.columns.contents import IMAGE_SUFFIXES, is_image_name
from fewlabel.core.errors import InputError, note
from fewlabel.core.file_names import path_as_text
from fewlabel.data.limits import check_size

# The names of the folders between the given folder and an image.
Subfolders: TypeAlias = tuple[str, ...]

IMAGE = "image"
LABEL = "label"

_NO_LABEL = re.compile(r"_?(unlabell?ed|unsorted|untagged|unannotated|no[ _-]?labels?)", re.IGNORECASE)
_SPLIT_WORD = r"(train(ing)?|val|valid(ation)?|dev|eval(uation)?|test(ing)?|holdout|pred(ict)?|labell?ed|images)"
_SPLIT_NAME = re.compile(rf"{_SPLIT_WORD}[ _-]?(set|data|images|\d+)?", re.IGNORECASE)
# A name such as seg_train is a split only where splits hold subfolders, since freight_train may be a class.
_LONGER_SPLIT_NAME = re.compile(rf"(.*[ _-])?{_SPLIT_NAME.pattern}", re.IGNORECASE)


def read_folder(folder: Path, target: str = LABEL) -> pd.DataFrame:
    """A row for each image, in the order of their paths. The label of an image outside any class is empty."""
    files = _list_files(folder)
    images = [path for path in files if is_image_name(path.name)]
    if not images:
        raise InputError(f"it is a folder, and holds no image ({', '.join(IMAGE_SUFFIXES)})")

    others = [path for path in files if not is_image_name(path.name)]
    if others:
        note(f"files in no known format of images are skipped: {len(others):,}, such as {path_as_text(others[0])}")

    depth = len(folder.parts)
    places = [path.parts[depth:-1] for path in images]
    classes = _classes(set(places))
    labels = [_readable(classes[place]) for place in places]
    return pd.DataFrame({IMAGE: list(map(path_as_text, images)), target: labels}, dtype="str")


def holds_images(folder: Path) -> bool:
    """Whether `read_folder` would find an image."""
    return any(is_image_name(path.name) for path in _list_files(folder))


def _list_files(folder: Path) -> list[Path]:
    """The files at any depth, but for hidden ones. Links are followed, and no folder is entered twice."""
    # A link to a folder above would bring in everything beside this one.
    visited = set(folder.resolve().parents)
    pending = deque([folder])
    files = []
    while pending:
        current = pending.popleft()
        if current.resolve() in visited:
            continue
        visited.add(current.resolve())

        for entry in _visible_entries(current):
            path = current / entry.name
            if not entry.is_symlink() and entry.is_dir():
                pending.appendleft(path)
            elif entry.is_symlink() and os.path.isdir(path):  # noqa: PTH112, as it never raises
                pending.append(path)  # Links wait, so that a folder is known by its real place.
            else:
                files.append(path)
        check_size(len(files), 2)
    return sorted(files)


def _visible_entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            visible = [entry for entry in entries if not entry.name.startswith((".", "__"))]
    except OSError as error:
        raise InputError(f"cannot read the folder {path_as_text(folder)}: {error.strerror}") from None
    return sorted(visible, key=lambda entry: entry.name)


def _classes(places: set[Subfolders]) -> dict[Subfolders, str]:
    """Map each chain of subfolders to its class. An outer folder that holds all the others is skipped."""
    tops = {place[:1] for place in places}
    is_wrapped = len(tops) == 1 and any(len(place) > 1 for place in places)
    if is_wrapped and not _NO_LABEL.fullmatch(min(tops)[0]):
        inner = _classes({place[1:] for place in places})
        return {place: inner[place[1:]] for place in places}
    return _classes_below_splits(places)


def _classes_below_splits(places: set[Subfolders], parent: str = "") -> dict[Subfolders, str]:
    """Map each chain of subfolders to its class: the first folder that is not a split, such as `train`.

    A mix of splits and classes at one level is refused.

    >>> sorted(_classes_below_splits({("train", "cat"), ("val", "dog"), ("test",)}).values())
    ['', 'cat', 'dog']
    >>> sorted(_classes_below_splits({("train",), ("bus",), ("no_label",)}).values())
    ['', 'bus', 'train']
    """
    classes = dict.fromkeys(places, "")
    labeled = {place for place in places if place and not _NO_LABEL.fullmatch(place[0])}
    tops = {place[0] for place in labeled}
    nested_splits = {place[0] for place in labeled if len(place) > 1 and _LONGER_SPLIT_NAME.fullmatch(place[0])}
    splits = set(filter((_LONGER_SPLIT_NAME if nested_splits else _SPLIT_NAME).fullmatch, tops))

    if tops in (splits, {parent}):  # An unpacked archive often repeats a split's folder inside it.
        for split in tops:
            inner = _classes_below_splits({place[1:] for place in labeled if place[0] == split}, split)
            classes |= {(split, *place): name for place, name in inner.items()}
    elif nested_splits:
        others = ", ".join(repr(_readable(name)) for name in sorted(tops - splits))
        raise InputError(
            f"{_readable(min(nested_splits))!r} looks like a split with a subfolder for each class, and the folders "
            f"beside it like classes: {others}; move those into a split or into 'unlabelled', or if it is a class, "
            "move its images out of their subfolders"
        )
    else:
        classes |= {place: place[0] for place in labeled}
    return classes


def _readable(name: str) -> str:
    """A folder's name as text. One that is not UTF-8 was most likely written on Windows."""
    try:
        return os.fsencode(name).decode()
    except UnicodeDecodeError:
        return os.fsencode(name).decode("cp1252", errors="backslashreplace")
