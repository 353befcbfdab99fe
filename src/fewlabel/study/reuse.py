"""Take fits from a finished study by their keys, and say what differs where none can be taken.

A study lists its fits in `fits.parquet`, and the descriptions of its jobs in `jobs.parquet`. A job with the same
description is spared whole, and never starts. Any other job looks its fits up one by one.
"""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from fewlabel.core.errors import InputError
from fewlabel.core.protocol.fits import FITS_FILE
from fewlabel.study.cache import FitCache
from fewlabel.study.hub_models import moved_models
from fewlabel.study.keys import JobDescription
from fewlabel.study.records import FitRecord, JobOutcome

JOBS_FILE = "jobs.parquet"
# The files are committed with the reference, so they are worth compressing well.
_COMPRESSION: dict[str, Any] = {"compression": "zstd", "compression_level": 12}


class FitJob(NamedTuple):
    """The names that identify a fit job, which are the wildcards of its rule."""

    experiment: str
    dataset: str
    family: str


@dataclass(frozen=True)
class FinishedJob:
    """A row of `jobs.parquet`. `number` is its place in that file, by which the rows of `fits.parquet` refer to it."""

    number: int
    description: JobDescription
    fingerprint: str
    has_failed: bool
    has_predictions: bool
    models: dict[str, str]


@dataclass
class FinishedStudy:
    """The results folder of another study."""

    folder: Path
    _fit_rows: dict[str, list[dict[str, Any]]] = field(default_factory=dict, init=False)
    _rows_by_key: dict[str, dict[str, list[dict[str, Any]]]] = field(default_factory=dict, init=False)

    @cached_property
    def provenance(self) -> dict[str, Any]:
        """The content of the study's `provenance.json`. A folder that is not a finished study is refused."""
        with suppress(OSError, ValueError):
            if any(self.folder.glob("scores.csv*")):
                return json.loads((self.folder / "provenance.json").read_bytes())
        raise InputError(f"reuse: {self.folder} lacks the scores.csv and provenance.json of a finished study")

    @property
    def has_keys(self) -> bool:
        """Whether the study lists its fits, which those of earlier versions do not."""
        return (self.folder / JOBS_FILE).exists() and (self.folder / FITS_FILE).exists()

    @cached_property
    def jobs(self) -> dict[str, list[FinishedJob]]:
        """The study's jobs, by dataset."""
        jobs = defaultdict(list)
        for number, row in enumerate(self._job_rows):
            description = JobDescription.model_validate_json(row["description"])
            models = json.loads(row["models"])
            has_predictions = row["has_predictions"] and FitCache(self.folder).has_fits(description.dataset)
            job = FinishedJob(number, description, row["fingerprint"], row["has_failed"], has_predictions, models)
            jobs[description.dataset].append(job)
        return jobs

    def find_job(self, description: JobDescription) -> FinishedJob | None:
        """Find a job with this very description, none of whose fits failed."""
        fingerprint = description.fingerprint
        for job in self.jobs[description.dataset]:
            if job.fingerprint == fingerprint and not job.has_failed and not moved_models(job.models):
                return job
        return None

    def outcome(self, dataset: str, number: int) -> JobOutcome:
        """Rebuild the outcome of one of the study's jobs."""
        fits = [FitRecord.from_row(row, source=str(self.folder)) for row in self._fits(dataset) if row["job"] == number]
        row = self._job_rows[number]
        return JobOutcome(task=row["task"], fits=fits, plot_data=json.loads(row["plot_data"]))

    def find_fit(self, dataset: str, key: str) -> FitRecord | None:
        """Find the fit with this key, with the scores of all its metrics, and its predictions if the study has them."""
        if dataset not in self._rows_by_key:
            self._rows_by_key[dataset] = defaultdict(list)
            for row in self._fits(dataset):
                self._rows_by_key[dataset][row["key"]].append(row)

        rows = self._rows_by_key[dataset].get(key)
        if not rows:
            return None
        record = _merge([FitRecord.from_row(row, source=str(self.folder)) for row in rows])

        cached = FitCache(self.folder).load(dataset, key)
        if cached and cached.models == record.models:
            return replace(record, outputs=cached.outputs)
        return record

    @cached_property
    def _job_rows(self) -> list[dict[str, Any]]:
        return self._read(JOBS_FILE)

    def _fits(self, dataset: str) -> list[dict[str, Any]]:
        """The rows of `fits.parquet` for one dataset."""
        if dataset not in self._fit_rows:
            self._fit_rows[dataset] = self._read(FITS_FILE, filters=[("dataset", "=", dataset)])
        return self._fit_rows[dataset]

    def _read(self, name: str, **options: Any) -> list[dict[str, Any]]:
        if not self.has_keys:
            return []
        try:
            return pq.read_table(self.folder / name, use_threads=False, **options).to_pylist()
        except (pa.ArrowException, OSError):
            raise InputError(f"reuse: {self.folder / name} is damaged") from None


def write_for_reuse(jobs: Sequence[tuple[Mapping[str, Any], JobOutcome]], fits_file: str, jobs_file: str) -> None:
    """Write `fits.parquet` and `jobs.parquet`, from each job's entry of `Plan.describe_jobs` and its outcome."""
    fit_rows = []
    job_rows = []
    for number, (entry, outcome) in enumerate(jobs):
        names = {"experiment": entry["columns"]["experiment"], "dataset": entry["columns"]["dataset"]}
        fit_rows += [names | fit.to_row() | {"job": number} for fit in outcome.fits]

        description = JobDescription.model_validate(entry["description"])
        job_row = {
            "task": outcome.task,
            "description": description.model_dump_json(),
            "fingerprint": description.fingerprint,
            "has_failed": any(fit.has_failed for fit in outcome.fits),
            "has_predictions": entry["saves_predictions"] and not all(fit.source for fit in outcome.fits),
            "models": json.dumps(outcome.models),
            "plot_data": json.dumps(outcome.plot_data),
        }
        job_rows.append(names | job_row)

    pq.write_table(pa.Table.from_pylist(fit_rows), fits_file, **_COMPRESSION)
    pq.write_table(pa.Table.from_pylist(job_rows), jobs_file, **_COMPRESSION)


def _merge(records: Sequence[FitRecord]) -> FitRecord:
    """Join the records of one fit, which several experiments may have scored with different metrics."""
    merged, *others = sorted(records, key=lambda record: record.has_failed)
    for record in others:
        if record.has_failed or record.models != merged.models:
            continue
        added = [score for score in record.scores if not score.is_measurement and score.metric not in merged.metrics]
        merged = replace(merged, metrics=record.metrics | merged.metrics, scores=[*merged.scores, *added])
    return merged
