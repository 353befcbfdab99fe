"""Which of a study's tests cannot reach significance, whatever the scores. The config alone tells."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from fewlabel.core.protocol.significance import MIN_DATASETS, datasets_needed
from fewlabel.report.formatting import CLASSIFICATION, POOLED_TASKS, counted, listed, marked, short_task_name

MOST_SHOWN = 6


def hopeless_tests(
    datasets: Iterable[tuple[str | None, bool, str]], views: Sequence[str], n_methods: int, n_budgets: int
) -> Iterator[str]:
    """A sentence for each kind of test that lacks datasets. A dataset is its task, whether simulated, and its rows.

    A task that the config leaves open is taken to be the same for all, which is the best case.
    """
    groups: dict[tuple[str, bool], set[str]] = defaultdict(set)
    for task, simulated, rows_of in datasets:
        groups[CLASSIFICATION if task in POOLED_TASKS else task or "", simulated].add(rows_of)
    n_tests = {
        "wilcoxon": ("testing a method against its twin", n_budgets),
        "rivals": ("testing a method against each rival", n_methods - 1),
        "ranks": ("testing all methods against each other", math.comb(n_methods, 2)),
    }
    corrected = [(what, datasets_needed(n)) for view, (what, n) in n_tests.items() if view in views and n]
    for what, needed in [("any test", MIN_DATASETS), *corrected] if corrected else []:
        if short := {key: len(rows) for key, rows in groups.items() if len(rows) < needed}:
            have = (marked(f"{short_task_name(task).lower() or 'it'} has {n}", sim) for (task, sim), n in short.items())
            yield f"{what} needs {needed} datasets; {listed(have)}"
        if what == "any test":
            groups = {key: rows for key, rows in groups.items() if key not in short}


def plan_text(hopeless: Mapping[str, list[str]]) -> str:
    """All of them, by experiment."""
    lines = [f"  {name}: {sentence}." for name, sentences in hopeless.items() for sentence in sentences]
    return "\n".join(["These tests cannot reach significance, whatever the scores:", *lines]) if lines else ""


def plan_message(hopeless: Mapping[str, list[str]], file: str) -> str:
    """What is shown before the fits: all of them, or their number if they would fill the screen."""
    if sum(map(len, hopeless.values())) <= MOST_SHOWN:
        return plan_text(hopeless)
    experiments = counted(sum(map(bool, hopeless.values())), "experiment")
    return f"In {experiments}, some tests have too few datasets to reach significance. {file} lists them."
