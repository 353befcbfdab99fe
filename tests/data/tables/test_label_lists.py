"""Targets whose cells list labels, as people and their tools write them."""

import json

import pandas as pd
import pytest

from fewlabel import InputError
from fewlabel.columns.column import Column
from fewlabel.data.tables.label_lists import LabelList

SETS = [["farm"], ["farm", "money"], ["money", "farm"], ["money"]]
EXPECTED = {"farm": [1, 1, 1, 0], "money": [0, 1, 1, 1]}


def csv_of(cells):
    return pd.DataFrame({"x": range(len(cells)), "y": cells}).to_csv(index=False)


@pytest.mark.parametrize(
    "spell",
    [";".join, " | ".join, ", ".join, "#".join, repr, json.dumps, lambda labels: repr(labels).replace(",", "")],
)
def test_lists_are_label_sets_in_any_order_and_are_written_back_alike(read, spell):
    cells = list(map(spell, SETS))
    table = read(csv_of(cells), task="mlc")
    assert table.y.to_dict("list") == EXPECTED
    written = table.schema.targets["y"].spell(["money", "farm"])
    assert read(csv_of([written]), schema=table.schema).y.to_numpy().tolist() == [[1, 1]]
    assert read(csv_of(cells), note="set `task: mlc`").y.tolist() == cells


@pytest.mark.parametrize(
    "classes",
    [
        ["C#", "F#", "C", "F"],
        ["red, dark", "red, light"],
        ["(0, 10]", "(10, 20]"],
        ["Type #1", "Type #2"],
        ["a/b", "c"],
    ],
)
def test_classes_that_hold_a_separator_are_no_lists(classes):
    assert LabelList.recognise(Column(pd.Series(classes, name="y"))) is None


def test_an_empty_list_is_an_empty_set_beside_gaps_and_doubtful_without_them(read):
    def records(*lists):
        return "\n".join(json.dumps({"x": at, "y": labels}) for at, labels in enumerate(lists))

    y = read(records(*SETS, [], None), "y", name="t.jsonl").y
    assert y.iloc[4].tolist() == [0, 0] and y.iloc[5].isna().all()
    read(records(*SETS, []), "y", name="t.jsonl", note="'[]' stands in 1 of 5 rows")
    assert read(records(*SETS, []), "y", name="t.jsonl", missing="[]").y.iloc[4].isna().all()


def test_a_later_label_that_the_schema_lacks_is_refused(read):
    schema = read(csv_of(["a;b", "b"]), task="mlc").schema
    with pytest.raises(InputError, match="row 2 holds 'a;c', but the schema has no class 'c'"):
        read(csv_of(["a;c"]), schema=schema)
