"""Cases of finding the rows of a labels file, and of putting its labels into the table."""

import datetime
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from fewlabel import InputError, read_table
from fewlabel.core.errors import ReadingNote
from fewlabel.data.tables.labels.file import add_rows, rows_to_label
from fewlabel.data.tables.options import TableOptions
from fewlabel.data.tables.write import write_table
from fewlabel.labeling.table import LabelingOptions, LabelingTable, open_table

pytestmark = pytest.mark.filterwarnings("ignore::fewlabel.core.errors.ReadingNote")
# Files that `ask` of version 0.2.0 wrote, with labels typed in, and their tables.
RELEASED = Path(__file__).parent / "released"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, lines):
    Path(name).write_text(lines.replace("|", "\n") + "\n", encoding="utf-8")
    return Path(name)


def labels_of(table, target="y", **options):
    y = read_table(table, target, **options).y
    return "|".join("" if pd.isna(label) else str(label) for label in y)


def merged(table, *files, **options):
    paths = [save(f"labels{number}.csv", lines) for number, lines in enumerate(files)]
    return labels_of(save("table.csv", table), labels=paths, **options)


def ask(table, rows, name="asked.csv", asked_by="random", **options):
    parser = open_table(Path(table), TableOptions(**options))
    write_table(rows_to_label(parser, np.array(rows), asked_by), Path(name), parser.dialect)


def type_labels(labels, target="y", name="asked.csv"):
    pd.read_csv(name, dtype="str", keep_default_na=False).assign(**{target: labels}).to_csv(name, index=False)


@pytest.mark.parametrize(
    ("first", "second", "respelt"),
    [
        ("1.50", "1.51", "1.5"),
        ("1.5", "15", "1,5"),
        ("1200", "1.2", "1.2E+03"),
        ("2118.87", "2118.88", "2\u00a0118,87"),
        ("0050", "0500", "50"),
        ("5%", "50%", "0.05"),
        ("$12.50", "$125.00", "12.5"),
        ("0.30000000000000004", "0.3000001", "0.3"),
        ("7.6080000902602745", "7.60800009026", "7.60800009026027"),
        ("100000000000001", "100000000000002", "100000000000001.0"),
        ("2024-01-31", "2024-01-30", "31/01/2024"),
        ("2024-01-31", "2024-01-30", "1/31/24"),
        ("2024-01-31", "2024-01-30", "45322"),
        ("2024-01-31 06:30:00", "2024-01-31 06:30:01", "31.01.2024 06:30"),
        ("02/01/2024", "13/01/2024", "2024-01-02"),
        ("02/01/2024", "13/01/2024", "2/1/2024"),
        ("18:00", "06:00", "6:00:00 PM"),
        ("true", "false", "TRUE"),
        ("NA", "north", ""),
        ("café  au lait", "cafe au lait", " cafe\u0301 au lait"),
    ],
)
def test_a_cell_is_found_by_its_value(first, second, respelt):
    table = f"site;x;y|a;{second};|a;{first};"
    assert merged(table, f"site;x;y;row_in_file|a;{respelt};oak;2", drop="x") == "|oak"


@pytest.mark.parametrize(
    ("cell", "similar"),
    [
        ("1.234", "1.23"),
        ("1.2", "1200"),
        ("5 kg", "5 g"),
        ("1234567890123456789", "1234567890123456788"),
        ("1e-20", "2e-20"),
        ("aB3", "Ab3"),
        ("None", ""),
        ("2024-01-31 06:30:15", "2024-01-31 06:30"),
    ],
)
def test_a_cell_that_only_resembles_is_not_found(cell, similar):
    with pytest.raises(InputError, match=r"1 labelled row is not in the table: row 2 \(its 'x' differs\)"):
        merged(f"site,x,y|a,{cell},|b,{cell},", f"site,x,y,row_in_file|a,{similar},oak,2")


