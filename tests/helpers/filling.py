"""A small table, and `fill` on it with small models, for the tests of `labeling`."""

from functools import partial
from unittest.mock import patch

import numpy as np
import pandas as pd

from fewlabel import AutoClassifier, AutoRegressor
from fewlabel.labeling import fits
from fewlabel.labeling.fill import fill_table
from fewlabel.labeling.table import LabelingOptions, LabelingTable

ROWS = np.arange(120)
OAK = ROWS % 2 == 1
KNOWN = ROWS < 40
HEIGHT = np.random.default_rng(0).normal(2 + 8 * OAK).round(2)


def labels(values):
    return np.where(KNOWN, np.asarray(values, object), None)


def read(folder, columns, targets, new=None, **options):
    pd.DataFrame({"height": HEIGHT, **columns}).to_csv(folder / "table.csv", index=False)
    if new is not None:
        pd.DataFrame(new).to_csv(folder / "new.csv", index=False)
    options = LabelingOptions(targets=targets, **options)
    return LabelingTable(folder / "table.csv", options, None if new is None else folder / "new.csv")


def fill(folder, columns, targets, new=None, find=None, probabilities=False, **options):
    table = read(folder, columns, targets, new, **options)
    small = {
        learner.__name__: partial(learner, n_folds=3, n_estimators=5) for learner in (AutoClassifier, AutoRegressor)
    }
    with patch.multiple(fits, **small):
        return table, fill_table(table, probabilities=probabilities, find=find)
