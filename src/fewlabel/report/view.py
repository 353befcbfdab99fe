"""What a module of `report/views` declares as its `VIEW`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module

from fewlabel.report.figures import Figure
from fewlabel.report.leaders import Contest
from fewlabel.report.results import Results
from fewlabel.report.tables import Table


@dataclass(frozen=True, kw_only=True)
class View:
    """One way to look at an experiment. Each part that it has takes the experiment's results."""

    # Sentences. Further lines of one are its details.
    findings: Callable[[Results], Iterable[str]] | None = None
    tables: Callable[[Results], Iterable[Table]] | None = None
    figures: Callable[[Results], Iterable[Figure]] | None = None
    # The scores among which a leader is sought. The first of an experiment's views that has this part decides.
    contests: Callable[[Results], Iterable[Contest]] | None = None


def load_view(name: str) -> View:
    """The view of that name in a config's `views`."""
    return import_module(f"fewlabel.report.views.{name}").VIEW
