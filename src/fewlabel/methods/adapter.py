"""The adapter through which the package fits any scikit-learn estimator, and reads its predictions.

Estimators differ in whether they take unlabelled rows and several targets, and in what they return: probabilities,
margins or classes, with a column only for the classes that they saw. `fit_estimator` hides these differences.
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy.special import expit, softmax
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from fewlabel.core.errors import InputError
from fewlabel.core.learning.inputs import take_rows
from fewlabel.core.learning.params import Seed
from fewlabel.core.learning.targets import Outputs, Targets
from fewlabel.core.typing import Estimator, MatrixLike
from fewlabel.methods.base import Learner

ResponseMethod = Literal["predict_proba", "decision_function", "predict"]
# What such a method returns: an array, or a list with one array for each target.
Response = np.ndarray | list[np.ndarray]

SKLEARN_UNLABELED = -1  # How scikit-learn's semi-supervised estimators want an unlabelled row marked.


@dataclass(frozen=True)
class FittedEstimator:
    """An estimator that `fit_estimator` fitted on the `rows` at these positions.

    `model` is the fitted clone. It is None if the labels did not vary, and every row then gets the `constant`. It is
    also None if each target needed a clone of its own, and those are then the `parts`.
    """

    outputs: Outputs
    rows: np.ndarray
    model: Estimator | None = None
    parts: tuple["FittedEstimator", ...] = ()
    constant: np.ndarray | None = None

    def predict(self, X: MatrixLike, **params: Any) -> np.ndarray:
        """Predict rows × `outputs.width` numbers or probabilities, with 0 for a class that had no label."""
        if self.constant is not None:
            return np.tile(self.constant, (X.shape[0], 1))
        if self.parts:
            return np.hstack([part.predict(X, **params) for part in self.parts])

        model: Estimator = self.model
        if self.outputs.target_type == "numbers":
            return np.reshape(model.predict(X, **params), (X.shape[0], -1))

        is_label_set = self.outputs.target_type == "label_sets"
        if is_label_set and self.outputs.width > 1:
            return predict_probabilities(model, X, is_label_set=True, **params)
        probabilities = predict_probabilities(model, X, **params)
        if is_label_set:  # A single label was learnt as two classes.
            return probabilities[:, 1:]

        aligned = np.zeros((X.shape[0], self.outputs.width))
        aligned[:, _seen_columns(model, self.outputs)] = probabilities
        return aligned


def fit_estimator(
    estimator: Estimator, X: MatrixLike, targets: Targets, seed: Seed, *, use_unlabeled: bool = True, **fit_params: Any
) -> FittedEstimator:
    """Fit a clone of `estimator`, or one for each target if it cannot learn them together.

    With `use_unlabeled`, an estimator that takes unlabelled rows gets all rows, in their order. Any other gets the
    labelled ones. `fit_params` reach its `fit` as they are.

    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> outputs = Outputs("classes", ["tree"], [np.array(["ash", "fir", "oak"])], is_vector=True)
    >>> targets = Targets(np.array([[0], [np.nan], [2]]), outputs)
    >>> X = np.array([[0.0], [0.9], [1.0]])
    >>> fit_estimator(KNeighborsClassifier(1), X, targets, seed=0).predict(X[1:2])
    array([[0., 0., 1.]])
    """
    outputs = targets.outputs
    rows = np.flatnonzero(targets.labeled)
    if not labels_vary(targets.values):
        return FittedEstimator(outputs, rows, constant=_constant_prediction(targets))

    if not is_ours(estimator):  # Other estimators cannot take a row that knows only some targets.
        rows = np.flatnonzero(~np.isnan(targets.values).any(axis=1))

    has_several_targets = len(outputs.names) > 1
    if has_several_targets and not (_takes_several_targets(estimator, outputs) and labels_vary(targets.values[rows])):
        parts = tuple(
            fit_estimator(estimator, X, target, seed, use_unlabeled=use_unlabeled, **fit_params)
            for target in _single_targets(targets)
        )
        return FittedEstimator(outputs, np.unique(np.concatenate([part.rows for part in parts])), parts=parts)

    if use_unlabeled and takes_unlabeled(estimator):
        rows = np.union1d(rows, np.flatnonzero(~targets.labeled))
    y = _coded_targets(targets.values[rows], outputs, estimator)
    model = seeded_clone(estimator, seed).fit(take_rows(X, rows), y, **fit_params)
    return FittedEstimator(outputs, rows, model)


def seeded_clone(estimator: Estimator, seed: Seed) -> Estimator:
    """Clone an estimator for targets that were read already, and give `seed` to each of its steps that has none."""
    model = clone(estimator)
    changes: dict[str, Any] = {}
    for name, value in model.get_params().items():
        parameter = name.rpartition("__")[2]
        if parameter == "random_state" and value is None:
            changes[name] = seed
        if parameter == "unlabeled":  # NaN marks such rows by now, so no label may be taken for a placeholder.
            changes[name] = np.nan
    return model.set_params(**changes)


def final_step(estimator: Estimator) -> Estimator:
    """The last step of a pipeline, or else the estimator itself."""
    return estimator[-1] if isinstance(estimator, Pipeline) else estimator


def is_ours(estimator: Estimator) -> bool:
    """Whether the estimator is, or ends in, one of this package."""
    return isinstance(final_step(estimator), Learner)


def takes_unlabeled(estimator: Estimator) -> bool:
    """Whether the estimator is, or ends in, one of this package or one of scikit-learn's semi-supervised ones."""
    return is_ours(estimator) or type(final_step(estimator)).__module__.startswith("sklearn.semi_supervised")


