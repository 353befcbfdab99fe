from functools import cache
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest

from fewlabel import HeterogeneousNetwork
from fewlabel.core.errors import InputError, NotApplicable
from fewlabel.methods.networks.heterogeneous import strength
from fewlabel.methods.networks.heterogeneous.cliques import strong_cliques
from fewlabel.methods.networks.heterogeneous.clustering import Level, merge_clusters
from fewlabel.methods.networks.heterogeneous.similarity import NodeSimilarity
from fewlabel.methods.networks.heterogeneous.strength import pair_strengths, path_strengths

SIZES = {"a": 9, "b": 8, "c": 7, "d": 6}


def tangle(seed):
    rng = np.random.default_rng(seed)
    nodes = {node_type: pd.DataFrame({"size": rng.random(n)}) for node_type, n in SIZES.items()}
    links = {
        x + y: pd.DataFrame({k: rng.integers(SIZES[k], size=9) for k in (x, y)}) for x, y in ("ab", "ac", "cd", "db")
    }
    return HeterogeneousNetwork(nodes, links)


def test_similarity_of_each_kind_of_attribute():
    attributes = {
        "age": [0, 10, 40, None],
        "town": ["x", "x", "y", "y"],
        "name": list("pqrs"),
        "same": 1,
        "words": [["u", "v"], ["u"], ["w"], None],
        "flag 1": [1, 1, 0, 0],
        "flag 2": [0, 0, 1, 0],
    }
    network = HeterogeneousNetwork(
        {"n": pd.DataFrame(attributes), "m": None}, {"l": pd.DataFrame({"n": [0, 0, 1], "m": [0, 1, 1]})}
    )
    plain = NodeSimilarity(network, "n", is_target=False).to(slice(0, 4))
    assert plain[0, 1] == pytest.approx((0.75 + 1 + 0.5**0.5 + 1) / 4)
    assert (plain[0, 2], plain[2, 3]) == (0, 1)
    assert NodeSimilarity(network, "n", is_target=True).to(slice(0, 4))[0, 1] == pytest.approx((plain[0, 1] + 0.5) / 2)


@pytest.mark.parametrize("ends", ["ab", "ad", "aa"])
@pytest.mark.parametrize("seed", range(2))
def test_path_scores_match_a_walk_over_the_links(seed, ends, monkeypatch):
    monkeypatch.setattr(strength, "_BLOCK_SIZE", 4)
    network = tangle(seed)
    similarity = cache(lambda node_type: NodeSimilarity(network, node_type, node_type in ends))
    for path in network.meta_paths(*ends, n=9):
        links = [network.matrix(step).toarray() for step in path.steps]
        alike = [similarity(node_type).to(slice(None)) for node_type in path.types]
        scores, _ = path_strengths(network, path, similarity)
        for a, b in np.ndindex(scores.shape):
            from_a = [[a]]
            from_b = [[b]]
            for forward, back in zip(links, links[::-1], strict=True):
                from_a.append(np.flatnonzero(forward[from_a[-1]].any(axis=0)))
                from_b.insert(0, np.flatnonzero(back[:, from_b[0]].any(axis=1)))
            best = [S[np.ix_(x, y)].max(initial=0) for S, x, y in zip(alike, from_a, from_b, strict=True)]
            assert scores[a, b] == pytest.approx(1 if b in from_a[-1] else np.mean(best), abs=1e-6)


def test_a_direct_path_scores_the_best_pair_of_sequences():
    network = tangle(0)
    A, B = (NodeSimilarity(network, node_type, True).to(slice(None)) for node_type in "ab")
    links = network.links["ab"].pairs().tolist()
    s = pair_strengths(network, "ab", 1, 1, "max").between("a", "b")
    for (a, _), (_, b) in product(links, links):
        best = max((A[a, x] + B[y, b]) / 2 for (p, y), (x, q) in product(links, links) if (p, q) == (a, b))
        assert s[a, b] == pytest.approx(best, abs=1e-6)


