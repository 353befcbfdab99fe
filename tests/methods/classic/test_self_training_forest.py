import numpy as np
import pytest
from scipy.stats import ttest_ind

from contract import RegressorContract
from fewlabel import PCTForestRegressor, SelfTrainingRegressor
from fewlabel.methods.classic.reliability import automatic_threshold, proximity_errors, reliabilities

pytestmark = pytest.mark.filterwarnings("ignore:No prediction was reliable")

X = np.random.default_rng(0).uniform(size=(260, 3))
TRUTH = np.column_stack([np.exp(4 * X[:, 0]), np.exp(3 * X[:, 0]) * X[:, 1]])
Y = np.where(np.arange(260)[:, None] < 60, TRUTH, np.nan)


class TestContract(RegressorContract):
    estimator = SelfTrainingRegressor(n_estimators=10, max_iter=2)


def fit(y=Y, **params):
    return SelfTrainingRegressor(n_estimators=20, **params).fit(X, y)


def test_a_round_adds_the_rows_on_which_the_trees_agree_most():
    forest = PCTForestRegressor(1, n_estimators=20).fit(X, Y[:, 0])
    chosen = 60 + np.argsort(forest.predict_trees(X[60:]).std(axis=0)[:, 0])[:15]
    model = fit(Y[:, 0], threshold=0, k_best=15, max_iter=1, patience=None)
    assert set(np.flatnonzero(model.labeled_iter_ == 1)) == set(chosen)
    y = Y[:, 0].copy()
    y[chosen] = forest.predict(X[chosen])
    np.testing.assert_allclose(model.predict(X), forest.fit(X, y).predict(X))


@pytest.mark.parametrize("patience", [0, 2])
def test_out_of_bag_stopping_keeps_the_best_forest(patience):
    model = fit(threshold=0, k_best=0.05, patience=patience, max_iter=19)
    history = model.history_
    best = model.history_["oob_error"].argmin()
    assert model.termination_condition_ == "out_of_bag"
    assert history["kept"].tolist() == [True] * (best + 1) + [False] * (patience + 1)
    errors = (model.forest_.oob_prediction_ - Y)[:60] / TRUTH[:60].std(axis=0)
    assert np.sqrt(np.nanmean(errors**2)) == pytest.approx(history["oob_error"][best])
    assert np.sum(model.labeled_iter_ > 0) == 10 * best


@pytest.mark.parametrize("reliability", ["variance", "proximity"])
@pytest.mark.parametrize("threshold", ["auto", "auto_once", "top", "search", 0.8])
def test_added_rows_are_better_predicted_than_the_rest(reliability, threshold):
    model = fit(reliability=reliability, threshold=threshold, weighted=True, patience=None, max_iter=2)
    errors = np.abs(PCTForestRegressor(1, n_estimators=20).fit(X, Y).predict(X) - TRUTH)[:, 0]
    assert errors[model.labeled_iter_ == 1].mean() < errors[60:].mean()
    if threshold in ("auto_once", "top"):
        assert model.history_["threshold"].nunique() == 1


def test_the_units_of_a_target_do_not_matter():
    np.testing.assert_array_equal(fit(Y * [1, 1024], patience=2).labeled_iter_, fit(patience=2).labeled_iter_)


def test_with_no_evidence_of_reliability_nothing_is_added():
    with pytest.warns(UserWarning, match="supervised"):
        model = fit(np.where(np.arange(260) < 2, TRUTH[:, 0], np.nan))
    assert model.labeled_iter_.max() == 0


@pytest.mark.parametrize("seed", range(6))
def test_the_automatic_threshold_follows_a_plain_loop(seed):
    rng = np.random.default_rng(seed)
    r = np.sort(rng.uniform(size=40).round(1))
    errors = rng.exponential(size=40) + seed * (1 - r)
    cuts = (i for i in range(39, 1, -1) if r[i] > r[i - 1])
    expected = next((r[i] for i in cuts if ttest_ind(errors, errors[:i], equal_var=False).pvalue < 0.05), np.inf)
    assert automatic_threshold(r[::-1], errors[::-1]) == expected


def test_proximity_by_hand():
    leaves = np.array([[0, 0], [0, 1], [0, 0], [2, 2]])
    voting = np.array([[1, 1], [0, 1], [1, 1], [1, 1]], bool)
    found = proximity_errors(leaves, voting, np.array([0, 1]), np.array([[1.0], [4.0]]))
    assert found[:, 0].tolist() == [4, np.inf, (2 * 1 + 4) / 3, np.inf]


def test_normalisations_by_hand():
    raw = np.array([[1, 7], [1, 7], [5, 7], [np.inf, 7]])
    assert reliabilities(raw, "minmax", "mean").tolist() == [0.75, 0.75, 0.25, 0.25]
    assert reliabilities(raw, "rank", "max").tolist() == [0.75, 0.75, 0.5, 0.5]
    np.testing.assert_allclose(reliabilities(raw, "standard", "min"), [0.5, 0.5, 0.5 - 2**0.5 / 8, 0])
