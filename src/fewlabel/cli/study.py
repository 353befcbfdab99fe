"""`fewlabel study`: the shipped workflow, run in the current folder."""

import subprocess
import sys
from pathlib import Path

from fewlabel.core.paths import CONFIG, ROOT


def run_snakemake(arguments: list[str]) -> int:
    """Return Snakemake's exit status. The user's arguments come last, so they overrule ours."""
    ours = ["--snakefile", str(ROOT / "Snakefile"), "--cores", "all"]
    parts = [part for text in arguments for part in (text.split("=", 1) if text.startswith("--configfile") else [text])]
    for at in range(1, len(parts)):
        if parts[at - 1] in ("--configfile", "--configfiles"):
            parts[at] = _shipped_if_absent(Path(parts[at]))
    return subprocess.call([sys.executable, "-m", "snakemake", *ours, *parts])


def _shipped_if_absent(path: Path) -> str:
    shipped = CONFIG / f"{path.stem}.yaml"
    return str(shipped if not path.is_file() and str(path.parent) in (".", "config") and shipped.exists() else path)
