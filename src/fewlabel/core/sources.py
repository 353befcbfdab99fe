"""Hash source files together with all the source that they import.

Neither Snakemake nor numba looks at imports, so each would keep results of older code. `source_hash` tells Snakemake
when a job's code has changed, and `quick_source_hash` tells numba when a kernel's has. Both follow imports through
*local* code: `fewlabel`, and whatever is not an installed library.
"""

import ast
import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import NamedTuple

import fewlabel
from fewlabel.core.definitions import needed_statements

_HASH_LENGTH = 16
_FIRST_DEFINITION = re.compile(rb"\n\n\n(?=@|def |class )")
_date_when_read: dict[Path, int] = {}


class SourceFile(NamedTuple):
    """A module's file, and the package that its relative imports start from."""

    path: Path
    package: str


class _Reading(NamedTuple):
    """The digest of one source file, and the local files that it imports."""

    digest: bytes
    imports: set[SourceFile]


def is_import_path(name: str) -> bool:
    """Whether a name in a config is the path of a user's function, such as `my_module.mine`, and no built-in name."""
    return "." in name


@cache
def source_hash(*names: str) -> str:
    """Hash the modules or classes with these dotted names, and all the local code that they import.

    Comments, docstrings and layout do not count. An installed package counts only if it is named, and then whole.
    Of a user's module in which a class or function is named, only the definitions that this needs count.
    """
    definitions = _named_definitions(names)
    readings = [_read_code(file, frozenset(wanted)) for file, wanted in definitions.items()]
    whole_files = _local_files(names) - definitions.keys()
    for reading in readings:
        whole_files |= reading.imports

    digests = [reading.digest for reading in readings]
    digests += _follow_imports(whole_files, _read_code).values()
    packages = {name.partition(".")[0] for name in names}
    digests += [_installed_digest(package) for package in packages]
    return _combine(digests)


@cache
def source_dates(*names: str) -> dict[str, int]:
    """Note when each local file behind `source_hash` was last written, for `edited_since`."""
    paths = _follow_imports(_local_files(names), _read_code)
    return {str(path): _date_when_read[path] for path in paths}


def edited_since(dates: Mapping[str, int]) -> list[str]:
    """List the files that have been written, or deleted, since `source_dates` gave these dates."""
    return [name for name, date in dates.items() if not Path(name).exists() or Path(name).stat().st_mtime_ns != date]


def quick_source_hash(path: Path) -> str:
    """Hash the bytes of a file, and of all the local code that it imports above its first definition.

    Parsing whole files would slow down each import of a kernel. Compiled code can only use a module's globals, so it
    depends on no import inside a function.
    """
    return _combine(_follow_imports([SourceFile(path, "")], _read_header).values())


def _named_definitions(names: Iterable[str]) -> dict[SourceFile, set[str]]:
    """Find the user's modules in which these dotted names pick out a definition, each with those definitions."""
    definitions: dict[SourceFile, set[str]] = defaultdict(set)
    named_whole = set()
    for name in names:
        *module, last = name.split(".")
        named_whole.update(_module_files(*module, last))
        if module and module[0] != "fewlabel":
            for file in _module_files(*module):
                definitions[file].add(last)
    return {
        file: wanted
        for file, wanted in definitions.items()
        if file not in named_whole and file.path.name != "__init__.py"
    }


def _follow_imports(files: Iterable[SourceFile], read: Callable[[SourceFile], _Reading]) -> dict[Path, bytes]:
    """Read these files and all that they import, directly or not, and return the digest of each."""
    digests = {}
    pending = list(files)
    while pending:
        file = pending.pop()
        if file.path not in digests:
            digests[file.path], imports = read(file)
            pending += imports
    return digests


def _combine(digests: Iterable[bytes]) -> str:
    """Hash digests into one, whatever their order."""
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:_HASH_LENGTH]


