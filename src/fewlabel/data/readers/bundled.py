"""The small real tables that come with scikit-learn, and so need no download."""

from typing import Literal

from fewlabel.core.settings import Settings
from fewlabel.core.types.table import Table

TASKS = ("binary", "multiclass", "regression")


class Options(Settings):
    """Which `table` to take from `sklearn.datasets`."""

    table: Literal["breast_cancer", "diabetes", "digits", "iris", "wine"]


def load(options: Options, task: str | None) -> Table:
    """Load the table in its own units, with classes as categories."""
    import pandas as pd
    from sklearn import datasets

    if options.table == "diabetes":
        return Table(*datasets.load_diabetes(return_X_y=True, as_frame=True, scaled=False))
    bunch = getattr(datasets, f"load_{options.table}")(as_frame=True)
    y = pd.Series(pd.Categorical.from_codes(bunch.target, bunch.target_names), name="class")
    return Table(bunch.data, y, image_shape=(8, 8) if options.table == "digits" else None)
