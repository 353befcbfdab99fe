import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from fewlabel import HeterogeneousNetwork, LpHclus
from fewlabel.core.errors import InputError, NotApplicable
from fewlabel.core.protocol.metrics import auroc
from fewlabel.data.simulators import communities
from fewlabel.methods.networks.heterogeneous.hocclus import Hocclus2Style
from fewlabel.methods.networks.heterogeneous.link_baselines import NcPred, NodeDegree, NoLP

FULL = communities.load(communities.Options(n_nodes=100, noise=0.05), "link_prediction").network
HELD_OUT = FULL.links["associated"].pairs()[::5]
NETWORK = FULL.without_links("associated", HELD_OUT)
FORMULAS = {"avg": np.mean, "max": np.max, "min": np.min, "ec": lambda h: 1 - np.prod(1 - h)}


@pytest.mark.parametrize("model", [LpHclus(), Hocclus2Style(), NoLP(), NcPred()])
def test_held_out_links_rank_high(model):
    model = pickle.loads(pickle.dumps(clone(model).fit(NETWORK, "associated")))
    candidates = NETWORK.links["associated"].candidates()
    is_true = FULL.links["associated"].matrix.toarray() > 0
    assert auroc(is_true[candidates], model.scores_.to_numpy()[candidates]) > 0.75


@pytest.mark.parametrize(("combine", "level"), [("avg", 1), ("max", 2), ("min", 3), ("ec", 1), ("ec", 2)])
def test_each_new_link_lists_exactly_the_clusters_behind_its_score(combine, level):
    model = LpHclus(combine, level).fit(NETWORK, "associated")
    new = model.new_links(None)
    clusters = model.clusters()
    assert len(new) == 100 * 50 - len(NETWORK.links["associated"].pairs())
    assert (np.diff(new["score"]) < 1e-8).all()
    members = [(set(rnas), set(diseases)) for rnas, diseases in zip(clusters["rna"], clusters["disease"], strict=True)]
    for link in new[::23].itertuples():
        shared = [k for k, (rnas, diseases) in enumerate(members) if link.rna in rnas and link.disease in diseases]
        assert link.clusters == shared
        h = clusters["cohesiveness"].to_numpy()[shared]
        assert link.score == pytest.approx(FORMULAS[combine](h) if shared else 0, abs=1e-5)
    apart = new[new["clusters"].str.len() == 0]
    assert len(apart) and apart["strength"].is_monotonic_decreasing
    np.testing.assert_array_equal(dict(model.variants())[f"{combine.upper()}, level {level}"], model.scores_)


def test_links_within_one_type_are_listed_once_and_an_isolated_node_comes_last():
    pairs = pd.DataFrame([pair.split("-") for pair in ["a-b", "a-c", "a-d", "b-c", "b-d", "x-y"]])
    network = HeterogeneousNetwork({"user": list("abcdxyz")}, {"knows": pairs}, ends={"knows": ["user", "user"]})
    new = LpHclus().fit(network).new_links(None)
    assert new.loc[0, ["user", "other user"]].tolist() == ["c", "d"]
    assert len(new) == 21 - 6 and not new["score"][new["other user"] == "z"].any()
    with pytest.raises(NotApplicable, match="two types"):
        Hocclus2Style().fit(network)


def transfer(X, share):
    W = np.zeros((len(X), len(X)))
    r = X.sum(axis=1)
    c = X.sum(axis=0)
    for i in np.flatnonzero(r):
        for j in np.flatnonzero(r):
            W[i, j] = (X[i] * X[j])[c > 0] @ (1 / c[c > 0]) / (r[i] ** (1 - share) * r[j] ** share)
    return W


def test_ncpred_and_degree_match_their_formulas():
    A, B, known = (NETWORK.links[name].matrix.toarray() for name in ("regulates", "causes", "associated"))
    found = NcPred(0.2, 0.9).fit(NETWORK, "associated").scores_
    np.testing.assert_allclose(found, A @ transfer(A.T, 0.2) @ B @ transfer(B.T, 0.9), atol=1e-5)
    alone = NETWORK.without_links("causes", NETWORK.links["causes"].pairs())
    np.testing.assert_allclose(NcPred().fit(alone, "associated").scores_, known @ transfer(known.T, 0.5), atol=1e-5)
    assert NodeDegree().fit(NETWORK, "associated").scores_.iloc[3, 4] == known[3].sum() * known[:, 4].sum()


def test_bad_input_is_named():
    with pytest.raises(InputError, match="name the type of link"):
        LpHclus().fit(NETWORK)
    with pytest.raises(InputError, match="table 'known' has no links"):
        LpHclus().fit(HeterogeneousNetwork({"a": [1], "b": [2]}, {"known": pd.DataFrame(columns=["a", "b"])}))
    with pytest.raises(InputError, match="did you mean 'causes'"):
        LpHclus().fit(NETWORK, "cause")
    with pytest.raises(InputError, match="no pair of nodes reaches"):
        LpHclus(beta=2).fit(NETWORK, "causes")
    with pytest.raises(InputError, match="level must be from 1 to 3"):
        LpHclus().fit(NETWORK, "causes").clusters(4)
