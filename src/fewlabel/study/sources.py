"""Hash the source that a job runs. Snakemake does not see imports, and would keep results of older code."""

import ast
import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path

import fewlabel


def source_hash(names: Iterable[str], script: Path | None = None) -> str:
    """A digest of the named modules or classes, of a script's imports, and of all the own code that they import.

    Own code is `fewlabel` and whatever is not installed. An installed package counts only if it is named, and whole.
    """
    names = list(names)
    files = {path for name in names for path in _installed_files(name.partition(".")[0])}
    pending = names + (_imports(script, "") if script else [])
    while pending:
        for module, path in _own_modules(pending.pop()):
            if path not in files:
                files.add(path)
                pending += _imports(path, module if path.stem == "__init__" else module.rpartition(".")[0])
    return hashlib.sha256(b"".join(sorted(map(_digest, files)))).hexdigest()[:16]


@cache
def _own_modules(name: str) -> list[tuple[str, Path]]:
    """The files that importing a dotted name runs. The name may go on past a module, into a class."""
    top, *rest = name.split(".")
    if top == "fewlabel" and rest and rest[0] in fewlabel.HOMES:
        rest = fewlabel.HOMES[rest[0]].split(".")
    home = _home(top)
    if home is None or _is_installed(top):
        return []
    found = []
    for depth in range(len(rest) + 1):
        stem = home.joinpath(*rest[:depth])
        for path in (stem / "__init__.py", stem.with_suffix(".py")):
            # The list of public names is left out, or each new one would refit every family.
            if path.is_file() and path != Path(fewlabel.__file__):
                found.append((".".join([top, *rest[:depth]]), path))
    return found


@cache
def _home(top: str) -> Path | None:
    """A package's folder, or a lone module's file."""
    spec = find_spec(top) if top.isidentifier() and top != "__main__" else None
    if spec and spec.submodule_search_locations:
        return Path(next(iter(spec.submodule_search_locations)))
    return Path(spec.origin) if spec and spec.origin and spec.has_location else None


def _is_installed(top: str) -> bool:
    home = _home(top)
    if top == "fewlabel" or home is None:
        return False
    return home.parent.name in ("site-packages", "dist-packages") or home.parent == Path(ast.__file__).parent


@cache
def _installed_files(top: str) -> list[Path]:
    home = _home(top)
    if home is None or not _is_installed(top):
        return []
    return list(home.rglob("*.py")) if home.is_dir() else [home]


@cache
def _imports(path: Path, package: str) -> list[str]:
    names = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{module}.{alias.name}" for alias in node.names]
        elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id == "fewlabel":
            names.append(f"fewlabel.{node.attr}")
    return names


@cache
def _digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()
