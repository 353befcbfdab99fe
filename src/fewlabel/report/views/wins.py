"""On how many datasets a semi-supervised method wins, ties and loses against its twin."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from fewlabel.report.figures import BLUE, GREY, ORANGE, Figure, grid, legend_above
from fewlabel.report.results import Results
from fewlabel.report.twins import ROW, twin_tests
from fewlabel.report.words import task_name

OUTCOMES = {"wins": (BLUE, "white"), "ties": (GREY, "black"), "losses": (ORANGE, "black")}


def figures(results: Results) -> Iterator[Figure]:
    """Stacked bars for each pair, task and label count."""
    tests = twin_tests(results, results.main_setting)
    if tests.empty:
        return
    rows = [row for _, pair in tests.groupby("method", sort=False) for _, row in pair.groupby(ROW, sort=False)]
    drawing, axes = grid(len(rows), columns=3, height=0.55 + 0.17 * max(map(len, rows)))
    for ax, row in zip(axes, rows, strict=True):
        _draw(ax, row)
    drawing.supxlabel("Datasets")
    drawing.supylabel("Labelled rows")
    legend_above(drawing)
    caption = (
        f"Wins, ties and losses of each semi-supervised method against its twin, {results.main_setting} setting, "
        "by the mean score on each dataset. A tie is an equal score."
    )
    yield Figure("wins", caption, drawing)


def _draw(ax: Axes, row: pd.DataFrame) -> None:
    left = pd.Series(0, row.index)
    for outcome, (colour, ink) in OUTCOMES.items():
        bars = ax.barh(row["n_labeled"], row[outcome], left=left, color=colour, label=outcome.capitalize())
        ax.bar_label(bars, [str(n) if n else "" for n in row[outcome]], label_type="center", color=ink, fontsize=7)
        left += row[outcome]
    first = row.iloc[0]
    task = task_name(first["task"]).replace("multi-label classification", "multi-label")
    simulated = " (simulated)" if first["origin"] == "simulated" else ""
    ax.set_title(f"{first['method']} against {first['twin']}\n{task}{simulated}", fontsize=7)
    ax.invert_yaxis()
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True))
