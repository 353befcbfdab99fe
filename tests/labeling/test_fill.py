"""From a table to its fits, findings and cells."""

import numpy as np
import pandas as pd
import pytest

from fewlabel.core.errors import InputError
from fewlabel.labeling.design import design_of
from fewlabel.labeling.fill import check_fillable
from fewlabel.labeling.predictions import n_decimals
from filling import KNOWN, OAK, ROWS, fill, labels, read


@pytest.mark.parametrize(
    ("targets", "shared"),
    [
        (["kind", "shade", "mass"], [["kind", "shade"], ["mass"]]),
        (["kind", "only_oak"], [["kind"], ["only_oak"]]),
        (["tags", "kind"], [["kind"], ["tags"]]),
        (["label", "kind"], [["kind"], ["label"]]),
    ],
)
def test_which_targets_share_a_model(tmp_path, targets, shared):
    columns = {
        "kind": labels(np.where(OAK, "oak", "fern")),
        "shade": labels(np.where(ROWS % 3, "sun", "dark")),
        "mass": labels(ROWS / 7),
        "only_oak": labels(np.where(OAK, "oak", None)),
        "tags": labels(np.array(["a;b", "b", "a;c"])[ROWS % 3]),
        "label": labels(np.where(OAK, "oak", "fern")),
    }
    chosen = {name: columns[name] for name in targets}
    _, filled = fill(
        tmp_path,
        chosen | {"label_origin": labels(np.where(ROWS < 99, "votes", ""))} if "label" in chosen else chosen,
        targets,
    )
    assert [fit.targets for fit in filled.fits] == shared
    assert [target.name for target in filled.findings] == targets


def test_each_target_has_its_own_score_and_rows(tmp_path):
    noise = np.random.default_rng(1).choice(list("pqrs"), len(ROWS))
    columns = {"kind": labels(np.where(OAK, "oak", "fern")), "noise": np.where(ROWS >= 70, noise, None)}
    _, filled = fill(tmp_path, columns, ["kind", "noise"])
    kind, noise = filled.findings
    assert kind.estimate.value > 0.9
    assert noise.estimate.value < 0.5
    assert kind.predicted.tolist() == ROWS[~KNOWN].tolist()
    assert noise.predicted.tolist() == list(range(70))


def test_the_rows_to_look_at_are_the_planted_ones(tmp_path):
    height = np.random.default_rng(0).normal(2 + 8 * OAK, 0.7)
    height[[60, 61]] = 6, 500
    kind = labels(np.where(OAK, "oak", "fern"))
    kind[3] = "fern"
    _, filled = fill(tmp_path, {"height": height, "kind": kind}, ["kind"])
    (target,) = filled.findings
    assert target.doubtful[0] == 3
    assert target.novel[0] == 61
    assert np.all(np.diff(filled.output["kind_confidence"][target.least_certain]) >= 0)
    assert set(target.least_certain) == set(ROWS[~KNOWN])
    assert filled.output["kind_confidence"][target.novel].min() >= 0.5


@pytest.mark.parametrize("n_gold", [0, 40])
def test_labels_from_votes_are_learnt_from_and_never_scored(tmp_path, n_gold):
    """The votes follow the height, and the truth does so in only 70% of the rows."""
    voted = np.where(OAK, "oak", "fern")
    truth = np.where(OAK ^ (ROWS % 10 < 3), "oak", "fern")
    is_gold = n_gold > ROWS
    columns = {
        "rule": voted,
        "checked": np.where(is_gold, truth, None),
        "label": np.where(is_gold, truth, voted),
        "label_probability": np.where(is_gold, 1, 0.8),
        "label_origin": np.where(is_gold, "gold", "votes"),
        "label_sources": np.where(is_gold, "checked; rule", "rule"),
    }
    table, filled = fill(tmp_path, columns, ["label"])
    (target,) = filled.findings
    assert list(table.X) == ["height"]
    assert (filled.output["label_predicted"] == voted).mean() > 0.9
    if n_gold:
        assert target.estimate.n_scored == n_gold
        assert target.estimate.value == pytest.approx(0.7, abs=0.08)
        assert filled.output["label_confidence"].mean() < 0.85
    else:
        assert target.estimate.why_none.code == "too_few_gold"
        assert filled.output["label_confidence"].max() == 0.8


