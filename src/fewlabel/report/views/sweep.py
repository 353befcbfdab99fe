"""The gain over the twin as one parameter varies, such as the trees' amount of supervision w."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.ticker import MaxNLocator

from fewlabel.report.figures import BLUE, GREY, Figure, grid, legend_above
from fewlabel.report.results import Panel, Results
from fewlabel.report.words import counted, metric_name, signed, task_name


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
                    heading = task_name(panel.task) + (" (simulated)" if origin == "simulated" else "")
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
        ax.set_title(f"{method} against {twin}\n{heading.replace('label classification', 'label')}", fontsize=7)
        ax.set_ylabel(f"Gain in {metric_name(panel.metric)}", fontsize=7)
        ax.yaxis.set_major_locator(MaxNLocator(4))
    drawing.supxlabel(_parameter(results))
    legend_above(drawing)
    caption = (
        f"The gain over the supervised twin at each value of {_parameter(results)}, {results.main_setting} setting, "
        "averaged over repeats and label counts. Above zero, the unlabelled rows help."
    )
    yield Figure("sweep", caption, drawing)


def findings(results: Results) -> Iterator[str]:
    """The best and the worst value."""
    for method, twin, heading, panel, gains in _sweeps(results):
        mean = gains.mean(axis=1)
        yield (
            f"{heading}: over {counted(gains.shape[1], 'dataset')}, the mean gain of {method} over {twin} in "
            f"{metric_name(panel.metric)} runs from {signed(mean.min())} at {_parameter(results)} = {mean.idxmin()} "
            f"to {signed(mean.max())} at {mean.idxmax()}, a value picked in hindsight."
        )


def _parameter(results: Results) -> str:
    return results.plot_data("sweep")["parameter"].iloc[0]
