import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit

from fewlabel import DawidSkene, InputError, LabelModel, MajorityVote
from fewlabel.core.types.votes import check_votes
from fewlabel.methods.weak import calibration


def crowd(spread, seed=0, n=2000):
    """Ten workers. With a `spread`, some items are hard for all of them."""
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=(n, 1))
    ease = rng.normal(1, spread, (n, 1))
    return np.where(rng.random((n, 10)) < expit(ease), y, 1 - y), y[:, 0]


def overconfidence(model, y, rows=slice(None)):
    return model.label_distributions_[rows].max(axis=1).mean() - np.mean((model.transduction_ == y)[rows])


@pytest.mark.parametrize("seed", range(3))
def test_hard_items_cost_certainty_and_independent_errors_do_not(seed):
    votes, y = crowd(0.8, seed)
    assert overconfidence(DawidSkene().fit(votes), y) > 0.06
    assert abs(overconfidence(LabelModel().fit(votes), y)) < 0.04
    votes, y = crowd(0, seed)
    assert abs(overconfidence(LabelModel().fit(votes), y)) < 0.015


def rules_with_one_cue(seed=0):
    """Each rule fires where a noisy copy of one score is high or low. That score is right four times in five."""
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=3000)
    cues = (1.7 * y - 0.85 + rng.normal(size=3000))[:, None] + rng.normal(size=(3000, 12))
    topic = rng.integers(2, size=(3000, 1)) == np.arange(12) // 6
    return np.where(topic & (cues * (2 * (np.arange(12) % 2) - 1) > 0.5), np.arange(12) % 2, -1), y


def test_rules_that_share_a_cue_stay_with_the_vote_and_gold_labels_set_their_certainty():
    votes, y = rules_with_one_cue()
    model = LabelModel().fit(votes)
    counts = check_votes(votes).counts
    decided = counts[:, 0] != counts[:, 1]
    others = counts.any(axis=1) & (np.arange(3000) >= 300)
    assert model.cautious_
    assert np.mean((model.transduction_ == counts.argmax(axis=1))[decided]) > 0.99
    assert abs(overconfidence(LabelModel().fit(votes, np.where(np.arange(3000) < 300, y, np.nan)), y, others)) < 0.04


@pytest.mark.filterwarnings("ignore:accuracies cannot be told")
@pytest.mark.parametrize("model", [LabelModel, DawidSkene, MajorityVote])
def test_gold_labels_are_never_overruled_even_by_every_source(model):
    votes = pd.DataFrame(
        {"item": [*"aabbcc", "d"], "worker": [*"xyxyxy", None], "label": ["cat"] * 4 + ["dog"] * 2 + [None]}
    )
    fitted = model().fit(votes, {"d": "dog", "a": "fox"})
    assert fitted.transduction_[[0, 2, 3]].tolist() == ["fox", "dog", "dog"]
    assert fitted.label_distributions_[[0, 3]].max(axis=1).tolist() == [1, 1]
    with pytest.raises(InputError, match="unknown class 'fox'"):
        model(["cat", "dog"]).fit(votes, {"a": "fox"})


def test_gold_labels_find_the_one_good_source_among_a_misled_majority():
    votes, y = crowd(0)
    votes = np.column_stack([1 - votes[:, :4], y])
    assert np.mean(LabelModel().fit(votes, np.where(np.arange(2000) < 300, y, np.nan)).transduction_ == y) > 0.95


def test_the_gradient_for_gold_labels_is_that_of_the_loss(monkeypatch):
    def check(loss, start, **_):
        z = np.random.default_rng(0).normal(size=len(start))
        np.testing.assert_allclose(loss(z)[1], approx_fprime(z, lambda z: loss(z)[0]), atol=1e-4)
        raise StopIteration

    monkeypatch.setattr(calibration, "minimize", check)
    votes, y = crowd(1, n=30)
    with pytest.raises(StopIteration):
        calibration.with_gold(calibration.Calibration(0.2, 0.7), check_votes(votes).counts, check_votes(votes), y)
