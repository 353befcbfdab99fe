"""Shrinkage against brute-force versions of its formulas."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from fewlabel.core.learning.targets import check_classes, check_numbers
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.methods.trees.forest import PCTForestClassifier, PCTForestRegressor
from fewlabel.methods.trees.nodes import LEAF, as_rows
from fewlabel.methods.trees.shrinkage import MIN_FACTOR, STRENGTHS, losses_by_strength, shrink
from fewlabel.methods.trees.training import TrainingSet
from fewlabel.methods.trees.tree import PCTClassifier, PCTRegressor
from fewlabel.methods.trees.tuning import held_out_rows

PLAIN = {"shrinkage": False}


def data(seed=0, noise=1.0, n_labeled=60, n_targets=3):
    """200 rows, of which the first have labels, and the targets of all."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(200, 5))
    truth = X[:, np.arange(n_targets) % 5] + noise * random.normal(size=(200, n_targets))
    return X, np.where(np.arange(200)[:, None] < n_labeled, truth, np.nan), truth


def as_labels(y):
    return np.where(np.isnan(y), np.nan, y > 1)


def with_gaps(values, seed):
    return np.where(np.random.default_rng(seed).random(values.shape) < 0.1, np.nan, values)


def walk(tree, x, strength, index=0, value=None):
    """One row's prediction by the recursive formula. A missing value takes both branches."""
    value = tree.prototype(0) if value is None else value
    node = tree.nodes[index]
    if node["column"] == LEAF:
        return value
    tested = x[node["column"]]
    yes_share = node["share"] if np.isnan(tested) else float(tested > node["threshold"])

    prediction = 0
    for child, share in (node["yes"], yes_share), (node["yes"] + 1, 1 - yes_share):
        if share:
            step = (tree.prototype(child) - tree.prototype(index)) / (1 + strength / node["labeled"])
            prediction += share * walk(tree, x, strength, child, value + step)
    return prediction


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("is_label_set", [False, True])
def test_predictions_and_losses_follow_the_recursive_formula(is_label_set, seed):
    X, y, truth = data(seed)
    X = with_gaps(X, seed)
    y = with_gaps(as_labels(y) if is_label_set else y * [1, 100, 0.01] + 1000, seed + 1)
    truth = with_gaps(as_labels(truth) if is_label_set else truth * [1, 100, 0.01] + 1000, seed + 2)[-20:]
    targets = check_classes(y) if is_label_set else check_numbers(y)
    training = TrainingSet(X, np.zeros(5, int), targets, np.random.default_rng(seed).uniform(0.5, 2, 200))
    tree = training.grow(0.5)
    units = 1 if is_label_set else np.nanstd(y, axis=0)

    losses = losses_by_strength(tree, as_rows(X[-20:]), truth, training.target_units)
    for strength, its_losses in zip(STRENGTHS, losses, strict=True):
        expected = np.array([walk(tree, x, strength) for x in X[-20:]])
        np.testing.assert_allclose(shrink(tree, strength).predict(X[-20:]), expected, atol=1e-12)
        np.testing.assert_allclose(its_losses, np.nansum(((expected - truth) / units) ** 2, axis=1), atol=1e-7)


@pytest.mark.parametrize("noise", [0.1, 1, 5])
def test_the_strength_is_the_best_of_refits_on_the_folds(noise):
    X, y, _ = data(noise=noise)
    X, y = X[:60], y[:60]
    losses = np.zeros(len(STRENGTHS))
    for rows in held_out_rows(TrainingSet(X, np.zeros(5, int), check_numbers(y), np.ones(60)), 0, n_repeats=2):
        tree = PCTRegressor(1, prune=False).fit(np.delete(X, rows, 0), np.delete(y, rows, 0)).tree_
        for index, strength in enumerate(STRENGTHS):
            errors = [walk(tree, x, strength) for x in X[rows]] - y[rows]
            losses[index] += np.square(errors / y.std(axis=0)).sum()

    model = PCTRegressor(1).fit(X, y)
    full_tree = PCTRegressor(1, prune=False).fit(X, y).tree_
    assert model.shrinkage_ == STRENGTHS[losses.argmin()]
    np.testing.assert_allclose(model.predict(X), [walk(full_tree, x, model.shrinkage_) for x in X])


def test_a_tests_gain_is_the_training_error_that_it_removes():
    X, _, y = data(n_targets=1)
    model = PCTRegressor(1).fit(X, y[:, 0])
    assert model.shrinkage_ > 0
    assert model.tree_.nodes["gain"].sum() / 200 == pytest.approx(model.score(X, y[:, 0]), rel=1e-4)


