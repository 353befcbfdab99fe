import numpy as np
import pytest

from fewlabel.core.learning.targets import check_classes, check_numbers
from fewlabel.methods.trees.forest import PCTForestClassifier, PCTForestRegressor
from fewlabel.methods.trees.training import TrainingSet
from fewlabel.methods.trees.tree import PCTClassifier, PCTRegressor
from fewlabel.methods.trees.tuning import DEFAULT_GRID, choose_supervision, trees_along_grid, trial_rows

GRID = np.array(DEFAULT_GRID)


def test_noise_seldom_moves_w_from_one():
    losses = np.random.default_rng(0).random((200, 11, 50))
    assert np.mean(losses.mean(axis=2).argmin(axis=1) == 10) < 0.15
    assert np.mean([choose_supervision(GRID, trial, np.ones(50)) == 1 for trial in losses]) > 0.65


def test_a_broad_valley_beats_one_lucky_value_and_ties_go_to_one():
    curve = np.array([9, 2, 9, 9, 9, 4, 4, 4, 4, 9, 8.0])
    assert choose_supervision(GRID, np.tile(curve[:, None], 30), np.ones(30)) in (0.6, 0.7)
    assert choose_supervision(GRID, np.ones((11, 30)), np.ones(30)) == 1


def test_the_papers_rule_takes_the_lowest_weighted_loss_and_the_larger_w_of_a_tie():
    curve = np.tile(np.array([9, 2, 9, 9, 9, 4, 4, 4, 4, 9, 8.0])[:, None], 30)
    assert choose_supervision(GRID, curve, np.ones(30), "lowest_loss") == 0.1
    assert choose_supervision(GRID, np.maximum(curve, 4), np.ones(30), "lowest_loss") == 0.8
    assert choose_supervision(GRID, 0 * curve, np.ones(30), "lowest_loss") == 1
    assert choose_supervision(GRID[[0, 10]], np.array([[0, 2.0], [1, 0]]), np.array([3, 1]), "lowest_loss") == 0


@pytest.mark.parametrize("model", [PCTClassifier, PCTForestClassifier])
def test_auto_finds_the_gain_where_classes_are_clusters_among_noisy_features(model):
    gains = []
    for seed in range(5):
        random = np.random.default_rng(seed)
        y = np.arange(500) % 6
        X = np.hstack([random.normal(0, 3, (6, 10))[y], np.zeros((500, 20))]) + random.normal(size=(500, 30))
        known = np.where(np.arange(500) < 24, y, np.nan)
        tuned, twin = (model(w, supervision_grid=[0, 0.5, 1]).fit(X, known) for w in ("auto", 1))
        gains.append((tuned.supervision_ < 1, tuned.score(X, y) - twin.score(X, y)))
    chosen, gain = np.mean(gains, axis=0)
    assert chosen >= 0.8 and gain >= 0


@pytest.mark.parametrize("model", [PCTRegressor, PCTForestRegressor])
def test_auto_stays_supervised_where_the_clusters_mislead(model):
    for seed in range(3):
        random = np.random.default_rng(seed)
        X = np.hstack([random.normal(size=(500, 1)), random.normal(0, 5, (30, 8))[np.arange(500) % 30]])
        y = np.where(np.arange(500) < 60, X[:, 0], np.nan)
        assert model(supervision_grid=[0, 0.1, 1]).fit(X, y).supervision_ == 1


@pytest.mark.parametrize("grid", [GRID, GRID[:-1], GRID[-2:], GRID[-1:]])
def test_skipping_values_of_w_gives_the_trees_that_growing_each_would(grid):
    grown = []
    for seed in range(8):
        random = np.random.default_rng(seed)
        X = np.where(random.random((80, 30)) < 0.02, np.nan, random.normal(size=(80, 30)))
        y = np.where(np.arange(80) < 20, X[:, 0] + X[:, 1] > 0, np.nan)
        training = TrainingSet(X, np.zeros(30, int), check_classes(y), np.ones(80))

        def grow(w, training=training):
            grown.append(w)
            return training.grow(w, split_pure=False)

        for w, tree in zip(grid, trees_along_grid(grid, grow), strict=True):
            np.testing.assert_array_equal(tree.predict(X), training.grow(w, split_pure=False).predict(X))
    assert len(grown) <= 8 * min(len(grid), 8)


def test_a_held_out_label_does_not_reach_the_folds_tree():
    random = np.random.default_rng(0)
    X = random.normal(size=(100, 3))
    y = np.r_[random.normal(size=30), np.full(70, np.nan)]
    held_out = np.arange(10)
    changed = np.r_[y[:10] + 100, y[10:]]
    folds = [
        TrainingSet(X, np.zeros(3, int), check_numbers(labels), np.ones(100)).without(held_out)
        for labels in (y, changed)
    ]
    np.testing.assert_allclose(*(fold.grow(0.5).predict(X) for fold in folds))


@pytest.mark.parametrize(("n_labeled", "sizes"), [(50, (50, 550)), (4000, (2000, 6000))])
def test_trials_use_a_bounded_sample_with_the_same_share_of_labels(n_labeled, sizes):
    X = np.arange(20_000.0)[:, None]
    y = np.where(X[:, 0] % (20_000 // n_labeled) == 0, X[:, 0], np.nan)
    trial = trial_rows(TrainingSet(X, np.zeros(1, int), check_numbers(y), np.ones(20_000)), 0)
    assert (trial.n_labeled, len(trial.rows)) == sizes
    assert trial.n_labeled / trial.weights.sum() == pytest.approx(n_labeled / 20_000)
    np.testing.assert_array_equal(trial.X_labeled, trial.target_matrix)
