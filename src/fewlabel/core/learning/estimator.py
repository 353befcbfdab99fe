"""The base of the estimators. A method adds `fit` and `_scores`, and inherits the rest."""

import warnings
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import DataConversionWarning
from sklearn.metrics import r2_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from fewlabel.core.errors import InputError, NotApplicable
from fewlabel.core.learning.features import Columns, check_features
from fewlabel.core.learning.params import check_params
from fewlabel.core.learning.targets import Outputs, Targets, check_classes, check_numbers
from fewlabel.core.protocol.metrics import accuracy


class Learner(BaseEstimator):
    """Checks parameters, `X` and `y`, and turns a method's scores into predictions."""

    # Whether `y` may be a matrix: several targets, or a label set.
    _many_targets: ClassVar[bool] = False
    _allow_inf: ClassVar[bool] = False
    columns_: Columns
    outputs_: Outputs

    def _check_fit(self, X: Any, y: Any) -> tuple[Any, Targets]:
        """Start a fit: return the values of `check_features`, and the targets."""
        check_params(self)
        values = check_features(self, X, reset=True, allow_inf=self._allow_inf)
        return values, self._check_targets(y, values.shape[0])

    def _check_targets(self, y: Any, n_rows: int) -> Targets:
        """Read `y`, and record `outputs_` and `classes_`."""
        targets = self._read_targets(y)
        if len(targets.values) != n_rows:
            raise InputError(f"X has {n_rows} rows but y has {len(targets.values)}; an unlabelled row needs a NaN")
        outputs = targets.outputs
        if len(outputs.names) > 1 and not self._many_targets:
            raise NotApplicable(f"{type(self).__name__} takes one target, and y has {len(outputs.names)}")
        if not self._many_targets and np.ndim(y if hasattr(y, "ndim") else np.asarray(y, object)) == 2:
            message = "A column-vector y was passed when a 1d array was expected. It is read as a vector."
            warnings.warn(message, DataConversionWarning, stacklevel=4)
            outputs = replace(outputs, is_vector=True)
            targets = replace(targets, outputs=outputs)
        self.outputs_ = outputs
        if outputs.kind == "classes":
            self.classes_: Any = outputs.classes[0] if outputs.is_vector else outputs.classes
        elif outputs.kind == "label_sets":
            self.classes_ = np.arange(outputs.width)
        return targets

    def _read_targets(self, y: Any) -> Targets:
        raise NotImplementedError

    def _check_predict(self, X: Any) -> Any:
        """Return the values of new rows, coded as at `fit`."""
        check_is_fitted(self, "outputs_")
        return check_features(self, X, reset=False, allow_inf=self._allow_inf)

    def _scores(self, values: Any) -> np.ndarray:
        """Score the rows that `_check_predict` returned, in the layout of `Outputs`."""
        raise NotImplementedError

    def predict(self, X: Any) -> np.ndarray:
        """Predict each row's targets, in the shape and with the values of `y`."""
        scores = self._scores(self._check_predict(X))
        return self.outputs_.decode(scores)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        tags.target_tags.multi_output = self._many_targets
        return tags


class Classifier(ClassifierMixin, Learner):
    """A learner of classes or label sets. It reads the parameters `unlabeled` and `hierarchy`, if it has them."""

    def _read_targets(self, y: Any) -> Targets:
        return check_classes(y, getattr(self, "unlabeled", None), getattr(self, "hierarchy", None))

    def predict_proba(self, X: Any) -> Any:
        """Probabilities: rows × classes, rows × labels for a label set, or a list for several targets."""
        scores = self._scores(self._check_predict(X))
        return self.outputs_.probabilities(scores)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy on the known labels, averaged over the targets. Unlabelled rows are not scored."""
        truth = check_classes(y, np.nan if (marker := getattr(self, "unlabeled", None)) is None else marker)
        known = np.where(np.isnan(truth.values), np.nan, _in_own_values(truth).astype(object))
        return accuracy(known, self.predict(X), sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = self._many_targets
        return tags


def _in_own_values(targets: Targets) -> np.ndarray:
    return targets.outputs.decode(np.nan_to_num(targets.as_scores())).reshape(targets.values.shape)


class Regressor(RegressorMixin, Learner):
    """A learner of one or several numbers."""

    def _read_targets(self, y: Any) -> Targets:
        return check_numbers(y, getattr(self, "unlabeled", None))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R² on the known values, averaged over the targets. Unlabelled rows are not scored."""
        truth = self._read_targets(y).values
        predicted = self.predict(X).reshape(truth.shape)
        weights = check_weights(sample_weight, len(truth))
        return float(np.mean([
            r2_score(truth[known, t], predicted[known, t], sample_weight=weights[known])
            for t, known in enumerate(~np.isnan(truth.T)) if known.any()
        ]))  # fmt: skip


def check_weights(sample_weight: Any, n_rows: int) -> np.ndarray:
    """Return one weight for each row, all ones for None."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.array(sample_weight, dtype=np.float64)
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight must have shape ({n_rows},), not {weights.shape}")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError("sample_weight must be finite and not negative")
    if not weights.any():
        raise InputError("sample_weight is zero for all rows")
    return weights
