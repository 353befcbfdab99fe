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
from fewlabel.report.formatting import budgets_text, counted, listed, p_phrase
from fewlabel.report.leaders import contests
from fewlabel.report.pairs import TOO_FEW
from fewlabel.report.panel import Panel
from fewlabel.report.results import Results
from fewlabel.report.view import View


@dataclass(frozen=True)
class _Ranking:
    heading: str
    means: pd.DataFrame

    @property
    def mean_ranks(self) -> pd.Series:
        return ranks(self.means).mean().sort_values(kind="stable")

    @property
    def n_pairs(self) -> int:
        return math.comb(self.means.shape[1], 2)

    @property
    def can_separate(self) -> bool:
        return len(self.means) >= datasets_needed(self.n_pairs)

    @property
    def test(self) -> str:
        return f"Friedman {p_phrase(friedman(self.means))}" if len(self.means) >= MIN_DATASETS else TOO_FEW


def _rankings(panel: Panel) -> list[_Ranking]:
    found = []
    for origin, part in panel.by_origin():
        for count, cell in part.by_budget():
            if len((common := cell.on_common_splits()).labels) >= 3:
                means = common.means()
                labels = "" if count == "0" else f"{budgets_text([count])}, "
                found.append(_Ranking(labels + counted(len(means), f"{origin} dataset"), means))
    return found


def figures(results: Results) -> Iterator[Figure]:
    """One figure for each task, with one diagram for each label budget at which a test could separate two methods."""
    for panel in results.pool_classification(results.panels(results.main_setting)):
        if rankings := [ranking for ranking in _rankings(panel) if ranking.can_separate]:
            methods = max(ranking.means.shape[1] for ranking in rankings)
            drawing, axes = grid(len(rankings), columns=2, height=0.4 + 0.16 * methods)
            for ax, ranking in zip(axes, rankings, strict=True):
                _draw(ax, ranking)
            drawing.supxlabel("Mean rank (1 is best)")
            caption = (
                f"{panel.title}: critical-difference diagram. A bar joins methods of which no two differ by a "
                f"Wilcoxon test at {ALPHA}, after Holm's correction over all pairs. A method that finished "
                "half of a task's splits or fewer is left out."
            )
            yield Figure(f"ranks_{panel.slug}", caption, drawing)


def _draw(ax: Axes, ranking: _Ranking) -> None:
    mean_ranks = ranking.mean_ranks
    n = len(mean_ranks)
    ax.hlines(range(n), 1, mean_ranks, color=GREY, linewidth=0.6)
    ax.plot(mean_ranks, range(n), "o", color=BLUE, markersize=4)
    bars = cliques(ranking.means)
    for k, clique in enumerate(bars):
        first, last = (mean_ranks.index.get_loc(method) for method in (clique[0], clique[-1]))
        ax.vlines(n * (1.03 + 0.03 * k), first - 0.2, last + 0.2, color="black", linewidth=2.5, clip_on=False)
    ax.set_yticks(range(n), [f"{method}  {rank:.1f}" for method, rank in mean_ranks.items()])
    ax.set(xlim=(0.8, n * (1.03 + 0.03 * len(bars))), ylim=(n - 0.4, -0.6))
    ax.set_xticks([tick for tick in MaxNLocator(6, integer=True).tick_values(1, n) if 1 <= tick <= n])
    ax.set_title(f"{ranking.heading}\n{ranking.test}", fontsize=7)


def findings(results: Results) -> Iterator[str]:
    """How many pairs the tests separate, and over whom the first is significantly ahead."""
    whole = {panel.task for panel in results.pool_classification(results.leading_panels(), keep_parts=False)}
    for panel in results.pool_classification(results.leading_panels()):
        rankings = _rankings(panel)
        if rankings and panel.task in whole and not any(ranking.can_separate for ranking in rankings):
            largest = max((ranking.means for ranking in rankings), key=len)
            yield (
                f"{panel.title}: no diagram, since telling any two of {largest.shape[1]} methods apart takes "
                f"{datasets_needed(math.comb(largest.shape[1], 2))} datasets, and there are {len(largest)}."
            )
        for ranking in (ranking for ranking in rankings if ranking.can_separate):
            differ, (first, rank) = differing_pairs(ranking.means), next(ranking.mean_ranks.items())
            beaten = [method for method in ranking.mean_ranks.index if (first, method) in differ]
            yield (
                f"{panel.title}, {ranking.heading}: the tests separate {len(differ) or 'none'} of {ranking.n_pairs} "
                f"pairs of methods ({ranking.test}). {first} has the best mean rank, {rank:.1f}, and is significantly "
                f"ahead of {listed(beaten) if beaten else 'no other'}."
            )


VIEW = View(question="Which method is best?", findings=findings, figures=figures, contests=contests)
