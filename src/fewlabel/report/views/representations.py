"""How much unlabelled rows add, on which representation."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.protocol.significance import mean_interval
from fewlabel.report.figures import LINE_COLOURS, MARKERS, Figure, grid
from fewlabel.report.formatting import counted, metric_name
from fewlabel.report.results import Results
from fewlabel.report.tables import Table
from fewlabel.report.view import View

NAME = "representations"


def _gains(results: Results) -> pd.DataFrame:
    """For each method and budget: the twin's mean score over the datasets, and the mean gain with its interval."""
    rows = []
    for panel in list(results.pool_classification(results.leading_panels(), keep_parts=False))[:1]:
        origin, own = next(panel.by_origin())  # The real datasets, if there are any.
        for budget, part in own.by_budget():
            for method, twin in part.pairs:
                if len(gains := part.gains(method, twin)):
                    about = {
                        "method": method,
                        "budget": budget,
                        "metric": panel.metric,
                        "datasets": len(gains),
                        "origin": origin,
                    }
                    scores = {"twin": part.mean_beside(twin, method), "score": part.mean_beside(method, twin)}
                    interval = mean_interval(gains)
                    rows.append(about | scores | {"gain": interval.value, "low": interval.low, "high": interval.high})
    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=["method"])


def findings(results: Results) -> Iterator[str]:
    """Each method's gain at each budget."""
    for method, own in _gains(results).groupby("method", sort=False):
        steps = ", ".join(f"{row.gain:+.3f} at {row.budget}" for row in own.itertuples()).replace("-", "−")
        yield f"Unlabelled rows change the mean {metric_name(own['metric'].iloc[0])} of {method} by {steps}."


def tables(results: Results) -> Iterator[Table]:
    """The numbers of the figure."""
    gains = _gains(results)
    sections = [
        (
            str(method),
            [
                [row.budget, str(row.datasets), *(f"{value:.3f}" for value in (row.twin, row.score, row.gain))]
                for row in own.itertuples()
            ],
        )
        for method, own in gains.groupby("method", sort=False)
    ]
    if sections:
        caption = "Mean scores over the datasets that have enough rows for each budget."
        yield Table(NAME, caption, gains, ["Labels", "Datasets", "Twin", "Method", "Gain"], sections, folded=True)


def figures(results: Results) -> Iterator[Figure]:
    """One figure for all experiments that have this view, which the first of them draws."""
    alike = [own for own in results.others.values() if NAME in own.views and len(own.ok)] or [results]
    found = {own.subject or own.name: gains for own in alike if len(gains := _gains(own))}
    if alike[0].name != results.name or not found:
        return
    drawing, axes = grid(len(found), height=2.6)
    for ax, (subject, gains) in zip(axes, found.items(), strict=True):
        counts = gains.groupby("budget", sort=False)["datasets"].max()
        methods = gains.groupby("method", sort=False)
        for k, (method, own) in enumerate(methods):
            places = counts.index.get_indexer(own["budget"]) + (k - (len(methods) - 1) / 2) * 0.7 / len(methods)
            style: dict[str, Any] = {
                "color": LINE_COLOURS[k % len(LINE_COLOURS)],
                "marker": MARKERS[k % len(MARKERS)],
                "linestyle": "",
            }
            ax.vlines(places, own["twin"], own["score"], color=style["color"], linewidth=2)
            ax.plot(places, own["twin"], markerfacecolor="white", markersize=4, **style)
            ax.plot(places, own["score"], markersize=4, label=method, **style)
            for place, row in zip(places, own.itertuples(), strict=True):
                text, top = f"{100 * row.gain:+.0f}".replace("-", "−"), (place, max(row.twin, row.score))
                ax.annotate(text, top, (0, 4), textcoords="offset points", ha="center", size=6, color=style["color"])
        ax.set_xticks(
            np.arange(len(counts)),
            [f"{budget}\n({counted(n, gains['origin'].iloc[0] + ' set')})" for budget, n in counts.items()],
        )
        ax.margins(0.08, 0.12)
        ax.set(title=subject, ylabel=f"Mean {metric_name(gains['metric'].iloc[0])}")
        ax.legend(loc="lower right")
    drawing.supxlabel("Labelled rows")
    caption = (
        "What unlabelled rows add. Each bar runs from the supervised twin (hollow) to the method (filled) on the same "
        "representation, and bears the gain in points. Scores are means over the datasets that allow a budget."
    )
    yield Figure(NAME, caption, drawing)


VIEW = View(
    question="How much do unlabelled rows add, on which representation?",
    findings=findings,
    tables=tables,
    figures=figures,
)
