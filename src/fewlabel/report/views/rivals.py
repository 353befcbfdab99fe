"""One method against each of its rivals, with effect sizes and intervals."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from fewlabel.report import pairs
from fewlabel.report.formatting import budgets_text, counted, fixed, listed, marked, metric_name, task_name
from fewlabel.report.leaders import contests
from fewlabel.report.panel import Panel
from fewlabel.report.results import Results
from fewlabel.report.tables import Table
from fewlabel.report.view import View

VERBS = {
    pairs.Outcome.BETTER: "is better than",
    pairs.Outcome.TWIN_ONLY: "beats its twin but not the constant predictor, the twin being",
    pairs.Outcome.WORSE: "is worse than",
    pairs.Outcome.NO_DIFFERENCE: "does not differ by {margin:g} from",
    pairs.Outcome.UNDECIDED: "cannot be told from",
}


def _methods(results: Results) -> list[str]:
    """The user's own; else those with a twin; else the first."""
    ok = results.ok
    choices = (ok["method"].isin(results.user_methods), ok["twin"] != "", ok["method"] == ok["method"].iloc[0])
    return list(ok["method"][next(chosen for chosen in choices if chosen.any())].unique())


def _tests(panel: Panel, method: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """A heading and a family of tests for each budget and each variant. Other variants are rivals, not their twins."""
    for origin, part in panel.by_origin():
        for budget, cell in part.by_budget():
            twins = dict(cell.scores.loc[cell.scores["method"] == method, ["label", "twin"]].to_numpy())
            for label, twin in twins.items():
                left_out = {label, *twins.values()} - {twin}
                tests = pairs.pair_tests(cell, [(label, rival) for rival in cell.labels if rival not in left_out])
                if tests.empty:
                    continue
                about = {"task": panel.task, "origin": origin, "setting": panel.setting, "metric": panel.metric}
                rivals = [cell.mean_beside(rival, label) for rival in tests["against"]]
                score = cell.mean_beside(label, label)
                heading = f"{marked(task_name(panel.task), origin == 'simulated')}, {budgets_text([budget])}"
                yield (
                    f"{heading}: {label} ({fixed(score)})",
                    tests.assign(**about, n_labeled=budget, own_mean=score, rival_mean=rivals),
                )


def tables(results: Results) -> Iterator[Table]:
    """One table for each method, setting and metric."""
    for method in _methods(results):
        found: dict[tuple[str, str], list[tuple[str, pd.DataFrame]]] = {}
        for panel in results.pool_classification(results.panels()):
            found.setdefault((panel.setting, panel.metric), []).extend(_tests(panel, method))
        for (setting, metric), families in found.items():
            if not families:
                continue
            sections = [(heading, [*map(_row, tests.itertuples())]) for heading, tests in families]
            caption = (
                f"{method} against each rival in {setting} {metric_name(metric)}. Score is the rival's mean. "
                f"{pairs.METHOD} Holm's correction runs down a section."
            )
            data = pd.concat(tests for _, tests in families).drop(columns="gains")
            header = [pairs.HEADER[0], "Score", *pairs.HEADER[1:]]
            folded = setting != results.main_setting or method not in results.user_methods
            yield Table(f"rivals_{method}_{setting}_{metric}", caption, data, header, sections, folded)


def _row(test: Any) -> list[str]:
    rival, *rest = pairs.cells(test)
    return [rival, fixed(test.rival_mean), *rest]


def findings(results: Results) -> Iterator[str]:
    """For each method, the outcomes in the leading metric."""
    for method in _methods(results):
        families = [
            family
            for panel in results.pool_classification(results.leading_panels())
            for family in _tests(panel, method)
        ]
        tested = [(heading, tests) for heading, tests in families if tests["p"].notna().any()]
        if not tested:
            continue
        outcomes = pd.concat(tests["outcome"] for _, tests in tested)
        better, worse = ((outcomes == side).sum() or "none" for side in (pairs.Outcome.BETTER, pairs.Outcome.WORSE))
        opening = (
            f"Of {counted(len(outcomes), 'comparison')} with a rival, {method} is significantly better in {better} and "
            f"worse in {worse}."
        )
        yield "\n".join([opening, *(f"{heading} {_outcomes(tests)}." for heading, tests in tested)])


def _outcomes(tests: pd.DataFrame) -> str:
    margin, by_outcome = tests["negligible_gain"].iloc[0], tests.groupby("outcome")["against"].agg(listed)
    return "; ".join(
        f"{verb.format(margin=margin)} {by_outcome[key]}" for key, verb in VERBS.items() if key in by_outcome
    )


VIEW = View(
    question="How does the method compare with its rivals?", findings=findings, tables=tables, contests=contests
)
