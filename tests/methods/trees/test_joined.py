import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from fewlabel import PCTForestClassifier

RNG = np.random.default_rng(0)
NUMBERS = np.where(RNG.random((60, 4)) < 0.1, np.nan, RNG.poisson(1, (60, 4)))


@pytest.mark.parametrize(
    "X", [pd.DataFrame(NUMBERS).add_prefix("x").assign(soil=RNG.choice(list("abcd"), 60)), sparse.csr_array(NUMBERS)]
)
def test_a_few_rows_get_the_answers_that_they_get_among_many_and_leave_the_pickle_alone(X):
    model = PCTForestClassifier(1, n_estimators=7).fit(X, np.arange(60) % 3)
    size = len(pickle.dumps(model))
    few = [model.predict_proba(X[at : at + 3]) for at in range(0, 60, 3)]
    np.testing.assert_allclose(np.vstack(few), model.predict_proba(X))
    assert len(pickle.dumps(model)) == size
