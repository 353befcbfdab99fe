"""A numeric target's labels against their predictions."""

import matplotlib as mpl
import matplotlib.figure
import numpy as np

from fewlabel.columns.types import Date, Time
from fewlabel.labeling.findings import TargetFindings
from fewlabel.labeling.table import LabelingTable
from fewlabel.report.figures import BLUE, GREY, STYLE, VERMILION, Figure

# Inches. At this size the figure's text is as large on a phone as the page's.
SIDE = 3.0
HOURS_A_DAY = 24


def plot_predictions(table: LabelingTable, target: TargetFindings) -> tuple[bytes, str] | None:
    """A PNG and its caption, if the target holds numbers whose labels were predicted out of fold."""
    answers = target.fit.model.answers_
    rows = np.flatnonzero(answers.scored & table.known[target.name].to_numpy())
    if not target.is_numeric or target.fit.model.estimate_.why_none or not len(rows):
        return None

    values = np.array([table.numbers[target.name].iloc[rows], answers.predicted[target.name].iloc[rows]])
    target_type = table.schema.targets[target.name]
    unit = ""
    if isinstance(target_type, Date):
        values = values.round().astype(int).astype("datetime64[D]")
    elif isinstance(target_type, Time):
        values = HOURS_A_DAY * values
        unit = " (hours)"
    is_doubtful = np.isin(rows, target.doubtful)

    with mpl.rc_context(STYLE | {"date.converter": "concise"}):
        drawing = matplotlib.figure.Figure(figsize=(SIDE, SIDE), layout="constrained")
        ax = drawing.subplots()
        ends = np.array([values.min(), values.max()])
        ax.plot(ends, ends, color=GREY)
        ax.plot(*values[:, ~is_doubtful], "o", color=BLUE, alpha=0.6, markeredgewidth=0, markersize=4)
        ax.plot(*values[:, is_doubtful], "x", color=VERMILION, markersize=5)
        ax.set(xlabel=f"Label{unit}", ylabel=f"Prediction{unit}")
        if target.name in target.fit.model.findings_.log_targets and values.dtype == float and values.min() > 0:
            ax.set(xscale="log", yscale="log")
            # The style turns formulas off, and a log axis writes its ticks as such.
            for axis in (ax.xaxis, ax.yaxis):
                axis.set_major_formatter(mpl.ticker.LogFormatter())
                axis.set_minor_formatter(mpl.ticker.LogFormatter(labelOnlyBase=False))

        caption = "Each labelled row, predicted with its label hidden. A perfect prediction lies on the line."
        if is_doubtful.any():
            caption += " A cross marks a doubtful label."
        return Figure("predictions", caption, drawing).png(), caption
