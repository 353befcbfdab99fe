"""All methods against each other: Friedman's test and critical-difference diagrams."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from fewlabel.core.protocol.significance import (
    ALPHA,
    MIN_DATASETS,
    cliques,
    datasets_needed,
    differing_pairs,
    friedman,
    ranks,
)
from fewlabel.report.figures import BLUE, GREY, Figure, grid
from fewlabel.report.formatting import budgets_text, count_or_none, counted, listed, p_phrase
from fewlabel.report.leaders import task_contests
from fewlabel.report.pairs import TOO_FEW
from fewlabel.report.panel import Panel
from fewlabel.report.results import Results
from fewlabel.report.view import View

MIN_METHODS = 3  # Friedman's test needs at least this many.


@dataclass(frozen=True)
class _MethodRanking:
    """The methods of one task at one label budget. `means` holds their scores as datasets × methods."""

    heading: str
    means: pd.DataFrame

    @property
    def n_datasets(self) -> int:
        return len(self.means)

    @property
    def n_methods(self) -> int:
        return len(self.means.columns)

    @property
    def n_pairs(self) -> int:
        return math.comb(self.n_methods, 2)

    @property
    def mean_ranks(self) -> pd.Series:
        """Each method's mean rank over the datasets, best first."""
        return ranks(self.means).mean().sort_values(kind="stable")

    @property
    def can_separate(self) -> bool:
        """Whether there are enough datasets for any pair to differ after the correction over all pairs."""
        return self.n_datasets >= datasets_needed(self.n_pairs)

    @property
    def friedman_text(self) -> str:
        """The result of Friedman's test in words."""
        return f"Friedman {p_phrase(friedman(self.means))}" if self.n_datasets >= MIN_DATASETS else TOO_FEW


def _rankings(panel: Panel) -> list[_MethodRanking]:
    """A ranking for each origin and label budget that has enough methods."""
    rankings = []
    for origin, part in panel.by_origin():
        for budget, at_budget in part.by_budget():
            common = at_budget.on_common_splits()
            if len(common.labels) < MIN_METHODS:
                continue
            means = common.means()
            heading = counted(len(means), f"{origin} dataset")
            if budget != "0":  # Experiments without label budgets have this count.
                heading = f"{budgets_text([budget])}, {heading}"
            rankings.append(_MethodRanking(heading, means))
    return rankings


def findings(results: Results) -> Iterator[str]:
    """A finding for each diagram, or the reason why a task has none."""
    # A diagram is missed for classification as a whole, and not again for its binary and multi-class parts.
    whole_tasks = {panel.task for panel in results.pool_classification(results.leading_panels(), keep_parts=False)}

    for panel in results.pool_classification(results.leading_panels()):
        rankings = _rankings(panel)
        separable = [ranking for ranking in rankings if ranking.can_separate]
        for ranking in separable:
            yield f"{panel.title}, {ranking.heading}: {_separation_text(ranking)}"

        if rankings and not separable and panel.task in whole_tasks:
            largest = max(rankings, key=lambda ranking: ranking.n_datasets)
            yield (
                f"{panel.title}: no diagram, since telling any two of {largest.n_methods} methods apart takes "
                f"{datasets_needed(largest.n_pairs)} datasets, and there are {largest.n_datasets}."
            )


def _separation_text(ranking: _MethodRanking) -> str:
    """How many pairs the tests separate, and of which methods the best is significantly ahead."""
    differing = differing_pairs(ranking.means)
    best, best_rank = next(ranking.mean_ranks.items())
    beaten = [method for method in ranking.mean_ranks.index if (best, method) in differing]
    return (
        f"the tests separate {count_or_none(len(differing))} of {ranking.n_pairs} pairs of methods "
        f"({ranking.friedman_text}). {best} has the best mean rank, {best_rank:.1f}, and is significantly "
        f"ahead of {listed(beaten) if beaten else 'no other'}."
    )


def figures(results: Results) -> Iterator[Figure]:
    """A figure for each task, with a diagram for each label budget at which a test could separate two methods."""
    for panel in results.pool_classification(results.panels(results.main_setting)):
        rankings = [ranking for ranking in _rankings(panel) if ranking.can_separate]
        if not rankings:
            continue

        n_methods = max(ranking.n_methods for ranking in rankings)
        drawing, axes = grid(len(rankings), columns=2, height=0.4 + 0.16 * n_methods, min_width=3)
        for ax, ranking in zip(axes, rankings, strict=True):
            _draw_diagram(ax, ranking)
        drawing.supxlabel("Mean rank (1 is best)")

        caption = (
            f"{panel.title}: critical-difference diagram. A bar joins methods of which no two differ by a "
            f"Wilcoxon test at {ALPHA}, after Holm's correction over all pairs. A method that finished "
            "half of a task's splits or fewer is left out."
        )
        yield Figure(f"ranks_{panel.slug}", caption, drawing)


def _draw_diagram(ax: Axes, ranking: _MethodRanking) -> None:
    """Draw a row with each method's mean rank, and on the right a bar across each group that no test separates."""
    mean_ranks = ranking.mean_ranks
    n = ranking.n_methods
    ax.hlines(range(n), 1, mean_ranks, color=GREY, linewidth=0.6)
    ax.plot(mean_ranks, range(n), "o", color=BLUE, markersize=4)

    def bar_position(number: int) -> float:
        return n * (1.03 + 0.03 * number)

    groups = cliques(ranking.means)
    for number, group in enumerate(groups):
        top = mean_ranks.index.get_loc(group[0])
        bottom = mean_ranks.index.get_loc(group[-1])
        ax.vlines(bar_position(number), top - 0.2, bottom + 0.2, color="black", linewidth=2.5, clip_on=False)

    ax.set_yticks(range(n), [f"{method}  {rank:.1f}" for method, rank in mean_ranks.items()])
    ax.set(xlim=(0.8, bar_position(len(groups))), ylim=(n - 0.4, -0.6))
    ax.set_xticks([tick for tick in MaxNLocator(6, integer=True).tick_values(1, n) if 1 <= tick <= n])
    ax.set_title(f"{ranking.heading}\n{ranking.friedman_text}", fontsize="small")


VIEW = View(question="Which method is best?", findings=findings, figures=figures, contests=task_contests)
