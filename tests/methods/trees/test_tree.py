from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, sparse, stats
from sklearn.datasets import load_digits, make_classification

from fewlabel.core.errors import InputError
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.methods.trees.columns import MAX_CATEGORIES
from fewlabel.methods.trees.forest import PCTForestClassifier, PCTForestRegressor
from fewlabel.methods.trees.nodes import LEAF
from fewlabel.methods.trees.training import TrainingSet
from fewlabel.methods.trees.tree import PCTClassifier, PCTRegressor

MODELS = [PCTClassifier, PCTRegressor, PCTForestClassifier, PCTForestRegressor]
PRUNED = {"shrinkage": False}


def data(n_labeled=60, seed=0):
    X, y = make_classification(300, 6, n_informative=4, n_classes=3, random_state=seed)
    labeled = np.random.default_rng(seed).permutation(300) < n_labeled
    return X, np.where(labeled, y, np.nan), labeled


def scores(model, X):
    return getattr(model, "predict_proba", model.predict)(X)


@pytest.mark.parametrize("model", MODELS)
def test_full_supervision_equals_a_fit_on_the_labelled_rows_alone(model):
    X, y, labeled = data()
    X[::7, 2] = np.nan
    np.testing.assert_array_equal(scores(model(1).fit(X, y), X), scores(model(1).fit(X[labeled], y[labeled]), X))


@pytest.mark.parametrize("model", MODELS)
def test_a_chosen_w_gives_the_model_of_that_w(model):
    for seed in range(3):
        X, y, _ = data(seed=seed)
        tuned = model(supervision_grid=[1, 0.3]).fit(X, y)
        np.testing.assert_array_equal(scores(tuned, X), scores(model(tuned.supervision_).fit(X, y), X))


@pytest.mark.parametrize("model", MODELS)
def test_sparse_input_gives_the_dense_result(model):
    X, y, _ = data()
    X = np.where(np.abs(X) > 1, X, 0)
    X[:, :3] = np.abs(X[:, :3])
    X[::9, 1] = np.nan
    settings = {"supervision_grid": [0.2, 0.6], "feature_weighting": True}
    from_sparse = scores(model(**settings).fit(sparse.csr_array(X), y), sparse.csc_array(X))
    np.testing.assert_allclose(from_sparse, scores(model(**settings).fit(X, y), X))


@pytest.mark.parametrize("w", [0.4, 1])
def test_units_and_offsets_do_not_matter(w):
    X, y, _ = data()
    moved = X * [1e-200, 1e200, 3.7, 1, 1, 1] + [0, 0, 0, 1e9, -40, 0]
    expected = PCTRegressor(w, prune=False).fit(X, y).apply(X)
    np.testing.assert_array_equal(PCTRegressor(w, prune=False).fit(moved, 1e6 + 7 * y).apply(moved), expected)


@pytest.mark.parametrize("model", MODELS)
def test_the_unit_of_weights_changes_nothing(model):
    X, y, _ = data()
    weights = np.random.default_rng(0).lognormal(0, 2, 300)
    small, large = (model(0.5).fit(X, y, sample_weight=weights * unit) for unit in (1 / weights.sum(), 1000))
    np.testing.assert_allclose(scores(small, X), scores(large, X), atol=1e-9)
    assert small.trees_[0].n_leaves > 3


def test_a_row_of_three_times_the_usual_weight_counts_as_three_rows():
    X, y, _ = data()
    counts = np.where(np.arange(300) % 4, 1, 3)
    weighted = PCTClassifier(0.5).fit(X, y, sample_weight=counts / 8)
    repeated = PCTClassifier(0.5).fit(X.repeat(counts, axis=0), y.repeat(counts))
    np.testing.assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X))


def test_no_weight_on_a_label_and_a_target_without_values_are_errors():
    X, y, labeled = data()
    with pytest.raises(InputError, match="no labelled row has a positive sample_weight"):
        PCTClassifier().fit(X, y, sample_weight=~labeled)
    with pytest.raises(InputError, match="'empty' has no value"):
        PCTRegressor().fit(X, pd.DataFrame({"full": y, "empty": np.nan}))


