"""How much of a method's gain over its twin each variant of a grid brings, measured from the first variant.

A method's twin is the same method without unlabelled rows. A variant is one choice of the parameters that the grid
varies.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd
from matplotlib.axes import Axes

from fewlabel.core.protocol.significance import Interval, mean_interval
from fewlabel.report.evidence import ABOUT_INTERVALS, interval_text, names_by_sign
from fewlabel.report.figures import BLUE, VERMILION, Figure, grid, legend_above
from fewlabel.report.formatting import counted, fixed, metric_name, origin_name
from fewlabel.report.panel import Panel
from fewlabel.report.results import Results
from fewlabel.report.tables import ReportTable
from fewlabel.report.view import View

ABOUT_GAINS = (
    "in hundredths of each task's usual metric, as a mean over datasets with a 95% t interval. Method and twin both "
    "take the variant."
)


@dataclass(frozen=True)
class Effect:
    """What one variant does to a method's gain over its twin, in hundredths of the score."""

    variant: str
    n_datasets: int
    # The method's own mean score in each metric, over the datasets that are scored by it.
    scores: dict[str, float]
    # The gain over the twin, which takes the same variant.
    gain: Interval
    # How much larger that gain is than under the first variant.
    change: Interval
    # How much worse the twin is than under the first variant. This part of the change is no merit of the method.
    twin_loss: Interval


def effects(results: Results) -> Iterator[tuple[str, list[Effect]]]:
    """Each method that has variants, with their effects over all tasks. Simulated data counts only if none is real."""
    wanted_origin = origin_name(results.ok["simulated"].all())
    panels = []
    for panel in results.leading_panels():
        panels += [part for origin, part in panel.by_origin() if origin == wanted_origin]

    def gains(label: str, other: str) -> pd.Series:
        return 100 * pd.concat([panel.gains(label, other) for panel in panels])

    for method, variants in results.grid_variants():
        _, first_label, first_twin = variants[0]
        first_gains = gains(first_label, first_twin)
        method_effects = []
        for variant, label, twin in variants:
            variant_gains = gains(label, twin)
            effect = Effect(
                variant=_plain_name(variant),
                n_datasets=len(variant_gains),
                scores=_mean_scores(panels, label, twin),
                gain=mean_interval(variant_gains),
                change=mean_interval((variant_gains - first_gains).dropna()),
                twin_loss=mean_interval(gains(first_twin, twin)),
            )
            method_effects.append(effect)
        yield method, method_effects


def _mean_scores(panels: list[Panel], label: str, twin: str) -> dict[str, float]:
    """A method's mean score over the datasets on which it has a gain. Each metric has a mean of its own."""
    totals: dict[str, float] = defaultdict(float)
    counts: Counter[str] = Counter()
    for panel in panels:
        n_datasets = len(panel.gains(label, twin))
        if n_datasets:
            totals[panel.metric] += n_datasets * panel.mean_beside(label, twin)
            counts[panel.metric] += n_datasets
    return {metric: total / counts[metric] for metric, total in totals.items()}


def _plain_name(variant: str) -> str:
    """A variant's name without the brackets of a mapping.

    >>> _plain_name("conventions={'thresholds': 'observed'}"), _plain_name("conventions=clus")
    ('thresholds: observed', 'conventions=clus')
    """
    return re.sub(r"\w+=\{|[}']", "", variant)


def findings(results: Results) -> Iterator[str]:
    """A sentence for each method on the variants that move its gain."""
    for method, (first, *others) in effects(results):
        changes = {f"“{effect.variant}”": effect.change for effect in others}
        moves = names_by_sign(changes, "rises with", "falls with", "shows no clear change with")
        yield f"With “{first.variant}”, {method} gains {interval_text(first.gain, 2)} hundredths. The gain {moves}."


def tables(results: Results) -> Iterator[ReportTable]:
    """One table of the effects, with a section for each method."""
    methods = dict(effects(results))
    metrics = list(dict.fromkeys(metric for first, *_ in methods.values() for metric in first.scores))
    records = []
    sections = []
    for method, method_effects in methods.items():
        rows = []
        for effect in method_effects:
            record: dict[str, object] = {"method": method, "variant": effect.variant, "datasets": effect.n_datasets}
            record.update({metric: effect.scores.get(metric) for metric in metrics})
            row = [effect.variant]
            row += [fixed(effect.scores[metric]) if metric in effect.scores else "n/a" for metric in metrics]
            for name, interval in (("gain", effect.gain), ("change", effect.change), ("twin_loss", effect.twin_loss)):
                record.update(interval.columns(name))
                row.append(interval_text(interval, 2))
            records.append(record)
            rows.append(row)
        sections.append((method, rows))
    if not records:
        return

    score_titles = [f"Mean {metric_name(metric)}" for metric in metrics]
    header = ["Variant", *score_titles, "Gain over its twin", "Change in the gain", "Loss of the twin"]
    caption = (
        f"The method's own score and its gain under each variant, {results.main_setting} setting. Gains are "
        f"{ABOUT_GAINS} {ABOUT_INTERVALS}"
    )
    yield ReportTable("ablation", caption, pd.DataFrame(records), header, sections)


def figures(results: Results) -> Iterator[Figure]:
    """One figure of the effects, with a plot for each method."""
    methods = dict(effects(results))
    if not methods:
        return
    n_variants = max(map(len, methods.values()))
    drawing, axes = grid(len(methods), columns=2, height=0.9 + 0.25 * n_variants, min_width=3)

    for ax, (method, (first, *others)) in zip(axes, methods.items(), strict=True):
        ax.axvline(0, color="black", linewidth=0.6)
        changes = [effect.change for effect in others]
        twin_losses = [effect.twin_loss for effect in others]
        _draw_intervals(ax, changes, "Change in the gain over the twin", BLUE, "o", offset=-0.13)
        _draw_intervals(ax, twin_losses, "Loss of the twin itself", VERMILION, "s", offset=0.13)

        ax.set_yticks(range(len(others)), [effect.variant.replace(", ", ",\n") for effect in others])
        ax.set_ylim(len(others) - 0.5, -0.5)
        title = f"{method}, {counted(first.n_datasets, 'dataset')}\nfrom {interval_text(first.gain, 2)}"
        ax.set_title(title, fontsize="small")

    drawing.supxlabel("Hundredths of the score")
    legend_above(drawing)
    caption = f"What each variant adds to the gain over the twin, {results.main_setting} setting: {ABOUT_GAINS}"
    yield Figure("ablation", caption, drawing)


def _draw_intervals(ax: Axes, intervals: list[Interval], label: str, colour: str, marker: str, offset: float) -> None:
    """Draw each interval as a horizontal line with a mark, `offset` from the middle of its row."""
    for row, interval in enumerate(intervals):
        y = row + offset
        ax.plot([interval.low, interval.high], [y, y], color=colour)
        ax.plot(interval.value, y, marker, color=colour, label=label)


VIEW = View(question="What does the gain over the twin rest on?", findings=findings, tables=tables, figures=figures)
