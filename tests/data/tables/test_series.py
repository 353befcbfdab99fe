import io
import pickle

import numpy as np
import pandas as pd
import pytest

from fewlabel import InputError, read_table
from fewlabel.core.protocol.splits import SplitPlan
from fewlabel.core.types.series import check_series
from fewlabel.data.catalogue import Dataset
from fewlabel.data.readers import table as table_reader

pytestmark = pytest.mark.filterwarnings("ignore::fewlabel.data.tables.notes.ReadingNote")

HEAD = "# A remark\n@problemName waves\n@classLabel true up down\n@data\n"
CASES = [[[1, 2, 3], [0, np.nan, 5]], [[3, 2, 1], [7, 7, 8]], [[4, 4, 6], [1, 1, 2]]]
LONG = (
    "id,t,a,b,label\nx,1,1,0,up\ny,2,2,7,\nx,3,3,5,\ny,1,3,7,down\nx,2,2,,up\ny,3,1,8,\nz,1,4,1,\nz,2,4,1,\nz,3,6,2,\n"
)
BY_ID = {"id": "id", "time": "t"}
SOURCES = [("pulse", 0, 70), ("temperature", 0.01, 37.5)]
STAMPED_HEAD = "@timeStamps true\n" + HEAD
STACKED = pd.read_csv(io.StringIO(LONG)).melt(["id", "t", "label"], var_name="kind").dropna(subset="value")


def with_minutes(case, label):
    channels = [",".join(f"(2020-01-01 10:0{t}:00,{value})" for t, value in enumerate(row)) for row in case]
    return ":".join([*channels, label]) + "\n"


@pytest.fixture
def read(tmp_path):
    def read(text, name="waves.csv", **options):
        (tmp_path / name).write_text(text)
        return read_table(tmp_path / name, **options)

    return read


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (HEAD + "1,2,3:0,?,5:up\n\n3,2,1:7,7,8:down\r\n4,4,6:1,1,2:?\n", {}),
        (HEAD.upper() + "1, 2, 3:0,-99,5: up\n3,2,1:7,7,8:down\n4,4,6:1,1,2:\n", {"missing": "-99"}),
        (
            "@timeStamps true\n" + HEAD + "(0,1),(1,2),(2,3):(2,5),(0,0):up\n(5,3),(6,2),(7,1):(5,7),(6,7),(7,8):down\n"
            "(0,4),(1,4),(2,6):(0,1),(1,1),(2,2):?",
            {},
        ),
        (STAMPED_HEAD + "".join(map(with_minutes, CASES, ["up", "down", "?"])), {}),
        (STACKED.to_csv(index=False), BY_ID),
        (STACKED[::-1].sort_values("id", kind="stable").to_csv(index=False), BY_ID | {"series": "value"}),
        (STACKED.replace({"kind": {"a": "0", "b": "1"}}).to_csv(index=False), BY_ID),
        (STACKED.assign(unit=STACKED["kind"] + "m").to_csv(index=False), BY_ID | {"targets": "label"}),
        (STACKED.to_csv(index=False), BY_ID | {"series": ["Kind", "value"]}),
        ("a1,a2,a3,b1,b2,b3,label\n1,2,3,0,,5,up\n3,2,1,7,7,8,down\n4,4,6,1,1,2,\n", {"series": ["a1..a3", "b1..b3"]}),
        (LONG, BY_ID),
        (LONG.replace(",", ";"), {**BY_ID, "series": ["A", "B"], "targets": "label"}),
    ],
)  # fmt: skip
def test_every_layout_gives_the_same_series(read, text, options):
    table = read(text, **options)
    np.testing.assert_array_equal(table.X["series"].tolist(), CASES)
    assert table.X.columns.tolist() == ["series"]
    assert table.y.tolist()[:2] == ["up", "down"]
    assert table.y.isna().tolist() == [False, False, True]


