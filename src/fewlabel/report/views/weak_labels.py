"""Models of votes against the majority vote, end models against gold labels, and the estimated accuracies.

The transductive setting scores the labels that a model of votes gives. The inductive one scores the end model, which is
trained on those labels. A block is a group of sources that err together.

Here the column `twin` names the baseline that a model of votes is tested against, such as the majority vote.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from fewlabel.report.evidence import ABOUT_TESTS, PAIR_HEADER, pair_cells, pair_sentence
from fewlabel.report.figures import BLUE, GREY, ORANGE, Figure, grid, legend_above
from fewlabel.report.formatting import counted, origin_name
from fewlabel.report.leaders import Contest
from fewlabel.report.pairs import pair_tests
from fewlabel.report.panel import Panel, panels_across_tasks
from fewlabel.report.results import Results
from fewlabel.report.styles import line_styles
from fewlabel.report.tables import ReportTable
from fewlabel.report.view import View

# What each setting measures, inside a sentence and as a heading.
MEASURES = {"transductive": "the accuracy of its labels", "inductive": "the end model's test accuracy"}
HEADINGS = {"transductive": "Labels of the covered rows", "inductive": "End model on the test rows"}
# The names that the experiment gives the end models that it trains on true labels. No config changes them.
REFERENCES = ("Gold labels", "Rule rows only")
# A source's measured accuracy is shown if it has at least this many votes on rows with a gold label.
MIN_GOLD_VOTES = 30


def _panels(results: Results) -> Iterator[tuple[str, Panel]]:
    return panels_across_tasks(results.ok, results.negligible_gain)


def _featured_model(panel: Panel) -> str | None:
    """The last model of votes that has a twin, of which the findings speak."""
    return panel.pairs[-1][0] if panel.pairs else None


def _tests(panel: Panel) -> pd.DataFrame:
    """The tests of each model against its twin, and of the featured one against the end models on true labels."""
    pairs = list(panel.pairs)
    featured = _featured_model(panel)
    if featured is not None:
        pairs += [(featured, reference) for reference in REFERENCES]
    return pair_tests(panel, pairs)


def _sources(results: Results) -> pd.DataFrame:
    """A row for each source, with what the last method that finds blocks said of it in the first repeat.

    The columns hold its `agreement`, its `estimated` and `measured` accuracy, the `block` that was found and the one
    that was `planted`. The block 0 stands for none. The frame is empty if no such method was run.
    """
    if not results.has_plot_data("sources"):
        return pd.DataFrame()
    sources = results.plot_data("sources")
    sources = sources[sources["method"] == sources["method"].iloc[-1]]
    if "agreement" not in sources:  # Version 0.2.0 did not store it.
        sources = sources.assign(agreement=np.nan)
    return sources.assign(simulated=sources["dataset"].map(results.is_simulated))


def _measurable(sources: pd.DataFrame) -> pd.DataFrame:
    """The sources that have an estimated accuracy or an agreement, and enough scored votes for a measured one."""
    if sources.empty:
        return sources
    has_figure = sources["estimated"].notna() | sources["agreement"].notna()
    return sources[(sources["gold_votes"] >= MIN_GOLD_VOTES) & has_figure]


def contests(results: Results) -> Iterator[Contest]:
    """Contests of the models of votes, by the accuracy of their labels."""
    for _, panel in _panels(results):
        if panel.setting == "transductive":
            yield Contest("Label aggregation", panel)


def findings(results: Results) -> Iterator[str]:
    """Sentences on the featured model's tests, on its estimated accuracies, and on the planted blocks that it found."""
    for origin, panel in _panels(results):
        for test in _tests(panel).itertuples():
            if test.method == _featured_model(panel):
                yield pair_sentence(test, origin, MEASURES[panel.setting])

    sources = _sources(results)
    measurable = _measurable(sources)
    if measurable.empty:
        return
    method = sources["method"].iloc[0]
    for simulated, of_origin in measurable.groupby("simulated"):
        yield _estimates_sentence(method, of_origin, origin_name(simulated))

    with_known_blocks = sources[sources["planted"].notna()]
    if len(with_known_blocks):
        planted = _pairs_in_blocks(with_known_blocks, "planted")
        detected = _pairs_in_blocks(with_known_blocks, "block")
        yield (
            f"Of {counted(len(planted), 'pair')} of sources planted in one block, {method} finds "
            f"{len(planted & detected)}. It joins {counted(len(detected - planted), 'other pair')}."
        )


def _estimates_sentence(method: str, sources: pd.DataFrame, origin: str) -> str:
    """For how many of these sources the method estimates an accuracy, and how far it is off."""
    scope = f"(sources with at least {MIN_GOLD_VOTES} scored votes, first repeat)"
    estimated = sources[sources["estimated"].notna()]
    if estimated.empty:
        return f"On the {origin} datasets, the votes show {method} each source's agreement, not its accuracy {scope}."

    errors = (estimated["estimated"] - estimated["measured"]).abs()
    mean_error = errors.groupby(estimated["dataset"]).mean().mean()
    if len(estimated) == len(sources):
        return (
            f"On the {origin} datasets, {method}'s estimate of a source's accuracy is off by {mean_error:.3f} on "
            f"average {scope}."
        )
    return (
        f"On the {origin} datasets, {method} estimates the accuracy of {len(estimated)} of "
        f"{counted(len(sources), 'source')}, and is off by {mean_error:.3f} on average {scope}."
    )


