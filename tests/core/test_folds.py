import numpy as np
import pandas as pd
import pytest

from fewlabel import InputError, SemiSupervisedKFold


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
