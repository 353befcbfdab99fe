"""The gain over the twin as one parameter varies, such as the trees' amount of supervision w."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd
from matplotlib.ticker import MaxNLocator

from fewlabel.core.protocol.scores import CONSTANT
from fewlabel.core.protocol.significance import DECIMALS
from fewlabel.report import leaders
from fewlabel.report.figures import BLUE, GREY, Figure, curve_with_band, grid, legend_above
from fewlabel.report.formatting import counted, marked, metric_name, short_task_name, signed
from fewlabel.report.panel import Panel
from fewlabel.report.results import Results
from fewlabel.report.view import View


def _sweeps(results: Results, against: str = "") -> Iterator[tuple[str, str, Panel, pd.DataFrame]]:
    """For each method and task: the method, a heading, the panel, and the gains as values × datasets.

    They are over each value's own twin, unless another method is named.
    """
    swept = results.ok[(results.ok["variant"] != "") & (results.ok["twin"] != "")]
    for method, own in swept.groupby("method", sort=False):
        values = own[["variant", "label", "twin"]].drop_duplicates().to_numpy()
        for panel in results.leading_panels():
            for origin, part in panel.by_origin():
                gains = pd.DataFrame({value: part.gains(label, against or twin) for value, label, twin in values}).T
                if not gains.empty:
                    yield method, marked(short_task_name(panel.task), origin == "simulated"), panel, gains


def figures(results: Results) -> Iterator[Figure]:
    """One plot for each method and task."""
    sweeps = list(_sweeps(results))
    if not sweeps:
        return
    drawing, axes = grid(len(sweeps), columns=3, height=1.9)
    for ax, (method, heading, panel, gains) in zip(axes, sweeps, strict=True):
        numbers = pd.to_numeric(gains.index, errors="coerce")
        x = gains.index if numbers.hasnans else numbers
        ax.axhline(0, color="black", linewidth=0.6)
        ax.plot(x, gains.to_numpy(), color=GREY, linewidth=0.8)[0].set_label("One dataset")
        curve_with_band(ax, gains.mean(axis=1).set_axis(x), gains.sem(axis=1), color=BLUE, marker="o", label="Mean")
        if numbers.hasnans:
            ax.set_xticks(
                range(len(x)), [value.replace(", ", "\n") for value in x], fontsize=6, rotation=90 * (len(x) > 3)
            )
        ax.set_title(f"{method}\n{heading}", fontsize=7)
        ax.set_ylabel(f"Gain in {metric_name(panel.metric)}", fontsize=7)
        ax.yaxis.set_major_locator(MaxNLocator(4))
    drawing.supxlabel(_parameter(results))
    legend_above(drawing)
    caption = (
        f"The gain over the supervised twin at each value of {_parameter(results)}, {results.main_setting} setting, "
        "averaged over repeats and label budgets, with a band of one standard error over the datasets. "
        "Above zero, the method is ahead."
    )
    yield Figure("sweep", caption, drawing)


def findings(results: Results) -> Iterator[str]:
    """For each method, where its best value lies; by task, the best and the worst."""
    details, parameter = defaultdict(list), _parameter(results)
    over_constant = {(method, heading): gains.mean(axis=1) for method, heading, _, gains in _sweeps(results, CONSTANT)}
    for method, heading, panel, gains in _sweeps(results):
        mean = gains.mean(axis=1).round(DECIMALS)
        hollow = (method, heading) in over_constant and round(
            over_constant[method, heading][mean.idxmax()], DECIMALS
        ) <= 0
        detail = (
            f"{heading}: over {counted(gains.shape[1], 'dataset')}, the mean gain in {metric_name(panel.metric)} runs "
            f"from {signed(mean.min())} at {mean.idxmin()} to {signed(mean.max())} at {mean.idxmax()}"
            f"{', where it does not beat the constant predictor' if hollow else ''}."
        )
        details[method].append((mean.max() > 0 and not hollow, detail))
    for method, tasks in details.items():
        ahead, lines = zip(*tasks, strict=True)
        opening = (
            f"At its best value of {parameter}, picked in hindsight, {method} is ahead of its twin"
            f"{' and the constant predictor' if over_constant else ''} on average in {sum(ahead)} of "
            f"{counted(len(tasks), 'task')}."
        )
        yield "\n".join([opening, *lines])


def contests(results: Results) -> Iterator[leaders.Contest]:
    """The values against each other."""
    return (replace(contest, hindsight=True, semi_supervised=False) for contest in leaders.contests(results))


def _parameter(results: Results) -> str:
    return results.plot_data("sweep")["parameter"].iloc[0]


VIEW = View(
    question="How does the gain depend on the parameters?", findings=findings, figures=figures, contests=contests
)
