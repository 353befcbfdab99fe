"""The one cache of embeddings, by model and content. It holds hashes and numbers, and may be deleted at any time."""

import hashlib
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
WAIT_SECONDS = 60


def cache_path() -> Path:
    """In `$FEWLABEL_CACHE`, else in the user's cache folder."""
    return Path(os.environ.get("FEWLABEL_CACHE") or user_cache_path("fewlabel")).expanduser() / "embeddings.sqlite"


def embed_once(
    model: str, contents: Iterable[bytes], embed: Callable[[list[int]], np.ndarray], chunk: int, title: str | None
) -> np.ndarray:
    """A row for each of `contents`. `embed(positions)` gets those that `model` has not met, `chunk` at a time.

    Each chunk is stored when it is done, so an interrupted run loses little.
    """
    keys = [hashlib.sha256(model.encode() + b"\0" + content).digest() for content in contents]
    vectors: dict[bytes, bytes] = {}
    with _tolerating_faults(), closing(_connect()) as store:
        for key in set(keys):
            vectors.update(store.execute("SELECT key, vector FROM embeddings WHERE key = ?", (key,)))
    new = list({key: position for position, key in enumerate(keys) if key not in vectors}.values())
    for step in with_progress(-(-len(new) // chunk), title):
        positions = new[step * chunk : (step + 1) * chunk]
        found = {keys[at]: row.astype("<f4").tobytes() for at, row in zip(positions, embed(positions), strict=True)}
        vectors |= found
        with _tolerating_faults(), closing(_connect()) as store, store:
            store.executemany("INSERT OR IGNORE INTO embeddings VALUES (?, ?)", found.items())
    return np.array([np.frombuffer(vectors[key], "<f4") for key in keys], dtype=np.float64)


def _connect() -> sqlite3.Connection:
    cache_path().parent.mkdir(parents=True, exist_ok=True)
    store = sqlite3.connect(cache_path(), timeout=WAIT_SECONDS)
    store.execute(SCHEMA)
    return store


@contextmanager
def _tolerating_faults() -> Iterator[None]:
    """A cache that is damaged, full or read-only costs time, and changes no result."""
    try:
        yield
    except (OSError, sqlite3.Error) as error:
        message = f"the cache {cache_path()} cannot be used ({error}); delete it, or set FEWLABEL_CACHE to a folder"
        warnings.warn(message, stacklevel=1)
