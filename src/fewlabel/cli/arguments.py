"""The commands and their options."""

import argparse
import re
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, NoReturn

# Messages from the reader name its options in backticks. These are not the flags of the same name.
_RENAMED = {"drop": "ignore", "targets": "target", "match_case: false": "no-match-case"}
_FLAGGED = "missing not_missing nominal decimal day_first header sheet encoding separator match_case task"
_TABLE = "a CSV, TSV, Excel, Parquet or ARFF file"
_OUT = ".csv, .tsv, .xlsx or .parquet"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"Error: {message}; see {self.prog} --help\n")


def in_flags(message: str) -> str:
    """Word a message of the library for the command line.

    >>> in_flags("list it under `not_missing` or `drop`")
    'name it with --not-missing or --ignore'
    """
    flags = {name: name.replace("_", "-") for name in _FLAGGED.split()} | _RENAMED
    message = message.replace("set `day_first` to true or false", "add --day-first or --no-day-first")
    message = re.sub(r"list (it|the column) under `", r"name \1 with `", message).replace("` to false", "` to 0")
    return re.sub(r"`([\w: ]+)`", lambda found: f"--{flags[found[1]]}" if found[1] in flags else found[0], message)


def make_parser() -> argparse.ArgumentParser:
    """The parser of `fewlabel`."""
    parser = _Parser("fewlabel", description="Learn from a table in which few rows have a label.")
    parser.add_argument("--version", action="version", version=f"fewlabel {version('fewlabel')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, details: str, example: str) -> argparse.ArgumentParser:
        description = f"{summary[0].upper()}{summary[1:]}. {details}"
        return commands.add_parser(name, help=summary, description=description, epilog=f"Example: fewlabel {example}")

    fill = command(
        "fill",
        "predict the missing labels, and say whether the unlabelled rows help",
        "Writes every row with its cells as they were, plus COL_predicted and COL_confidence (an interval for "
        "numbers). A labelled row is predicted with its own label hidden, which shows up doubtful labels.",
        "fill plants.csv --target species --out filled.csv",
    )
    _add_roles(fill, target_required=True)
    fill.add_argument("--out", type=Path, required=True, metavar="FILE", help=f"where to write: {_OUT}")
    fill.add_argument("--predict", type=Path, metavar="NEW", help="learn from DATA, but write the rows of this table")
    fill.add_argument("--report", type=Path, metavar="PAGE", help="also write an HTML page with plots")

    ask = command(
        "ask",
        "list the rows that are most worth labelling next",
        "With no label yet, or without --target, it picks rows that cover the table.",
        "ask plants.csv --target species -n 20 --id sample",
    )
    _add_roles(ask, target_required=False)
    ask.add_argument("-n", type=_at_least(1), default=20, help="how many rows (default: 20)")
    ask.add_argument("--out", type=Path, metavar="FILE", help=f"also write those rows: {_OUT}")
    ask.add_argument("--strategy", default="diverse", help="diverse (the default), margin, core_set, random, ...")

    for learning in (fill, ask):
        learning.add_argument("--seed", type=_at_least(0), default=0, help="the same seed gives the same result")

    combine = command(
        "combine",
        "turn the votes of several people or rules into labels",
        "VOTES is wide (a row an item, a column a source) or long (a row a vote, in columns named item or task, "
        "worker or source, and label). An empty cell or -1 is no vote. Prints each source's estimated accuracy.",
        "combine votes.csv --out labels.csv",
    )
    combine.add_argument("data", type=Path, metavar="VOTES", help=_TABLE)
    combine.add_argument("--out", type=Path, required=True, metavar="FILE", help=f"where to write: {_OUT}")
    combine.add_argument("--sources", type=Path, metavar="FILE", help="also write the table of the sources")
    combine.add_argument("--id", metavar="COL", help="wide votes: the column that names the items")
    combine.add_argument("--ignore", **_many("COL", "wide votes: a column that is no source"))
    combine.add_argument("--long", nargs=3, metavar=("ITEM", "SOURCE", "LABEL"), help="long votes: their columns")
    combine.add_argument("--classes", **_many("CLASS", "all the classes, if -1 is one or some get no vote"))

    for reading in (fill, ask, combine):
        reading.add_argument("--force", action="store_true", help="replace an output even if it was edited")
        _add_reading(reading, has_features=reading is not combine)

    command(
        "study",
        "run a study in this folder, with Snakemake's arguments",
        "Without --configfile it is the default study. The shipped configs are quick and papers.",
        "study --cores 8 --configfile quick",
    )
    init = command(
        "init",
        "write a commented config for a study of your own datasets",
        "Run it with fewlabel study --configfile FILE.",
        "init --data plants.csv --target species",
    )
    init.add_argument("file", type=Path, nargs="?", default=Path("study.yaml"), metavar="FILE", help="(study.yaml)")
    init.add_argument("--data", type=Path, metavar="DATA", help=_TABLE)
    init.add_argument("--target", **_many("COL", "a column of DATA to predict (default: the last)"))
    return parser


def _add_roles(parser: argparse.ArgumentParser, target_required: bool) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help=f"{_TABLE}; an unlabelled row has an empty target")
    parser.add_argument("--target", required=target_required, **_many("COL", "a column to predict"))
    parser.add_argument(
        "--task",
        choices=["classification", "regression"],
        help="whether whole numbers, such as grades 1 to 5, are classes or amounts",
    )
    parser.add_argument("--ignore", **_many("COL", "a column not to learn from"))
    parser.add_argument("--id", metavar="COL", help="the column that names the rows")
    parser.add_argument("--group", metavar="COL", help="rows with one value here are replicates, and share a fold")


def _add_reading(parser: argparse.ArgumentParser, has_features: bool) -> None:
    group = parser.add_argument_group("reading the file (most files need none of these)")
    switch = argparse.BooleanOptionalAction
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")
    group.add_argument("--header", type=_at_least(0), metavar="ROW", help="the row of the columns' names; 0 for none")
    group.add_argument("--separator", metavar="CHAR", help="between the cells of a text file")
    group.add_argument("--encoding", metavar="NAME", help="if not UTF-8, UTF-16 or Windows-1252")
    group.add_argument("--missing", **_many("TEXT", "a cell that means no value, besides empty, ? and NA"))
    group.add_argument("--not-missing", **_many("TEXT", "a cell that is a value, such as the class NA"))
    group.add_argument("--match-case", action=switch, help="whether Yes and yes are different values")
    if has_features:
        group.add_argument("--nominal", **_many("COL", "a column whose numbers are categories"))
        group.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
        group.add_argument("--day-first", action=switch, help="whether 01/02/2024 is in February")


def _many(metavar: str, meaning: str) -> dict[str, Any]:
    return {"action": "append", "default": [], "metavar": metavar, "help": f"{meaning}; may be repeated"}


def _at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not least <= int(text) < 2**32:
            raise argparse.ArgumentTypeError(f"must be from {least} to {2**32 - 1}")
        return int(text)

    return whole_number
