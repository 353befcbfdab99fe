from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from fewlabel.core.protocol.significance import cliques, datasets_needed, friedman, holm, wilcoxon


@pytest.mark.parametrize("seed", range(10))
def test_wilcoxon_equals_scipys_exact_test_without_ties(seed):
    gains = np.random.default_rng(seed).normal(0.4, size=6 + 2 * seed)
    assert wilcoxon(gains).p == pytest.approx(stats.wilcoxon(gains, method="exact").pvalue)


@pytest.mark.parametrize("seed", range(10))
def test_wilcoxon_equals_trying_all_signs_with_ties(seed):
    gains = np.random.default_rng(seed).integers(-2, 4, size=9)
    ranks = stats.rankdata(np.abs(gains[gains != 0]))
    observed = abs(ranks @ np.sign(gains[gains != 0]))
    as_extreme = [abs(ranks @ signs) >= observed for signs in product([-1, 1], repeat=len(ranks))]
    assert wilcoxon(gains).p == pytest.approx(np.mean(as_extreme))


def test_direction_counts_and_effect():
    test = wilcoxon([0.3, 0.2, -0.1, 0, 1e-15, 0.4])
    assert (test.wins, test.ties, test.losses) == (3, 2, 1)
    assert test.effect == pytest.approx((9 - 1) / 10)


def test_all_tied_gives_one_and_too_few_gives_none():
    assert wilcoxon(np.zeros(8)).p == 1
    assert friedman(pd.DataFrame(np.ones((8, 3)))) == 1
    assert np.isnan(wilcoxon(np.ones(5)).p)


def test_holm_by_hand():
    np.testing.assert_allclose(holm([0.04, np.nan, 0.01, 0.03, 0.6]), [0.09, np.nan, 0.04, 0.09, 0.6])


def test_friedman_equals_scipy():
    scores = np.random.default_rng(0).normal(size=(9, 4)).round(1)
    assert friedman(pd.DataFrame(scores)) == pytest.approx(stats.friedmanchisquare(*scores.T).pvalue)


def test_cliques_join_only_what_does_not_differ():
    noise = np.random.default_rng(0).normal(size=(14, 5))
    scores = pd.DataFrame(noise + np.array([20, 20, 10, 0, 0]), columns=list("abcde"))
    assert [set(clique) for clique in cliques(scores)] == [{"a", "b"}, {"d", "e"}]


@pytest.mark.parametrize("n_tests", [1, 2, 5, 21, 120])
def test_the_datasets_needed_are_the_fewest_on_which_a_clean_sweep_is_significant(n_tests):
    needed = datasets_needed(n_tests)
    fewer, enough = (holm([wilcoxon(np.arange(1, n + 1)).p] * n_tests)[0] for n in (needed - 1, needed))
    assert enough < 0.05 and not fewer < 0.05
