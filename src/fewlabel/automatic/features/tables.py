"""The feature sets of a table's plain columns, which are those that belong to no embedding."""

from dataclasses import replace

import numpy as np

from fewlabel.automatic import defaults, limits
from fewlabel.automatic.features.rows import FeatureSet, Rows
from fewlabel.columns.features import Columns
from fewlabel.columns.table_encoder import TableEncoder
from fewlabel.core.typing import Matrix


class PlainColumns(FeatureSet):
    """The plain columns as a `TableEncoder` that was fitted on `rows` gives them. Word counts may stay sparse."""

    def __init__(self, rows: Rows, columns: Columns) -> None:
        self.n_plain = columns.n_plain
        plain = replace(columns, names=columns.names[: self.n_plain], embedders=(), blocks=())
        self.encoder = TableEncoder().fit_checked(self._plain(rows.values), plain)

    def encode(self, rows: Rows) -> Matrix:
        """Encode the plain columns."""
        return self.encoder.encode(self._plain(rows.values))

    def _plain(self, values: Matrix) -> Matrix:
        return values if values.shape[1] == self.n_plain else values[:, : self.n_plain]


class Ranges(FeatureSet):
    """The plain columns, dense, with those of `rows` mapped to [0, 1].

    Word counts share one unit, so they keep one scale, and only those that are most often filled are used.
    `origins` has the checked column that each feature comes from, and the first `n_numeric` features are numbers.
    """

    def __init__(self, rows: Rows, columns: Columns) -> None:
        self.plain = PlainColumns(rows, columns)
        self.origins = self.plain.encoder.origins_
        self.n_numeric = len(self.plain.encoder.numeric_)
        self.words = None
        if columns.coding.word_counts:
            counts = rows.encoded(self.plain)
            n_filled = np.asarray((counts != 0).sum(axis=0)).ravel()
            words = np.sort(np.argsort(-n_filled, kind="stable")[: limits.MAX_WORDS])
            self.words = words[self.origins[words] >= 0]  # The column that marks empty rows is not a word.
            self.origins = self.origins[self.words]
            self.unit = abs(counts[:, self.words]).max() or 1

    def encode(self, rows: Rows) -> np.ndarray:
        """Scale the rows, and cut off what lies far outside the range."""
        encoded = rows.encoded(self.plain)
        highest = 1 + defaults.RANGE_MARGIN
        if self.words is None:
            return np.clip(encoded, -defaults.RANGE_MARGIN, highest)
        counts = encoded[:, self.words] / self.unit
        dense = counts if isinstance(counts, np.ndarray) else counts.toarray()
        return np.clip(dense, -highest, highest, out=dense)


class ZScores(FeatureSet):
    """The `ranges`, standardised on `rows`. Word counts keep one scale."""

    def __init__(self, rows: Rows, ranges: Ranges) -> None:
        self.ranges = ranges
        features = rows.encoded(ranges)
        self.mean = features.mean(axis=0)
        if ranges.words is not None:
            self.spread = np.sqrt(features.var(axis=0).mean()) or 1
            return
        self.spread = np.std(features, axis=0)
        self.spread[self.spread == 0] = defaults.CATEGORY_SPREAD
        self.spread[ranges.n_numeric :] = defaults.CATEGORY_SPREAD

    def encode(self, rows: Rows) -> np.ndarray:
        """Standardise the rows, and cut off extreme measurements."""
        z_scores = rows.encoded(self.ranges) - self.mean
        z_scores /= self.spread
        if self.ranges.words is not None:
            return z_scores
        return np.clip(z_scores, -defaults.MAX_Z_SCORE, defaults.MAX_Z_SCORE, out=z_scores)


class Quantiles(FeatureSet):
    """Halfway between the `ranges` and their quantiles among `rows`, which evens out skewed columns."""

    def __init__(self, rows: Rows, ranges: Ranges) -> None:
        self.ranges = ranges
        self.quantiles = []
        if ranges.words is None:
            self.quantiles = [_quantiles(column) for column in rows.encoded(ranges)[:, : ranges.n_numeric].T]

    def encode(self, rows: Rows) -> Matrix:
        """Move each number halfway to its quantile. Word counts stay as they are."""
        ranges = rows.encoded(self.ranges)
        if self.ranges.words is not None:
            return ranges
        features = defaults.CATEGORY_WEIGHT * ranges
        for column, (knots, levels) in enumerate(self.quantiles):
            features[:, column] = (ranges[:, column] + np.interp(ranges[:, column], knots, levels)) / 2
        return features


def _quantiles(column: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Some of a column's values, and the share of rows below each, counting ties as half."""
    ordered = np.sort(column)
    knots = np.unique(ordered[:: len(ordered) // limits.MAX_QUANTILES + 1])
    return knots, (ordered.searchsorted(knots) + ordered.searchsorted(knots, "right")) / (2 * len(ordered))
