import gzip
import json

import numpy as np
import pandas as pd
import pytest

from fewlabel import InputError
from fewlabel.data.formats.json_records import read_json

RECORDS = [
    {"size": 1.5, "site": "Zoë", "label": "yes"},
    {"size": -2.0, "site": 'a "b", c', "label": None},
    {"size": None, "site": "Zoë", "label": "no"},
]
FRAME = pd.DataFrame(RECORDS)
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.jsonl", LINES),
        ("t.txt", LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig")),
        ("t.JSONL.gz", gzip.compress(LINES.encode(), mtime=0)),
        ("t.json", "\n".join(json.dumps(record, indent=2) for record in RECORDS)),
        ("t.json", json.dumps(RECORDS, ensure_ascii=False).encode("utf-16")),
        ("t.json", json.dumps([{"label": None} | record for record in RECORDS])),
        ("t.json", json.dumps({"version": 2, "rows": RECORDS})),
        ("t.json", json.dumps(FRAME.to_dict("list"))),
        *(("t.json", FRAME.to_json(orient=layout)) for layout in ("records", "columns", "index", "split")),
        ("t.json", FRAME.to_json(orient="table", index=False)),
    ],
)
def test_every_layout_gives_the_table_of_its_csv_file(read, name, content):
    expected = read(FRAME.to_csv(index=False))
    table = read(content, name=name)
    pd.testing.assert_frame_equal(table.X, expected.X)
    pd.testing.assert_series_equal(table.y, expected.y)


def test_fields_are_found_by_name_and_nested_ones_by_their_path():
    frame = read_json('{"a": 1, "meta": null}\n{"meta": {"b": {"c": "x"}}, "a": 2}\n{"d": true}')
    assert frame.columns.tolist() == ["a", "meta.b.c", "d"]
    assert frame.astype(object).fillna("").to_numpy().tolist() == [[1, "", ""], [2, "x", ""], ["", "", True]]


def test_long_ids_keep_their_digits_beside_a_gap():
    frame = read_json('[{"a": 1234567890123456789, "b": 123456789012345678901}, {}]')
    assert frame.loc[1].tolist() == [1234567890123456789, "123456789012345678901"]


def test_lists_stay_lists_unless_all_are_empty():
    frame = read_json('{"label": ["a", "b"], "Comments": []}\n{"label": [], "Comments": []}')
    assert frame["label"].tolist() == [["a", "b"], []]
    assert frame["Comments"].isna().all()


def test_a_number_is_not_read_by_the_decimal_mark_of_a_text(read):
    table = read('{"x": 1.234, "z": "1,5", "y": "a"}\n{"x": "n/a", "z": "2,25", "y": "b"}', name="t.jsonl")
    np.testing.assert_array_equal(table.X, [[1.234, 1.5], [np.nan, 2.25]])


def test_one_line_is_one_record_whatever_it_holds():
    assert read_json('{"text": "a", "spans": [{"start": 0}]}', ".jsonl")["text"].tolist() == ["a"]


def test_half_an_emoji_is_replaced():
    assert read_json(r'[{"t": "\ud83d\ude00 \\ud83d \ud83d"}]')["t"].tolist() == ["😀 \\ud83d \ufffd"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (LINES[:-9], "damaged or cut off at line 3"),
        (LINES.replace("null", "None", 1), "line 2, character"),
        ("[]", "no rows"),
        ("", "no rows"),
        ("7", "single value"),
        ('["a text", "another"]', "record 1 has no named fields"),
        ('{"images": [{"id": 1}], "annotations": [{"id": 2}]}', r"several tables \(images, annotations\)"),
        ('{"a": {"b": 1}, "c": {"b": 2}}', "does not tell rows from columns"),
        ('{"a": [1, 2], "b": [3]}', "lists of different lengths"),
        ('[{"a.b": 1, "a": {"b": 2}}]', "that of a nested one"),
        ("[" * 100_000, "RecursionError"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_no_table_is_named(read, content, message):
    with pytest.raises(InputError, match=f"t.json: .*{message}"):
        read(content, name="t.json")