@pytest.mark.parametrize(
    ("table", "files", "options", "expected"),
    [
        pytest.param("x,y|3,|2,|1,", ["x,y,row_in_file|1,a,2"], {}, "||a", id="the number is out of date"),
        pytest.param("x,y|1,|1,|1,", ["x,y,row_in_file|1,a,3"], {}, "|a|", id="the number separates equal rows"),
        pytest.param("x,y|2,|1,|1,", ["x,y,row_in_file|1,a,2|1,b,3"], {}, "|b|a", id="equal rows get one each"),
        pytest.param("x,y|1,b|1,|2,", ["x,y,row_in_file|1,a,2"], {}, "b|a|", id="an equal row has another label"),
        pytest.param("x,y|1,|1,a", ["x,y,row_in_file|1,a,3"], {}, "|a", id="the label was copied to the table"),
        pytest.param(
            "x,y,asked_by|2,,|1,,|1,a,random", ["x,y,row_in_file|1,a,2"], {}, "||a", id="it was merged and sorted"
        ),
        pytest.param(
            "x,y|2,|1,|1,", ["x,y,row_in_file|1,a,2", "x,y,row_in_file|1,a,9"], {}, "|a|a", id="two rounds of twins"
        ),
        pytest.param("x,y|1,|1,", ["x,y,row_in_file|1,a,3"] * 2, {}, "|a", id="two copies of one round"),
        pytest.param("x,y|1,|2,", ["x,y,row_in_file|9,,2|2,a,3"], {}, "|a", id="an unlabelled row may be lost"),
        pytest.param("id,x,y|p,5,|q,6,", ["id,x,y|q,7,a"], {"id": "id"}, "|a", id="with an id, cells may change"),
        pytest.param("id,x,y|p,5,|p,6,", ["id,x,y|p,6,a"], {"id": "id"}, "|a", id="an id of replicates is a cell"),
        pytest.param("id,x,y|1.1,5,|1.10,5,", ["id,y|1.10,a"], {"id": "id"}, "|a", id="ids of one value"),
        pytest.param("x,new,y|1,5,|2,5,", ["X,Y,note|2,a,hard"], {}, "|a", id="other columns and letter case"),
        pytest.param("x|1|2", ["x,y|2,a", "x,Y|1,b"], {}, "b|a", id="the target is in the files alone"),
        pytest.param("id,t,x|p,0,1|p,1,2|q,0,3|q,1,4", ["id,y|q,a"], {"id": "id", "time": "t"}, "|a", id="long series"),
        pytest.param("s,t|1,2|3,4", ["s,t,y|3,4,a"], {"series": "all"}, "|a", id="wide series"),
    ],
)
def test_which_row_gets_a_label(table, files, options, expected):
    assert merged(table, *files, **options) == expected


@pytest.mark.parametrize(
    ("table", "file", "options", "message"),
    [
        ("x,y|1,|2,", "y,row_in_file|a,2", {}, "number alone may have changed"),
        ("x,z,y|1,5,|1,6,", "x,y,row_in_file|1,a,2", {}, r"row 2 \(its cells do not tell several rows"),
        ("id,x,y|1.1,5,|1.10,5,", "id,y,row_in_file|1.1,a,3", {"id": "id"}, "do not tell several rows"),
        ("id,x,y|p,5,|q,6,", "id,x,y|r,6,a", {"id": "id"}, "no row has this 'id'"),
        ("x,y|1,|2,", "x,y,row_in_file|1,a,2|1,b,3", {}, r"row 3 \(an equal row has another label"),
        ("x,y|2024-01-02,|2024-02-01,", "x,y|01/02/2024,a", {}, "column 'x'.*day or the month first"),
        ("x,y|1,|2,", "x,z|1,a", {}, "labels0.csv: unknown column 'y'"),
        (
            "x,z,y|1,1,|2,2,",
            "x,z,y|7,1,a|1,1,a|8,1,a|2,9,b|9,9,",
            {},
            r"3 labelled rows are not in the table: rows 2, 4 \(its 'x' differs\), row 5 \(its 'z' differs\)",
        ),
    ],
)
def test_a_label_without_a_sure_row_is_refused(table, file, options, message):
    with pytest.raises(InputError, match=message):
        merged(table, file, **options)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize(
    "file",
    ['id,y|b,"1,200"|c,950.5', "id;y|b;1.200|c;950,5", "id;y|b;1200|c;950,50"],
)
def test_numbers_are_read_by_their_own_files_decimal_mark(suffix, file):
    table = pd.DataFrame({"id": list("abc"), "x": [0.5, 1.5, 2.5], "y": [1000.25, None, None]})
    getattr(table, "to_excel" if suffix == "xlsx" else f"to_{suffix}")(f"table.{suffix}", index=False)
    assert labels_of(f"table.{suffix}", labels=save("labels.csv", file), id="id") == "1000.25|1200.0|950.5"


def test_a_number_that_may_mean_two_things_is_refused():
    pd.DataFrame({"id": list("ab"), "x": [1, 2], "y": [1000.5, None]}).to_parquet("table.parquet")
    with pytest.raises(InputError, match="may be a decimal mark or group thousands"):
        read_table("table.parquet", "y", labels=save("labels.csv", 'id,y|b,"1,200"'), id="id")
    assert labels_of("table.parquet", labels="labels.csv", id="id", decimal=".") == "1000.5|1200.0"


