"""The top of the report: where unlabelled rows helped, where they did not, and how sure that is."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.protocol.significance import ALPHA, MIN_DATASETS
from fewlabel.report import pairs
from fewlabel.report.figures import BLUE, GREY, ORANGE, VERMILION, WIDTH, Figure, grid, legend_above
from fewlabel.report.formatting import (
    CLASSIFICATION,
    POOLED_TASKS,
    counted,
    listed,
    marked,
    metric_name,
    signed,
    task_name,
)
from fewlabel.report.leaders import Contest, Leader
from fewlabel.report.pairs import Outcome
from fewlabel.report.tables import Table

NAME = "unlabelled_rows"
MOST_NAMED = 3
MOST_ROWS = 12  # Beyond this, a row of the figure holds all methods on one kind of data.
MARKS: dict[Outcome, tuple[str, dict[str, Any]]] = {
    Outcome.BETTER: ("Helped", {"color": BLUE, "marker": "^", "zorder": 4}),
    Outcome.TWIN_ONLY: ("Beat the twin, not the constant", {"color": ORANGE, "marker": "D", "zorder": 4}),
    Outcome.WORSE: ("Hurt", {"color": VERMILION, "marker": "v", "zorder": 4}),
    Outcome.NO_DIFFERENCE: ("No difference", {"color": "black", "marker": "s", "markersize": 2.5, "zorder": 3}),
    Outcome.UNDECIDED: ("Undecided", {"color": "#999999", "marker": "o"}),
    Outcome.UNTESTED: ("Too few datasets", {"color": "#777777", "marker": "o", "markerfacecolor": "white"}),
}


def twin_gains(contests: Iterable[Contest]) -> pd.DataFrame:
    """Each semi-supervised method against its twin over all label budgets, corrected within its contest."""
    found = [
        pairs.pair_tests(part, part.pairs).assign(
            experiment=contest.experiment, data=contest.data, task=contest.task, origin=origin, metric=part.metric
        )
        for contest in contests
        if contest.semi_supervised
        for origin, part in contest.panel.by_origin()
        if part.pairs
    ]
    return pd.concat(found, ignore_index=True).drop(columns="gains", errors="ignore") if found else pd.DataFrame()


def _counted_gains(gains: pd.DataFrame) -> pd.DataFrame:
    """Simulated datasets speak only for a study that has no real ones."""
    return gains[gains["origin"] == gains["origin"].min()]


def sentences(gains: pd.DataFrame, leaders: list[Leader]) -> Iterator[str]:
    """At most six."""
    if len(gains):
        yield from effect_sentences(gains)
    proven = [leader for leader in leaders if leader.ties == () and not (leader.hindsight or leader.simulated)]
    if proven := sorted((leader for leader in proven if leader.methods > 2), key=lambda leader: -leader.methods):
        named = [f"{one.method} in the experiment {one.experiment} ({one.task.lower()})" for one in proven]
        yield f"The tests put one method above all its rivals only for {_some(named)}."
    elif any(leader.methods > 2 for leader in leaders):
        yield "No test puts one method above all its rivals."
    if len(gains) and (tested := _counted_gains(gains).dropna(subset="p")).size:
        sizes = " to ".join(dict.fromkeys(map(str, tested["datasets"].agg(["min", "max"]))))
        unchecked = tested["wins_not_over_constant"].isna().all()
        yield (
            f"Each test is over {sizes} {tested['origin'].iloc[0]} datasets, at {ALPHA} after correction within its "
            "experiment, and brackets hold 95% intervals"
            + ("; these scores have no constant predictor to check the gains against." if unchecked else ".")
        )


def effect_sentences(gains: pd.DataFrame) -> Iterator[str]:
    """What the tests against the twins show, in at most four."""
    gains = _counted_gains(gains).sort_values("mean_gain", ascending=False, kind="stable")
    having = {outcome: gains[gains["outcome"] == outcome] for outcome in Outcome}
    helped, hurt, untested = having[Outcome.BETTER], having[Outcome.WORSE][::-1], having[Outcome.UNTESTED]
    if len(untested) == len(gains):
        ends = " to ".join(
            dict.fromkeys(f"{_gain(test)} for {test.method}" for test in gains.iloc[[-1, 0]].itertuples())
        )
        yield (
            f"No test can tell whether unlabelled rows helped, since that takes {MIN_DATASETS} datasets. The mean gain "
            f"over the supervised twin {'runs from' if len(gains) > 1 else 'is'} {ends}."
        )
        if hollow := int(gains["wins_not_over_constant"].sum()):
            yield f"In {hollow} of the {gains['wins'].sum()} wins, a constant predictor did at least as well."
        return
    tests = f"{counted(len(gains) - len(untested), 'test')} of a method against its supervised twin"
    yield f"Unlabelled rows helped in {len(helped) or 'none'} of {tests}{_where(helped)}."
    yield f"They hurt in {len(hurt) or 'none'}{_where(hurt)}."
    if len(hollow_tests := having[Outcome.TWIN_ONLY]):
        yield (
            f"In {len(hollow_tests)}, the method beat its twin but not a constant predictor, which is no help"
            f"{_where(hollow_tests)}."
        )
    same, undecided = having[Outcome.NO_DIFFERENCE], having[Outcome.UNDECIDED]
    margins = " or ".join(f"{margin:g}" for margin in same["negligible_gain"].unique())
    rest = {
        f"in {len(same)} the interval rules out a gain or loss of {margins}": same,
        f"{len(undecided)} {'is' if len(undecided) == 1 else 'are'} undecided": undecided,
        f"{counted(len(untested), 'further comparison')} had too few datasets for a test": untested,
    }
    if text := "; ".join(words for words, own in rest.items() if len(own)):
        yield f"{text[0].upper()}{text[1:]}."


def _gain(test: Any) -> str:
    bounds = "" if np.isnan(test.p) else f" ({signed(test.gain_low)} to {signed(test.gain_high)})"
    return f"{signed(test.mean_gain)} in {metric_name(test.metric)}{bounds}"


def _where(tests: pd.DataFrame) -> str:
    """The kinds of data and task, and the first test as an example."""
    if tests.empty:
        return ""
    tasks = tests.groupby("data", sort=False)["task"].agg(lambda own: _some(list(own.unique())).lower())
    places = [f"on {data[0].lower()}{data[1:]} ({task})" if data else f"in {task}" for data, task in tasks.items()]
    first = next(tests.itertuples())
    example = f"{first.method}{', for one,' if len(tests) > 1 else ''} has a gain of {_gain(first)}"
    return f", {_some(places)}; {example}"


def _some(names: list[str]) -> str:
    return listed([*names[:MOST_NAMED], f"{len(names) - MOST_NAMED} more"] if names[MOST_NAMED + 1 :] else names)


def table(gains: pd.DataFrame) -> Table:
    """Every test behind the sentences."""
    sections = [
        (
            f"{experiment}: {marked(task, origin == 'simulated')}, {metric_name(metric)}",
            [[test.method, *pairs.cells(test)] for test in own.itertuples()],
        )
        for (experiment, task, origin, metric), own in gains.groupby(
            ["experiment", "task", "origin", "metric"], sort=False
        )
    ]
    caption = (
        f"Each method against its supervised twin, averaged over the label budgets. {pairs.METHOD} Holm's correction "
        "runs down a section."
    )
    return Table(NAME, caption, gains, ["Method", *pairs.HEADER], sections, folded=True)


def figure(gains: pd.DataFrame) -> Figure:
    """A forest plot."""
    gains = _counted_gains(gains)
    gains = gains.iloc[np.argsort(pd.factorize(gains["data"])[0], kind="stable")]
    pooled = {task_name(task): task_name(CLASSIFICATION) for task in POOLED_TASKS}
    subjects = (gains["data"] + ", " + gains["task"].replace(pooled).str.lower()).str.removeprefix(", ")
    metrics = gains["metric"].map(metric_name)
    names = gains["method"] + ", " + metrics + "\n" + subjects if len(gains) <= MOST_ROWS else subjects + "\n" + metrics
    rows = gains.groupby(names, sort=False)
    drawing, (ax,) = grid(1, height=0.3 + 0.3 * len(rows))
    drawing.set_figwidth(0.75 * WIDTH)
    for y, (_, own) in enumerate(rows):
        ax.axhline(y - 0.5, color=GREY, linewidth=0.3)
        heights = y + np.linspace(-0.45, 0.45, len(own) + 2)[1:-1]
        for height, test in zip(heights, own.sort_values("mean_gain").itertuples(), strict=True):
            style = MARKS[test.outcome][1]
            ax.plot([test.gain_low, test.gain_high], [height] * 2, color=style["color"], linewidth=0.4, alpha=0.6)
            ax.plot(test.mean_gain, height, linestyle="", **style)
    for label, style in (MARKS[outcome] for outcome in Outcome if (gains["outcome"] == outcome).any()):
        ax.plot([], [], linestyle="", label=label, **style)
    ax.axvline(0, color="black", linewidth=0.6)
    ax.set_yticks(range(len(rows)), [name for name, _ in rows])
    ax.set(xlabel="Mean gain over the supervised twin", ylim=(len(rows) - 0.5, -0.5))
    legend_above(drawing, columns=3)
    caption = "A mark is one method in one experiment, with its 95% interval. Right of zero, it is ahead of its twin."
    return Figure(NAME, caption, drawing)