@pytest.mark.parametrize(
    "bad",
    [
        {"supervision": 1.5},
        {"supervision_grid": []},
        {"supervision_grid": [0, 2]},
        {"max_features": "all"},
        {"conventions": "theirs"},
        {"conventions": {"threshold": "observed"}},
    ],
)
def test_bad_parameters_are_named(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        PCTClassifier(**bad).fit(*data()[:2])


def m5(nodes, index=0):
    """The pruned subtree's Σ n · I over its leaves, and those leaves."""
    node = nodes[index]
    n = node["weight"]
    as_leaf = (node["weight"] * node["impurity"], [index])
    if node["column"] == LEAF:
        return as_leaf
    (yes_error, yes) = m5(nodes, node["yes"])
    (no_error, no) = m5(nodes, node["yes"] + 1)
    penalty = [(n + 2 * p) / (n - p) if n > p else 10 for p in (1, 2 * len(yes + no) - 1)]
    if np.sqrt(node["impurity"]) * penalty[0] <= np.sqrt((yes_error + no_error) / n) * penalty[1]:
        return as_leaf
    return yes_error + no_error, yes + no


@pytest.mark.parametrize("w", [0.5, 1])
@pytest.mark.parametrize("model", [PCTRegressor, PCTClassifier])
def test_pruning_keeps_the_leaves_of_a_recursive_m5(model, w):
    X, y, _ = data(200)
    training = TrainingSet(X, np.zeros(6, int), model()._read_targets(y), np.ones(300))
    grown = training.grow(w, split_pure=False)
    pruned = model(w, conventions={"pruning": "m5"}).fit(X, y).tree_
    nodes = grown.nodes.copy()
    nodes["column"][leaves := m5(grown.nodes)[1]] = LEAF
    assert 1 < pruned.n_leaves == len(leaves) < grown.n_leaves
    np.testing.assert_array_equal(pruned.predict(X), replace(grown, nodes=nodes).predict(X))


def c45(tree, index=0):
    """The pruned subtree's pessimistic error, and its leaves."""
    node = tree.nodes[index]
    n = round(node["labeled"])
    wrong = round(n * (1 - tree.prototype(index).max()))
    as_leaf = n and n * optimize.brentq(lambda rate: stats.binom.cdf(wrong, n, rate) - 0.25, 0, 1)
    if node["column"] != LEAF:
        (yes_error, yes) = c45(tree, node["yes"])
        (no_error, no) = c45(tree, node["yes"] + 1)
        if as_leaf > yes_error + no_error + 0.1:
            return yes_error + no_error, yes + no
    return as_leaf, [index]


@pytest.mark.parametrize("w", [0.5, 1])
def test_classes_are_pruned_by_the_pessimistic_error_on_the_labelled_rows(w):
    X, y, _ = data(120)
    y[::4] = (y[::4] + 1) % 3
    grown, pruned = (PCTClassifier(w, prune=prune).fit(X, y).tree_ for prune in (False, True))
    nodes = grown.nodes.copy()
    nodes["column"][leaves := c45(grown)[1]] = LEAF
    assert 1 < pruned.n_leaves == len(leaves) < grown.n_leaves
    np.testing.assert_allclose(pruned.predict(X), replace(grown, nodes=nodes).predict(X))


def subtrees(nodes, index=0):
    """The leaves of every way to prune a subtree."""
    yield [index]
    if nodes["column"][index] != LEAF:
        for yes, no in product(subtrees(nodes, nodes["yes"][index]), subtrees(nodes, nodes["yes"][index] + 1)):
            yield yes + no


@pytest.mark.parametrize("w", [0.7, 1])
def test_label_sets_keep_the_subtree_with_the_least_penalised_squared_error(w):
    X, _, labeled = data(120)
    y = np.where(labeled[:, None], X[:, :3] + np.random.default_rng(0).normal(0, 0.7, (300, 3)) > 0, np.nan)
    grown, pruned = (
        PCTClassifier(w, max_depth=4, prune=prune, conventions=PRUNED).fit(X, y).tree_ for prune in (False, True)
    )

    def cost(leaves):
        nodes = grown.nodes.copy()
        nodes["column"][leaves] = LEAF
        errors = replace(grown, nodes=nodes).predict(X[labeled]) - y[labeled]
        return np.square(errors).sum() / y[labeled].var(axis=0).sum() + 4 * len(leaves)

    assert 1 < pruned.n_leaves == len(min(subtrees(grown.nodes), key=cost)) < grown.n_leaves


def test_one_word_for_each_of_many_labels_is_not_pruned_away():
    random = np.random.default_rng(0)
    truth = np.eye(30)[random.choice(30, 600, p=(shares := 1 / np.arange(1, 31)) / shares.sum())]
    X = np.hstack([truth, random.random((600, 30)) < 0.1])
    ours, by_m5 = (PCTClassifier(1, conventions=name).fit(X[:100], truth[:100]) for name in (PRUNED, "clus"))
    assert by_m5.tree_.n_leaves == 1
    assert (ours.predict(X[100:]) == truth[100:]).all(axis=1).mean() > 0.45


def test_a_root_gives_way_to_a_small_tree_that_is_clearly_better_and_not_to_noise():
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 4))
    y = random.normal(size=(200, 30))
    assert PCTRegressor(1, conventions=PRUNED).fit(X, y).tree_.n_leaves == 1
    y[:, 0] = X[:, 2] > 0  # Only one of 30 targets can be learnt.
    assert PCTRegressor(1, conventions="clus").fit(X, y).tree_.n_leaves == 1
    assert PCTRegressor(1, conventions=PRUNED).fit(X, y).tree_.nodes["column"].tolist() == [2, LEAF, LEAF]


