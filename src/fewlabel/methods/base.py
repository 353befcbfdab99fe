"""The base of the estimators. A method adds `fit` and `_raw_predictions`, and inherits the rest."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import DataConversionWarning
from sklearn.metrics import r2_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from fewlabel.columns.encoder_choice import ColumnEncoders
from fewlabel.columns.features import Columns, check_features
from fewlabel.columns.table_encoder import Scale, TableEncoder
from fewlabel.core.errors import InputError, InputWarning, NotApplicable, OneClassWarning
from fewlabel.core.learning.inputs import aligned, indexable, spelling
from fewlabel.core.learning.labels import Labels, read_labels
from fewlabel.core.learning.params import check_params
from fewlabel.core.learning.targets import Outputs, Targets, as_floats, check_classes, check_numbers
from fewlabel.core.typing import ArrayLike, Matrix, MatrixLike


@dataclass(frozen=True)
class Encoded:
    """Rows that are complete, scaled numbers already, as a stacker gives them to the estimators that it fits.

    An estimator with `_takes_encoded` accepts them as `X`, with `Targets` as `y`, and neither checks nor scales them.
    """

    values: np.ndarray
    columns: Columns

    @property
    def shape(self) -> tuple[int, ...]:
        """Rows × features."""
        return self.values.shape


class AsGiven:
    """Stands in for the `TableEncoder` of rows that came encoded."""

    def encode(self, values: Any) -> Any:
        """Return the rows as they are."""
        return values


class Learner(BaseEstimator):
    """Base class of our estimators. It checks parameters, `X` and `y`, and decodes a method's output."""

    # Whether `y` may be a matrix: several targets, or a label set.
    _many_targets: ClassVar[bool] = False
    _allow_inf: ClassVar[bool] = False
    # Whether `fit` reads its rows through `_check_fit` alone, so that they may be `Encoded`.
    _takes_encoded: ClassVar[bool] = False
    # Whether a column gives every feature set that its encoder declares, and not only the embedding.
    _all_feature_sets: ClassVar[bool] = False
    columns_: Columns
    outputs_: Outputs

    def _check_fit(self, X: MatrixLike, y: ArrayLike) -> tuple[Any, Targets]:
        """Start a fit: return the values of `check_features`, and the targets."""
        self._came_encoded = isinstance(X, Encoded)
        if self._came_encoded:
            self.columns_ = X.columns
            self._record_outputs(y.outputs)
            return X.values, y
        check_params(self)
        values = check_features(self, X, reset=True, allow_inf=self._allow_inf, encoders=self._column_encoders())
        return values, self._check_targets(aligned(y, X, "y"), values.shape[0])

    def _column_encoders(self) -> ColumnEncoders | None:
        """The encoders of texts, images, molecules and series. Without a parameter `encoder`, nothing is downloaded."""
        if hasattr(self, "encoder"):
            return ColumnEncoders.of(self.encoder, self._all_feature_sets)
        return ColumnEncoders(offline=True)

    def _check_targets(self, y: ArrayLike, n_rows: int) -> Targets:
        """Read `y`, and record `outputs_` and `classes_`.

        Refuse a `y` of another length, or with several targets if the method takes one. Warn of a column vector, and of
        labels that are all of one class.
        """
        targets = self._read_targets(y)
        if len(targets.values) != n_rows:
            raise InputError(f"X has {n_rows} rows but y has {len(targets.values)}; an unlabelled row needs a NaN")
        outputs = targets.outputs
        if len(outputs.names) > 1 and not self._many_targets:
            raise NotApplicable(f"{type(self).__name__} takes one target, and y has {len(outputs.names)}")

        if not self._many_targets and indexable(y).ndim == 2:
            message = "A column-vector y was passed when a 1d array was expected. It is read as a vector."
            warnings.warn(message, DataConversionWarning, stacklevel=4)
            outputs = replace(outputs, is_vector=True)
            targets = replace(targets, outputs=outputs)

        self._record_outputs(outputs)
        if outputs.target_type == "classes":
            warn_of_one_class(targets)
        return targets

    def _record_outputs(self, outputs: Outputs) -> None:
        self.outputs_ = outputs
        if outputs.target_type == "classes":
            self.classes_: Any = outputs.classes[0] if outputs.is_vector else outputs.classes
        elif outputs.target_type == "label_sets":
            self.classes_ = np.array(outputs.names) if outputs.were_listed else np.arange(outputs.width)

    def _read_targets(self, y: ArrayLike) -> Targets:
        raise NotImplementedError

    def _check_predict(self, X: MatrixLike) -> Any:
        """Return the values of new rows, coded as at `fit`."""
        check_is_fitted(self, "outputs_")
        return check_features(self, X, reset=False, allow_inf=self._allow_inf)

    def _raw_predictions(self, values: MatrixLike) -> np.ndarray:
        """The raw predictions for the rows that `_check_predict` returned, in the layout of `Outputs`."""
        raise NotImplementedError

    def _far_rows(self, values: MatrixLike) -> np.ndarray:
        return self.columns_.far_rows(values)

    def _predict_raw(self, X: MatrixLike, *context: Any) -> np.ndarray:
        """The raw predictions for new rows."""
        return self._faded_predictions(self._check_predict(X), *context)

    def _faded_predictions(self, values: Matrix, *context: Any) -> np.ndarray:
        """Predict checked rows. For rows far outside the training data, warn, and shrink towards even probabilities."""
        predictions = self._raw_predictions(values, *context)
        far = self._far_rows(values)
        if not far.any():
            return predictions
        message = f"{far.sum():,} of {len(far):,} rows lie far outside the training data, so their answers are guesses"
        warnings.warn(message, InputWarning, stacklevel=4)
        return np.where(far[:, None], self.outputs_.shrink_to_uniform(predictions), predictions)

    def _fit_encoder(self, values: Matrix, scale: Scale) -> Any:
        """The encoder of a method that needs complete numbers."""
        if getattr(self, "_came_encoded", False):
            return AsGiven()
        return TableEncoder(scale).fit_checked(values, self.columns_)

    def _truth(self, X: MatrixLike, y: ArrayLike) -> Labels:
        """The labels that `score` compares with, in the order of the rows and of the fitted targets.

        A `y` without any label is refused.
        """
        labels = read_labels(
            aligned(y, X, "y"), getattr(self, "unlabeled", None), self.outputs_.target_type == "numbers"
        )
        if labels.missing.all():
            raise InputError("y has no labelled row: every value is missing")
        by_name = labels.were_listed or set(map(str, labels.names)) == set(self.outputs_.names)
        return labels.over(self.outputs_.names) if by_name and len(self.outputs_.names) > 1 else labels

    def predict(self, X: MatrixLike) -> np.ndarray:
        """Predict each row's targets, in the shape and with the values of `y`."""
        predictions = self._predict_raw(X)
        return self.outputs_.decode(predictions)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        tags.target_tags.multi_output = self._many_targets
        return tags


