"""Models of votes against the majority vote, end models against gold labels, and the estimated accuracies."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from fewlabel.report import pairs
from fewlabel.report.figures import BLUE, GREY, ORANGE, Figure, grid, legend_above
from fewlabel.report.formatting import counted
from fewlabel.report.leaders import Contest
from fewlabel.report.panel import Panel
from fewlabel.report.results import Results
from fewlabel.report.styles import line_styles
from fewlabel.report.tables import Table
from fewlabel.report.view import View

MEASURES = {"transductive": "the accuracy of its labels", "inductive": "the end model's test accuracy"}
HEADINGS = {"transductive": "Labels of the covered rows", "inductive": "End model on the test rows"}
REFERENCES = ("Gold labels", "Rule rows only")
MIN_VOTES = 30  # with a gold label, for a source's measured accuracy to be shown


def contests(results: Results) -> Iterator[Contest]:
    """The models of votes, by the accuracy of their labels."""
    for _, panel in pairs.pooled_panels(results.ok, results.negligible_gain):
        if panel.setting == "transductive":
            yield Contest("Label aggregation", panel)


def _tests(panel: Panel) -> pd.DataFrame:
    """Each model against its twin, and the last one's end model against those trained on true labels."""
    references = [(method, other) for method, _ in panel.pairs[-1:] for other in REFERENCES]
    return pairs.pair_tests(panel, panel.pairs + references)


def _sources(results: Results) -> pd.DataFrame:
    """What the last method that finds blocks said of each source, in the first repeat."""
    if not results.has_plot_data("sources"):
        return pd.DataFrame()
    sources = results.plot_data("sources")
    sources = sources[sources["method"] == sources["method"].iloc[-1]]
    return sources.assign(simulated=sources["dataset"].isin(results.ok.loc[results.ok["simulated"], "dataset"]))


def _measurable(sources: pd.DataFrame) -> pd.DataFrame:
    return sources[(sources["gold_votes"] >= MIN_VOTES) & sources["estimated"].notna()] if len(sources) else sources


def findings(results: Results) -> Iterator[str]:
    """The last model's comparisons, how near its estimated accuracies are, and whether it found the planted blocks."""
    for origin, panel in pairs.pooled_panels(results.ok, results.negligible_gain):
        for test in _tests(panel).itertuples():
            if test.method == panel.pairs[-1][0]:
                yield pairs.sentence(test, origin, MEASURES[panel.setting])
    if _measurable(sources := _sources(results)).empty:
        return
    method = sources["method"].iloc[0]
    for simulated, own in _measurable(sources).groupby("simulated"):
        error = (own["estimated"] - own["measured"]).abs().groupby(own["dataset"]).mean().mean()
        yield (
            f"On the {'simulated' if simulated else 'real'} datasets, {method}'s estimate of a source's accuracy is "
            f"off by {error:.3f} on average (sources with at least {MIN_VOTES} scored votes, first repeat)."
        )
    if len(known := sources[sources["planted"].notna()]):
        planted, found = (_pairs_in_blocks(known, column) for column in ("planted", "block"))
        yield (
            f"Of {counted(len(planted), 'pair')} of sources planted in one block, {method} finds "
            f"{len(planted & found)}. It joins {counted(len(found - planted), 'other pair')}."
        )


def _pairs_in_blocks(sources: pd.DataFrame, column: str) -> set[tuple[int, int]]:
    blocks = sources[sources[column] > 0].groupby(["dataset", column])
    return {pair for _, block in blocks for pair in combinations(block.index, 2)}


def tables(results: Results) -> Iterator[Table]:
    """The tests."""
    sections, data = [], []
    for origin, panel in pairs.pooled_panels(results.ok, results.negligible_gain):
        if len(tests := _tests(panel)):
            sections.append(
                (
                    f"{HEADINGS[panel.setting]}, {origin} datasets",
                    [[t.method, *pairs.cells(t)] for t in tests.itertuples()],
                )
            )
            data.append(tests.drop(columns="gains").assign(setting=panel.setting, origin=origin))
    if data:
        yield Table(
            "tests",
            f"Accuracy under weak supervision. {pairs.METHOD} Holm's correction runs down a section.",
            pd.concat(data),
            ["Method", *pairs.HEADER],
            sections,
        )


def figures(results: Results) -> Iterator[Figure]:
    """The scores on each dataset, and the estimated accuracies against the measured ones."""
    yield _scores(results)
    if len(sources := _measurable(_sources(results))):
        yield _accuracies(results, sources)


def _scores(results: Results) -> Figure:
    scores = results.ok
    scores = scores.assign(dataset=scores["dataset"].map(results.dataset_name))
    datasets, labels = list(scores["dataset"].unique()), list(scores["label"].unique())
    settings, styles = scores.groupby("setting", sort=False), line_styles(results, labels)
    drawing, axes = grid(len(settings), height=0.4 + 0.24 * len(datasets), sharey=True)
    for ax, (setting, own) in zip(axes, settings, strict=True):
        means = own.pivot_table("value", "dataset", "label").reindex(datasets)
        for k, label in enumerate(labels):
            if label in means:
                heights = np.arange(len(datasets)) + 0.1 * (k - (len(labels) - 1) / 2)  # Equal scores stay apart.
                style = styles[label].copy()
                style.update(linestyle="", marker=style.get("marker") or "|")
                ax.plot(means[label], heights, markersize=4, label=label, **style)
        ax.set_yticks(range(len(datasets)), datasets)
        ax.grid(axis="y", color=GREY, linewidth=0.4)
        ax.set(title=HEADINGS[setting], xlabel="Accuracy", ylim=(len(datasets) - 0.5, -0.5))
    legend_above(drawing, columns=5)
    caption = (
        "Mean accuracy over repeats. Labels are scored on the training rows with a vote, and ties share the credit."
    )
    return Figure("scores", caption, drawing)


def _accuracies(results: Results, sources: pd.DataFrame) -> Figure:
    datasets = sources.groupby("dataset", sort=False)
    drawing, axes = grid(len(datasets), columns=5, height=1.45, sharex=True, sharey=True)
    for ax, (dataset, own) in zip(axes, datasets, strict=True):
        ax.axline((0, 0), slope=1, color=GREY, linewidth=0.6)
        for in_block, part in own.groupby(own["block"] > 0):
            marker, colour, label = ("s", ORANGE, "In a block") if in_block else ("o", BLUE, "On its own")
            ax.plot(part["measured"], part["estimated"], marker, color=colour, alpha=0.7, label=label, clip_on=False)
        ax.set(xlim=(0, 1), ylim=(0, 1), title=results.dataset_name(dataset).replace(" (", "\n("))
    drawing.supxlabel("Accuracy measured on gold labels")
    drawing.supylabel("Estimated accuracy")
    legend_above(drawing)
    caption = (
        f"Each source's accuracy as {sources['method'].iloc[0]} estimates it without gold labels, in the first repeat. "
        f"Sources with under {MIN_VOTES} scored votes are left out."
    )
    return Figure("accuracies", caption, drawing)


VIEW = View(
    question="Does modelling the sources beat the majority vote?",
    subject="Noisy votes",
    findings=findings,
    tables=tables,
    figures=figures,
    contests=contests,
)
