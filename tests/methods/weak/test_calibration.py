import numpy as np
import pandas as pd
import pytest
from scipy.integrate import quad
from scipy.optimize import approx_fprime
from scipy.special import expit

from fewlabel import DawidSkene, InputError, LabelModel, MajorityVote
from fewlabel.core.types.votes import check_votes
from fewlabel.methods.weak import gold
from fewlabel.methods.weak.shared_errors import SharedErrors


def crowd(spread, seed=0, n=2000):
    """Ten workers. With a `spread`, some items are hard for all of them."""
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=(n, 1))
    ease = rng.normal(1, spread, (n, 1))
    return np.where(rng.random((n, 10)) < expit(ease), y, 1 - y), y[:, 0]


def overconfidence(model, y, rows=slice(None)):
    return model.label_distributions_[rows].max(axis=1).mean() - np.mean((model.transduction_ == y)[rows])


@pytest.mark.parametrize("seed", range(3))
def test_hard_items_cost_certainty_and_ten_independent_votes_cost_little(seed):
    votes, y = crowd(0.8, seed)
    assert overconfidence(DawidSkene().fit(votes), y) > 0.06
    assert -0.07 < overconfidence(LabelModel().fit(votes), y) < 0
    votes, y = crowd(0, seed)
    assert -0.055 < overconfidence(LabelModel().fit(votes), y) < 0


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

    monkeypatch.setattr(gold, "minimize", check)
    votes, y = crowd(1, n=30)
    with pytest.raises(StopIteration):
        gold.fit_correction(check_votes(votes).counts, check_votes(votes), y)


@pytest.mark.parametrize("n_votes", [1, 2, 3, 10, 100])
def test_the_prior_counts_as_one_vote_for_the_class_balance(n_votes):
    balance = np.array([0.6, 0.3, 0.1])
    consensus = np.array([[0.7, 0.1, 0.2]])
    averaged = SharedErrors(balance).average(consensus, np.array([n_votes]))
    np.testing.assert_allclose(averaged, (n_votes * consensus + balance) / (n_votes + 1), atol=1e-4)


@pytest.mark.parametrize(("n_right", "n_wrong"), [(1, 0), (45, 5), (25, 25)])
def test_gold_labels_update_the_prior_by_bayes_rule(n_right, n_wrong):
    def weight(r):  # Beta(3, 1), times the likelihood.
        return r**2 * ((1 + r) / 2) ** n_right * ((1 - r) / 2) ** n_wrong

    soundness = quad(lambda r: r * weight(r), 0, 1, epsabs=0)[0] / quad(weight, 0, 1, epsabs=0)[0]
    truth = np.repeat([0, 1], [n_right, n_wrong])
    consensus = np.tile([1.0, 0.0], (len(truth), 1))
    n_votes = np.full(len(truth), 3)
    updated = SharedErrors(np.array([0.5, 0.5])).given_gold(consensus, n_votes, truth)
    assert updated.average(consensus, n_votes)[0, 0] == pytest.approx((1 + soundness) / 2, abs=0.003)


@pytest.mark.parametrize("seed", range(3))
def test_allowing_for_shared_errors_changes_no_label(seed):
    rng = np.random.default_rng(seed)
    consensus = rng.dirichlet(np.ones(4), 500)
    averaged = SharedErrors(rng.dirichlet(np.full(4, 0.3))).average(consensus, rng.integers(1, 6, 500))
    np.testing.assert_array_equal(averaged.argmax(axis=1), consensus.argmax(axis=1))
    np.testing.assert_allclose(averaged.sum(axis=1), 1)


def test_three_sources_that_follow_a_false_cue_get_no_accuracy_until_gold_labels_expose_them():
    rng = np.random.default_rng(0)
    y, cue = rng.integers(2, size=(2, 1000))
    votes = np.where(rng.random((1000, 3)) < 0.95, cue[:, None], 1 - cue[:, None])
    model = LabelModel().fit(votes)
    assert model.label_distributions_.max() < 0.89
    assert model.accuracies_.isna().all()
    np.testing.assert_allclose(model.agreements_, 0.905, atol=0.02)

    model.fit(votes, np.where(np.arange(1000) < 100, y, np.nan))
    assert abs(overconfidence(model, y, slice(100, None))) < 0.1
    np.testing.assert_allclose(model.accuracies_, np.mean(votes[:100] == y[:100, None], axis=0))


@pytest.mark.parametrize("model", [LabelModel, DawidSkene])
def test_an_accuracy_needs_enough_votes_on_items_with_many_votes(model):
    votes, y = crowd(0)
    votes[10:, 0] = -1
    votes[1000:, 2:] = -1
    votes[:900, 1] = -1
    fitted = model().fit(votes)
    assert fitted.accuracies_.notna().tolist() == [False, False] + [True] * 8
    assert fitted.agreements_.notna().tolist() == [True] * 10
    for n_gold, is_given in [(19, False), (20, True)]:
        known = np.where(np.arange(2000) >= 2000 - n_gold, y, np.nan)
        row = model().fit(votes, known).summary(votes, known).iloc[1]
        assert row[["accuracy", "measured_accuracy"]].notna().tolist() == [is_given] * 2


@pytest.mark.parametrize("model", [LabelModel, DawidSkene])
def test_dependent_rules_get_no_accuracy_from_votes(model):
    votes, _ = rules_with_one_cue()
    assert model().fit(np.hstack([votes, votes])).accuracies_.isna().all()


def test_agreement_is_the_share_of_equal_pairs_of_votes():
    votes = np.random.default_rng(0).integers(-1, 3, (40, 5))
    expected = []
    for source in range(5):
        others = np.delete(votes, source, axis=1)
        both_vote = (others >= 0) & (votes[:, [source]] >= 0)
        expected.append(np.mean((others == votes[:, [source]])[both_vote]))
    np.testing.assert_allclose(MajorityVote().fit(votes).agreements_, expected)