@pytest.mark.parametrize(("find", "first"), [("oak", True), ("fern", False)])
def test_rows_are_ranked_by_the_class_to_find(tmp_path, find, first):
    _, filled = fill(tmp_path, {"kind": labels(np.where(OAK, "oak", "fern"))}, ["kind"], find=find)
    assert sorted(filled.output["kind_predicted_rank"]) == (ROWS + 1).tolist()
    assert (OAK[filled.findings[0].likeliest[:20]] == first).all()


def test_the_rank_stays_when_a_hunt_has_evened_out_the_labels(tmp_path):
    is_oak = (ROWS < 40) & OAK | (ROWS > 112)
    columns = {
        "height": np.random.default_rng(0).normal(2 + 8 * is_oak),
        "kind": labels(np.where(is_oak, "oak", "fern")),
        "asked_by": np.where(KNOWN, "find", None),
    }
    _, filled = fill(tmp_path, columns, ["kind"])
    assert set(filled.findings[0].likeliest[:7]) == set(range(113, 120))


@pytest.mark.parametrize(
    ("values", "predicted", "is_log", "decimals"),
    [
        ([0, 200], [50], False, [1]),
        ([0, 0.02], [0.01], False, [5]),
        ([0, 2e6], [5], False, [0]),
        ([7, 7], [7], False, [3]),
        ([0, 0], [0], False, [3]),
        ([0.01, 20_000], [5, 0.001, 1e6], True, [3, 5, 0]),
    ],
)
def test_predictions_have_four_digits_of_the_spread(values, predicted, is_log, decimals):
    assert n_decimals(pd.Series(values), pd.Series(predicted, dtype=float), is_log).tolist() == decimals


@pytest.mark.parametrize(
    ("beside", "options", "refusal"),
    [
        ([], {}, None),
        (["kind_predicted", "kind_confidence"], {}, None),
        (["kind_probability_oak"], {}, None),
        (["kind_probability_oak"], {"probabilities": True}, "'kind_probability_oak' would be replaced"),
        (["kind_novel"], {}, "'kind_novel' would be replaced"),
        ([], {"find": "oak"}, None),
    ],
)
def test_a_column_of_the_user_is_never_replaced(tmp_path, beside, options, refusal):
    table = read(tmp_path, {"kind": labels(np.where(OAK, "oak", "fern"))} | dict.fromkeys(beside, ROWS % 3), ["kind"])
    if refusal is None:
        assert check_fillable(table, tmp_path / "out.csv", **options) is None
    else:
        with pytest.raises(InputError, match=refusal):
            check_fillable(table, tmp_path / "out.csv", **options)


def test_only_a_class_can_be_found(tmp_path):
    with pytest.raises(InputError, match="one class in each cell"):
        check_fillable(read(tmp_path, {"mass": labels(ROWS / 7)}, ["mass"]), tmp_path / "out.csv", find="3")


@pytest.mark.parametrize(
    ("new", "n_timed"),
    [(None, 120), ({"day": ROWS[:40] + 0.5}, 0), ({"day": ROWS + 500}, 40), ({}, 40)],
    ids=["own rows", "new rows between", "later rows", "new rows without a time"],
)
def test_folds_are_periods_unless_the_new_rows_lie_among_the_labelled(tmp_path, new, n_timed):
    if new is not None:
        new = {"height": np.arange(len(new.get("day", ROWS))), **new}
    table = read(tmp_path, {"day": ROWS, "mass": labels(ROWS / 7)}, ["mass"], new, time="day")
    time = design_of(table).get("time")
    assert (0 if time is None else time.notna().sum().item()) == n_timed
