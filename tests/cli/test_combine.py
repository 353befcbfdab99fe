from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fewlabel.data.tables.options import TableOptions
from fewlabel.labeling.origins import read_origins
from fewlabel.labeling.table import open_table

ACCURACIES = {"a": 0.95, "b": 0.8, "c": 0.7, "d": 0.6}


@pytest.fixture
def votes():
    rng = np.random.default_rng(0)
    truth = rng.random(1500) < 0.5
    cast = {name: np.where(truth ^ (rng.random(1500) > right), "yes", "no") for name, right in ACCURACIES.items()}
    wide = pd.DataFrame(cast).mask(rng.random((1500, 4)) < 0.2).rename(index="{:05}".format).rename_axis("text")
    wide.iloc[0] = None
    return wide, np.where(truth, "yes", "no")


def test_wide_and_long_votes_give_the_same_labels_and_four_sources_only_agreement(fewlabel, votes, read):
    wide, truth = votes
    wide.assign(d=wide["d"].str.upper(), batch=["spring", "autumn"] * 750).to_csv("wide.csv")
    wide.reset_index().melt("text", var_name="who", value_name="vote").to_csv("long.csv", index=False)
    said = fewlabel("combine wide.csv --out from_wide.csv --sources sources.csv").out
    fewlabel("combine long.csv --long text who vote --out from_long.csv")
    labels = read("from_wide.csv")
    pd.testing.assert_frame_equal(labels[["text", "label", "label_probability", "label_origin"]], read("from_long.csv"))
    assert labels["label"][0] == ""
    assert (labels["label"] == truth).mean() > 0.88
    sources = pd.read_csv("sources.csv")
    assert "estimated_accuracy" not in sources
    assert sources["agreement"].is_monotonic_decreasing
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


@pytest.fixture
def mails():
    """Three rules that see a cue in most mails, the mails' texts and two numbers, and the truth."""
    rng = np.random.default_rng(0)
    is_spam = rng.random(400) < 0.5
    words = np.where(is_spam[:, None], ["win", "cash", "prize", "now"], ["lunch", "at", "noon", "today"])
    table = pd.DataFrame({
        "item": [f"m{row}" for row in range(400)],
        "text": [f"dear {row} " + " ".join(rng.choice(choices, 3)) for row, choices in enumerate(words)],
        "links": rng.normal(3 * is_spam).round(1),
        "size": rng.normal(size=400).round(1),
    })  # fmt: skip
    for rule in "abc":
        cast = pd.Series(np.where(is_spam ^ (rng.random(400) < 0.2), "spam", "ham"))
        table[rule] = cast.mask((rng.random(400) < 0.3) | (np.arange(400) < 60))
    return table, pd.Series(np.where(is_spam, "spam", "ham"), table["item"])


def as_long(table):
    return table.melt([name for name in table if name not in ("a", "b", "c")], var_name="worker", value_name="label")


@pytest.mark.parametrize("layout", [pd.DataFrame, as_long])
def test_fifty_random_items_are_offered_and_their_answers_used(fewlabel, mails, read, layout):
    table, truth = mails
    layout(table).to_csv("in.csv", index=False)
    assert "50 random items in out_to_check.csv" in fewlabel("combine in.csv --out out.csv").out
    before = read("out.csv").set_index("item")
    asked = read("out_to_check.csv")
    assert (len(asked), set(asked["label"]), set(asked["asked_by"])) == (50, {""}, {"random"})
    assert asked["text"].tolist() == before["text"][asked["item"]].tolist()

    asked.assign(label=truth[asked["item"]].str.upper().to_numpy()).to_csv("out_to_check.csv", index=False)
    typed = Path("out_to_check.csv").read_bytes()
    assert "out_to_check.csv stays as it is" in fewlabel("combine in.csv --out out.csv --force").out
    layout(table[::-1]).to_csv("in.csv", index=False)
    said = fewlabel("combine in.csv --out out.csv --labels out_to_check.csv --sources s.csv").out
    assert Path("out_to_check.csv").read_bytes() == typed
    assert "50 gold labels stay as given, and correct" in said

    after = read("out.csv").set_index("item")
    gold = after[after["label_origin"] == "gold"]
    assert gold["label"].to_dict() == truth[asked["item"]].to_dict()
    assert set(gold["asked_by"]) == {"random"}
    from_votes = after.index[after["label_origin"] == "votes"]
    assert (after["label_probability"][from_votes] != before["label_probability"][from_votes]).mean() > 0.9
    np.testing.assert_allclose(pd.read_csv("s.csv")["measured_accuracy"], 0.8, atol=0.16)

    fewlabel("combine in.csv --out out.csv --labels out_to_check.csv --ask more.csv")
    assert set(read("more.csv")["item"]).isdisjoint(asked["item"])


