"""The top of the report: where unlabelled rows helped, where they did not, and how sure that is.

Each method is tested against its supervised twin: the same method without unlabelled rows.
"""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from fewlabel.core.protocol.significance import ALPHA, MIN_DATASETS
from fewlabel.report.evidence import ABOUT_TESTS, PAIR_HEADER, pair_cells
from fewlabel.report.figures import BLUE, GREY, ORANGE, VERMILION, Figure, LineStyle, grid, legend_above
from fewlabel.report.formatting import (
    CLASSIFICATION,
    POOLED_TASKS,
    REAL,
    SIMULATED,
    as_sentence,
    count_or_none,
    counted,
    listed,
    marked,
    metric_name,
    signed,
    task_name,
)
from fewlabel.report.leaders import Contest, Leader
from fewlabel.report.pairs import Outcome, PairTestRow, pair_tests
from fewlabel.report.tables import ReportTable

FILE_NAME = "unlabelled_rows"
# A sentence names this many items of a long list, and counts the rest.
MAX_NAMED = 3
# With more tests than this, a row of the figure holds all methods on one subject and task.
MAX_FIGURE_ROWS = 12
# Each outcome's entry in the figure's legend, and its mark.
OUTCOME_MARKS: dict[Outcome, tuple[str, LineStyle]] = {
    Outcome.BETTER: ("Helped", {"color": BLUE, "marker": "^", "zorder": 4}),
    Outcome.TWIN_ONLY: ("Beat the twin, not the constant", {"color": ORANGE, "marker": "D", "zorder": 4}),
    Outcome.WORSE: ("Hurt", {"color": VERMILION, "marker": "v", "zorder": 4}),
    Outcome.NO_DIFFERENCE: ("No difference", {"color": "black", "marker": "s", "markersize": 2.5, "zorder": 3}),
    Outcome.UNDECIDED: ("Undecided", {"color": "#999999", "marker": "o"}),
    Outcome.UNTESTED: ("Too few datasets", {"color": "#777777", "marker": "o", "markerfacecolor": "white"}),
}


def twin_gains(contests: Iterable[Contest]) -> pd.DataFrame:
    """A test of each semi-supervised method against its twin over all label budgets, corrected within its contest.

    The other functions of this module take this frame as their `tests`.
    """
    families = []
    for contest in contests:
        if not contest.semi_supervised:
            continue
        for origin, panel in contest.panel.by_origin():
            if panel.pairs:
                tests = pair_tests(panel, panel.pairs).assign(
                    experiment=contest.experiment,
                    data=contest.data,
                    task=contest.task,
                    origin=origin,
                    metric=panel.metric,
                )
                families.append(tests)

    if not families:
        return pd.DataFrame()
    return pd.concat(families, ignore_index=True).drop(columns="gains", errors="ignore")


def _real_if_any(tests: pd.DataFrame) -> pd.DataFrame:
    """The tests on real datasets. Simulated datasets speak only for a study that has no real ones."""
    is_real = tests["origin"] == REAL
    return tests[is_real] if is_real.any() else tests


def sentences(tests: pd.DataFrame, leaders: list[Leader]) -> Iterator[str]:
    """The study's summary in at most six sentences: the effect of unlabelled rows, the clear leaders, and the tests."""
    if len(tests):
        yield from effect_sentences(tests)
    yield from _leader_sentence(leaders)
    if len(tests):
        yield from _method_sentence(tests)


def _leader_sentence(leaders: list[Leader]) -> Iterator[str]:
    """A sentence on the methods that beat all their rivals, if any contest has more than two methods."""
    leaders = [leader for leader in leaders if leader.methods > 2]
    proven = [leader for leader in leaders if leader.beats_all and not leader.hindsight and not leader.simulated]
    if proven:
        proven.sort(key=lambda leader: leader.methods, reverse=True)
        names = [f"{leader.method} in the experiment {leader.experiment} ({leader.task.lower()})" for leader in proven]
        yield f"The tests put one method above all its rivals only for {_short_list(names)}."
    elif leaders:
        yield "No test puts one method above all its rivals."


