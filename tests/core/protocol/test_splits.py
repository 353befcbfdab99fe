from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from fewlabel import InputError
from fewlabel.core.protocol.splits import Split, SplitPlan, load_splits, save_splits
from fewlabel.core.types.table import Table


def table(n=1000, n_unknown=0, **about):
    y = pd.Series(np.arange(n) % 4, dtype=float)
    y[:n_unknown] = np.nan
    return Table(pd.DataFrame({"x": range(n)}), y, **about)


def as_lists(splits):
    return [(s.repeat, s.n_labeled, list(s.labeled), list(s.unlabeled), list(s.test)) for s in splits]


def test_roles_partition_the_rows_and_label_sets_are_nested():
    splits = SplitPlan(n_labeled=(100, 25, 50), repeats=1).make(table(), seed=0)
    assert [len(split.labeled) for split in splits] == [25, 50, 100]
    for split in splits:
        assert sorted([*split.train, *split.test]) == list(range(1000))
        assert list(split.test) == list(splits[0].test)
        assert len(split.test) == 300
    assert all(set(a.labeled) < set(b.labeled) for a, b in pairwise(splits))


def test_a_count_that_leaves_under_100_unlabelled_rows_is_skipped():
    splits = SplitPlan(n_labeled=(600, 601, 5000), repeats=1).make(table(), seed=0)
    assert [split.n_labeled for split in splits] == [600]


def test_more_counts_or_repeats_leave_the_other_splits_alone():
    few = as_lists(SplitPlan(n_labeled=(50,), repeats=2).make(table(), seed=3))
    many = as_lists(SplitPlan(n_labeled=(20, 50), repeats=4).make(table(), seed=3))
    assert all(split in many for split in few)
    assert few[0][2] != few[1][2]
    assert few != as_lists(SplitPlan(n_labeled=(50,), repeats=2).make(table(), seed=4))


@pytest.mark.parametrize("max_rows", [None, 400])
def test_rows_without_a_true_label_are_only_ever_unlabelled(max_rows):
    (split,) = SplitPlan(n_labeled=(50,), repeats=1, max_rows=max_rows).make(table(n_unknown=850), seed=0)
    assert min(*split.labeled, *split.test) >= 850
    assert (len(split.labeled), len(split.test), len(split.train) + len(split.test)) == (50, 45, max_rows or 1000)


def test_per_class_draws_are_even():
    (split,) = SplitPlan(n_labeled=(8,), repeats=1, draw="per_class").make(table(), seed=0)
    assert np.bincount(split.labeled % 4).tolist() == [2, 2, 2, 2]


def test_folds_test_each_row_once_and_share_a_label_count():
    splits = SplitPlan(folds=3, repeats=3).make(table(100), seed=0)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(100))
    assert {split.n_labeled for split in splits} == {67}


def test_official_splits_are_used_in_turn():
    official = [Split(np.array([k]), np.array([5, 6]), np.array([], int)) for k in range(2)]
    splits = SplitPlan(draw="official", repeats=3).make(table(10, splits=official), seed=0)
    assert [(split.repeat, *split.labeled) for split in splits] == [(0, 0), (1, 1), (2, 0)]
    with pytest.raises(InputError, match="no official splits"):
        SplitPlan(draw="official").make(table(), seed=0)


@pytest.mark.parametrize("n_labeled", [(20, 50), (5000,)])
def test_splits_survive_their_file(tmp_path, n_labeled):
    splits = SplitPlan(n_labeled=n_labeled, max_rows=500).make(table(), seed=0)
    save_splits(splits, 1000, tmp_path / "splits.npz")
    assert as_lists(load_splits(tmp_path / "splits.npz")) == as_lists(splits)


def test_a_fraction_is_of_the_training_rows_that_have_a_label_and_draws_as_its_count_does():
    splits = SplitPlan(n_labeled=(0.01, 0.05, 20), repeats=1).make(table(1200, n_unknown=200), seed=0)
    assert [(split.budget, len(split.labeled)) for split in splits] == [("1%", 7), ("", 20), ("5%", 35)]
    assert as_lists(splits) == as_lists(SplitPlan(n_labeled=(7, 20, 35), repeats=1).make(table(1200, 200), seed=0))


def test_a_class_gets_its_labels_or_all_that_it_has_and_no_other_gets_more(tmp_path):
    data = table()
    data.y[:2] = 4
    splits = SplitPlan(labels_per_class=(1, 5), repeats=1, test_fraction=0).make(data, seed=0)
    assert [np.bincount(data.y[s.labeled].astype(int)).tolist() for s in splits] == [[1] * 5, [5, 5, 5, 5, 2]]
    save_splits(splits, 1000, tmp_path / "splits.npz")
    assert [split.budget for split in load_splits(tmp_path / "splits.npz")] == ["1 per class", "5 per class"]


def test_fewer_labels_than_classes_cannot_be_drawn_per_class():
    with pytest.raises(InputError, match="1 cannot cover 4 classes; use `labels_per_class`"):
        SplitPlan(n_labeled=(1, 5), draw="per_class").make(table(), seed=0)
