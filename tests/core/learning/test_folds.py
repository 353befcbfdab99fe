import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedKFold

from fewlabel import InputError, SemiSupervisedKFold
from fewlabel.core.learning.folds import fold_ids


@pytest.mark.parametrize(("marker", "params"), [(None, {}), (-1, {"unlabeled": -1})])
def test_each_label_is_tested_once_and_unlabelled_rows_always_train(marker, params):
    y = pd.Series([row // 50 if row % 5 == 0 else marker for row in range(150)], index=range(150, 0, -1))
    folds = list(SemiSupervisedKFold(5, **params).split(y, y))
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(0, 150, 5))
    for train, test in folds:
        assert sorted([*train, *test]) == list(range(150))
        assert np.bincount(test // 50).tolist() == [2, 2, 2]


def test_few_labels_give_few_folds():
    y = [[1.5, None], [None, None], [None, 2.5]]
    assert SemiSupervisedKFold(5).get_n_splits(y, y) == len(list(SemiSupervisedKFold(5).split(y, y))) == 2
    with pytest.raises(InputError, match="two labelled rows"):
        list(SemiSupervisedKFold(5).split(y[:2], y[:2]))


@pytest.mark.parametrize("seed", range(5))
def test_a_group_is_never_split_and_the_folds_stay_even(seed):
    random = np.random.default_rng(seed)
    groups = random.integers(30, size=200)
    y = np.where(random.random(200) < 0.6, groups % 2, np.nan)
    tests = [test for _, test in SemiSupervisedKFold(4, random_state=seed).split(y, y, groups)]
    assert sorted(np.concatenate(tests)) == np.flatnonzero(~np.isnan(y)).tolist()
    assert sum(len(set(groups[test])) for test in tests) == len(set(groups[~np.isnan(y)]))
    assert np.ptp([len(test) for test in tests]) <= 3


def test_groups_of_one_size_are_spread_by_class():
    groups = np.arange(36) // 3
    y = (groups < 3).astype(int)
    assert [y[test].sum() for _, test in SemiSupervisedKFold(3).split(y, y, groups)] == [3, 3, 3]


def test_a_row_without_a_group_is_its_own():
    y, groups = [0, 1, 0, 1, None], pd.Series(["a", None, "a", None, "b"], index=[9, 8, 7, 6, 5])
    folds = SemiSupervisedKFold(5)
    assert sorted(test.tolist() for _, test in folds.split(y, y, groups)) == [[0, 2], [1], [3]]
    assert folds.get_n_splits(y, y, groups) == 3


@pytest.mark.parametrize(("groups", "message"), [([1, 1, 2], "two groups"), ([1, 2], "each of the 3 rows")])
def test_unusable_groups_are_refused(groups, message):
    with pytest.raises(InputError, match=message):
        list(SemiSupervisedKFold().split([0, 1, None], [0, 1, None], groups))


@pytest.mark.parametrize("seed", range(5))
def test_fold_ids_spread_classes_as_evenly_as_scikit_learn(seed):
    y = np.random.default_rng(seed).choice([0, 1, 1, 2, np.nan], 100)
    known = ~np.isnan(y)
    folds = fold_ids(y, n_folds=4, random_state=seed)
    assert (folds[~known] == -1).all()
    theirs = [np.bincount(y[known][test].astype(int)) for _, test in StratifiedKFold(4).split(y[known], y[known])]
    ours = pd.crosstab(folds[known], y[known]).to_numpy()
    np.testing.assert_array_equal(np.sort(ours, axis=0), np.sort(theirs, axis=0))


def test_fold_ids_keep_groups_whole_and_folds_even():
    groups = np.random.default_rng(0).integers(40, size=300)
    folds = fold_ids(None, groups, n_folds=5)
    assert (pd.Series(folds).groupby(groups).nunique() == 1).all()
    assert np.ptp(np.bincount(folds)) <= 4
    assert fold_ids(None, ["a"] * 3).tolist() == [0, 0, 0]
