"""What the methods share that train a user's own classifier on labels that they made."""

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from fewlabel.columns.features import check_features, in_order
from fewlabel.columns.table_encoder import TableEncoder
from fewlabel.core.learning.inputs import aligned, indexable
from fewlabel.core.learning.params import Seed, check_params
from fewlabel.core.learning.targets import Targets
from fewlabel.core.typing import ArrayLike, Estimator, MatrixLike
from fewlabel.methods.adapter import predict_probabilities, seeded_clone
from fewlabel.methods.base import Classifier


class Wrapper(Classifier):
    """Base class of the methods that train a user's `estimator` on labels that they made.

    `X` reaches `estimator` as it came, so it may be a frame with free text, or a list of documents.
    """

    estimator: Estimator | None
    estimator_: Estimator
    random_state: Seed

    def _check_fit(self, X: MatrixLike, y: ArrayLike) -> tuple[MatrixLike, Targets]:
        """Start a fit: return `X` with the user's own values, and the targets."""
        check_params(self)
        y = aligned(y, X, "y")
        X = indexable(X)
        validate_data(self, X, skip_check_array=True)
        self._column_labels = list(getattr(X, "columns", []))
        return X, self._check_targets(y, X.shape[0])

    def _train(self, X: MatrixLike, codes: np.ndarray) -> Estimator:
        """Fit a seeded clone of `estimator`, or the default one, on the classes that the `codes` stand for.

        If there is only one class, a constant classifier takes its place.
        """
        if len(self.classes_) == 1:  # Most classifiers refuse one class.
            estimator = DummyClassifier()
        elif self.estimator is None:
            estimator = make_pipeline(TableEncoder("standard"), LogisticRegression(max_iter=1000))
        else:
            estimator = self.estimator
        return seeded_clone(estimator, self.random_state).fit(X, self.classes_[codes.astype(int)])

    def _check_predict(self, X: MatrixLike) -> MatrixLike:
        """Return new rows with their columns in the order of the fit."""
        check_is_fitted(self, "estimator_")
        return in_order(indexable(X), self._column_labels)

    def _far_rows(self, values: MatrixLike) -> np.ndarray:
        """Mark the rows far outside the training data. Only a pipeline that starts with a `TableEncoder` can tell."""
        first_step = self.estimator_[0] if isinstance(self.estimator_, Pipeline) else None
        if not isinstance(first_step, TableEncoder) or first_step.columns_.embedders:
            return np.zeros(values.shape[0], bool)
        return first_step.columns_.far_rows(check_features(first_step, values, reset=False))

    def _raw_predictions(self, values: MatrixLike) -> np.ndarray:
        """Predict the probability of each class."""
        return predict_probabilities(self.estimator_, values)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if self.estimator is not None:
            tags.input_tags = get_tags(self.estimator).input_tags
        return tags
