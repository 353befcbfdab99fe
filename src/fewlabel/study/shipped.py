"""What `config/` defines once for all studies: methods, suites of datasets and experiments."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from fewlabel.core.errors import InputError, nearest
from fewlabel.core.paths import CONFIG

STUDIES = {"default": CONFIG / "config.yaml", "papers": CONFIG / "papers.yaml", "quick": CONFIG / "quick.yaml"}


@cache
def read_yaml(path: Path) -> dict[str, Any]:
    """A shipped file. All callers share the result, so none may change it."""
    return yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def entries(folder: str) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """The file's stem, the name and the content of each entry in a folder of `config/`."""
    homes: dict[str, str] = {}
    for path in sorted((CONFIG / folder).glob("*.yaml")):
        for name, entry in read_yaml(path).items():
            if homes.setdefault(name, path.name) != path.name:
                raise ValueError(f"{folder}/{path.name} repeats {name!r} of {homes[name]}")
            yield path.stem, name, entry


def suites() -> dict[str, list[str]]:
    """The named lists of datasets."""
    return read_yaml(CONFIG / "suites.yaml")


@cache
def experiments() -> dict[str, Any]:
    """What an entry may extend: each definition as `name`, and each study's form of it as `study/name`."""
    found: dict[str, Any] = {name: {**entry, "name": name} for _, name, entry in entries("experiments")}
    for study, path in STUDIES.items():
        found |= {f"{study}/{_name_of(entry)}": entry for entry in read_yaml(path)["experiments"]}
    return found


def resolve(entry: str | Mapping[str, Any]) -> dict[str, Any]:
    """An experiment with the keys that it takes from the one it `extends`. A name alone extends, and changes nothing.

    >>> mine = resolve({"extends": "papers/text", "add_methods": ["S3VM"], "repeats": 2})
    >>> mine["name"], mine["methods"], mine["n_labeled"], mine["repeats"]
    ('text', ['NB-EM', 'Linear-S3VM', 'S3VM'], [10, 30, 100, 300], 2)
    """
    own: dict[str, Any] = {"extends": entry} if isinstance(entry, str) else dict(entry)
    if (base := own.pop("extends", None)) is not None:
        if not isinstance(base, str) or base not in experiments():
            raise InputError(nearest("experiment", base, experiments()))
        own = resolve(experiments()[base]) | own
    if (added := own.pop("add_methods", None)) is not None:
        if not isinstance(added, list):
            raise InputError("write `add_methods` as a list")
        own["methods"] = [*own.get("methods", ()), *added]
    return own


def expand(names: Sequence[str], suites: Mapping[str, Sequence[str]], within: tuple[str, ...] = ()) -> list[str]:
    """The datasets that names of datasets and suites stand for, each once.

    >>> expand(["small", "wine", "digits"], {"small": ["iris", "wine"]})
    ['iris', 'wine', 'digits']
    """
    found: list[str] = []
    for name in names:
        if name in within:
            raise InputError(f"the suite {name} holds itself")
        found += expand(suites[name], suites, (*within, name)) if name in suites else [name]
    return list(dict.fromkeys(found))


def _name_of(entry: str | Mapping[str, Any]) -> str:
    return entry if isinstance(entry, str) else entry.get("name") or entry["extends"]
