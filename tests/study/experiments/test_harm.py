from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from experiments import run_experiment
from fewlabel.core.types.table import Table
from fewlabel.study import method as method_module
from fewlabel.study.evaluation.context import Evaluation
from fewlabel.study.experiments.harm import Condition, Harm
from fewlabel.study.method import Method
from fewlabel.study.shipped import load_registry

HARM = Harm(
    name="harm",
    datasets=("d",),
    n_labeled=(20,),
    n_unlabeled=100,
    repeats=1,
    mismatch=(0.5,),
    shift=(2,),
    irrelevant=(2,),
    unlabeled=(200,),
)


def table(n_classes=6, n=900):
    rng = np.random.default_rng(0)
    y = np.arange(n) * n_classes // n
    colour = pd.Categorical(np.array(list("rgb"))[y % 3])
    X = pd.DataFrame({"row": np.arange(n), "x": y + rng.normal(0, 0.2, n), "colour": colour})
    return Table(X, pd.Series(pd.Categorical(y)))


TABLE = table()
DRAW = HARM.draw_rows(Evaluation("d", "multiclass", TABLE), 20, 0)


def parts(**changes):
    data, split = DRAW.under(replace(Condition(100), **changes))
    whole = data.X.assign(y=data.y)
    return [whole.iloc[rows] for rows in (split.labeled, split.test, split.unlabeled)]


@pytest.mark.parametrize("changes", [{"mismatch": 0.5}, {"shift": 1}, {"irrelevant": 2}, {"unlabeled": 200}])
def test_a_factor_keeps_the_labelled_and_test_rows_and_the_number_of_others(changes):
    clean, changed = parts(), parts(**changes)
    for before, after in zip(clean[:2], changed[:2], strict=True):
        pd.testing.assert_frame_equal(before, after[before.columns], check_dtype=False)
    assert [len(changed[0]), len(changed[2])] == [20, changes.get("unlabeled", 100)]


@pytest.mark.parametrize("share", [0, 0.25, 1])
def test_mismatch_is_the_share_of_rows_from_classes_that_no_other_row_has(share):
    labeled, test, unlabeled = parts(mismatch=share)
    assert (~unlabeled["y"].isin(labeled["y"])).mean() == share
    assert (~unlabeled["y"].isin(test["y"])).mean() == share
    assert pd.concat([labeled, test, unlabeled])["row"].is_unique


def test_the_baseline_has_no_class_without_a_label():
    data, split = HARM.draw_rows(Evaluation("d", "multiclass", TABLE), 2, 0).under(Condition(50))
    assert set(data.y) == set(data.y.iloc[split.labeled])


def test_a_shift_moves_the_same_rows_by_so_many_standard_deviations():
    (labeled, _, before), (*_, after) = parts(), parts(shift=1.5)
    for column in ("row", "x"):
        steps = after[column] - before[column]
        assert np.ptp(steps) < 1e-9
        assert abs(steps.mean()) == pytest.approx(1.5 * np.std([*labeled[column], *before[column]], ddof=1))
    pd.testing.assert_frame_equal(before[["colour", "y"]], after[["colour", "y"]])


def test_irrelevant_columns_look_real_but_tell_nothing_of_the_class_or_of_test_rows():
    labeled, test, unlabeled = parts(irrelevant=2)
    whole, train = pd.concat([labeled, test, unlabeled]), pd.concat([labeled, unlabeled])
    added = whole.filter(like="irrelevant")
    assert sorted(map(str, added.dtypes)) == sorted(2 * list(map(str, TABLE.X.dtypes)))
    assert added.select_dtypes("number").corrwith(whole["y"].astype(int)).abs().max() < 0.2
    assert added.select_dtypes("int").isin(set(train["row"])).all(axis=None)


def test_a_higher_level_only_adds_to_a_lower_one():
    assert set(parts(unlabeled=30)[2]["row"]) < set(parts()[2]["row"])
    fewer, more = parts(irrelevant=1)[0], parts(irrelevant=2)[0]
    pd.testing.assert_frame_equal(fewer, more[fewer.columns])


@pytest.mark.parametrize("unlabeled", ["drop", "missing"])
def test_a_method_gets_only_the_labels_and_its_twin_nothing_of_the_unlabelled_rows(monkeypatch, unlabeled):
    seen = []

    class Spy:
        def fit(self, X, y):
            seen.append((X, y))

        def predict(self, X):
            return np.zeros(len(X))

    monkeypatch.setattr(method_module, "Spy", Spy, raising=False)
    method = Method(name="spy", class_="fewlabel.study.method.Spy", encode=True, twin="twin")
    twin = method.model_copy(update={"name": "twin", "twin": None, "unlabeled": unlabeled})
    run_experiment(HARM, Evaluation("d", "multiclass", TABLE, methods=[method, twin]))
    assert [(len(y), np.isfinite(y).sum()) for _, y in seen] == [(120, 20)] * 4 + [(220, 20)] + [(20, 20)] * 5
    baseline, mismatch, shift, _, more = (X for X, _ in seen[5:])
    for other in (mismatch, shift, more):
        np.testing.assert_array_equal(baseline, other)


def run(data, task="multiclass"):
    registry = load_registry()
    evaluation = Evaluation("d", task, data, methods=[registry["Gaussians"], registry["Gaussians-EM"]])
    return run_experiment(HARM, evaluation)


def test_a_shift_misleads_em_on_classes_that_are_easy_without_it():
    scores = run(TABLE).pivot(index="variant", columns="method", values="value")
    assert scores.loc["baseline"].min() > 0.9
    assert scores.loc["shift=2", "Gaussians-EM"] < scores.loc["shift=2", "Gaussians"] - 0.05


@pytest.mark.parametrize(
    ("data", "skipped"),
    [
        (table(n_classes=2), {"mismatch=0.5"}),
        (Table(TABLE.X[["colour"]], TABLE.y), {"shift=2"}),
        (table(n=360), {"unlabeled=200"}),
        (table(n=60), set(HARM.conditions())),
        (Table(sparse.csr_array(np.eye(900)), TABLE.y), set(HARM.conditions())),
    ],
)
def test_a_condition_that_a_table_cannot_meet_is_skipped(data, skipped):
    scores = run(data)
    assert set(scores.loc[scores["status"] != "ok", "variant"]) == skipped
    assert not scores["status"].str.startswith("failed").any()
