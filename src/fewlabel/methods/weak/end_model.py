"""From votes to a classifier of the features, which also reaches the rows that no source covers."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from fewlabel.columns.encoder_choice import ColumnEncoders
from fewlabel.columns.table_encoder import TableEncoder
from fewlabel.core.errors import InputError
from fewlabel.core.learning.inputs import aligned, indexable, take_rows
from fewlabel.core.types.votes import Votes, check_votes, is_long
from fewlabel.encoders.text import TextEncoder
from fewlabel.methods.weak.label_model import LabelModel

MIN_WEIGHT = 0.01  # A class less probable than this is not worth a copy of the row.


class EndModel(ClassifierMixin, BaseEstimator):
    """A classifier trained on soft labels: it minimises Σ_i Σ_k P(y_i = k | votes) · loss(f(x_i), k).

    Rows without a vote stay out of its training.

    Parameters
    ----------
    estimator : classifier, default=None
        Any classifier or pipeline. By default logistic regression: on standardised columns for a table, and on tf-idf
        weights for a list or Series of texts. One whose `fit` takes no `sample_weight` gets the most probable labels.
    label_model : estimator, default=None
        Turns the votes into soft labels; `LabelModel()` by default.
    encoder : transformer, default=None
        Embeds `X` for the estimator, as `TextEncoder()` does.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, in the order of the probabilities.
    label_model_ : estimator
        The fitted label model.
    estimator_ : Pipeline
        The fitted classifier, which predicts positions in `classes_`.

    Examples
    --------
    >>> texts = ["win cash now", "win a prize", "cash prize", "lunch at noon", "see you at lunch", "noon is fine"]
    >>> votes = [["spam", "spam", -1], ["spam", -1, "spam"], [-1, "spam", "spam"]] + [["ham", "ham", -1]] * 3
    >>> EndModel().fit(texts, votes).predict(["a cash win", "lunch is fine"]).tolist()
    ['spam', 'ham']
    """

    def __init__(self, estimator: Any = None, label_model: Any = None, *, encoder: Any = None) -> None:
        self.estimator = estimator
        self.label_model = label_model
        self.encoder = encoder

    def fit(self, X: Any, votes: Any) -> Self:
        """Fit the label model on the votes, and the classifier on its soft labels.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features), or list of str
            The features or the texts.
        votes : array-like of shape (n_rows, n_sources), or DataFrame
            The votes on each row of `X`, or long rows whose items are labels of its index.

        Returns
        -------
        Self
            The fitted model.
        """
        X = indexable(X)
        votes = votes if is_long(votes) else aligned(votes, X, "votes")
        self.label_model_ = LabelModel() if self.label_model is None else clone(self.label_model)
        soft = self.label_model_.fit(votes).predict_proba(votes)
        self.classes_ = self.label_model_.classes_
        checked = check_votes(votes, self.classes_)
        X = take_rows(X, _rows_of(checked, X, by_name=is_long(votes))[checked.covered])
        soft = soft[checked.covered]
        model = _default(X, self.encoder) if self.estimator is None else clone(self.estimator)
        *steps, (name, final) = model.steps if isinstance(model, Pipeline) else [("classifier", model)]
        steps = steps if self.encoder is None else [("encoder", clone(self.encoder)), *steps]
        if steps:  # Before rows are copied, so that each counts once in a scale or a vocabulary.
            head = Pipeline(steps)
            X, steps = indexable(head.fit_transform(X, soft.argmax(axis=1))), head.steps
        if has_fit_parameter(final, "sample_weight"):
            rows, codes = np.nonzero(soft >= np.minimum(MIN_WEIGHT, soft.max(axis=1, keepdims=True)))
            X, weights = take_rows(X, rows), {"sample_weight": soft[rows, codes]}
        else:
            codes, weights = soft.argmax(axis=1), {}
        final = final if np.ptp(codes) else DummyClassifier()
        self.estimator_ = Pipeline([*steps, (name, final.fit(X, codes, **weights))])
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Rows × classes."""
        check_is_fitted(self, "estimator_")
        return self.estimator_.predict_proba(X) @ np.eye(len(self.classes_))[self.estimator_.classes_]

    def predict(self, X: Any) -> np.ndarray:
        """Each row's class."""
        check_is_fitted(self, "estimator_")
        return self.classes_[self.estimator_.predict(X)]


def _default(X: Any, encoder: Any) -> Any:
    # Unit-length rows have small entries, and so need less of a penalty.
    on_unit_rows = LogisticRegression(C=10, max_iter=1000)
    if encoder is not None:
        return on_unit_rows
    if X.ndim > 1:
        return make_pipeline(TableEncoder("standard"), LogisticRegression(max_iter=1000))
    is_text = any(isinstance(default, TextEncoder) for default in ColumnEncoders().for_all_of(X))
    return make_pipeline(TfidfVectorizer(sublinear_tf=True) if is_text else TableEncoder(), on_unit_rows)


def _rows_of(votes: Votes, X: Any, by_name: bool) -> np.ndarray:
    if not by_name:
        if len(votes.items) != X.shape[0]:
            raise InputError(f"X has {X.shape[0]} rows but the votes have {len(votes.items)}")
        return np.arange(X.shape[0])
    index = X.index if isinstance(X, pd.DataFrame | pd.Series) else pd.RangeIndex(X.shape[0])
    if index.has_duplicates:
        raise InputError("long votes name their items by the index of X, which has duplicates")
    rows = index.get_indexer(votes.items)
    for item in votes.items[rows < 0].tolist():
        raise InputError(f"the item {item!r} of the votes is not in the index of X")
    return rows
