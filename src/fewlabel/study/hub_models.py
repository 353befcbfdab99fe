"""The models of the Hugging Face hub that fits read, and whether their revisions have moved since.

A revision such as `main` stands for the commit that this machine has downloaded. Before the first download that commit
is unknown, so it is noted beside a fit's key once the fit has run, and compared whenever the key is looked up.
"""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from fewlabel.encoders.pretrained import REVISIONS_USED
from fewlabel.study.local_files import texts_in
from fewlabel.study.method import Method

_DEFAULT_REVISION = "main"
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def models_read_by(methods: Sequence[Method], shared_params: Mapping[str, object]) -> dict[str, str]:
    """Find the commit of each model that the methods' parameters name, or that an encoder of this process loaded.

    The keys of the result are `name@revision`.
    """
    params = [shared_params, *(recipe.params for method in methods for recipe in method.recipes())]
    names = {text for text in texts_in(params) if _HUB_NAME.fullmatch(text)}
    names.update(name for name in REVISIONS_USED if not Path(name).is_absolute())
    pinned = {str(values["revision"]) for values in params if values.get("revision")}

    commits = {}
    for name in sorted(names):
        # A revision belongs to one of the models. The others run at the default.
        references = [f"{name}@{revision}" for revision in sorted(pinned) if _downloaded_commit(f"{name}@{revision}")]
        for reference in references or [f"{name}@{_DEFAULT_REVISION}"]:
            commit = _downloaded_commit(reference)
            if commit:
                commits[reference] = commit
    return commits


def moved_models(recorded: Mapping[str, str]) -> dict[str, str]:
    """Find the models that now stand for another commit than the `recorded` one, each with its new commit.

    A model that is not on this machine has not moved: reusing its scores needs no download.
    """
    moved = {}
    for reference, recorded_commit in recorded.items():
        commit = _downloaded_commit(reference)
        if commit and commit != recorded_commit:
            moved[reference] = commit
    return moved


def save_note(models: Mapping[str, str], path: Path) -> None:
    """Note which models a job read, where the next run's plan finds it. A job that read none leaves no note."""
    if not models:
        path.unlink(missing_ok=True)
        return
    path.write_text(json.dumps(models), encoding="utf-8")


def read_note(path: Path) -> dict[str, str]:
    """Read what `save_note` wrote. A job that was killed while it wrote the note runs again anyway."""
    try:
        return json.loads(path.read_bytes())
    except (FileNotFoundError, ValueError):
        return {}


def _downloaded_commit(reference: str) -> str | None:
    """Look up the commit that `name@revision` stands for in the hub's cache, without asking the hub."""
    from huggingface_hub import try_to_load_from_cache

    name, _, revision = reference.partition("@")
    try:
        config_file = try_to_load_from_cache(name, "config.json", revision=revision)
    except ValueError:  # No model can have that name.
        return None
    return Path(config_file).parent.name if isinstance(config_file, str) else None