def test_dates_as_labels_keep_their_own_order():
    y = merged("x,y|1,13/01/1970|2,|3,", "x,y|2,01/14/1970|3,02/01/1970", task="regression")
    assert y == "12.0|13.0|31.0"


def test_a_script_gets_the_conflicts_and_how_rows_were_chosen():
    table = save("table.csv", "x,y|1,a|2,|3,|4,|5,")
    file = save("asked.csv", "x,y,Asked By|1,b,|2,a,Random.|3,b,find|4,,random")
    with pytest.warns(ReadingNote, match="row 2 keeps its 'y' 'a', not 'b' of asked.csv"):
        read = read_table(table, "y", labels=file)
    assert list(read.X) == ["x"]
    np.testing.assert_array_equal(read.at_random, [np.nan, 1, 0, 1, np.nan])
    np.testing.assert_array_equal(read_table(table, "y", labels=file, drop_unlabeled=True).at_random, [np.nan, 1, 0])
    assert read_table(table, labels=file, schema=read.schema).y.equals(read.y)
    with pytest.raises(InputError, match="its labels need `targets`"):
        read_table(table, labels=file)


def test_labels_from_votes_stay_known_as_such():
    file = save("combined.csv", "item,label,label_probability,label_origin|1,a,0.9,votes|2,b,1,gold")
    options = LabelingOptions(targets=["label"], labels=[file])
    table = LabelingTable(save("table.csv", "item,x|3,0.5|2,0.1|1,0.2"), options)
    assert table.parser["label_origin"].cells.tolist() == ["", "gold", "votes"]
    assert "label_probability" not in table.X


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_every_type_of_parquet_is_found_again_in_each_format(suffix):
    moments = pd.date_range("2024-01-08 06:00:00.123456", periods=3, freq="37h")
    table = pd.DataFrame({
        "long": 1234567890123456789 + np.arange(3),
        "double": [0.1 + 0.2, 1 / 3, 1e-20],
        "single": np.float32([0.1, 0.2, 0.3]),
        "flag": [True, False, None],
        "day": [datetime.date(1850, 1, day) for day in (1, 2, 3)],
        "moment": moments,
        "zoned": moments.tz_localize("Europe/Paris"),
        "took": pd.to_timedelta([1.5, 30, 0.25], unit="h"),
        "tags": [[1, 2], [], [3]],
        "text": ["=1+1", "two\nlines", " 007"],
        "y": list("abc"),
    })  # fmt: skip
    table.to_parquet("table.parquet")
    ask("table.parquet", [2, 0, 1], f"asked.{suffix}")
    table.assign(y=None)[::-1].to_parquet("table.parquet")
    assert labels_of("table.parquet", labels=f"asked.{suffix}", drop="tags") == "c|b|a"


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_json_records_are_found_again_in_each_format(suffix):
    records = [f'{{"n": {n}, "text": "two\\nlines", "tags": [1, "a"], "y": null}}' for n in ("1", "null", "2.5")]
    table = open_table(save("table.jsonl", "|".join(records)), TableOptions())
    asked = rows_to_label(table, np.array([2, 1]), "random").assign(y=["a", "b"])
    write_table(asked, Path(f"asked.{suffix}"), table.dialect)
    assert labels_of("table.jsonl", labels=f"asked.{suffix}", drop="tags") == "|b|a"


def test_classes_that_the_format_declares_stay_classes():
    table = save("table.arff", "@relation r|@attribute x real|@attribute y {10,20}|@data|1,10|2,?")
    y = read_table(table, labels=save("labels.csv", "x,y|2,20"), targets="y").y
    assert y.cat.categories.tolist() == ["10", "20"]


def save_photos(n_photos=8):
    Path("photos").mkdir()
    for number in range(n_photos):
        Image.new("L", (8, 8), 20 * number).save(f"photos/{number}.png")


def photo_labels(folder, labels="asked.csv"):
    table = read_table(folder, labels=labels)
    rows = zip(table.X["image"], table.y, table.at_random, strict=True)
    return {Path(path).name: label for path, label, at_random in rows if at_random == 1}


