import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score, r2_score

from fewlabel.core.protocol.metrics import accuracy, average_precision, rrmse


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
