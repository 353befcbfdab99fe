"""What to use: the leader of each comparison, the evidence for its lead, and whether unlabelled rows helped."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.protocol.significance import ALPHA, DECIMALS, MIN_DATASETS
from fewlabel.report.pairs import pair_tests
from fewlabel.report.panel import Panel
from fewlabel.report.results import Results
from fewlabel.report.tables import Bold, Table
from fewlabel.report.words import counted, listed, marked, metric_name, short_task_name, signed

HEADER = ["Data", "Task", "Use", "Lead over the next best", "Ahead on", "Significant?", "Did unlabelled rows help?"]
RULE = (
    "The method to use has the best mean score over datasets and label counts, unless another beats it significantly. "
    "Only splits that all methods finished count, and a method that finished half of them or fewer is left out. A tie "
    f"means that a Wilcoxon test over datasets does not show the lead at {ALPHA}, after Holm's correction over the "
    f"leader's rivals; it does not show that the methods are equal. The test needs {MIN_DATASETS} datasets. Whether "
    "unlabelled rows helped is the same test of the best semi-supervised method against its twin, corrected over all "
    "such pairs. Leads and gains are positive where a method is better."
)


@dataclass(frozen=True)
class Contest:
    """Methods that ran on the same splits, and what they compete at. A view's `contests` yields these."""

    data: str
    task: str
    panel: Panel
    # Whether a method differs from its twin by the unlabelled rows, and not, say, by its queries.
    semi_supervised: bool = False
    # Whether the rivals are values of a parameter, so that the leader is picked in hindsight.
    hindsight: bool = False


@dataclass(frozen=True)
class Answer:
    """The outcome of a contest on the real datasets, or on the simulated ones."""

    experiment: str
    data: str
    task: str
    simulated: bool
    hindsight: bool
    metric: str
    methods: int
    datasets: int
    use: str
    next_best: str
    lead: float  # The mean gain over the next best.
    ahead_on: str
    ties: tuple[str, ...] | None  # None without a test.
    helped: str

    def significance(self, most: int | None = None) -> str:
        """Its ties in words, with `most` of them named."""
        if self.ties is None:
            return f"No test: {counted(self.datasets, 'dataset')}"
        if not self.ties:
            return "Yes" if self.methods == 2 else f"Yes, over all {self.methods - 1} others"
        named = self.ties[:most]
        rest = [f"{len(self.ties) - len(named)} more"] if named != self.ties else []
        return f"Ties with {listed([*named, *rest])}"

    def cells(self, most_ties: int | None = None) -> list[str]:
        """Under `HEADER`."""
        use = Bold(f"{self.use}, in hindsight" if self.hindsight else self.use)
        size = "<0.001" if 0 < self.lead < 0.001 else signed(self.lead).lstrip("+")
        lead = (
            f"{size} {metric_name(self.metric)} over {self.next_best}" if self.lead else f"Level with {self.next_best}"
        )
        task = marked(self.task, self.simulated)
        return [self.data, task, use, lead, self.ahead_on, self.significance(most_ties), self.helped]


def contests(results: Results) -> Iterator[Contest]:
    """One for each task, in the main setting: what the views of a plain comparison yield."""
    for panel in results.panels(results.main_setting):
        yield Contest("", short_task_name(panel.task), panel, semi_supervised=True)


def decide(results: Results, contest: Contest) -> Iterator[Answer]:
    """The answer on the real datasets, then on the simulated ones, wherever two methods can be compared."""
    for origin, part in contest.panel.by_origin():
        panel = part.on_common_splits()
        if len(panel.labels) < 2:
            continue
        means = panel.means()
        # An exact draw keeps the config's order, in which a twin comes before its method.
        order = list(means.mean().round(DECIMALS).sort_values(ascending=False, kind="stable").index)
        tests = _against_rivals(panel, order)
        if stronger := [test.against for test in tests if _outcome(test) < 0]:  # One dataset carried the mean.
            order = list(dict.fromkeys([stronger[0], *order]))
            tests = _against_rivals(panel, order)
        leader = order[0]
        twins = dict(panel.pairs)
        ties = [test.against for test in tests if _outcome(test) < 1]
        ties.sort(key=lambda rival: rival != twins.get(leader))
        yield Answer(
            experiment=results.name,
            data=results.subject or contest.data or (means.index[0] if len(means) == 1 else ""),
            task=contest.task,
            simulated=origin == "simulated",
            hindsight=contest.hindsight,
            metric=panel.metric,
            methods=len(order),
            datasets=len(means),
            use=leader,
            next_best=order[1],
            lead=round(tests[0].mean_gain, DECIMALS),
            ahead_on=_ahead_on(panel, tests[0]),
            ties=tuple(ties) if len(means) >= MIN_DATASETS else None,
            helped=_helped(panel, order) if contest.semi_supervised else "",
        )


def _outcome(test: Any) -> int:
    """1 for a significant win after the correction, −1 for such a loss, else 0."""
    return int(np.sign(test.effect)) if test.p_holm < ALPHA else 0


def _against_rivals(panel: Panel, order: list[str]) -> list[Any]:
    return list(pair_tests(panel, [(order[0], rival) for rival in order[1:]]).itertuples())


def _ahead_on(panel: Panel, test: Any) -> str:
    """On one dataset, its splits show how steady the lead is. They share rows, so they allow no test."""
    if test.datasets > 1:
        return f"{test.wins} of {test.datasets} datasets"
    gains = (panel.by_split[test.method] - panel.by_split[test.against]).round(DECIMALS)
    won, level = (gains > 0).sum(), (gains == 0).sum()
    return f"{won} of {counted(len(gains), 'split')}" + (f", {level} level" if won and level else "")


def _helped(panel: Panel, order: list[str]) -> str:
    if not panel.pairs:
        return ""
    test = min(pair_tests(panel, panel.pairs).itertuples(), key=lambda test: order.index(test.method))
    verdict = "No test" if np.isnan(test.p) else {1: "Yes", 0: "Not shown", -1: "They hurt"}[_outcome(test)]
    return f"{verdict}: {test.method} {signed(test.mean_gain)}"


def by_question(answers: Iterable[Answer]) -> list[list[Answer]]:
    """The answers for each kind of data and task, the best founded first: real, tested, and then the broadest.

    They stay apart, since the experiments do not share their splits.
    """
    found: dict[str, dict[str, list[Answer]]] = {}
    for answer in answers:
        found.setdefault(answer.data, {}).setdefault(answer.task, []).append(answer)
    return [
        sorted(own, key=lambda one: (one.hindsight, one.simulated, one.ties is None, -one.datasets * one.methods))
        for tasks in found.values()
        for own in tasks.values()
    ]


def answers_table(answers: Iterable[Answer]) -> Table:
    """Every answer, with all its ties named."""
    ordered = [answer for question in by_question(answers) for answer in question]
    data = pd.DataFrame([vars(answer) | {"ties": answer.significance()} for answer in ordered])
    rows = [[*answer.cells(most_ties=2), answer.experiment] for answer in ordered]
    return Table("what_to_use", f"What to use. {RULE}", data, [*HEADER, "Experiment"], [("", rows)])
