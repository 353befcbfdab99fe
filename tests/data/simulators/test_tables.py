import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor

from fewlabel import MoleculeEncoder
from fewlabel.data.simulators import qsar, structured


def numeric_targets(table):
    y = table.y.to_frame() if table.y.ndim == 1 else table.y
    return y.apply(lambda column: column.cat.codes if column.dtype == "category" else column).to_numpy(float)


@pytest.mark.parametrize("task", structured.TASKS)
def test_targets_are_seeded_and_follow_the_features_unless_all_is_noise(task):
    def score(**options):
        table = structured.load(structured.Options(**options), task)
        assert table.task == task
        X = table.X.select_dtypes(float).to_numpy()
        y = numeric_targets(table)
        return KNeighborsRegressor().fit(X[:300], y[:300]).score(X[300:], y[300:])

    assert score(seed=1) == score(seed=1) != score(seed=2)
    assert score(seed=1) > 0.2 > 0 > score(seed=1, noise=1)


@pytest.mark.parametrize(("shape", "most_parents"), [("tree", 1), ("dag", 2)])
def test_hierarchies_have_their_shape_and_closed_labels(shape, most_parents):
    table = structured.load(structured.Options(shape=shape), "hmlc")
    assert max(map(len, table.hierarchy.parents.values())) == most_parents
    for child, parents in table.hierarchy.parents.items():
        assert table.y[child].any() and all((table.y[parent] >= table.y[child]).all() for parent in parents)


def test_molecules_are_valid_and_their_fingerprints_tell_their_activity():
    table = qsar.load(qsar.Options(), "regression")
    X = MoleculeEncoder(normalize=False).fit_transform(table.X)
    y = table.y.to_numpy()
    assert len(np.unique(X, axis=0)) > 290
    assert Ridge().fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.5
