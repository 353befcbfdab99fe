"""Rounds of labels, and the tables that are not tidy."""

import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

FILL = "fill plants.csv --target kind --out filled.csv"


def label(path, plants, read):
    asked = read(path)
    asked.assign(kind=plants.truth[asked["row_in_file"].astype(int) - 2]).to_csv(path, index=False)


def test_rounds_grow_one_file_from_no_label_at_all(fewlabel, plants, read):
    plants.cells.assign(kind="").to_csv("plants.csv", index=False)
    for strategy in ("diverse", "diverse", "random"):
        said = fewlabel(f"ask plants.csv --target kind -n 20 --labels asked.csv --out asked.csv --strategy {strategy}")
        label("asked.csv", plants, read)
    assert "More labels have stopped paying" in said.out
    assert read("asked.csv")["sample"].nunique() == 60
    lines = fewlabel(f"{FILL} --labels asked.csv").out.splitlines()
    assert {"Wrote", "kind:", "Next:"} <= {line.partition(" ")[0] for line in lines}
    assert "It rests on the 20 rows that were drawn at random." in " ".join(lines)
    filled = read("filled.csv")
    assert (filled["kind"] == plants.truth).sum() == 60
    assert "20 rows that were drawn" in fewlabel("fill filled.csv --target kind --out again.csv").out
    assert list(read("again.csv")) == list(filled)


def test_without_a_file_only_the_tables_own_column_says_how_rows_were_drawn(fewlabel, plants):
    plants.cells.to_csv("plants.csv", index=False)
    said = fewlabel("ask plants.csv --target kind -n 25 --strategy random").out
    asked = plants.cells["sample"].isin(said.split())
    assert "also write random in a column named asked_by" in said
    labeled = plants.cells.assign(kind=plants.cells["kind"].mask(asked, plants.truth))
    labeled.to_csv("plants.csv", index=False)
    assert "25 rows" not in fewlabel(FILL).out
    labeled.assign(asked_by=np.where(asked, "random", ""))[::-1].to_csv("plants.csv", index=False)
    assert "rests on the 25 rows" in fewlabel(FILL).out


@pytest.mark.parametrize(("table", "asked"), [("csv", "xlsx"), ("xlsx", "csv"), ("parquet", "csv")])
def test_labels_find_their_rows_in_a_sorted_table_of_another_format(fewlabel, plants, table, asked):
    codes = (plants.truth == "oak").astype(int)
    cells = plants.cells.assign(height=plants.cells["height"].astype(float), kind=pd.array(codes, "Int64"))
    cells.loc[30:, "kind"] = None
    save = {"csv": "to_csv", "xlsx": "to_excel", "parquet": "to_parquet"}
    typed = cells.assign(kind=codes, row_in_file=cells.index + 2)[40:50]
    getattr(typed, save[asked])(f"asked.{asked}", index=False)
    getattr(cells[::-1], save[table])(f"plants.{table}", index=False)
    fewlabel(f"fill plants.{table} --target kind --labels asked.{asked} --out filled.csv")
    filled = pd.read_csv("filled.csv", dtype={"kind": "str"})[::-1]
    assert filled["kind"].fillna("").tolist() == [
        str(code) * (row < 30 or 40 <= row < 50) for row, code in enumerate(codes)
    ]


def test_conflicts_are_listed_and_the_first_label_stays(fewlabel, plants, read):
    plants.cells.drop(columns="kind").to_csv("plants.csv", index=False)
    plants.cells[["sample", "kind"]].to_csv("first.csv", index=False)
    Path("second.csv").write_text("SAMPLE,Kind\n0000,oak\n0001,OAK\n0050,fern\n")
    said = fewlabel(f"{FILL} --labels first.csv --labels second.csv").out
    assert "1 conflicting label:" in said
    assert ["2", "kind", "fern", "oak", "second.csv"] in map(str.split, said.splitlines())
    assert read("filled.csv")["kind"][[0, 50]].tolist() == ["fern", "fern"]


@pytest.mark.parametrize(
    ("text", "cause"), [("sample,kind\n0999,oak\n", "not in the table"), ("soil,kind\nclay,oak\n", "apart")]
)
def test_a_label_without_a_sure_row_is_refused(fewlabel, plants, text, cause):
    plants.cells.to_csv("plants.csv", index=False)
    Path("asked.csv").write_text(text)
    assert cause in fewlabel(f"{FILL} --labels asked.csv", fails=True).err


def test_probabilities_and_the_report(fewlabel, plants):
    plants.cells.to_csv("plants.csv", index=False)
    said = fewlabel(f"{FILL} --probabilities --report page.html --verbose").out
    chances = pd.read_csv("filled.csv")[["kind_probability_fern", "kind_probability_oak"]]
    np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-3)
    assert ((chances["kind_probability_oak"] > 0.5) == (plants.truth == "oak")).all()
    assert "The columns that matter most" in said
    assert all(part in Path("page.html").read_text() for part in ("are confused", "Recall", "Which columns"))
    fewlabel("fill filled.csv --target kind --out again.csv")
    assert "probability" not in Path("again.csv").read_text()


