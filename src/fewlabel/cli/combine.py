"""`fewlabel combine`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fewlabel.cli.console import say, show
from fewlabel.cli.flags import TABLE, FileFlags, Force, Out, Texts, repeated
from fewlabel.report.formatting import listed

# More sources would scroll off the screen.
MAX_SOURCES = 50


def combine(
    data: Annotated[Path, Argument(metavar="VOTES", help=f"{TABLE}.")],
    out: Out,
    flags: FileFlags,
    sources: Annotated[Path | None, Option(metavar="FILE", help="Also write the table of the sources.")] = None,
    id: Annotated[str | None, Option(metavar="COL", help="Wide votes: the column that names the items.")] = None,
    drop: Annotated[Texts, repeated("--ignore", "COL", "Wide votes: a column that is no source")] = None,
    long: Annotated[
        tuple[str, str, str] | None, Option(metavar="ITEM SOURCE LABEL", help="Long votes: their columns.")
    ] = None,
    classes: Annotated[Texts, repeated("--classes", "CLASS", "Each class, if -1 is one or some get no vote")] = None,
    gold: Annotated[str | None, Option(metavar="COL", help="Known labels: kept, and learnt from.")] = None,
    force: Force = False,
) -> None:
    """Turn the votes of several people or rules into labels.

    VOTES is wide (a row an item, a column a source) or long (a row a vote, in columns named like item, worker and
    label). An empty cell or -1 is no vote. Prints each source's estimated accuracy.

    Example: fewlabel combine votes.csv --out labels.csv
    """
    from fewlabel.data.tables.options import validated
    from fewlabel.labeling.combine import combine_votes
    from fewlabel.labeling.outputs import OutputFiles
    from fewlabel.labeling.votes import VoteOptions, VoteTable
    from fewlabel.labeling.wording.votes import describe_combined, describe_votes

    options = validated(VoteOptions, flags.given(id=id, drop=drop, long=long, classes=classes, gold=gold))
    table = VoteTable(data, options)
    files = OutputFiles([out, sources], None, [data], table.parser, [], force)
    say(*describe_votes(table))

    combined = combine_votes(table)
    files.write_table(combined.labels, out, combined.computed)
    if sources:
        files.write_table(combined.sources, sources)

    if len(combined.sources) > MAX_SOURCES:
        show(combined.sources.nlargest(MAX_SOURCES, "votes"))
        say(f"These are the {MAX_SOURCES} sources with the most votes; --sources FILE writes all.")
    else:
        show(combined.sources)
    say(*describe_combined(combined))
    print(f"Wrote {listed(filter(None, [out, sources]))}.")
