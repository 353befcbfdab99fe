"""All methods against each other: Friedman's test and critical-difference diagrams."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from fewlabel.core.protocol.significance import ALPHA, MIN_DATASETS, cliques, friedman, ranks
from fewlabel.report.figures import BLUE, GREY, Figure, grid
from fewlabel.report.leaders import contests
from fewlabel.report.panel import Panel
from fewlabel.report.results import Results
from fewlabel.report.view import View
from fewlabel.report.words import counted, listed, p_phrase


@dataclass(frozen=True)
class _Ranking:
    heading: str
    means: pd.DataFrame

    @property
    def mean_ranks(self) -> pd.Series:
        return ranks(self.means).mean().sort_values(kind="stable")

    @property
    def datasets_needed(self) -> int:
        """With fewer, not even a clean sweep (p = 2 / 2ⁿ) survives Holm's correction."""
        return math.floor(math.log2(2 * math.comb(self.means.shape[1], 2) / ALPHA)) + 1

    @property
    def test(self) -> str:
        if len(self.means) < MIN_DATASETS:
            return "too few datasets for a test"
        return f"Friedman {p_phrase(friedman(self.means))}"


def _rankings(panel: Panel) -> list[_Ranking]:
    found = []
    for origin, part in panel.by_origin():
        for count, cell in part.by_count():
            if len((common := cell.on_common_splits()).labels) >= 3:
                means = common.means()
                labels = "" if count == "0" else f"{count} labels, "
                found.append(_Ranking(labels + counted(len(means), f"{origin} dataset"), means))
    return found


def figures(results: Results) -> Iterator[Figure]:
    """One figure for each task, with one diagram for each label count."""
    for panel in results.panels(results.main_setting):
        if rankings := _rankings(panel):
            methods = max(ranking.means.shape[1] for ranking in rankings)
            drawing, axes = grid(len(rankings), columns=2, height=0.4 + 0.16 * methods)
            for ax, ranking in zip(axes, rankings, strict=True):
                _draw(ax, ranking)
            drawing.supxlabel("Mean rank (1 is best)")
            caption = (
                f"{panel.title}: critical-difference diagram. A bar joins methods of which no two differ by a "
                f"Wilcoxon test at {ALPHA}, after Holm's correction over all pairs. With under {MIN_DATASETS} datasets "
                "there is no test, and no bar. A method that finished half of the splits or fewer is left out."
            )
            yield Figure(f"ranks_{panel.slug}", caption, drawing)


def _draw(ax: Axes, ranking: _Ranking) -> None:
    mean_ranks = ranking.mean_ranks
    n = len(mean_ranks)
    ax.hlines(range(n), 1, mean_ranks, color=GREY, linewidth=0.6)
    ax.plot(mean_ranks, range(n), "o", color=BLUE, markersize=4)
    bars = cliques(ranking.means) if len(ranking.means) >= MIN_DATASETS else []
    for k, clique in enumerate(bars):
        first, last = (mean_ranks.index.get_loc(method) for method in (clique[0], clique[-1]))
        ax.vlines(n * (1.03 + 0.03 * k), first - 0.2, last + 0.2, color="black", linewidth=2.5, clip_on=False)
    ax.set_yticks(range(n), [f"{method}  {rank:.1f}" for method, rank in mean_ranks.items()])
    ax.set(xlim=(0.8, n * (1.03 + 0.03 * len(bars))), ylim=(n - 0.4, -0.6))
    ax.set_xticks([tick for tick in MaxNLocator(6, integer=True).tick_values(1, n) if 1 <= tick <= n])
    ax.set_title(f"{ranking.heading}\n{ranking.test}", fontsize=7)


def findings(results: Results) -> Iterator[str]:
    """Who ranks first, and over whom that lead is significant."""
    for panel in results.panels(results.main_setting):
        for ranking in _rankings(panel):
            mean_ranks = ranking.mean_ranks
            best = mean_ranks.index[mean_ranks == mean_ranks.iloc[0]]
            sentence = (
                f"{panel.title}, {ranking.heading}: {listed(best)} {'ranks' if len(best) == 1 else 'rank'} first of "
                f"{len(mean_ranks)} (mean rank {mean_ranks.iloc[0]:.1f}; {ranking.test})."
            )
            if MIN_DATASETS <= len(ranking.means) < ranking.datasets_needed:
                sentence += (
                    f" To tell any two of so many apart, pairwise tests need {ranking.datasets_needed} datasets."
                )
            elif len(ranking.means) >= MIN_DATASETS:
                alike = next((clique for clique in cliques(ranking.means) if best[0] in clique), best[:1])
                if len(alike) > 1:
                    sentence += f" Pairwise tests cannot tell the first {len(alike)} apart."
                else:
                    sentence += " A pairwise test tells it from the second."
            yield sentence


VIEW = View(findings=findings, figures=figures, contests=contests)
