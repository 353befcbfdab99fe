"""A grid of plots of curves with error bands, under one legend. Every view that shows curves draws them here."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import matplotlib.figure
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from fewlabel.report.figures import LineStyle, grid, legend_above

# A small plot has room for about this many intervals between the ticks of its y axis.
_Y_INTERVALS = 4


@dataclass(frozen=True)
class Curve:
    """A line through `values`, whose index holds their places on the x axis, in a band of ± `errors` if given."""

    values: pd.Series
    errors: pd.Series | None = None
    label: str | None = None
    style: LineStyle = field(default_factory=dict)

    def draw(self, ax: Axes) -> None:
        """Draw the line and its band."""
        x = self.values.index.to_numpy()
        y = self.values.to_numpy()
        (line,) = ax.plot(x, y, label=self.label, **self.style)
        if self.errors is not None:
            errors = self.errors.fillna(0).to_numpy()
            ax.fill_between(x, y - errors, y + errors, color=line.get_color(), alpha=0.12, linewidth=0)


@dataclass(frozen=True)
class FlatLine:
    """A horizontal line across a plot, for a score that does not change along the x axis."""

    value: float
    label: str | None = None
    style: LineStyle = field(default_factory=dict)

    def draw(self, ax: Axes) -> None:
        """Draw the line."""
        ax.axhline(self.value, label=self.label, **self.style)


@dataclass(frozen=True)
class CurvePlot:
    """One plot of a grid: its title, its lines, and a label for the y axis if the plots do not share one."""

    title: str
    lines: Sequence[Curve | FlatLine]
    ylabel: str = ""


def curve_grid(
    plots: Sequence[CurvePlot],
    *,
    xlabel: str = "",
    ylabel: str = "",
    columns: int = 4,
    height: float | None = None,
    legend_columns: int = 4,
    sharey: bool | Literal["row"] = False,
    few_y_ticks: bool = False,
) -> tuple[matplotlib.figure.Figure, list[Axes]]:
    """Draw the plots in rows of at most `columns`. The axes are returned too, for a view to set their scales.

    `xlabel` and `ylabel` stand once for the whole grid. `height` is that of a row in inches; by default, a single row
    is taller than one of several.
    """
    if height is None:
        height = 1.6 if len(plots) > columns else 2.1
    drawing, axes = grid(len(plots), columns, height, sharey=sharey)

    for ax, plot in zip(axes, plots, strict=True):
        for line in plot.lines:
            line.draw(ax)
        ax.set(title=plot.title, ylabel=plot.ylabel)
        if few_y_ticks:
            ax.yaxis.set_major_locator(MaxNLocator(_Y_INTERVALS))

    if xlabel:
        drawing.supxlabel(xlabel)
    if ylabel:
        drawing.supylabel(ylabel)
    legend_above(drawing, legend_columns)
    return drawing, axes
