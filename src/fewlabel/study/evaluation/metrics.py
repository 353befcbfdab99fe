"""Metrics, as functions of predictions. Each leaves out the targets whose true value is unknown."""

import inspect
import re
from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator
from sklearn import metrics as sk

from fewlabel.core.errors import InputError, NotApplicable, nearest
from fewlabel.core.protocol import metrics as primary
from fewlabel.core.settings import Name, Settings
from fewlabel.core.task import Kind
from fewlabel.study.evaluation.predictions import Predictions
from fewlabel.study.evaluation.ranking import Ranking
from fewlabel.study.method import load_class

Function = Callable[..., float]
# scikit-learn's names for a second argument that is not the predicted labels.
_SCORES, _PROBABILITIES = ("y_score", "pred_decision"), ("y_proba", "y_prob")


def _scores(found: Predictions, *, probabilities: bool = False) -> np.ndarray:
    if found.scores is None or (probabilities and not found.are_probabilities):
        raise NotApplicable(f"the method has no `predict_proba`{'' if probabilities else ' or `decision_function`'}")
    return found.scores.clip(0, 1) if probabilities else found.scores  # Rounding can take one past 1.


def _mean_over_targets(function: Function, found: Predictions) -> float:
    values = [value for value in map(function, found.by_target()) if not np.isnan(value)]
    return float(np.mean(values)) if values else np.nan


def _per_target(function: Function) -> Function:
    return partial(_mean_over_targets, function)


def _accuracy(found: Predictions) -> float:
    """Classes that tie for the highest score share the credit, where no class is predicted."""
    if found.predicted is not None:
        return primary.accuracy(found.truth, found.predicted)
    first = _scores(found) >= _scores(found).max(axis=1, keepdims=True) - 1e-9
    return float(np.mean((first & (found.truth == found.classes[0])).sum(axis=1) / first.sum(axis=1)))


def _over_classes(function: Function, *, true_classes_only: bool = False) -> Function:
    """The mean over the classes that are true or predicted for some row. One never predicted has precision 0."""

    def score(found: Predictions) -> float:
        truth, predicted = pd.factorize(np.vstack([found.truth, found.predicted]).ravel())[0].reshape(2, -1)  # type: ignore[list-item]
        labels = np.unique(truth if true_classes_only else np.append(truth, predicted[predicted >= 0]))
        return function(truth, predicted, labels=labels, average="macro", zero_division=0)

    return _per_target(score)


def _by_class(found: Predictions, scores: np.ndarray) -> tuple[np.ndarray, pd.DataFrame]:
    """Which class each row has, and its score for each. A class that had no label scores 0."""
    classes = pd.unique(np.append(found.classes[0], found.truth))
    return found.truth == classes, pd.DataFrame(scores).reindex(columns=range(len(classes)), fill_value=0.0)


def _class_auroc(found: Predictions) -> float:
    """Each true class against the rest, averaged."""
    is_class, scores = _by_class(found, _scores(found))
    areas = [Ranking(own, scores[c].to_numpy()).auroc() for c, own in enumerate(is_class.T) if 0 < own.mean() < 1]
    return float(np.mean(areas)) if areas else np.nan


def _log_loss(found: Predictions) -> float:
    is_class, scores = _by_class(found, _scores(found, probabilities=True))
    return sk.log_loss(is_class.astype(int), scores) if is_class.shape[1] > 1 else 0.0


def _of_numbers(function: Function) -> Function:
    return _per_target(lambda found: function(found.truth, found.predicted))


def _r2(found: Predictions) -> float:
    return sk.r2_score(found.truth, found.predicted) if np.ptp(found.truth) else np.nan


def _ranking(found: Predictions) -> Ranking:
    """All (row, label) pairs in one order."""
    known = ~np.isnan(found.truth)
    if len(np.unique(found.truth[known])) < 2:
        raise NotApplicable("all true labels are the same")
    return Ranking(found.truth[known] == 1, _scores(found)[known])


def _of_label_sets(function: Function, *, ranks: bool = False, **params: Any) -> Function:
    """On the rows whose whole label set is known."""

    def score(found: Predictions) -> float:
        whole, answers = ~np.isnan(found.truth).any(axis=1), _scores(found) if ranks else found.predicted
        return function(found.truth[whole].astype(int), np.asarray(answers)[whole], **params) if whole.any() else np.nan

    return score


