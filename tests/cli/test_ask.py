from pathlib import Path

import pytest
from PIL import Image


def test_it_asks_about_the_row_between_the_classes_by_the_users_id(fewlabel, plants, read):
    cells = plants.cells.drop(columns="soil")
    cells.loc[50, "height"] = "6.0"
    cells.sample(frac=1, random_state=0).to_csv("in.csv", index=False)
    said = fewlabel("ask in.csv --target kind -n 1 --strategy core_set --id sample --out next.csv").out
    (asked,) = read("next.csv").itertuples()
    assert asked.sample == "0050"
    assert "0050" in said
    assert read("in.csv")["sample"][int(asked.row_in_file) - 2] == "0050"


@pytest.mark.parametrize("roles", ["--target kind", ""])
def test_a_start_without_labels_covers_the_table(fewlabel, plants, read, roles):
    plants.cells.assign(kind="").to_csv("in.csv", index=False)
    fewlabel(f"ask in.csv {roles} -n 3 --out next.csv")
    assert sorted(read("next.csv")["soil"]) == ["clay", "peat", "sand"]


def test_it_gives_the_rows_that_are_left_and_repeats_from_its_seed(fewlabel, plants, read):
    plants.cells.to_csv("in.csv", index=False)
    assert fewlabel("ask in.csv --target kind -n 9").out == fewlabel("ask in.csv --target kind -n 9").out
    fewlabel("ask in.csv --target kind -n 1000 --out next.csv")
    assert sorted(read("next.csv")["sample"].astype(int)) == list(range(30, 90))
    plants.cells.head(30).to_csv("in.csv", index=False)
    assert "Every row has a label" in fewlabel("ask in.csv --target kind").out


def test_labels_that_were_typed_into_the_list_are_not_overwritten(fewlabel, plants, read):
    plants.cells.to_csv("in.csv", index=False)
    fewlabel("ask in.csv --target kind -n 2 --out next.csv")
    read("next.csv").assign(kind="oak").to_csv("next.csv", index=False)
    assert "holds 2 labels" in fewlabel("ask in.csv --target kind --out next.csv", fails=True).err


def test_a_complete_target_does_not_hide_one_that_is_mostly_empty(fewlabel, plants, read):
    plants.cells.to_csv("in.csv", index=False)
    for _ in range(2):
        fewlabel("ask in.csv --target soil --target kind -n 4 --out next.csv")
    assert read("next.csv")["kind"].tolist() == [""] * 4


@pytest.mark.parametrize(("marker", "classes"), [("unknown", {}), ("-1", {"oak": "0", "fern": "1"})])
def test_a_likely_placeholder_is_refused_until_it_is_settled(fewlabel, plants, marker, classes):
    plants.cells.replace({"": marker, **classes}).to_csv("in.csv", index=False)
    assert "--missing if it marks unlabelled rows" in fewlabel("ask in.csv --target kind", fails=True).err
    assert "30 of them labelled" in fewlabel(f"ask in.csv --target kind --missing {marker}").out
    assert "90 of them labelled" in fewlabel(f"ask in.csv --target kind --not-missing {marker}").out


def test_every_flag_of_the_reader_arrives(fewlabel, tmp_path):
    rows = [f"1.00{at}:0{at + 1}/02/2024:>{at}:{at}:{['NA', 'a', 'A', 'x'][at % 4]}" for at in range(8)]
    (tmp_path / "in.csv").write_text("\n".join(rows), "utf-16-le")
    flags = "--header 0 --separator : --encoding utf-16-le --decimal , --no-day-first --censored-as-bound --match-case"
    said = fewlabel(f"ask in.csv {flags} --missing x --not-missing NA", "--target", "column 5", "--nominal", "column 4")
    assert "classes: A (2), NA (2) and a (2)" in said.out


@pytest.mark.parametrize("how", ["--strategy random", "--strategy diverse", "--find oak"])
def test_each_round_adds_the_stated_rows_and_counts_those_that_wait(fewlabel, plants, read, how):
    ask = f"ask in.csv --target kind -n 25 {how} --labels asked.csv --out ./sub/../asked.csv"
    Path("sub").mkdir()
    plants.cells.to_csv("in.csv", index=False)
    fewlabel(ask)
    plants.cells.sort_values("height").to_csv("in.csv", index=False)
    assert "25 earlier rows still wait" in fewlabel(ask).out
    assert "Label these 10 rows next" in fewlabel(ask).out
    assert "No new row is left to ask for. 60 earlier rows" in fewlabel(ask).out
    asked = read("asked.csv")
    assert sorted(asked["sample"].astype(int)) == list(range(30, 90))
    assert set(asked["asked_by"]) == {"find" if "find" in how else how.split()[1]}


def test_the_only_record_of_a_round_of_moved_images_is_not_replaced(fewlabel, read):
    Path("photos/dark").mkdir(parents=True)
    for number in range(6):
        Image.new("L", (8, 8), 20 * number).save(f"photos/{number}.png")
    ask = "ask photos --image-model hog --strategy random -n 2 --out asked.csv"
    assert "move each image into the folder of its class" in fewlabel(ask).out
    fewlabel(ask)
    for path in map(Path, read("asked.csv")["image"]):
        path.rename(path.parent / "dark" / path.name)
    assert "holds 2 rows" in fewlabel(ask, fails=True).err
    assert "still wait" not in fewlabel(f"{ask} --labels asked.csv").out
    assert read("asked.csv")["content_digest"].nunique() == 4
