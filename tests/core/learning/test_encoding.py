import numpy as np
import pandas as pd
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from fewlabel.core.learning.encoding import MAX_CATEGORIES, TableEncoder


def test_scaling_equals_scikit_learns():
    X = np.random.default_rng(0).normal(size=(20, 3)) * [1, 1000, 0] + 0.1
    np.testing.assert_allclose(TableEncoder().fit_transform(X), MinMaxScaler().fit_transform(X), atol=1e-12)
    np.testing.assert_allclose(TableEncoder("standard").fit_transform(X), StandardScaler().fit_transform(X), atol=1e-12)


def test_categories_dates_and_missing_values():
    frame = pd.DataFrame({
        "colour": ["red", "blue", None, "red"],
        "day": pd.to_datetime(["2020-01-01", None, "2020-01-03", "2020-01-02"]),
        "empty": np.nan,
    })  # fmt: skip
    expected = [[0, 0, 0, 1], [0.5, 0, 1, 0], [1, 0, 1 / 3, 2 / 3], [0.5, 0, 0, 1]]
    np.testing.assert_allclose(TableEncoder().fit_transform(frame) * np.sqrt([1, 1, 2, 2]), expected, atol=1e-9)


def test_a_column_of_ids_does_not_make_a_square_matrix():
    ids = pd.DataFrame({"id": [f"row {k}" for k in range(5000)]})
    assert TableEncoder().fit_transform(ids).shape == (5000, MAX_CATEGORIES)
