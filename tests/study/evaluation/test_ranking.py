from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from fewlabel.study.evaluation.ranking import Ranking


@pytest.mark.parametrize("seed", range(5))
def test_measures_are_the_mean_over_all_orders_of_ties(seed):
    rng = np.random.default_rng(seed)
    is_true, scores = rng.permutation(6) < 3, rng.integers(3, size=6)
    orders = (sorted(order, key=lambda row: -scores[row]) for order in permutations(range(6)))
    expected = np.mean([is_true[order].cumsum() / 3 for order in orders], axis=0)
    ranking = Ranking(is_true, scores)
    np.testing.assert_allclose(ranking.true_positive_rates(100), expected, atol=1e-12)
    assert ranking.auroc() == pytest.approx(roc_auc_score(is_true, scores))