@cache
def _read_code(file: SourceFile, wanted: frozenset[str] = frozenset()) -> _Reading:
    """Digest a file's syntax tree without its docstrings, and find its imports wherever they stand.

    If some definitions are `wanted`, the others are left out.
    """
    _date_when_read.setdefault(file.path, file.path.stat().st_mtime_ns)
    tree = ast.parse(file.path.read_bytes(), file.path)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]

    if wanted:
        tree.body = needed_statements(tree, wanted)

    nodes = list(ast.walk(tree))
    names = _imported_names(nodes, file.package) + _public_names_used(nodes)
    return _Reading(hashlib.sha256(ast.dump(tree).encode()).digest(), _local_files(names))


@cache
def _read_header(file: SourceFile) -> _Reading:
    """Digest a file's bytes, and find the imports above its first function or class."""
    source = file.path.read_bytes()
    header = _FIRST_DEFINITION.split(source, maxsplit=1)[0]
    names = _imported_names(ast.parse(header, file.path).body, file.package)
    return _Reading(hashlib.sha256(source).digest(), _local_files(names))


def _imported_names(nodes: Iterable[ast.AST], package: str) -> list[str]:
    """List the dotted names that the import statements among these nodes ask for."""
    names = []
    for node in nodes:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{module}.{alias.name}" for alias in node.names]
    return names


def _public_names_used(nodes: list[ast.AST]) -> list[str]:
    """List the attributes of `fewlabel` that the code reads, such as `fl.S3VM`. Reading one imports its module."""
    aliases = {"fewlabel"}
    for node in nodes:
        if isinstance(node, ast.alias) and node.name == "fewlabel" and node.asname:
            aliases.add(node.asname)

    return [
        f"fewlabel.{node.attr}"
        for node in nodes
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in aliases
    ]


def _local_files(names: Iterable[str]) -> set[SourceFile]:
    """Find the local files that importing these dotted names runs. A name may go on past a module, into a class."""
    files: set[SourceFile] = set()
    for name in names:
        top, *parts = name.split(".")
        if top == "fewlabel" and parts and parts[0] in fewlabel.HOMES:
            parts = fewlabel.HOMES[parts[0]].split(".")
        for depth in range(len(parts) + 1):
            files.update(_module_files(top, *parts[:depth]))
    return files


@cache
def _module_files(top: str, *parts: str) -> list[SourceFile]:
    """Find the file of the local package or module `top.parts`. The list is empty if there is none."""
    location = _location(top)
    if location is None or _is_installed(top):
        return []
    if top == "fewlabel" and not parts:
        return []  # The list of public names is left out, or each new one would refit every family.
    if parts and not os.path.isdir(os.path.join(location, *parts[:-1])):  # noqa: PTH112, PTH118 (quicker than Path)
        return []

    stem = location.joinpath(*parts)
    module = ".".join([top, *parts])
    as_package = SourceFile(stem / "__init__.py", module)
    as_module = SourceFile(stem.with_suffix(".py"), module.rpartition(".")[0])
    return [file for file in (as_package, as_module) if file.path.is_file()]


@cache
def _location(top: str) -> Path | None:
    """Find a top-level package's folder, or a lone module's file."""
    if not top.isidentifier() or top == "__main__":
        return None
    spec = find_spec(top)
    if spec and spec.submodule_search_locations:
        return Path(next(iter(spec.submodule_search_locations)))
    if spec and spec.origin and spec.has_location:
        return Path(spec.origin)
    return None


@cache
def _is_installed(top: str) -> bool:
    """Whether a top-level name is that of an installed library, or of the standard library."""
    location = _location(top)
    if top == "fewlabel" or location is None:
        return False
    standard_library = Path(ast.__file__).parent
    return location.parent.name in ("site-packages", "dist-packages") or location.parent == standard_library


@cache
def _installed_digest(top: str) -> bytes:
    """Digest all Python files of an installed package. The result is empty for local code."""
    location = _location(top)
    if location is None or not _is_installed(top):
        return b""

    paths = sorted(location.rglob("*.py")) if location.is_dir() else [location]
    digest = hashlib.sha256()
    for path in paths:
        digest.update(path.read_bytes())
    return digest.digest()
