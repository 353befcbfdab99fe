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

    # What it answers, and the kind of data that it is about, if the experiment names none.
    question: str = ""
    subject: str = ""
    # Sentences. Further lines of one are its details.
    findings: Callable[[Results], Iterable[str]] | None = None
    tables: Callable[[Results], Iterable[Table]] | None = None
    figures: Callable[[Results], Iterable[Figure]] | None = None
    # The scores among which a leader is sought. The first of an experiment's views that has this part decides.
    contests: Callable[[Results], Iterable[Contest]] | None = None


def load_view(name: str) -> View:
    """The view of that name in a config's `views`."""
    return import_module(f"fewlabel.report.views.{name}").VIEW


def subject_of(results: Results) -> str:
    """The kind of data that an experiment speaks for, if it or one of its views names any."""
    return next(filter(None, [results.subject, *(load_view(name).subject for name in results.views)]), "")