def _average_precision(found: Predictions) -> float:
    return primary.average_precision(found.truth, _scores(found))


def _mean_tpr(found: Predictions, max_k: int = 5000) -> float:
    return _ranking(found).true_positive_rates(max_k).mean()


_MACRO_F1 = _over_classes(sk.f1_score)
_MAE = _of_numbers(sk.mean_absolute_error)
METRICS: dict[Kind, dict[str, Function]] = {
    "classes": {
        "accuracy": _accuracy,
        "balanced_accuracy": _over_classes(sk.recall_score, true_classes_only=True),
        "macro_f1": _MACRO_F1,
        "f1": _MACRO_F1,
        "precision": _over_classes(sk.precision_score),
        "recall": _over_classes(sk.recall_score),
        "auroc": _per_target(_class_auroc),
        "log_loss": _per_target(_log_loss),
    },
    "numbers": {
        "rrmse": lambda found: primary.rrmse(found.truth, found.predicted),
        "rmse": _of_numbers(sk.root_mean_squared_error),
        "mae": _MAE,
        "error": _MAE,
        "r2": _per_target(_r2),
    },
    "label_sets": {
        "average_precision": _average_precision,
        "auprc": _average_precision,
        "auroc": lambda found: _ranking(found).auroc(),
        "mean_tpr": _mean_tpr,
        "hamming_loss": _of_label_sets(sk.hamming_loss),
        "subset_accuracy": _of_label_sets(sk.accuracy_score),
        "micro_f1": _of_label_sets(sk.f1_score, average="micro", zero_division=0),
        "macro_f1": _of_label_sets(sk.f1_score, average="macro", zero_division=0),
        "ranking_loss": _of_label_sets(sk.label_ranking_loss, ranks=True),
        "coverage_error": _of_label_sets(sk.coverage_error, ranks=True),
        "ranking_average_precision": _of_label_sets(sk.label_ranking_average_precision_score, ranks=True),
    },
}
NAMES = list(dict.fromkeys(name for functions in METRICS.values() for name in functions))


class Metric(Settings):
    """An entry of `metrics`: a built-in name, or a `function` of the true labels and the predicted ones or scores."""

    name: Name
    function: str | None = None
    params: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        if isinstance(given, str):
            given = {"function" if "." in given else "name": given}
        if isinstance(given, dict) and isinstance(given.get("function"), str):
            return {"name": given["function"].rpartition(".")[2].lstrip("_"), **given}
        return given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.function is None and self.name not in NAMES:
            raise InputError(nearest("metric", self.name, NAMES))
        if self.function and not re.search("(score|error|loss)$", self.name):
            raise InputError(
                f"a metric's name tells its direction. Write {{function: {self.function}, name: {self.name}_score}} "
                f"if higher is better, and name: {self.name}_loss if lower is"
            )
        return self

    @property
    def needs_scores(self) -> bool:
        """Whether the predicted classes are not enough."""
        return self._takes(_SCORES + _PROBABILITIES) if self.function else self.name in ("auroc", "log_loss")

    def applies_to(self, kind: Kind) -> bool:
        """Whether it is defined for such targets. A user's function is tried on all."""
        return self.function is not None or self.name in METRICS[kind]

    def __call__(self, found: Predictions) -> float:
        """The score, which is NaN where these rows do not define it."""
        if self.function is None:
            return float(METRICS[found.kind][self.name](found, **self.params))
        function = partial(load_class(self.function), **self.params)
        if found.kind == "label_sets":
            return float(_of_label_sets(function, ranks=self.needs_scores)(found))
        return _mean_over_targets(partial(self._of_one_target, function), found)

    def _of_one_target(self, function: Function, found: Predictions) -> float:
        """As scikit-learn calls a metric: with the scores of the sorted classes, or of the second of two."""
        truth = np.array(found.truth.ravel().tolist())
        if not self.needs_scores:
            return float(function(truth, np.array(np.ravel(found.predicted).tolist())))  # type: ignore[arg-type]
        scores = pd.DataFrame(_scores(found, probabilities=self._takes(_PROBABILITIES)), columns=found.classes[0])
        scores = scores.reindex(columns=np.union1d(found.classes[0], found.truth), fill_value=0.0).to_numpy()
        return float(function(truth, scores[:, 1] if scores.shape[1] == 2 else scores))

    def _takes(self, names: tuple[str, ...]) -> bool:
        return any(name in names for name in inspect.signature(load_class(str(self.function))).parameters)
