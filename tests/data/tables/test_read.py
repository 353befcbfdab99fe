"""Files as people save them: each gives the table of the clean file, or a message that names the cause."""

import csv
import datetime
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import savemat

from fewlabel.core.errors import InputError
from fewlabel.data.files import File
from fewlabel.data.tables.cells import read_cells
from fewlabel.data.tables.options import TableOptions
from fuzzing import examples, open_document, words

CLEAN = "size,site,born,label\n1.5,Zoë,1970-01-14,yes\n-2,Bo,1970-02-01,\n1250.25,Zoë,,no\n,Bo,1971-01-01,yes\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")
X = pd.DataFrame(
    {"size": [1.5, -2, 1250.25, None], "site": pd.Categorical(["Zoë", "Bo"] * 2), "born": [13, 31, None, 365]}
)
Y = pd.Series(["yes", None, "no", "yes"], dtype="category", name="label")
ROWS = [
    ["size", "site", "born", "label"],
    [1.5, "Zoë", datetime.date(1970, 1, 14), "yes"],
    [-2, "Bo", datetime.datetime(1970, 2, 1), None],
    [1250.25, "Zoë", None, "no"],
    [None, "Bo", datetime.date(1971, 1, 1), "yes"],
]


def assert_is_clean(table):
    pd.testing.assert_frame_equal(table.X, X)
    pd.testing.assert_series_equal(table.y, Y)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


SAME = {
    "clean": CLEAN,
    "semicolons and decimal commas": SEMICOLONS,
    "thousands points": SEMICOLONS.replace("1250", "1.250"),
    "thousands spaces": SEMICOLONS.replace("1250", "1\xa0250"),
    "thousands commas": CLEAN.replace("1250.25", '"1,250.25"'),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",,", ",?,").replace(",\n", ",?\n").replace("\n,", "\n?,").replace(",", "   "),
    "a line that names the separator": "sep=;\n" + SEMICOLONS,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "separate accents": CLEAN.replace("ë", "e\u0308", 1),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n\n", 2) + ",,,\n  \n",
    "a closing separator": CLEAN.replace("\n", ",\n"),
    "spaces around cells": CLEAN.replace(",", " , ").replace("Bo ", '"Bo"'),
    "markers of missing values": CLEAN.replace(",,", ",n/a,").replace(",\n", ",?\n").replace("\n,", "\nNA,"),
    "other ways to write numbers": CLEAN.replace("1.5", "15E-1").replace("-2", "−２.0"),
    "a unit": CLEAN.replace("5,", "5 kg,").replace("-2,", "-2 kg,"),
    "day first": CLEAN.replace("1970-01-14", "14/01/1970").replace("1970-02-01", "1/2/70"),
    "month first": CLEAN.replace("1970-01-14", "01/14/1970").replace("1970-02-01", "2/1/1970 0:00"),
    "month names": CLEAN.replace("1970-01-14", "14 Jan 1970").replace("1970-02-01", '"February 1, 1970"'),
}


