"""Databases written as facts, such as `atom(d1, d1_2, c)`: the format of Re3py and of logic programs."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Literal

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

_FACT = re.compile(
    r"%.*"  # A comment.
    r"|\b(\w++)\(([^()]*+)\)"  # A fact: name(arguments).
    r"|^\s*+([\d.]++) (\w++)\."  # A number before a bare name, which is read as that name's one argument.
    r"|([()])"  # A stray bracket.
)


class Options(linked.DatabaseOptions):
    """The files of facts, and how they become tables. `//` and `%` open comments in them.

    `relations` turns facts into rows, and the facts that it does not name are left out. Its keys are regular
    expressions for a fact's name, and each value is `table(column, …)`, one column for each argument. `_` skips an
    argument. A named group of the expression is a column too, and `column=line` gives the number of the fact's line.

    Rows with the same `id` are merged; where they disagree, `conflicts` may make the value missing. An id that is only
    referred to gets an empty row, except in the target's table. The facts in the files of `negatives` are false, and
    get `not_` before their name. `folds` is a file of the target table's ids, with `|||` before each fold.
    """

    target: str
    files: list[File] = Field(min_length=1)
    relations: dict[str, Annotated[str, Field(pattern=r"^\w+\([^()]+\)$")]]
    negatives: list[File] = Field(default_factory=list)
    conflicts: Literal["error", "missing"] = "error"
    folds: File | None = None


def load(options: Options, task: str | None) -> Table:
    """Read the facts as a database, with the rows of the target's table as `X`."""
    facts = defaultdict(list)
    for file in options.files:
        for name, arguments in _read_facts(file):
            facts[name].append(arguments)
    for file in options.negatives:
        for name, arguments in _read_facts(file):
            facts[f"not_{name}"].append(arguments)

    target_table = options.target.partition(".")[0]
    with error_context(names_in(options.files)):
        tables = _build_tables(facts, options.relations, options.conflicts)
        _add_referred_ids(tables, options.foreign_keys, target_table)
        database = linked.to_database({name: RawTable(frame) for name, frame in tables.items()}, options)
        examples = linked.to_examples(database, options.target, task)

    if options.folds is None:
        return examples
    if "id" not in tables[target_table]:
        raise InputError(f"`folds` lists ids, but table {target_table!r} has no column id")
    return replace(examples, splits=_read_folds(options.folds, tables[target_table]["id"], target_table))


def _add_referred_ids(tables: dict[str, pd.DataFrame], foreign_keys: dict[str, str], target_table: str) -> None:
    """Add an empty row, in place, for each id that only a foreign key names. The target's table gets none."""
    for source, parent in foreign_keys.items():
        schema = Schema({name: list(rows.columns) for name, rows in tables.items()})
        table, column = schema.column(source)
        parent_rows = tables.get(parent, pd.DataFrame({"id": []}, dtype="str"))
        if parent != target_table and "id" in parent_rows and "." not in parent:
            referred = pd.DataFrame({"id": tables[table][column].dropna().drop_duplicates()})
            is_new = ~referred["id"].isin(parent_rows["id"])
            tables[parent] = pd.concat([parent_rows, referred[is_new]], ignore_index=True)


def _read_text(file: File) -> str:
    """Return a file's text, unless it has too many lines or arguments."""
    data = file.read()
    with error_context(file.name):
        text = decode(data)[0]
        check_cells(max(count_line_ends(text), text.count("(") + text.count(",")))
    return text


def _read_facts(file: File) -> Iterator[tuple[str, list[str]]]:
    """Yield each fact's name, and its arguments followed by the number of its line."""
    for line_number, line in enumerate(_read_text(file).splitlines(), start=1):
        code = line.partition("//")[0]
        for name, arguments, value, bare_name, stray_bracket in _FACT.findall(code):
            if stray_bracket:
                excerpt = line.strip()[:60]
                raise InputError(f"{file.name}, line {line_number}: a fact is cut off or nested: {excerpt!r}")
            if name:
                yield name, [*map(str.strip, arguments.split(",")), str(line_number)]
            elif bare_name:
                yield bare_name, [value, str(line_number)]


def _build_tables(
    facts: dict[str, list[list[str]]], relations: dict[str, str], conflicts: str
) -> dict[str, pd.DataFrame]:
    """Turn the facts into tables of text, as `relations` describes."""
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    for pattern, signature in relations.items():
        table, *columns = re.split(r"\s*[(,]\s*", signature.removesuffix(")"))
        matches = [re.fullmatch(pattern, name) for name in sorted(facts)]
        if not any(matches):
            raise InputError(f"no fact is named {pattern!r}")
        parts[table] += [_facts_to_rows(match, facts[match.string], columns) for match in matches if match]
    return {
        table: _merge_by_id(pd.concat(frames, ignore_index=True), table, conflicts) for table, frames in parts.items()
    }


def _facts_to_rows(name_match: re.Match[str], facts: list[list[str]], columns: list[str]) -> pd.DataFrame:
    """Return a row for each fact of one name: its arguments, its line's number, and the named groups of its name."""
    argument_columns = [column for column in columns if not column.endswith("=line")]
    line_columns = [column.removesuffix("=line") for column in columns if column.endswith("=line")]
    n_arguments = len(argument_columns)
    malformed = [fact for fact in facts if len(fact) != n_arguments + 1]
    if malformed:
        *arguments, line_number = malformed[0]
        raise InputError(f"line {line_number}: {name_match.string} has {len(arguments)} arguments, not {n_arguments}")

    cells = pd.DataFrame(facts, dtype="str")
    values = {column: cells[position] for position, column in enumerate(argument_columns) if column != "_"}
    line_numbers = dict.fromkeys(line_columns, cells[n_arguments])
    return pd.DataFrame(values | line_numbers).assign(**name_match.groupdict())


def _merge_by_id(rows: pd.DataFrame, table: str, conflicts: str) -> pd.DataFrame:
    """Merge the rows that share an `id`. Two values of one column are an error, or a missing value."""
    if "id" not in rows:
        return rows
    by_id = rows.groupby("id", sort=False)
    is_conflict = by_id.nunique() > 1
    if conflicts == "error" and is_conflict.any(axis=None):
        row_id, column = is_conflict.stack().idxmax()
        raise InputError(f"table {table!r}: the facts give id {row_id!r} two values of {column!r}")
    return by_id.first().mask(is_conflict).reset_index()


def _read_folds(file: File, ids: pd.Series, table: str) -> list[Split]:
    """Return a split for each fold of the file: its ids are the test rows, and all others are labelled."""
    folds = [fold.split() for fold in _read_text(file).split("|||")[1:] if fold.strip()]
    if not folds:
        raise InputError(f"{file.name} holds no fold; each begins with |||")
    listed = pd.Series([name for fold in folds for name in fold], name="id")
    check_ids(listed, file.name)

    rows = find_rows(listed, file.name, ids, table)
    fold_ends = np.cumsum([len(fold) for fold in folds])
    splits = []
    for test in np.split(rows, fold_ends[:-1]):
        labeled = np.setdiff1d(np.arange(len(ids)), test)
        splits.append(Split(labeled, np.array([], int), np.sort(test)))
    return splits
