from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score

from fewlabel.core.errors import InputError
from fewlabel.methods.networks.genes import pool
from fewlabel.methods.networks.genes.pool import base_scores

RNG = np.random.default_rng(0)
X = (RNG.normal(size=(30, 6)) @ RNG.normal(size=(6, 6))).round()
S = pool.pearson(X) * (1 - np.eye(6))


@pytest.mark.parametrize("n", [29, 30])
@pytest.mark.parametrize("measure", ["Pearson", "Spearman", "Kendall"])
def test_correlations_match_pandas(measure, n):
    expected = pd.DataFrame(X[:n]).corr(measure.lower()).abs()
    np.testing.assert_allclose(pool.MEASURES[measure](X[:n]), expected, atol=1e-6)


def test_mutual_information_matches_scikit_learn():
    bins = [pd.cut(column, 3, labels=False, right=False) for column in X.T]
    expected = [[mutual_info_score(a, b) for b in bins] for a in bins]
    np.testing.assert_allclose(pool.mutual_information(X), expected, atol=1e-5)


def test_schemes_match_plain_loops():
    pruned = S.copy()
    z = np.zeros((6, 6))
    picked = np.zeros((6, 6))
    for i, j, k in permutations(range(6), 3):
        pruned[i, j] *= S[i, j] >= min(S[i, k], S[k, j])
    for target in range(6):
        left = [gene for gene in range(6) if gene != target]
        chosen = []
        z[target, left] = ((S[target, left] - S[target, left].mean()) / S[target, left].std()).clip(0)
        while left:
            merit, gene = max((S[target, g] - (S[g, chosen].mean() if chosen else 0), g) for g in left)
            if merit <= 0:
                break
            picked[target, gene] = merit
            chosen.append(left.pop(left.index(gene)))
    np.testing.assert_allclose(pool.aracne(S), pruned)
    np.testing.assert_allclose(pool.clr(S) * (1 - np.eye(6)), np.hypot(z, z.T))
    np.testing.assert_allclose(pool.mrnet(S), np.maximum(picked, picked.T))


def test_lagged_correlation_tells_the_direction_and_stays_within_a_series():
    levels = np.random.default_rng(1).normal(size=(40, 3))
    levels[2:, 1] = levels[:-2, 0]
    scores = base_scores(levels, series=[0, 1] * 20)["lagged correlation"]
    assert scores[0, 1] == pytest.approx(1) and scores[1, 0] < 0.5


def test_units_do_not_matter_and_a_constant_gene_scores_nothing():
    frame = pd.DataFrame(np.random.default_rng(2).normal(size=(20, 5)), columns=list("abcde")).assign(flat=0.1)
    frame.loc[3, "b"] = np.nan
    scores = base_scores(frame)
    pd.testing.assert_frame_equal(base_scores(frame.assign(a=1000 * frame["a"] + 7)), scores, atol=1e-4)
    assert not scores.loc["flat"].any(axis=None)
    pd.testing.assert_frame_equal(base_scores(frame, regulators=["c", "a"]), scores.loc[["a", "c"]])


@pytest.mark.parametrize(
    ("expression", "more", "message"),
    [
        (pd.DataFrame(X).assign(sample="s"), {}, "column 'sample' does not hold numbers"),
        (pd.DataFrame(X, columns=list("abcdea")), {}, "two columns for the gene 'a'"),
        (np.where(X[4, 1] == X, np.inf, X), {}, "is infinite"),
        (X[:0], {}, "at least three samples"),
        (np.ones((3, 2001)), {}, "past the limit"),
        (X, {"regulators": [9]}, "every entry of regulators names a gene that expression lacks, such as 9"),
        (X, {"series": range(30)}, "too few follow"),
    ],
)
def test_bad_input_is_named(expression, more, message):
    with pytest.raises(InputError, match=message):
        base_scores(expression, **more)
