"""Active learning against random queries: learning curves, the areas under them, and the labels saved."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from fewlabel.report import pairs
from fewlabel.report.figures import BLACK, LINE_COLOURS, MARKERS, YELLOW, Figure, grid, legend_above
from fewlabel.report.results import Panel, Results
from fewlabel.report.tables import Bold, Table
from fewlabel.report.words import listed, metric_name, signed

STRATEGY_COLOURS = [*(colour for colour in LINE_COLOURS if colour != BLACK), "#888888", YELLOW]
CURVE = ["rows_of", "dataset", "label", "twin", "repeat"]
AREA = "The area under a learning curve is divided by its width, so it reads as a mean score."
SAVED = (
    "Labels saved is the share of labels that a method does without, in reaching the score at which the other's mean "
    "curve ends."
)


def _whole_curves(results: Results) -> pd.DataFrame:
    """Without the curves that a failure cut short, whose areas cannot be compared."""
    points = results.ok.groupby(CURVE)["value"].transform("size")
    counts = results.scores["n_labeled"]  # 0 for a dataset that was too small to split.
    return results.ok[points == counts[counts > 0].nunique()]


def _areas(panel: Panel) -> Panel:
    def area(curve: pd.DataFrame) -> float:
        return np.trapezoid(curve["value"], curve["n_labeled"]) / np.ptp(curve["n_labeled"])

    areas = panel.scores.groupby(CURVE, sort=False)[["n_labeled", "value"]].apply(area)
    return replace(panel, scores=areas.rename("value").reset_index().assign(n_labeled=0))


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
    reached = np.flatnonzero(curve >= score - 1e-12)
    if not len(reached):
        return np.inf
    stretch = curve.iloc[max(reached[0] - 1, 0) : reached[0] + 1]
    return float(np.interp(score, stretch, stretch.index))


def _saved(panel: Panel, label: str, other: str) -> pd.Series:
    """By dataset; −inf where the method never gets there."""
    saved = {}
    for dataset, scores in panel.scores.groupby("dataset", sort=False):
        paired = scores.pivot(index=["n_labeled", "repeat"], columns="label", values="value")
        curves = panel.sign * paired.reindex(columns=[label, other]).dropna().groupby("n_labeled").mean()
        if len(curves):
            own, theirs = (labels_to_reach(curves[name], curves[other].iloc[-1]) for name in (label, other))
            saved[dataset] = 1 - own / theirs
    return pd.Series(saved, dtype=float)


def _tests(panel: Panel) -> pd.DataFrame:
    tests = pairs.pair_tests(_areas(panel), _pairs(panel))
    return tests.assign(median_saved=[np.median(_saved(panel, t.method, t.against)) for t in tests.itertuples()])


def _percent(saved: float) -> str:
    return "not reached" if np.isinf(saved) else signed(100 * saved, 0).lstrip("+") + "%"


def findings(results: Results) -> Iterator[str]:
    """For the first strategy: how often it wins, where it does not, and what it saves. The others in brief."""
    for origin, panel in pairs.pooled_panels(_whole_curves(results)):
        first = [f"({variant})" for variant in panel.scores["variant"].unique()[:2]]  # Random comes before it.
        others = []
        for test in _tests(panel).itertuples():
            if not test.method.endswith(tuple(first)):
                if test.against.endswith("(random)"):
                    others.append(f"{test.method} on {test.wins} (mean gain {signed(test.mean_gain)})")
                continue
            saved = f" The median saving is {_percent(test.median_saved)} of the labels." * bool(test.median_saved > 0)
            yield pairs.sentence(test, origin, f"area under the {metric_name(panel.metric)} curve") + saved
        if others:
            yield f"On those datasets, random queries are beaten by {listed(others)}."


def tables(results: Results) -> Iterator[Table]:
    """The tests, and each dataset's areas and savings."""
    panels = [
        (f"the {metric_name(p.metric)} curve, {origin} datasets", origin, p)
        for origin, p in pairs.pooled_panels(_whole_curves(results))
    ]
    if not panels:
        return
    sections, data = [], []
    for heading, origin, panel in panels:
        tests = _tests(panel)
        sections.append(
            (f"Area under {heading}", [[*pairs.cells(t), _percent(t.median_saved)] for t in tests.itertuples()])
        )
        data.append(tests.assign(metric=panel.metric, origin=origin))
    caption = f"Areas under the learning curves on the test rows. {AREA} {pairs.METHOD} {SAVED}"
    yield Table("tests", caption, pd.concat(data), [*pairs.HEADER, "Median labels saved"], sections)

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
    caption = f"Each dataset's area, the best in bold, and in brackets the labels saved against random queries. {SAVED}"
    yield Table("areas", caption, pd.concat(data), ["Dataset", *labels], sections, folded=True)


def _row(
    dataset: str, areas: pd.Series, saved: dict[tuple[str, str], float], labels: list[str], sign: int
) -> list[str]:
    texts = {}
    for label, area in areas.items():
        text = f"{area:.3f}" + (f" ({_percent(saved[dataset, label])})" if (dataset, label) in saved else "")
        texts[label] = Bold(text) if sign * area == (sign * areas).max() else text
    return [dataset, *(texts.get(label, "n/a") for label in labels)]


def figures(results: Results) -> Iterator[Figure]:
    """One figure for each metric, with one plot a dataset."""
    styles = _styles(results.ok)
    for metric, scores in _whole_curves(results).groupby("metric", sort=False):
        datasets = scores.groupby("dataset", sort=False)
        drawing, axes = grid(len(datasets), height=1.6 if len(datasets) > 4 else 2.1)
        for ax, (dataset, own) in zip(axes, datasets, strict=True):
            for label, curve in own.groupby("label", sort=False):
                ax.plot(curve.groupby("n_labeled")["value"].mean(), label=label, **styles[label])
            ax.yaxis.set_major_locator(MaxNLocator(4))
            ax.set_title(f"{dataset} (simulated)" if own["simulated"].any() else dataset)
        drawing.supxlabel("Labelled rows")
        drawing.supylabel(f"Inductive {metric_name(metric)}")
        legend_above(drawing, columns=4 if len(datasets) > 1 else 2)
        caption = (
            f"Learning curves: the mean {metric_name(metric)} on the test rows over repeats. Random queries are dashed."
        )
        yield Figure(f"curves_{metric}", caption, drawing)


def _styles(scores: pd.DataFrame) -> dict[str, dict]:
    """A colour for each learner if there are several, else for each strategy."""
    lines = scores[["label", "method", "variant"]].drop_duplicates()
    learners, strategies = list(lines["method"].unique()), [v for v in lines["variant"].unique() if v != "random"]
    styles: dict[str, dict] = {}
    for label, method, strategy in lines.itertuples(index=False):
        own = LINE_COLOURS[learners.index(method) % len(LINE_COLOURS)] if len(learners) > 1 else None
        if strategy == "random":
            styles[label] = {"color": own or BLACK, "linestyle": "--", "zorder": 3}
        else:
            k = strategies.index(strategy)
            colour = own or STRATEGY_COLOURS[k]
            styles[label] = {"color": colour, "marker": MARKERS[k], "markersize": 2, "linewidth": 0.9}
    return styles
