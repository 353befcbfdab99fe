"""Each score of `LinkPredictor`, beside a version by loops over dense matrices."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.linear_model import Ridge

from fewlabel import HeterogeneousNetwork
from fewlabel.core.types.network import Links
from fewlabel.methods.networks.heterogeneous.link_baselines import Ease
from fewlabel.methods.networks.links import products, sampling
from fewlabel.methods.networks.links.context_scores import Context
from fewlabel.methods.networks.links.link_scores import link_scores
from fewlabel.methods.networks.links.pair_scores import Pairs


def random_links(shape, seed, density=0.25):
    matrix = (np.random.default_rng(seed).random(shape) < density).astype(float)
    matrix[0] = matrix[:, 0] = 0  # a node without links at each end
    return matrix


def symmetric_links(n, seed):
    upper = np.triu(random_links((n, n), seed), 1)
    return upper + upper.T


def network_of(sizes, matrices, **options):
    links = {name: pd.DataFrame(np.argwhere(matrix)) for name, (_, matrix) in matrices.items()}
    ends = {name: list(types) for name, (types, _) in matrices.items()}
    return HeterogeneousNetwork({name: range(size) for name, size in sizes.items()}, links, ends=ends, **options)


def as_matrices(scores, shape, within=False):
    pairs = Pairs(*np.indices(shape).reshape(2, -1))
    return {score.name: (score.within_one_type if within else score.at)(pairs).reshape(shape) for score in scores}


def assert_same(found, expected):
    assert found.keys() == expected.keys()
    for name in expected:
        np.testing.assert_allclose(found[name], expected[name], atol=2e-4, err_msg=name)


def paths_of_three(R, power):
    counts = np.zeros(R.shape)
    for (a, y), (x, b) in product(np.argwhere(R), repeat=2):
        if x != a and R[x, y]:
            counts[a, b] += (R[x].sum() * R[:, y].sum()) ** -power
    return counts


def cosines(X, Y):
    return np.array([[x @ y / max(np.linalg.norm(x) * np.linalg.norm(y), 1e-9) for y in Y] for x in X])


def cosine_votes(R):
    return (cosines(R, R) * (1 - np.eye(len(R)))) ** 4 @ R


def ridge_votes(R, penalty=None):
    degrees = R.sum(axis=1)
    ridge = Ridge(penalty or 2 * (degrees**2).sum() / degrees.sum(), fit_intercept=False)
    others = [np.delete(R, row, axis=0).T for row in range(len(R))]
    return np.array([ridge.fit(X, y).predict(X) for X, y in zip(others, R, strict=True)])


def low_rank(R, rank):
    scale = np.outer(R.sum(axis=1).clip(1), R.sum(axis=0).clip(1)) ** 0.25
    U, s, Vt = np.linalg.svd(R / scale)
    return (U[:, :rank] * s[:rank]) @ Vt[:rank] * scale


def ten_largest(alike):
    others = alike * (1 - np.eye(len(alike)))
    return np.where(others >= np.sort(others)[:, [-10]], others, 0)


def shares(weights):
    return weights / weights.sum(axis=1, keepdims=True).clip(1e-9)


@pytest.mark.parametrize("seed", range(2))
def test_scores_of_links_between_two_types(seed):
    R = random_links((40, 36), seed, 0.15)
    links = network_of({"a": 40, "b": 36}, {"l": ("ab", R)}).links["l"]
    expected = {
        "paths of three links, over √(rc)": paths_of_three(R, 0.5),
        "paths of three links, over rc": paths_of_three(R, 1),
        "votes of a by shared links": cosine_votes(R),
        "votes of b by shared links": cosine_votes(R.T).T,
        "votes of a by EASE": ridge_votes(R),
        "votes of b by EASE": ridge_votes(R.T).T,
        "rank 8": low_rank(R, 8),
        "rank 32": low_rank(R, 32),
    }
    assert_same(as_matrices(link_scores(links, 0), R.shape), expected)


def test_scores_of_links_within_one_type():
    R = symmetric_links(20, 0)
    links = network_of({"a": 20}, {"l": ("aa", np.triu(R))}).links["l"]
    common = np.array([[sum(1 / R[x].sum() for x in np.flatnonzero(a * b)) for b in R] for a in R])
    expected = {
        "paths of three links, over √(rc)": paths_of_three(R, 0.5),
        "paths of three links, over rc": paths_of_three(R, 1),
        "common neighbours, over their degree": common,
        "votes of a by shared links": cosine_votes(R),
        "votes of a by EASE": ridge_votes(R),
        "rank 8": low_rank(R, 8),
        "rank 32": R,
    }
    found = as_matrices(link_scores(links, 0), R.shape, within=True)
    assert_same(found, {name: (matrix + matrix.T) / 2 for name, matrix in expected.items()})


def test_scores_of_attributes_similarities_other_links_and_degrees():
    rng = np.random.default_rng(0)
    R, other = random_links((11, 30), 1), random_links((11, 30), 2)
    to_third, from_third = random_links((11, 9), 3), random_links((30, 9), 4, 0.1)
    features = rng.normal(size=(30, 3))
    similarity = rng.random((30, 30))
    matrices = {"l": ("ab", R), "o": ("ab", other), "p": ("ac", to_third), "q": ("cb", from_third.T)}
    network = network_of({"a": 11, "b": 30, "c": 9}, matrices, features={"b": features}, similarities={"b": similarity})
    found = as_matrices(Context(network, "l", 0).scores(network), R.shape)

    unit = features / np.linalg.norm(features, axis=1, keepdims=True)
    nearness = 1 / (1 + np.linalg.norm(unit[:, None] - unit, axis=2))
    expected = {
        "votes of a by o links": shares(ten_largest(cosines(other, other))) @ R,
        "votes of a by p links": shares(ten_largest(cosines(to_third, to_third))) @ R,
        "votes of b by attributes of b": R @ shares(ten_largest(nearness)).T,
        "votes of b by similarity of b": R @ shares(ten_largest(similarity)).T,
        "votes of b by q links": R @ shares(ten_largest(cosines(from_third, from_third))).T,
        "joined by o": other,
        "a -p- c -q- b": cosines(to_third, from_third),
    }
    for node, by_link in (("a", {"l": R, "o": other, "p": to_third}), ("b", {"l": R.T, "o": other.T, "q": from_third})):
        for link, matrix in by_link.items():
            degrees = matrix.sum(axis=1)[:, None] if node == "a" else matrix.sum(axis=1)
            expected[f"ln(1 + {link} links) of {node}"] = np.log1p(degrees) * np.ones(R.shape)
            expected[f"any {link} link of {node}"] = (degrees > 0) * np.ones(R.shape)
    del found["votes of b by o links"]  # Its tenth voter is one of several with equal cosines.
    assert_same(found, expected)


def test_context_within_one_type_has_no_direction():
    rng = np.random.default_rng(0)
    R, other = symmetric_links(11, 1), symmetric_links(11, 2)
    features = rng.normal(size=(11, 3))
    similarity = rng.random((11, 11))
    matrices = {"l": ("aa", R), "o": ("aa", other)}
    network = network_of({"a": 11}, matrices, features={"a": features}, similarities={"a": similarity})
    found = as_matrices(Context(network, "l", 0).scores(network), R.shape, within=True)

    degrees = np.log1p(R.sum(axis=1))
    expected = {
        "cosine of the attributes": cosines(features, features),
        "given similarity": similarity,
        "nearest by similarity of a": ten_largest(similarity),
        "joined by o": other,
        "a -l- a -o- a": cosines(R, other),
        "a -o- a -o- a": cosines(other, other),
        "ln(1 + l links) of the less linked node": np.minimum.outer(degrees, degrees),
        "ln(1 + l links) of the more linked node": np.maximum.outer(degrees, degrees),
    }
    assert_same({name: found[name] for name in expected}, {name: (m + m.T) / 2 for name, m in expected.items()})
    assert all(np.allclose(matrix, matrix.T) for matrix in found.values())


def test_among_equal_nodes_the_voters_are_not_always_the_first_rows():
    nodes = {"a": pd.DataFrame({"sex": ["f", "m"] * 100}), "b": range(3)}
    network = HeterogeneousNetwork(nodes, {"l": pd.DataFrame({"a": [0, 1], "b": [0, 1]})})
    (voters,) = Context(network, "l", 0).voters["a"]
    nodes, chosen = voters.weights.nonzero()
    assert (nodes % 2 == chosen % 2).all() and len(set(chosen)) > 190


@pytest.mark.parametrize("penalty", [None, 3.0])
def test_ease_adds_the_ridge_regressions_from_both_ends(penalty):
    R = random_links((12, 9), 0)
    found = Ease(penalty).fit(network_of({"a": 12, "b": 9}, {"l": ("ab", R)})).scores_
    np.testing.assert_allclose(found, ridge_votes(R, penalty) + ridge_votes(R.T, penalty).T, atol=1e-5)


@pytest.mark.parametrize("seed", range(4))
def test_parts_of_a_sparse_product(seed):
    rng = np.random.default_rng(seed)
    # Short rows against long ones take the binary search.
    left = sparse.random_array((30, 200), density=[0.01, 0.3][seed % 2], format="csr", rng=rng)
    right = sparse.random_array((25, 200), density=0.5, format="csr", rng=rng)
    excluded = sparse.random_array((30, 25), density=0.3, format="csr", rng=rng)
    whole = (left @ right.T).toarray()

    rows, columns = rng.integers(25, size=(2, 500))
    np.testing.assert_allclose(products.entries_at(left, right, rows, columns), whole[rows, columns], rtol=1e-5)
    whole[excluded.nonzero()] = 0
    largest = np.where(whole >= np.sort(whole)[:, [-4]], whole, 0)
    np.testing.assert_allclose(products.largest_entries(left, right, 4, excluded).toarray(), largest, rtol=1e-5)


def test_past_the_budget_only_the_paths_through_hubs_are_thinned(monkeypatch):
    monkeypatch.setattr(products, "MAX_MULTIPLICATIONS", 2_000)
    # All 100 nodes link to one hub, and each two to a node of their own.
    R = sparse.csr_array(np.column_stack([np.ones(100), 10 * np.eye(50).repeat(2, axis=0)]))
    found = products.largest_entries(R, R, 100, sparse.eye_array(100, format="csr"))
    assert 1_000 < found.nnz < 2_000
    np.testing.assert_array_equal(found.toarray().argmax(axis=1), np.arange(100) ^ 1)


@pytest.mark.parametrize("target", ["a", "b"])
def test_the_weights_of_drawn_pairs_undo_the_draw_by_degree(target, monkeypatch):
    monkeypatch.setattr(sampling, "MIN_DRAWS", 100_000)
    links = Links("a", target, sparse.csr_array(np.triu(random_links((8, 8), 0, 0.5), 1)))
    hidden = Pairs(*links.pairs()[:2].T)
    examples = sampling.examples_among_all(links, links, hidden, np.random.default_rng(0))

    negatives = examples.pairs[~examples.is_link]
    totals = np.zeros((8, 8))
    np.add.at(totals, (negatives.sources, negatives.targets), examples.weights[~examples.is_link])
    if target == "a":
        totals = np.triu(totals + totals.T)
    np.testing.assert_allclose(totals, links.candidates(), atol=0.2)
