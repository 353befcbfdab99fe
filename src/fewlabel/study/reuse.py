"""Take scores from a finished study, where they came from the same data, splits, parameters and code.

A study's provenance has fingerprints of each experiment: a digest of its `settings`, and one for each of its
`datasets` and `methods`. Each covers the code that it runs.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

import pandas as pd

from fewlabel.core.errors import InputError
from fewlabel.core.protocol.scores import read_scores


class Fingerprints(TypedDict):
    """Digests of all that one experiment's scores depend on."""

    settings: str
    datasets: dict[str, str]
    methods: dict[str, str]


class ReusedJob(TypedDict):
    """A spared job, as the provenance records it. `there` is the experiment's name in the finished study."""

    experiment: str
    there: str
    dataset: str
    methods: list[str]


class FitJob(NamedTuple):
    """The names that identify a fit job, which are the wildcards of its rule."""

    experiment: str
    dataset: str
    family: str


@dataclass
class FinishedStudy:
    """The results folder of another study. Its files may be gzipped, as those of the reference are."""

    folder: Path

    @cached_property
    def provenance(self) -> dict[str, Any]:
        """The content of the study's `provenance.json`."""
        with suppress(OSError, ValueError):
            if self._scores_path.exists():
                return json.loads((self.folder / "provenance.json").read_bytes())
        raise InputError(f"reuse: {self.folder} lacks the scores.csv and provenance.json of a finished study")

    def find_experiment(self, wanted: Fingerprints, dataset: str, methods: Sequence[str]) -> str | None:
        """Name the study's experiment that ran these methods on the dataset with the `wanted` fingerprints, if any."""
        for name, recorded in self.provenance.get("fingerprints", {}).items():
            if (
                recorded["settings"] == wanted["settings"]
                and recorded["datasets"].get(dataset) == wanted["datasets"][dataset]
                and all(recorded["methods"].get(method) == wanted["methods"][method] for method in methods)
            ):
                return name
        return None

    def outcome(self, job: ReusedJob) -> dict[str, Any]:
        """Rebuild the outcome that a fit job would have saved, from this study's scores and plot data."""
        source_experiment = job["there"]
        other_methods = self.provenance["fingerprints"][source_experiment]["methods"].keys() - set(job["methods"])

        def rows_of_job(frame: pd.DataFrame) -> pd.DataFrame:
            frame = frame[frame["dataset"] == job["dataset"]]
            if "method" in frame:
                frame = frame[~frame["method"].isin(other_methods)]
            return frame

        scores = self._raw_predictions[self._raw_predictions["experiment"] == source_experiment]
        scores = rows_of_job(scores).assign(experiment=job["experiment"])

        plot_data = {}
        for name, frame in self._plot_data(source_experiment):
            plot_data[f"{job['experiment']}.{name}"] = rows_of_job(frame)
        return {"scores": scores, "plot_data": plot_data, "environments": []}

    @property
    def _scores_path(self) -> Path:
        plain = self.folder / "scores.csv"
        return plain if plain.exists() else self.folder / "scores.csv.gz"

    @cached_property
    def _raw_predictions(self) -> pd.DataFrame:
        return read_scores(self._scores_path)

    def _plot_data(self, experiment: str) -> Iterator[tuple[str, pd.DataFrame]]:
        """Yield the name and the table of each file `plot_data/<experiment>.<name>.csv`, with its cells as text."""
        for path in sorted(self.folder.glob("plot_data/*.csv*")):
            stem = path.name.removesuffix(".gz").removesuffix(".csv")
            file_experiment, _, name = stem.rpartition(".")
            if file_experiment == experiment:
                yield name, pd.read_csv(path, dtype="str", keep_default_na=False)


@dataclass
class Reuse:
    """The fit jobs that finished studies spare, each with the study that has its scores."""

    studies: list[FinishedStudy]
    spared: dict[FitJob, tuple[FinishedStudy, ReusedJob]] = field(default_factory=dict)

    def look_for(self, job: FitJob, fingerprints: Fingerprints, methods: list[str]) -> None:
        """Mark the job as spared by the first study that has its scores, if one has."""
        for study in self.studies:
            source_experiment = study.find_experiment(fingerprints, job.dataset, methods)
            if source_experiment:
                reused = ReusedJob(
                    experiment=job.experiment, there=source_experiment, dataset=job.dataset, methods=methods
                )
                self.spared[job] = (study, reused)
                return

    def describe(self) -> list[dict[str, Any]]:
        """Record for the provenance where each study's scores come from, and which are taken."""
        return [
            {
                "folder": str(study.folder),
                "code": study.provenance.get("code"),
                "environments": study.provenance.get("environments"),
                "jobs": [job for source, job in self.spared.values() if source is study],
            }
            for study in self.studies
        ]

    def notes(self) -> list[str]:
        """Say in a sentence for each study how many jobs it spares."""
        sentences = []
        for record in self.describe():
            folder = record["folder"]
            if record["jobs"]:
                sentences.append(f"{folder} spares {len(record['jobs'])} of this study's fit jobs.")
            else:
                sentences.append(
                    f"{folder} spares no fit: its data, splits, parameters or code differ from this study's."
                )
        return sentences
