"""Guard a study's results folder against other studies, other runs, and fits that may be out of date."""

import os
from collections.abc import Callable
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
    fingerprint : callable
        Gives a digest of all that the study's scores depend on.
    """

    path: Path
    config_file: Path
    fingerprint: Callable[[], str]
    # Keeps the lock until the process ends.
    _held_lock: ExitStack = field(default_factory=ExitStack)

    def check(self) -> None:
        """Refuse a folder that belongs to another config, or whose results may be out of date."""
        owner = Path(self._read_note("config_path.txt") or self.config_file)
        if owner.exists() and owner.resolve() != self.config_file:
            raise InputError(
                f"{self.path} holds the results of {owner}. Give {self.config_file.name} a `name` of its own, "
                "or delete that folder."
            )

        # Without its record of each job, Snakemake would take any result for current.
        if not self._is_tracked() and self._read_note("fingerprint.txt") != self.fingerprint():
            raise InputError(
                f"{self.path} comes from another config, code or data, and .snakemake does not tell which jobs that "
                "affects. Copy the .snakemake folder of the run that made it, or move it away to start afresh."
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
        if self._is_tracked():
            self._tracking_marker.parent.mkdir(exist_ok=True)
            self._tracking_marker.touch()
        (self.path / "config_path.txt").write_text(os.path.relpath(self.config_file), encoding="utf-8")
        (self.path / "fingerprint.txt").write_text(self.fingerprint(), encoding="utf-8")

    @property
    def _tracking_marker(self) -> Path:
        """An empty file that is copied or deleted along with Snakemake's record of the jobs."""
        return Path(".snakemake", f"tracks-{self.path.name}")

    def _is_tracked(self) -> bool:
        """Whether this `.snakemake` has seen the study from its first job."""
        has_results = (self.path / "work").exists() or (self.path / "scores.csv").exists()
        return self._tracking_marker.exists() or not has_results

    def _read_note(self, name: str) -> str:
        """Read a file that `claim` wrote. The text is empty if there is none yet."""
        path = self.path / name
        return path.read_text(encoding="utf-8") if path.exists() else ""
