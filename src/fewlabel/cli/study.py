"""`fewlabel study`: the shipped workflow, run in the current folder."""

import os
import sys
from pathlib import Path
from typing import NoReturn

from fewlabel.core.paths import CONFIG, ROOT

_OURS = ("--configfile", "--configfiles", "--profile", "--only")
_SLURM = Path("workflow/profiles/slurm")


def run_snakemake(arguments: list[str]) -> NoReturn:
    """Become Snakemake, so that it gets this process's signals."""
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *snakemake_arguments(arguments)])


def snakemake_arguments(arguments: list[str]) -> list[str]:
    """The user's come last, so they overrule ours."""
    parts = [part for text in arguments for part in (text.split("=", 1) if text.startswith(_OURS) else [text])]
    only = []
    while "--only" in parts:
        at = parts.index("--only")
        only += parts[at + 1 : at + 2] or [""]
        del parts[at : at + 2]
    for at in range(1, len(parts)):
        if parts[at - 1] in ("--configfile", "--configfiles"):
            parts[at] = _shipped_if_absent(Path(parts[at]))
        elif parts[at - 1] == "--profile" and Path(parts[at]) == _SLURM and not _SLURM.exists():
            parts[at] = str(ROOT / _SLURM)
    ours = ["--snakefile", str(ROOT / "Snakefile"), "--cores", "all"]
    if Path("profiles/default").exists() and Path.cwd() != ROOT:
        # Snakemake loads only one default profile, and would take the user's. Ours goes under it.
        ours += ["--profile", str(ROOT / "profiles/default")]
        if "--profile" not in parts and (usual := os.environ.get("SNAKEMAKE_PROFILE")):
            ours += ["--profile", usual]
    if only and "--config" in parts:  # A second --config would replace the first.
        parts.insert(parts.index("--config") + 1, f"only={','.join(only)}")
    elif only:
        ours = ["--config", f"only={','.join(only)}", *ours]
    return [*ours, *parts]


def _shipped_if_absent(path: Path) -> str:
    shipped = CONFIG / f"{path.stem}.yaml"
    return str(shipped if not path.is_file() and str(path.parent) in (".", "config") and shipped.exists() else path)
