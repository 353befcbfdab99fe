"""`fewlabel study`: the shipped workflow, run in the current folder."""

import os
import sys
from itertools import pairwise
from pathlib import Path
from typing import NoReturn

from fewlabel.core.paths import CONFIG, ROOT

_CONFIG_FLAGS = ("--configfile", "--configfiles")
# The flags whose values are read here, before Snakemake gets them.
_INSPECTED_FLAGS = (*_CONFIG_FLAGS, "--profile", "--only")
_DEFAULT_PROFILE = Path("profiles/default")
_SLURM_PROFILE = Path("profiles/slurm")
# In a clone, this is a link to the SLURM profile.
_SLURM_PROFILE_LINK = Path("workflow/profiles/slurm")


def run_snakemake(arguments: list[str]) -> NoReturn:
    """Replace this process by Snakemake, so that it gets this process's signals."""
    os.execv(sys.executable, [sys.executable, "-m", "snakemake", *snakemake_arguments(arguments)])


def snakemake_arguments(arguments: list[str]) -> list[str]:
    """Turn the arguments of `fewlabel study` into Snakemake's. The user's come last, so they overrule the defaults."""
    user_arguments = _split_at_equals(arguments)
    user_arguments, only = _extract_only(user_arguments)
    user_arguments = _with_shipped_paths(user_arguments)

    defaults = ["--snakefile", str(ROOT / "Snakefile"), "--cores", "all"]
    if _DEFAULT_PROFILE.exists() and Path.cwd() != ROOT:
        # Snakemake loads only one default profile, and would take the user's. Ours goes under it.
        defaults += ["--profile", str(ROOT / _DEFAULT_PROFILE)]
        usual_profile = os.environ.get("SNAKEMAKE_PROFILE")
        if usual_profile and "--profile" not in user_arguments:
            defaults += ["--profile", usual_profile]

    if only:
        setting = f"only={','.join(only)}"
        if "--config" in user_arguments:  # A second --config would replace the first.
            user_arguments.insert(user_arguments.index("--config") + 1, setting)
        else:
            defaults = ["--config", setting, *defaults]
    return [*defaults, *user_arguments]


def _split_at_equals(arguments: list[str]) -> list[str]:
    """Write `--flag=value` as two arguments, for the flags that are read here."""
    split = []
    for argument in arguments:
        if argument.startswith(_INSPECTED_FLAGS):
            split += argument.split("=", 1)
        else:
            split.append(argument)
    return split


def _extract_only(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Take out each `--only NAME`, which Snakemake does not know. Return the other arguments, and the names."""
    others = []
    names = []
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--only":
            names.append(next(remaining, ""))
        else:
            others.append(argument)
    return others, names


def _with_shipped_paths(arguments: list[str]) -> list[str]:
    """Point to the shipped config or profile where the user names one that the working folder lacks."""
    resolved = arguments[:1]
    for flag, value in pairwise(arguments):
        if flag in _CONFIG_FLAGS:
            value = str(_find_config(Path(value)))
        elif flag == "--profile" and Path(value) in (_SLURM_PROFILE, _SLURM_PROFILE_LINK) and not Path(value).exists():
            value = str(ROOT / _SLURM_PROFILE)
        resolved.append(value)
    return resolved


def _find_config(path: Path) -> Path:
    """Take `quick` or `config/quick.yaml` for the shipped config, unless the user has such a file."""
    shipped = CONFIG / f"{path.stem}.yaml"
    if not path.is_file() and str(path.parent) in (".", "config") and shipped.exists():
        return shipped
    return path