def _method_sentence(tests: pd.DataFrame) -> Iterator[str]:
    """A sentence on the size and the level of the tests, if any had enough datasets."""
    tested = _real_if_any(tests).dropna(subset="p")
    if tested.empty:
        return

    sizes = _from_to(str(tested["datasets"].min()), str(tested["datasets"].max()))
    sentence = (
        f"Each test is over {sizes} {tested['origin'].iloc[0]} datasets, at {ALPHA} after correction within its "
        "experiment, and brackets hold 95% intervals"
    )
    if tested["wins_not_over_constant"].isna().all():
        sentence += "; these scores have no constant predictor to check the gains against"
    yield f"{sentence}."


def effect_sentences(tests: pd.DataFrame) -> Iterator[str]:
    """At most four sentences on what the tests against the twins show."""
    tests = _real_if_any(tests).sort_values("mean_gain", ascending=False, kind="stable")
    by_outcome = {outcome: tests[tests["outcome"] == outcome] for outcome in Outcome}
    n_tested = len(tests) - len(by_outcome[Outcome.UNTESTED])
    if n_tested == 0:
        yield from _sentences_without_tests(tests)
        return

    helped = by_outcome[Outcome.BETTER]
    yield (
        f"Unlabelled rows helped in {count_or_none(len(helped))} of {counted(n_tested, 'test')} of a method against "
        f"its supervised twin{_places_and_example(helped)}."
    )

    hurt = by_outcome[Outcome.WORSE][::-1]  # The largest loss is the example.
    yield f"They hurt in {count_or_none(len(hurt))}{_places_and_example(hurt)}."

    twin_only = by_outcome[Outcome.TWIN_ONLY]
    if len(twin_only):
        yield (
            f"In {len(twin_only)}, the method beat its twin but not a constant predictor, which is no help"
            f"{_places_and_example(twin_only)}."
        )

    clauses = _inconclusive_clauses(by_outcome)
    if clauses:
        yield as_sentence("; ".join(clauses))


def _sentences_without_tests(tests: pd.DataFrame) -> Iterator[str]:
    """The range of the gains, where no comparison has enough datasets. The largest gain comes first in `tests`."""
    smallest, largest = (f"{_gain_text(test)} for {test.method}" for test in tests.iloc[[-1, 0]].itertuples())
    verb = "runs from" if len(tests) > 1 else "is"
    yield (
        f"No test can tell whether unlabelled rows helped, since that takes {MIN_DATASETS} datasets. The mean gain "
        f"over the supervised twin {verb} {_from_to(smallest, largest)}."
    )

    n_not_over_constant = int(tests["wins_not_over_constant"].sum())
    if n_not_over_constant:
        yield f"In {n_not_over_constant} of the {tests['wins'].sum()} wins, a constant predictor did at least as well."


def _inconclusive_clauses(by_outcome: dict[Outcome, pd.DataFrame]) -> list[str]:
    """Clauses that count the comparisons without a significant result."""
    clauses = []
    no_difference = by_outcome[Outcome.NO_DIFFERENCE]
    if len(no_difference):
        margins = " or ".join(f"{margin:g}" for margin in no_difference["negligible_gain"].unique())
        clauses.append(f"in {len(no_difference)} the interval rules out a gain or loss of {margins}")

    n_undecided = len(by_outcome[Outcome.UNDECIDED])
    if n_undecided:
        clauses.append(f"{n_undecided} {'is' if n_undecided == 1 else 'are'} undecided")

    n_untested = len(by_outcome[Outcome.UNTESTED])
    if n_untested:
        clauses.append(f"{counted(n_untested, 'further comparison')} had too few datasets for a test")
    return clauses


def _gain_text(test: PairTestRow) -> str:
    """A test's mean gain and its metric, with the interval if there is one."""
    text = f"{signed(test.mean_gain)} in {metric_name(test.metric)}"
    if not np.isnan(test.p):
        text += f" ({signed(test.gain_low)} to {signed(test.gain_high)})"
    return text


