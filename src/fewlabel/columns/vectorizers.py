"""Estimators that take a list of texts and no table, as scikit-learn's `TfidfVectorizer` does."""

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.model_selection import GridSearchCV, RandomizedSearchCV
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags

from fewlabel.core.errors import InputError
from fewlabel.core.learning.inputs import indexable
from fewlabel.core.typing import Estimator, MatrixLike, Transformer


def takes_texts(estimator: Estimator) -> bool:
    """Whether an estimator is a text vectoriser, or hands its `X` straight to one.

    >>> from sklearn.feature_extraction.text import TfidfVectorizer
    >>> takes_texts(make_pipeline(TfidfVectorizer(), FunctionTransformer())), takes_texts(FunctionTransformer())
    (True, False)
    """
    if isinstance(estimator, Pipeline):
        return takes_texts(estimator.steps[0][1])
    if isinstance(estimator, FeatureUnion):
        return any(takes_texts(part) for _, part in estimator.transformer_list)
    if isinstance(estimator, GridSearchCV | RandomizedSearchCV):
        return takes_texts(estimator.estimator)

    # Our own encoders read their column by themselves.
    if not isinstance(estimator, BaseEstimator) or hasattr(estimator, "column_type"):
        return False
    accepted = get_tags(estimator).input_tags
    return accepted.string and not accepted.two_d_array


def text_list(X: MatrixLike) -> list[str]:
    """The texts of a list or of a table with one column. A missing text is an empty one."""
    frame = pd.DataFrame(indexable(X))
    if frame.shape[1] != 1:
        raise InputError(
            f"a text vectoriser takes one column, and X has {frame.shape[1]}",
            remedy="give it to TableEncoder as `text`, which applies it to each column of texts",
        )
    texts = frame.iloc[:, 0].astype(object)
    return texts.where(texts.notna(), "").tolist()


def reading_columns(transformer: Transformer) -> Transformer:
    """Let a text vectoriser take a column, with gaps too. Any other transformer is returned as it is."""
    if takes_texts(transformer):
        return make_pipeline(FunctionTransformer(text_list), transformer)
    return transformer
