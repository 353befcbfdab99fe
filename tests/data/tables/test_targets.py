import numpy as np
import pytest

from fewlabel.core.errors import InputError
from fewlabel.data.catalogue import Dataset


@pytest.fixture
def load(tmp_path):
    def load(*columns, **fields):
        names = [f"y{t}" for t in range(len(columns))]
        rows = [["x", *names], *([0.5, *row] for row in zip(*columns, strict=True))]
        (tmp_path / "t.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
        return Dataset.model_validate({"name": "mine", "path": tmp_path / "t.csv", "targets": names} | fields).load()

    return load


@pytest.mark.parametrize(
    ("columns", "task"),
    [
        ([["a", "b", ""]], "binary"),
        ([[-1, 1, ""]], "binary"),
        ([["a", "b", "c"]], "multiclass"),
        ([[1, 2.5, 3]], "regression"),
        ([range(0, 400, 10)], "regression"),
        ([[0.5, 1.5]], "regression"),
        ([[1, 2, 3, 4, 5]], "multiclass"),
        ([[1, 2.5, 3], [0.1, 0.2, 0.3]], "mtr"),
        ([["a", "b", "c"], [0, 1, 0]], "mtc"),
        ([[0, 1, ""], ["TRUE", "FALSE", "FALSE"]], "mlc"),
    ],
)
def test_a_task_that_is_left_out_is_inferred(load, columns, task):
    assert load(*columns).task == task


@pytest.mark.parametrize(
    ("columns", "task", "message"),
    [
        ([range(40)], None, "dataset mine: .*40 distinct whole numbers.*set `task`"),
        ([["a", "b", "c"], [1, 2.5, 3]], None, "'y0' holds classes, but 'y1' numbers"),
        ([[f"note {i}" for i in range(30)]], None, "a text of its own"),
        ([["a", "b", "c"]], "binary", "has 3 classes"),
        ([["a", "b"]], "regression", "row 2 holds 'a'"),
        ([[1, 2]], "mtr", "needs several"),
        ([[1, 2], [1, 2]], "regression", "needs one target"),
        ([[0, 1], [0, 2]], "mlc", "'y1' holds 2"),
        ([["a+b", "b"]], "mlc", "label_separator"),
    ],
)
def test_targets_that_do_not_fit_are_refused(load, columns, task, message):
    with pytest.raises(InputError, match=message):
        load(*columns, task=task)


def test_the_task_decides_the_type(load):
    grades = [1, 2, "", 3]
    assert load(grades, task="multiclass").y.cat.categories.tolist() == [1, 2, 3]
    np.testing.assert_array_equal(load(grades, task="regression").y, [1, 2, np.nan, 3])
    assert load(["01", "02"], task="regression").y.tolist() == [1, 2]
    np.testing.assert_array_equal(load(["yes", "no"], [0, ""], task="mlc").y, [[1, 0], [0, np.nan]])


def test_cells_that_list_labels(load):
    table = load(["b; a", "", "none", "b"], label_separator=";")
    assert (list(table.y), table.hierarchy) == (["a", "b"], None)
    np.testing.assert_array_equal(table.y, [[1, 1], [np.nan, np.nan], [0, 0], [0, 1]])


def test_paths_and_prefixes_make_hierarchies(load):
    paths = load(["0/1;2", "0"], label_separator=";", task="hmlc")
    assert paths.y.to_dict("list") == {"0": [1, 1], "0/1": [1, 0], "2": [1, 0]}
    codes = load(["A01X;B02Y", "", "A02"], label_separator=";", levels=[1, 3], drop_unlabeled=True)
    assert codes.hierarchy.parents == {"A": (), "A01": ("A",), "A02": ("A",), "B": (), "B02": ("B",)}
    assert (codes.y.to_numpy().tolist(), len(codes.X)) == ([[1, 1, 0, 1, 1], [1, 0, 1, 0, 0]], 2)


def test_columns_named_by_paths_are_closed_under_ancestors(read):
    table = read("x,a/b,a\n1,1,0\n2,0,0\n", "a/b", "a", task="hmlc")
    assert table.y.to_dict("list") == {"a/b": [1, 0], "a": [1, 0]}
    assert table.hierarchy.classes == ("a/b", "a")