def test_a_column_of_the_users_is_not_taken_for_ours(fewlabel, plants):
    plants.cells.assign(kind_novel=plants.cells["soil"]).to_csv("plants.csv", index=False)
    assert "'kind_novel' would be replaced" in fewlabel(FILL, fails=True).err


def test_shifted_rows_get_no_score(fewlabel, plants, read):
    plants.cells.to_csv("plants.csv", index=False)
    plants.cells.assign(height=plants.cells["height"].astype(float) * 1000).to_csv("new.csv", index=False)
    said = fewlabel(f"{FILL} --predict new.csv").out
    assert "No score can be stated: the new rows differ from the training rows in 'height'" in said
    assert "accuracy" not in said
    assert (read("filled.csv")["kind_novel"] == "yes").mean() > 0.9


def test_positives_alone_are_ranked_and_hunted(fewlabel, plants, read):
    plants.cells.replace({"kind": {"fern": ""}}).to_csv("plants.csv", index=False)
    assert "one class" not in fewlabel(FILL).out
    filled = read("filled.csv")
    assert set(filled["kind_predicted"]) == {""}
    assert np.mean(plants.truth[filled["kind_predicted_rank"].astype(int) <= 40] == "oak") > 0.9
    fewlabel("ask plants.csv --target kind --find oak -n 10 --out asked.csv")
    assert set(read("asked.csv")["soil"]) == {"clay"}


@pytest.mark.parametrize(
    ("classes", "form"),
    [
        (["tall; green", "green", "tall"], "sets"),
        (["plant/tree/oak", "plant/fern", "plant/tree/elm"], "paths"),
        (["red, dark", "red, light", "n/d"], "classes"),
    ],
)
def test_cells_that_list_labels(fewlabel, read, classes, form):
    code = np.arange(90) % 3
    truth = np.array(classes)[code]
    x = np.random.default_rng(0).normal(8 * code)
    pd.DataFrame({"x": x, "kind": np.where(np.arange(90) < 45, truth, "")}).to_csv("plants.csv", index=False)
    assert f"is read as {form}" in fewlabel(FILL, "--verbose").out
    filled = read("filled.csv")
    assert (filled["kind_predicted"] == np.char.replace(truth, "tall; green", "green; tall")).mean() > 0.95
    assert filled["kind_confidence"].astype(float).mean() > 0.85


def test_time_blocks_the_folds_only_for_rows_of_another_period(fewlabel):
    random, day = np.random.default_rng(0), np.arange(400)
    cells = pd.DataFrame(
        {"day": pd.date_range("2020", periods=400), "x": random.normal(size=400), "y": random.random(400)}
    )
    for is_new, is_blocked in ((day >= 300, True), (random.random(400) < 0.25, False)):
        cells[~is_new].to_csv("old.csv", index=False)
        cells[is_new].to_csv("new.csv", index=False)
        said = fewlabel("fill old.csv --target y --time day --predict new.csv --out filled.csv --verbose").out
        assert ("whole blocks by time" in said) == is_blocked
    filled = pd.read_csv("filled.csv")
    ends = filled["y_confidence"].str.strip("[]").str.split(",", expand=True).astype(float)
    np.testing.assert_array_equal(filled[["y_predicted_low", "y_predicted_high"]], ends)


@pytest.mark.parametrize("header", [["a", "b"], False])
def test_links_alone_are_learnt_from(fewlabel, plants, read, header):
    ids = plants.cells["sample"].to_numpy()
    plants.cells[["sample", "kind"]].to_csv("plants.csv", index=False)
    pairs = [(ids[row], ids[(row + hop) % 90]) for row in range(90) for hop in (2, 14, 30)] + [("0001", "none")]
    pd.DataFrame(pairs).to_csv("links.csv", header=header, index=False)
    assert "left out (1," in fewlabel(f"{FILL} --links links.csv").out
    assert (read("filled.csv")["kind_predicted"] == plants.truth).all()
    assert "270 links" in fewlabel("ask plants.csv --target kind --links links.csv").out


@pytest.mark.parametrize("data", ["films", "films.db"])
def test_linked_tables_are_learnt_from(fewlabel, read, data):
    random, film = np.random.default_rng(0), np.arange(400) % 80
    genre = random.choice(["cartoon", "drama"], 80)
    tables = {
        "films": pd.DataFrame({"id": range(80), "genre": np.where(np.arange(80) < 30, genre, None)}),
        "users": pd.DataFrame({"id": range(400), "age": random.normal(np.where(genre[film] == "drama", 40, 15), 8)}),
        "ratings": pd.DataFrame({"film_id": film, "viewer": range(400)}),
    }
    Path("films").mkdir()
    with closing(sqlite3.connect("films.db")) as connection:
        for name, table in tables.items():
            table.to_csv(f"films/{name}.csv", index=False)
            table.to_sql(name, connection, index=False)
    said = fewlabel(f"fill {data} --target genre --key ratings.viewer=users --out filled.csv").out
    assert "ratings.film_id → films.id" in said
    assert (read("filled.csv")["genre_predicted"] == genre).mean() > 0.95
    assert "is an input" in fewlabel("ask films --target films.genre --out films/users.csv", fails=True).err
