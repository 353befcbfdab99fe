"""The metrics that a config can name, as functions of a fit's `Predictions`.

The formulas are those of `core/protocol/metrics.py` and of scikit-learn. They leave out cells without a true value.
"""

import inspect
import re
from collections.abc import Callable
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator
from sklearn import metrics as sklearn_metrics

from fewlabel.core.errors import InputError, NotApplicable, nearest
from fewlabel.core.protocol import metrics
from fewlabel.core.settings import Name, Settings
from fewlabel.core.task import TargetType
from fewlabel.study.evaluation.predictions import Predictions
from fewlabel.study.method import load_class

MetricFunction = Callable[..., float]

# scikit-learn's names for a metric's second argument, where that is not the predicted labels.
SCORE_ARGUMENTS = ("y_score", "pred_decision")
PROBABILITY_ARGUMENTS = ("y_proba", "y_prob")
TIE_TOLERANCE = 1e-9  # Probabilities this close differ by rounding alone.
DEFAULT_MAX_K = 5000  # The length of the TPR@k curves in the papers on link prediction.


def _predicted_scores(predictions: Predictions) -> np.ndarray:
    """The method's probabilities or margins. A metric that needs them is skipped for a method without."""
    if predictions.scores is None:
        raise NotApplicable("the method has no `predict_proba` or `decision_function`")
    return predictions.scores


def _probabilities(predictions: Predictions) -> np.ndarray:
    """The method's probabilities. A metric that needs them is skipped for a method without."""
    if predictions.scores is None or not predictions.are_probabilities:
        raise NotApplicable("the method has no `predict_proba`")
    return predictions.scores.clip(0, 1)  # Rounding can take one past 1.


def _mean_over_targets(function: MetricFunction, predictions: Predictions) -> float:
    """The mean of a metric over the targets for which it is defined."""
    values = [value for value in map(function, predictions.by_target()) if not np.isnan(value)]
    return float(np.mean(values)) if values else np.nan


def _per_target(function: MetricFunction) -> MetricFunction:
    """Extend a metric of one target to several."""
    return partial(_mean_over_targets, function)


def _of_predicted(function: MetricFunction) -> MetricFunction:
    """Apply a function of true and predicted values to `Predictions`."""
    return lambda predictions: function(predictions.truth, predictions.predicted)


def _accuracy(predictions: Predictions) -> float:
    """The share of right classes. Where no class is predicted, those that tie for the first place share the credit."""
    if predictions.predicted is not None:
        return metrics.accuracy(predictions.truth, predictions.predicted)

    scores = _predicted_scores(predictions)
    is_first = scores >= scores.max(axis=1, keepdims=True) - TIE_TOLERANCE
    is_true = predictions.truth == predictions.classes[0]
    return float(np.mean((is_first & is_true).sum(axis=1) / is_first.sum(axis=1)))


def _macro_average(function: MetricFunction) -> MetricFunction:
    """Average a metric over the classes that are true or predicted for some row. One never predicted scores 0."""

    def score(predictions: Predictions) -> float:
        codes = pd.factorize(np.append(predictions.truth, np.asarray(predictions.predicted)))[0]
        truth, predicted = codes.reshape(2, -1)
        classes = np.unique(codes[codes >= 0])  # An undecided row has the code −1.
        return function(truth, predicted, labels=classes, average="macro", zero_division=0)

    return _per_target(score)