def test_a_ucr_file_has_its_label_first_unless_another_target_is_named(read):
    text = "2\t0.5\t1e-1\t3\tNaN\n-1\t4\t5\t6\t7\n"
    table = read(text, "Waves_TRAIN.tsv")
    np.testing.assert_array_equal(table.X["series"].tolist(), [[[0.5, 0.1, 3, np.nan]], [[4, 5, 6, 7]]])
    assert table.y.tolist() == [2, -1]
    resaved = read(text.replace("\t", ";").replace(".", ","), "Waves_TEST.TSV", schema=table.schema)
    np.testing.assert_array_equal(resaved.X["series"].tolist(), table.X["series"].tolist())
    assert read(text, "Waves_TRAIN.tsv", targets="column 4").y.tolist() == [3, 6]


def test_a_skipped_time_is_a_gap_and_a_constant_column_a_feature(read):
    days = ["2020-01-01", "2020-01-02", "2020-01-03", "2020-01-05"]
    rows = [
        f"{name},{day},{age},{value},{age > 5}" for name, age in (("p", 3), ("q", 9)) for value, day in enumerate(days)
    ]
    table = read("series,day,age,value,old\n" + "\n".join(rows), id="series", time="day")
    np.testing.assert_array_equal(table.X["series of values"][1], [[0, 1, 2, np.nan, 3]])
    assert table.X["age"].tolist() == [3, 9]


def stamped_files(cases):
    """Series of one channel, each a mapping from time to value, as a .ts file and as a long table."""
    lines = [",".join(f"({time},{value})" for time, value in case.items()) + ":up\n" for case in cases]
    rows = [f"{number},{time},{value},up\n" for number, case in enumerate(cases) for time, value in case.items()]
    return [(STAMPED_HEAD + "".join(lines), {}), ("id,t,v,label\n" + "".join(rows), BY_ID)]


@pytest.mark.parametrize("layout", range(2))
def test_all_series_share_one_time_step_and_so_does_a_later_file(read, layout):
    usual = {10 * step: step for step in range(9)}
    slow = {0: 1, 20: 2, 40: 3}
    fast = {0: 1, 4: 3, 8: 5, 12: 7}
    text, options = stamped_files([usual, slow, fast])[layout]
    table = read(text, **options)
    np.testing.assert_array_equal(table.X["series"][1], [[1, np.nan, 2, np.nan, 3]])
    np.testing.assert_array_equal(table.X["series"][2], [[2, 6]])

    alone = read(stamped_files([slow])[layout][0], schema=table.schema)
    np.testing.assert_array_equal(alone.X["series"][0], table.X["series"][1])


def test_months_are_equal_steps(read):
    months = pd.date_range("2000-01-01", periods=200, freq="MS").strftime("%Y-%m-%d")
    for text, options in stamped_files([dict(zip(months, np.arange(200) % 7, strict=True))]):
        np.testing.assert_array_equal(read(text, **options).X["series"][0], [np.arange(200) % 7])


def test_a_later_stacked_table_keeps_each_channel_in_its_place(read):
    first = read(STACKED.to_csv(index=False), **BY_ID)
    later = read("id,t,kind,value\nq,1,B,5\nq,2,B,6\nq,1,c,9\nq,2,c,9\n", schema=first.schema)
    np.testing.assert_array_equal(later.X["series"][0], [[np.nan, np.nan], [5, 6]])


def test_sources_that_are_never_measured_together_do_not_merge_by_default(read):
    rows = [f"p,{step + offset},{kind},{value},a\n" for step in range(3) for kind, offset, value in SOURCES]
    text = "id,t,kind,value,label\n" + "".join(rows)
    with pytest.raises(InputError, match=r"'kind' take turns .* name both columns with `series`"):
        read(text, **BY_ID)
    assert read(text, **BY_ID, series=["kind", "value"]).X["series"][0].tolist() == [[70] * 3, [37.5] * 3]


def test_a_state_that_lasts_is_no_source(read):
    rows = [f"p,{step},{'rest' if step < 5 else 'run'},{step % 3},a\n" for step in range(10)]
    assert read("id,t,phase,value,label\n" + "".join(rows), **BY_ID).X["series"][0].shape == (1, 10)


def test_a_file_may_have_more_channels_than_time_steps(read):
    table = read(HEAD + "1,2:3,4:5,6:up\n2,1:4,3:6,9:down\n", missing="9")
    assert check_series(pickle.loads(pickle.dumps(table.X))).lengths.tolist() == [2, 2]


