"""The compiled grower against a brute-force version of the formulas, node by node."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy import sparse
from sklearn.tree import DecisionTreeRegressor

from fewlabel.core.learning.targets import Targets, check_classes, check_numbers
from fewlabel.core.types.hierarchy import Hierarchy
from fewlabel.methods.trees import columns, grower, partition
from fewlabel.methods.trees.conventions import TREE_PRESETS, Conventions
from fewlabel.methods.trees.nodes import LEAF
from fewlabel.methods.trees.training import TrainingSet
from fewlabel.methods.trees.tree import PCTRegressor

DAG = Hierarchy({"a": [], "b": [], "a1": ["a"], "a2": ["a"], "ab": ["a", "b"], "ab1": ["ab", "a1"]})
DAG_WEIGHTS = np.array([1, 1, 0.75, 0.75, 0.75, 0.5625])
DEFAULT = Conventions()


def spreads(table, nominal, weights):
    """Each column's variance or Gini index over its known values; NaN if there is none."""
    known = np.isfinite(table) * weights[:, None]
    with np.errstate(invalid="ignore"):
        shares = known / known.sum(axis=0)
    table = np.where(np.isfinite(table), table, 0)
    result = (shares * (table - (shares * table).sum(axis=0)) ** 2).sum(axis=0)
    for j in np.flatnonzero(nominal):
        result[j] = 1 - (np.bincount(table[:, j].astype(int), shares[:, j], 1) ** 2).sum()
    return result


