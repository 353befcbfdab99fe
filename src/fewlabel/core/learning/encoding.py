"""Turn any table into complete, scaled numbers, for methods that measure distances or take gradients."""

from typing import Any, Literal, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from fewlabel.core.learning.features import check_features

Scale = Literal["range", "standard"] | None
MAX_CATEGORIES = 100


class Encoding:
    """Learn an encoding from the output of `check_features`, and apply it by calling.

    A nominal column becomes a 0/1 column for each of its 100 commonest categories. A missing value becomes the
    column's mean. Numeric columns are scaled to [0, 1] or to z-scores, and constant ones become 0. Sparse input
    stays sparse and keeps its scale, as counts and tf-idf weights share one unit; its missing values become 0.
    """

    def __init__(self, values: Any, n_categories: np.ndarray, scale: Scale = "range") -> None:
        self.sparse = sparse.issparse(values)
        if self.sparse:
            return
        self.numeric = n_categories == 0
        self.kept = {int(j): _commonest(values[:, j]) for j in np.flatnonzero(n_categories)}
        expanded = self._expand(values)
        known = ~np.isnan(expanded)
        self.mean = np.sum(expanded, axis=0, where=known) / np.maximum(known.sum(axis=0), 1)
        self.shift, self.factor = np.zeros_like(self.mean), np.ones_like(self.mean)
        if scale:
            d = self.numeric.sum()
            numbers = np.where(known, expanded, self.mean)[:, :d]
            # A constant's mean is off by rounding, so tell constants from the known values alone.
            varies = np.fmax.reduce(expanded[:, :d], axis=0) > np.fmin.reduce(expanded[:, :d], axis=0)
            spread = np.ptp(numbers, axis=0) if scale == "range" else numbers.std(axis=0)
            self.shift[:d] = numbers.min(axis=0) if scale == "range" else self.mean[:d]
            self.factor[:d] = np.divide(1, spread, out=np.zeros(d), where=varies)

    def __call__(self, values: Any) -> Any:
        """Encode rows: first the numeric columns, then the categories."""
        if self.sparse:
            encoded = sparse.csr_array(values, copy=True)
            encoded.data[np.isnan(encoded.data)] = 0
            return encoded
        expanded = self._expand(values.toarray() if sparse.issparse(values) else values)
        np.copyto(expanded, self.mean, where=np.isnan(expanded))
        expanded -= self.shift
        expanded *= self.factor
        return expanded

    def _expand(self, values: np.ndarray) -> np.ndarray:
        blocks = [np.where(np.isnan(values[:, [j]]), np.nan, values[:, [j]] == kept) for j, kept in self.kept.items()]
        return np.ascontiguousarray(np.hstack([values[:, self.numeric], *blocks]))


def _commonest(codes: np.ndarray) -> np.ndarray:
    counts = np.bincount(codes[~np.isnan(codes)].astype(int))
    return np.sort(np.argsort(-counts, kind="stable")[:MAX_CATEGORIES])


class Encoder(TransformerMixin, BaseEstimator):
    """`Encoding` as a scikit-learn transformer, to put before an estimator that takes only complete numbers."""

    def __init__(self, scale: Scale = "range") -> None:
        self.scale = scale

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the categories, means and scales."""
        values = check_features(self, X, reset=True)
        self.encoding_ = Encoding(values, self.columns_.n_categories, self.scale)
        return self

    def transform(self, X: Any) -> Any:
        """Encode rows."""
        check_is_fitted(self)
        return self.encoding_(check_features(self, X, reset=False))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags
