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
from fewlabel.study.running.environment import environment


def run(job: str, prepared: str, splits: list[str], outcome: str) -> None:
    """`splits` names one file, or none for an experiment that needs no splits."""
    task, data = store.load(prepared)
    drawn = [split for path in splits for split in load_splits(Path(path))]
    store.save(fit_and_score(json.loads(job), task, data, drawn), outcome)


def failed(job: str, prepared: str, reason: str, outcome: str) -> None:
    """Record that the job's process ended, as a failed fit of each of its methods."""
    described, (task, _) = json.loads(job), store.load(prepared)
    experiment = read_experiment(described["experiment"])
    store.save(_outcome(described, experiment, task, _without_fits(described, f"{FAILED}: {reason}")), outcome)


def fit_and_score(described: dict[str, Any], task: str, data: Any, splits: list[Split]) -> dict[str, Any]:
    """Run what `Plan.describe_job` describes. Returns its `plot_data`, and its `scores` or its kept `results`."""
    experiment = read_experiment(described["experiment"])
    methods = [Method.model_validate(method) for method in described["methods"]]
    name = described["dataset"]["dataset"]
    evaluation = Evaluation(name, Task(task), data, splits, methods, experiment.params, described["seed"])
    results: Iterable[FitResult] = run_fits(experiment.fits(evaluation), evaluation.clock)
    if experiment.uses_splits and not splits:
        reason = f"too few rows for any of n_labeled with {experiment.min_unlabeled} rows (min_unlabeled) left over"
        results = _without_fits(described, f"{SKIPPED}: {reason}")
    outcome = _outcome(described, experiment, task, results)
    return outcome | {"plot_data": {f"{experiment.name}.{k}": pd.concat(v) for k, v in evaluation.plot_data.items()}}


def scores_of(results: Iterable[FitResult], experiment: Experiment, about: dict[str, Any]) -> pd.DataFrame:
    """The rows of `scores.csv`. `about` has the columns that they share."""
    metrics = experiment.metrics_for(Task(about["task"]))
    return scores_table(about | row for result in results for row in result.scores(metrics))


def _outcome(
    described: dict[str, Any], experiment: Experiment, task: str, results: Iterable[FitResult]
) -> dict[str, Any]:
    about = {"experiment": experiment.name, "task": task, **described["dataset"]}
    found = (
        {"results": list(results)} if experiment.keep_predictions else {"scores": scores_of(results, experiment, about)}
    )
    models = {"models": dict(REVISIONS_USED)} if REVISIONS_USED else {}
    return {"about": about, "plot_data": {}, "environments": [environment() | models], **found}


def _without_fits(described: dict[str, Any], status: str) -> list[FitResult]:
    names = [method["name"] for method in described["methods"] if method["name"] != CONSTANT]
    return [FitResult(FitId(name), status) for name in dict.fromkeys(names or [described["experiment"]["kind"]])]