@dataclass
class Reference:
    """A set of rows is a vector of weights, with 0 for the rows outside it."""

    X: np.ndarray
    n_categories: np.ndarray
    targets: Targets
    weights: np.ndarray
    w: float
    min_leaf: float = 2
    descriptive: tuple | None = None
    sigma: np.ndarray | float = 1.0
    conventions: Conventions = DEFAULT

    def __post_init__(self):
        Y = self.targets.values
        (X, n_categories) = self.descriptive or (self.X, self.n_categories)
        self.labeled = self.targets.labeled
        n_targets = Y.shape[1]
        weights = self.weights / np.median(self.weights[self.labeled & (self.weights > 0)])
        self.root = weights * self.labeled if self.w == 1 else weights
        self.table = np.hstack([Y, X])
        self.nominal = np.r_[np.full(n_targets, self.targets.outputs.target_type == "classes"), n_categories > 0]
        overall = np.nan_to_num(self.spreads(self.root))
        shares = np.r_[
            np.full(n_targets, self.w / n_targets), np.full(X.shape[1], (1 - self.w) / X.shape[1]) * self.sigma
        ]
        self.factors = np.divide(shares, overall, out=np.zeros_like(shares), where=overall > 1e-20)
        if self.targets.outputs.hierarchy is not None:
            self.factors[:n_targets] = self.w * DAG_WEIGHTS / (DAG_WEIGHTS @ overall[:n_targets])

    def spreads(self, rows):
        result = spreads(self.table, self.nominal, rows)
        n = rows.sum()
        k = rows @ self.labeled
        if self.conventions.clus_legacy_variance and k > 1:
            Y = np.nan_to_num(self.targets.values)
            result[: Y.shape[1]] = ((n - 1) / (k - 1) * (rows @ Y**2) - n * (rows @ Y / k) ** 2) / n
        return result

    def terms(self, rows, otherwise=0.0):
        values = self.spreads(rows) * self.factors
        return np.where(np.isnan(values), otherwise, values)

    def impurity(self, rows, otherwise=0.0):
        terms = self.terms(rows, otherwise)
        if self.targets.outputs.hierarchy is not None or self.conventions.child_weights == "labeled_rows":
            shares = [np.average(self.labeled, weights=these) for these in (rows, self.root)]
            terms[: self.targets.values.shape[1]] *= shares[0] / shares[1]
        return terms.sum()

    def gain(self, rows, j, passes):
        """|E| · h over the rows that know column j, or −∞ if the test is not acceptable."""
        known = rows * ~np.isnan(self.X[:, j])
        parent = self.terms(known)
        children = (known * passes, known * ~passes)
        least = self.min_leaf - 1e-9
        if any(child.sum() < least or 0 < child @ self.labeled < least for child in children):
            return -np.inf
        return known.sum() * self.impurity(known) - sum(side.sum() * self.impurity(side, parent) for side in children)

    def best_gain(self, rows):
        gains = [0.0]
        for j, column in enumerate(self.X.T):
            values = np.unique(column[(rows > 0) & ~np.isnan(column)]).tolist()
            if self.n_categories[j]:
                gains.append(self.greedy_subset_gain(rows, j, values[::-1]))
            else:
                gains += [self.gain(rows, j, column > value) for value in values[:-1]]
        return max(gains)

    def greedy_subset_gain(self, rows, j, outside):
        subset = []
        best = 0.0
        while len(outside) > 1:
            gains = np.array([self.gain(rows, j, np.isin(self.X[:, j], [*subset, value])) for value in outside])
            if gains.max() <= best + 1e-9:
                break
            best = gains.max()
            subset.append(outside.pop(np.argmax(gains > best - 1e-9)))
        return best

    def check(self, tree, index=0, rows=None, inherited=None):
        """Assert that the subtree is right, whichever way it broke ties. Return its share of the predictions."""
        rows = self.root if rows is None else rows
        node = tree.nodes[index]
        scores = self.targets.as_predictions()
        known = rows @ ~np.isnan(scores)
        prototype = np.where(known > 0, rows @ np.nan_to_num(scores) / np.where(known > 0, known, 1), inherited or 0)
        np.testing.assert_allclose(tree.prototype(index), prototype, atol=1e-6)
        assert (node["weight"], node["labeled"]) == pytest.approx((rows.sum(), rows @ self.labeled), rel=1e-5)
        assert node["impurity"] == pytest.approx(self.impurity(rows), rel=1e-4, abs=1e-7)

        best = self.best_gain(rows) if rows @ self.labeled > 2 * self.min_leaf - 1e-9 else 0.0
        if node["column"] == LEAF:
            assert best < 1e-7
            return np.tile(prototype, (len(rows), 1))
        column = self.X[:, node["column"]]
        subset = tree.subsets[node["subset_start"] : node["subset_stop"]]
        passes = np.isin(column, subset) if len(subset) else column > node["threshold"]
        assert self.gain(rows, node["column"], passes) == pytest.approx(best, rel=1e-5)
        if not len(subset) and np.isfinite(values := column[rows > 0]).all():
            below = values[values <= node["threshold"]].max()
            above = values[values > node["threshold"]].min()
            expected = below if self.conventions.thresholds == "observed" else (below + above) / 2
            assert node["threshold"] == pytest.approx(expected)
        assert node["gain"] == pytest.approx(best, rel=1e-4, abs=1e-6)
        yes = np.where(np.isnan(column), rows @ passes / (rows @ ~np.isnan(column)), passes)
        on_yes = self.check(tree, node["yes"], rows * yes, prototype.tolist())
        on_no = self.check(tree, node["yes"] + 1, rows * (1 - yes), prototype.tolist())
        return yes[:, None] * on_yes + (1 - yes[:, None]) * on_no


def make_features(kind, n, random):
    X = random.normal(size=(n, 5)) + random.normal(size=(n, 1))
    n_categories = np.zeros(5, int)
    if kind in ("mixed", "gaps"):
        X[:, 1] = random.integers(5, size=n)
        X[:, 2] = X[:, 2].round()
        X[:, 3] = X[:, 3] > 0
        n_categories[[1, 3]] = 5, 2
    if kind == "gaps":
        X[random.random(X.shape) < [0.1, 0.15, 0.6, 0.1, 0]] = np.nan
    if kind == "infinite":
        X[:, :2] = np.where(np.abs(X[:, :2]) > 1.5, np.inf * X[:, :2], X[:, :2])
        X[:, 2] = np.inf * X[:, 2]
    if kind == "signed":
        X = np.where(random.random(X.shape) < 0.6, 0, X.round(1))
        X[:, 1] = -np.abs(X[:, 1])
        X[random.random(n) < 0.1, 2] = np.nan
        X[np.argmin(X[:, 3]), 3] = -np.inf
    if kind == "constant":
        X[:, 1] = 7
        X[:, 2] = np.nan
        X[:, 3] = np.where(X[:, 3] > 0, 7, np.nan)
    return X, n_categories


