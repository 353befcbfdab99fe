"""Take scores from a finished study, where they came from the same data, splits, parameters and code.

A study's provenance has fingerprints of each experiment: a digest of its `settings`, and one for each of its
`datasets` and `methods`. Each covers the code that it runs.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.core.protocol.scores import read_scores


@dataclass
class FinishedStudy:
    """The results folder of another study. Its files may be gzipped, as those of the reference are."""

    folder: Path

    @cached_property
    def provenance(self) -> dict[str, Any]:
        """Its `provenance.json`."""
        try:
            if self._path("scores.csv").exists():
                return json.loads((self.folder / "provenance.json").read_bytes())
        except (OSError, ValueError):
            pass
        raise InputError(f"reuse: {self.folder} lacks the scores.csv and provenance.json of a finished study")

    def find(self, wanted: dict[str, Any], dataset: str, methods: Sequence[str]) -> str | None:
        """The name of its experiment that ran these methods on the dataset as the `wanted` fingerprints say."""
        for name, own in self.provenance.get("fingerprints", {}).items():
            parts = [("datasets", dataset), *(("methods", method) for method in methods)]
            if own["settings"] == wanted["settings"] and all(own[p].get(key) == wanted[p][key] for p, key in parts):
                return name
        return None

    def outcome(self, experiment: str, there: str, dataset: str, methods: Sequence[str]) -> dict[str, Any]:
        """What a fit job of these methods would have left, from the experiment that is called `there` in this study."""
        others = self.provenance["fingerprints"][there]["methods"].keys() - set(methods)

        def own_rows(frame: pd.DataFrame) -> pd.DataFrame:
            frame = frame[frame["dataset"] == dataset]
            return frame[~frame["method"].isin(others)] if "method" in frame else frame

        scores = own_rows(self._scores[self._scores["experiment"] == there]).assign(experiment=experiment)
        plot_data = {f"{experiment}.{name}": own_rows(frame) for name, frame in self._plot_data(there)}
        return {"scores": scores, "plot_data": plot_data, "environments": []}

    @cached_property
    def _scores(self) -> pd.DataFrame:
        return read_scores(self._path("scores.csv"))

    def _plot_data(self, experiment: str) -> Iterator[tuple[str, pd.DataFrame]]:
        for path in sorted(self.folder.glob("plot_data/*.csv*")):
            owner, _, name = path.name.removesuffix(".gz").removesuffix(".csv").rpartition(".")
            if owner == experiment:
                yield name, pd.read_csv(path, dtype="str", keep_default_na=False)

    def _path(self, name: str) -> Path:
        return self.folder / name if (self.folder / name).exists() else self.folder / f"{name}.gz"


@dataclass
class Reuse:
    """The fit jobs that finished studies spare. A job is an experiment, a dataset and a family."""

    studies: list[FinishedStudy]
    # Each such job's study, and the arguments of that study's `outcome`.
    found: dict[tuple[str, str, str], tuple[FinishedStudy, dict[str, Any]]] = field(default_factory=dict)

    def look_for(self, job: tuple[str, str, str], fingerprints: dict[str, Any], methods: list[str]) -> None:
        """Note the first study that has the job's scores, if one has."""
        experiment, dataset, _ = job
        for study in self.studies:
            if there := study.find(fingerprints, dataset, methods):
                self.found[job] = (
                    study,
                    {"experiment": experiment, "there": there, "dataset": dataset, "methods": methods},
                )
                return

    def describe(self) -> list[dict[str, Any]]:
        """For the provenance: where each study's scores come from, and which are taken."""
        return [
            {
                "folder": str(study.folder),
                **{key: study.provenance.get(key) for key in ("code", "environments")},
                "jobs": [job for source, job in self.found.values() if source is study],
            }
            for study in self.studies
        ]

    def notes(self) -> list[str]:
        """A sentence for each study."""
        return [
            f"{own['folder']} spares {len(own['jobs'])} of this study's fit jobs."
            if own["jobs"]
            else f"{own['folder']} spares no fit: its data, splits, parameters or code differ from this study's."
            for own in self.describe()
        ]
