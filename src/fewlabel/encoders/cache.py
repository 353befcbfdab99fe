"""The cache of embeddings, by model and content. It holds hashes and numbers, and may be deleted at any time."""

import hashlib
import math
import os
import sqlite3
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from fewlabel.core.progress import with_progress

SCHEMA = "CREATE TABLE IF NOT EXISTS embeddings (key BLOB PRIMARY KEY, vector BLOB)"
# Part of every key. Raise it when a model and a content come to give another entry, so that none is read wrongly.
VERSION = 2
CHECKSUM_BYTES = 8
# The jobs of a study write to one cache, and take turns.
WAIT_SECONDS = 60


def cache_path() -> Path:
    """The cache's file: in `$FEWLABEL_CACHE`, or else in the user's cache folder."""
    folder = os.environ.get("FEWLABEL_CACHE") or user_cache_path("fewlabel")
    return Path(folder).expanduser() / "embeddings.sqlite"


def embed_once(
    model: str, contents: Iterable[bytes], embed: Callable[[list[int]], np.ndarray], chunk_size: int, title: str | None
) -> np.ndarray:
    """Return an embedding for each of `contents`, from the cache where possible.

    `embed(positions)` computes the others, `chunk_size` at a time.

    Each chunk is stored when it is done, so an interrupted run loses little. With a `title`, progress is shown.
    """
    prefix = f"{VERSION} {model}\0".encode()
    keys = [hashlib.sha256(prefix + content).digest() for content in contents]
    vectors = _read(set(keys))

    position_of_key = {key: position for position, key in enumerate(keys) if key not in vectors}
    new_positions = list(position_of_key.values())
    for step in with_progress(math.ceil(len(new_positions) / chunk_size), title):
        positions = new_positions[step * chunk_size : (step + 1) * chunk_size]
        rows = embed(positions).astype("<f4")
        new_vectors = {keys[position]: row.tobytes() for position, row in zip(positions, rows, strict=True)}
        _write(new_vectors)
        vectors.update(new_vectors)

    return np.array([np.frombuffer(vectors[key], "<f4") for key in keys], dtype=np.float64)


def _read(keys: Iterable[bytes]) -> dict[bytes, bytes]:
    """The stored vectors of these keys. A damaged one is left out, so that it is computed again."""
    vectors = {}
    with _tolerating_faults(), closing(_connect()) as store:
        for key in keys:
            # Damage may also have changed the type of an entry.
            for (entry,) in store.execute("SELECT CAST(vector AS BLOB) FROM embeddings WHERE key = ?", (key,)):
                vector = (entry or b"")[:-CHECKSUM_BYTES]
                if entry == _with_checksum(key, vector):
                    vectors[key] = vector
    return vectors


def _write(vectors: dict[bytes, bytes]) -> None:
    entries = [(key, _with_checksum(key, vector)) for key, vector in vectors.items()]
    with _tolerating_faults(), closing(_connect()) as store, store:
        store.executemany("INSERT OR REPLACE INTO embeddings VALUES (?, ?)", entries)


def _with_checksum(key: bytes, vector: bytes) -> bytes:
    """Append a checksum of the key and the vector, since SQLite does not notice changed bytes."""
    return vector + hashlib.sha256(key + vector).digest()[:CHECKSUM_BYTES]


def _connect() -> sqlite3.Connection:
    cache_path().parent.mkdir(parents=True, exist_ok=True)
    store = sqlite3.connect(cache_path(), timeout=WAIT_SECONDS)
    store.execute(SCHEMA)
    return store


@contextmanager
def _tolerating_faults() -> Iterator[None]:
    """Turn a failure of the cache into a warning. A damaged, full or read-only cache changes no result."""
    try:
        yield
    except (OSError, UnicodeDecodeError, sqlite3.Error) as error:  # SQLite's message may quote a damaged schema.
        message = f"the cache {cache_path()} cannot be used ({error}); delete it, or set FEWLABEL_CACHE to a folder"
        warnings.warn(message, stacklevel=1)
