"""Which of a study's tests cannot reach significance, whatever the scores. The config alone tells."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from fewlabel.core.protocol.significance import MIN_DATASETS, datasets_needed
from fewlabel.report.formatting import CLASSIFICATION, POOLED_TASKS, counted, listed, marked, short_task_name

# With more sentences than this, the message before the fits only counts them.
MAX_SENTENCES_SHOWN = 6


def hopeless_tests(
    datasets: Iterable[tuple[str | None, bool, str]], views: Sequence[str], n_methods: int, n_budgets: int
) -> Iterator[str]:
    """Yield a sentence for each of an experiment's families of tests that has too few datasets to be significant.

    A dataset is given as its task, whether it is simulated, and the name of its rows. A task that the config leaves
    open is taken to be the same for all, which is the best case.
    """
    # For each view with tests: what it tests, and over how many tests it corrects.
    families = {
        "wilcoxon": ("testing a method against its twin", n_budgets),
        "rivals": ("testing a method against each rival", n_methods - 1),
        "ranks": ("testing all methods against each other", math.comb(n_methods, 2)),
    }
    planned = [(purpose, n_tests) for view, (purpose, n_tests) in families.items() if view in views and n_tests]
    if not planned:
        return

    sizes = _group_sizes(datasets)
    yield from _shortfall("any test", MIN_DATASETS, sizes)

    testable_sizes = {group: size for group, size in sizes.items() if size >= MIN_DATASETS}
    for purpose, n_tests in planned:
        yield from _shortfall(purpose, datasets_needed(n_tests), testable_sizes)


def _group_sizes(datasets: Iterable[tuple[str | None, bool, str]]) -> dict[tuple[str, bool], int]:
    """The number of datasets that are tested together, by task and whether simulated. Shared rows count once."""
    groups: dict[tuple[str, bool], set[str]] = defaultdict(set)
    for task, simulated, rows_of in datasets:
        if task in POOLED_TASKS:
            task = CLASSIFICATION
        groups[task or "", simulated].add(rows_of)
    return {group: len(names) for group, names in groups.items()}


def _shortfall(purpose: str, n_needed: int, sizes: Mapping[tuple[str, bool], int]) -> Iterator[str]:
    """One sentence that names the groups with fewer than `n_needed` datasets, if there are any."""
    too_small = []
    for (task, simulated), size in sizes.items():
        if size < n_needed:
            subject = short_task_name(task).lower() if task else "it"
            too_small.append(marked(f"{subject} has {size}", simulated))
    if too_small:
        yield f"{purpose} needs {n_needed} datasets; {listed(too_small)}"


def plan_text(hopeless: Mapping[str, list[str]]) -> str:
    """The sentences of `hopeless_tests` for all experiments, under one heading. It is empty if there are none."""
    lines = [f"  {name}: {sentence}." for name, sentences in hopeless.items() for sentence in sentences]
    if not lines:
        return ""
    return "\n".join(["These tests cannot reach significance, whatever the scores:", *lines])


def plan_message(hopeless: Mapping[str, list[str]], file: str) -> str:
    """The message before the fits: `plan_text`, or a pointer to the `file` that holds it if it is long."""
    n_sentences = sum(len(sentences) for sentences in hopeless.values())
    if n_sentences <= MAX_SENTENCES_SHOWN:
        return plan_text(hopeless)
    affected = [name for name, sentences in hopeless.items() if sentences]
    experiments = counted(len(affected), "experiment")
    return f"In {experiments}, some tests have too few datasets to reach significance. {file} lists them."
