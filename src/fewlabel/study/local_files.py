"""The user's files that a fit reads: those of its dataset, the images that these name, and those that its method names.

They are known by their checksums. Their dates would not tell of a change, since a copy may keep an old one.
"""

import os
import warnings
from collections.abc import Iterator, Mapping
from contextlib import chdir, suppress
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Self

from fewlabel.columns.contents import noting_images
from fewlabel.columns.options import CellOptions
from fewlabel.core.errors import InputError
from fewlabel.core.file_names import path_from_text
from fewlabel.data.catalogue import Dataset
from fewlabel.data.download import checksum
from fewlabel.data.network_files import NetworkOptions

_cached_checksum = cache(checksum)  # Each of a dataset's or a method's jobs asks for it.


@dataclass(frozen=True)
class LocalFiles:
    """A dataset's files on this machine, and `home`, the folder that its relative paths start from."""

    dataset: Dataset
    home: Path
    paths: list[Path]

    @classmethod
    def find(cls, dataset: Dataset, config_file: Path) -> Self:
        """Look for all of the files beside the config, and then in the working folder.

        The first folder that holds them all becomes `home`. If neither does, it raises `InputError`.
        """
        for folder in (config_file.parent, Path()):
            with chdir(folder):
                paths = dataset.local_files
                absent = [path for path in paths if not path.exists()]
            if not absent:
                home = Path(os.path.relpath(folder)) if paths else Path()
                return cls(dataset, home, [home / path for path in paths])
        raise InputError(f"dataset {dataset.name}: no {absent[0]} beside {config_file.name} or in the working folder")

    @cached_property
    def checksums(self) -> dict[str, str]:
        """The SHA-256 of the files, and of the images that they name."""
        checksums = {str(path): _cached_checksum(path) for path in self.paths}
        return checksums | {os.path.relpath(path): _cached_checksum(path) for path in self.images}

    @cached_property
    def images(self) -> list[Path]:
        """The absolute paths of the images that a table names. The dataset's own reader finds them, in any format."""
        options = self.dataset.options
        if not isinstance(options, CellOptions | NetworkOptions):  # It reads no table.
            return []
        if self.dataset.sources:  # The table may not be downloaded yet, so the whole folder of its images counts.
            folder = getattr(options, "image_folder", None)
            return [(self.home / folder.expanduser()).absolute()] if folder else []

        # The job that prepares the dataset reports its errors and warnings.
        with noting_images() as noted, chdir(self.home), warnings.catch_warnings(action="ignore"), suppress(InputError):
            self.dataset.load()

        folders = [path.absolute() for path in self.paths if path.is_dir()]  # Their checksums cover their images.
        images = [Path(path_from_text(text)) for text in dict.fromkeys(noted)]
        return [image for image in images if not any(map(image.is_relative_to, folders))]


def checksums_of_named_files(params: object) -> list[str]:
    """Compute the SHA-256 of each file or folder whose path is among these parameters, at any depth.

    A folder that holds the study's results, such as `.`, is left out, since every run changes it.
    """
    results = Path("results").resolve()
    checksums = []
    for text in texts_in(params):
        path = os.path.expanduser(text)  # noqa: PTH111 (it leaves an unknown home alone)
        is_present = os.path.isfile(path) or os.path.isdir(path)  # noqa: PTH112, PTH113 (these take any text)
        if is_present and not results.is_relative_to(Path(path).resolve()):
            checksums.append(_cached_checksum(Path(path)))
    return checksums


def texts_in(value: object) -> Iterator[str]:
    """Yield each text in a value of a config, which may be nested lists and mappings."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping):
        yield from texts_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from texts_in(item)
