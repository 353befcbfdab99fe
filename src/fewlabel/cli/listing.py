"""`fewlabel list`: the names that a study's config can use."""

from typing import Annotated, Literal

from typer import Argument

from fewlabel.cli.console import show

What = Literal["datasets", "suites", "methods", "metrics", "experiments"]


def list_names(what: Annotated[What | None, Argument(help="One list alone.")] = None) -> None:
    """Show the datasets, suites, methods, metrics and experiments that a study can name.

    Example: fewlabel list methods
    """
    from fewlabel.study.listing import LISTS

    for name in [what] if what else LISTS:
        show(LISTS[name]())
