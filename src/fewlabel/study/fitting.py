"""Run a job's fits, apart from those whose key the study, or a study that it reuses, already has."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pandas as pd

from fewlabel.core.protocol.scores import FAILED
from fewlabel.encoders.pretrained import REVISIONS_USED
from fewlabel.study.cache import FitCache, without_outputs
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import Fit, run_fit, score_outputs
from fewlabel.study.evaluation.metrics import Metric
from fewlabel.study.evaluation.predictions import Predictions
from fewlabel.study.evaluation.tuning import tuned_params
from fewlabel.study.experiment import Experiment
from fewlabel.study.hub_models import models_read_by, moved_models
from fewlabel.study.keys import JobDescription, digest
from fewlabel.study.records import FitRecord, JobOutcome, PlotData
from fewlabel.study.reuse import FinishedStudy
from fewlabel.study.running.machine import environment


@dataclass
class JobRunner:
    """The runner of one job.

    Attributes
    ----------
    experiment, evaluation
        The experiment that yields the fits, and the dataset, splits and methods that it is given.
    description : JobDescription
        Gives each fit's key.
    cache : FitCache
        The study's own finished fits.
    reused : sequence of FinishedStudy
        The studies that are asked next.
    saves_fits : bool
        Whether new fits are added to the cache.
    """

    experiment: Experiment
    evaluation: Evaluation
    description: JobDescription
    cache: FitCache
    reused: Sequence[FinishedStudy] = ()
    saves_fits: bool = True
    # The software of the fits that ran here, by its digest.
    _environments: dict[str, dict[str, Any]] = field(default_factory=dict, init=False)

    def run(self) -> JobOutcome:
        """Find or run each fit, and score it."""
        outcome = JobOutcome(task=str(self.evaluation.task))
        for fit, key in self._fits_with_keys():
            outcome.plot_data += self._take_plot_data()
            record = self._find(fit, key) or self._run(fit, key)
            fit.status = record.status
            fit.memo.update(record.memo)
            outcome.fits.append(record if self.experiment.keep_predictions else without_outputs(record))

        outcome.plot_data += self._take_plot_data()
        outcome.environments = self._environments_of(outcome.fits)
        return outcome

    def _fits_with_keys(self) -> Iterator[tuple[Fit, str]]:
        """Yield each fit with its key. Fits that an experiment describes alike are told apart by their order."""
        n_seen: Counter[str] = Counter()
        for fit in self.experiment.fits(self.evaluation):
            key = self.description.key(fit.id)
            n_seen[key] += 1
            yield fit, key if n_seen[key] == 1 else digest(key, n_seen[key])

    # Fits that are done

    def _find(self, fit: Fit, key: str) -> FitRecord | None:
        """Find a finished fit that gives all that this job needs, and give it this job's columns, or return None."""
        for record in self._records(key):
            if moved_models(record.models):
                continue
            scored = self._with_scores(fit, record)
            if scored:
                return replace(scored, columns=fit.id.columns)
        return None

    def _records(self, key: str) -> Iterator[FitRecord]:
        """Yield the records with this key. Those of other studies that lack their predictions come last."""
        dataset = self.evaluation.dataset
        record = self.cache.load(dataset, key)
        if record and (record.outputs is not None or not self.experiment.keep_predictions):
            yield record

        records = [study.find_fit(dataset, key) for study in self.reused]
        yield from sorted(filter(None, records), key=lambda record: record.outputs is None)

    def _with_scores(self, fit: Fit, record: FitRecord) -> FitRecord | None:
        """Give a record this job's metrics, from its scores or else by scoring its predictions again.

        The result is None if the fit failed, or if it lacks the scores or predictions that the job needs.
        """
        if record.status.startswith(FAILED):
            return None
        if record.outputs is not None and self._lacks_outputs(record):
            if self.experiment.keep_predictions:
                return None
            record = without_outputs(record)

        narrowed = record.with_metrics(self._metric_digests)
        if narrowed or record.outputs is None:
            return narrowed
        scores = score_outputs(fit.id, record.outputs, self._metrics)
        return replace(record, metrics=self._metric_digests, scores=scores)

    def _lacks_outputs(self, record: FitRecord) -> bool:
        """Whether the job needs both labels and probabilities, and the record has only one of the two."""
        is_partial = any(isinstance(output, Predictions) and output.is_partial for output in record.outputs or ())
        return is_partial and self.experiment.needs_complete_predictions(self.evaluation.task)

    # Fits that are new

    def _run(self, fit: Fit, key: str) -> FitRecord:
        """Run a fit, score it, and add it to the cache unless it failed."""
        self._run_earlier_fits(fit)
        self.evaluation.last_estimator = None
        result = run_fit(fit, self.evaluation.clock)

        methods = self.evaluation.methods if fit.id.methods is None else fit.id.methods
        plot_data = self._take_plot_data()
        record = FitRecord(
            key=key,
            columns=fit.id.columns,
            status=result.status,
            fit_seconds=result.fit_seconds,
            predict_seconds=result.predict_seconds,
            tuned=tuned_params(self.evaluation.last_estimator),
            metrics=self._metric_digests,
            scores=score_outputs(fit.id, result.outputs, self._metrics),
            plot_data=plot_data[0] if plot_data else {},
            memo=dict(fit.memo),
            models=models_read_by(methods, self.experiment.params),
            environment=self._note_environment(),
            outputs=result.outputs,
        )

        if self.saves_fits and not record.status.startswith(FAILED):
            saves_outputs = self.evaluation.caches_predictions or self.experiment.keep_predictions
            self.cache.save(self.evaluation.dataset, record if saves_outputs else without_outputs(record))
        return record

    def _run_earlier_fits(self, fit: Fit) -> None:
        """Run the fits whose models this one builds on, if they were found and so left none. Their records stand."""
        pending = []
        earlier = fit.after
        while earlier and not earlier.has_run:
            pending.append(earlier)
            earlier = earlier.after

        for earlier in reversed(pending):
            run_fit(earlier, self.evaluation.clock)
        self.evaluation.plot_data.clear()

    def _take_plot_data(self) -> list[PlotData]:
        """Take out what the experiment has saved since the last call. The list is empty if that is nothing."""
        tables = {name: pd.concat(frames).to_csv(index=False) for name, frames in self.evaluation.plot_data.items()}
        self.evaluation.plot_data.clear()
        return [tables] if tables else []

    # What the fits share

    @cached_property
    def _metrics(self) -> list[Metric]:
        return self.experiment.metrics_for(self.evaluation.task)

    @cached_property
    def _metric_digests(self) -> dict[str, str]:
        return {metric.name: self.description.metric_digest(metric) for metric in self._metrics}

    def _note_environment(self) -> str:
        """Keep the description of this process's software and pretrained models, and return its digest."""
        software = dict(environment())
        if REVISIONS_USED:
            software["models"] = dict(REVISIONS_USED)

        name = digest(software)
        if name not in self._environments:
            self._environments[name] = software
            self.cache.save_environment(self.evaluation.dataset, software)
        return name

    def _environments_of(self, records: Sequence[FitRecord]) -> list[dict[str, Any]]:
        """List the software that these fits ran on, in this run or in an earlier one."""
        environments = []
        for name in dict.fromkeys(record.environment for record in records if record.environment):
            software = self._environments.get(name) or self.cache.load_environment(self.evaluation.dataset, name)
            if software:
                environments.append(software)
        return environments
