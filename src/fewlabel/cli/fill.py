"""`fewlabel fill`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from fewlabel.cli.console import notes_last, progress_bar, say, show
from fewlabel.cli.flags import Data, Force, Out, Seed, TableFlags, Texts, repeated
from fewlabel.report.formatting import counted

_SHOWN = 5  # doubtful labels on the screen


def fill(
    data: Data,
    out: Out,
    flags: TableFlags,
    targets: Annotated[Texts, repeated("--target", "COL", "A column to predict, unless DATA is a folder")] = None,
    predict: Annotated[Path | None, Option(metavar="NEW", help="Learn from DATA, but write this table's rows.")] = None,
    report: Annotated[Path | None, Option(metavar="PAGE", help="Also write an HTML page with plots.")] = None,
    probabilities: Annotated[bool, Option("--probabilities", help="Also write a column for each class.")] = False,
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Predict the missing labels, and say whether the unlabelled rows help.

    Writes every row with its cells as they were, plus COL_predicted and COL_confidence (an interval for numbers).
    A labelled row is predicted with its own label hidden, which shows up doubtful labels.

    Example: fewlabel fill plants.csv --target species --out filled.csv
    """
    from fewlabel.data.tables.options import validated
    from fewlabel.labeling.fill import check_fillable, fill_table
    from fewlabel.labeling.findings import details, headline
    from fewlabel.labeling.outputs import OutputFiles
    from fewlabel.labeling.summary import describe
    from fewlabel.labeling.table import LabelingOptions, LabelingTable
    from fewlabel.labeling.wording.batch import describe_conflicts

    with notes_last():
        table = LabelingTable(data, validated(LabelingOptions, flags.given(targets=targets or [])), predict)
        files = OutputFiles([out], report, [*table.inputs, predict], table.new or table.parser, table.targets, force)
        check_fillable(table, out, probabilities)
        with progress_bar() as progress:
            filled = fill_table(table, seed, progress, probabilities)
        files.write_table(filled.table, out, filled.computed)
        answer = headline(table, filled, out, report)
        reading = describe(table, {fit.model.grouping_.id_column for fit in filled.fits})
        if report:
            from fewlabel.report.advice import advice_page

            sections = [(fit, details(fit, answer)) for fit in filled.fits]
            page = advice_page(data.name, answer, sections, filled.doubts, table.conflicts, reading)
            files.write_page(page, report)
        say("\n".join(answer))
        if len(table.conflicts):
            say(describe_conflicts(table))
            show(table.conflicts)
        for fit in filled.fits:
            say(*[f"For {fit.title}:"] * (len(filled.fits) > 1), *details(fit, answer))
        if len(filled.doubts):
            say(f"Worth a second look: {counted(len(filled.doubts), 'label')} that the other rows speak against.")
            show(filled.doubts.groupby("target", sort=False).head(_SHOWN))
        say(*reading)
