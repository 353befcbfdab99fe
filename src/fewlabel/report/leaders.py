"""The method with the best mean score in each comparison, and whether a test supports its lead.

A method's twin is the same method without unlabelled rows. A contest is a set of methods that ran on the same splits.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pandas as pd

from fewlabel.core.protocol.significance import ALPHA, DECIMALS, MIN_DATASETS
from fewlabel.report.formatting import SIMULATED, counted, listed, marked, metric_name, signed, task_name
from fewlabel.report.pairs import Outcome, PairTestRow, pair_tests
from fewlabel.report.panel import Panel
from fewlabel.report.results import Results
from fewlabel.report.tables import Bold, ReportTable

HEADER = ["Task", "Best mean", "Lead over the next", "Ahead on", "Significant?"]
ABOUT_LEADERS = (
    "A method has the best mean score over datasets and label budgets, unless another beats it significantly. It is "
    f"bold if Wilcoxon tests put it above every rival at {ALPHA}, after Holm's correction; that takes at least "
    f"{MIN_DATASETS} datasets. Only splits that all methods finished count, and a method that finished half of a "
    "task's splits or fewer is left out."
)


@dataclass(frozen=True)
class Contest:
    """Methods that ran on the same splits, and the task at which they compete. A view's `contests` yields these."""

    task: str
    panel: Panel
    # Whether a method differs from its twin by the unlabelled rows, and not, say, by its queries.
    semi_supervised: bool = False
    # Whether the rivals are values of a parameter, so that the leader is picked in hindsight.
    hindsight: bool = False
    # The report fills in these two: the experiment's name, and the data that it is about, such as `Images`.
    experiment: str = ""
    data: str = ""


@dataclass(frozen=True)
class Leader:
    """The winner of a contest on the real datasets, or on the simulated ones. The fields are a CSV file's columns."""

    experiment: str
    data: str
    task: str
    simulated: bool
    hindsight: bool
    metric: str
    methods: int  # How many competed.
    datasets: int
    method: str
    next_best: str
    lead: float  # The mean gain over the next best.
    ahead_on: str  # Such as `7 of 10 datasets`.
    ties: tuple[str, ...] | None  # The rivals that it is not shown to beat, or None if there are too few datasets.

    @property
    def beats_all(self) -> bool:
        """Whether the tests put the leader above every rival."""
        return self.ties == ()

    def significance(self, max_named: int | None = None) -> str:
        """Whether the lead is significant, in words that name at most `max_named` of the ties."""
        if self.ties is None:
            return f"No test: {counted(self.datasets, 'dataset')}"
        if self.beats_all:
            return "Yes" if self.methods == 2 else f"Yes, over all {self.methods - 1} others"

        names = list(self.ties[:max_named])
        n_unnamed = len(self.ties) - len(names)
        if n_unnamed:
            names.append(f"{n_unnamed} more")
        return f"Not over {listed(names)}"

    def cells(self) -> list[str]:
        """The leader as the cells under `HEADER`."""
        name = f"{self.method}, in hindsight" if self.hindsight else self.method
        if self.beats_all:
            name = Bold(name)

        if self.lead == 0:
            lead = f"Level with {self.next_best}"
        else:
            size = "<0.001" if 0 < self.lead < 0.001 else signed(self.lead).lstrip("+")
            lead = f"{size} {metric_name(self.metric)} over {self.next_best}"
        return [marked(self.task, self.simulated), name, lead, self.ahead_on, self.significance(max_named=2)]


def task_contests(results: Results) -> Iterator[Contest]:
    """The contests of a plain comparison: one for each task, with binary and multi-class classification as one."""
    for panel in results.pool_classification(results.leading_panels(), keep_parts=False):
        yield Contest(task_name(panel.task), panel, semi_supervised=True)


def find_leaders(contest: Contest) -> Iterator[Leader]:
    """The leader on the real datasets, then on the simulated ones, wherever two methods can be compared."""
    for origin, part in contest.panel.by_origin():
        panel = part.on_common_splits()
        if len(panel.labels) < 2:
            continue
        means = panel.means()
        leader, tests = _leader_and_tests(panel, means)
        against_next_best = tests[0]

        ties = [test.against for test in tests if test.outcome != Outcome.BETTER]
        ties.sort(key=lambda rival: (leader, rival) not in panel.pairs)  # The leader's twin is named first.
        yield Leader(
            experiment=contest.experiment,
            data=contest.data,
            task=contest.task,
            simulated=origin == SIMULATED,
            hindsight=contest.hindsight,
            metric=panel.metric,
            methods=len(panel.labels),
            datasets=len(means),
            method=leader,
            next_best=against_next_best.against,
            lead=round(against_next_best.mean_gain, DECIMALS),
            ahead_on=_ahead_on(panel, against_next_best),
            ties=tuple(ties) if len(means) >= MIN_DATASETS else None,
        )


def _leader_and_tests(panel: Panel, means: pd.DataFrame) -> tuple[str, list[PairTestRow]]:
    """The leading method, and its tests against each rival in the order of their mean scores."""
    # An exact draw keeps the config's order, in which a twin comes before its method.
    best_first = list(means.mean().round(DECIMALS).sort_values(ascending=False, kind="stable").index)

    def tests_of(method: str) -> list[PairTestRow]:
        pairs = [(method, rival) for rival in best_first if rival != method]
        return list(pair_tests(panel, pairs).itertuples())

    tests = tests_of(best_first[0])
    for test in tests:
        if test.outcome == Outcome.WORSE:  # The best mean came from one dataset, so this rival leads instead.
            return test.against, tests_of(test.against)
    return best_first[0], tests


def _ahead_on(panel: Panel, test: PairTestRow) -> str:
    """On how many datasets the leader is ahead, in words.

    With one dataset, its splits show how steady the lead is. They share rows, so they allow no test.
    """
    if test.datasets > 1:
        return f"{test.wins} of {test.datasets} datasets"

    gains = (panel.by_split[test.method] - panel.by_split[test.against]).round(DECIMALS)
    n_won = (gains > 0).sum()
    n_level = (gains == 0).sum()
    text = f"{n_won} of {counted(len(gains), 'split')}"
    if n_won and n_level:
        text += f", {n_level} level"
    return text


def leaders_table(leaders: Iterable[Leader]) -> ReportTable:
    """The table of all leaders. Each experiment has its own section, since experiments do not share their splits."""
    sections: dict[str, list[list[str]]] = {}
    records = []
    for leader in leaders:
        heading = f"{leader.data}: {leader.experiment}" if leader.data else leader.experiment
        sections.setdefault(heading, []).append(leader.cells())
        records.append(vars(leader) | {"ties": leader.significance()})

    caption = f"The best mean score in each experiment. {ABOUT_LEADERS}"
    return ReportTable("what_to_use", caption, pd.DataFrame(records), HEADER, list(sections.items()), folded=True)
