"""What the methods share that train a user's own classifier on labels that they made."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from fewlabel.columns.features import check_features, in_order
from fewlabel.columns.table_encoder import TableEncoder
from fewlabel.core.errors import InputError
from fewlabel.core.learning.inputs import aligned, indexable
from fewlabel.core.learning.params import check_params
from fewlabel.core.learning.targets import Targets
from fewlabel.methods.base import Classifier


class Wrapper(Classifier):
    """`X` reaches `estimator` as it came, so it may be a frame with free text, or a list of documents."""

    estimator: Any
    estimator_: Any
    random_state: Any

    def _check_fit(self, X: Any, y: Any) -> tuple[Any, Targets]:
        check_params(self)
        X, y = indexable(X), aligned(y, X, "y")
        validate_data(self, X, skip_check_array=True)
        self._column_labels = list(getattr(X, "columns", []))
        return X, self._check_targets(y, X.shape[0])

    def _train(self, X: Any, codes: np.ndarray) -> Any:
        """A fresh `estimator`, fitted on the user's own classes."""
        model = self._unfitted()
        if len(self.classes_) == 1:
            model = DummyClassifier()  # Most classifiers refuse one class.
        # The classes are settled, so none may be taken for a placeholder now.
        model.set_params(**{k: np.nan for k in model.get_params() if k.rpartition("__")[2] == "unlabeled"})
        if self.random_state is not None:
            open_seeds = [k for k, v in model.get_params().items() if k.endswith("random_state") and v is None]
            model.set_params(**dict.fromkeys(open_seeds, self.random_state))
        return model.fit(X, self.classes_[codes.astype(int)])

    def _unfitted(self) -> Any:
        if self.estimator is None:
            return make_pipeline(TableEncoder("standard"), LogisticRegression(max_iter=1000))
        return clone(self.estimator)

    def _check_predict(self, X: Any) -> Any:
        check_is_fitted(self, "estimator_")
        return in_order(indexable(X), self._column_labels)

    def _far_rows(self, values: Any) -> np.ndarray:
        first = self.estimator_[0] if isinstance(self.estimator_, Pipeline) else None
        if not isinstance(first, TableEncoder) or first.columns_.embedders:
            return np.zeros(values.shape[0], bool)
        return first.columns_.far_rows(check_features(first, values, reset=False))

    def _scores(self, values: Any) -> np.ndarray:
        model = self.estimator_
        if hasattr(model, "predict_proba"):
            return np.asarray(model.predict_proba(values))
        if not hasattr(model, "decision_function"):
            return (model.predict(values)[:, None] == self.classes_).astype(float)
        margins = model.decision_function(values)
        margins = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
        if margins.shape[1] != len(self.classes_):
            raise InputError("estimator must give one score a class; for an SVC, set decision_function_shape='ovr'")
        return softmax(margins, axis=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if self.estimator is not None:
            tags.input_tags = get_tags(self.estimator).input_tags
        return tags
