"""A study's finished fits, each in a file that is named by its key.

A fit is saved as soon as it ends, so a job that is killed loses only the fit that was running. A file that is damaged,
or was cut short, fails its checksum and counts as absent.
"""

import gzip
import io
import json
import pickle
import shutil
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fewlabel.study.evaluation.loop import Output
from fewlabel.study.evaluation.predictions import Measurement, Predictions
from fewlabel.study.keys import digest
from fewlabel.study.records import FitRecord

# The quickest level. Rows and labels shrink well at any, and probabilities at none.
_COMPRESS_LEVEL = 1
# All that the pickled predictions may be built from, by module.
_ALLOWED_IN_PICKLES = {
    Predictions.__module__: {Predictions.__name__, Measurement.__name__},
    "numpy": {"dtype", "ndarray"},
    "numpy._core.multiarray": {"_reconstruct", "scalar"},
    "numpy.core.multiarray": {"_reconstruct", "scalar"},
}


@dataclass(frozen=True)
class FitCache:
    """The cached fits of the study whose results folder is `results`. All its experiments share them."""

    results: Path

    def load(self, dataset: str, key: str) -> FitRecord | None:
        """Read the fit with this key. The result is None if its file is absent or damaged."""
        content = _read(self._folder(dataset) / key)
        if not content:
            return None

        header, _, pickled_outputs = content.partition(b"\n")
        row = json.loads(header)
        return FitRecord.from_row(row, environment=row["environment"], outputs=_unpickle(pickled_outputs))

    def save(self, dataset: str, record: FitRecord) -> None:
        """Write a fit: a line of JSON, and then its predictions if the record has them."""
        header = json.dumps(record.to_row() | {"environment": record.environment})
        pickled_outputs = b"" if record.outputs is None else pickle.dumps(list(record.outputs), protocol=4)
        _write(self._folder(dataset) / record.key, header.encode() + b"\n" + pickled_outputs)

    def load_environment(self, dataset: str, name: str) -> dict[str, Any] | None:
        """Read the description of the software whose digest is `name`."""
        content = _read(self._folder(dataset) / f"environment-{name}")
        return json.loads(content) if content else None

    def save_environment(self, dataset: str, environment: dict[str, Any]) -> None:
        """Write the description of some software. It is long, so the fits refer to it by its digest."""
        name = digest(environment)
        if self.load_environment(dataset, name) is None:
            _write(self._folder(dataset) / f"environment-{name}", json.dumps(environment).encode())

    def has_fits(self, dataset: str) -> bool:
        """Whether any fit on the dataset is cached."""
        return self._folder(dataset).exists()

    def clear(self, datasets: Iterable[str]) -> None:
        """Forget the fits on these datasets."""
        for dataset in datasets:
            if self._folder(dataset).exists():
                shutil.rmtree(self._folder(dataset))

    def _folder(self, dataset: str) -> Path:
        return self.results / "work" / "cache" / dataset


def without_outputs(record: FitRecord) -> FitRecord:
    """Copy a record without its predictions."""
    return replace(record, outputs=None)


class _ArraysOnly(pickle.Unpickler):
    """An unpickler that runs no code from a file, which may come from somebody else's study."""

    def find_class(self, module: str, name: str) -> Any:
        if name not in _ALLOWED_IN_PICKLES.get(module, ()):
            raise pickle.UnpicklingError(f"{module}.{name} is no part of an array")
        return super().find_class(module, name)


def _unpickle(pickled_outputs: bytes) -> list[Output] | None:
    """Read a fit's predictions. The result is None if they were not saved, or hold more than arrays."""
    if not pickled_outputs:
        return None
    try:
        return _ArraysOnly(io.BytesIO(pickled_outputs)).load()
    except pickle.UnpicklingError:
        return None


def _read(path: Path) -> bytes:
    """Read a compressed file. The content is empty if the file is absent or damaged."""
    try:
        return gzip.decompress(path.read_bytes())
    except (FileNotFoundError, gzip.BadGzipFile, zlib.error, EOFError):
        return b""


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(content, _COMPRESS_LEVEL, mtime=0))