def make_targets(kind, X, n_labeled, random):
    signal = np.nan_to_num(np.tanh(X[:, [0, 4, 0, 4, 0, 4]])) + 0.5 * random.normal(size=(len(X), 6))
    y = {
        "number": signal[:, :1],
        "numbers": signal * [1, 10, 100, 1, 1, 1e-3] + 1000,
        "classes": np.digitize(signal[:, :1], [-0.5, 0.5]),
        "several_classes": np.digitize(signal[:, :3], [-0.5, 0.5]),
        "labels": signal > 0.3,
        "hierarchy": signal > 0.8,
    }[kind.removeprefix("partial_")].astype(float)
    y[random.permutation(len(y))[n_labeled:]] = np.nan
    if kind.startswith("partial_"):
        y[random.random(y.shape) < 0.3] = np.nan
    return check_numbers(y) if "number" in kind else check_classes(y, np.nan, DAG if "hierarchy" in kind else None)


def assert_agrees(X, n_categories, targets, weights, w, min_leaf=2, given_as=np.asarray, descriptive=None, **changes):
    training = TrainingSet(given_as(X), n_categories, targets, weights, descriptive=descriptive)
    conventions = Conventions(**changes)
    tree = training.grow(w, min_samples_leaf=min_leaf, conventions=conventions)
    expected = Reference(X, n_categories, targets, weights, w, min_leaf, descriptive, 1.0, conventions).check(tree)
    np.testing.assert_allclose(tree.predict(X), expected, rtol=1e-5, atol=1e-6)
    assert tree.n_leaves > 2
    return training


TARGETS = ["number", "numbers", "classes", "several_classes", "labels", "hierarchy"]
TARGETS += ["partial_numbers", "partial_several_classes", "partial_hierarchy"]
FEATURES = ["numeric", "mixed", "gaps", "infinite", "constant", "signed"]


@pytest.mark.parametrize("features", FEATURES)
@pytest.mark.parametrize("targets", TARGETS)
def test_every_node_has_the_best_test(targets, features):
    case = TARGETS.index(targets) + 9 * FEATURES.index(features)
    random = np.random.default_rng(case)
    X, n_categories = make_features(features, 45, random)
    weights = random.choice([0, 0.7, 1, 2.5], 45, p=[0.05, 0.25, 0.5, 0.2]) if case % 2 else np.ones(45)
    w = [0.5, 0.0, 1.0, 0.2, 0.9][case % 5]
    assert_agrees(X, n_categories, make_targets(targets, X, 18, random), weights, w, min_leaf=1 + (case % 3 > 0))


@pytest.mark.parametrize("features", ["numeric", "gaps"])
@pytest.mark.parametrize(
    ("targets", "changes"),
    [
        ("classes", {"thresholds": "observed"}),
        *((kind, {"child_weights": "labeled_rows"}) for kind in ("number", "classes", "labels", "partial_numbers")),
        *((kind, {"clus_legacy_variance": True}) for kind in ("number", "numbers")),
    ],
)
def test_every_node_has_the_best_test_under_each_convention(targets, changes, features):
    random = np.random.default_rng(6)
    X, n_categories = make_features(features, 50, random)
    targets = make_targets(targets, X, 20, random)
    if targets.outputs.target_type == "numbers":
        targets = check_numbers(targets.values - np.nanmin(targets.values, axis=0))  # Far from 0, squares drown all.
    assert_agrees(X, n_categories, targets, random.choice([1, 1, 2.5], 50), 0.7, **changes)


@pytest.mark.parametrize("changes", [{"child_weights": "labeled_rows"}, {"clus_legacy_variance": True}])
def test_bounds_lose_no_cut_under_other_target_terms(changes):
    random = np.random.default_rng(1)
    X, n_categories = make_features("numeric", 450, random)
    assert_agrees(X[:, :2], n_categories[:2], make_targets("number", X, 10, random), np.ones(450), 0.5, **changes)


def test_rotating_a_wide_table_into_fewer_columns_changes_no_test():
    random = np.random.default_rng(7)
    X = random.normal(size=(20, 70)) + random.normal(size=(20, 1))
    training = assert_agrees(X, np.zeros(70, int), make_targets("number", X, 12, random), np.ones(20), 0.3)
    assert training._scaled_features.dense.shape[1] == 32


