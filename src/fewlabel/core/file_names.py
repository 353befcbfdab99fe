"""Paths as the cells of a table. A cell is Unicode, and a file's name may be any bytes, such as Latin-1."""

import os
import re
from pathlib import Path

_ESCAPED_BYTE = re.compile(rb"\\x([89a-f][0-9a-f])")


def path_as_text(path: str | os.PathLike[str]) -> str:
    r"""The path, with an escape such as `\xe9` for each byte that is not UTF-8."""
    return os.fsencode(path).decode(errors="backslashreplace")


def path_from_text(text: str) -> Path:
    """The path that `path_as_text` wrote as `text`, unless a file has that very name."""
    if "\\x" not in text or os.path.lexists(text):
        return Path(text)
    name = _ESCAPED_BYTE.sub(lambda escape: bytes.fromhex(escape[1].decode()), os.fsencode(text))
    return Path(os.fsdecode(name))
