from contract import ClassifierContract, RegressorContract
from fewlabel.methods.trees.forest import PCTForestClassifier, PCTForestRegressor
from fewlabel.methods.trees.tree import PCTClassifier, PCTRegressor

GRID = (0, 0.5, 1)
# scikit-learn exempts its own forests from these too.
RELATIVE_WEIGHTS = {
    f"check_sample_weight_equivalence_on_{kind}_data": "the median weight counts as one row, whatever its size"
    for kind in ("dense", "sparse")
}


class TestFixedTreeClassifier(ClassifierContract):
    estimator = PCTClassifier(supervision=0.5)
    expected_failed_checks = RELATIVE_WEIGHTS


class TestFixedTreeRegressor(RegressorContract):
    estimator = PCTRegressor(supervision=0.5)
    expected_failed_checks = RELATIVE_WEIGHTS


class TestTreeClassifier(ClassifierContract):
    estimator = PCTClassifier(supervision_grid=GRID)
    expected_failed_checks = RELATIVE_WEIGHTS


class TestTreeRegressor(RegressorContract):
    estimator = PCTRegressor(supervision_grid=GRID)
    expected_failed_checks = RELATIVE_WEIGHTS


class TestForestClassifier(ClassifierContract):
    estimator = PCTForestClassifier(supervision_grid=GRID, n_estimators=10)
    expected_failed_checks = RELATIVE_WEIGHTS


class TestForestRegressor(RegressorContract):
    estimator = PCTForestRegressor(supervision_grid=GRID, n_estimators=10)
    expected_failed_checks = RELATIVE_WEIGHTS
