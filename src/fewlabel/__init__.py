"""Learning when labels are scarce. Public names load on first use, so importing the package costs nothing."""

import re
from importlib import import_module
from pathlib import Path
from typing import Any

_STUB = Path(__file__).with_suffix(".pyi").read_text()
HOMES = {name: home for home, name in re.findall(r"^from fewlabel\.(\S+) import (\w+)", _STUB, re.MULTILINE)}
__all__ = list(HOMES)


def __getattr__(name: str) -> Any:
    if name not in HOMES:
        raise AttributeError(f"module 'fewlabel' has no attribute {name!r}")
    return getattr(import_module(f"fewlabel.{HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(HOMES)
