"""Find a pretrained model on the Hugging Face hub or in a folder, and load it. Only loading it imports torch."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from fewlabel.core.errors import InputError

if TYPE_CHECKING:
    import torch

# Weights as safetensors, settings and vocabularies: nothing that can run.
FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]
# On the hub, `*` also matches folders. A sentence model keeps the weights of later layers in such as `2_Dense`.
HUB_FILES = [*FILES, "[0-9]*/model*.safetensors"]
# The hash of a folder is as long as a commit's.
REVISION_LENGTH = 40
# The models that this process has looked up, for a study's provenance.
REVISIONS_USED: dict[str, str] = {}


@dataclass(frozen=True)
class Pretrained:
    """A pretrained model at one revision. As text, it is `name@revision`.

    Attributes
    ----------
    name : str
        The name on the hub, or the absolute path of a folder.
    revision : str
        The hub's commit, or a hash of the folder's files.
    remedy : str
        The end of the message when the model cannot be had.
    settings_files : tuple of str
        The files that change the embedding, though the model also loads without them.
    """

    name: str
    revision: str
    remedy: str
    settings_files: tuple[str, ...] = ()

    @classmethod
    def find(cls, name: str | Path, revision: str | None, remedy: str, settings_files: tuple[str, ...]) -> Self:
        """Look a model up, and download what is missing of it. For a complete one, the hub is not asked."""
        folder = Path(name).expanduser()
        if folder.is_dir():
            found_name = str(folder.resolve())
            with _explaining_failure(found_name, remedy):
                found_revision = _hash_of_files(folder)
            if revision not in (None, found_revision):
                raise InputError(f"the model in {found_name} has the revision {found_revision}, and not {revision}")
        else:
            found_name = str(name)
            with _explaining_failure(found_name, remedy):
                found_revision = _download(found_name, revision, settings_files).name

        REVISIONS_USED[found_name] = found_revision
        return cls(found_name, found_revision, remedy, settings_files)

    def __str__(self) -> str:
        return f"{self.name}@{self.revision}"

    @contextmanager
    def loading(self) -> Iterator[Path]:
        """The folder of this revision's files. In the block, loaders are quiet, and a failure names the model."""
        with _explaining_failure(self.name, self.remedy), _quietly():
            folder = Path(self.name)
            if not folder.is_absolute():
                folder = _download(self.name, self.revision, self.settings_files)
            elif _hash_of_files(folder) != self.revision:
                raise InputError(
                    f"the model in {folder} has changed or gone since the encoder was fitted; fit it again"
                )
            yield folder


def split_revision(model: str) -> dict[str, Any]:
    """An encoder's `model` and `revision` from `name@revision`, as the command line takes them and prints them.

    >>> split_revision("facebook/dinov2-small@main")
    {'model': 'facebook/dinov2-small', 'revision': 'main'}
    """
    if "@" not in model or Path(model).expanduser().is_dir():
        return {"model": model, "revision": None}
    name, _, revision = model.rpartition("@")
    return {"model": name, "revision": revision}


def read_settings(path: Path) -> Any:
    """The content of one of a model's JSON files, or an empty dict if the model has no such file."""
    return json.loads(path.read_bytes()) if path.exists() else {}


def layer_folders(folder: Path) -> list[Path]:
    """Where a model keeps its parts: in its folder and, if it is a sentence model, in one for each later layer."""
    names = {"", "1_Pooling", *(module["path"] for module in read_settings(folder / "modules.json"))}
    return [folder / name for name in sorted(names)]


def _hash_of_files(folder: Path) -> str:
    paths = [path for part in layer_folders(folder) for pattern in FILES for path in part.glob(pattern)]
    digest = hashlib.sha256()
    for path in sorted(paths):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:REVISION_LENGTH]


def _download(name: str, revision: str | None, settings_files: Sequence[str]) -> Path:
    """The folder of a revision in the hub's cache, with all the files that are needed.

    Other programs fill that cache too, file by file. Only the hub's list of files tells whether a folder is complete.
    """
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    if _has_list_of_files(name, revision):
        with suppress(FileNotFoundError):  # The list names a file that is not there.
            return Path(snapshot_download(name, revision=revision, allow_patterns=HUB_FILES, local_files_only=True))

    folder = Path(snapshot_download(name, revision=revision, allow_patterns=HUB_FILES))
    if not _has_list_of_files(name, folder.name):
        # The hub was out of reach. The cache also notes a file that the model was found not to have.
        unknown = [file for file in settings_files if try_to_load_from_cache(name, file, revision=folder.name) is None]
        if unknown:
            raise OSError(f"the hub is out of reach, and the copy in {folder} may lack {', '.join(unknown)}")
    return folder


def _has_list_of_files(name: str, revision: str | None) -> bool:
    from huggingface_hub import errors, get_cached_repo_tree

    try:
        get_cached_repo_tree(name, revision=revision)
    except errors.CachedRepoTreeNotFoundError:
        return False
    return True


@contextmanager
def _explaining_failure(name: str, remedy: str) -> Iterator[None]:
    """Turn any failure in the block into an `InputError` that names the model and the remedy."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # Each architecture, file format and HTTP library fails in a way of its own.
        message = f"the model {name!r} cannot be had from a folder or the Hugging Face hub ({first_line(error)})"
        raise InputError(f"{message}. {remedy}") from error


def first_line(error: Exception) -> str:
    """The cause of another library's error, short enough to be quoted in a message."""
    text = str(error).strip() or type(error).__name__
    return text.splitlines()[0].rstrip(".")


@contextmanager
def _quietly() -> Iterator[None]:
    """Silence the warnings and progress bars of `transformers` in the block."""
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    had_bars = logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


def find_device(name: str) -> "torch.device":
    """The device of that name, if it can be used. `auto` is a CUDA GPU where there is one, or else the CPU."""
    import torch

    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (AssertionError, ImportError, RuntimeError) as error:  # Each backend refuses in a way of its own.
        raise InputError(f"the device {name!r} cannot be used: {first_line(error)}") from None
