"""`fewlabel ask`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fewlabel.cli.console import notes_last, say, show
from fewlabel.cli.flags import FORMATS, Data, Force, Seed, TableFlags, Texts, repeated


def ask(
    data: Data,
    flags: TableFlags,
    targets: Annotated[Texts, repeated("--target", "COL", "A column to predict")] = None,
    n: Annotated[int, Option("-n", min=1, metavar="N", help="How many rows.")] = 20,
    out: Annotated[Path | None, Option(metavar="FILE", help=f"Also write those rows: {FORMATS}.")] = None,
    strategy: Annotated[str, Option(metavar="NAME", help="diverse, margin, core_set, random, ...")] = "diverse",
    find: Annotated[str | None, Option(metavar="CLASS", help="Pick the rows likeliest to be of this class.")] = None,
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """List the rows that are most worth labelling next.

    With no label yet, or without --target, it picks rows that cover the table. Type labels into the file of --out,
    and give it back as --labels. If both name one file, the new rows are added to it.

    Example: fewlabel ask plants.csv --target species -n 20 --labels asked.csv --out asked.csv
    """
    from fewlabel.data.tables.options import validated
    from fewlabel.data.tables.schema import ASKED
    from fewlabel.labeling.ask import Asker, add_to_round, rows_to_label
    from fewlabel.labeling.asked import remember
    from fewlabel.labeling.outputs import OutputFiles
    from fewlabel.labeling.summary import describe, describe_batch, describe_conflicts
    from fewlabel.labeling.table import LabelingOptions, LabelingTable

    rounds = [path for path in flags.labels or [] if path != out or path.exists()]
    with notes_last():
        table = LabelingTable(data, validated(LabelingOptions, flags.given(targets=targets or [], labels=rounds)))
        files = OutputFiles([None if out in rounds else out], None, table.inputs, table.parser, table.targets, force)
        asker, how = Asker(table, seed), strategy if find is None else "find"
        rows = asker.pick(n, strategy, find)
        if out in rounds:
            add_to_round(table, rows_to_label(table, rows, how), out)
        elif out:
            files.write_table(rows_to_label(table, rows, how), out, [ASKED])
        remember(table, rows, how)
        say(
            "\n".join(
                describe_batch(table, len(rows), how, find, asker.payoff() if len(rows) and not find else [], out)
            )
        )
        if len(rows):
            show(table.row_names(rows).assign(**table.contents(rows)))
        if len(table.conflicts):
            say(describe_conflicts(table))
            show(table.conflicts)
        say(*describe(table))
