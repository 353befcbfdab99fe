"""Run one job from its description, and gather the results of all jobs."""

import pickle
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from fewlabel.core.errors import NotApplicable
from fewlabel.core.protocol.scores import scores_table
from fewlabel.core.protocol.splits import Split
from fewlabel.study.experiment import kind_of
from fewlabel.study.job import Job
from fewlabel.study.method import Method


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


def gather(outcomes: Iterable[Path], scores_path: Path, plot_data_folder: Path) -> None:
    """Write the jobs' results as `scores.csv`, and one CSV file for each kind of plot data."""
    scores, plot_data = [], defaultdict(list)
    for path in outcomes:
        outcome = pickle.loads(path.read_bytes())
        scores.append(outcome["scores"])
        for name, frame in outcome["plot_data"].items():
            plot_data[name].append(frame)
    pd.concat(scores).to_csv(scores_path, index=False)
    plot_data_folder.mkdir(exist_ok=True)
    for name, frames in plot_data.items():
        pd.concat(frames).to_csv(plot_data_folder / f"{name}.csv", index=False)
