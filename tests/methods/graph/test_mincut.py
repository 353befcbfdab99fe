from itertools import product

import numpy as np
import pytest

from contract import keep_first
from fewlabel import HarmonicFunction, MinCut, NotApplicable


def cut(W, labellings):
    return (W * (labellings[..., :, None] != labellings[..., None, :])).sum(axis=(-1, -2))


@pytest.mark.parametrize("seed", range(30))
def test_it_finds_the_best_of_all_labellings(seed):
    rng = np.random.default_rng(seed)
    # Whole weights tie often, and weights over 24 orders of magnitude fit no integer scale.
    weights = [rng.uniform(size=(12, 12)), rng.integers(3, size=(12, 12)), 10 ** rng.uniform(-12, 12, (12, 12))]
    W = weights[seed % 3] * (rng.uniform(size=(12, 12)) < 0.35)
    found = MinCut(anchor=0).fit(None, keep_first(np.arange(12) % 2, 3), graph=W).transduction_
    labellings = np.array([(0, 1, 0, *rest) for rest in product([0, 1], repeat=9)])
    assert found[:3].tolist() == [0, 1, 0]
    assert cut(W, found) == pytest.approx(cut(W, labellings).min(), rel=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_the_anchored_cut_is_the_best_of_all_labellings_too(seed):
    W = np.triu(np.random.default_rng(seed).uniform(size=(12, 12)) ** 6, 1)
    y = keep_first(np.arange(12) % 2, 3)
    degrees = (W + W.T).sum(axis=1)
    leaning = HarmonicFunction().fit(None, y, graph=W + W.T).transduction_
    labellings = np.array([(0, 1, 0, *rest) for rest in product([0, 1], repeat=9)])
    best = labellings[np.argmin(cut(W, labellings) + 0.1 * (labellings != leaning) @ degrees)]
    assert MinCut(anchor=0.1).fit(None, y, graph=W).transduction_.tolist() == best.tolist()


def test_rows_on_which_minimum_cuts_differ_are_even():
    chain = np.diag([2, 1, 1, 2], 1)
    model = MinCut(anchor=0).fit(None, ["a", None, None, None, "b"], graph=chain)
    assert model.label_distributions_[:, 1].tolist() == [0, 0, 0.5, 1, 1]


def test_three_classes_are_declined():
    with pytest.raises(NotApplicable, match="more than two"):
        MinCut().fit([[0], [1], [2]], ["a", "b", "c"])
