"""Each piece of arithmetic against a plain version, or against what it promises over many draws."""

import numpy as np
import pytest
from scipy import sparse, stats
from scipy.optimize import minimize
from scipy.special import expit

from fewlabel.automatic import blend, defaults, wording
from fewlabel.automatic.diagnostics.classes import calibration_table
from fewlabel.automatic.diagnostics.estimate import estimate_score
from fewlabel.automatic.diagnostics.smoothness import measure_smoothness
from fewlabel.automatic.diagnostics.two_sample import two_sample_test
from fewlabel.automatic.diagnostics.verdict import judge
from fewlabel.automatic.intervals import ConformalIntervals
from fewlabel.automatic.out_of_fold import OutOfFold
from fewlabel.automatic.records import Verdict
from fewlabel.automatic.temperature import TemperatureScaling, calibrate_joint
from fewlabel.columns.features import Columns
from fewlabel.core.learning.targets import check_classes, check_numbers
from fewlabel.methods.active.diversity import representatives

NUMBERS = check_numbers([0.0]).outputs


def evidence_of(targets, predictions, supervised=None, groups=None):
    groups = np.arange(len(predictions)) if groups is None else groups
    supervised = predictions if supervised is None else supervised
    learnable = np.ones(predictions.shape, bool)
    return OutOfFold(targets, groups, groups % 5, predictions, supervised, predictions, learnable)


def temperature_of(evidence):
    return TemperatureScaling(evidence.predictions, evidence.truth, evidence.outputs, evidence.n_groups)


def both(p):
    return np.column_stack([1 - p, p])


def test_the_weights_are_those_of_a_general_solver():
    misses = np.random.default_rng(0).normal(size=(5, 40)) * [[0.1], [0.2], [0.3], [1], [1]] + np.arange(1, 6)[:, None]
    products = misses @ misses.T / 10 + 8 * np.eye(5)
    found = minimize(
        lambda w: w @ products @ w,
        np.full(5, 0.2),
        bounds=[(0, 1)] * 5,
        constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
    )
    np.testing.assert_allclose(blend.best_weights(products, np.ones(5, bool)), found.x, atol=1e-3)


def test_unlabelled_rows_get_weight_only_with_evidence():
    random = np.random.default_rng(0)

    def share(n, noise):
        truth = random.normal(size=(n, 1))
        scores = truth + random.normal(size=(n, 1)) * 0.5 + random.normal(size=(2, n, 1)) * [[[0.3]], [[noise]]]
        prior = blend.Prior(np.array([False, True]), np.ones(2), defaults.GAIN_Z_RANGE)
        return blend.fit_blend(scores, truth, np.arange(n), NUMBERS, prior).weights["gated"][1]

    assert share(500, 0) > 0.75
    assert np.median([share(15, 0.5) for _ in range(30)]) < 0.1


@pytest.mark.parametrize(
    ("low", "high", "answer"),
    [(0.01, 0.2, "help"), (-0.01, 0.2, "cannot tell"), (-0.1, 0.04, "do not help"), (0.01, 0.04, "do not help")],
)
def test_the_answer_follows_from_the_interval(low, high, answer):
    assert Verdict((low + high) / 2, low, high, worthwhile=0.05).answer == answer


def test_the_gain_is_in_r2_and_its_interval_is_wider_than_that_of_independent_rows():
    y, errors = np.random.default_rng(0).normal(size=(2, 100, 1))
    worse = np.random.default_rng(1).normal(size=(100, 1))
    verdict = judge(evidence_of(check_numbers(y), y + 0.7 * errors, y + 0.7 * worse))
    gains = 0.49 * (worse**2 - errors**2).ravel() / y.var()
    assert verdict.gain == pytest.approx(gains.mean())
    plain = stats.ttest_1samp(gains, 0).confidence_interval(0.95)
    assert (verdict.high - verdict.low) / (plain.high - plain.low) == pytest.approx(1.5, rel=0.05)
    thrice = np.arange(100).repeat(3)
    copied = evidence_of(check_numbers(y[thrice]), (y + 0.7 * errors)[thrice], (y + 0.7 * worse)[thrice], thrice)
    assert judge(copied).low == pytest.approx(verdict.low)


