import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from fewlabel import Genere
from fewlabel.core.errors import InputError, InputWarning
from fewlabel.methods.networks.genes import genere
from fewlabel.methods.networks.genes.baselines import BaseMethod, Borda, TopK
from fewlabel.methods.networks.genes.positive_unlabeled import ensemble_size, fit_logistic, positive_unlabeled_scores

PAIRS = pd.MultiIndex.from_tuples([(a, b) for a in range(30) for b in range(30) if a != b])
TRUE = np.random.default_rng(0).random(len(PAIRS)) < 0.08


def pool():
    """Two good methods that agree, and six near-copies of a useless one."""
    noise = np.random.default_rng(1).normal(size=(10, len(PAIRS)))
    good = {f"good {k}": 2 * TRUE + noise[8] + 0.1 * noise[k] for k in range(2)}
    return pd.DataFrame(good | {f"junk {k}": noise[9] + 0.1 * noise[k] for k in range(2, 8)}, index=PAIRS)


def test_the_batch_of_logistic_regressions_matches_scikit_learn():
    rng = np.random.default_rng(0)
    positives = rng.random((40, 4)) ** 0.2
    negatives = rng.random((3, 40, 4))
    positives[:, -1] = negatives[:, :, -1] = 1
    for w, sample in zip(fit_logistic(positives, negatives, np.zeros(4)), negatives, strict=True):
        peer = LogisticRegression(tol=1e-9).fit(np.vstack([positives, sample])[:, :-1], [1] * 40 + [0] * 40)
        np.testing.assert_allclose(w, [*peer.coef_[0], *peer.intercept_], atol=1e-3)


def test_the_ensemble_matches_one_fit_after_another():
    X = np.random.default_rng(0).random((40, 2))
    is_positive = np.arange(40) < 5
    rng = np.random.RandomState(0)
    samples = rng.choice(np.arange(5, 40), (9, 5))[1:]  # The first sample only gives a starting point.
    fits = (LogisticRegression(tol=1e-9).fit(X[[*range(5), *sample]], [1] * 5 + [0] * 5) for sample in samples)
    outputs = np.array([fit.predict_proba(X)[:, 1] for fit in fits])
    drew = [(samples == row).any(axis=1) for row in range(40)]
    g = np.array([outputs[mask if mask.any() else ..., row].mean() for row, mask in enumerate(drew)])
    found = positive_unlabeled_scores(X, is_positive, 8, np.random.RandomState(0))
    np.testing.assert_allclose(found, g / g[:5].mean(), atol=1e-4)


def test_the_samples_cover_the_wanted_share():
    drawn = np.random.default_rng(0).integers(20_000, size=(ensemble_size(50, 20_000, 0.9), 50))
    assert len(np.unique(drawn)) / 20_000 == pytest.approx(0.9, abs=0.01)


@pytest.mark.parametrize("view_builder", ["kmeans", "pca"])
def test_copies_share_a_view_and_known_links_teach_which_view_to_trust(view_builder):
    known = PAIRS[TRUE][:25]
    model = Genere(2, view_builder=view_builder).fit_scores(pool(), list(known))
    assert sorted(map(len, model.views_)) == [2, 6]
    new = ~PAIRS.isin(known)
    ours, borda = (roc_auc_score(TRUE[new], fitted.scores_[new]) for fitted in (model, Borda().fit_scores(pool())))
    assert ours > 0.85 > 0.75 > borda
    listed = model.new_links()
    assert len(listed) == new.sum() and listed["score"].is_monotonic_decreasing
    assert not set(known) & set(zip(listed["regulator"], listed["target"], strict=True))


def test_each_view_gets_the_known_links_and_the_other_views_best(monkeypatch):
    calls = []

    def spy(X, is_positive, *_):
        calls.append((X[:, 0], is_positive))
        return X[:, 0]

    monkeypatch.setattr(genere, "positive_unlabeled_scores", spy)
    Genere(2, n_iter=3, fraction=0.01).fit_scores(pool(), [PAIRS[0]])
    assert [np.flatnonzero(given).tolist() for _, given in calls[:2]] == [[0], [0]]
    for (_, given), (other, _) in zip(calls[2:], [calls[1], calls[0]] * 2, strict=True):
        assert set(np.flatnonzero(given)) == {0, *np.argsort(-other)[:9]}


def test_only_ranks_matter_and_a_seed_repeats():
    model = Genere(max_estimators=20).fit_scores(pool())
    again = clone(model).fit_scores(np.exp(pool()).assign(constant=1))
    pd.testing.assert_series_equal(pickle.loads(pickle.dumps(model)).scores_, again.scores_)


def test_baselines_on_a_small_table():
    scores = pd.DataFrame({"a": [3, 2, 1], "b": [np.nan, 5, 5], "c": [1, 2, 3]}, index=PAIRS[:3])
    assert Borda().fit_scores(scores).scores_.tolist() == pytest.approx([1 / 3, 1.75 / 3, 1.75 / 3])
    assert TopK(2).fit_scores(scores).scores_.tolist() == [0, 0.5, 0.75]
    assert BaseMethod("b").fit_scores(scores).scores_.tolist() == [0, 0.75, 0.75]


@pytest.mark.parametrize(
    ("scores", "known", "message"),
    [
        (pool(), [(0, 99)], "every entry of known_links"),
        (pool()[29:], [(0, 1)], "no candidate"),
        (pool(), list(PAIRS), "too few unlabelled"),
        (pool().iloc[[0, 0, 1]], None, "twice"),
        (pool() * 0, None, "no base method"),
        (pool().reset_index(drop=True), None, "indexed by"),
    ],
)
def test_bad_input_is_named(scores, known, message):
    with pytest.raises(InputError, match=message):
        Genere().fit_scores(scores, known)


def test_unmeasured_genes_are_counted_and_left_out():
    levels = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 12))).add_prefix("G")
    expected = Borda().fit(levels, [("G1", "G4")], regulators=["G1", "G2"]).new_links()
    with pytest.warns(InputWarning) as heard:
        model = Borda().fit(levels, [("G1", "G4"), ("G1", "G77"), ("G5", "G6")], regulators=["G1", "G78", "G2"])
    pd.testing.assert_frame_equal(model.new_links(), expected)
    for warning, count in zip(heard, ["1 of 3 entries of regulators", "1 of 3 entries", "1 such of 2"], strict=True):
        assert count in str(warning.message)


def test_sparse_counts_give_the_scores_of_their_logarithms():
    counts = np.random.default_rng(0).poisson(np.exp(np.random.default_rng(1).normal(size=(30, 8))))
    pd.testing.assert_series_equal(Borda().fit(sparse.csr_array(counts)).scores_, Borda().fit(np.log1p(counts)).scores_)
