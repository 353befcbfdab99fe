"""The defaults work where the textbook forms give all rows one class, and change nothing where those are sure."""

import numpy as np
import pytest
from scipy.stats import spearmanr

from contract import keep_first
from fewlabel import (
    HarmonicFunction,
    HarmonicRegressor,
    KNeighborsClassifier,
    LabelPropagation,
    MinCut,
    NeighborGraph,
    PoissonLearning,
)

METHODS = [HarmonicFunction, LabelPropagation, PoissonLearning, MinCut]


@pytest.fixture(scope="module")
def overlapping():
    """Two classes in many dimensions, and 24 labels of one against 16 of the other."""
    rng = np.random.default_rng(1)
    c = np.arange(2000) % 2
    X = rng.normal(size=(2, 25))[c] * 0.5 + rng.normal(size=(2000, 25))
    return X, c, np.where(np.arange(2000) < 48 - 16 * c, c, np.nan), NeighborGraph().fit(X)


@pytest.mark.parametrize("method", METHODS)
def test_no_method_is_far_below_its_twin_in_many_dimensions(method, overlapping):
    X, c, y, graph = overlapping
    found = method().fit(X, y, graph=graph).transduction_
    assert np.mean(found == c) > KNeighborsClassifier().fit(X, y).score(X, c) - 0.05


@pytest.mark.parametrize("textbook", [HarmonicFunction(contrast=None), MinCut(anchor=0)])
def test_the_textbook_forms_collapse_there(textbook, overlapping):
    X, c, y, graph = overlapping
    assert np.mean(textbook.fit(X, y, graph=graph).transduction_ == c) < 0.65


def test_stretching_keeps_the_order_of_rows_and_makes_none_certain(overlapping):
    X, _, y, graph = overlapping
    plain, stretched = (
        HarmonicFunction(contrast=contrast).fit(X, y, graph=graph).label_distributions_[np.isnan(y), 1]
        for contrast in (None, 0.6)
    )
    assert spearmanr(plain, stretched).statistic == pytest.approx(1)
    assert 0 < stretched.min() < stretched.max() < 1


def test_numbers_are_stretched_too(overlapping):
    X, c, y, graph = overlapping
    plain, stretched = (
        HarmonicRegressor(contrast=contrast).fit(X, 9 * y, graph=graph).score(X, 9 * c) for contrast in (None, 0.6)
    )
    assert stretched > plain + 0.2


def test_poisson_finds_about_as_many_of_a_rare_class_as_there_are():
    rng = np.random.default_rng(1)
    c = 1 * (rng.random(2000) < 0.03)
    X = rng.normal(size=(2000, 5)) + 2 * c[:, None] * [1, 1, 1, 1, 0]
    y = keep_first(c, 200)
    assert 0.5 < PoissonLearning().fit(X, y).transduction_.sum() / c.sum() < 1.5
    assert PoissonLearning(contrast=None).fit(X, y).transduction_.sum() > 2 * c.sum()


@pytest.mark.parametrize("method", METHODS)
def test_labels_that_favour_a_small_clear_class_do_not_hand_it_the_large_one(method):
    c = 1 * (np.arange(1000) < 30)
    X = np.random.default_rng(0).normal(size=(1000, 2)) + 6 * c[:, None]
    y = np.where((np.arange(1000) >= 18) & (np.arange(1000) < 35), c, np.nan)
    assert np.mean(method().fit(X, y).transduction_ == c) > 0.97