def test_an_image_is_found_by_its_content():
    save_photos()
    shutil.copy("photos/1.png", "photos/01.png")
    ask("photos", [2, 3, 4])
    type_labels(["dark", "", "light"], "label")

    Path("photos/grey").mkdir()
    Path("photos/2.png").rename("photos/grey/moved.png")
    Path("photos/3.png").rename("photos/renamed.png")
    Path("photos/0.png").rename("photos/3.png")
    expected = {"1.png": "dark", "moved.png": "grey", "renamed.png": "light"}
    assert photo_labels("photos") == expected
    Path("photos/01.png").unlink()
    assert photo_labels(Path("photos").rename("others").absolute()) == expected

    Image.new("L", (8, 8), 255).save("others/renamed.png")
    with pytest.raises(InputError, match=r"row 4 \(no row has its image"):
        photo_labels("others")


def test_a_series_of_a_ts_file_is_found_by_its_values():
    lines = ["@classLabel true a b", "@data", "1,2,3:?", "4,?,6:?", "7,8,9:?"]
    ask(save("waves.ts", "|".join(lines)), [1])
    type_labels(["b"], "label")
    del lines[2]
    assert labels_of(save("waves.ts", "|".join(lines)), "label", labels="asked.csv") == "b|"


@pytest.mark.parametrize(
    ("table", "target", "options", "expected"),
    [
        ("plants.csv", "kind", {}, "||oak||oak|fern|oak|||||fern"),
        ("waves.ts", "label", {}, "|slow|fast|||slow"),
        ("steps.csv", "label", {"id": "wave", "time": "t"}, "||slow|fast"),
    ],
)
def test_labels_files_of_the_first_release_open(table, target, options, expected):
    file = RELEASED / f"{Path(table).stem}_asked.csv"
    assert labels_of(RELEASED / table, target, labels=file, **options) == expected


def test_a_released_file_of_images_opens_and_grows():
    save_photos()
    shutil.copy(RELEASED / "photos_asked.csv", "asked.csv")
    expected = {"6.png": "light", "2.png": "dark", "1.png": "dark"}
    assert photo_labels("photos") == photo_labels(Path("photos").absolute()) == expected

    parser = open_table(Path("photos"), TableOptions(targets=["label"]))
    add_rows(Path("asked.csv"), parser, np.array([7]), "random", {"label": ["light"]})
    assert photo_labels("photos") == expected | {"7.png": "light"}


@pytest.mark.parametrize(
    ("table", "before", "after"),
    [
        pytest.param(
            "x,y|1.5,|2.25,",
            "Y;x;note;row_in_file;asked_by|a;1,5;hard;2;random",
            "Y;x;note;row_in_file;asked_by|a;1,5;hard;2;random|b;2,25;;3;find",
            id="the file keeps its spelling and its own columns",
        ),
        pytest.param(
            "x,new,y|1,p,|2,q,",
            "x,y,row_in_file,asked_by|1,a,2,random",
            "x,y,row_in_file,asked_by,new|1,a,2,random,p|2,b,3,find,q",
            id="the table has gained a column",
        ),
        pytest.param(
            ",x,x,y|0,1,5,|1,2,6,",
            ",x,x,y,row_in_file,asked_by|0,1,5,a,2,random",
            ",x,x,y,row_in_file,asked_by|0,1,5,a,2,random|1,2,6,b,3,find",
            id="names are empty or come twice",
        ),
    ],
)
def test_a_row_is_added_below_the_others(table, before, after):
    parser = open_table(save("table.csv", table), TableOptions(targets=["y"]))
    add_rows(save("asked.csv", before), parser, np.array([1]), "find", {"y": ["b"]})
    assert Path("asked.csv").read_text().splitlines() == after.split("|")
    assert labels_of("table.csv", labels="asked.csv") == "a|b"


@pytest.mark.parametrize(
    ("encoding", "options"),
    [("cp1252", {}), ("utf-16-le", {"encoding": "utf-16-le"}), ("utf-8", {"separator": ":"})],
)
def test_rounds_work_in_the_tables_own_dialect(encoding, options):
    text = "town,y\nKöln,\nGenève,\n".replace(",", options.get("separator", ","))
    Path("table.csv").write_text(text, encoding=encoding)
    ask("table.csv", [0], targets=["y"], **options)
    parser = open_table(Path("table.csv"), TableOptions(targets=["y"], **options))
    add_rows(Path("asked.csv"), parser, np.array([1]), "random", {"y": ["b"]})
    np.testing.assert_array_equal(read_table("table.csv", "y", labels="asked.csv", **options).at_random, [1, 1])


def test_no_row_is_added_to_a_file_that_would_lose_its_title():
    parser = open_table(save("table.csv", "x,z,y|1,1,|2,2,"), TableOptions(targets=["y"]))
    with pytest.raises(InputError, match="holds more than a table"):
        add_rows(save("asked.csv", "Round one||x,z,y|1,1,a"), parser, np.array([1]), "random")
