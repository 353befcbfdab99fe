import numpy as np
import pandas as pd
import pytest

ACCURACIES = {"a": 0.95, "b": 0.8, "c": 0.7, "d": 0.6}


@pytest.fixture
def votes():
    rng = np.random.default_rng(0)
    truth = rng.random(1500) < 0.5
    cast = {name: np.where(truth ^ (rng.random(1500) > right), "yes", "no") for name, right in ACCURACIES.items()}
    wide = pd.DataFrame(cast).mask(rng.random((1500, 4)) < 0.2).rename(index="{:05}".format).rename_axis("text")
    wide.iloc[0] = None
    return wide, np.where(truth, "yes", "no")


def test_wide_and_long_votes_give_the_same_labels_and_the_accuracies(fewlabel, votes, read):
    wide, truth = votes
    wide.assign(d=wide["d"].str.upper(), batch=["spring", "autumn"] * 750).to_csv("wide.csv")
    wide.reset_index().melt("text", var_name="who", value_name="vote").to_csv("long.csv", index=False)
    said = fewlabel("combine wide.csv --out from_wide.csv --sources sources.csv").out
    fewlabel("combine long.csv --long text who vote --out from_long.csv")
    labels = read("from_wide.csv")
    pd.testing.assert_frame_equal(labels[["text", "label", "label_probability", "label_origin"]], read("from_long.csv"))
    assert labels["label"][0] == ""
    assert (labels["label"] == truth).mean() > 0.88
    np.testing.assert_allclose(pd.read_csv("sources.csv")["estimated_accuracy"], list(ACCURACIES.values()), atol=0.05)
    assert "Not read as sources: text and batch" in said


def test_minus_one_abstains_unless_that_is_in_doubt(fewlabel, votes, read):
    numbers = votes[0].map({"yes": 1, "no": 0}.get, "ignore").fillna(-1).astype(int)
    numbers.to_csv("in.csv", index=False)
    assert "-1 is read as no vote" in fewlabel("combine in.csv --out out.csv").out
    assert set(read("out.csv")["label"]) == {"", "0", "1"}
    numbers.replace(0, -1).to_csv("in.csv", index=False)
    assert "--classes=-1" in fewlabel("combine in.csv --out out.csv", fails=True).err
    fewlabel("combine in.csv --out out.csv --classes=-1 --classes=1")
    assert set(read("out.csv")["label"]) == {"-1", "1"}


def test_a_vote_without_an_item_is_refused_by_its_row(fewlabel, tmp_path):
    (tmp_path / "in.csv").write_text("Item,Worker,Label\nx,a,cat\n,b,dog\ny,b,dog\n")
    assert "row 3 has nothing in the column 'Item'" in fewlabel("combine in.csv --out out.csv", fails=True).err


def test_a_row_a_vote_is_not_taken_for_wide_votes_and_a_task_may_have_no_vote(fewlabel, votes, read):
    long = votes[0][:40].reset_index().melt("text", var_name="annotator", value_name="choice")
    long.assign(annotator=long["annotator"].where(long["choice"].notna())).to_csv("in.csv", index=False)
    assert "--long" in fewlabel("combine in.csv --out out.csv", fails=True).err
    fewlabel("combine in.csv --out out.csv --long text annotator choice")
    assert read("out.csv")["label"].isin(["yes", "no"]).tolist() == votes[0][:40].notna().any(axis=1).tolist()


def test_gold_labels_are_kept_against_every_vote_in_both_forms(fewlabel, votes, read):
    wide, truth = votes
    wide.iloc[1] = "no"
    wide = wide.assign(checked=["No", "YES", *truth[2:50]] + [None] * 1450)
    wide.to_csv("wide.csv")
    long = wide.reset_index().melt(["text", "checked"], var_name="who", value_name="vote")
    long.assign(checked=long["checked"].where(long["who"] == "b")).to_csv("long.csv", index=False)
    assert "50 gold labels stay" in fewlabel("combine wide.csv --gold checked --out a.csv --sources s.csv").out
    fewlabel("combine long.csv --gold checked --long text who vote --out b.csv")
    pd.testing.assert_frame_equal(read("a.csv")[["text", "label", "label_probability", "label_origin"]], read("b.csv"))
    assert read("a.csv")["label"][:50].tolist() == ["no", "yes", *truth[2:50]]
    assert pd.read_csv("s.csv")["measured_accuracy"].notna().tolist() == [True] * 4
    long.loc[0, "checked"] = "yes"
    long.to_csv("long.csv", index=False)
    assert (
        "00000 differ" in fewlabel("combine long.csv --gold checked --long text who vote --out c.csv", fails=True).err
    )
