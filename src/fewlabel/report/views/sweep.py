"""The gain over the twin as one parameter varies, such as the trees' amount of supervision w.

A method's twin is the same method without unlabelled rows.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd

from fewlabel.core.protocol.scores import CONSTANT
from fewlabel.core.protocol.significance import DECIMALS
from fewlabel.report.curves import Curve, CurvePlot, FlatLine, curve_grid
from fewlabel.report.figures import BLUE, GREY, Figure
from fewlabel.report.formatting import SIMULATED, counted, marked, metric_name, short_task_name, signed
from fewlabel.report.leaders import Contest, task_contests
from fewlabel.report.results import Results
from fewlabel.report.view import View

# With more values than this that are not numbers, their names stand upright on the x axis.
MAX_HORIZONTAL_NAMES = 3


@dataclass(frozen=True)
class _TaskSweep:
    """One method on one task at each value of the parameter. The gains are values × datasets."""

    method: str
    task: str
    metric: str
    over_twin: pd.DataFrame  # Each value has its own twin.
    over_constant: pd.DataFrame  # Empty if the scores have no constant predictor.

    @property
    def has_numbers(self) -> bool:
        """Whether all values of the parameter are numbers."""
        return not pd.to_numeric(self.over_twin.index, errors="coerce").hasnans

    def fails_against_constant(self, value: str) -> bool:
        """Whether there is a constant predictor, and the method with this value does not beat it on average."""
        if self.over_constant.empty:
            return False
        return round(self.over_constant.mean(axis=1)[value], DECIMALS) <= 0


def _sweeps(results: Results) -> list[_TaskSweep]:
    """A sweep for each method, task and origin."""
    sweeps = []
    for method, variants in results.grid_variants():
        for panel in results.leading_panels():
            for origin, part in panel.by_origin():
                over_twin = pd.DataFrame({value: part.gains(label, twin) for value, label, twin in variants}).T
                if over_twin.empty:
                    continue
                over_constant = pd.DataFrame({value: part.gains(label, CONSTANT) for value, label, _ in variants}).T
                task = marked(short_task_name(panel.task), origin == SIMULATED)
                sweeps.append(_TaskSweep(method, task, panel.metric, over_twin, over_constant))
    return sweeps


def _parameter(results: Results) -> str:
    """The name of the parameter that was varied."""
    return results.plot_data("sweep")["parameter"].iloc[0]


def contests(results: Results) -> Iterator[Contest]:
    """A contest of the parameter's values for each task."""
    return (replace(contest, hindsight=True, semi_supervised=False) for contest in task_contests(results))


def findings(results: Results) -> Iterator[str]:
    """A finding for each method on whether its best value helps, with the best and worst of each task as details."""
    sweeps = _sweeps(results)
    details = defaultdict(list)
    n_tasks_ahead: Counter[str] = Counter()
    for sweep in sweeps:
        means = sweep.over_twin.mean(axis=1).round(DECIMALS)
        detail = (
            f"{sweep.task}: over {counted(sweep.over_twin.shape[1], 'dataset')}, the mean gain in "
            f"{metric_name(sweep.metric)} runs from {signed(means.min())} at {means.idxmin()} to "
            f"{signed(means.max())} at {means.idxmax()}"
        )
        if sweep.fails_against_constant(means.idxmax()):
            detail += ", where it does not beat the constant predictor"
        elif means.max() > 0:
            n_tasks_ahead[sweep.method] += 1
        details[sweep.method].append(f"{detail}.")

    has_constant = any(not sweep.over_constant.empty for sweep in sweeps)
    rivals = "its twin and the constant predictor" if has_constant else "its twin"
    for method, lines in details.items():
        opening = (
            f"At its best value of {_parameter(results)}, picked in hindsight, {method} is ahead of {rivals} on "
            f"average in {n_tasks_ahead[method]} of {counted(len(lines), 'task')}."
        )
        yield "\n".join([opening, *lines])


def figures(results: Results) -> Iterator[Figure]:
    """One figure of the gains, with a plot for each method and task."""
    sweeps = _sweeps(results)
    if not sweeps:
        return

    parameter = _parameter(results)
    plots = [_plot(sweep) for sweep in sweeps]
    drawing, axes = curve_grid(plots, xlabel=parameter, columns=3, height=1.9, few_y_ticks=True)
    for ax, sweep in zip(axes, sweeps, strict=True):
        ax.title.set_fontsize("small")
        ax.yaxis.label.set_fontsize("small")
        if not sweep.has_numbers:
            names = [value.replace(", ", "\n") for value in sweep.over_twin.index]
            ax.set_xticks(
                range(len(names)), names, fontsize="small", rotation=90 if len(names) > MAX_HORIZONTAL_NAMES else 0
            )

    caption = (
        f"The gain over the supervised twin at each value of {parameter}, {results.main_setting} setting, "
        "averaged over repeats and label budgets, with a band of one standard error over the datasets. "
        "Above zero, the method is ahead."
    )
    yield Figure("sweep", caption, drawing)


def _plot(sweep: _TaskSweep) -> CurvePlot:
    """A grey curve for each dataset, under their mean."""
    gains = sweep.over_twin
    if sweep.has_numbers:
        gains = gains.set_axis(pd.to_numeric(gains.index))

    zero = FlatLine(0, style={"color": "black", "linewidth": 0.6})
    datasets = [Curve(gains[name], label="One dataset", style={"color": GREY, "linewidth": 0.8}) for name in gains]
    mean = Curve(gains.mean(axis=1), gains.sem(axis=1), "Mean", {"color": BLUE, "marker": "o"})
    ylabel = f"Gain in {metric_name(sweep.metric)}"
    return CurvePlot(f"{sweep.method}\n{sweep.task}", [zero, *datasets, mean], ylabel)


VIEW = View(
    question="How does the gain depend on the parameters?", findings=findings, figures=figures, contests=contests
)