def test_a_row_number_is_no_channel(read):
    frame = pd.DataFrame({"id": np.arange(40) // 10, "t": np.arange(40) % 10, "v": np.arange(40) % 3, "y": "a"})
    assert read(frame.to_csv(), **BY_ID).X["series"][0].shape == (1, 10)


def test_a_later_file_gives_the_same_columns_to_its_series(read):
    first = read("y,u,v,w\n0.5,1,2,3\n0.7,4,5,7\n", targets="y", series="all")
    later = read("w,y,v,u\n9,0.1,8,7\n", schema=first.schema)
    assert later.X["series"][0].tolist() == [[7, 8, 9]]
    assert read("w,v,u,y\n9,8,7,0\n", series="u..w").X["series"][0].tolist() == [[7, 8, 9]]
    with pytest.raises(InputError, match="series of 2 channels"):
        read(HEAD + "1,2:up\n", schema=read(HEAD + "1,2:3,4:up\n").schema)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("@problemName waves\n1,2:up\n", {}, "no line @data"),
        (HEAD, {}, "no rows"),
        (HEAD + "1,2:up\n1,x:up\n", {}, "line 6: .*'x'"),
        (HEAD + "1,2:3,4:up\n1,2:3,4\n", {}, "line 6: it must end in a colon and a declared label"),
        (HEAD + "1,2:3,4:up\n1,2:up\n", {}, "line 6: it has 1 channels"),
        (HEAD + "1,inf:up\n", {}, "line 5: it holds an infinite"),
        (LONG + "x,4,1,1,down\n", {**BY_ID, "targets": "label"}, "'label' changes within the 'id' 'x'"),
        (LONG + "x,3,1,1,\n", BY_ID, "rows 4 and 11 have the same id and time"),
        ("id,t,v,y\n" + "".join(f"p,{t},{t % 2},a\n" for t in range(9)) + "p,8,1,a\n", BY_ID, "rows 10 and 11 have"),
        (STACKED.to_csv(index=False) + "x,9,,,1\n", BY_ID, "row 19 lacks its 'kind'"),
        (STACKED.to_csv(index=False), BY_ID | {"series": "kind=c"}, "row 2 has none of the channels"),
        (STAMPED_HEAD + "(0,1),(1,2):up\n(2020-01-01,1):up\n", {}, "line 7: .* all dates, or all numbers"),
        (STAMPED_HEAD + "(0,1),(1,2,3):up\n", {}, r"line 6: it must hold \(time,value\) pairs"),
        (LONG + ",4,1,1,\n", BY_ID, "row 11 lacks its 'id'"),
        ("a,b,c,y\n1,2,3,4\n", {"series": "a..y", "targets": "y"}, "'y' is named with `series`"),
        ("a,b,c,d,e,y\n1,2,3,4,5,6\n", {"series": ["a..b", "c..e"]}, "as many columns"),
        ("a,b,c\n1,2,3\n", {"series": "a..c"}, "no column beside the series"),
    ],
)
def test_what_cannot_be_read_is_named(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_no_series_lies_on_both_sides_of_a_split(tmp_path, monkeypatch):
    """The rows of a long table are split by series, and a series that the file repeats counts once."""
    rows = [(case, t, np.sin(case % 20 + t), "ab"[case % 2]) for case in range(40) for t in range(5)]
    pd.DataFrame(rows, columns=["id", "t", "value", "label"]).to_csv(tmp_path / "long.csv", index=False)

    def on_both_sides():
        table = Dataset.model_validate({"name": "waves", "path": tmp_path / "long.csv", **BY_ID}).load()
        (split,) = SplitPlan(n_labeled=(5,), repeats=1, min_unlabeled=1).make(table, 0)
        train, test = ({case.tobytes() for case in table.X["series"][own]} for own in (split.train, split.test))
        assert len(train | test) == 20
        return train & test

    assert not on_both_sides()
    monkeypatch.setattr(table_reader, "_drop_repeated_series", lambda table, _: table)
    assert on_both_sides()