def assert_same_trees(ours, theirs):
    assert ours.n_leaves > 2
    for field in "column", "threshold", "weight":
        np.testing.assert_array_equal(ours.nodes[field], theirs.nodes[field])
    np.testing.assert_array_equal(ours.values, theirs.values)


@pytest.mark.parametrize("shape", [(60, 400), (300, 150)])
@pytest.mark.parametrize("w", [0, 0.1, 0.6])
def test_bounds_from_principal_axes_lose_no_cut(shape, w, monkeypatch):
    random = np.random.default_rng(8)
    X = random.normal(size=(shape[0], 25)) @ random.normal(size=(25, shape[1])) + 3 * random.normal(size=shape)
    X[:, 1] = random.random(len(X)) < 0.05
    data = X, np.zeros(shape[1], int), make_targets("number", X / 5, 40, random), random.choice([1, 1, 4.0], len(X))
    rotated = TrainingSet(*data)
    assert rotated._scaled_features.trailing_scatter < rotated._scaled_features.largest_scatter < np.inf
    monkeypatch.setattr("fewlabel.methods.trees.scaling._rotate_to_principal_axes", lambda scaled: scaled)
    assert_same_trees(rotated.grow(w), TrainingSet(*data).grow(w))


@pytest.mark.parametrize("given_as", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(("shape", "filled"), [((150, 6), 0.4), ((80, 200), 0.05), ((2400, 3), 0.45)])
@pytest.mark.parametrize("w", [0, 0.5, 1])
def test_mostly_zero_columns_list_no_zero_and_give_the_same_trees(w, shape, filled, given_as, monkeypatch):
    random = np.random.default_rng(12)
    X = np.where(random.random(shape) < filled, random.normal(size=shape), 0)
    X[:3, 0] = -1 - np.array([1, 2, 0]) * np.finfo(float).eps
    targets = check_numbers(np.where(np.arange(len(X)) < 60, random.normal(size=len(X)), np.nan))
    clus = TREE_PRESETS["clus"]

    def grow():
        training = TrainingSet(given_as(X), np.zeros(shape[1], int), targets, np.ones(len(X)))
        counts = np.random.default_rng(0).poisson(1, len(X))
        of_a_forest = training.grow(w, counts=counts, max_features=2)
        return len(training.columns.values), training.grow(w), training.grow(w, conventions=clus), of_a_forest

    n_listed, *trees = grow()
    monkeypatch.setattr(columns, "_baselines", lambda minima, *_: minima)
    n_above_minima, *expected = grow()
    assert n_listed == np.count_nonzero(X) < n_above_minima
    for ours, theirs in zip(trees, expected, strict=True):
        assert_same_trees(ours, theirs)


def test_of_equal_cuts_below_zero_the_highest_wins():
    X = np.array([-6, -5, -4, -3, -2, -1, *[0] * 7], float)[:, None]
    y = [1, 1, 0, 0, 1, 1, *[None] * 7]
    training = TrainingSet(X, np.zeros(1, int), check_numbers(y), np.ones(13))
    assert training.grow(1).nodes["threshold"][0] == -2.5


@pytest.mark.parametrize("features", ["mixed", "gaps", "signed"])
def test_nodes_that_borrow_their_entries_grow_the_same_tree(features, monkeypatch):
    random = np.random.default_rng(9)
    X, n_categories = make_features(features, 300, random)
    training = TrainingSet(X, n_categories, make_targets("number", X, 100, random), np.ones(300))
    counts = random.poisson(1, 300)
    trees = []
    for gatherings in 0, 2, np.inf:  # Never, below some depth, and from the root on.
        monkeypatch.setattr(partition, "_GATHERINGS", gatherings)
        trees.append(training.grow(0.5, counts=counts, max_features=2))
    assert_same_trees(trees[1], trees[0])
    assert_same_trees(trees[2], trees[0])


def test_trees_that_outgrow_their_arrays_are_grown_again_in_larger_ones(monkeypatch):
    random = np.random.default_rng(10)
    X = np.where(random.random((30, 40)) < 0.7, np.nan, random.normal(size=(30, 40)))
    training = TrainingSet(X, np.zeros(40, int), check_numbers(random.normal(size=30)), np.ones(30))
    make = grower._make_grower
    rooms = []
    counts = np.array([[1], [200], [1]]) * np.ones(30)
    monkeypatch.setattr(grower, "_make_grower", lambda *args: rooms.append(args[-1]) or make(*args))
    trees = training.grow_many(1, [0, 1, 2], counts)
    assert len(rooms) > 1
    monkeypatch.setattr(grower, "_make_grower", lambda *args: make(*args[:-1], 4 * rooms[-1]))
    for ours, with_room in zip(trees, training.grow_many(1, [0, 1, 2], counts), strict=True):
        assert_same_trees(ours, with_room)


def test_values_that_differ_only_in_their_last_digit_are_in_order():
    steps = np.random.default_rng(11).permutation(200)
    X = np.column_stack([np.zeros(200), -1 - steps * np.finfo(float).eps, np.full(200, np.nan)])
    tree = PCTRegressor(1).fit(X, steps > 70)
    assert tree.tree_.n_leaves == 2 and (tree.predict(X).round() == (steps > 70)).all()


@pytest.mark.parametrize(("features", "w"), [("numeric", 0.05), ("numeric", 0.5), ("gaps", 0.05), ("gaps", 0.5)])
def test_bounds_lose_no_cut_in_large_nodes(features, w):
    random = np.random.default_rng(1)
    X, n_categories = (part[..., [0, 2, 4]] for part in make_features(features, 520, random))
    assert_agrees(X, n_categories, make_targets("number", X[:, [0, 1, 1, 1, 2]], 12, random), np.ones(520), w)


@pytest.mark.parametrize("given_as", [np.asarray, sparse.csr_array])
def test_wide_data_with_dense_sparse_and_gappy_columns(given_as):
    random = np.random.default_rng(2)
    X = (random.random((60, 700)) < 0.006) * random.integers(1, 3, (60, 700)).astype(float)
    X[:, :6] = random.normal(size=(60, 6)) * (random.random((60, 6)) < [0.5, 0.5, 0.5, 1, 1, 1])
    X[:, 3] = np.abs(X[:, 3])
    X[:8, 5] = np.nan
    targets = make_targets("labels", X, 9, random)
    scaled = assert_agrees(X, np.zeros(700, int), targets, np.ones(60), 0.1, given_as=given_as)._scaled_features
    assert scaled.dense.size and scaled.incomplete.size and scaled.n_sparse_slots


def test_the_impurity_can_have_columns_of_its_own():
    random = np.random.default_rng(3)
    X, n_categories = make_features("infinite", 50, random)
    targets = make_targets("classes", X, 20, random)
    assert_agrees(X, n_categories, targets, np.ones(50), 0.3, descriptive=make_features("gaps", 50, random))


def test_importances_weight_the_features():
    random = np.random.default_rng(4)
    (X, n_categories) = make_features("mixed", 50, random)
    sigma = np.array([1, 0.5, 0, 0.1, 0.8])
    targets = make_targets("number", X, 20, random)
    tree = TrainingSet(X, n_categories, targets, np.ones(50)).with_importances(sigma).grow(0.2)
    Reference(X, n_categories, targets, np.ones(50), 0.2, sigma=sigma).check(tree)


@pytest.mark.parametrize("w", [0, 0.3, 0.5, 1])
@pytest.mark.parametrize(("n_features", "n_targets"), [(4, 1), (20, 7)])
def test_with_every_label_it_partitions_as_scikit_learn_does_on_the_joined_columns(w, n_features, n_targets):
    random = np.random.default_rng(5)
    X = random.lognormal(size=(600, n_features)).astype(np.float32).astype(float)
    Y = np.log(X) @ random.normal(size=(n_features, n_targets)) + random.normal(size=(600, n_targets))
    joined = np.hstack([Y / Y.std(0) * np.sqrt(w / n_targets), X / X.std(0) * np.sqrt((1 - w) / n_features)])
    theirs = DecisionTreeRegressor(min_samples_leaf=2, random_state=0).fit(X, joined).apply(X)
    ours = PCTRegressor(supervision=w, prune=False).fit(X, Y).apply(X)
    np.testing.assert_array_equal(ours[:, None] == ours, theirs[:, None] == theirs)
