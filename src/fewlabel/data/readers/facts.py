"""Databases written as facts, such as `atom(d1, d1_2, c)`: the format of Re3py and of logic programs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from fewlabel.core.errors import InputError
from fewlabel.core.protocol.splits import Split
from fewlabel.core.types.keys import check_ids, find_rows
from fewlabel.core.types.schema import Schema
from fewlabel.core.types.table import Table
from fewlabel.data import linked
from fewlabel.data.files import File, error_context, names_in
from fewlabel.data.formats.text import count_line_ends, decode
from fewlabel.data.limits import check_cells
from fewlabel.data.tables.cells import RawTable

TASKS = linked.TASKS

# A comment; a fact; a number before a bare name, which is read as that name's one argument; or a stray bracket.
_FACT = re.compile(r"%.*|\b(\w++)\(([^()]*+)\)|^\s*+([\d.]++) (\w++)\.|([()])")


class Options(linked.DatabaseOptions):
    """`relations` turns facts into rows; the facts that it does not name are left out. `//` and `%` open comments.

    Its keys are regular expressions for a fact's name, and each value is `table(column, …)`, one column for each
    argument. `_` skips an argument. A named group of the expression is a column too, and `column=line` gives the number
    of the fact's line. Rows with the same `id` are merged. An id that is only referred to gets an empty row,
    unless it would be an example. `folds` is a file of the examples' ids, with `|||` before each fold.
    """

    target: str
    files: list[File] = Field(min_length=1)
    relations: dict[str, Annotated[str, Field(pattern=r"^\w+\([^()]+\)$")]]
    folds: File | None = None


def load(options: Options, task: str | None) -> Table:
    """The rows of the target's table as examples."""
    facts = defaultdict(list)
    for file in options.files:
        for name, arguments in _facts(file):
            facts[name].append(arguments)
    home = options.target.partition(".")[0]
    with error_context(names_in(options.files)):
        tables = _tables(facts, options.relations)
        _add_referred_ids(tables, options.foreign_keys, home)
        database = linked.to_database({name: RawTable(frame) for name, frame in tables.items()}, options)
        examples = linked.to_examples(database, options.target, task)
    if options.folds is None:
        return examples
    if "id" not in tables[home]:
        raise InputError(f"`folds` lists ids, but table {home!r} has no column id")
    return replace(examples, splits=_read_folds(options.folds, tables[home]["id"], home))


def _add_referred_ids(tables: dict[str, pd.DataFrame], foreign_keys: dict[str, str], home: str) -> None:
    for source, parent in foreign_keys.items():
        table, column = Schema({name: list(rows.columns) for name, rows in tables.items()}).column(source)
        rows = tables.get(parent, pd.DataFrame({"id": []}, dtype="str"))
        if parent != home and "id" in rows and "." not in parent:
            new = pd.DataFrame({"id": tables[table][column].dropna().drop_duplicates()})
            tables[parent] = pd.concat([rows, new[~new["id"].isin(rows["id"])]], ignore_index=True)


def _text(file: File) -> str:
    data = file.read()
    with error_context(file.name):
        text = decode(data)[0]
        check_cells(max(count_line_ends(text), text.count("(") + text.count(",")))
    return text


def _facts(file: File) -> Iterator[tuple[str, list[str]]]:
    """Each fact's name, and its arguments followed by the number of its line."""
    for number, line in enumerate(_text(file).splitlines(), start=1):
        for name, arguments, value, bare_name, stray in _FACT.findall(line.partition("//")[0]):
            if stray:
                raise InputError(f"{file.name}, line {number}: a fact is cut off or nested: {line.strip()[:60]!r}")
            if name or bare_name:
                yield name or bare_name, [*map(str.strip, (arguments or value).split(",")), str(number)]


def _tables(facts: dict[str, list[list[str]]], relations: dict[str, str]) -> dict[str, pd.DataFrame]:
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    for pattern, shape in relations.items():
        table, *columns = re.split(r"\s*[(,]\s*", shape.removesuffix(")"))
        matches = [match for name in sorted(facts) if (match := re.fullmatch(pattern, name))]
        if not matches:
            raise InputError(f"no fact is named {pattern!r}")
        parts[table] += [_rows(match, facts[match.string], columns) for match in matches]
    return {table: _merged(pd.concat(frames, ignore_index=True), table) for table, frames in parts.items()}


def _rows(name: re.Match[str], facts: list[list[str]], columns: list[str]) -> pd.DataFrame:
    places = [column for column in columns if not column.endswith("=line")]
    if odd := [fact for fact in facts if len(fact) != len(places) + 1]:
        raise InputError(f"line {odd[0][-1]}: {name.string} has {len(odd[0]) - 1} arguments, not {len(places)}")
    cells = pd.DataFrame(facts, dtype="str")
    rows = {column: cells[at] for at, column in enumerate(places) if column != "_"}
    lines = {column.removesuffix("=line"): cells[len(places)] for column in columns if column not in places}
    return pd.DataFrame(rows | lines).assign(**name.groupdict())


def _merged(rows: pd.DataFrame, table: str) -> pd.DataFrame:
    if "id" not in rows:
        return rows
    by_id = rows.groupby("id", sort=False)
    if len(clashes := (by_id.nunique() > 1).stack().loc[lambda differ: differ]):
        raise InputError("table {!r}: the facts give id {!r} two values of {!r}".format(table, *clashes.index[0]))
    return by_id.first().reset_index()


def _read_folds(file: File, ids: pd.Series, table: str) -> list[Split]:
    folds = [fold.split() for fold in _text(file).split("|||")[1:] if fold.strip()]
    if not folds:
        raise InputError(f"{file.name} holds no fold; each begins with |||")
    listed = pd.Series([name for fold in folds for name in fold], name="id")
    check_ids(listed, file.name)
    tests = np.split(find_rows(listed, file.name, ids, table), np.cumsum([len(fold) for fold in folds])[:-1])
    return [Split(np.setdiff1d(np.arange(len(ids)), test), np.array([], int), np.sort(test)) for test in tests]
