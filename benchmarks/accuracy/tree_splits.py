"""The splits that the tree benchmarks share."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from benchmarks.common import first_labels
from fewlabel import PCTClassifier, PCTForestClassifier, PCTForestRegressor, PCTRegressor
from fewlabel.core.learning.inputs import take_rows
from fewlabel.core.protocol.metrics import accuracy, average_precision
from fewlabel.core.task import Task
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.core.typing import MatrixLike
from fewlabel.data.catalogue import load_catalogue, load_dataset

# The sets on which CLUS+ was run, by their names in the catalogue.
SIX_SETS = ["spambase_arff", "segment_arff", "abalone_arff", "wq", "yeast_mulan", "imclef07a_test"]


@dataclass(frozen=True)
class Case:
    """Training rows with the labelled ones first, and test rows. Targets are matrices, with classes as codes."""

    task: str
    X: MatrixLike
    y: np.ndarray
    all_y: np.ndarray
    X_test: MatrixLike
    y_test: np.ndarray
    hierarchy: Hierarchy | None

    def tree(self, *args, **params):
        """An unfitted tree for this kind of target."""
        if Task(self.task).target_type == "numbers":
            return PCTRegressor(*args, **params)
        return PCTClassifier(*args, hierarchy=self.hierarchy, **params)

    def forest(self, *args, **params):
        """An unfitted forest for this kind of target."""
        if Task(self.task).target_type == "numbers":
            return PCTForestRegressor(*args, **params)
        return PCTForestClassifier(*args, hierarchy=self.hierarchy, **params)

    def score(self, model):
        """Accuracy, pooled average precision, or minus the RRMSE against the labelled rows' mean: higher is better."""
        if not hasattr(model, "trees_"):
            model.fit(self.X, self.y)
        if Task(self.task).target_type == "classes":
            return accuracy(self.y_test, model.predict(self.X_test))
        if Task(self.task).target_type == "label_sets":
            return average_precision(self.y_test, model.predict_proba(self.X_test))

        error = np.nanmean((self.y_test - model.predict(self.X_test)) ** 2, axis=0)
        error_of_mean = np.nanmean((self.y_test - np.nanmean(self.y, axis=0)) ** 2, axis=0)
        return -np.sqrt(error / error_of_mean).mean()


@cache
def _load(name):
    """A dataset's task, its table, and its targets as a matrix of floats."""
    table = load_dataset(name)
    y = pd.DataFrame(table.y)
    task = load_catalogue()[name].task
    if Task(task).target_type == "classes":
        y = y.apply(lambda column: column.cat.codes.where(column.notna()))
    return task, table, y.to_numpy(float)


def split(name, n_labeled, repeat=0, max_rows=None):
    """Order the rows by `RandomState(repeat)`. The first 70% are for training, and the first of those keep a label."""
    task, table, y = _load(name)
    order = np.random.RandomState(repeat).permutation(len(y))[:max_rows]
    train, test = np.split(order, [round(0.7 * len(order))])
    known = first_labels(y[train], n_labeled)
    return Case(task, take_rows(table.X, train), known, y[train], take_rows(table.X, test), y[test], table.hierarchy)
