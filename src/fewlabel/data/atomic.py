"""Write a user's file so that it appears whole or not at all."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fewlabel.core.errors import InputError

_OWNER_ONLY = 0o600


@contextmanager
def atomic_write(path: Path, last_check: Callable[[], None] | None = None) -> Iterator[Path]:
    """Yield a draft to write to, which takes the place of `path` if the block ends well.

    A symbolic link stays a link, and the file that it points to keeps its permissions. `last_check` is called just
    before the draft is moved, and may refuse.
    """
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{secrets.token_hex(4)}.partial{path.suffix}")
    try:
        if target.exists():
            _create_like(draft, target)
        yield draft

        # Without this, a crash soon after the move could leave an empty file in place of the old one.
        with draft.open("ab") as file:
            os.fsync(file.fileno())
        if last_check:
            last_check()
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def content_digest(path: Path) -> str | None:
    """The SHA-256 of a file, by which a change is noticed, or None if it cannot be read."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def _create_like(draft: Path, original: Path) -> None:
    """Create an empty draft with the original's owner and permissions. A read-only or special file is refused."""
    if not original.is_file():
        raise OSError("it is no ordinary file")
    if not os.access(original, os.W_OK):
        raise OSError("it is read-only")

    draft.touch(_OWNER_ONLY, exist_ok=False)
    status = original.stat()
    # Only an administrator may keep another user as the owner, and some file systems have no permissions at all.
    if hasattr(os, "chown"):
        for owner in (-1, status.st_uid):
            with suppress(OSError):
                os.chown(draft, owner, status.st_gid)
    with suppress(OSError):
        shutil.copystat(original, draft)