def test_gold_labels_that_a_query_picked_are_kept_but_not_learnt_from(fewlabel, mails, read):
    table, truth = mails
    table.to_csv("in.csv", index=False)
    fewlabel("combine in.csv --out plain.csv")
    table[-30:].assign(label=truth.to_numpy()[-30:], asked_by="margin").to_csv("hard.csv", index=False)
    assert "the 30 that a query picked" in fewlabel("combine in.csv --out out.csv --labels hard.csv").out
    assert read("out.csv")["label"][-30:].tolist() == truth[-30:].tolist()
    from_votes = read("out.csv").query("label_origin == 'votes'")["label_probability"]
    assert from_votes.equals(read("plain.csv")["label_probability"][from_votes.index])


def test_of_an_earlier_output_only_the_gold_labels_count_as_gold(fewlabel, mails, read):
    mails[0].to_csv("in.csv", index=False)
    fewlabel("combine in.csv --out first.csv")
    first = read("first.csv")
    first.loc[100, ["label", "label_origin"]] = ["eggs", "gold"]
    first.to_csv("first.csv", index=False)
    for line in ("combine first.csv --out out.csv", "combine in.csv --labels first.csv --out out.csv"):
        assert "Check the spelling of eggs" in fewlabel(line).out
        assert read("out.csv").query("label_origin == 'gold'")["label"].to_dict() == {100: "eggs"}


@pytest.mark.parametrize("layout", [pd.DataFrame, as_long])
@pytest.mark.parametrize("features", [["text"], ["links", "size"], ["text", "links"]], ids="+".join)
def test_a_classifier_labels_the_items_without_a_vote(fewlabel, mails, read, layout, features):
    table, truth = mails
    table.loc[[0, 100], features] = None
    layout(table[["item", *features, *"abc"]]).to_csv("in.csv", index=False)
    assert "A classifier of" in fewlabel("combine in.csv --out out.csv").out
    labels = read("out.csv")
    assert labels["label_origin"][:60].tolist() == ["", *["classifier"] * 59]
    assert (labels["label"] == truth.to_numpy())[1:60].mean() > 0.85

    origins = read_origins(open_table(Path("out.csv"), TableOptions()), "label")
    assert origins.from_votes[1:60].all()
    assert set(origins.columns).isdisjoint(features)


def test_features_that_say_nothing_give_no_labels(fewlabel, mails, read):
    mails[0].to_csv("in.csv", index=False)
    assert "does not clearly predict" in fewlabel("combine in.csv --out out.csv --ignore text --ignore links").out
    assert set(read("out.csv")["label"][:60]) == {""}


def test_counts_that_could_pass_for_sources_must_be_named(fewlabel, mails, read):
    table, _ = mails
    table.assign(links=table["links"].round(), size=table["size"].round()).to_csv("in.csv", index=False)
    assert "--feature" in fewlabel("combine in.csv --out out.csv", fails=True).err
    for flags in ("--feature links..size", "--classes spam --classes ham"):
        assert "A classifier of links, size and text labels" in fewlabel(f"combine in.csv --out out.csv {flags}").out


def test_ages_beside_numbered_classes_are_not_taken_for_votes(fewlabel, votes):
    numbers = votes[0].map({"yes": 1, "no": 0}.get, "ignore")
    numbers.assign(age=np.arange(1500) % 80, years=np.arange(1500) % 73).to_csv("in.csv", index=False)
    assert "'age' has many values" in fewlabel("combine in.csv --out out.csv", fails=True).err
    assert "the classes 0 and 1" in fewlabel("combine in.csv --out out.csv --feature age..years").out


def test_a_column_that_differs_within_an_item_is_no_feature(fewlabel, mails, read):
    as_long(mails[0]).assign(seconds=np.arange(1200)).to_csv("in.csv", index=False)
    assert "an item's rows differ in them: seconds." in fewlabel("combine in.csv --out out.csv").out
    assert list(read("out.csv"))[:5] == ["item", "text", "links", "size", "label"]
