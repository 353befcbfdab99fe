"""`fewlabel list`: the names that a study's config can use."""

from typing import Annotated, Literal

from typer import Argument

from fewlabel.cli.console import show

ListName = Literal["datasets", "suites", "methods", "metrics", "experiments"]


def list_names(what: Annotated[ListName | None, Argument(help="One list alone.")] = None) -> None:
    """Show the datasets, suites, methods, metrics and experiments that a study can name.

    Example: fewlabel list methods
    """
    from fewlabel.study.listing import LISTS

    names = [what] if what else list(LISTS)
    for name in names:
        show(LISTS[name]())
