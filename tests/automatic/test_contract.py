from contract import ClassifierContract, RegressorContract
from fewlabel import AutoClassifier, AutoRegressor


class TestAutoClassifier(ClassifierContract):
    estimator = AutoClassifier(n_folds=2, n_estimators=3)


class TestAutoRegressor(RegressorContract):
    estimator = AutoRegressor(n_folds=2, n_estimators=3)
