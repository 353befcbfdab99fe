"""On how many datasets a semi-supervised method wins, ties and loses against its twin."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from fewlabel.report.figures import BLUE, GREY, ORANGE, VERMILION, Figure, grid, legend_above
from fewlabel.report.formatting import marked, short_task_name
from fewlabel.report.leaders import contests
from fewlabel.report.pairs import twin_tests
from fewlabel.report.results import Results
from fewlabel.report.view import View

HOLLOW = "wins, but not over the constant"
OUTCOMES = {"wins": (BLUE, "white"), HOLLOW: (ORANGE, "black"), "ties": (GREY, "black"), "losses": (VERMILION, "white")}


def figures(results: Results) -> Iterator[Figure]:
    """A plot for each task, with a stacked bar for each method and label budget."""
    tests = twin_tests(results, results.leading_panels())
    if tests.empty:
        return
    if (hollow := tests["wins_not_over_constant"].fillna(0).astype(int)).any():
        tests = tests.assign(wins=tests["wins"] - hollow, **{HOLLOW: hollow})
    tasks = tests.groupby(["task", "origin"], sort=False)
    drawing, axes = grid(len(tasks), columns=2 if len(tasks) == 4 else 3, height=0.3 + 0.15 * tasks.size().max())
    for ax, ((task, origin), own) in zip(axes, tasks, strict=True):
        _draw(ax, own)
        ax.set_title(marked(short_task_name(task), origin == "simulated"))
    drawing.supxlabel("Datasets")
    drawing.supylabel("Method, labels")
    legend_above(drawing)
    caption = (
        f"Wins, ties and losses of each semi-supervised method against its twin, {results.main_setting} setting, "
        "by the mean score on each dataset. A tie is an equal score."
    )
    yield Figure("wins", caption, drawing)


def _draw(ax: Axes, tests: pd.DataFrame) -> None:
    y = np.arange(len(tests)) + 0.5 * pd.factorize(tests["method"])[0]  # A gap parts the methods.
    left = np.zeros(len(tests))
    for outcome, (colour, ink) in OUTCOMES.items():
        if outcome not in tests:
            continue
        counts = tests[outcome].to_numpy()
        ax.barh(y, counts, left=left, color=colour, label=outcome.capitalize())
        for k in np.flatnonzero(counts):
            ax.text(
                left[k] + counts[k] / 2,
                y[k],
                counts[k],
                color=ink,
                fontsize=7,
                ha="center",
                va="center_baseline",
                in_layout=False,
            )
        left = left + counts
    ax.set_yticks(y, tests["method"] + ", " + tests["n_labeled"])
    ax.set(xticks=[0, left.max()], ylim=(y[-1] + 0.7, -0.7))


VIEW = View(figures=figures, contests=contests)