def _places_and_example(tests: pd.DataFrame) -> str:
    """The end of a sentence on some tests: their data and tasks, and the first test as an example."""
    if tests.empty:
        return ""
    places = []
    for subject in tests["data"].unique():
        tasks = _short_list(list(tests.loc[tests["data"] == subject, "task"].unique())).lower()
        places.append(f"on {subject[0].lower()}{subject[1:]} ({tasks})" if subject else f"in {tasks}")

    first = next(tests.itertuples())
    method = f"{first.method}, for one," if len(tests) > 1 else first.method
    return f", {_short_list(places)}; {method} has a gain of {_gain_text(first)}"


def _short_list(names: list[str]) -> str:
    """The names inside a sentence. Those after `MAX_NAMED` are counted instead, unless there is only one."""
    n_further = len(names) - MAX_NAMED
    if n_further > 1:
        return listed([*names[:MAX_NAMED], f"{n_further} more"])
    return listed(names)


def _from_to(low: str, high: str) -> str:
    """A range in words, or one value if its ends are the same."""
    return low if low == high else f"{low} to {high}"


def table(tests: pd.DataFrame) -> ReportTable:
    """The table of every test behind the sentences, with a section for each contest."""
    sections = []
    families = tests.groupby(["experiment", "task", "origin", "metric"], sort=False)
    for (experiment, task, origin, metric), family in families:
        heading = f"{experiment}: {marked(task, origin == SIMULATED)}, {metric_name(metric)}"
        rows = [[test.method, *pair_cells(test)] for test in family.itertuples()]
        sections.append((heading, rows))

    caption = (
        f"Each method against its supervised twin, averaged over the label budgets. {ABOUT_TESTS} Holm's correction "
        "runs down a section."
    )
    return ReportTable(FILE_NAME, caption, tests, ["Method", *PAIR_HEADER], sections, folded=True)


def figure(tests: pd.DataFrame) -> Figure:
    """A forest plot of the tests: each mean gain with its interval, marked by its outcome."""
    tests = _real_if_any(tests)
    subject_numbers, _ = pd.factorize(tests["data"])
    tests = tests.iloc[np.argsort(subject_numbers, kind="stable")]
    rows = tests.groupby(_row_names(tests), sort=False)
    drawing, (ax,) = grid(1, height=0.3 + 0.3 * len(rows), min_width=5.25)

    for y, (_, row) in enumerate(rows):
        ax.axhline(y - 0.5, color=GREY, linewidth=0.3)
        heights = y + np.linspace(-0.45, 0.45, len(row) + 2)[1:-1]  # The row's tests lie evenly within it.
        for height, test in zip(heights, row.sort_values("mean_gain").itertuples(), strict=True):
            _, style = OUTCOME_MARKS[test.outcome]
            ax.plot([test.gain_low, test.gain_high], [height, height], color=style["color"], linewidth=0.4, alpha=0.6)
            ax.plot(test.mean_gain, height, linestyle="", **style)

    # Empty lines give the legend its entries in a fixed order.
    for outcome, (label, style) in OUTCOME_MARKS.items():
        if (tests["outcome"] == outcome).any():
            ax.plot([], [], linestyle="", label=label, **style)

    ax.axvline(0, color="black", linewidth=0.6)
    ax.set_yticks(range(len(rows)), [name for name, _ in rows])
    ax.set(xlabel="Mean gain over the supervised twin", ylim=(len(rows) - 0.5, -0.5))
    legend_above(drawing, columns=3)
    caption = "A mark is one method in one experiment, with its 95% interval. Right of zero, it is ahead of its twin."
    return Figure(FILE_NAME, caption, drawing)


def _row_names(tests: pd.DataFrame) -> pd.Series:
    """For each test, the name of its row in the figure."""
    pooled_names = {task_name(task): task_name(CLASSIFICATION) for task in POOLED_TASKS}
    tasks = tests["task"].replace(pooled_names).str.lower()
    subjects = (tests["data"] + ", " + tasks).str.removeprefix(", ")
    metrics = tests["metric"].map(metric_name)
    if len(tests) > MAX_FIGURE_ROWS:
        return subjects + "\n" + metrics
    return tests["method"] + ", " + metrics + "\n" + subjects
