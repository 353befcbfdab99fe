"""The teaching pictures: decision regions of a twin above those of its method, and their convergence."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from fewlabel.report.figures import BLACK, BLUE, GREEN, MARKERS, VERMILION, Figure, curve_with_band, grid, legend_above
from fewlabel.report.formatting import counted
from fewlabel.report.results import Results
from fewlabel.report.styles import line_styles
from fewlabel.report.view import View

COLOURS = (BLUE, VERMILION, GREEN)
DENSE = "dense labels"
LEGEND = (
    "Above, the supervised twin; below, the method that also sees the unlabelled rows. Large marks are the labels, "
    "and small ones the unlabelled rows, in the colour of their hidden class. Shading is the predicted class, and "
    "dashed lines are an SVM's margin, |f| = 1. The data are simulated. The pictures and their accuracies are of the "
    "first draw."
)


def findings(results: Results) -> Iterator[str]:
    """For each picture, the mean accuracy of the method and of its twin."""
    for picture, scores in results.ok[results.ok["variant"] != DENSE].groupby("variant", sort=False):
        means = scores.groupby("method", sort=False)["value"].mean()[::-1]
        accuracies = " and ".join(f"{mean:.2f} for {method}" for method, mean in means.items())
        yield f"{picture} (simulated, {counted(scores['repeat'].nunique(), 'draw')}): accuracy is {accuracies}."


def figures(results: Results) -> Iterator[Figure]:
    """One figure where the assumptions hold, one where they fail, and the convergence."""
    points, surfaces = results.plot_data("points"), results.plot_data("surfaces")
    accuracy = results.ok[results.ok["repeat"] == 0].groupby(["variant", "method"])["value"].first()
    for holds, own in surfaces.groupby("holds", sort=False):
        pictures = list(own.groupby("picture", sort=False))
        drawing, axes = grid(2 * len(pictures), columns=len(pictures), height=1.45)
        for column, (picture, both) in enumerate(pictures):
            for row, (method, surface) in enumerate(both.groupby("method", sort=False)):
                ax = axes[row * len(pictures) + column]
                _draw(ax, points[points["picture"] == picture], surface)
                ax.set_xlabel(f"{method}: {accuracy[picture, method]:.2f}", fontsize=7)
            axes[column].set_title(picture)
        lead = "Scenes that meet each method's assumption." if holds else "Scenes that break each method's assumption."
        yield Figure("assumption_holds" if holds else "assumption_fails", f"{lead} {LEGEND}", drawing)
    if (results.ok["variant"] == DENSE).any():
        yield _convergence(results, points["picture"].iloc[0])


def _draw(ax: Axes, points: pd.DataFrame, surface: pd.DataFrame) -> None:
    size = surface["x"].nunique()
    x, y, margin = (surface[name].to_numpy().reshape(size, size) for name in ("x", "y", "margin"))
    probabilities = surface.filter(regex=r"^p\d").dropna(axis=1).to_numpy().T.reshape(-1, size, size)
    for label, own in points.groupby("label"):
        colour, marker, given = COLOURS[label], MARKERS[label], own[own["labeled"]]
        lead = probabilities[label] - np.delete(probabilities, label, axis=0).max(axis=0)
        ax.contourf(x, y, lead, [0, 2], colors=colour, alpha=0.15)
        ax.contour(x, y, lead, [0], colors=BLACK, linewidths=0.6)
        ax.plot(own["x"], own["y"], marker, color=colour, markersize=1.6, markeredgewidth=0)
        ax.plot(given["x"], given["y"], marker, color=colour, markersize=6, markeredgecolor=BLACK, zorder=3)
    if not np.isnan(margin).any():
        ax.contour(x, y, margin, [-1, 1], colors=BLACK, linewidths=0.6, linestyles="dashed")
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(False)


def _convergence(results: Results, picture: str) -> Figure:
    scores = results.ok[results.ok["variant"] == DENSE]
    twins = dict(scores.loc[scores["twin"] != "", ["method", "twin"]].to_numpy())
    drawing, (left, right) = grid(2, height=1.7, sharey=True)
    for method, style in line_styles(results, list(scores["method"].unique()), twins).items():
        own = scores[scores["method"] == method].groupby("n_labeled")["value"]
        curve_with_band(left, own.mean(), own.sem(), label=method, **style)
    draws = results.plot_data("agreement").groupby("n_labeled")["agreement"]
    curve_with_band(right, agreement := draws.mean(), draws.sem(), color=BLACK, marker="o")
    for ax, name in ((left, "Accuracy"), (right, "Rows on which the two agree")):
        ax.set(xscale="log", xlabel="Labelled rows", ylabel=name)
        ax.set_xticks(agreement.index, agreement.index)
        ax.minorticks_off()
    legend_above(drawing)
    caption = (
        f"{picture}, as labels grow dense: means over {counted(scores['repeat'].nunique(), 'simulated draw')}, with "
        "bands of one standard error. The two "
        f"agree on {agreement.iloc[0]:.0%} of the unlabelled rows with {agreement.index[0]} labels, and on "
        f"{agreement.iloc[-1]:.0%} with {agreement.index[-1]}."
    )
    return Figure("dense_labels", caption, drawing)


VIEW = View(
    question="What happens where a method's assumption holds, and where it fails?",
    subject="Simulated scenes",
    findings=findings,
    figures=figures,
)
