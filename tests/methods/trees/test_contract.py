from contract import ClassifierContract, RegressorContract
from fewlabel.methods.trees.forest import PCTForestClassifier, PCTForestRegressor
from fewlabel.methods.trees.tree import PCTClassifier, PCTRegressor

GRID = (0, 0.5, 1)
# scikit-learn exempts its own forests from these too. A tree with a fixed w passes them.
RANDOM_DRAWS = {
    f"check_sample_weight_equivalence_on_{kind}_data": "folds and bootstraps draw a repeated row's copies one by one"
    for kind in ("dense", "sparse")
}


class TestFixedTreeClassifier(ClassifierContract):
    estimator = PCTClassifier(supervision=0.5)


class TestFixedTreeRegressor(RegressorContract):
    estimator = PCTRegressor(supervision=0.5)


class TestTreeClassifier(ClassifierContract):
    estimator = PCTClassifier(supervision_grid=GRID)
    expected_failed_checks = RANDOM_DRAWS


class TestTreeRegressor(RegressorContract):
    estimator = PCTRegressor(supervision_grid=GRID)
    expected_failed_checks = RANDOM_DRAWS


class TestForestClassifier(ClassifierContract):
    estimator = PCTForestClassifier(supervision_grid=GRID, n_estimators=10)
    expected_failed_checks = RANDOM_DRAWS


class TestForestRegressor(RegressorContract):
    estimator = PCTForestRegressor(supervision_grid=GRID, n_estimators=10)
    expected_failed_checks = RANDOM_DRAWS
