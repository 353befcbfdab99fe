"""One method on one split of a table. This is the only place where a table's labels are hidden."""

import inspect
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, RegressorMixin

from fewlabel.core.errors import NotApplicable
from fewlabel.core.learning.encoding import TableEncoder
from fewlabel.core.learning.inputs import take_rows
from fewlabel.core.protocol.metrics import accuracy, average_precision, rrmse
from fewlabel.core.protocol.splits import Split
from fewlabel.core.task import Task
from fewlabel.study.job import Job
from fewlabel.study.method import Method

METRICS = {metric.__name__: metric for metric in (accuracy, rrmse, average_precision)}


class Trial:
    """Fits at once. `model` is the fitted estimator, and `metric` names the task's primary metric.

    The model learns from `rows`. It gets classes as codes 0, 1, … of those among the labelled rows, so that
    neither a category list nor a gap in the codes tells it of another class.
    """

    def __init__(self, job: Job, method: Method, split: Split) -> None:
        self.table, self.task, self.split = job.data, job.task, split
        self.model = job.build(method, split.repeat)
        _refuse_other_tasks(self.model, method, job)
        self.metric = Task(job.task).metric
        self.seen = X = self.table.features_without(split.test)
        self.encoder = TableEncoder().fit(take_rows(X, split.train)) if method.needs_encoding else None
        # Files are often sorted by class, so even the order of the rows could tell a hidden label.
        rows = np.random.default_rng(job.seed(split.repeat, "order")).permutation(np.sort(split.train))
        is_labeled = np.isin(rows, split.labeled)
        if method.unlabeled == "drop":
            rows, is_labeled = rows[is_labeled], is_labeled[is_labeled]
        self.rows = rows
        links = {"graph": self.table.graph[rows][:, rows]} if self._takes_graph(self.model.fit) else {}
        self.model.fit(self._as_input(take_rows(X, rows)), self._visible_labels(is_labeled, method), **links)

    def features(self, rows: np.ndarray) -> Any:
        """Rows of the table as the model takes them."""
        return self._as_input(take_rows(self.table.X, rows))

    def score(self, setting: str) -> float | None:
        """The primary metric, or None if the split has no row with a true label for that setting."""
        found = self.predictions(setting)
        return None if found is None else METRICS[self.metric](*found)

    def predictions(self, setting: str) -> tuple[Any, np.ndarray] | None:
        """The true labels of a setting's rows and the model's answers, or None if there are no such rows."""
        split = self.split
        rows = {
            "transductive": split.unlabeled,
            "inductive": split.test,
            "inductive_all": np.concatenate([split.unlabeled, split.test]),
        }[setting]
        rows = rows[self.table.known[rows]]
        if not len(rows):
            return None
        predicted = self._transduce(rows) if setting == "transductive" else None
        if predicted is None:
            predicted = self._predict(self.seen if setting == "transductive" else self.table.X, rows)
        return take_rows(self.table.y, rows), self._in_own_classes(predicted)

    def _as_input(self, X: Any) -> Any:
        if self.encoder:
            return self.encoder.transform(X)
        return X.reset_index(drop=True) if isinstance(X, pd.DataFrame) else X

    def _takes_graph(self, call: Any) -> bool:
        return self.table.graph is not None and "graph" in inspect.signature(call).parameters

    def _visible_labels(self, is_labeled: np.ndarray, method: Method) -> np.ndarray:
        given = pd.DataFrame(take_rows(self.table.y, self.rows[is_labeled]))
        y = np.full((len(self.rows), given.shape[1]), np.nan)
        self.classes = []
        if Task(self.task).kind == "classes":
            for t, (_, column) in enumerate(given.items()):
                codes, classes = pd.factorize(column.astype(object), sort=True)
                y[is_labeled, t] = np.where(codes < 0, np.nan, codes)
                self.classes.append(np.asarray(classes))
        else:
            y[is_labeled] = given.to_numpy(np.float64, na_value=np.nan)
        if method.unlabeled == -1:
            y = np.nan_to_num(y, nan=-1)
        if Task(self.task).kind != "numbers" and not np.isnan(y).any():
            y = y.astype(int)
        return y[:, 0] if self.table.y.ndim == 1 else y

    def _transduce(self, rows: np.ndarray) -> np.ndarray | None:
        """What the model decided for these rows during its fit, if it saw them and kept that."""
        kept = getattr(
            self.model, "label_distributions_" if Task(self.task).kind == "label_sets" else "transduction_", None
        )
        positions = pd.Index(self.rows).get_indexer(rows)
        return None if kept is None or (positions < 0).any() else np.asarray(kept)[positions]

    def _predict(self, X: Any, rows: np.ndarray) -> np.ndarray:
        ways = (
            ["predict_proba", "decision_function", "predict"] if Task(self.task).kind == "label_sets" else ["predict"]
        )
        predict = next(getattr(self.model, way) for way in ways if hasattr(self.model, way))
        if self._takes_graph(predict):
            # New nodes keep their links to the nodes that the model knows.
            nodes = np.concatenate([rows, np.setdiff1d(self.rows, rows)])
            return predict(self._as_input(take_rows(X, nodes)), graph=self.table.graph[nodes][:, nodes])[: len(rows)]
        scores = predict(self._as_input(take_rows(X, rows)))
        if isinstance(scores, list):  # scikit-learn gives an array for each label, with a column for each value seen.
            return np.column_stack([p @ (own == 1) for p, own in zip(scores, self.model.classes_, strict=True)])
        return scores

    def _in_own_classes(self, predicted: np.ndarray) -> np.ndarray:
        if not self.classes:
            return predicted
        codes = np.asarray(predicted, float).reshape(len(predicted), -1)
        columns = []
        for column, classes in zip(codes.T, self.classes, strict=True):
            # Whatever is no class, such as a -1 for "undecided", counts as wrong.
            columns.append(np.array([*classes, None], object)[pd.RangeIndex(len(classes)).get_indexer(column)])
        return np.column_stack(columns)


def _refuse_other_tasks(model: Any, method: Method, job: Job) -> None:
    if method.tasks and job.task not in method.tasks:
        raise NotApplicable(f"it is run on {', '.join(method.tasks)} only")
    if job.has_numbers and (isinstance(model, ClassifierMixin) or method.unlabeled == -1):
        raise NotApplicable("a classifier does not predict numbers")
    if Task(job.task).kind == "classes" and isinstance(model, RegressorMixin):
        raise NotApplicable("a regressor does not predict classes")
