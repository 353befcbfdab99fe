"""The user's files that a dataset is read from: where they lie, and their checksums."""

import os
import re
from contextlib import chdir
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from fewlabel.columns.contents import IMAGE_SUFFIXES, is_file, is_image_name
from fewlabel.core.errors import InputError
from fewlabel.data.catalogue import Dataset
from fewlabel.data.download import checksum

_cached_checksum = cache(checksum)  # Each of a dataset's jobs asks for it.


@dataclass(frozen=True)
class LocalFiles:
    """A dataset's files on this machine, and `home`, the folder that its relative paths start from."""

    home: Path
    paths: list[Path]

    @classmethod
    def find(cls, dataset: Dataset, config_file: Path) -> Self:
        """Look for all of the files beside the config, and then in the working folder."""
        for folder in (config_file.parent, Path()):
            with chdir(folder):
                paths = dataset.local_files
                absent = [path for path in paths if not path.exists()]
            if not absent:
                home = Path(os.path.relpath(folder)) if paths else Path()
                return cls(home, [home / path for path in paths])
        raise InputError(f"dataset {dataset.name}: no {absent[0]} beside {config_file.name} or in the working folder")

    def checksums(self) -> dict[str, str]:
        """Compute the SHA-256 of the files, and of the images that they name.

        Their dates would not tell of a change, since a copy may keep an old one.
        """
        checksums = {}
        for file in self.paths:
            for path in (file, *_images_named_in(file, self.home)):
                checksums[str(path)] = _cached_checksum(path)
        return checksums


@cache
def _images_named_in(table: Path, home: Path) -> list[Path]:
    """List the images that a table in a text format points to, from the table's folder or from `home`."""
    if table.suffix.lower() not in (".csv", ".tsv", ".txt", ".json", ".jsonl", ".ndjson"):
        return []

    names: set[str] = set()
    with table.open(errors="surrogateescape") as lines:
        for line in lines:
            if any(suffix in line.lower() for suffix in IMAGE_SUFFIXES):
                cells = [cell.strip() for cell in re.split('[,;|\t"]', line)]
                names.update(cell for cell in cells if is_image_name(cell))

    candidates = {folder / Path(name).expanduser() for name in names for folder in (table.parent, home)}
    return sorted(path for path in candidates if is_file(str(path)))
