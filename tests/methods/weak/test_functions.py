import pickle

import numpy as np
import pandas as pd
import pytest

from fewlabel import ABSTAIN, InputError, apply_functions, labeling_function
from fewlabel.methods.weak.rules import draft_rules

FRAME = pd.DataFrame({"text": ["Check out", "hi"], "links": [3, 0], "score": [0.5, np.nan]}, index=["r9", "r2"])


@labeling_function()
def check_out(x):
    return 1 if "check out" in x.text.lower() else ABSTAIN


@labeling_function
def no_links(x):
    return None if x["links"] else 0


def test_votes_keep_the_index_and_the_functions_names():
    named = labeling_function(name="linked")(lambda x: x.links)
    votes = apply_functions([check_out, no_links, named, check_out], FRAME)
    assert votes.to_dict("split") == {
        "index": ["r9", "r2"],
        "columns": ["check_out", "no_links", "linked", "check_out (4)"],
        "data": [[1, -1, 3, 1], [-1, 0, 0, -1]],
    }
    assert set(votes.dtypes) == {np.dtype(int)}
    assert pickle.loads(pickle.dumps(check_out)) is check_out


def test_an_error_names_the_function_and_the_row():
    with pytest.raises(AttributeError, match="function check_out, on row 'r2'"):
        apply_functions([check_out], FRAME.assign(text=["a", None]))
    with pytest.raises(InputError, match="on row 'r9' it returned"):
        apply_functions([lambda x: [1]], FRAME)
    with pytest.raises(InputError, match="list of functions, and then a DataFrame"):
        apply_functions(FRAME, [check_out])


def test_drafted_rules_use_the_telling_columns_and_never_fire_on_a_missing_value():
    rng = np.random.default_rng(0)
    codes = np.arange(100) % 2
    X = pd.DataFrame({"noise": rng.random(100), "size": codes + rng.random(100), "kind": np.where(codes, "b", "a")})
    rules = draft_rules(X, codes, per_class=2)
    assert {(rule.column, rule.label) for rule in rules} == {("size", 0), ("size", 1), ("kind", 0), ("kind", 1)}
    assert all((codes[rule.fires(X)] == rule.label).all() for rule in rules)
    assert not any(rule.fires(X.assign(size=np.nan, kind=None)).any() for rule in rules)
