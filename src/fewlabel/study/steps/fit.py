"""Fit and score one family of methods on one dataset, over all label counts and repeats."""

import json
from pathlib import Path
from typing import Any

import pandas as pd

from fewlabel.core.errors import NotApplicable
from fewlabel.core.protocol.scores import scores_table
from fewlabel.core.protocol.splits import Split, load_splits
from fewlabel.study.experiment import kind_of
from fewlabel.study.job import Job
from fewlabel.study.method import Method
from fewlabel.study.running import store
from fewlabel.study.running.environment import environment


def run(job: str, prepared: str, splits: list[str], outcome: str) -> None:
    """`splits` names one file, or none for an experiment that needs no splits."""
    task, data = store.load(prepared)
    drawn = [split for path in splits for split in load_splits(Path(path))]
    store.save(fit_and_score(json.loads(job), task, data, drawn) | {"environment": environment()}, outcome)


def fit_and_score(described: dict[str, Any], task: str, data: Any, splits: list[Split]) -> dict[str, Any]:
    """Run what `Plan.describe_job` describes. Returns its `scores` and its `plot_data`."""
    experiment = kind_of(described["experiment"]["kind"]).model_validate(described["experiment"])
    methods = [Method.model_validate(method) for method in described["methods"]]
    about = {"experiment": experiment.name, "task": task, **described["dataset"]}
    job = Job(about["dataset"], task, data, splits, methods, experiment.params, described["seed"])
    if splits or not experiment.uses_splits:
        experiment.run(job)
    else:
        for name in [method.name for method in methods] or [experiment.kind]:
            with job.attempt(name):
                raise NotApplicable(
                    f"too few rows for any of n_labeled with {experiment.min_unlabeled} rows (min_unlabeled) left over"
                )
    return {
        "scores": scores_table({**about, **row} for row in job.scores),
        "plot_data": {f"{experiment.name}.{name}": pd.concat(parts) for name, parts in job.plot_data.items()},
    }
