import numpy as np
import pytest
from sklearn.datasets import make_friedman1
from sklearn.ensemble import RandomForestRegressor

from fewlabel.core.learning.targets import check_classes
from fewlabel.methods.trees.bagging import bootstrap
from fewlabel.methods.trees.forest import PCTForestClassifier, PCTForestRegressor
from fewlabel.methods.trees.nodes import LEAF
from fewlabel.methods.trees.training import TrainingSet

PLAIN = {"shrinkage": False}


def data(n_labeled=80):
    X, y = make_friedman1(400, 8, random_state=0)
    return X, np.where(np.random.default_rng(0).permutation(400) < n_labeled, y, np.nan), y


def test_threads_change_nothing_and_the_seed_does():
    X, y, _ = data()
    one, two, reseeded = (
        PCTForestRegressor(n_estimators=12, supervision_grid=[0.3, 0.7], n_jobs=n_jobs, random_state=seed).fit(X, y)
        for n_jobs, seed in [(1, 0), (2, 0), (1, 1)]
    )
    np.testing.assert_array_equal(one.predict(X), two.predict(X))
    assert not np.allclose(one.predict(X), reseeded.predict(X))


@pytest.mark.parametrize("n_draws", [40, 20])
def test_labelled_and_unlabelled_rows_are_drawn_separately_and_evenly(n_draws):
    counts = bootstrap(range(2000), 10, 40, n_draws)
    assert (counts[:, :10].sum(axis=1) == 10).all() and (counts[:, 10:].sum(axis=1) == 40).all()
    np.testing.assert_allclose(counts.mean(axis=0), 1, atol=0.12)
    assert np.mean(counts[:, 10:] == 0) == pytest.approx((39 / 40) ** n_draws, abs=0.02)
    assert np.mean(counts[:, :10] == 0) == pytest.approx(0.9**10, abs=0.02)


@pytest.mark.parametrize("most", [30, None])
def test_a_sample_of_the_unlabelled_rows_stands_for_them_all(most):
    X, y, _ = data()
    for tree in PCTForestRegressor(0.5, n_estimators=3, max_unlabeled=most).fit(X, y).trees_:
        unlabeled = tree.nodes["weight"] - tree.nodes["labeled"]
        assert (tree.nodes["labeled"][0], unlabeled[0]) == pytest.approx((80, 320))
        draws = unlabeled * (most or 320) / 320
        np.testing.assert_allclose(draws, draws.round(), atol=1e-6)


def test_features_are_drawn_evenly_and_a_constant_one_does_not_end_growth():
    X, y, _ = data()
    X[:, 7] = 0
    model = PCTForestRegressor(0.5, n_estimators=800, max_features=1, max_depth=1).fit(X, y)
    roots = np.array([tree.nodes["column"][0] for tree in model.trees_])
    assert LEAF not in roots
    np.testing.assert_allclose(np.bincount(roots)[1:], 100, atol=35)


def test_without_further_draws_a_constant_feature_makes_a_leaf():
    X, y, _ = data()
    X[:, 7] = 0
    more, once = (
        PCTForestRegressor(0.5, max_features=1, max_depth=1, conventions={"draw_more_features": flag}).fit(X, y)
        for flag in (True, False)
    )
    for with_more, with_one in zip(more.trees_, once.trees_, strict=True):
        assert with_one.nodes["column"][0] in (LEAF, with_more.nodes["column"][0])
    assert sum(tree.n_leaves == 1 for tree in once.trees_) == pytest.approx(100 / 8, abs=8)


@pytest.mark.parametrize(("n_features", "by_default", "as_clus"), [(7, 3, 3), (8, 3, 4), (100, 10, 7)])
def test_the_number_of_features_follows_the_conventions(n_features, by_default, as_clus):
    X = np.random.default_rng(0).normal(size=(40, n_features))
    for conventions, count in ("default", by_default), ("clus", as_clus):
        auto, given = (
            PCTForestRegressor(1, n_estimators=5, max_features=wanted, conventions=conventions).fit(X, X[:, 0])
            for wanted in ("auto", count)
        )
        np.testing.assert_array_equal(auto.predict(X), given.predict(X))


def test_by_default_it_nears_the_supervised_forest_as_w_nears_1():
    X, y, _ = data()

    def same_roots(conventions):
        forests = (PCTForestRegressor(w, max_depth=1, conventions=conventions).fit(X, y) for w in (1 - 1e-6, 1))
        return np.mean(np.equal(*([tree.nodes["column"][0] for tree in forest.trees_] for forest in forests)))

    assert same_roots("default") > 0.98 > same_roots({"child_weights": "all_rows"})


def test_it_averages_its_trees_and_rows_in_one_leaf_share_a_prediction():
    X, y, _ = data()
    model = PCTForestRegressor(0.5, n_estimators=7, conventions=PLAIN).fit(X, np.column_stack([y, -y]))
    by_tree = model.predict_trees(X)
    leaves = model.apply(X)
    assert (by_tree.shape, leaves.shape) == ((7, 400, 2), (400, 7))
    np.testing.assert_allclose(by_tree.mean(axis=0), model.predict(X))
    np.testing.assert_array_equal(by_tree[3], [model.trees_[3].prototype(leaf) for leaf in leaves[:, 3]])


@pytest.mark.parametrize("model", [PCTForestRegressor, PCTForestClassifier])
def test_out_of_bag_results_come_from_the_trees_that_missed_the_row(model):
    X, y, _ = data()
    labeled = ~np.isnan(y)
    y = y // 8
    fitted = model(0.5, n_estimators=40, oob_score=True).fit(X, y)
    mask = fitted.oob_mask_[:, labeled, None]
    expected = (fitted.predict_trees(X[labeled]) * mask).sum(axis=0) / mask.sum(axis=0)
    np.testing.assert_allclose(fitted.oob_prediction_[labeled], expected)
    assert np.isnan(fitted.oob_prediction_[~labeled]).all() and not fitted.oob_mask_[:, ~labeled].any()
    fitted._raw_predictions = lambda _: expected
    assert fitted.oob_score_ == pytest.approx(fitted.score(X[labeled], y[labeled]))


def test_a_label_out_of_bag_does_not_reach_its_own_prediction():
    X, y, _ = data()
    row = np.flatnonzero(~np.isnan(y))[5]
    forest = PCTForestRegressor(1, n_estimators=20, oob_score=True, conventions=PLAIN)
    before = forest.fit(X, y).oob_prediction_[row]
    y[row] += 50
    assert forest.fit(X, y).oob_prediction_[row] == pytest.approx(before)


def test_stopping_where_the_labels_agree_changes_no_prediction():
    X, y, _ = data()
    training = TrainingSet(X, np.zeros(8, int), check_classes(y // 10), np.ones(400))
    short, full = (training.grow(0.5, max_features=3, split_pure=flag) for flag in (False, True))
    assert short.n_leaves < full.n_leaves
    np.testing.assert_allclose(short.predict(X), full.predict(X))


def test_supervised_it_scores_and_ranks_as_scikit_learns_forest_does():
    X, _, y = data()
    ours = PCTForestRegressor(1, min_samples_leaf=1, max_features=3).fit(X[:250], y[:250])
    theirs = RandomForestRegressor(max_features=3, random_state=0).fit(X[:250], y[:250])
    assert ours.score(X[250:], y[250:]) == pytest.approx(theirs.score(X[250:], y[250:]), abs=0.03)
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=0.04)
