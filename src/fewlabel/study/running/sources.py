"""Hash the source that a job runs. Snakemake does not see imports, and would keep results of older code."""

import ast
import hashlib
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path

import fewlabel


@cache
def source_hash(*names: str) -> str:
    """A digest of the named modules or classes, and of all the own code that they import.

    Own code is `fewlabel` and whatever is not installed. Its comments, docstrings and layout do not count. An
    installed package counts only if it is named, and whole.
    """
    files: set[Path] = set()
    pending = list(names)
    while pending:
        for module, path in _own_modules(pending.pop()):
            if path not in files:
                files.add(path)
                pending += _imports(path, module if path.stem == "__init__" else module.rpartition(".")[0])
    digests = [*map(_digest, files), *map(_installed_digest, {name.partition(".")[0] for name in names})]
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:16]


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
def _installed_digest(top: str) -> bytes:
    home = _home(top)
    if home is None or not _is_installed(top):
        return b""
    digest = hashlib.sha256()
    for path in sorted(home.rglob("*.py")) if home.is_dir() else [home]:
        digest.update(path.read_bytes())
    return digest.digest()


@cache
def _code(path: Path) -> ast.Module:
    """A file's syntax tree, without docstrings."""
    tree = ast.parse(path.read_bytes(), path)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
    return tree


@cache
def _imports(path: Path, package: str) -> list[str]:
    names, nodes = [], list(ast.walk(_code(path)))
    ours = {node.asname or "fewlabel" for node in nodes if isinstance(node, ast.alias) and node.name == "fewlabel"}
    for node in nodes:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{module}.{alias.name}" for alias in node.names]
        elif (
            isinstance(node, ast.Attribute)
            and isinstance(node.value, ast.Name)
            and node.value.id in {"fewlabel", *ours}
        ):
            names.append(f"fewlabel.{node.attr}")
    return names


@cache
def _digest(path: Path) -> bytes:
    return hashlib.sha256(ast.dump(_code(path)).encode()).digest()
