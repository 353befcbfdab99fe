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
    """`fingerprint` gives a digest of all that the study's scores depend on."""

    path: Path
    config_file: Path
    fingerprint: Callable[[], str]
    # Whether this run's targets lie in it. Those of `paper_figures` do not.
    wanted: bool = False
    _held: ExitStack = field(default_factory=ExitStack)

    def check(self) -> None:
        """Refuse a folder that this study may not continue."""
        owner = Path(self._read("config_path.txt") or self.config_file)
        if owner.exists() and owner.resolve() != self.config_file:
            raise InputError(
                f"{self.path} holds the results of {owner}. Give {self.config_file.name} a `name` of its own, "
                "or delete that folder."
            )
        # Without its record of each job, Snakemake would take any result for current.
        if not self._is_tracked() and self._read("fingerprint.txt") != self.fingerprint():
            raise InputError(
                f"{self.path} comes from another config, code or data, and .snakemake does not tell which jobs that "
                "affects. Copy the .snakemake folder of the run that made it, or move it away to start afresh."
            )

    def claim(self) -> None:
        """Keep other runs out, and note what the folder belongs to.

        The system frees this lock when a run is killed. Snakemake's own would stay, and stop the next run.
        """
        if not self.wanted:
            return
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._held.enter_context(file_lock(self.path / ".lock", timeout=0))
        except TimeoutError:
            raise InputError(f"another run is writing to {self.path}") from None
        (self.path / "complete.txt").unlink(missing_ok=True)  # It would outlast a run that fails.
        if self._is_tracked():
            self._marker.parent.mkdir(exist_ok=True)
            self._marker.touch()
        (self.path / "config_path.txt").write_text(os.path.relpath(self.config_file), encoding="utf-8")
        (self.path / "fingerprint.txt").write_text(self.fingerprint(), encoding="utf-8")

    @property
    def _marker(self) -> Path:
        return Path(".snakemake", f"tracks-{self.path.name}")

    def _is_tracked(self) -> bool:
        """Whether this `.snakemake` has seen the study from its first job."""
        return self._marker.exists() or not any((self.path / name).exists() for name in ("work", "scores.csv"))

    def _read(self, name: str) -> str:
        return (self.path / name).read_text(encoding="utf-8") if (self.path / name).exists() else ""
