"""The gain over the twin as one parameter varies, such as the trees' amount of supervision w."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd
from matplotlib.ticker import MaxNLocator

from fewlabel.core.protocol.significance import DECIMALS
from fewlabel.report import leaders
from fewlabel.report.figures import BLUE, GREY, Figure, grid, legend_above
from fewlabel.report.panel import Panel
from fewlabel.report.results import Results
from fewlabel.report.view import View
from fewlabel.report.words import counted, marked, metric_name, short_task_name, signed


def _sweeps(results: Results) -> Iterator[tuple[str, str, str, Panel, pd.DataFrame]]:
    """For each method and task: the method, its twin, a heading, the panel, and the gains as values × datasets."""
    swept = results.ok[results.ok["variant"] != ""]
    for (method, twin), own in swept.groupby(["method", "twin"], sort=False):
        values = own[["variant", "label"]].drop_duplicates().itertuples(index=False, name=None)
        labels = dict(values)
        for panel in results.panels(results.main_setting):
            for origin, part in panel.by_origin():
                gains = pd.DataFrame({value: part.gains(label, twin) for value, label in labels.items()}).T
                if not gains.empty:
                    heading = marked(short_task_name(panel.task), origin == "simulated")
                    yield method, twin, heading, panel, gains


def figures(results: Results) -> Iterator[Figure]:
    """One plot for each method and task."""
    sweeps = list(_sweeps(results))
    if not sweeps:
        return
    drawing, axes = grid(len(sweeps), columns=3, height=1.9)
    for ax, (method, twin, heading, panel, gains) in zip(axes, sweeps, strict=True):
        numbers = pd.to_numeric(gains.index, errors="coerce")
        x = gains.index if numbers.hasnans else numbers
        ax.axhline(0, color="black", linewidth=0.6)
        ax.plot(x, gains.to_numpy(), color=GREY, linewidth=0.8)[0].set_label("One dataset")
        ax.plot(x, gains.mean(axis=1), color=BLUE, marker="o", label="Mean")
        ax.set_title(f"{method} against {twin}\n{heading}", fontsize=7)
        ax.set_ylabel(f"Gain in {metric_name(panel.metric)}", fontsize=7)
        ax.yaxis.set_major_locator(MaxNLocator(4))
    drawing.supxlabel(_parameter(results))
    legend_above(drawing)
    caption = (
        f"The gain over the supervised twin at each value of {_parameter(results)}, {results.main_setting} setting, "
        "averaged over repeats and label counts. Above zero, the method is ahead."
    )
    yield Figure("sweep", caption, drawing)


def findings(results: Results) -> Iterator[str]:
    """For each method, where its best value lies; by task, the best and the worst."""
    details, parameter = defaultdict(list), _parameter(results)
    for method, twin, heading, panel, gains in _sweeps(results):
        mean = gains.mean(axis=1).round(DECIMALS)
        detail = (
            f"{heading}: over {counted(gains.shape[1], 'dataset')}, the mean gain in {metric_name(panel.metric)} runs "
            f"from {signed(mean.min())} at {parameter} = {mean.idxmin()} to {signed(mean.max())} at {mean.idxmax()}."
        )
        details[method, twin].append((mean.max() > 0, detail))
    for (method, twin), tasks in details.items():
        ahead, lines = zip(*tasks, strict=True)
        opening = (
            f"At its best value of {parameter}, picked in hindsight, {method} is ahead of {twin} on average in "
            f"{sum(ahead)} of {counted(len(tasks), 'task')}."
        )
        yield "\n".join([opening, *lines])


def contests(results: Results) -> Iterator[leaders.Contest]:
    """The values against each other."""
    return (replace(contest, hindsight=True, semi_supervised=False) for contest in leaders.contests(results))


def _parameter(results: Results) -> str:
    return results.plot_data("sweep")["parameter"].iloc[0]


VIEW = View(findings=findings, figures=figures, contests=contests)
