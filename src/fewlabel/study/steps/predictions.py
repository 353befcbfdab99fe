"""Write the predictions that an experiment keeps for one dataset."""

import pandas as pd

from fewlabel.study.evaluation.predictions import Predictions
from fewlabel.study.records import FitRecord
from fewlabel.study.running import store


def run(outcomes: list[str], predictions: str) -> None:
    """Join the predictions in the `outcomes` of the dataset's fit jobs, and write them to the file `predictions`."""
    records = [record for path in outcomes for record in store.load(path).fits]

    # Every job lists the baselines, so only the last of the records with one key is kept.
    last_by_key = {record.key: record for record in records}
    records = [record for record in records if last_by_key[record.key] is record]
    _predictions_table(records).to_parquet(predictions, index=False)


def _predictions_table(records: list[FitRecord]) -> pd.DataFrame:
    """Stack the predictions of all fits, each beside the columns that identify its fit."""
    frames = []
    for record in records:
        for output in record.outputs or ():
            if not isinstance(output, Predictions):
                continue
            columns = record.columns | {"variant": output.variant or record.columns["variant"]}
            del columns["twin"]
            id_columns = pd.DataFrame(columns, index=range(len(output.rows)))
            frames.append(pd.concat([id_columns, output.to_frame()], axis=1))

    if not frames:
        return pd.DataFrame()
    return pd.concat(frames, ignore_index=True)
