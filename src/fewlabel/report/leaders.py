"""The method with the best mean score in each comparison, and whether a test supports its lead."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd

from fewlabel.core.protocol.significance import ALPHA, DECIMALS, MIN_DATASETS
from fewlabel.report.formatting import counted, listed, marked, metric_name, signed, task_name
from fewlabel.report.pairs import Outcome, pair_tests
from fewlabel.report.panel import Panel
from fewlabel.report.results import Results
from fewlabel.report.tables import Bold, Table

HEADER = ["Task", "Best mean", "Lead over the next", "Ahead on", "Significant?"]
RULE = (
    "A method has the best mean score over datasets and label budgets, unless another beats it significantly. It is "
    f"bold if Wilcoxon tests put it above every rival at {ALPHA}, after Holm's correction; that takes at least "
    f"{MIN_DATASETS} datasets. Only splits that all methods finished count, and a method that finished half of a "
    "task's splits or fewer is left out."
)


@dataclass(frozen=True)
class Contest:
    """Methods that ran on the same splits, and what they compete at. A view's `contests` yields these."""

    task: str
    panel: Panel
    # Whether a method differs from its twin by the unlabelled rows, and not, say, by its queries.
    semi_supervised: bool = False
    # Whether the rivals are values of a parameter, so that the leader is picked in hindsight.
    hindsight: bool = False
    # Filled in by the report: the experiment, and its kind of data.
    experiment: str = ""
    data: str = ""


@dataclass(frozen=True)
class Leader:
    """The outcome of a contest on the real datasets, or on the simulated ones."""

    experiment: str
    data: str
    task: str
    simulated: bool
    hindsight: bool
    metric: str
    methods: int
    datasets: int
    method: str
    next_best: str
    lead: float  # The mean gain over the next best.
    ahead_on: str
    ties: tuple[str, ...] | None  # The rivals that it is not shown to beat. None without a test.

    def significance(self, most: int | None = None) -> str:
        """Its ties in words, with `most` of them named."""
        if self.ties is None:
            return f"No test: {counted(self.datasets, 'dataset')}"
        if not self.ties:
            return "Yes" if self.methods == 2 else f"Yes, over all {self.methods - 1} others"
        named = self.ties[:most]
        rest = [f"{len(self.ties) - len(named)} more"] if named != self.ties else []
        return f"Not over {listed([*named, *rest])}"

    def cells(self) -> list[str]:
        """Under `HEADER`."""
        name = f"{self.method}, in hindsight" if self.hindsight else self.method
        size = "<0.001" if 0 < self.lead < 0.001 else signed(self.lead).lstrip("+")
        lead = (
            f"{size} {metric_name(self.metric)} over {self.next_best}" if self.lead else f"Level with {self.next_best}"
        )
        task = marked(self.task, self.simulated)
        return [task, Bold(name) if self.ties == () else name, lead, self.ahead_on, self.significance(most=2)]


def contests(results: Results) -> Iterator[Contest]:
    """What the views of a plain comparison yield: one for each task, with classification as one."""
    for panel in results.pool_classification(results.leading_panels(), keep_parts=False):
        yield Contest(task_name(panel.task), panel, semi_supervised=True)


def find_leaders(contest: Contest) -> Iterator[Leader]:
    """The leader on the real datasets, then on the simulated ones, wherever two methods can be compared."""
    for origin, part in contest.panel.by_origin():
        panel = part.on_common_splits()
        if len(panel.labels) < 2:
            continue
        means = panel.means()
        # An exact draw keeps the config's order, in which a twin comes before its method.
        order = list(means.mean().round(DECIMALS).sort_values(ascending=False, kind="stable").index)
        tests = _against_rivals(panel, order)
        if stronger := [test.against for test in tests if test.outcome == Outcome.WORSE]:  # One dataset led the mean.
            order = list(dict.fromkeys([stronger[0], *order]))
            tests = _against_rivals(panel, order)
        ties = [test.against for test in tests if test.outcome != Outcome.BETTER]
        ties.sort(key=lambda rival: (order[0], rival) not in panel.pairs)
        yield Leader(
            experiment=contest.experiment,
            data=contest.data,
            task=contest.task,
            simulated=origin == "simulated",
            hindsight=contest.hindsight,
            metric=panel.metric,
            methods=len(order),
            datasets=len(means),
            method=order[0],
            next_best=order[1],
            lead=round(tests[0].mean_gain, DECIMALS),
            ahead_on=_ahead_on(panel, tests[0]),
            ties=tuple(ties) if len(means) >= MIN_DATASETS else None,
        )


def _against_rivals(panel: Panel, order: list[str]) -> list[Any]:
    return list(pair_tests(panel, [(order[0], rival) for rival in order[1:]]).itertuples())


def _ahead_on(panel: Panel, test: Any) -> str:
    """On one dataset, its splits show how steady the lead is. They share rows, so they allow no test."""
    if test.datasets > 1:
        return f"{test.wins} of {test.datasets} datasets"
    gains = (panel.by_split[test.method] - panel.by_split[test.against]).round(DECIMALS)
    won, level = (gains > 0).sum(), (gains == 0).sum()
    return f"{won} of {counted(len(gains), 'split')}" + (f", {level} level" if won and level else "")


def leaders_table(leaders: Iterable[Leader]) -> Table:
    """A section for each experiment. They stay apart, since they do not share their splits."""
    sections: dict[str, list[list[str]]] = {}
    data = []
    for leader in leaders:
        sections.setdefault(": ".join(filter(None, [leader.data, leader.experiment])), []).append(leader.cells())
        data.append(vars(leader) | {"ties": leader.significance()})
    caption = f"The best mean score in each experiment. {RULE}"
    return Table("what_to_use", caption, pd.DataFrame(data), HEADER, list(sections.items()), folded=True)
