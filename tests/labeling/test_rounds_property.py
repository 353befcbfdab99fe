"""Whatever happens to a table between rounds, each typed label is on the row that it was typed for, or is refused."""

import csv
from collections import Counter
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fewlabel import InputError
from fewlabel.data.tables.labels.file import add_rows, rows_to_label
from fewlabel.data.tables.labels.merge import asked_by, merge_labels
from fewlabel.data.tables.options import TableOptions
from fewlabel.data.tables.write import write_table
from fewlabel.labeling.table import open_table

TABLE = Path("table.csv")
ASKED = Path("asked.csv")
# Few values, so that many rows are equal or differ in one cell. A spreadsheet would save each as its partner.
SITES = {"north": "north", "south": "south"}
LENGTHS = {"1.50": "1,5", "1200.25": "1200,25", "NA": ""}
DAYS = {"2024-01-31": "31.01.2024", "2024-02-01": "01.02.2024"}

cells = st.tuples(*(st.sampled_from(list(column)) for column in (SITES, LENGTHS, DAYS)))


@dataclass(frozen=True)
class Row:
    """`number` is the row's true identity."""

    number: int
    cells: tuple
    label: str = ""


def save(path, lines, separator=","):
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=separator).writerows(lines)


def merged_table(rows, has_ids):
    lines = [["id", "site", "length", "day", "y"], *([f"r{row.number}", *row.cells, row.label] for row in rows)]
    save(TABLE, lines if has_ids else [line[1:] for line in lines])
    table = open_table(TABLE, TableOptions(targets=["y"], id="id" if has_ids else None))
    return merge_labels(table, [ASKED] if ASKED.exists() else [])


def type_labels(labels, respell):
    """Type labels into the last rows of the labels file, and perhaps save it as a German spreadsheet does."""
    text = ASKED.read_text()
    separator = ";" if ";" in text else ","
    header, *lines = csv.reader(text.splitlines(), delimiter=separator)
    for line, label in zip(lines[-len(labels) :], labels, strict=True):
        line[header.index("y")] = label
    if respell:
        lines = [[(LENGTHS | DAYS).get(cell, cell) for cell in line] for line in lines]
    save(ASKED, [header, *lines], ";" if respell else separator)


def play_round(data, table, n_typed):
    """Ask for some rows as `ask` does, and label most. Returns what was typed for each position."""
    is_free = (asked_by(table) == "") & ~table["y"].filled
    if not is_free.any():
        return {}
    picked = data.draw(st.lists(st.sampled_from(np.flatnonzero(is_free).tolist()), min_size=1, max_size=4, unique=True))
    if ASKED.exists():
        add_rows(ASKED, table, np.array(picked), "random")
    else:
        write_table(rows_to_label(table, np.array(picked), "random"), ASKED, table.dialect)

    labels = [data.draw(st.sampled_from([f"typed {n_typed + at}"] * 3 + [""])) for at in range(len(picked))]
    type_labels(labels, respell=data.draw(st.booleans()))
    return dict(zip(picked, labels, strict=True))


@pytest.mark.filterwarnings("ignore::fewlabel.core.errors.ReadingNote")
@pytest.mark.parametrize("has_ids", [False, True])
@settings(max_examples=30, deadline=None, derandomize=True, database=None)
@given(data=st.data())
def test_each_label_is_on_its_row_or_refused(has_ids, data):
    first = data.draw(st.lists(st.tuples(cells, st.sampled_from(["", "", "old"])), min_size=4, max_size=14))
    rows = [Row(number, *row) for number, row in enumerate(first)]
    n_rows = len(rows)
    typed = {}

    def identity(row):
        """Without ids, rows with equal cells are one and the same to anyone who reads the table."""
        return row.number if has_ids else row.cells

    with TemporaryDirectory() as folder, chdir(folder):
        table = merged_table(rows, has_ids).table
        for round_number in range(3):
            answers = play_round(data, table, 10 * round_number)
            typed |= {label: rows[position] for position, label in answers.items() if label}
            unchanged = merged_table(rows, has_ids).table["y"].cells.tolist()
            assert all(unchanged[position] == label for position, label in answers.items() if label)

            deleted = data.draw(st.sets(st.integers(0, len(rows) - 1), max_size=1))
            inserted = [Row(n_rows + at, row) for at, row in enumerate(data.draw(st.lists(cells, max_size=2)))]
            n_rows += len(inserted)
            rows = data.draw(st.permutations([row for at, row in enumerate(rows) if at not in deleted] + inserted))

            needed = Counter(map(identity, typed.values()))
            free = Counter(identity(row) for row in rows if not row.label)
            try:
                result = merged_table(rows, has_ids)
            except InputError as refusal:
                assert "not in the table" in str(refusal)
                assert not needed <= free, "it refused, though every labelled row is there"
                return

            table = result.table
            found = {label: row for label, row in zip(table["y"].cells, rows, strict=True) if label in typed}
            assert all(identity(row) == identity(typed[label]) for label, row in found.items())
            assert table["y"].cells.isin(list(typed)).sum() == len(found)
            # A deleted row's equal may have a label in the table. The two labels are then listed as a conflict.
            assert set(typed) - set(found) == set(result.conflicts["other label"])
            assert result.conflicts.empty or not needed <= free