def labels_vary(values: np.ndarray) -> bool:
    """Whether some column of rows × targets holds two different labels. NaN is not a label."""
    if len(values) == 0:
        return False
    return bool((np.fmax.reduce(values) > np.fmin.reduce(values)).any())


def response_method(model: Estimator) -> ResponseMethod:
    """The name of the most informative method that a fitted classifier has."""
    if hasattr(model, "predict_proba"):
        return "predict_proba"
    if hasattr(model, "decision_function"):
        return "decision_function"
    return "predict"


def response_columns(response: Response, model: Estimator, is_label_set: bool) -> np.ndarray:
    """Lay out a classifier's probabilities or margins with a column for each class that it saw, or for each label.

    Of two classes, the first has the margin −d and the second d, as if each had been learnt against the other.
    """
    if isinstance(response, list) and is_label_set:
        # Each label has an array with a column for each value seen, so a label that is never on has only one.
        return np.column_stack([array @ (seen == 1) for array, seen in zip(response, model.classes_, strict=True)])
    if isinstance(response, list):
        return np.hstack(response)
    response = np.asarray(response)
    if response.ndim == 1 and not is_label_set:
        return np.column_stack([-response, response])
    return response


def predict_probabilities(model: Estimator, X: MatrixLike, is_label_set: bool = False, **params: Any) -> np.ndarray:
    """Predict a probability for each class that a fitted classifier saw, or for each label of a label set.

    Margins go through a softmax, which keeps their order and is not calibrated. Bare classes become 0 and 1.
    """
    method = response_method(model)
    response = getattr(model, method)(X, **params)
    if method == "predict":
        return np.asarray(response, float) if is_label_set else _one_hot(response, model)

    columns = response_columns(response, model, is_label_set)
    if method == "predict_proba":
        return columns
    if is_label_set:
        return expit(2 * columns)  # The softmax of −d and d.
    if columns.shape[1] != len(model.classes_):
        raise InputError("estimator must give one score a class; for an SVC, set decision_function_shape='ovr'")
    return softmax(columns, axis=1)


def classes_by_target(model: Estimator) -> list[np.ndarray]:
    """The classes that a fitted classifier saw, as a list even if it has one target."""
    return model.classes_ if isinstance(model.classes_, list) else [model.classes_]


def _one_hot(predicted: np.ndarray, model: Estimator) -> np.ndarray:
    """Turn predicted classes into a column of 0 and 1 for each class of each target."""
    by_target = np.reshape(predicted, (len(predicted), -1)).T
    is_class = [column[:, None] == seen for column, seen in zip(by_target, classes_by_target(model), strict=True)]
    return np.hstack(is_class).astype(float)


def _constant_prediction(targets: Targets) -> np.ndarray:
    """The prediction for targets whose labels are all alike: that label, or 0 for a target without any."""
    return np.nan_to_num(np.fmax.reduce(targets.as_predictions(), initial=np.nan))


def _takes_several_targets(estimator: Estimator, outputs: Outputs) -> bool:
    """Whether the estimator's tags say that it learns such targets together."""
    tags = get_tags(final_step(estimator))
    if outputs.target_type == "label_sets" and tags.classifier_tags and tags.classifier_tags.multi_label:
        return True
    return tags.target_tags.multi_output


def _single_targets(targets: Targets) -> list[Targets]:
    """Each target, or each label of a label set, alone."""
    outputs = targets.outputs
    single_targets = []
    for index, name in enumerate(outputs.names):
        single_output = Outputs(outputs.target_type, [name], outputs.classes[index : index + 1], is_vector=True)
        single_targets.append(Targets(targets.values[:, [index]], single_output))
    return single_targets


def _first_code(outputs: Outputs) -> int:
    """The code of a target's first class. Several columns of 0 and 1 would be read as a label set."""
    return 1 if outputs.target_type == "classes" and len(outputs.names) > 1 else 0


def _coded_targets(values: np.ndarray, outputs: Outputs, estimator: Estimator) -> np.ndarray:
    """The `y` that the estimator is fitted on."""
    y = values + _first_code(outputs)
    if outputs.target_type != "numbers" and not is_ours(estimator):
        y = np.nan_to_num(y, nan=SKLEARN_UNLABELED).astype(int)
    return y[:, 0] if y.shape[1] == 1 else y


def _seen_columns(model: Estimator, outputs: Outputs) -> np.ndarray:
    """The columns, in the layout of `outputs`, of the classes that the model saw."""
    columns = [
        block.start + seen.astype(int) - _first_code(outputs)
        for block, seen in zip(outputs.blocks, classes_by_target(model), strict=True)
    ]
    return np.concatenate(columns)
