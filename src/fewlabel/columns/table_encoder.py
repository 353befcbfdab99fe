"""Turn any table into complete, scaled numbers, for methods that measure distances or take gradients."""

from typing import Any, Literal, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from fewlabel.columns.coding import are_counts, count_factors, dummy_codes, dummy_groups
from fewlabel.columns.encoder_choice import DEFAULTS, Slots
from fewlabel.columns.features import Columns, check_features
from fewlabel.columns.outliers import bounds_of, bulk_of
from fewlabel.core.learning.params import check_params

Scale = Literal["range", "standard"] | None
MAX_CATEGORIES = 100
MARGIN = 0.5  # No value ends further than this share of its column's range outside it.


class TableEncoder(TransformerMixin, BaseEstimator):
    """A table as complete numbers, in which a column weighs the same however it is coded or stored. It sees no label.

    - Numbers and dates are scaled by their bulk, and wild values are pulled in. A missing value, or a code for one
      such as −9999, becomes the column's mean.
    - A category, as one column or as dummies, becomes a column for each of its 100 commonest levels. Together they
      weigh about as much as one number.
    - Word counts, which are 20 or more columns of three quarters zeros, are compared by angle: all rows get one length.
    - Texts, images, molecules and series go to the transformer of their slot, whose output keeps its shape.
      So does an embedding that comes as numbers: 32 or more columns, in rows of length 1.

    Parameters
    ----------
    scale : {"range", "standard"} or None, default="range"
        "range" gives [0, 1] and "standard" z-scores. None only fills gaps and one-hot encodes categorical columns.
    text : transformer, default=None
        From one column of texts to rows of numbers. By default `TextEncoder()`, or beside other features
        `TextEncoder("ngrams")`, which needs no download.
    image : transformer, default=None
        The same for images: `ImageEncoder()`, or beside other features `ImageEncoder("hog")`.
    molecule : transformer, default=None
        The same for SMILES: `MoleculeEncoder()`.
    series : transformer, default=None
        The same for time series: `SeriesEncoder()`.
    by_column : dict, default=None
        A transformer for each of some columns, by label, whatever they seem to hold.

    Attributes
    ----------
    origins_ : ndarray of shape (n_output_columns,)
        The checked column that each comes from; for dummies, the first. With word counts, one more column marks the
        empty rows, and has the origin −1.
    are_counts_ : bool
        Whether the table was taken for word counts. Those stay sparse, if they came so.

    Examples
    --------
    >>> import pandas as pd
    >>> TableEncoder().fit_transform(pd.DataFrame({"mass": [2, 4, -9999, 6], "soil": list("aabb")})).round(1).tolist()
    [[0.0, 0.7, 0.0], [0.5, 0.7, 0.0], [0.5, 0.0, 0.7], [1.0, 0.0, 0.7]]
    """

    def __init__(
        self,
        scale: Scale = "range",
        *,
        text: Any = None,
        image: Any = None,
        molecule: Any = None,
        series: Any = None,
        by_column: dict[Any, Any] | None = None,
    ) -> None:
        self.scale = scale
        self.text = text
        self.image = image
        self.molecule = molecule
        self.series = series
        self.by_column = by_column

    @property
    def slots(self) -> Slots:
        """The transformers that were given."""
        return Slots({kind: getattr(self, kind) for kind in DEFAULTS}, self.by_column or {})

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn the kinds of column, and their scales."""
        self._fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """`fit` and `transform`, with one pass of the slots' transformers."""
        return self.encode(self._fit(X))

    def transform(self, X: Any) -> Any:
        """Encode rows: first the numbers, then the categories, then the slots' outputs."""
        check_is_fitted(self, "origins_")
        return self.encode(check_features(self, X, reset=False))

    def _fit(self, X: Any) -> Any:
        check_params(self)
        values = check_features(self, X, reset=True, slots=self.slots)
        self.fit_checked(values, self.columns_)
        return values

    def fit_checked(self, values: Any, columns: Columns) -> Self:
        """`fit`, for an estimator that has called `check_features` itself."""
        self.columns_, n_rows, plain = columns, values.shape[0], columns.n_plain
        numeric = np.flatnonzero(columns.n_categories[:plain] == 0)
        self.dummies_ = dummy_groups(values, numeric, bounds_of(values)) if self.scale else []
        self.numeric_ = np.setdiff1d(numeric, np.concatenate([[], *self.dummies_]))
        only_ids = not len(self.numeric_) and max(map(len, self.dummies_), default=0) >= min(MAX_CATEGORIES, n_rows)
        like_counts = only_ids or are_counts(values, self.numeric_)
        self.are_counts_, self.is_sparse_ = like_counts and bool(self.scale), like_counts and sparse.issparse(values)
        if self.are_counts_:
            self.numeric_, self.dummies_ = numeric, []
        codes = self._codes(values)
        self.levels_ = [_commonest(own) for own in codes]
        self.shares_ = [_known_mean(_one_hot(own, levels)) for own, levels in zip(codes, self.levels_, strict=True)]
        if self.are_counts_:
            counts = _sparse(values[:, numeric])
            self.factors_ = count_factors(counts)
            # Standard rows keep their length, on average, so that a penalty on weights means what it usually does.
            lengths = np.sqrt((counts * self.factors_).power(2).sum(axis=1))
            self.length_ = (lengths.mean() or 1) if self.scale == "standard" else 1
        elif not self.is_sparse_:
            self._fit_numbers(_dense(values[:, self.numeric_]))
        self._fit_blocks(values)
        sources = [*np.flatnonzero(columns.n_categories), *(group[0] for group in self.dummies_)]
        levels, blank = np.repeat(sources, list(map(len, self.levels_))), [-1] * self.are_counts_
        self.origins_ = np.concatenate([self.numeric_, levels, blank, np.arange(plain, values.shape[1])]).astype(int)
        return self

    def _fit_numbers(self, numbers: np.ndarray) -> None:
        self.shift_, self.factors_, self.limits_ = np.zeros(1), np.ones(1), np.array([[-np.inf], [np.inf]])
        if self.scale:
            low, high = np.nan_to_num(bulk_of(numbers))
            self.limits_ = np.stack([low - MARGIN * (high - low), high + MARGIN * (high - low)])
            numbers = numbers.clip(*self.limits_)
        self.means_ = _known_mean(numbers)
        if self.scale:
            is_range = self.scale == "range"
            spread = high - low if is_range else np.where(np.isnan(numbers), self.means_, numbers).std(axis=0)
            self.shift_ = low if is_range else self.means_
            # A constant's mean is off by rounding, so tell constants from the known values alone.
            self.factors_ = np.divide(1, spread, out=np.zeros(len(spread)), where=high > low)

    def _fit_blocks(self, values: Any) -> None:
        """Each block varies as much as all other columns together, or as one z-score if there are none."""
        self.block_factors_ = [1.0] * len(self.columns_.blocks)
        if self.scale and self.columns_.blocks:
            others = np.hstack(self._plain_parts(values)).var(axis=0).sum()
            spreads = [values[:, block].var(axis=0).sum() for block in self.columns_.blocks]
            self.block_factors_ = [np.sqrt(others / spread) if others and spread else 1.0 for spread in spreads]

    def encode(self, values: Any) -> Any:
        """`transform`, for rows that `check_features` has read."""
        blocks = [factor * values[:, at] for factor, at in zip(self.block_factors_, self.columns_.blocks, strict=True)]
        parts = [*self._plain_parts(values), *blocks]
        return parts[0] if self.is_sparse_ else np.ascontiguousarray(np.hstack(parts) if parts[1:] else parts[0])

    def _plain_parts(self, values: Any) -> list[Any]:
        categories = []
        for codes, levels, shares in zip(self._codes(values), self.levels_, self.shares_, strict=True):
            categories.append(
                self._weight(shares) * np.where(np.isnan(codes[:, None]), shares, _one_hot(codes, levels))
            )
        if self.are_counts_:
            rows = sparse.hstack([_sparse(values[:, self.numeric_]) * self.factors_, *categories], format="csr")
            # An empty row gets an axis of its own. At the origin, it would be the nearest neighbour of most rows.
            blank = sparse.csr_array(abs(rows).sum(axis=1)[:, None] == 0)
            rows = self.length_ * normalize(sparse.hstack([rows, blank], format="csr"))
            return [rows if self.is_sparse_ else rows.toarray()]
        if self.is_sparse_:
            return [_sparse(values)]
        numbers = _dense(values).take(self.numeric_, axis=1)
        numbers.clip(*self.limits_, out=numbers)
        np.copyto(numbers, self.means_, where=np.isnan(numbers))
        numbers -= self.shift_
        numbers *= self.factors_
        return [numbers, *categories]

    def _codes(self, values: Any) -> list[np.ndarray]:
        coded = [_dense(values[:, [j]])[:, 0] for j in np.flatnonzero(self.columns_.n_categories)]
        return [*coded, *(dummy_codes(values[:, group]) for group in self.dummies_)]

    def _weight(self, shares: np.ndarray) -> float:
        """Two levels are as far apart as 0 and 1. Many levels share that weight, or a random one would decide alone."""
        if not self.scale or len(shares) < 2:
            return 1.0
        n_levels = max(1 / np.sum(shares**2), 2)  # Rare ones hardly count.
        return float(np.sqrt((1 if self.scale == "range" else 4) / n_levels))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def _commonest(codes: np.ndarray) -> np.ndarray:
    levels, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    return np.sort(levels[np.argsort(-counts, kind="stable")[:MAX_CATEGORIES]])


def _one_hot(codes: np.ndarray, levels: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(codes[:, None]), np.nan, codes[:, None] == levels)


def _known_mean(numbers: np.ndarray) -> np.ndarray:
    known = ~np.isnan(numbers)
    return np.sum(numbers, axis=0, where=known) / np.maximum(known.sum(axis=0), 1)


def _dense(values: Any) -> np.ndarray:
    return values.toarray() if sparse.issparse(values) else values


def _sparse(values: Any) -> sparse.csr_array:
    """A copy, in which a missing value is 0."""
    values = sparse.csr_array(values, copy=True)
    values.sum_duplicates()
    values.data[np.isnan(values.data)] = 0
    return values