def _pairs_in_blocks(sources: pd.DataFrame, column: str) -> set[tuple[int, int]]:
    """The pairs of sources, by their index, that `column` puts in the same block."""
    blocks = sources[sources[column] > 0].groupby(["dataset", column])
    return {pair for _, block in blocks for pair in combinations(block.index, 2)}


def tables(results: Results) -> Iterator[ReportTable]:
    """One table of the tests, with a section for each setting and origin."""
    sections = []
    frames = []
    for origin, panel in _panels(results):
        tests = _tests(panel)
        if len(tests):
            rows = [[test.method, *pair_cells(test)] for test in tests.itertuples()]
            sections.append((f"{HEADINGS[panel.setting]}, {origin} datasets", rows))
            frames.append(tests.drop(columns="gains").assign(setting=panel.setting, origin=origin))

    if frames:
        caption = f"Accuracy under weak supervision. {ABOUT_TESTS} Holm's correction runs down a section."
        yield ReportTable("tests", caption, pd.concat(frames), ["Method", *PAIR_HEADER], sections)


def figures(results: Results) -> Iterator[Figure]:
    """A figure of the scores on each dataset, and one of the estimated accuracies against the measured ones."""
    yield _scores_figure(results)
    sources = _measurable(_sources(results))
    if len(sources):
        yield _accuracies_figure(results, sources)


def _scores_figure(results: Results) -> Figure:
    """A plot for each setting, with a row for each dataset and a mark for each method."""
    datasets = list(results.ok["dataset"].unique())
    labels = list(results.ok["label"].unique())
    styles = line_styles(results, labels)
    for style in styles.values():
        style["linestyle"] = ""
        if not style["marker"]:  # The constant predictor is a plain line elsewhere.
            style["marker"] = "|"

    settings = results.ok.groupby("setting", sort=False)
    drawing, axes = grid(len(settings), height=0.4 + 0.24 * len(datasets), min_width=1.7, sharey=True)
    rows = np.arange(len(datasets))
    for ax, (setting, scores) in zip(axes, settings, strict=True):
        means = scores.pivot_table("value", "dataset", "label").reindex(datasets)
        for number, label in enumerate(labels):
            if label in means:
                shift = 0.1 * (number - (len(labels) - 1) / 2)  # So that equal scores stay apart.
                ax.plot(means[label], rows + shift, markersize=4, label=label, **styles[label])
        ax.set_yticks(rows, [results.dataset_name(dataset) for dataset in datasets])
        ax.grid(axis="y", color=GREY, linewidth=0.4)
        ax.set(title=HEADINGS[setting], xlabel="Accuracy", ylim=(len(datasets) - 0.5, -0.5))

    legend_above(drawing, columns=5)
    caption = (
        "Mean accuracy over repeats. Labels are scored on the training rows with a vote, and ties share the credit."
    )
    return Figure("scores", caption, drawing)


def _accuracies_figure(results: Results, sources: pd.DataFrame) -> Figure:
    """A plot for each dataset, with each source's estimated accuracy, or else agreement, against its accuracy."""
    datasets = sources.groupby("dataset", sort=False)
    drawing, axes = grid(len(datasets), columns=5, height=1.7, sharex=True, sharey=True)
    marks = {True: ("s", ORANGE, "in a block"), False: ("o", BLUE, "on its own")}
    for ax, (dataset, its_sources) in zip(axes, datasets, strict=True):
        ax.axline((0, 0), slope=1, color=GREY, linewidth=0.6)
        groups = its_sources.groupby([its_sources["estimated"].notna(), its_sources["block"] > 0])
        for (is_estimated, in_block), rows in groups:
            marker, colour, place = marks[in_block]
            ax.plot(
                rows["measured"],
                rows["estimated" if is_estimated else "agreement"],
                marker,
                color=colour,
                fillstyle="full" if is_estimated else "none",
                alpha=0.7,
                clip_on=False,
                label=f"{'Estimated accuracy' if is_estimated else 'Agreement'}, {place}",
            )
        ax.set(xlim=(0, 1), ylim=(0, 1), title=results.dataset_name(dataset).replace(" (", "\n("))

    drawing.supxlabel("Accuracy measured on gold labels")
    drawing.supylabel("Estimate or agreement")
    legend_above(drawing)
    caption = (
        f"Each source's accuracy as {sources['method'].iloc[0]} estimates it without gold labels, in the first repeat. "
        "Where the votes cannot support an estimate, a hollow mark shows the source's agreement with the others. "
        f"Sources with under {MIN_GOLD_VOTES} scored votes are left out."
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
