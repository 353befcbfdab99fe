"""Labels against precision when learning a threshold: log(1/ε) by binary search, 1/ε at random."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fewlabel.report.figures import BLUE, GREY, VERMILION, Figure, grid, legend_above
from fewlabel.report.results import Results
from fewlabel.report.view import View

ACTIVE, PASSIVE = "Binary search", "Passive sampling"


def _curves(results: Results) -> tuple[pd.Series, pd.Series]:
    """For each way of asking, the mean error by the number of labels."""
    errors = results.ok.groupby(["method", "n_labeled"])["value"].mean()
    return errors[ACTIVE], errors[PASSIVE]


def findings(results: Results) -> Iterator[str]:
    """The measured rates."""
    active, passive = _curves(results)
    per_halving = np.polyfit(-np.log2(active), active.index, 1)[0]
    many = passive[passive.index >= 32]  # Below that the ends of the interval still help.
    power = np.polyfit(-np.log(many), np.log(many.index), 1)[0]
    needed = [np.exp(np.interp(np.log(1000), -np.log(curve), np.log(curve.index))) for curve in (active, passive)]
    yield (
        f"Binary search needs {per_halving:.2f} more labels to halve the error ε, where theory says 1. Passive "
        f"sampling needs labels in proportion to 1/ε to the power {power:.2f}, where theory says 1. A mean error of "
        f"0.001 takes {needed[0]:.0f} labels against {needed[1]:.0f}."
    )


def figures(results: Results) -> Iterator[Figure]:
    """The measured curves on the expected ones."""
    active, passive = _curves(results)
    drawing, (ax,) = grid(1, height=2.2)
    precision = np.geomspace(6, 1 / min(active.min(), passive.min()), 50)
    ax.plot(precision[precision > 8], np.log2(precision[precision > 8]) - 2, color=GREY, label="Expected")
    ax.plot(precision, precision / 2 - 2, color=GREY)
    ax.plot(1 / active, active.index, "o", color=BLUE, label=ACTIVE)
    ax.plot(1 / passive, passive.index, "s", color=VERMILION, label=PASSIVE)
    ax.set(xscale="log", yscale="log", xlabel="1/ε", ylabel="Labels")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_formatter("{x:,.0f}")
    legend_above(drawing)
    caption = (
        "Labels needed to learn a threshold on [0, 1] to a mean error of ε (simulated). Points are measured; the lines "
        "are the expected log₂(1/ε) − 2 for binary search and 1/(2ε) − 2 for passive sampling."
    )
    yield Figure("labels_needed", caption, drawing)


VIEW = View(question="How many labels does asking save?", subject="Active learning", findings=findings, figures=figures)
