import pytest
from pydantic import ValidationError

from fewlabel.study.config import Study

SVC = {"class": "sklearn.svm.SVC", "params": {"gamma": 2}}
WRAPPER = {"name": "Mine", "class": "sklearn.semi_supervised.SelfTrainingClassifier", "params": {"estimator": SVC}}


def methods(listed, user_methods=(), **settings):
    entry = {"name": "e", "datasets": ["wine"], "methods": listed, **settings}
    study = Study(name="s", methods=list(user_methods), experiments=[entry])
    return {(method.name, method.variant): method for method in study.methods_of(study.experiments[0])}


def test_each_method_has_its_own_grid_and_the_twin_follows_all_but_what_makes_it_the_twin():
    found = methods(["SSL-RF", "SSL-PCT"], grid={"SSL-RF": {"supervision": [0, 0.5], "min_samples_leaf": [1, 5]}})
    assert [name for name, _ in found] == ["RF", "SSL-RF"] * 2 + ["SSL-RF"] * 2 + ["PCT", "SSL-PCT", "Constant"]
    assert found["SSL-RF", "supervision=0, min_samples_leaf=5"].twin_label == "RF (min_samples_leaf=5)"
    assert found["RF", "min_samples_leaf=5"].params == {"supervision": 1, "min_samples_leaf": 5}


def test_a_twin_keeps_its_default_for_a_value_that_it_does_not_take():
    found = methods(["Propagation"], sweep={"parameter": "n_neighbors", "values": [3, "all"]})
    assert [found["Propagation", value].twin_label for value in ("3", "all")] == ["k-NN (3)", "k-NN"]


@pytest.mark.parametrize("grid", [{"estimator.C": [5]}, {"estimator__C": [5]}, {"estimator": {"C": [5]}}])
def test_a_grid_reaches_into_a_class_and_so_does_the_twin(grid):
    found = methods(["Mine"], [WRAPPER], grid={"Mine": grid})
    for name in ("Mine", "Mine-supervised"):
        assert found[name, "estimator.C=5"].params["estimator"]["params"] == {"gamma": 2, "C": 5}
    assert SVC["params"] == {"gamma": 2}


def test_a_twin_that_is_the_base_learner_follows_its_parameters():
    user_methods = [WRAPPER | {"twin": "Base"}, SVC | {"name": "Base", "unlabeled": "drop"}]
    found = methods(["Mine"], user_methods, grid={"Mine": {"estimator.C": [5], "threshold": [0.6]}})
    assert found["Base", "C=5"].params == {"gamma": 2, "C": 5}


def test_a_named_twin_gets_the_values_that_a_user_tuned():
    tuned = {"name": "Mine", "class": "fewlabel.PCTClassifier", "twin": "PCT"}
    found = methods(["Mine"], [tuned | {"params": {"supervision": 0.5, "min_samples_leaf": 9}}])
    assert found["Mine-supervised", ""].params == {"supervision": 1, "min_samples_leaf": 9}
    assert methods(["Mine"], [tuned | {"params": {"supervision": 0.5}}])["Mine", ""].twin == "PCT"


@pytest.mark.parametrize(
    ("grid", "message"),
    [
        ({"mine": {"threshold": [0.5]}}, "did you mean 'Mine'"),
        ({"Mine": {"estimator.c": [1]}}, "parameter of SVC 'c'; did you mean 'C'"),
        ({"Mine": {"threshold.low": [1]}}, "needs a `class` for threshold"),
        ({"Mine": {"threshold": []}}, "at least 1 item"),
    ],
)
def test_a_bad_grid_is_refused_with_the_cause(grid, message):
    with pytest.raises(ValidationError, match=message):
        methods(["Mine"], [WRAPPER], grid=grid)
