"""Active learning against random queries: learning curves, the areas under them, and the labels saved."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from fewlabel.core.protocol.significance import DECIMALS
from fewlabel.report import pairs
from fewlabel.report.figures import Figure, curve_with_band, grid, legend_above
from fewlabel.report.formatting import fixed, metric_name, signed
from fewlabel.report.leaders import Contest
from fewlabel.report.panel import Panel
from fewlabel.report.results import Results
from fewlabel.report.styles import line_styles
from fewlabel.report.tables import Bold, Table
from fewlabel.report.view import View

CURVE = ["rows_of", "dataset", "label", "twin", "repeat"]
TARGETS = {"accuracy": "Classes", "rrmse": "Numbers", "average_precision": "Label sets"}
AREA = "The area under a learning curve is divided by its width, so it reads as a mean score."
SAVED = (
    "Labels saved is the share of labels that a method does without, in reaching the score at which the other's mean "
    "curve ends."
)


def _whole_curves(results: Results) -> pd.DataFrame:
    """Without the curves that a failure cut short, whose areas cannot be compared."""
    points = results.ok.groupby([*CURVE, "metric"])["value"].transform("size")
    counts = results.scores["n_labeled"]  # 0 for a dataset that was too small to split.
    return results.ok[points == counts[counts > 0].nunique()]


def _panels(results: Results) -> Iterator[tuple[str, Panel]]:
    return pairs.pooled_panels(_whole_curves(results), results.negligible_gain)


def _areas(panel: Panel) -> Panel:
    """One score for each curve: the mean of its points, each weighted as the trapezoid rule does."""
    counts = np.sort(panel.scores["n_labeled"].unique())
    weights = pd.Series(np.trapezoid(np.eye(len(counts)), counts) / np.ptp(counts), counts)
    weighted = panel.scores.assign(value=panel.scores["value"] * panel.scores["n_labeled"].map(weights))
    areas = weighted.groupby([*CURVE, "simulated", "task"], sort=False)["value"].sum()
    return replace(panel, scores=areas.reset_index().assign(n_labeled=0))


def contests(results: Results) -> Iterator[Contest]:
    """The strategies, by the area under their curves."""
    for _, panel in _panels(results):
        yield Contest(TARGETS.get(panel.metric, metric_name(panel.metric)), _areas(panel))


def _pairs(panel: Panel) -> list[tuple[str, str]]:
    """Each strategy against random queries, and a semi-supervised learner against its twin under the same strategy."""
    twins = dict(panel.pairs)
    found = list(panel.pairs)
    for label, random in panel.pairs:
        if random in twins:
            found.append((label, twins[random].removesuffix("(random)") + label[label.rindex("(") :]))
    return found


def labels_to_reach(curve: pd.Series, score: float) -> float:
    """Where a rising curve, indexed by labels and joined by straight lines, first reaches a score; inf if never.

    >>> labels_to_reach(pd.Series([0.5, 0.75, 1.0], [10, 20, 30]), 0.875)
    25.0
    """
    counts, scores = curve.index.to_numpy(), curve.to_numpy()
    reached = np.flatnonzero(scores >= score - 1e-12)
    if not len(reached):
        return np.inf
    stretch = slice(max(reached[0] - 1, 0), reached[0] + 1)
    return float(np.interp(score, scores[stretch], counts[stretch]))


def _saved(panel: Panel, label: str, other: str) -> pd.Series:
    """By dataset; −inf where the method never gets there."""
    means = panel.by_split[[label, other]].dropna().groupby(["dataset", "n_labeled"]).mean()
    saved = {}
    for dataset, curves in means.reset_index("dataset").groupby("dataset"):
        own, theirs = (labels_to_reach(curves[name], curves[other].iloc[-1]) for name in (label, other))
        saved[dataset] = 1 - own / theirs
    return pd.Series(saved, dtype=float)


def _tests(panel: Panel) -> pd.DataFrame:
    tests = pairs.pair_tests(_areas(panel), _pairs(panel))
    return tests.assign(median_saved=[np.median(_saved(panel, t.method, t.against)) for t in tests.itertuples()])


def _percent(saved: float) -> str:
    return "not reached" if np.isinf(saved) else signed(100 * saved, 0).lstrip("+") + "%"


def findings(results: Results) -> Iterator[str]:
    """For each comparison: who is ahead, where not, and the labels saved."""
    for origin, panel in _panels(results):
        for test in _tests(panel).itertuples():
            measure = f"area under the {metric_name(panel.metric)} curve"
            yield f"{pairs.sentence(test, origin, measure)} {_saving(test)}"


def _saving(test: Any) -> str:
    if np.isinf(test.median_saved):
        return "On half of the datasets or more, it never reaches the other's last score."
    if test.median_saved < 0:
        return f"At the median it needs {_percent(-test.median_saved)} more labels."
    return f"The median saving is {_percent(test.median_saved)} of the labels."


def tables(results: Results) -> Iterator[Table]:
    """The tests, and each dataset's areas and savings."""
    panels = [(f"the {metric_name(p.metric)} curve, {origin} datasets", origin, p) for origin, p in _panels(results)]
    if not panels:
        return
    sections, data = [], []
    for heading, origin, panel in panels:
        tests = _tests(panel)
        sections.append(
            (
                f"Area under {heading}",
                [[t.method, *pairs.cells(t), _percent(t.median_saved)] for t in tests.itertuples()],
            )
        )
        data.append(tests.drop(columns="gains", errors="ignore").assign(metric=panel.metric, origin=origin))
    caption = (
        f"Areas under the learning curves on the test rows. {AREA} {pairs.METHOD} Holm's correction runs down a "
        f"section. {SAVED}"
    )
    yield Table("tests", caption, pd.concat(data), ["Method", *pairs.HEADER, "Median labels saved"], sections)

    labels = list(results.ok["label"].unique())
    sections, data = [], []
    for heading, _, panel in panels:
        areas = _areas(panel).scores.groupby(["dataset", "label"], sort=False)["value"].mean()
        saved = {
            (dataset, label): value
            for label, twin in panel.pairs
            for dataset, value in _saved(panel, label, twin).items()
        }
        sections.append(
            (
                f"Area under {heading}",
                [_row(dataset, areas[dataset], saved, labels, panel.sign) for dataset in areas.index.unique("dataset")],
            )
        )
        data.append(
            areas.rename("area")
            .reset_index()
            .assign(metric=panel.metric, labels_saved=[saved.get(key) for key in areas.index])
        )
    caption = f"Each dataset's area: the best in bold, and in brackets the labels saved against random queries. {SAVED}"
    yield Table("areas", caption, pd.concat(data), ["Dataset", *labels], sections, folded=True)


