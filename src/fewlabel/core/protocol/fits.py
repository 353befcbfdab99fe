"""The format of `fits.parquet`, which has one row for each fit of an experiment."""

from pathlib import Path

import pandas as pd

FITS_FILE = "fits.parquet"
# The columns for readers. The file has further ones, from which another study takes a fit over.
FIT_COLUMNS = {
    "experiment": "str",
    "dataset": "str",
    "method": "str",
    "twin": "str",  # The supervised twin: the same method without unlabelled rows.
    "variant": "str",
    "n_labeled": "int64",
    "budget": "str",
    "repeat": "int64",
    "status": "str",
    "fit_seconds": "float64",
    "predict_seconds": "float64",
    "tuned": "str",  # The hyperparameters that a tuner chose, as a JSON object.
    "key": "str",
}


def read_fits(folder: Path) -> pd.DataFrame:
    """Read the fits of the study in a results folder. The table is empty for a study that recorded none."""
    path = folder / FITS_FILE
    if not path.exists():
        return pd.DataFrame(columns=list(FIT_COLUMNS)).astype(FIT_COLUMNS)

    fits = pd.read_parquet(path, columns=list(FIT_COLUMNS)).astype(FIT_COLUMNS)
    # Each job of an experiment lists the baselines.
    return fits.drop_duplicates(["experiment", "dataset", "key"], ignore_index=True)
