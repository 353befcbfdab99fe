from types import SimpleNamespace

import numpy as np
import pytest
from sklearn.datasets import load_diabetes, load_iris
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression

from fewlabel import InputError, query, query_strategy

X, CODES = load_iris(return_X_y=True)
IS_LABELED = np.arange(150) % 10 == 0
NAMES = np.where(IS_LABELED, np.array(["ash", "fir", "oak"], object)[CODES], None)


def smallest_margins(X, y, n, model, random_state):
    pool = np.flatnonzero(np.isnan(y))
    ranked = np.sort(model.predict_proba(X[pool]), axis=1)
    return pool[np.argsort(ranked[:, -1] - ranked[:, -2])[:n]]


@pytest.mark.parametrize("strategy", [smallest_margins, query_strategy("margin")], ids=["ours", "built-in"])
def test_a_function_picks_as_the_strategy_of_that_name(strategy):
    picks = query(X, NAMES, 5, strategy, 0, estimator=LogisticRegression())
    assert picks.tolist() == query(X, NAMES, 5, "margin", 0, estimator=LogisticRegression()).tolist()


def test_a_built_in_strategy_takes_a_model_of_a_plain_class():
    fitted = LogisticRegression().fit(X[IS_LABELED], CODES[IS_LABELED])
    plain = SimpleNamespace(fit=None, predict_proba=fitted.predict_proba, classes_=fitted.classes_)
    y = np.where(IS_LABELED, CODES, np.nan)
    assert query_strategy("margin")(X, y, 5, plain, 0).tolist() == smallest_margins(X, y, 5, fitted, 0).tolist()


def labels_and_predictions(X, y, **options):
    """What a strategy is told of the labelled rows, and what its model predicts for them."""
    seen = []

    def spy(X, y, n, model, random_state):
        is_unlabeled = y != y
        seen.extend([y[~is_unlabeled], model.predict(X[~is_unlabeled])])
        return np.flatnonzero(is_unlabeled)[:n]

    query(X, y, 2, spy, 0, **options)
    return seen


def test_a_function_gets_the_labels_as_its_model_knows_them():
    labels, predicted = labels_and_predictions(X, NAMES)
    assert labels.tolist() == predicted.tolist() == CODES[IS_LABELED].tolist()

    frozen = FrozenEstimator(LogisticRegression(C=100, max_iter=1000).fit(X[IS_LABELED], NAMES[IS_LABELED]))
    labels, predicted = labels_and_predictions(X, NAMES, estimator=frozen)
    assert labels.tolist() == predicted.tolist() == NAMES[IS_LABELED].tolist()

    features, numbers = load_diabetes(return_X_y=True)
    labels, predicted = labels_and_predictions(features[:150], np.where(IS_LABELED, numbers[:150] + 0.5, np.nan))
    assert labels.tolist() == (numbers[:150] + 0.5)[IS_LABELED].tolist()
    assert np.corrcoef(labels, predicted)[0, 1] > 0.8


@pytest.mark.parametrize(
    ("picks", "message"),
    [
        ([1], "must return 2 positions"),
        ([1.0, 2.0], "must return 2 positions"),
        (None, "must return 2 positions"),
        ([1, 1], "twice"),
        ([1, 10], "picked 10"),
        ([1, -1], "picked -1"),
    ],
)
def test_wrong_picks_are_refused(picks, message):
    with pytest.raises(InputError, match=message):
        query(X, NAMES, 2, lambda *_: picks, estimator=LogisticRegression())
