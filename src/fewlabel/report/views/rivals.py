"""One method against each of its rivals, with effect sizes and intervals.

Among the rivals is the method's twin: the same method without unlabelled rows.
"""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from fewlabel.report.evidence import ABOUT_TESTS, PAIR_HEADER, pair_cells
from fewlabel.report.formatting import (
    SIMULATED,
    budgets_text,
    count_or_none,
    counted,
    fixed,
    listed,
    marked,
    metric_name,
    task_name,
)
from fewlabel.report.leaders import task_contests
from fewlabel.report.pairs import Outcome, PairTestRow, pair_tests
from fewlabel.report.panel import Panel
from fewlabel.report.results import Results
from fewlabel.report.tables import ReportTable
from fewlabel.report.view import View

OUTCOME_VERBS = {
    Outcome.BETTER: "is better than",
    Outcome.TWIN_ONLY: "beats its twin but not the constant predictor, the twin being",
    Outcome.WORSE: "is worse than",
    Outcome.NO_DIFFERENCE: "does not differ by {margin:g} from",
    Outcome.UNDECIDED: "cannot be told from",
}


def _featured_methods(results: Results) -> list[str]:
    """The methods to set against their rivals: the user's own, or else those with a twin, or else the first."""
    methods = results.ok["method"]
    is_users = methods.isin(results.user_methods)
    if is_users.any():
        return list(methods[is_users].unique())

    has_twin = results.ok["twin"] != ""
    if has_twin.any():
        return list(methods[has_twin].unique())
    return [methods.iloc[0]]


def _test_families(panel: Panel, method: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """A heading and the tests against all rivals, for each origin, each label budget and each variant of a method."""
    for origin, part in panel.by_origin():
        task = marked(task_name(panel.task), origin == SIMULATED)
        for budget, at_budget in part.by_budget():
            twins = dict(at_budget.scores.loc[at_budget.scores["method"] == method, ["label", "twin"]].to_numpy())
            for label, twin in twins.items():
                # The method's other variants are rivals, but their twins are not.
                left_out = {label, *twins.values()} - {twin}
                tests = pair_tests(at_budget, [(label, rival) for rival in at_budget.labels if rival not in left_out])
                if tests.empty:
                    continue

                score = at_budget.mean_beside(label, label)
                tests = tests.assign(
                    task=panel.task,
                    origin=origin,
                    setting=panel.setting,
                    metric=panel.metric,
                    n_labeled=budget,
                    own_mean=score,
                    rival_mean=[at_budget.mean_beside(rival, label) for rival in tests["against"]],
                )
                yield f"{task}, {budgets_text([budget])}: {label} ({fixed(score)})", tests


def findings(results: Results) -> Iterator[str]:
    """A finding for each method on its outcomes in the leading metric, with each family of tests as a detail."""
    for method in _featured_methods(results):
        outcomes = []
        details = []
        for panel in results.pool_classification(results.leading_panels()):
            for heading, tests in _test_families(panel, method):
                if tests["p"].notna().any():
                    outcomes.extend(tests["outcome"])
                    details.append(f"{heading} {_outcomes_text(tests)}.")
        if not details:
            continue

        n_better = count_or_none(outcomes.count(Outcome.BETTER))
        n_worse = count_or_none(outcomes.count(Outcome.WORSE))
        opening = (
            f"Of {counted(len(outcomes), 'comparison')} with a rival, {method} is significantly better in {n_better} "
            f"and worse in {n_worse}."
        )
        yield "\n".join([opening, *details])


def _outcomes_text(tests: pd.DataFrame) -> str:
    """The rivals of one family of tests, grouped by outcome, such as `is better than a and b; is worse than c`."""
    margin = tests["negligible_gain"].iloc[0]
    rivals = tests.groupby("outcome")["against"].agg(listed)
    return "; ".join(
        f"{verb.format(margin=margin)} {rivals[outcome]}"
        for outcome, verb in OUTCOME_VERBS.items()
        if outcome in rivals
    )


def tables(results: Results) -> Iterator[ReportTable]:
    """A table for each method, setting and metric, with a section for each family of tests."""
    for method in _featured_methods(results):
        families: dict[tuple[str, str], list[tuple[str, pd.DataFrame]]] = defaultdict(list)
        for panel in results.pool_classification(results.panels()):
            families[panel.setting, panel.metric] += _test_families(panel, method)
        for (setting, metric), its_families in families.items():
            if its_families:
                yield _table(results, method, setting, metric, its_families)


def _table(
    results: Results, method: str, setting: str, metric: str, families: list[tuple[str, pd.DataFrame]]
) -> ReportTable:
    sections = [(heading, [_row(test) for test in tests.itertuples()]) for heading, tests in families]
    data = pd.concat(tests for _, tests in families).drop(columns="gains")

    caption = (
        f"{method} against each rival in {setting} {metric_name(metric)}. Score is the rival's mean. "
        f"{ABOUT_TESTS} Holm's correction runs down a section."
    )
    header = [PAIR_HEADER[0], "Score", *PAIR_HEADER[1:]]
    folded = setting != results.main_setting or method not in results.user_methods
    return ReportTable(f"rivals_{method}_{setting}_{metric}", caption, data, header, sections, folded)


def _row(test: PairTestRow) -> list[str]:
    """A test's usual cells, with the rival's score after its name."""
    rival, *evidence = pair_cells(test)
    return [rival, fixed(test.rival_mean), *evidence]


VIEW = View(
    question="How does the method compare with its rivals?", findings=findings, tables=tables, contests=task_contests
)
