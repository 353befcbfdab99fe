"""Fit one family of methods on one dataset, over all label counts and repeats, and score the predictions."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from fewlabel.core.protocol.scores import CONSTANT, FAILED, SKIPPED, scores_table
from fewlabel.core.protocol.splits import Split, load_splits
from fewlabel.core.task import Task
from fewlabel.encoders.pretrained import REVISIONS_USED
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.evaluation.loop import FitId, FitResult, run_fits
from fewlabel.study.experiment import Experiment, read_experiment
from fewlabel.study.method import Method
from fewlabel.study.running import store
from fewlabel.study.running.machine import environment


def run(job: str, prepared: str, splits: list[str], outcome: str) -> None:
    """Run the job on the `prepared` dataset, and save its `outcome`.

    `splits` names one file, or none for an experiment that needs no splits.
    """
    task, data = store.load(prepared)
    drawn_splits = [split for path in splits for split in load_splits(Path(path))]
    store.save(fit_and_score(json.loads(job), task, data, drawn_splits), outcome)


def record_crash(job: str, prepared: str, reason: str, outcome: str) -> None:
    """Save the outcome of a job whose process crashed: a failed fit for each of its methods."""
    description = json.loads(job)
    task, _ = store.load(prepared)
    experiment = read_experiment(description["experiment"])
    results = _placeholder_results(description, f"{FAILED}: {reason}")
    store.save(_outcome(description, experiment, task, results), outcome)


def fit_and_score(job: dict[str, Any], task: str, data: object, splits: list[Split]) -> dict[str, Any]:
    """Run the job that `Plan.describe_job` describes. Return its `plot_data`, and its `scores` or kept `results`."""
    experiment = read_experiment(job["experiment"])
    methods = [Method.model_validate(method) for method in job["methods"]]
    dataset = job["dataset"]["dataset"]
    evaluation = Evaluation(dataset, Task(task), data, splits, methods, experiment.params, job["seed"])

    results: Iterable[FitResult]
    if experiment.uses_splits and not splits:
        reason = f"too few rows for any of n_labeled with {experiment.min_unlabeled} rows (min_unlabeled) left over"
        results = _placeholder_results(job, f"{SKIPPED}: {reason}")
    else:
        results = run_fits(experiment.fits(evaluation), evaluation.clock)

    # The fits run only as `_outcome` reads their results, so the plot data is complete only after it.
    outcome = _outcome(job, experiment, task, results)
    for name, frames in evaluation.plot_data.items():
        outcome["plot_data"][f"{experiment.name}.{name}"] = pd.concat(frames)
    return outcome


def scores_of(results: Iterable[FitResult], experiment: Experiment, shared_columns: dict[str, Any]) -> pd.DataFrame:
    """Score the results of fits with the experiment's metrics, as rows of `scores.csv`."""
    metrics = experiment.metrics_for(Task(shared_columns["task"]))
    return scores_table(shared_columns | row for result in results for row in result.scores(metrics))


def _outcome(job: dict[str, Any], experiment: Experiment, task: str, results: Iterable[FitResult]) -> dict[str, Any]:
    """Collect what a job saves: its scores, or its results if a later step scores them, and where they come from."""
    shared_columns = {"experiment": experiment.name, "task": task, **job["dataset"]}
    outcome: dict[str, Any] = {"about": shared_columns, "plot_data": {}}
    if experiment.keep_predictions:
        outcome["results"] = list(results)
    else:
        outcome["scores"] = scores_of(results, experiment, shared_columns)

    job_environment = dict(environment())
    if REVISIONS_USED:  # The pretrained models that the fits loaded.
        job_environment["models"] = dict(REVISIONS_USED)
    outcome["environments"] = [job_environment]
    return outcome


def _placeholder_results(job: dict[str, Any], status: str) -> list[FitResult]:
    """Make one result with this status for each method of a job that fitted nothing."""
    names = [method["name"] for method in job["methods"] if method["name"] != CONSTANT]
    if not names:
        names = [job["experiment"]["kind"]]
    return [FitResult(FitId(name), status) for name in dict.fromkeys(names)]
