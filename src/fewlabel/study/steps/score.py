"""Score the predictions that an experiment kept for one dataset, and write them for the user."""

import json
from dataclasses import asdict

import pandas as pd

from fewlabel.study.evaluation.loop import FitResult
from fewlabel.study.evaluation.predictions import Predictions
from fewlabel.study.experiment import read_experiment
from fewlabel.study.running import store
from fewlabel.study.steps.fit import scores_of


def run(experiment: str, outcomes: list[str], outcome: str, predictions: str) -> None:
    """Join the `outcomes` of the dataset's fit jobs into one `outcome` that has scores, and write the `predictions`."""
    fit_outcomes = [store.load(path) for path in outcomes]

    results: list[FitResult] = []
    environments = []
    plot_data: dict[str, pd.DataFrame] = {}
    for fit_outcome in fit_outcomes:
        results += fit_outcome["results"]
        environments += fit_outcome["environments"]
        for name, frame in fit_outcome["plot_data"].items():
            plot_data[name] = pd.concat([plot_data.get(name), frame])

    # Every job fits the baselines, so only the last of the results with one id is kept.
    last_by_id = {result.id: result for result in results}
    results = [result for result in results if last_by_id[result.id] is result]

    _predictions_table(results).to_parquet(predictions, index=False)
    scores = scores_of(results, read_experiment(json.loads(experiment)), fit_outcomes[0]["about"])
    store.save({"scores": scores, "plot_data": plot_data, "environments": environments}, outcome)


def _predictions_table(results: list[FitResult]) -> pd.DataFrame:
    """Stack the predictions of all fits, each beside the columns that identify its fit."""
    frames = []
    for result in results:
        for output in result.outputs:
            if not isinstance(output, Predictions):
                continue
            fit_id = asdict(result.id) | {"variant": output.variant or result.id.variant}
            del fit_id["twin"]
            id_columns = pd.DataFrame(fit_id, index=range(len(output.rows)))
            frames.append(pd.concat([id_columns, output.to_frame()], axis=1))

    if not frames:
        return pd.DataFrame()
    return pd.concat(frames, ignore_index=True)
