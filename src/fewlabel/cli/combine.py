"""`fewlabel combine`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fewlabel.cli.console import say, show
from fewlabel.cli.flags import TABLE, FileFlags, Force, Out, Texts, repeated
from fewlabel.report.formatting import listed

_SHOWN = 50  # sources on the screen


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

    table = VoteTable(
        data, validated(VoteOptions, flags.given(id=id, drop=drop, long=long, classes=classes, gold=gold))
    )
    files = OutputFiles([out, sources], None, [data], table.parser, [], force)
    say(*table.summary)
    combined = combine_votes(table)
    files.write_table(combined.labels, out, combined.computed)
    if sources:
        files.write_table(combined.sources, sources)
    show(combined.sources if len(combined.sources) <= _SHOWN else combined.sources.nlargest(_SHOWN, "votes"))
    if len(combined.sources) > _SHOWN:
        say(f"These are the {_SHOWN} sources with the most votes; --sources FILE writes all.")
    say(*combined.explain())
    print(f"Wrote {listed(filter(None, [out, sources]))}.")
