import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.metrics import cohen_kappa_score

from fewlabel import LabelModel, MajorityVote
from fewlabel.core.types.votes import check_votes
from fewlabel.data.simulators.votes import Options, load
from fewlabel.methods.weak.base import measured_accuracies
from fewlabel.methods.weak.blocks import excess_agreement, merge
from fewlabel.study.experiments.weak_labels import label_accuracy


def group(count, accuracy, coverage=1, label=None, dependence=0):
    return {"count": count, "accuracy": accuracy, "coverage": coverage, "label": label, "dependence": dependence}


def simulate(*groups, balance=(1, 1), rows=3000, seed=1):
    return load(Options(groups=list(groups), balance=balance, rows=rows, seed=seed))


def score(model, data):
    return label_accuracy(model.fit(data.votes).predict_proba(data.votes), data.votes, data.y)


SOURCES = {
    "workers": [group(8, (0.55, 0.9), 0.7)],
    "rules": [group(6, (0.7, 0.95), 0.25, label=0), group(6, (0.55, 0.9), 0.2, label=1)],
    "workers and rules": [group(8, (0.6, 0.85), 0.6), group(1, 0.9, 0.2, label=1)],
    "rules and a two-sided source": [group(3, 0.85, 0.3, 0), group(3, 0.8, 0.3, 1), group(1, 0.75)],
    "a block that outnumbers the rest": [group(3, 0.8), group(5, 0.6, dependence=0.85)],
    "two blocks": [group(3, 0.8), group(5, 0.6, dependence=0.85), group(4, 0.65, dependence=0.8)],
    "a block looser than the best workers": [group(7, (0.6, 0.92)), group(3, 0.6, dependence=0.7)],
    "a block of rules": [group(3, 0.85, 0.3, 0), group(3, 0.85, 0.3, 1), group(5, 0.5, 0.3, 1, dependence=0.9)],
}


@pytest.mark.parametrize("name", SOURCES)
def test_it_recovers_accuracies_blocks_and_the_class_balance(name):
    data = simulate(*SOURCES[name], balance=(3, 2))
    model = LabelModel()
    assert score(model, data) > score(MajorityVote(), data)
    measured = measured_accuracies(data.votes, data.y)
    np.testing.assert_allclose(model._fit(data.votes, None), measured, atol=0.05)
    if name in ("workers", "workers and rules", "two blocks", "a block looser than the best workers"):
        np.testing.assert_allclose(model.accuracies_, measured, atol=0.05)
    else:
        assert model.accuracies_.isna().all()
    np.testing.assert_allclose(model.class_balance_, [0.6, 0.4], atol=0.04)
    assert model.blocks_ == data.blocks
    assert model.summary(data.votes)["block"].count() == sum(map(len, data.blocks))


def test_probabilities_match_bayes_rule_with_the_true_accuracies_and_one_even_vote():
    data = simulate(group(5, (0.6, 0.9)), rows=10_000)
    weights = np.outer(logit(np.linspace(0.6, 0.9, 5)), [-1, 1]).ravel()
    expected = (5 * expit(data.votes.matrix @ weights) + 0.5) / 6
    error = LabelModel().fit(data.votes).predict_proba(data.votes)[:, 1] - expected
    assert np.abs(error).mean() < 0.01


@pytest.mark.parametrize(
    ("good", "weak"),
    [([group(3, 0.85)], (0.6,)), ([group(2, 0.9, 0.4, 0), group(1, 0.9, 0.4, 1)], (0.55, 0.5, 1))],
    ids=["two-sided", "one-sided"],
)
def test_five_copies_count_once_and_do_not_outvote_three_good_sources(good, weak):
    data = simulate(*good, group(5, *weak, dependence=1))
    once = simulate(*good, group(1, *weak, dependence=1))
    model = LabelModel()
    assert score(model, data) > score(MajorityVote(), data) + 0.15
    assert model.blocks_ == [[3, 4, 5, 6, 7]]
    expected = LabelModel().fit(once.votes).predict_proba(once.votes)
    np.testing.assert_allclose(model.predict_proba(data.votes), expected, atol=1e-9)


def test_without_dependencies_the_copies_win():
    data = simulate(group(3, 0.85), group(5, 0.6, dependence=1))
    assert score(LabelModel(dependencies=False), data) < 0.65


