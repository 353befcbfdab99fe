"""One method on one split of a table."""

import inspect
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin, RegressorMixin

from fewlabel.columns.encoder_choice import Slots
from fewlabel.core.errors import NotApplicable
from fewlabel.core.protocol.splits import Split
from fewlabel.core.task import Task
from fewlabel.study.evaluation.capabilities import Capability
from fewlabel.study.evaluation.context import Evaluation, rows_of
from fewlabel.study.evaluation.labels import LabelCoder
from fewlabel.study.evaluation.predictions import Predictions
from fewlabel.study.method import Method


class FittedModel:
    """Fits at once. The `estimator` learns from `rows`, and sees of their labels what `labels` lets it."""

    def __init__(self, evaluation: Evaluation, method: Method, split: Split) -> None:
        self.table, self.split, task = evaluation.data, split, evaluation.task
        self.estimator = evaluation.build(method, split.repeat)
        _refuse_other_tasks(self.estimator, method, task)
        self.labels = LabelCoder(self.table.y, task.kind or "classes", split.labeled)
        self._seen = self.table.features_without(split.test)
        encoder = method.encoder_before(
            type(self.estimator), isinstance(self._seen, pd.DataFrame) and Slots().embeds(self._seen)
        )
        self.encoded = encoder and evaluation.encoded(encoder, self._seen, split)
        rows = evaluation.shuffled(split)
        self.rows = rows = rows[np.isin(rows, split.labeled)] if method.unlabeled == "drop" else rows
        y = self.labels.visible(rows, method.marker)
        self.estimator.fit(self._features(self._seen, rows), y, **self._links(self.estimator.fit, rows))

    def features(self, rows: np.ndarray) -> Any:
        """Rows of the split as the estimator takes them."""
        return self._features(self.table.X, rows)

    def predict(self, settings: Iterable[str], *, complete: bool = False) -> list[Predictions]:
        """For each setting that has rows with a true label.

        `complete` predictions have both labels and scores. Others have the one that the task's own metric needs.
        """
        split = self.split
        scored = {
            "transductive": split.unlabeled,
            "inductive": split.test,
            "inductive_all": np.concatenate([split.unlabeled, split.test]),
        }
        known = self.table.known
        rows = {setting: scored[setting][known[scored[setting]]] for setting in settings}
        return [self._predictions(setting, own, complete) for setting, own in rows.items() if len(own)]

    def _predictions(self, setting: str, rows: np.ndarray, complete: bool) -> Predictions:
        kind, is_transductive = self.labels.kind, setting == "transductive"
        X = self._seen if is_transductive else self.table.X
        answers = self._kept(Capability.TRANSDUCTION, rows) if is_transductive else None
        if answers is None and (kind != "label_sets" or complete):
            answers = self._call(self.estimator.predict, X, rows)
        if kind == "numbers" or (kind == "classes" and not complete):
            return self.labels.predictions(setting, rows, answers)
        scores, are_probabilities = self._kept(Capability.DISTRIBUTIONS, rows) if is_transductive else None, True
        if scores is None:
            scores, are_probabilities = self._scores(X, rows)
        return self.labels.predictions(setting, rows, answers, scores, are_probabilities=are_probabilities)

    def _kept(self, capability: Capability, rows: np.ndarray) -> np.ndarray | None:
        """What the estimator decided for these rows during its fit, if it saw them and kept that."""
        kept, positions = capability.of(self.estimator), pd.Index(self.rows).get_indexer(rows)
        return None if kept is None or (positions < 0).any() else np.asarray(kept)[positions]

    def _scores(self, X: Any, rows: np.ndarray) -> tuple[np.ndarray | None, bool]:
        """The best that the estimator has, and whether they are probabilities."""
        is_label_set = self.labels.kind == "label_sets"
        if predict_proba := Capability.PROBABILITIES.of(self.estimator):
            scores = self._call(predict_proba, X, rows)
            if isinstance(scores, list) and is_label_set:  # An array for each label, with a column for each value seen.
                scores = [p @ (own == 1)[:, None] for p, own in zip(scores, self.estimator.classes_, strict=True)]
            return np.hstack(scores) if isinstance(scores, list) else scores, True
        if decision_function := Capability.MARGINS.of(self.estimator):
            margins = self._call(decision_function, X, rows)
            return np.column_stack([-margins, margins]) if margins.ndim == 1 else margins, False
        return self._call(self.estimator.predict, X, rows) if is_label_set else None, False

    def _call(self, predict: Any, X: Any, rows: np.ndarray) -> Any:
        if not self._takes_graph(predict):
            return predict(self._features(X, rows))
        # New nodes keep their links to the nodes that the estimator knows.
        nodes = np.concatenate([rows, np.setdiff1d(self.rows, rows)])
        found = predict(self._features(X, nodes), **self._links(predict, nodes))
        return [own[: len(rows)] for own in found] if isinstance(found, list) else found[: len(rows)]

    def _features(self, X: Any, rows: np.ndarray) -> Any:
        return self.encoded.take(rows) if self.encoded else rows_of(X, rows)

    def _takes_graph(self, call: Any) -> bool:
        return self.table.graph is not None and "graph" in inspect.signature(call).parameters

    def _links(self, call: Any, rows: np.ndarray) -> dict[str, Any]:
        return {"graph": self.table.graph[rows][:, rows]} if self._takes_graph(call) else {}


def _refuse_other_tasks(estimator: Any, method: Method, task: Task) -> None:
    if method.tasks and task not in method.tasks:
        raise NotApplicable(f"it is run on {', '.join(method.tasks)} only")
    if task.kind == "numbers" and (isinstance(estimator, ClassifierMixin) or method.unlabeled == -1):
        raise NotApplicable("a classifier does not predict numbers")
    if task.kind == "classes" and isinstance(estimator, RegressorMixin):
        raise NotApplicable("a regressor does not predict classes")
