"""The files that one job leaves for another."""

import gzip
import pickle
import zlib
from pathlib import Path
from typing import Any

from fewlabel.core.errors import InputError


def save(value: object, path: str) -> None:
    """Pickle a value. Gzip is there for its checksum alone, so it does not compress."""
    with gzip.GzipFile(path, "wb", compresslevel=0, mtime=0) as file:
        pickle.dump(value, file, protocol=4)


def load(path: str) -> Any:
    """Read what `save` wrote, if it is still whole."""
    try:
        return pickle.loads(gzip.decompress(Path(path).read_bytes()))
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise InputError(f"{path} is damaged. Delete it, and run the same command again.") from None
