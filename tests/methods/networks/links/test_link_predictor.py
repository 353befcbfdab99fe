import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from fewlabel import HeterogeneousNetwork, LinkPredictor, LpHclus
from fewlabel.core.errors import InputError, NotApplicable
from fewlabel.core.protocol.metrics import auroc
from fewlabel.data.simulators import communities
from fewlabel.methods.networks.heterogeneous.link_baselines import NodeDegree, NoLP
from fewlabel.methods.networks.links import predictor

FULL = communities.load(communities.Options(n_nodes=100, noise=0.05), "link_prediction").network
NETWORK = FULL.without_links("associated", FULL.links["associated"].pairs()[::5])


@pytest.fixture(scope="module")
def model():
    return LinkPredictor().fit(NETWORK, "associated")


def held_out_auroc(model):
    candidates = NETWORK.links["associated"].candidates()
    return auroc(FULL.links["associated"].matrix.toarray()[candidates], model.scores_.to_numpy()[candidates])


def grouped_network(n_nodes, n_links, ends, n_groups=10, **options):
    """Links between nodes whose numbers have the same remainder by `n_groups`."""
    rng = np.random.default_rng(0)
    sources = rng.integers(n_nodes, size=n_links)
    targets = rng.integers(n_nodes // n_groups, size=n_links) * n_groups + sources % n_groups
    links = {"l": pd.DataFrame({"from": sources, "to": targets})}
    return HeterogeneousNetwork(dict.fromkeys(ends, range(n_nodes)), links, ends={"l": list(ends)}, **options)


def share_within_groups(new, n_groups=10):
    return np.mean(new.iloc[:, 0] % n_groups == new.iloc[:, 1] % n_groups)


def test_held_out_links_rank_higher_than_by_degree_or_clusters(model):
    rivals = [rival.fit(NETWORK, "associated") for rival in (NodeDegree(), LpHclus())]
    assert held_out_auroc(model) > max(map(held_out_auroc, rivals))


def test_a_clone_and_a_pickle_give_the_same_links(model):
    again = pickle.loads(pickle.dumps(clone(model).fit(NETWORK, "associated")))
    pd.testing.assert_frame_equal(again.new_links(50), model.new_links(50))


def test_new_links_lists_each_unlinked_pair_once_in_the_order_of_the_scores(model):
    new = model.new_links(None)
    assert set(zip(new["rna"], new["disease"], strict=True)) == set(
        map(tuple, np.argwhere(NETWORK.links["associated"].candidates()))
    )
    assert len(new) == model.n_candidates_ == np.isfinite(model.scores_).sum().sum()
    assert new["score"].is_monotonic_decreasing
    np.testing.assert_array_equal(model.scores_.to_numpy()[new["rna"], new["disease"]], new["score"])
    assert list(model.new_links(0)) == ["rna", "disease", "score", "evidence"]


def test_the_evidence_of_a_link_is_what_explain_adds_up_to(model):
    known = NETWORK.links["associated"].matrix
    for link in model.new_links(5).itertuples():
        table = model.explain(link.rna, link.disease)
        totals = table.groupby("evidence")["contribution"].sum().nlargest(3)
        assert link.evidence == list(totals.index[totals > 0])
        voters = table.loc["paths of three links, over rc", "through"]
        assert voters and all(known[voter, link.disease] for voter in voters)
        assert not table.query("value == 0 and evidence != 'degrees'")["contribution"].any()
    with pytest.raises(InputError, match="1000"):
        model.explain(1000, 0)


GROUPS = np.arange(200) % 10
CONTEXTS = {
    "attributes of a": {"features": {"a": np.eye(10)[GROUPS] + np.random.default_rng(0).normal(0, 0.05, (200, 10))}},
    "similarity of a": {
        "similarities": {"a": (GROUPS[:, None] == GROUPS) * np.random.default_rng(0).random((200, 200))}
    },
}


@pytest.mark.parametrize("ends", ["ab", "aa"])
@pytest.mark.parametrize("evidence", CONTEXTS)
def test_context_finds_links_where_the_links_are_too_few_and_is_named(evidence, ends):
    alone = LinkPredictor(n_rounds=5).fit(grouped_network(200, 120, ends)).new_links(400)
    helped = LinkPredictor(n_rounds=5).fit(grouped_network(200, 120, ends, **CONTEXTS[evidence])).new_links(400)
    assert share_within_groups(helped) > max(0.9, share_within_groups(alone) + 0.2)
    assert helped["evidence"].str[0].mode()[0] == evidence


def test_links_within_one_type_are_listed_once_whatever_their_direction():
    network = grouped_network(60, 200, "aa")
    model = LinkPredictor(n_rounds=3).fit(network)
    new = model.new_links(None)
    assert (new["a"] < new["other a"]).all() and len(new) == 60 * 59 // 2 - len(network.links["l"].pairs())
    np.testing.assert_array_equal(model.scores_, model.scores_.T)

    reversed_links = pd.DataFrame(network.links["l"].pairs()[:, ::-1])
    turned = HeterogeneousNetwork({"a": range(60)}, {"l": reversed_links}, ends={"l": ["a", "a"]})
    pd.testing.assert_frame_equal(LinkPredictor(n_rounds=3).fit(turned).new_links(None), new)


def test_random_links_get_low_scores_since_no_score_sees_a_hidden_link():
    new = LinkPredictor(n_rounds=5).fit(grouped_network(100, 1_000, "ab", n_groups=1)).new_links(None)
    assert new["score"].abs().quantile(0.99) < 1


@pytest.mark.parametrize("ends", ["ab", "aa"])
def test_a_large_network_is_ranked_by_candidates_without_a_matrix_of_all_pairs(ends):
    network = grouped_network(20_000, 30_000, ends, n_groups=2_000)
    LinkPredictor(max_pairs=100, n_rounds=1).fit(grouped_network(60, 200, ends))  # Compiling takes memory too.
    tracemalloc.start()
    model = LinkPredictor(max_pairs=100_000, n_rounds=1).fit(network)
    new = model.new_links(None)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert peak < 20_000**2 / 2 and len(new) <= 100_000
    assert share_within_groups(new.head(5_000), 2_000) > 0.99
    sources, targets = new.iloc[:, :2].to_numpy().T
    assert not network.links["l"].undirected()[sources, targets].any() and not new.iloc[:, :2].duplicated().any()
    with pytest.raises(NotApplicable, match="use `new_links`"):
        _ = model.scores_


def test_a_tiny_network_works():
    known = pd.DataFrame({"rna": list("aabbbccdd"), "disease": list("xyxyzxzuv")})
    new = LinkPredictor().fit(HeterogeneousNetwork({"rna": None, "disease": None}, {"causes": known})).new_links(None)
    assert len(new) == 4 * 5 - 9 and np.isfinite(new["score"]).all()


def test_bad_input_is_named(monkeypatch):
    def network(sources, targets):
        return HeterogeneousNetwork({"a": None, "b": None}, {"l": pd.DataFrame({"a": sources, "b": targets})})

    with pytest.raises(NotFittedError):
        LinkPredictor().new_links()
    with pytest.raises(InputError, match="name the type of link"):
        LinkPredictor().fit(NETWORK)
    with pytest.raises(InputError, match="n_rounds"):
        LinkPredictor(n_rounds=0).fit(NETWORK, "associated")
    with pytest.raises(InputError, match="two links or more"):
        LinkPredictor().fit(network([1], [1]))
    with pytest.raises(InputError, match="every pair already"):
        LinkPredictor().fit(network([1, 1], [1, 2]))
    with pytest.raises(NotApplicable, match="no pattern"):
        LinkPredictor(max_pairs=10, n_rounds=1).fit(network(range(50), range(50)))
    monkeypatch.setattr(predictor, "MAX_NODES", 100)
    with pytest.raises(NotApplicable, match=r"150 nodes .* past the limit of 100"):
        LinkPredictor().fit(NETWORK, "associated")


def test_a_frame_of_similarities_is_matched_by_its_ids():
    values = np.random.default_rng(0).random((3, 3))
    frame = pd.DataFrame(values, index=list("xyz"), columns=list("xyz")).loc[list("zxy"), list("yzx")]
    network = HeterogeneousNetwork({"a": list("xyz")}, similarities={"a": frame})
    np.testing.assert_allclose(network.nodes["a"].similarity.toarray(), values, rtol=1e-6)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (np.eye(3), "each of its 2 nodes"),
        ([[1, 2], [2, 1]], "from 0 to 1, and one is 2"),
        ([[1, np.nan], [0, 1]], "one is nan"),
        ([["1", "much"], ["0", "1"]], "must all be numbers"),
        (pd.DataFrame(np.eye(2), index=list("xq"), columns=list("xy")), "'q'"),
        (pd.DataFrame(np.eye(2), index=list("xx"), columns=list("xy")), "'x'"),
    ],
)
def test_bad_similarities_are_refused(matrix, message):
    with pytest.raises(InputError, match=message):
        HeterogeneousNetwork({"a": list("xy")}, similarities={"a": matrix})


def test_the_strength_of_lp_hclus_uses_similarities_too():
    alone = NoLP().fit(grouped_network(200, 120, "ab")).new_links(400)
    helped = NoLP().fit(grouped_network(200, 120, "ab", **CONTEXTS["similarity of a"])).new_links(400)
    assert share_within_groups(helped) > share_within_groups(alone) + 0.2
