"""Guard a study's results folder against other studies and other runs."""

import os
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from fewlabel.core.errors import InputError
from fewlabel.core.locks import file_lock


@dataclass
class ResultsFolder:
    """A study's results folder, with the checks that make it safe to continue a run in it.

    Attributes
    ----------
    path : Path
        The folder.
    config_file : Path
        The config of the study that is to write there.
    """

    path: Path
    config_file: Path
    # Keeps the lock until the process ends.
    _held_lock: ExitStack = field(default_factory=ExitStack)

    def check(self) -> None:
        """Refuse a folder that belongs to another config."""
        if not self._owner_note.exists():
            return
        owner = Path(self._owner_note.read_text(encoding="utf-8") or self.config_file)
        if owner.exists() and owner.resolve() != self.config_file:
            raise InputError(
                f"{self.path} holds the results of {owner}. Give {self.config_file.name} a `name` of its own, "
                "or delete that folder."
            )

    def claim(self) -> None:
        """Lock the folder against other runs, and note what it belongs to.

        The system frees this lock when a run is killed. Snakemake's own would stay, and stop the next run.
        """
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._held_lock.enter_context(file_lock(self.path / ".lock", timeout=0))
        except TimeoutError:
            raise InputError(f"another run is writing to {self.path}") from None

        (self.path / "complete.txt").unlink(missing_ok=True)  # It would outlast a run that fails.
        self._owner_note.write_text(os.path.relpath(self.config_file), encoding="utf-8")

    @property
    def _owner_note(self) -> Path:
        """The file that names the config which the folder belongs to."""
        return self.path / "config_path.txt"
