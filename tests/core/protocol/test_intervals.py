import numpy as np
import pytest
from scipy import stats

from fewlabel.core.protocol import significance
from fewlabel.core.protocol.significance import gain_interval, mean_interval, rank_correlation


def test_the_interval_of_a_mean_is_that_of_the_t_test():
    values = np.random.default_rng(0).normal(size=9)
    assert mean_interval(values)[1:] == pytest.approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))
    assert mean_interval(np.full(9, 1e-17)).sign == 0


def test_correlations_match_scipy_and_the_formula_of_the_partial_one():
    x, y, z = np.random.default_rng(0).normal(size=(3, 25)).cumsum(axis=0).round(1)
    r = stats.spearmanr(np.column_stack([x, y, z])).statistic
    assert rank_correlation(x, y).value == pytest.approx(r[0, 1])
    partial = (r[0, 1] - r[0, 2] * r[1, 2]) / np.sqrt((1 - r[0, 2] ** 2) * (1 - r[1, 2] ** 2))
    assert rank_correlation(x, y, given=z).value == pytest.approx(partial)


def test_no_relation_is_covered_about_as_often_as_stated(monkeypatch):
    monkeypatch.setattr(significance, "N_RESAMPLES", 400)
    samples = np.random.default_rng(0).normal(size=(200, 2, 12))
    assert 0.9 < np.mean([rank_correlation(x, y).sign == 0 for x, y in samples]) < 0.995


def test_too_few_datasets_or_a_constant_give_no_verdict():
    assert mean_interval([1, 1.1, 1.2]).sign == rank_correlation(range(5), range(5)).sign == 0
    assert np.isnan(rank_correlation(range(9), np.zeros(9)).value)
    assert np.isnan(rank_correlation(range(9), range(9), given=range(9)).value)


def test_a_gain_over_even_losses_has_the_corrected_paired_t_interval():
    before, after = np.random.default_rng(0).random((2, 40))
    plain = stats.ttest_rel(before, after).confidence_interval(0.9)
    gain = gain_interval(before, after, np.ones(40), n_folds=5, level=0.9)
    assert gain.value == pytest.approx(np.mean(before - after))
    assert gain.high - gain.low == pytest.approx((plain.high - plain.low) * np.sqrt(1 + 40 / 32), rel=0.005)


def test_copies_within_a_group_do_not_narrow_a_gain():
    losses = np.random.default_rng(0).random((3, 20))
    copied = gain_interval(*losses.repeat(5, axis=1), groups=np.arange(20).repeat(5) * 7, n_folds=5, level=0.9)
    assert copied == pytest.approx(gain_interval(*losses, n_folds=5, level=0.9))


def test_a_gain_holds_the_true_ratio_of_skewed_losses():
    samples = np.random.default_rng(0).exponential([[1.0], [0.6], [2.0]], size=(300, 3, 30))
    gains = [gain_interval(*losses, n_folds=5, level=0.9) for losses in samples]
    assert np.mean([gain.low <= 0.2 <= gain.high for gain in gains]) > 0.95
    assert np.median([gain.high - gain.low for gain in gains]) < 0.7
