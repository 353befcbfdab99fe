"""Find a pretrained model on the Hugging Face hub or in a folder, and run it. Only running it imports torch."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from fewlabel.core.errors import InputError

if TYPE_CHECKING:
    import torch

# Weights as safetensors, settings and vocabularies: nothing that can run.
FILES = ["*.json", "*.txt", "*.model", "model*.safetensors"]
# The models that this process has looked up, for a study's provenance.
REVISIONS_USED: dict[str, str] = {}


@dataclass(frozen=True)
class Pretrained:
    """A model's `name`, and its `revision`: the hub's commit, or a hash of a folder's files.

    `remedy` ends the message when the model cannot be had.
    """

    name: str
    revision: str
    remedy: str

    @classmethod
    def find(cls, name: str | Path, remedy: str) -> Self:
        """A model that was downloaded before is taken as it is, without asking the hub."""
        if (folder := Path(name).expanduser()).is_dir():
            model = cls(str(folder.resolve()), _hash_of_files(folder), remedy)
        else:
            model = cls(str(name), _download(str(name), None, remedy).name, remedy)
        REVISIONS_USED[model.name] = model.revision
        return model

    @property
    def folder(self) -> Path:
        """Where its files lie on this machine."""
        return Path(self.name) if Path(self.name).is_absolute() else _download(self.name, self.revision, self.remedy)

    def settings(self, file: str) -> dict[str, Any]:
        """One of its JSON files, or nothing if it has no such file."""
        path = self.folder / file
        return json.loads(path.read_bytes()) if path.exists() else {}

    def load(self, loader: str, **options: Any) -> Any:
        """What a class of `transformers`, such as `AutoModel`, reads from the files."""
        import transformers

        folder = self.folder
        if Path(self.name).is_absolute() and _hash_of_files(folder) != self.revision:
            raise InputError(f"the model in {self.name} has changed or gone since the encoder was fitted; fit it again")
        try:
            with _quietly():
                return getattr(transformers, loader).from_pretrained(folder, trust_remote_code=False, **options)
        except Exception as error:  # Each architecture and file format fails in a way of its own.
            raise _unavailable(self.name, error, self.remedy) from error

    def network(self) -> "torch.nn.Module":
        """A new copy of the network, without a head. Of an encoder and a decoder, it is the encoder."""
        network = self.load("AutoModel", use_safetensors=True, dtype="float32")
        return network.get_encoder() if network.config.is_encoder_decoder else network


def _download(name: str, revision: str | None, remedy: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        try:
            return Path(snapshot_download(name, revision=revision, allow_patterns=FILES, local_files_only=True))
        except FileNotFoundError:
            return Path(snapshot_download(name, revision=revision, allow_patterns=FILES))
    except Exception as error:  # The hub's client passes on the errors of its HTTP library.
        raise _unavailable(name, error, remedy) from error


def _unavailable(name: str, error: Exception, remedy: str) -> InputError:
    cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
    return InputError(f"the model {name!r} cannot be had from a folder or the Hugging Face hub ({cause}). {remedy}")


def _hash_of_files(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(path for pattern in [*FILES, "1_Pooling/config.json"] for path in folder.glob(pattern)):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:40]


@contextmanager
def _quietly() -> Iterator[None]:
    """`transformers` reports every head that it leaves out, and draws a bar for each load."""
    from transformers.utils import logging

    verbosity, had_bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if had_bars:
            logging.enable_progress_bar()


@lru_cache(maxsize=2)
def frozen(body: type, model: Pretrained, device: str) -> Any:
    """`body(model)` on the device, ready for inference. It is kept for the next call."""
    return body(model).requires_grad_(False).eval().to(find_device(device))


def find_device(name: str) -> "torch.device":
    """The device of that name, if it can be used. `auto` is a CUDA GPU where there is one, else the CPU."""
    import torch

    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (AssertionError, ImportError, RuntimeError) as error:  # Each backend refuses in a way of its own.
        raise InputError(f"the device {name!r} cannot be used: {str(error).splitlines()[0]}") from None