def test_a_path_that_joins_everything_is_ignored():
    papers = pd.DataFrame({"author": list("aabbcc"), "planet": "Earth"})
    network = HeterogeneousNetwork({"paper": papers, "author": None, "planet": None})
    for over_paths in ("max", "mean"):
        S = pair_strengths(network, ["paper"], 3, 2, over_paths).matrix
        assert S[0, 1] == pytest.approx(1) and S[0, 2] < 0.5


def pairs_of(strengths, nodes):
    node_types = strengths.node_types
    return [(x, y) for x, y in combinations(nodes, 2) if strengths.compared[node_types[x], node_types[y]]]


@pytest.mark.parametrize("targets", ["a", "ab", "abc"])
@pytest.mark.parametrize("seed", range(3))
def test_cliques_are_maximal_and_cover_the_strong_pairs_and_levels_nest(seed, targets):
    strengths = pair_strengths(tangle(seed), list(targets), 3, 4, "mean")
    S = strengths.matrix
    everyone = range(len(strengths.matrix))
    beta = np.quantile(S[strengths.pairs()], 0.6, method="lower")
    cliques = strong_cliques(strengths, beta, 1000, np.random.RandomState(0))

    def is_clique(nodes):
        return all(S[pair] >= beta for pair in pairs_of(strengths, nodes))

    for clique in cliques:
        assert is_clique(clique)
        assert not any(is_clique([*clique, other]) for other in everyone if other not in clique)
    assert {pair for clique in cliques for pair in pairs_of(strengths, clique)} == {
        pair for pair in pairs_of(strengths, everyone) if S[pair] >= beta
    }
    seen = set()
    for clique in strong_cliques(strengths, beta, 1, np.random.RandomState(0)):
        assert not seen >= set(clique)  # With an overlap of 1, only a node without a clique seeds one.
        seen |= set(clique)

    first = Level.from_clusters(cliques, strengths)
    second = Level.from_clusters(merge_clusters(first, strengths, beta / 2), strengths)
    assert len(second) < len(first)
    unions = {frozenset([*x, *y]) for x, y in product(cliques, cliques)}
    for number, h in enumerate(second.cohesiveness):
        assert frozenset(second[number]) in unions
        assert beta / 2 < h == pytest.approx(np.mean([S[pair] for pair in pairs_of(strengths, second[number])]))
    assert all(any(set(clique) <= set(second[k]) for k in range(len(second))) for clique in cliques)
    assert len(list(merge_clusters(first, strengths, 1))) == len(first)


def test_too_many_nodes_and_unjoined_types_are_refused():
    with pytest.raises(InputError, match="10,001 nodes of type a are past the limit"):
        pair_strengths(HeterogeneousNetwork({"a": range(10_001)}), ["a"], 3, 4, "max")
    with pytest.raises(InputError, match="no meta-path of up to 1 links"):
        pair_strengths(tangle(0), ["a", "d"], 3, 1, "max")


def test_a_large_type_on_a_path_is_refused_only_if_its_nodes_must_be_compared():
    posts = pd.DataFrame({"user": np.arange(50_001) % 3})
    assert pair_strengths(HeterogeneousNetwork({"user": None, "post": posts}), ["user"], 3, 4, "max").meta_paths
    network = HeterogeneousNetwork({"user": None, "post": posts.assign(length=posts.index)})
    with pytest.raises(NotApplicable, match="50,001 nodes of type post are past the limit"):
        pair_strengths(network, ["user"], 3, 4, "max")


@pytest.mark.parametrize(("limit", "message"), [("MAX_PATHS", "meta-paths are past"), ("MAX_CELLS", "too many nodes")])
def test_other_limits_are_met_before_any_path_is_scored(limit, message, monkeypatch):
    monkeypatch.setattr(strength, limit, 0)
    monkeypatch.delattr(strength, "path_strengths")
    with pytest.raises(NotApplicable, match=message):
        pair_strengths(tangle(0), ["a", "b"], 3, 4, "max")
