import pandas as pd
import pytest

from fewlabel.labeling.vote_sources import not_sources, seems_long, votes_in

YES_NO = ["yes", "no"] * 10


def as_votes(columns):
    return {name: votes_in(pd.Series(cells)) for name, cells in columns.items()}


@pytest.mark.parametrize(
    ("name", "cells", "is_source"),
    [
        ("third", YES_NO[::-1], True),
        ("other_case", [" YES", "No"] * 10, True),
        ("rule_of_one_class", ["yes", None] * 10, True),
        ("rule_of_a_class_of_its_own", ["maybe", None] * 10, True),
        ("silent", [None] * 20, True),
        ("abstains", ["abstain", "-1", "yes", "-1.0"] * 5, True),
        ("text", [f"text {number}" for number in range(20)], False),
        ("batch", ["spring", "autumn"] * 10, False),
        ("constant", ["site A"] * 20, False),
        ("ID", YES_NO, False),
    ],
)
def test_a_source_votes_for_what_the_others_do(name, cells, is_source):
    texts = as_votes({"first": YES_NO, "second": YES_NO, name: cells})
    assert not_sources(texts, 20) == ([] if is_source else [name])


@pytest.mark.parametrize(
    ("columns", "is_long"),
    [
        ({"a": YES_NO, "b": YES_NO}, False),
        ({"a": YES_NO, "b": ["yes", "yes", "no", "no"] * 5}, False),
        ({"worker": ["ann", "bo"] * 10, "label": YES_NO}, True),
        ({"worker": ["ann", "bo"], "label": ["yes", "no"]}, False),
        ({"a": YES_NO, "rule": ["maybe"] * 20}, False),
    ],
)
def test_columns_that_never_agree_are_long_votes(columns, is_long):
    assert seems_long(list(as_votes(columns).values())) == is_long
