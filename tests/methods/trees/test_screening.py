import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from contract import keep_first
from fewlabel import PCTForestRegressor, PCTRegressor
from fewlabel.methods.trees.screening import SIGNIFICANCE, _is_chance

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(300, 3)), columns=list("abc"))
SITE = RNG.integers(30, size=300)
NOISE = RNG.normal(size=300)
CODINGS = [lambda X: X, pd.get_dummies]
CODINGS += [
    lambda X, kind=kind: kind(pd.get_dummies(X).astype(float)) for kind in (sparse.csr_array, sparse.csr_matrix)
]


@pytest.mark.parametrize("seed", range(20))
def test_the_verdict_is_that_of_an_analysis_of_variance(seed):
    y = NOISE[:60] + np.random.default_rng(seed).normal(0, 0.9, 30)[SITE[:60]]
    p = stats.f_oneway(*(y[SITE[:60] == level] for level in np.unique(SITE[:60]))).pvalue
    assert _is_chance(SITE[:60], y[:, None]) == (p > SIGNIFICANCE)


@pytest.mark.parametrize("coded", CODINGS)
@pytest.mark.parametrize("model", [PCTRegressor(1), PCTForestRegressor(1, random_state=0)])
def test_a_random_category_costs_little_and_a_telling_one_is_learnt(model, coded):
    wide = coded(X.assign(site=SITE.astype(str)))
    y = X["a"] + NOISE / 2
    plain = model.fit(X, keep_first(y, 60)).score(X, y)
    assert model.fit(wide, keep_first(y, 60)).score(wide, y) > plain - 0.05
    assert not model.feature_importances_[3:].any()
    assert model.fit(wide, keep_first(SITE % 3 + NOISE / 10, 100)).feature_importances_[3:].sum() > 0.4


def test_the_authors_conventions_screen_nothing():
    wide = X.assign(site=SITE.astype(str))
    assert PCTForestRegressor(1, conventions="clus").fit(wide, keep_first(NOISE, 60)).feature_importances_[3] > 0