def warn_of_one_class(targets: Targets) -> None:
    """Warn of a target whose labels are all of one class, since its model is certain of everything."""
    for name, classes, codes in zip(targets.outputs.names, targets.outputs.classes, targets.values.T, strict=True):
        if len(classes) == 1:
            what = f"the labels of {name!r} ({np.sum(codes == 0):,} in all) are all {classes.tolist()[0]!r}"
            warnings.warn(f"{what}, so every row gets that one class; label some rows of another", OneClassWarning, 5)


class Classifier(ClassifierMixin, Learner):
    """Base class for classes and label sets. It reads the parameters `unlabeled` and `hierarchy`, if it has them."""

    def _read_targets(self, y: ArrayLike) -> Targets:
        return check_classes(y, getattr(self, "unlabeled", None), getattr(self, "hierarchy", None))

    def predict_proba(self, X: MatrixLike) -> Any:
        """Probabilities: rows × classes, rows × labels for a label set, or a list for several targets."""
        predictions = self._predict_raw(X)
        return self.outputs_.probabilities(predictions)

    def score(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike = None) -> float:
        """Accuracy on the known labels, averaged over the targets. Unlabelled rows are not scored."""
        predicted = self.predict(X)
        truth = self._truth(X, y)
        predicted = predicted.reshape(truth.cells.shape)
        weights = check_weights(sample_weight, len(predicted), X)

        accuracies = []
        for target, known in enumerate(~truth.missing.T):
            if known.any():
                is_right = _agree(truth.cells[known, target], predicted[known, target])
                accuracies.append(np.average(is_right, weights=weights[known]))
        return float(np.mean(accuracies))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = self._many_targets
        return tags


def _agree(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Which predictions equal the truth, however each is typed."""
    if truth.dtype.kind in "biuf" and predicted.dtype.kind in "biuf":
        return truth == predicted
    return np.array([a == b or spelling(a) == spelling(b) for a, b in zip(truth, predicted, strict=True)])


class Regressor(RegressorMixin, Learner):
    """Base class for one or several numeric targets."""

    def _read_targets(self, y: ArrayLike) -> Targets:
        return check_numbers(y, getattr(self, "unlabeled", None))

    def score(self, X: MatrixLike, y: ArrayLike, sample_weight: ArrayLike = None) -> float:
        """R² on the known values, averaged over the targets. Unlabelled rows are not scored."""
        predicted = self.predict(X)
        truth = as_floats(self._truth(X, y), "a regressor needs numbers in y")
        predicted = predicted.reshape(truth.shape)
        weights = check_weights(sample_weight, len(truth), X)

        scores = []
        for target, known in enumerate(~np.isnan(truth.T)):
            if known.any():
                scores.append(r2_score(truth[known, target], predicted[known, target], sample_weight=weights[known]))
        return float(np.mean(scores))


def check_weights(sample_weight: ArrayLike, n_rows: int, X: MatrixLike = None) -> np.ndarray:
    """Return one weight for each row of `X`, all ones for None."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.array(indexable(aligned(sample_weight, X, "sample_weight")), dtype=np.float64)
    if weights.shape != (n_rows,):
        raise InputError(f"sample_weight must have shape ({n_rows},), not {weights.shape}")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError("sample_weight must be finite and not negative")
    if not weights.any():
        raise InputError("sample_weight is zero for all rows")
    return weights
