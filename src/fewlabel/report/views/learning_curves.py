"""Each method's score as the labels grow, on each dataset."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.ticker import MaxNLocator, NullLocator

from fewlabel.core.protocol.scores import CONSTANT
from fewlabel.report.figures import Figure, curve_with_band, grid, legend_above
from fewlabel.report.formatting import metric_name
from fewlabel.report.leaders import contests
from fewlabel.report.results import Results
from fewlabel.report.styles import line_styles
from fewlabel.report.view import View


def figures(results: Results) -> Iterator[Figure]:
    """One figure for each task, with one plot a dataset."""
    for panel in results.panels(results.main_setting):
        if panel.scores["count"].nunique() < 2:
            continue
        styles = line_styles(results, panel.labels, dict(panel.pairs))
        curves = panel.scores.groupby(["dataset", "label", "n_labeled"])["value"].agg(["mean", "sem"])
        curves = dict(iter(curves.reset_index(["dataset", "label"]).groupby(["dataset", "label"])))
        datasets = panel.scores.groupby("dataset", sort=False)["n_labeled"].unique()
        drawing, axes = grid(len(datasets), height=1.6 if len(datasets) > 4 else 2.1)
        for ax, (dataset, counts) in zip(axes, datasets.map(sorted).items(), strict=True):
            own = {label: curves[dataset, label] for label in panel.labels if (dataset, label) in curves}
            if _is_far_behind({label: panel.sign * curve["mean"] for label, curve in own.items()}):
                text, corner = f"{CONSTANT}: {own.pop(CONSTANT)['mean'].mean():.2f}", 0.02 if panel.sign > 0 else 0.9
                ax.text(0.98, corner, text, transform=ax.transAxes, ha="right", va="bottom", color="grey", fontsize=7)
            for label, curve in own.items():
                curve_with_band(ax, curve["mean"], curve["sem"], label=label, **styles[label])
            ax.set_xscale("log")
            ax.set_xticks(counts, _spaced(counts))
            ax.xaxis.set_minor_locator(NullLocator())
            ax.yaxis.set_major_locator(MaxNLocator(4))
            ax.set_title(results.dataset_name(dataset).replace(" (", "\n("))
        drawing.supxlabel("Labelled rows")
        drawing.supylabel(f"{panel.setting.capitalize()} {metric_name(panel.metric)}")
        legend_above(drawing)
        caption = (
            f"{panel.title} ({'higher' if panel.sign > 0 else 'lower'} is better): the mean over repeats, with a "
            f"band of one standard error.{' Supervised twins are dashed.' if panel.pairs else ''}"
        )
        yield Figure(f"learning_curves_{panel.slug}", caption, drawing)


def _is_far_behind(means: dict[str, pd.Series]) -> bool:
    """Whether a line for the constant would squeeze the others into a third of the plot. Higher is better."""
    others = [own for label, own in means.items() if label != CONSTANT]
    if CONSTANT not in means or not others:
        return False
    low, high = pd.concat(others).agg(["min", "max"])
    return low - means[CONSTANT].max() > 2 * (high - low)


def _spaced(counts: list[int]) -> list[str]:
    """Tick labels for a log axis, without those that would touch the next one."""
    least = (counts[-1] / counts[0]) ** 0.2
    labels, shown = [], float("inf")
    for count in reversed(counts):
        fits = count * least <= shown
        labels.append(str(count) if fits else "")
        shown = count if fits else shown
    return labels[::-1]


VIEW = View(figures=figures, contests=contests)
