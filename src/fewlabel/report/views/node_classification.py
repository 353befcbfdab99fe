"""Node classification: a system's variants, such as its levels or its combinations of views, beside the baselines."""

from collections.abc import Iterator

from fewlabel.report.baselines import against_baselines, mean_scores, systems_panel, variants_table, without_variants
from fewlabel.report.figures import BLUE, GREY, Figure, grid
from fewlabel.report.leaders import Contest
from fewlabel.report.results import Results
from fewlabel.report.tables import Table
from fewlabel.report.view import View
from fewlabel.report.views import summary

_VIEWS = ["C", "R", "S"]
_KEY = "C is content, R relationships and S spatial closeness."


def _has_views(results: Results) -> bool:
    return bool(results.ok["variant"].isin(_VIEWS).any())


def contests(results: Results) -> Iterator[Contest]:
    """The methods, by accuracy."""
    yield Contest("Node classification", systems_panel(results, "accuracy"))


def findings(results: Results) -> Iterator[str]:
    """Who beats the first method, and whether fusion beats the single views."""
    yield from against_baselines(results, "accuracy")
    if not _has_views(results):
        return
    system = results.ok["method"][results.ok["variant"].isin(_VIEWS)].iloc[0]
    for setting in results.ok["setting"].unique():
        for dataset, column in mean_scores(results, setting, "accuracy").loc[system].items():
            single = column.reindex(_VIEWS).dropna()
            if len(single) < 2:
                continue
            if setting == "transductive":
                verb = "scores above" if column[""] > single.max() else "does not score above"
                yield (
                    f"On {dataset}, fusing {len(single)} views {verb} the best single one, {single.idxmax()}: "
                    f"accuracy {column['']:.3f} against {single.max():.3f}."
                )
            elif "C" in single:
                scores = f"content alone scores {single['C']:.3f} and the fusion {column['']:.3f}"
                yield f"On the {setting} users of {dataset}, {scores}."
    yield "These scores measure resemblance to labelled users. They are not evidence about any person."


def tables(results: Results) -> Iterator[Table]:
    """The methods, and then their variants."""
    yield from summary.tables(without_variants(results))
    measures = list(results.ok[["setting", "metric"]].drop_duplicates().itertuples(index=False, name=None))
    caption = "Each variant: the mean over repeats and label counts, the best in bold. F1 is the mean over classes."
    yield from variants_table(results, measures, f"{caption} {_KEY}" if _has_views(results) else caption)


def figures(results: Results) -> Iterator[Figure]:
    """Bars for each dataset, and for each group of nodes that was scored apart."""
    panels = {}
    for setting in results.ok["setting"].unique():
        for dataset, column in mean_scores(results, setting, "accuracy").items():
            scores = column.dropna()
            varied = {method for method, variant in scores.index if variant}
            shown = [(method, variant) for method, variant in scores.index if variant or method not in varied]
            panels[dataset if setting == "transductive" else f"{dataset},\n{setting} nodes"] = scores[shown]
    drawing, axes = grid(len(panels), columns=2, height=0.4 + 0.16 * max(map(len, panels.values())))
    for ax, (title, scores) in zip(axes, panels.items(), strict=True):
        labels = [f"{method}, {variant}" if variant else method for method, variant in scores.index]
        bars = ax.barh(labels, scores, color=[BLUE if variant else GREY for _, variant in scores.index])
        ax.bar_label(bars, fmt="%.3f", padding=2, fontsize=7)
        ax.set(title=title, xlim=(0, 1.12), xticks=[0, 0.25, 0.5, 0.75, 1])
        ax.invert_yaxis()
    drawing.supxlabel("Accuracy")
    caption = "Accuracy on nodes whose labels were hidden, averaged over repeats and label counts. Baselines are grey."
    yield Figure("variants", f"{caption} {_KEY}" if _has_views(results) else caption, drawing)


VIEW = View(
    question="Does the system beat its baselines?",
    subject="Networks",
    findings=findings,
    tables=tables,
    figures=figures,
    contests=contests,
)
