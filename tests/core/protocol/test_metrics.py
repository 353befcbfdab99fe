from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import (
    average_precision_score,
    balanced_accuracy_score,
    r2_score,
    roc_auc_score,
    root_mean_squared_error,
)

from fewlabel.core.protocol.metrics import (
    accuracy,
    auroc,
    average_precision,
    balanced_accuracy,
    mean_absolute_error,
    r2,
    rmse,
    rrmse,
    true_positive_rates,
)


@pytest.mark.parametrize("seed", range(5))
def test_average_precision_equals_scikit_learns_on_the_known_pairs(seed):
    rng = np.random.default_rng(seed)
    truth = rng.choice([0, 0, 1, np.nan], size=(40, 5))
    scores = (rng.random((40, 5)) + 0.3 * (truth == 1)).round(1)
    known = ~np.isnan(truth)
    assert average_precision(truth, scores) == pytest.approx(average_precision_score(truth[known], scores[known]))


def test_rrmse_follows_from_r2_and_leaves_out_a_constant_target():
    truth, predicted = np.random.default_rng(0).normal(size=(2, 30, 3)) * [1, 1000, 0]
    expected = np.sqrt(1 - r2_score(truth[:, :2], predicted[:, :2], multioutput="raw_values")).mean()
    assert rrmse(truth, predicted) == pytest.approx(expected)


def test_accuracy_is_averaged_over_the_targets_known_values():
    truth = pd.DataFrame({"a": ["x", "y", None, "x"], "b": pd.array([1, None, None, None], "Int64")})
    assert accuracy(truth, [["x", 1], ["x", 2], ["x", 2], ["y", 2]]) == pytest.approx((1 / 3 + 1) / 2)


@pytest.mark.parametrize("seed", range(5))
def test_rankings_are_scored_by_the_mean_over_all_orders_of_ties(seed):
    rng = np.random.default_rng(seed)
    is_true = rng.permutation(6) < 3
    scores = rng.integers(3, size=6)
    orders = (sorted(order, key=lambda row: -scores[row]) for order in permutations(range(6)))
    expected = np.mean([is_true[order].cumsum() / 3 for order in orders], axis=0)
    np.testing.assert_allclose(true_positive_rates(is_true, scores, 100), expected, atol=1e-12)
    assert auroc(is_true, scores) == pytest.approx(roc_auc_score(is_true, scores))


def test_auroc_leaves_out_unknown_labels_and_needs_both_values():
    assert auroc([1, np.nan, 0], [2, 9, 1]) == 1
    assert np.isnan(auroc([1, np.nan, 1], [2, 9, 1]))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (balanced_accuracy, balanced_accuracy_score),
        (r2, r2_score),
        (rmse, root_mean_squared_error),
        (mean_absolute_error, lambda truth, predicted: np.abs(truth - predicted).mean()),
    ],
)
def test_metrics_are_the_mean_over_targets_of_those_on_the_known_cells(ours, theirs):
    rng = np.random.default_rng(0)
    truth = rng.choice([0, 0, 0, 1, 2, np.nan], size=(60, 2))
    predicted = rng.integers(3, size=(60, 2))
    known = ~np.isnan(truth)
    expected = np.mean([theirs(truth[known[:, t], t], predicted[known[:, t], t]) for t in range(2)])
    assert ours(truth, predicted) == pytest.approx(expected)
