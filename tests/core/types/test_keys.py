import pandas as pd
import pytest

from fewlabel.core.errors import InputError
from fewlabel.core.types.keys import check_ids, find_rows


@pytest.mark.parametrize("ids", [[4, 7, 7], ["4", "7", " 7"], ["4", 7, "7.0"]])
def test_a_repeated_id_is_named_with_both_rows(ids):
    with pytest.raises(InputError, match=r"table 'users', row 12: id .* row 11"):
        check_ids(pd.Series(ids, index=[10, 11, 12]), "users")


def test_a_missing_id_is_named():
    with pytest.raises(InputError, match="table 'users', row 1: its code is missing"):
        check_ids(pd.Series(["a", None], name="code"), "users")


@pytest.mark.parametrize("dtype", ["float64", "Int64", "category", "object", "str"])
@pytest.mark.parametrize("ids", [[5, 7], ["5", "7"], [5.0, 7.0]])
def test_keys_match_whatever_their_type(ids, dtype):
    keys = pd.Series([7, None, 5]).astype(dtype)
    assert find_rows(keys, "ratings", pd.Series(ids), "users").tolist() == [1, -1, 0]


def test_leading_zeros_and_long_numbers_keep_ids_apart():
    assert find_rows(pd.Series(["007", "7"]), "a", pd.Series(["7", "007"]), "b").tolist() == [1, 0]
    keys = pd.Series([2**60 + 1, None], dtype="Int64")
    assert find_rows(keys, "a", pd.Series([2**60, 2**60 + 1]), "b").tolist() == [1, -1]


def test_a_dangling_key_is_named_unless_allowed():
    keys, ids = pd.Series([1, 9, 8], name="user"), pd.Series([1, 2])
    with pytest.raises(InputError, match=r"table 'ratings', row 1: user 9 is not in table 'users' \(2 such"):
        find_rows(keys, "ratings", ids, "users")
    assert find_rows(keys, "ratings", ids, "users", allow_dangling=True).tolist() == [0, -1, -1]


def test_several_columns_make_one_id():
    ids = pd.DataFrame({"code": ["a", "a", "b"], "year": [1, 2, 1]})
    check_ids(ids, "courses")
    keys = pd.DataFrame({"course": ["b", "a", "a"], "when": [1, 2, None]})
    assert find_rows(keys, "grades", ids, "courses").tolist() == [2, 1, -1]
    with pytest.raises(InputError, match="row 3: code, year 'a', 2 is already that of row 1"):
        check_ids(ids.iloc[[0, 1, 2, 1]].reset_index(drop=True), "courses")


def test_empty_tables():
    nothing = pd.Series([], dtype=object)
    check_ids(nothing, "users")
    assert len(find_rows(nothing, "ratings", pd.Series([1]), "users")) == 0
    assert find_rows(pd.Series([None]), "ratings", nothing, "users").tolist() == [-1]
