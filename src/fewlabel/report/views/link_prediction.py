"""Link prediction: TPR@k at each level of the clusters, beside the baselines."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from fewlabel.report.baselines import against_baselines, systems_panel, variants_table, without_variants
from fewlabel.report.figures import BLUE, GREEN, PURPLE, VERMILION, Figure, curve_with_band, grid, legend_above
from fewlabel.report.leaders import Contest
from fewlabel.report.results import Results
from fewlabel.report.tables import Table
from fewlabel.report.view import View
from fewlabel.report.views import summary

_COLOURS = {"EC": BLUE, "AVG": VERMILION, "MAX": GREEN, "MIN": PURPLE}
_DASHES = ("-", "--", ":", "-.")


def contests(results: Results) -> Iterator[Contest]:
    """The methods, by their mean TPR@k."""
    yield Contest("Link prediction", systems_panel(results, "mean_tpr"))


def findings(results: Results) -> Iterator[str]:
    """Who beats the first method on each dataset."""
    return against_baselines(results, "mean_tpr")


def tables(results: Results) -> Iterator[Table]:
    """The methods, and then their variants."""
    methods = without_variants(results)
    yield from summary.tables(replace(methods, scores=methods.scores.assign(n_labeled=0)))
    caption = "Each way to combine cohesiveness, at each level: the mean over folds, the best in bold."
    yield from variants_table(results, [("transductive", "mean_tpr"), ("transductive", "auroc")], caption)


def figures(results: Results) -> Iterator[Figure]:
    """A row of plots for each dataset, and a column for each level."""
    curves = results.plot_data("tpr").fillna({"variant": ""})
    lines = ["dataset", "method", "variant"]
    # Folds may differ by a candidate, so their points are matched by position.
    curves["position"] = curves.groupby([*lines, "repeat"]).cumcount()
    points = curves.groupby([*lines, "position"], sort=False)
    curves = points.agg(k=("k", "mean"), tpr=("tpr", "mean"), error=("tpr", "sem")).reset_index().set_index("k")
    curves[["combine", "level"]] = curves["variant"].str.extract(r"(.+), level (\d+)")
    has_levels = curves["method"].isin(curves["method"][curves["level"].notna()])
    levels = curves["level"].dropna().unique().tolist() or [None]
    names = {dataset: results.dataset_name(dataset) for dataset in results.ok["dataset"].unique()}
    drawing, axes = grid(len(names) * len(levels), columns=len(levels), height=1.9, sharey="row")
    for ax, (dataset, level) in zip(axes, ((dataset, level) for dataset in names for level in levels), strict=True):
        own = curves[curves["dataset"] == dataset]
        for number, method in enumerate(curves["method"][has_levels].unique()):
            for combine, curve in own[(own["method"] == method) & (own["level"] == level)].groupby("combine"):
                style: dict[str, Any] = {"color": _COLOURS.get(combine), "linestyle": _DASHES[number % 4], "zorder": 3}
                curve_with_band(ax, curve["tpr"], curve["error"], linewidth=1, label=f"{method} {combine}", **style)
        for number, method in enumerate(curves["method"][~has_levels].unique()):
            style, curve = {"color": "black", "linestyle": _DASHES[number % 4]}, own[own["method"] == method]
            curve_with_band(ax, curve["tpr"], curve["error"], linewidth=1, label=method, **style)
        ax.set_title(names[dataset] + (f", level {level}" if level else ""))
    drawing.supxlabel("k, the number of predicted links")
    drawing.supylabel("TPR@k")
    legend_above(drawing, columns=3)
    caption = (
        "The share of held-out links among the k best predictions, averaged over folds, with a band of one standard "
        "error. Tied scores count as in a random order. The black baselines use no clusters, and are the same at each "
        "level."
    )
    yield Figure("tpr", caption, drawing)


VIEW = View(
    question="Which method finds the held-out links?",
    subject="Heterogeneous networks",
    findings=findings,
    tables=tables,
    figures=figures,
    contests=contests,
)