def _by_class(predictions: Predictions, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows × classes: whether the row is of the class, and its score for it. A class that had no label scores 0."""
    classes = pd.unique(np.append(predictions.classes[0], predictions.truth))
    n_unseen = len(classes) - scores.shape[1]
    return predictions.truth == classes, np.pad(scores, ((0, 0), (0, n_unseen)))


def _class_auroc(predictions: Predictions) -> float:
    """The AUROC of each true class against the rest, averaged."""
    is_class, scores = _by_class(predictions, _predicted_scores(predictions))
    areas = np.array(list(map(metrics.auroc, is_class.T, scores.T)))
    areas = areas[~np.isnan(areas)]
    return float(areas.mean()) if len(areas) else np.nan


def _log_loss(predictions: Predictions) -> float:
    """The log loss of one target with classes."""
    is_class, probabilities = _by_class(predictions, _probabilities(predictions))
    if is_class.shape[1] == 1:
        return 0.0
    return sklearn_metrics.log_loss(is_class.astype(int), probabilities)


def _r2(predictions: Predictions) -> float:
    """R² of one target, which is not defined for a constant one."""
    if np.ptp(predictions.truth) == 0:
        return np.nan
    return metrics.r2(predictions.truth, predictions.predicted)


def _of_label_sets(function: MetricFunction, *, takes_scores: bool = False, **params: Any) -> MetricFunction:
    """Apply a metric of scikit-learn to the rows whose whole label set is known."""

    def score(predictions: Predictions) -> float:
        answers = _predicted_scores(predictions) if takes_scores else np.asarray(predictions.predicted)
        is_complete = ~np.isnan(predictions.truth).any(axis=1)
        if not is_complete.any():
            return np.nan
        return function(predictions.truth[is_complete].astype(int), answers[is_complete], **params)

    return score


def _average_precision(predictions: Predictions) -> float:
    """The average precision of all (row, label) pairs in one order."""
    return metrics.average_precision(predictions.truth, _predicted_scores(predictions))


def _pooled_auroc(predictions: Predictions) -> float:
    """The AUROC of all (row, label) pairs in one order."""
    _require_both_values(predictions)
    return metrics.auroc(predictions.truth, _predicted_scores(predictions))


def _matched_auroc(predictions: Predictions) -> float:
    """The AUROC of a ranking within its strata, such as the pairs of nodes with about the same degrees."""
    if predictions.strata is None:
        raise NotApplicable("only the pairs of link prediction are matched by degree")
    _require_both_values(predictions)
    return metrics.matched_auroc(predictions.truth, _predicted_scores(predictions), predictions.strata)


def _mean_tpr(predictions: Predictions, max_k: int = DEFAULT_MAX_K) -> float:
    """The area under the TPR@k curve, as a share of the most possible."""
    _require_both_values(predictions)
    return metrics.true_positive_rates(predictions.truth, _predicted_scores(predictions), max_k).mean()


def _require_both_values(predictions: Predictions) -> None:
    """Skip the metric of a ranking that has no positive pair, or no negative one."""
    if len(np.unique(predictions.truth[~np.isnan(predictions.truth)])) < 2:
        raise NotApplicable("all true labels are the same")


METRICS: dict[TargetType, dict[str, MetricFunction]] = {
    "classes": {
        "accuracy": _accuracy,
        "balanced_accuracy": _of_predicted(metrics.balanced_accuracy),
        "macro_f1": _macro_average(sklearn_metrics.f1_score),
        "f1": _macro_average(sklearn_metrics.f1_score),
        "precision": _macro_average(sklearn_metrics.precision_score),
        "recall": _macro_average(sklearn_metrics.recall_score),
        "auroc": _per_target(_class_auroc),
        "log_loss": _per_target(_log_loss),
    },
    "numbers": {
        "rrmse": _of_predicted(metrics.rrmse),
        "rmse": _of_predicted(metrics.rmse),
        "mae": _of_predicted(metrics.mean_absolute_error),
        "error": _of_predicted(metrics.mean_absolute_error),
        "r2": _per_target(_r2),
    },
    "label_sets": {
        "average_precision": _average_precision,
        "auprc": _average_precision,
        "auroc": _pooled_auroc,
        "matched_auroc": _matched_auroc,
        "mean_tpr": _mean_tpr,
        "hamming_loss": _of_label_sets(sklearn_metrics.hamming_loss),
        "subset_accuracy": _of_label_sets(sklearn_metrics.accuracy_score),
        "micro_f1": _of_label_sets(sklearn_metrics.f1_score, average="micro", zero_division=0),
        "macro_f1": _of_label_sets(sklearn_metrics.f1_score, average="macro", zero_division=0),
        "ranking_loss": _of_label_sets(sklearn_metrics.label_ranking_loss, takes_scores=True),
        "coverage_error": _of_label_sets(sklearn_metrics.coverage_error, takes_scores=True),
        "ranking_average_precision": _of_label_sets(
            sklearn_metrics.label_ranking_average_precision_score, takes_scores=True
        ),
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
    def _from_text(cls, given: object) -> object:
        """Read a bare name or import path, and name a function after itself."""
        if isinstance(given, str):
            given = {"function": given} if "." in given else {"name": given}
        if isinstance(given, dict) and isinstance(given.get("function"), str):
            return {"name": given["function"].rpartition(".")[2].lstrip("_"), **given}
        return given

    @model_validator(mode="after")
    def _check_name(self) -> Self:
        """Refuse an unknown name, and one that does not tell whether higher is better."""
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
        """Whether the metric needs probabilities or margins, and not only the predicted classes."""
        if self.function is None:
            return self.name in ("auroc", "log_loss")
        return self._has_argument(SCORE_ARGUMENTS + PROBABILITY_ARGUMENTS)

    def applies_to(self, target_type: TargetType) -> bool:
        """Whether the metric is defined for such targets. A user's function is tried on all."""
        return self.function is not None or self.name in METRICS[target_type]

    def __call__(self, predictions: Predictions) -> float:
        """Score the predictions. The score is NaN where these rows do not define it."""
        if self.function is None:
            return float(METRICS[predictions.target_type][self.name](predictions, **self.params))

        function = partial(load_class(self.function), **self.params)
        if predictions.target_type == "label_sets":
            return float(_of_label_sets(function, takes_scores=self.needs_scores)(predictions))
        return _mean_over_targets(partial(self._score_one_target, function), predictions)

    def _score_one_target(self, function: MetricFunction, predictions: Predictions) -> float:
        """Call a user's function as scikit-learn does: with a column for each sorted class, or the second of two."""
        truth = _typed_vector(predictions.truth)
        if not self.needs_scores:
            return float(function(truth, _typed_vector(np.asarray(predictions.predicted))))

        scores = (
            _probabilities(predictions) if self._has_argument(PROBABILITY_ARGUMENTS) else _predicted_scores(predictions)
        )
        seen_classes = predictions.classes[0]
        all_classes = np.union1d(seen_classes, predictions.truth)
        scores = pd.DataFrame(scores, columns=seen_classes).reindex(columns=all_classes, fill_value=0.0).to_numpy()
        return float(function(truth, scores[:, 1] if len(all_classes) == 2 else scores))

    def _has_argument(self, names: tuple[str, ...]) -> bool:
        """Whether the user's function has an argument with one of these names."""
        return any(name in names for name in inspect.signature(load_class(str(self.function))).parameters)


def _typed_vector(column: np.ndarray) -> np.ndarray:
    """A column of objects as a vector of numbers or of text, since scikit-learn's metrics refuse numbers as objects."""
    return np.array(column.ravel().tolist())