def test_overrating_a_rare_class_is_no_gain():
    random = np.random.default_rng(0)
    logits = random.normal(-2.5, 1, 2000)
    targets = check_classes(random.random(2000) < expit(logits))
    verdict = judge(evidence_of(targets, both(expit(logits + 2)), both(expit(logits))))
    assert verdict.balanced
    assert verdict.high < 0


def test_overconfidence_is_undone():
    random = np.random.default_rng(0)
    logits = random.normal(0, 1.5, 3000)
    evidence = evidence_of(check_classes(random.random(3000) < expit(logits)), both(expit(2 * logits)))
    calibrated = temperature_of(evidence).transform(evidence.predictions)
    np.testing.assert_allclose(calibrated[:, 1], expit(logits), atol=0.03)
    bins = calibration_table(evidence.targets, calibrated)
    assert bins["rows"].sum() == 3000
    assert np.abs(bins["stated"] - bins["observed"]).max() < 0.05


def test_the_chance_of_a_whole_label_set_allows_for_labels_that_go_together():
    random = np.random.default_rng(0)
    chances = random.uniform(0.3, 1, 2000)
    is_right = random.random(2000) < chances
    np.testing.assert_allclose(calibrate_joint(chances**4, chances**4, is_right), chances, atol=0.04)
    np.testing.assert_allclose(calibrate_joint(chances**0.1, chances**0.1, is_right), chances, atol=0.04)


def test_twenty_right_answers_are_not_certainty():
    evidence = evidence_of(check_classes(np.arange(20) % 2), both(np.arange(20.0) % 2))
    assert temperature_of(evidence).transform(both(np.ones(1))).max() < 0.98
    estimate = estimate_score(evidence)
    assert estimate.value == estimate.high == pytest.approx(1)
    assert 0.8 < estimate.low < 0.9


def test_intervals_cover_at_their_level_with_nineteen_labels():
    random, zeros = np.random.default_rng(0), np.zeros((19, 1))
    margins = [
        ConformalIntervals(evidence_of(check_numbers(random.uniform(-1, 1, 19)), zeros), zeros, 0.9).margins
        for _ in range(300)
    ]
    assert np.mean(margins) == pytest.approx(0.9, abs=0.012)


def test_the_estimates_interval_holds_the_true_accuracy():
    random, y, held = np.random.default_rng(0), np.arange(40) % 2, []
    for _ in range(40):
        said = np.where(random.random(40) < 0.85, y, 1 - y)
        estimate = estimate_score(evidence_of(check_classes(y), both(said.astype(float))))
        held.append(estimate.low <= 0.85 <= estimate.high and estimate.high - estimate.low < 0.4)
    assert np.mean(held) >= 0.85


def test_random_labels_seldom_differ_and_chosen_ones_do():
    random = np.random.default_rng(0)

    def compare(X):
        return two_sample_test(X[:25], X[25:], Columns(list("abc"), {}))

    assert sum(compare(random.exponential(size=(90, 3))).is_significant for _ in range(40)) <= 5
    X = random.normal(size=(200, 3))
    assert compare(X[np.argsort(X[:, 1])]).columns == ("b",)
    assert compare(X[np.argsort(np.abs(X[:, 1]))]).is_significant
    centres = representatives(X, 25, 0)
    assert compare(X[[*centres, *np.setdiff1d(range(200), centres)]]).sign == "too_even"


def test_smoothness_looks_along_the_graph():
    # A ring of 200 rows, of which every fifth is labelled. No two labelled rows are linked.
    place = np.argsort(np.arange(200) % 5, kind="stable")
    ring = sparse.csr_array(np.isin((place[:, None] - place) % 200, (1, 199)).astype(float))
    halves, stripes = (
        measure_smoothness(ring, check_classes(labels), np.arange(40), 0)
        for labels in (np.arange(40) // 20, np.arange(40) % 2)
    )
    assert halves.value == pytest.approx((38 / 40 - 19 / 39) / (20 / 39))
    assert halves.p_value < 0.01
    assert stripes.value < 0
    assert "no more than chance" in wording.smoothness_paragraph(stripes)