@pytest.mark.parametrize(("noise", "n_targets"), [(0.1, 1), (2, 3), (50, 20)])
def test_a_forests_factor_follows_its_formula(noise, n_targets):
    X, y, _ = data(noise=noise, n_targets=n_targets)
    y[:60:7, 1:] = np.nan
    weights = np.random.default_rng(0).uniform(0.5, 2, 200)
    plain, shrunk = (
        PCTForestRegressor(0.5, n_estimators=30, oob_score=True, conventions=conventions).fit(X, y, weights)
        for conventions in (PLAIN, "default")
    )

    def mean_of(rows):
        return np.ma.average(np.ma.masked_invalid(y[rows]), axis=0, weights=weights[rows]).data

    others = np.array([mean_of(np.delete(np.arange(60), row)) for row in range(60)])
    d = np.where(np.isnan(y[:60]), 0, plain.oob_prediction_[:60] - others) / np.nanstd(y, axis=0)
    e = np.nan_to_num(y[:60] - others) / np.nanstd(y, axis=0)
    de = weights[:60] * (d * e).sum(axis=1)
    dd = weights[:60] * (d * d).sum(axis=1)
    slope = de.sum() / dd.sum()
    factor = np.clip(slope + np.sqrt(((de - slope * dd) ** 2).sum()) / dd.sum(), MIN_FACTOR, 1)

    mean = mean_of(np.arange(60))
    assert (factor == 1) == (noise < 1)
    assert shrunk.shrinkage_factor_ == pytest.approx(factor)
    np.testing.assert_allclose(shrunk.predict(X), mean + factor * (plain.predict(X) - mean))
    np.testing.assert_allclose(shrunk.predict_trees(X).mean(axis=0), shrunk.predict(X).reshape(200, -1))
    np.testing.assert_allclose(shrunk.oob_prediction_[:60], others + factor * (plain.oob_prediction_[:60] - others))


@pytest.mark.parametrize("model", [PCTRegressor, PCTForestRegressor])
def test_on_noise_the_default_is_as_good_as_the_mean(model):
    for seed in range(3):
        X, y, truth = data(seed, noise=100, n_targets=20)
        predictions = model(supervision_grid=[0.5, 1]).fit(X, y).predict(X[60:])
        assert np.square(predictions - truth[60:]).mean() < 1.02 * np.square(y[:60].mean(axis=0) - truth[60:]).mean()


def test_shrinking_beats_pruning_on_a_smooth_target():
    gains = []
    for seed in range(5):
        X, y, truth = data(seed)
        shrunk, pruned = (PCTRegressor(1, conventions=name).fit(X, y) for name in ("default", PLAIN))
        gains.append(shrunk.score(X[60:], truth[60:]) - pruned.score(X[60:], truth[60:]))
    assert np.mean(gains) > 0.03


@pytest.mark.parametrize("model", [PCTClassifier, PCTForestClassifier])
def test_no_class_rises_above_its_parent(model):
    X, y, _ = data(noise=3, n_targets=2)
    y = as_labels(y)
    y[:, 0] = y.max(axis=1)
    fitted = model(0.5, hierarchy=Hierarchy({"top": [], "child": ["top"]})).fit(sparse.csr_array(X), y)
    top, child = fitted.predict_proba(sparse.csr_array(X)).T
    assert fitted.conventions_.shrinkage
    assert (child <= top + 1e-12).all() and child.min() > 0 and top.max() < 1


@pytest.mark.parametrize(
    "params", [{"conventions": PLAIN}, {"conventions": "clus"}, {"conventions": {"pruning": "m5"}}]
)
def test_these_conventions_prune(params):
    model = PCTRegressor(**params).fit(*data()[:2])
    assert (model.shrinkage_, model.conventions_.child_weights) == (0, "all_rows")
    assert model.tree_.n_leaves < PCTRegressor(model.supervision_).fit(*data()[:2]).tree_.n_leaves / 2


def test_classes_do_not_shrink():
    X, y, _ = data(noise=50)
    classes = as_labels(y[:, 0])
    assert PCTClassifier().fit(X, classes).shrinkage_ == 0
    assert PCTForestClassifier(1).fit(X, classes).shrinkage_factor_ == 1


def test_rules_stop_at_four_levels_and_state_the_predicted_values():
    X, _, y = data(n_targets=1)
    model = PCTRegressor(1).fit(X, y[:, 0])
    predictions = model.predict(X)
    assert model.shrinkage_ > 0
    assert model.rules() == model.rules(4) != model.rules(None)
    assert set(re.findall(r"y = (\S+)", model.rules(None))) == {f"{value:.4g}" for value in predictions}

    root = model.tree_.nodes[0]
    on_the_left = predictions[X[:, root["column"]] <= root["threshold"]]
    assert f"y = {on_the_left.min():.4g} to {on_the_left.max():.4g}  (" in model.rules(1).splitlines()[0]


def test_rules_name_the_likeliest_label_where_none_is_predicted():
    y = pd.DataFrame({"red": [1, 0, 0, 0, 0], "round": [1, 1, 0, 0, 0]})
    assert PCTClassifier().fit(np.zeros((5, 1)), y).rules().startswith("all rows → no label; likeliest round (40%)")