def test_a_few_labels_a_class_are_not_pruned_away():
    X, y = load_digits(return_X_y=True)
    assert PCTClassifier(1).fit(X[:30], y[:30]).score(X, y) > 0.3


def test_depth_is_limited():
    assert PCTRegressor(0.5, prune=False, max_depth=2).fit(*data()[:2]).tree_.n_leaves == 4


def test_rankings_follow_their_formulas():
    X = np.array([[a, b] for a in (0, 1) for b in (0, 1)] * 2)
    model = PCTRegressor(1, prune=False).fit(X, 3.0 * X[:, 0] + X[:, 1])
    np.testing.assert_allclose(model.feature_importances_, [0.9, 0.1])
    np.testing.assert_allclose(model.symbolic_importances_, [0.5, 0.5])


def test_feature_weighting_turns_the_tree_from_irrelevant_clusters():
    random = np.random.default_rng(0)
    relevant, distractor = random.normal(size=(2, 400, 1))
    X = np.hstack([relevant, distractor + 0.1 * random.normal(size=(400, 5))])
    y = relevant[:, 0] > 0
    y = np.where(np.arange(400) < 60, y, np.nan)
    roots = [PCTClassifier(0.1, feature_weighting=on).fit(X, y).tree_.nodes["column"][0] for on in (False, True)]
    assert roots[0] > 0 and roots[1] == 0


def test_no_class_is_more_probable_than_its_parent_when_labels_are_partial():
    hierarchy = Hierarchy({"top": [], "child": ["top"]})
    y = [[0, np.nan], [0, np.nan], [0, np.nan], [1, 1]]
    top, child = PCTClassifier(hierarchy=hierarchy).fit(np.zeros((4, 1)), y).predict_proba([[0]])[0]
    assert child <= top


def test_rare_categories_are_pooled_and_never_named_in_a_test():
    names = np.r_[np.repeat([f"common{i}" for i in range(MAX_CATEGORIES)], 2), [f"rare{i}" for i in range(100)]]
    y = np.r_[np.repeat(np.arange(MAX_CATEGORIES) < 10, 2), np.ones(100)]
    model = PCTClassifier(0.9, max_depth=1).fit(pd.DataFrame({"name": names}), y)
    assert model.tree_.n_leaves == 2
    assert "rare" not in model.rules()


def described():
    X = pd.DataFrame({"size $x$": [1, 2, 3, 4, 9, 9, 9, 9], "colour": list("rgrgrgbw")})
    return X, pd.Series([*"aaaabbcc"], name="kind")


def test_rules_use_the_users_names():
    X, y = described()
    model = PCTClassifier(1, prune=False).fit(X, y)
    assert model.rules().splitlines() == [
        "size $x$ ≤ 6.5 → kind = a (100%)  (4 rows, 4 labelled)",
        "size $x$ > 6.5 → kind = b (50%)  (4 rows, 4 labelled)",
    ]
    model = PCTClassifier(1, prune=False, min_samples_leaf=1).fit(X, y)
    assert model.rules().splitlines()[1:] == [
        "size $x$ > 6.5",
        "|   colour not in {b, w} → kind = b (100%)  (2 rows, 2 labelled)",
        "|   colour in {b, w} → kind = c (100%)  (2 rows, 2 labelled)",
    ]
    assert model.rules(max_depth=0) == "all rows → kind = a (50%)  (8 rows, 8 labelled) …"


def test_rules_name_the_likely_labels():
    y = pd.DataFrame({"red": [1, 1, 0, 0], "round": [1, 1, 0, 0]})
    assert PCTClassifier(1, prune=False).fit([[0], [1], [2], [3]], y).rules().splitlines() == [
        "x0 ≤ 1.5 → red (100%), round (100%)  (2 rows, 2 labelled)",
        "x0 > 1.5 → no label  (2 rows, 2 labelled)",
    ]


def test_the_drawing_shows_every_branch_inside_the_figure():
    figure = PCTClassifier(1, prune=False, min_samples_leaf=1).fit(*described()).draw()
    figure.draw_without_rendering()
    texts = figure.axes[0].texts
    assert {"size $x$ > 6.5", "colour in {b, w}", "kind = c (100%)\n2 rows, 2 labelled"} <= {
        t.get_text() for t in texts
    }
    boxes = [text.get_window_extent() for text in texts]
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


@pytest.mark.parametrize("key", ["clus_legacy_variance", "retired_variance"])
def test_the_legacy_variance_answers_to_both_of_its_keys(key):
    X = np.arange(8.0)[:, None]
    conventions = PCTRegressor(0.5, conventions={key: True}).fit(X, X[:, 0]).conventions_
    assert conventions.clus_legacy_variance is conventions.retired_variance is True
