"""What a module of `report/views` declares as its `VIEW`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from importlib import import_module
from pkgutil import resolve_name

from fewlabel.core.sources import is_import_path
from fewlabel.report.figures import Figure
from fewlabel.report.function_view import ViewFunction
from fewlabel.report.leaders import Contest
from fewlabel.report.results import Results
from fewlabel.report.tables import ReportTable


@dataclass(frozen=True, kw_only=True)
class View:
    """One way to look at an experiment. Its parts are optional functions of the experiment's results."""

    # The question that the view answers, which heads the experiment on the page.
    question: str = ""
    # The data that the view is about, such as `Networks`. It counts if the experiment names no subject.
    subject: str = ""
    # Findings in words. The first line of a finding is shown, and further lines are its folded details.
    findings: Callable[[Results], Iterable[str]] | None = None
    tables: Callable[[Results], Iterable[ReportTable]] | None = None
    figures: Callable[[Results], Iterable[Figure]] | None = None
    # The scores among which a leader is sought. The first of an experiment's views that has this part decides.
    contests: Callable[[Results], Iterable[Contest]] | None = None


def load_view(name: str) -> View:
    """The view of that name in a config's `views`: one of ours, or a user's function by its import path."""
    if is_import_path(name):
        function = ViewFunction(resolve_name(name), name.rpartition(".")[2])
        return View(findings=function.findings, tables=function.tables, figures=function.figures)
    return import_module(f"fewlabel.report.views.{name}").VIEW


def subject_of(results: Results) -> str:
    """The data that an experiment speaks for, if it or one of its views names any."""
    if results.subject:
        return results.subject
    subjects = (load_view(name).subject for name in results.views)
    return next(filter(None, subjects), "")


def question_of(results: Results) -> str:
    """The question of the first of an experiment's views that asks one."""
    questions = (load_view(name).question for name in results.views)
    return next(filter(None, questions), "")
