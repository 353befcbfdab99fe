"""Score the predictions that an experiment kept for one dataset, and write them for the user."""

import json
from collections.abc import Iterator
from dataclasses import asdict

import pandas as pd

from fewlabel.study.evaluation.loop import FitResult
from fewlabel.study.evaluation.predictions import Predictions
from fewlabel.study.experiment import read_experiment
from fewlabel.study.running import store
from fewlabel.study.steps.fit import scores_of


def run(experiment: str, outcomes: list[str], outcome: str, predictions: str) -> None:
    """Join the `outcomes` of the dataset's fit jobs into one that has scores."""
    loaded = [store.load(path) for path in outcomes]
    results = [result for own in loaded for result in own["results"]]
    # Every job fits the baselines.
    last = {result.id: result for result in results}
    results = [result for result in results if last[result.id] is result]
    pd.concat(list(_frames(results)) or [pd.DataFrame()], ignore_index=True).to_parquet(predictions, index=False)
    plot_data: dict[str, pd.DataFrame] = {}
    for own in loaded:
        plot_data |= {name: pd.concat([plot_data.get(name), frame]) for name, frame in own["plot_data"].items()}
    scores = scores_of(results, read_experiment(json.loads(experiment)), loaded[0]["about"])
    environments = [environment for own in loaded for environment in own["environments"]]
    store.save({"scores": scores, "plot_data": plot_data, "environments": environments}, outcome)


def _frames(results: list[FitResult]) -> Iterator[pd.DataFrame]:
    for result in results:
        for output in result.outputs:
            if isinstance(output, Predictions):
                fit = asdict(result.id) | {"variant": output.variant or result.id.variant}
                del fit["twin"]
                yield pd.concat([pd.DataFrame(fit, index=range(len(output.rows))), output.to_frame()], axis=1)