def _row(
    dataset: str, areas: pd.Series, saved: dict[tuple[str, str], float], labels: list[str], sign: int
) -> list[str]:
    texts = {}
    for label, area in areas.items():
        text = fixed(area) + (f" ({_percent(saved[dataset, label])})" if (dataset, label) in saved else "")
        texts[label] = Bold(text) if fixed(sign * area, DECIMALS) == fixed((sign * areas).max(), DECIMALS) else text
    return [dataset, *(texts.get(label, "n/a") for label in labels)]


def figures(results: Results) -> Iterator[Figure]:
    """One figure for each metric, with one plot a dataset."""
    chosen = results.ok[results.ok["variant"] != "random"]
    styles = line_styles(results, list(results.ok["label"].unique()), dict(chosen[["label", "twin"]].to_numpy()))
    for metric, scores in _whole_curves(results).groupby("metric", sort=False):
        datasets = scores.groupby("dataset", sort=False)
        drawing, axes = grid(len(datasets), height=1.6 if len(datasets) > 4 else 2.1)
        for ax, (dataset, own) in zip(axes, datasets, strict=True):
            means = own.pivot_table("value", "n_labeled", "label", sort=False)
            errors = own.pivot_table("value", "n_labeled", "label", aggfunc="sem", dropna=False).fillna(0)
            for label, curve in means.items():
                curve_with_band(
                    ax, curve, errors[label].reindex(curve.index), label=label, markersize=2, **styles[label]
                )
            ax.yaxis.set_major_locator(MaxNLocator(4))
            ax.set_title(results.dataset_name(dataset))
        drawing.supxlabel("Labelled rows")
        drawing.supylabel(f"Inductive {metric_name(metric)}")
        legend_above(drawing, columns=4 if len(datasets) > 1 else 2)
        caption = (
            f"Learning curves: the mean {metric_name(metric)} on the test rows over repeats, with a band of one "
            "standard error. Random queries are dashed."
        )
        yield Figure(f"curves_{metric}", caption, drawing)


VIEW = View(
    question="Do chosen labels beat random ones?",
    subject="Active learning",
    findings=findings,
    tables=tables,
    figures=figures,
    contests=contests,
)
