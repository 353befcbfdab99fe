"""Node classification: a system beside its baselines, with its variants, such as its levels or its feature sets."""

from collections.abc import Iterator

import pandas as pd

from fewlabel.report.baselines import against_baselines, mean_scores, systems_panel, variants_table, without_variants
from fewlabel.report.figures import BLUE, GREY, Figure, grid
from fewlabel.report.formatting import metric_name
from fewlabel.report.leaders import Contest
from fewlabel.report.results import Results
from fewlabel.report.tables import ReportTable
from fewlabel.report.view import View
from fewlabel.report.views import summary

# The variants in which SAIRUS uses one feature set alone. Its paper calls them views, and so does the report's text.
FEATURE_SETS = ["C", "R", "S"]
FEATURE_SET_KEY = "C is content, R relationships and S spatial closeness."


def _fusing_method(results: Results) -> str | None:
    """The first method that was also scored on single feature sets, if there is one."""
    methods = results.ok.loc[results.ok["variant"].isin(FEATURE_SETS), "method"]
    return methods.iloc[0] if len(methods) else None


def _with_key(results: Results, caption: str) -> str:
    """A caption, followed by the key to the feature sets if any are shown."""
    return caption if _fusing_method(results) is None else f"{caption} {FEATURE_SET_KEY}"


def _main_metric(results: Results, setting: str = "transductive") -> str:
    """The metric to report: AUROC if the experiment asks for it, which suits unbalanced classes, or else accuracy.

    A group of nodes that is scored apart may hold one class only, and then has no AUROC.
    """
    metrics = results.ok.loc[results.ok["setting"] == setting, "metric"]
    return "auroc" if (metrics == "auroc").any() else "accuracy"


def contests(results: Results) -> Iterator[Contest]:
    """One contest of the methods."""
    yield Contest("Node classification", systems_panel(results, _main_metric(results)))


def findings(results: Results) -> Iterator[str]:
    """Sentences on which baselines beat the first method, and on whether fusion beats the single feature sets."""
    yield from against_baselines(results, _main_metric(results))

    system = _fusing_method(results)
    if system is None:
        return
    for setting in results.settings:
        metric = _main_metric(results, setting)
        for dataset, scores in mean_scores(results, setting, metric).loc[system].items():
            yield from _fusion_sentence(scores, dataset, setting, metric)
    yield "These scores measure resemblance to labelled users. They are not evidence about any person."


def _fusion_sentence(scores: pd.Series, dataset: str, setting: str, metric: str) -> Iterator[str]:
    """A sentence on the fusion against single feature sets, from a system's `scores` by variant."""
    single = scores.reindex(FEATURE_SETS).dropna()
    if len(single) < 2:
        return

    fused = scores[""]
    if setting == "transductive":
        verb = "scores above" if fused > single.max() else "does not score above"
        yield (
            f"On {dataset}, fusing {len(single)} views {verb} the best single one, {single.idxmax()}: "
            f"{metric_name(metric)} {fused:.3f} against {single.max():.3f}."
        )
    elif "C" in single:
        yield (
            f"On the {setting} users of {dataset}, content alone scores {single['C']:.3f} and the fusion {fused:.3f}."
        )


def tables(results: Results) -> Iterator[ReportTable]:
    """The tables of the methods, and then one of their variants."""
    yield from summary.tables(without_variants(results))

    measures = list(results.ok[["setting", "metric"]].drop_duplicates().itertuples(index=False, name=None))
    caption = "Each variant: the mean over repeats and label counts, the best in bold. F1 is the mean over classes."
    yield from variants_table(results, measures, _with_key(results, caption))


def figures(results: Results) -> Iterator[Figure]:
    """One figure of bars, with a plot for each dataset and for each group of nodes that was scored apart."""
    plots = {}
    for setting in results.settings:
        metric = _main_metric(results, setting)
        for dataset, scores in mean_scores(results, setting, metric).items():
            title = dataset if setting == "transductive" else f"{dataset},\n{setting} nodes"
            if metric != _main_metric(results):
                title += f" ({metric_name(metric)})"
            plots[title] = _variants_and_baselines(scores.dropna())

    n_bars = max(map(len, plots.values()))
    drawing, axes = grid(len(plots), columns=2, height=0.4 + 0.16 * n_bars, min_width=3)
    for ax, (title, scores) in zip(axes, plots.items(), strict=True):
        labels = [f"{method}, {variant}" if variant else method for method, variant in scores.index]
        colours = [BLUE if variant else GREY for _, variant in scores.index]
        bars = ax.barh(labels, scores, color=colours)
        ax.bar_label(bars, fmt="%.3f", padding=2, fontsize="small")
        ax.set(title=title, xlim=(0, 1.12), xticks=[0, 0.25, 0.5, 0.75, 1])
        ax.invert_yaxis()

    heading = "AUROC" if _main_metric(results) == "auroc" else "Accuracy"
    drawing.supxlabel(heading)
    caption = (
        f"{heading} on nodes whose labels were hidden, averaged over repeats and label counts. Baselines are grey."
    )
    yield Figure("variants", _with_key(results, caption), drawing)


def _variants_and_baselines(scores: pd.Series) -> pd.Series:
    """Of scores by (method, variant), those of all variants, and those of the methods that have none."""
    has_variants = {method for method, variant in scores.index if variant}
    return scores[[(method, variant) for method, variant in scores.index if variant or method not in has_variants]]


VIEW = View(
    question="Does the system beat its baselines?",
    subject="Networks",
    findings=findings,
    tables=tables,
    figures=figures,
    contests=contests,
)
