import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

from fewlabel import InputError, apply_functions
from fewlabel.core.errors import InputWarning
from fewlabel.core.types.votes import Votes, check_votes

COUNTS = [[2, 0], [0, 0], [1, 1]]


@pytest.mark.parametrize(
    ("votes", "classes"),
    [
        ([[0, 0], [-1, -1], [0, 1]], [0, 1]),
        (np.array([[3, 3], [np.nan, -1], [3, 7]]), [3, 7]),
        ([["a", "a"], [-1, None], ["a", "b"]], ["a", "b"]),
        ([["a", " a "], ["", "-1"], ["a", "b"]], ["a", "b"]),
        ([[-1, -1], [None, np.nan], [-1, 1]], [-1, 1]),
        ([["-1", "-1"], [None, ""], ["-1", "1"]], ["-1", "1"]),
        (pd.DataFrame([[False, False], [-1, -1], [False, True]]), [False, True]),
        (pd.DataFrame([[1, 1], [None, None], [1, 2]], dtype="Int64"), [1, 2]),
        (pd.DataFrame([["a", "a"], [None, None], ["a", "b"]], dtype="category"), ["a", "b"]),
        (np.ma.masked_array([[0, 0], [0, 1], [0, 1]], [[0, 0], [1, 1], [0, 0]]), [0, 1]),
        (pa.table({"al": ["a", None, "a"], "bo": ["a", None, "b"]}), ["a", "b"]),
        (np.array([["a", "a"], [np.nan, "N/A"], ["a", "b"]]), ["a", "b"]),
        ([[3, "3"], [" ", "nan"], [3.0, 7]], [3, 7]),
    ],
)
def test_every_way_to_abstain_gives_the_same_counts_and_the_users_own_classes(votes, classes):
    votes = check_votes(votes)
    assert votes.counts.tolist() == COUNTS
    assert [(type(own), own) for own in votes.classes.tolist()] == [(type(own), own) for own in classes]


def test_a_full_matrix_of_minus_one_and_one_has_two_classes_unless_told_otherwise():
    with pytest.warns(InputWarning, match="classes -1 and 1"):
        assert check_votes([[-1, 1]]).counts.tolist() == [[1, 1]]
    assert check_votes([[-1, 1]], classes=[0, 1]).counts.tolist() == [[0, 1]]
    rules = apply_functions([lambda row: 1, lambda row: None], pd.DataFrame({"x": [0]}))
    assert check_votes(rules).counts.tolist() == [[0, 1]]


def test_long_rows_may_be_an_arrow_table():
    table = pa.table({"item": [1, 1, 2, 3, 3], "worker": list("ababa"), "label": ["x", "x", None, "x", "y"]})
    assert check_votes(table).counts.tolist() == COUNTS


@pytest.mark.parametrize("columns", [["item", "worker", "label"], ["Task", " SOURCE", "Label"]])
def test_long_rows_keep_the_order_of_first_appearance(columns):
    rows = [["z", "bo", "a"], ["z", "al", "a"], ["m", "bo", None], ["b", "bo", "a"], ["b", "al", "b"], [None] * 3]
    votes = check_votes(pd.DataFrame(rows, columns=columns).assign(seconds=3))
    assert (list(votes.items), list(votes.sources), votes.counts.tolist()) == (["z", "m", "b"], ["bo", "al"], COUNTS)


def test_a_source_has_one_vote_however_often_it_repeats_itself():
    votes = Votes.from_long([1, 1, 2, 2], ["al"] * 4, ["a", "a", "a", "b"])
    assert votes.counts.tolist() == [[1, 0], [0.5, 0.5]]


@pytest.mark.parametrize(
    ("votes", "classes", "message"),
    [
        ([0, 1], None, "items × sources"),
        (np.empty((0, 3)), None, "no votes"),
        ([[0.3, 0.9]], None, "not a score"),
        ([["spam", "sapm"]], ["ham", "spam"], "unknown class 'sapm'; did you mean 'spam'"),
        ([[0, 1]], [0, 0, 1], "each class once"),
        (sparse.eye_array(3), None, "cannot tell class 0"),
        (pd.DataFrame({"item": [1, None], "worker": "al", "label": "a"}), None, "vote 2 names no item"),
        (np.arange(12_000)[:, None], None, "too many"),
    ],
)
def test_bad_votes_are_refused_with_the_cause(votes, classes, message):
    with pytest.raises(InputError, match=message):
        check_votes(votes, classes)


@pytest.mark.parametrize("names", [["item_id", "worker_id", "label"], ["HITId", "WorkerId", "Answer"], ["a", "b", "c"]])
def test_a_row_a_vote_is_read_as_long_or_refused(names):
    rows = pd.DataFrame(
        [(f"img{i}", f"u{j}", "yes" if i % 2 else "no") for i in range(20) for j in range(3)], columns=names
    )
    if names[0] == "a":
        with pytest.raises(InputError, match="each row is one vote"):
            check_votes(rows)
    else:
        assert check_votes(rows).counts.tolist() == [[3, 0], [0, 3]] * 10