@pytest.mark.parametrize(
    "groups", [[group(3, 0.9)], [group(3, 0.9, 0.04, 1)], [group(2, 0.8, 0.04, 1), group(1, 0.99, 0.6, 0)]]
)
def test_rare_positives_are_found_as_well_as_by_majority_vote(groups):
    data = simulate(*groups, balance=(19, 1))
    model = LabelModel()
    assert score(model, data) >= score(MajorityVote(), data)
    assert model.predict([[-1, -1, -1], [1, 1, -1]]).tolist() == [0, 1]


@pytest.mark.parametrize("coverage", [0.1, 0.45])
@pytest.mark.parametrize("rules_for_one", [6, 12, 15])
def test_six_rules_that_agree_win_while_nine_abstain(coverage, rules_for_one):
    others = [group(15 - rules_for_one, 0.9, coverage, 0)] if rules_for_one < 15 else []
    data = simulate(group(rules_for_one, 0.9, coverage, 1), *others, rows=1000)
    assert LabelModel().fit(data.votes).predict([[1] * 6 + [-1] * 9]).tolist() == [1]


def test_rules_that_exclude_each_other_are_fitted_with_caution_and_keep_their_classes():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=3000)
    topic = rng.integers(4, size=3000)
    said = np.where(rng.random((8, 3000)) < 0.85, y, 1 - y)
    votes = np.column_stack([np.where((topic == j // 2) & (said[j] == j % 2), j % 2, -1) for j in range(8)])
    model = LabelModel().fit(votes)
    assert model.cautious_
    assert model.predict(np.where(np.eye(8), np.arange(8) % 2, -1)).tolist() == [0, 1] * 4


def test_among_many_classes_dependent_rules_count_alike_except_one_that_fires_on_nearly_everything():
    rng = np.random.default_rng(0)
    y = rng.integers(4, size=3000)
    topic = rng.integers(3, size=3000)
    narrow = [
        np.where((topic == rule_topic) & (y == label), label, -1) for label in range(4) for rule_topic in range(2)
    ]
    model = LabelModel().fit(np.column_stack([*narrow, np.where(rng.random(3000) < 0.9, 0, -1)]))
    tie, against_broad = model.predict_proba([[-1, -1, 1, -1, 2, -1, -1, -1, -1], [-1, -1, 1, *[-1] * 5, 0]])
    assert model.cautious_
    assert tie[1] == pytest.approx(tie[2])
    assert against_broad[1] > against_broad[0] > against_broad[2]


@pytest.mark.parametrize(
    "votes", [[[0], [1], [1]], [[0, 1], [1, 0], [0, 1]], [[0, -1, -1], [-1, 1, -1], [-1, -1, 1]], [["a", "a", "a"]]]
)
def test_where_accuracies_cannot_be_told_it_says_so_and_votes(votes):
    with pytest.warns(UserWarning, match="accuracies cannot be told"):
        model = LabelModel().fit(votes)
    assert model.accuracies_.isna().all()
    np.testing.assert_array_equal(model.predict(votes), MajorityVote().fit(votes).predict(votes))
    assert model.predict_proba(votes).max() < 0.85 or len(model.classes_) == 1


def test_a_block_casts_its_majoritys_vote_and_splits_a_tie():
    votes = check_votes([[0, 0, 1, 1], [0, 1, -1, -1], [-1, -1, 1, 0]])
    merged = merge(votes, np.array([0, 0, 0, 1]))
    assert merged.matrix.toarray().tolist() == [[1, 0, 0, 1], [0.5, 0.5, 0, 0], [0, 1, 1, 0]]


@pytest.mark.parametrize("label", [None, 1])
def test_excess_agreement_is_cohens_kappa_less_a_margin_that_vanishes(label):
    votes = simulate(group(2, 0.7, 0.3 if label else 1, label, dependence=0.7), rows=100_000).votes
    fired = votes.matrix[:, [1, 3]].toarray()
    kappa = excess_agreement(votes, np.full(2, bool(label)), np.ones((100_000, 1)), np.arange(2))[0, 1]
    assert 0 < cohen_kappa_score(*fired.T) - kappa < 0.015
