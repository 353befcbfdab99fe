"""How much of a method's gain over its twin each variant of a grid brings, measured from the first variant."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from fewlabel.core.protocol.significance import Interval, mean_interval
from fewlabel.report.figures import BLUE, VERMILION, Figure, grid, legend_above
from fewlabel.report.formatting import counted
from fewlabel.report.intervals import CAVEAT, interval_text, verdicts
from fewlabel.report.results import Results
from fewlabel.report.tables import Table
from fewlabel.report.view import View

_MEASURE = (
    "in hundredths of each task's usual metric, as a mean over datasets with a 95% t interval. Method and twin both "
    "take the variant."
)


@dataclass(frozen=True)
class Effect:
    """A variant's gain over its own twin, the change from the first variant's, and the part that its twin lost."""

    variant: str
    n_datasets: int
    gain: Interval
    change: Interval
    twin_loss: Interval


def effects(results: Results) -> Iterator[tuple[str, list[Effect]]]:
    """Each method that has variants, with their effects over all tasks. Simulated data counts only in want of real."""
    origin = "simulated" if results.ok["simulated"].all() else "real"
    panels = [part for panel in results.leading_panels() for its, part in panel.by_origin() if its == origin]

    def gains(label: str, other: str) -> pd.Series:
        return 100 * pd.concat([panel.gains(label, other) for panel in panels])

    varied = results.ok[(results.ok["variant"] != "") & (results.ok["twin"] != "")]
    for method, own in varied.groupby("method", sort=False):
        variants = own[["variant", "label", "twin"]].drop_duplicates().to_numpy()
        _, first, first_twin = variants[0]
        found = []
        for variant, label, twin in variants:
            gain = gains(label, twin)
            parts = gain, (gain - gains(first, first_twin)).dropna(), gains(first_twin, twin)
            found.append(Effect(_plain(variant), len(gain), *map(mean_interval, parts)))
        yield str(method), found


def _plain(variant: str) -> str:
    """A variant's name without the brackets of a mapping.

    >>> _plain("conventions={'thresholds': 'observed'}"), _plain("conventions=clus")
    ('thresholds: observed', 'conventions=clus')
    """
    return re.sub(r"\w+=\{|[}']", "", variant)


def tables(results: Results) -> Iterator[Table]:
    """The figure's numbers."""
    data, sections = [], []
    for method, found in effects(results):
        rows = []
        for own in found:
            parts = {"gain": own.gain, "change": own.change, "twin_loss": own.twin_loss}
            columns = {key: value for name, part in parts.items() for key, value in part.columns(name).items()}
            data.append({"method": method, "variant": own.variant, "datasets": own.n_datasets} | columns)
            rows.append([own.variant, *(interval_text(part, 2) for part in parts.values())])
        sections.append((method, rows))
    header = ["Variant", "Gain over its twin", "Change in the gain", "Loss of the twin"]
    caption = f"The gain under each variant, {results.main_setting} setting: {_MEASURE} {CAVEAT}"
    if data:
        yield Table("ablation", caption, pd.DataFrame(data), header, sections)


def figures(results: Results) -> Iterator[Figure]:
    """One plot for each method."""
    methods = list(effects(results))
    if not methods:
        return
    drawing, axes = grid(len(methods), columns=2, height=0.9 + 0.25 * max(len(found) for _, found in methods))
    for ax, (method, (first, *others)) in zip(axes, methods, strict=True):
        ax.axvline(0, color="black", linewidth=0.6)
        for part, label, colour, marker, offset in (
            ("change", "Change in the gain over the twin", BLUE, "o", -0.13),
            ("twin_loss", "Loss of the twin itself", VERMILION, "s", 0.13),
        ):
            for place, own in enumerate(others):
                value, low, high = getattr(own, part)
                ax.plot([low, high], [place + offset] * 2, color=colour)
                ax.plot(value, place + offset, marker, color=colour, label=label)
        ax.set_yticks(range(len(others)), [own.variant for own in others])
        ax.set_ylim(len(others) - 0.5, -0.5)
        start = f"from {interval_text(first.gain, 2)}"
        ax.set_title(f"{method}, {counted(first.n_datasets, 'dataset')}\n{start}", fontsize=7)
    drawing.supxlabel("Hundredths of the score")
    legend_above(drawing)
    caption = f"What each variant adds to the gain over the twin, {results.main_setting} setting: {_MEASURE}"
    yield Figure("ablation", caption, drawing)


def findings(results: Results) -> Iterator[str]:
    """For each method, the variants that move its gain."""
    for method, (first, *others) in effects(results):
        changes = {f"“{own.variant}”": own.change for own in others}
        moved = verdicts(changes, "rises with", "falls with", "shows no clear change with")
        yield f"With “{first.variant}”, {method} gains {interval_text(first.gain, 2)} hundredths. The gain {moved}."


VIEW = View(question="What does the gain over the twin rest on?", findings=findings, tables=tables, figures=figures)