@pytest.mark.parametrize("change", SAME)
def test_the_same_table_however_it_was_saved(read, change):
    assert_is_clean(read(SAME[change]))
    assert_is_clean(read(SAME[change], " LABEL"))


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (CLEAN.encode("cp1252"), "read as Windows-1252; if 'Zoë' is wrong, set `encoding`"),
        (CLEAN + CLEAN.partition("\n")[0], "row 6: skipped as part of the header"),
        ("Plants of 2024\n\n" + CLEAN, "from row 3"),
        ("Plants;;;\nExported;2024;;\n" + SEMICOLONS, "from row 3"),
        ("measured,,about,\n" + CLEAN, "from row 2"),
        (CLEAN + "Total,,,\n", "row 6 ('Total') is taken for a total"),
        (CLEAN + "Source: our own\n", "row 6 ('Source: our own') is taken for a remark"),
        (CLEAN + ",,,\nSource: our own,,,\n", "row 7"),
        (CLEAN.replace(",\n", ",NA\n"), "'NA' is read as no label"),
        (CLEAN.replace("Zoë,,", "Zoë.,,"), "read 'Zoë.' as 'Zoë'"),
    ],
)
def test_a_choice_is_noted(read, content, note):
    assert_is_clean(read(content, note=note))
    assert_is_clean(read(content, "label", note=note))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("\0", "no rows"),
        ("a\n1\n2\n", "no column is left"),
        (CLEAN.replace("-2", "<0.5"), r"t\.csv: column 'size': row 3 holds '<0\.5'"),
        ("\n\n" + CLEAN.replace("-2", "n.d."), r"row 5 holds 'n\.d\.'"),
        (CLEAN.replace("-2", "1e999"), "row 3 holds '1e999'"),
        (CLEAN.replace("-2", "10³"), "row 3 holds '10³'"),
        (CLEAN.replace("\n", "\ncm,,,\n", 1), "row 2 holds 'cm'.*units"),
        (CLEAN.replace("02-01", "02-30"), "row 3 holds '1970-02-30'"),
        (CLEAN.replace("02-01", "13-01"), "row 3 holds '1970-13-01'"),
        (CLEAN.replace("1.5", "1,5"), "row 2 has 5 cells, but row 1 has 4"),
        ("x,z,y\n1,5,2,a\n2,5,3,b\n3,5,4,a\n", "row 2 has 4 cells, but row 1 has 3"),
        ("s,x,y\nu,v,w,a\nu,2,b\nv,3,a\n", "row 2 has 4 cells, but row 1 has 3"),
        (CLEAN[:-8], "row 5 has 3 cells.*cut off"),
        (CLEAN.replace("Bo", '"Bo', 1), "row 3 has a quotation mark"),
        (CLEAN.replace("site", "label"), "two columns are named 'label'"),
        ("when,y\n01/02/2024,a\n03/04/2024,b\n", "'01/02/2024' may give the day or the month first"),
        ('x,y\n"1,234",a\n12,b\n', "'1,234' may be a decimal mark or group thousands"),
        ("x;y\n1.234;a\n12;b\n", r"'1\.234' may be a decimal mark"),
        ("x,y\n1,EU\n2,NA\n3,AS\n", "'NA' may be a class"),
        (CLEAN.encode("utf-16-le"), "name its `encoding`"),
        (b"PK\x03\x04 cut", "workbook is damaged"),
        (b"PAR1 cut", "Parquet file is damaged"),
    ],
)
def test_what_cannot_be_read_safely_is_refused_with_its_place(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_options_settle_what_is_ambiguous(read):
    assert read('x,y\n"1,234",a\n', decimal=",").X["x"][0] == 1.234
    assert read('x,y\n"1,234",a\n', decimal=".").X["x"][0] == 1234
    assert read("x,y\n01/02/1970,a\n", day_first=True).X["x"][0] == 31
    assert read("x,y\n01/02/1970,a\n", day_first=False).X["x"][0] == 1
    assert read("x,y\n1,EU\n2,NA\n", not_missing=["NA"]).y.tolist() == ["EU", "NA"]
    assert read("x,y\n1,a\nn.d.,b\n-99.0,a\n", missing=["N.D.", -99]).X["x"].isna().tolist() == [False, True, True]
    assert read("x,y\n1,a\n2,b\n<1,a\n", nominal="x").X["x"].tolist() == ["1", "2", "<1"]
    assert read("x,y\n1,да\n".encode("cp1251"), encoding="cp1251").y.tolist() == ["да"]
    assert read("x:y\n1:a\n", separator=":").y.tolist() == ["a"]
    assert list(read("9,4,y\n1,2,3\n", header=1).X) == ["9", "4"]
    assert_is_clean(read(CLEAN.encode("utf-16-le"), encoding="utf-16-le"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop": ["sise"]}, "did you mean 'size'"),
        ({"dorp": []}, "did you mean 'drop'"),
        ({"task": "binery"}, "did you mean 'binary'"),
        ({"header": 9}, "only 5"),
        ({"encoding": "nothing"}, "encoding"),
    ],
)
def test_a_wrong_option_is_explained(read, options, message):
    with pytest.raises(InputError, match=message):
        read(CLEAN, **options)


def test_valid_utf8_is_never_taken_for_another_encoding(read):
    assert read("x,n,y\r\n0.5,0,ww\r\n0.0,0,wa蛾w\r\n").y.tolist() == ["ww", "wa蛾w"]


def test_other_columns_tell_the_decimal_mark(read):
    assert read("a;b;y\n1.234;0,5;u\n12;1,25;v\n").X["a"].tolist() == [1234, 12]
    assert read("a;b;y\n1.234;0.5;u\n12;1.25;v\n").X["a"].tolist() == [1.234, 12]
    assert read("a,y\n1.234,u\n12,v\n").X["a"].tolist() == [1.234, 12]


@pytest.mark.parametrize(
    ("content", "names", "n_rows", "note"),
    [
        ("5.1,3.5,a\n4.9,3,a\n6,2,b\n", ["column 1", "column 2"], 3, "looks like data"),
        ("5.1,,\n4.9,3,a\n6,2,a\n", ["column 1", "column 2"], 3, "looks like data"),
        ("x,s,e\nx,y,p\nb,s,e\n", ["column 1", "column 2"], 3, "looks like data"),
        ("0,1,2\n5.1,3.5,1\n", ["0", "1"], 1, "numbers included"),
        ("400,402,kind\n0.1,0.2,a\n0.3,0.1,a\n", ["400", "402"], 2, "numbers included"),
        (",x,y\n0,1.5,a\n1,2.5,b\n", ["column 1", "x"], 2, None),
        (",x\n0,1.5\n1,2.5\n", ["column 1"], 2, None),
        ("a,b,c,,\n1,2,3,4,5\n1,2,3,4,6\n", ["a", "b", "c", "column 4"], 2, None),
        ("a,a,y\n1,2,3\n", ["a", "a (column 2)"], 1, "several columns are named 'a'"),
        ("x,y\n1,a\n2\n3\n", ["x"], 3, "2 rows, from row 3 on, lack their last cells"),
    ],
)
def test_headers(read, content, names, n_rows, note):
    table = read(content, note=note)
    assert (list(table.X), len(table.X)) == (names, n_rows)


def test_a_class_named_as_its_column_does_not_become_the_header(read):
    assert read(",,n,spam\n0,7,1.5,spam\n1,8,2.5,ham\n", "spam").y.tolist() == ["spam", "ham"]


@pytest.mark.parametrize(
    ("cells", "expected", "note"),
    [
        (["Yes", "yes ", "yes", "NO", "no", "no"], ["yes", "yes", "yes", "no", "no", "no"], "read 'Yes' as 'yes'"),
        (["AA", "Aa", "aa"], ["AA", "Aa", "aa"], "differ in letter case stay apart"),
        (["None", "mild", "severe"], ["None", "mild", "severe"], "'None' is read as a class"),
        (["1", "2", "None"], [1, 2, pytest.approx(np.nan, nan_ok=True)], "'None' is read as no label"),
        (["007", "12", "012"], ["007", "12", "012"], None),
        (["-1", "+1", "1"], [-1, 1, 1], None),
        (["0", "1", "2", "3+"] * 5, ["0", "1", "2", "3+"] * 5, None),
        (["=1+1", "<b>x</b>"], ["=1+1", "<b>x</b>"], None),
    ],
)
def test_classes_come_back_as_written(read, cells, expected, note):
    assert read("x,y\n" + "".join(f"1,{cell}\n" for cell in cells), note=note).y.tolist() == expected


def test_a_column_that_is_mostly_censored_does_not_become_classes(read):
    with pytest.raises(InputError, match=r"row 2 holds '<0\.5'.*30 such"):
        read("x,y\n" + "<0.5,a\n" * 30 + "0.7,b\n1.2,b\n")


def test_identifiers_are_left_out_on_request(read):
    rows = [f"{i * 7 % 25},{i * 37 % 101},{i * 53 % 103},note {i},{i % 2}" for i in range(25)]
    content = "\n".join([",patientID,weight,remark,y", *rows])
    assert read(content).X.shape[1] == 4
    assert list(read(content, drop_identifiers=True, note="'remark' is left out").X) == ["weight"]


def test_cells_stay_as_they_were_with_their_rows(tmp_path):
    (tmp_path / "t.csv").write_text("id;x\n007; 1,50\n\n008;NA\n")
    frame = read_cells(File(path=tmp_path / "t.csv"), TableOptions()).frame
    assert frame.to_dict("index") == {2: {"id": "007", "x": " 1,50"}, 4: {"id": "008", "x": "NA"}}


def test_workbooks(read):
    assert_is_clean(
        read(workbook(empty=[], about=[["Read me"], ["first"]], data=ROWS), name="t.xlsx", note="'data' was read")
    )
    indented = [[None, "Plants", "2024"], [], *([None, *row] for row in ROWS)]
    assert_is_clean(read(workbook(data=indented), note="from row 3"))
    both = workbook(notes=[["a", "b"], [1.234, 2]], data=ROWS)
    assert_is_clean(read(both, sheet="data"))
    assert_is_clean(read(both, "label", note="'data' was read"))
    assert read(both, sheet="notes").X["a"].tolist() == [1.234]
    with pytest.raises(InputError, match="did you mean 'data'"):
        read(both, sheet="date")


def test_opendocument(read):
    rows = [[f'<t:table-cell o:value-type="string" o:string-value="{cell}"/>' for cell in row] for row in ("xy", "1a")]
    table = "".join(f"<t:table-row>{''.join(row)}</t:table-row>" for row in rows)
    table = read(open_document(table.replace("t:", "table:").replace("o:", "office:")))
    assert (table.X["x"].tolist(), table.y.tolist()) == ([1], ["a"])


def test_an_error_in_a_sheet_is_no_missing_value(read):
    with pytest.raises(InputError, match="row 3 holds '#DIV/0!'"):
        read(workbook(data=[["x", "y"], [1.5, "a"], ["#DIV/0!", "b"], ["#N/A", "a"]]))


def test_a_cell_merged_over_rows_counts_in_each(read):
    book = openpyxl.load_workbook(io.BytesIO(workbook(data=[["x", "y"], [1, "a"], [2], [3], [4, "b"]])))
    book["data"].merge_cells("B2:B3")
    book.save(file := io.BytesIO())
    assert read(file.getvalue()).y.cat.codes.tolist() == [0, 0, -1, 1]


def test_a_cell_that_is_only_formatted_does_not_count_to_a_sheets_size(read):
    book, file = openpyxl.load_workbook(io.BytesIO(workbook(data=ROWS))), io.BytesIO()
    book["data"]["XFD1000000"].number_format = "0.00"
    book.save(file)
    assert_is_clean(read(file.getvalue()))


def test_parquet(read):
    frame = pd.DataFrame(ROWS[1:], columns=ROWS[0], index=[7, 5, 3, 1])
    frame["born"] = pd.to_datetime(frame["born"])
    assert_is_clean(read(frame.to_parquet()))
    assert_is_clean(read(frame.assign(born=frame["born"].dt.date, site=frame["site"].astype("category")).to_parquet()))
    assert read(pd.DataFrame({"x": [1, 2, 3], "y": [True, None, False]}).to_parquet()).y[::2].tolist() == [True, False]
    with pytest.raises(InputError, match="'x': its cells hold lists"):
        read(pd.DataFrame({"x": [[1], [2]], "y": [1, 2]}).to_parquet())


def test_matlab(read):
    savemat(file := io.BytesIO(), {"table": [[1.5, 2], [3, 4]], "other": 1})
    assert read(file.getvalue(), variable="table").y.tolist() == [2, 4]
    with pytest.raises(InputError, match="name the `variable`"):
        read(file.getvalue())
    with pytest.raises(InputError, match="damaged"):
        read(file.getvalue()[:150])


def test_smiles_stay_one_column_and_are_checked(read):
    table = read("SMILES,dose,y\nCCO,1,0.5\nOCC,2,0.7\nc1ccccc1,3,0.1\n,4,0.2\nC1CCCCC1,5,0.3\n")
    assert table.X["SMILES"].fillna("").tolist() == ["CCO", "OCC", "c1ccccc1", "", "C1CCCCC1"]
    assert table.schema.features["SMILES"].name == "molecule"
    with pytest.raises(InputError, match=r"row 2 holds 'C1C', row 4 holds 'X', row 5 holds 'C1C', which is not"):
        read("molecule,y\nC1C,1\nCCO,1\nX,2\nC1C,2\n", smiles="molecule")
    with pytest.raises(InputError, match=r"row 2 holds 'CCO>>CC=O', which is a reaction"):
        read("step,y\nCCO>>CC=O,1\nCCCO>>CCC=O,1\nCBr.N>O>CN,2\n")
    assert list(read("smiles,y\n3,a\n5,b\n").X) == ["smiles"]
    for wrong in ("C1CC", "CC O", "CCé"):
        with pytest.raises(InputError, match=f"row 3 holds '{wrong}', which is not a valid SMILES"):
            read(f"molecule,y\nCCO,1\n{wrong},2\n", smiles="molecule")


@examples(50)
@given(
    st.lists(
        st.tuples(st.floats(-1e15, 1e15), st.integers(-999, 10**9), words("abcé蛾 ,;\t|\"'")), min_size=1, max_size=8
    ),
    st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ","), ("|", ".")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_is_written_is_read_back_exactly(read, rows, marks, encoding, quoting):
    rows, (separator, decimal) = [(0.5, 0, "ww"), *rows], marks
    writer = csv.writer(file := io.StringIO(), delimiter=separator, quoting=quoting)
    writer.writerows([("x", "n", "y"), *((repr(x).replace(".", decimal), n, y) for x, n, y in rows)])
    table = read(file.getvalue().encode(encoding), task="multiclass")
    assert list(zip(table.X["x"], table.X["n"], table.y, strict=True)) == rows


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        ([1.234, 2.345, 3], {"decimal": ","}, [1.234, 2.345, 3]),
        ([1.234, "2,5", 3.125], {}, [1.234, 2.5, 3.125]),
        ([2.5e15, 3.1e14, 7e22], {}, [2.5e15, 3.1e14, 7e22]),
    ],
)
def test_a_sheets_number_is_never_parsed_again(read, cells, options, expected):
    assert read(workbook(data=[["x", "y"], *([cell, "a"] for cell in cells)]), **options).X["x"].tolist() == expected


def test_a_parquet_page_with_a_wrong_checksum_is_refused(read):
    frame = pd.DataFrame({"x": [1.5, 2.5, 3.5], "y": list("aba")})
    data = frame.to_parquet(write_page_checksum=True, compression=None, use_dictionary=False, write_statistics=False)
    with pytest.raises(InputError, match="damaged"):
        read(data.replace(np.float64(2.5).tobytes(), np.float64(9.5).tobytes()))


def test_a_last_row_of_data_may_open_with_the_word_average(read):
    assert read("quality,kind\ngood,oak\npoor,elm\naverage,oak\n").y.tolist() == ["oak", "elm", "oak"]
    assert len(read("site,mass,y\na,2 kg,1\nb,NA,2\nc,2 kg,3\nAverage,2 kg,NA\n", note="a total").y) == 3
