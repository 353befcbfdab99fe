"""`fewlabel ask`: the rows that are most worth labelling next."""

from argparse import Namespace
from itertools import zip_longest

import numpy as np
import pandas as pd

from fewlabel.cli.console import say, show
from fewlabel.cli.files import check_outputs, labels_in
from fewlabel.cli.roles import ROW, UserTable
from fewlabel.core.errors import InputError
from fewlabel.data.write import with_columns, write_table
from fewlabel.methods.active.learner import Task
from fewlabel.methods.active.query import query
from fewlabel.report.words import counted


def run(args: Namespace) -> None:
    """Read, pick, print and write."""
    check_outputs([args.data], [args.out])
    table = UserTable(args)
    if args.out and args.out.exists() and table.targets and not args.force:
        _protect_added_labels(table, args)
    rows = _pick(table, args)
    say(*table.describe())
    if not len(rows):
        say("Every row has a label already.")
    else:
        reason = "the most useful first" if table.known.any(axis=None) else "which cover the table between them"
        say(f"Label {'this row' if len(rows) == 1 else f'these {len(rows)} rows'} next, {reason}:")
        show(table.row_names(rows))
    if args.out:
        write_table(with_columns(table.cells, {ROW: table.cells.frame.index}).iloc[rows], args.out, table.dialect)
        print(f"Wrote {args.out}.")


def _protect_added_labels(table: UserTable, args: Namespace) -> None:
    labels = labels_in(args.out, table.targets, ROW)
    # Labels that were copied back are safe: DATA is then the newer file.
    if labels is not None and labels.any() and args.out.stat().st_mtime >= args.data.expanduser().stat().st_mtime:
        raise InputError(
            f"{args.out} holds {counted(labels.sum(), 'label')}. Copy them to {args.data} first, choose another "
            "--out, or add --force to replace it."
        )


def _pick(table: UserTable, args: Namespace) -> np.ndarray:
    """Classes and numbers have a learner each, and take turns."""
    kinds: dict[Task, pd.DataFrame] = {"classification": table.classes, "regression": table.numbers}
    started = {task: y.dropna(axis="columns", how="all") for task, y in kinds.items()}
    picks = [
        query(table.X, y, args.n, args.strategy, args.seed, task=task, unlabeled=np.nan)
        for task, y in started.items()
        if y.shape[1]
    ] or [query(table.X, None, args.n, args.strategy, args.seed)]
    in_turn = dict.fromkeys(row for turn in zip_longest(*picks) for row in turn if row is not None)
    return np.array(list(in_turn)[: args.n], int)
