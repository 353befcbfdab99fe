"""`fewlabel ask`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fewlabel.cli.console import say, show
from fewlabel.cli.flags import FORMATS, Data, Force, Seed, TableFlags, Texts, repeated


def ask(
    data: Data,
    flags: TableFlags,
    targets: Annotated[Texts, repeated("--target", "COL", "A column to predict")] = None,
    n: Annotated[int, Option("-n", min=1, metavar="N", help="How many rows.")] = 20,
    out: Annotated[Path | None, Option(metavar="FILE", help=f"Also write those rows: {FORMATS}.")] = None,
    strategy: Annotated[str, Option(metavar="NAME", help="diverse, margin, core_set, random, ...")] = "diverse",
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """List the rows that are most worth labelling next.

    With no label yet, or without --target, it picks rows that cover the table.

    Example: fewlabel ask plants.csv --target species -n 20 --id sample
    """
    from fewlabel.data.tables.options import validated
    from fewlabel.labeling.ask import pick_rows, rows_to_label
    from fewlabel.labeling.outputs import OutputFiles
    from fewlabel.labeling.summary import describe
    from fewlabel.labeling.table import LabelingOptions, LabelingTable

    table = LabelingTable(data, validated(LabelingOptions, flags.given(targets=targets or [])))
    files = OutputFiles([out], None, [data], table.parser, table.targets, force)
    say(*describe(table))
    rows = pick_rows(table, n, strategy, seed)
    if not len(rows):
        say("Every row has a label already.")
    else:
        reason = "the most useful first" if table.known.any(axis=None) else "which cover the table between them"
        say(f"Label {'this row' if len(rows) == 1 else f'these {len(rows)} rows'} next, {reason}:")
        names = table.row_names(rows)
        show(names.assign(**table.contents(rows)))
    if out:
        files.write_table(rows_to_label(table, rows), out)
        print(f"Wrote {out}.")
