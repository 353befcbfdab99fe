"""`fewlabel ask`: the rows that are most worth labelling next."""

from argparse import Namespace
from itertools import zip_longest

import numpy as np

from fewlabel.cli.console import say, show
from fewlabel.cli.files import check_outputs
from fewlabel.cli.roles import UserTable
from fewlabel.cli.summary import describe
from fewlabel.data.tables.overwrite import ROW, check_replaceable, remember
from fewlabel.data.tables.write import with_columns, write_table
from fewlabel.methods.active.query import query


def run(args: Namespace) -> None:
    """Read, pick, print and write."""
    check_outputs([args.data], [args.out])
    table = UserTable(args)
    if args.out and not args.force:
        check_replaceable(args.out, args.data, table.cells.frame, table.targets)
    rows = _pick(table, args)
    say(*describe(table))
    if not len(rows):
        say("Every row has a label already.")
    else:
        reason = "the most useful first" if table.known.any(axis=None) else "which cover the table between them"
        say(f"Label {'this row' if len(rows) == 1 else f'these {len(rows)} rows'} next, {reason}:")
        show(table.row_names(rows))
    if args.out:
        write_table(with_columns(table.cells, {ROW: table.cells.frame.index}).iloc[rows], args.out, table.dialect)
        remember(args.out, args.data)
        print(f"Wrote {args.out}.")


def _pick(table: UserTable, args: Namespace) -> np.ndarray:
    """Targets of one kind that the same rows know share a learner, and the learners take turns."""
    together: dict[tuple[bool, bytes], list[str]] = {}
    for name in (name for name in table.targets if table.known[name].any()):
        together.setdefault((name in table.numbers, table.known[name].to_numpy().tobytes()), []).append(name)
    picks = []
    for (are_numbers, _), names in together.items():
        y, task = (table.numbers[names], "regression") if are_numbers else (table.classes[names], "classification")
        picks.append(query(table.X, y, args.n, args.strategy, args.seed, task=task, unlabeled=np.nan))  # type: ignore[arg-type]
    if not table.targets or not table.known.any().all():
        picks.append(query(table.X, None, args.n, args.strategy, args.seed))
    in_turn = dict.fromkeys(row for turn in zip_longest(*picks) for row in turn if row is not None)
    return np.array(list(in_turn)[: args.n], int)
