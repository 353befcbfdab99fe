import datetime
import decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

ASK = "ask in.csv --target kind -n 4 --out out.csv"
FILL = "fill in.csv --target kind --out out.csv"


def refused(fewlabel, line):
    before = Path("out.csv").read_bytes()
    assert "--force" in fewlabel(line, fails=True).err
    return Path("out.csv").read_bytes() == before


@pytest.mark.parametrize(
    "edit",
    [
        lambda out: out.assign(kind="oak"),
        lambda out: out.assign(kind="oak").drop(columns="soil"),
        lambda out: out.assign(kind="oak")[["row_in_file", "kind"]],
        lambda out: out.assign(species="oak"),
        lambda out: out.assign(height="1"),
    ],
)
def test_what_was_typed_into_a_list_stays(fewlabel, plants, read, edit):
    plants.cells.to_csv("in.csv", index=False)
    fewlabel(ASK)
    edit(read("out.csv")).to_csv("out.csv", index=False)
    assert refused(fewlabel, ASK)
    assert refused(fewlabel, ASK.replace("--target", "--ignore"))
    plants.cells.assign(new=np.arange(90) % 7).to_csv("in.csv", index=False)
    assert refused(fewlabel, ASK)
    fewlabel(f"{ASK} --force")


def test_a_list_may_go_once_its_labels_are_in_the_table(fewlabel, plants, read):
    plants.cells.to_csv("in.csv", index=False)
    fewlabel(ASK)
    (asked := read("out.csv").assign(kind="oak")).iloc[::-1].to_csv("out.csv", index=False, sep=";")
    plants.cells.loc[asked["sample"].astype(int), "kind"] = "oak"
    plants.cells.to_csv("in.csv", index=False)
    fewlabel(ASK)
    assert not set(read("out.csv")["sample"]) & set(asked["sample"])


def test_a_corrected_prediction_stays_and_a_file_that_was_only_saved_again_does_not(fewlabel, plants, read):
    plants.cells.to_csv("in.csv", index=False)
    fewlabel(FILL)
    pd.read_csv("out.csv").to_csv("out.csv", index=False, sep=";", decimal=",")
    fewlabel(FILL)
    read("out.csv").assign(kind_predicted="oak").to_csv("out.csv", index=False)
    assert refused(fewlabel, FILL)


def test_an_untouched_output_may_go_while_the_table_that_it_came_from_exists(fewlabel, plants):
    for name in ("in.csv", "other.csv"):
        plants.cells.assign(**{name: np.arange(90) % 7}).to_csv(name, index=False)
        fewlabel(ASK.replace("in.csv", name))
    Path("other.csv").unlink()
    assert refused(fewlabel, ASK)


def test_another_file_of_that_name_stays(fewlabel):
    Path("votes.csv").write_text("item,worker,label\nx,a,cat\nx,b,cat\ny,a,dog\ny,b,dog\n")
    Path("out.csv").write_text("my notes")
    assert refused(fewlabel, "combine votes.csv --out out.csv")
    fewlabel("combine votes.csv --out out.csv --force")
    fewlabel("combine votes.csv --out out.csv")


def test_parquet_comes_back_with_its_values_and_types(fewlabel, plants):
    def beside_a_null(values, kind):
        return pa.array([None, *values][:90], kind)

    rows = range(90)
    table = pa.table({
        "id": beside_a_null([1234567890123456789 + row for row in rows], pa.int64()),
        "n": beside_a_null([row % 3 for row in rows], pa.int32()),
        "x": beside_a_null([np.nan, *np.linspace(0, 1, 90)], pa.float32()),
        "flag": beside_a_null([row % 2 == 0 for row in rows], pa.bool_()),
        "price": beside_a_null([decimal.Decimal(row) / 4 for row in rows], pa.decimal128(12, 3)),
        "day": beside_a_null([datetime.date(1850, 1, 1 + row % 9) for row in rows], pa.date32()),
        "took": beside_a_null([datetime.timedelta(hours=30 + row % 5) for row in rows], pa.duration("us")),
        "tags": beside_a_null([[row, None] for row in rows], pa.list_(pa.int64())),
        "kind": pa.array(plants.cells["kind"].replace("", None).tolist(), pa.string(), from_pandas=True),
    })  # fmt: skip
    pq.write_table(table, "in.parquet")
    for out in ("out.parquet", "out.csv", "out.xlsx"):
        fewlabel(f"fill in.parquet --target kind --ignore id --ignore tags --out {out}")
    written = pq.read_table("out.parquet").select(table.column_names)
    assert written.schema.equals(pq.read_table("in.parquet").schema)
    assert repr(written.to_pylist()) == repr(table.to_pylist())
    assert pd.read_csv("out.csv", dtype="str")["id"][1] == "1234567890123456789"
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert sheet["G3"].value == datetime.timedelta(hours=30)
    assert (sheet["A3"].value, sheet["F3"].value) == ("1234567890123456789", "1850-01-01")


def test_pandas_reads_its_own_types_back(fewlabel, plants):
    frame = plants.cells.astype({"soil": "category", "height": float, "sample": "Int64"})
    frame.to_parquet("in.parquet")
    fewlabel("fill in.parquet --target kind --out out.parquet")
    pd.testing.assert_frame_equal(pd.read_parquet("out.parquet")[frame.columns], frame)
