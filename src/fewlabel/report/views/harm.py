"""Each method's gain over its supervised twin as one factor at a time moves away from a clean baseline.

The experiment names each condition in the column `variant`: `baseline`, or a factor and its level, such as `shift=2`.

A method's twin is the same method without unlabelled rows.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fewlabel.core.protocol.significance import MIN_DATASETS, Interval, mean_interval
from fewlabel.report.evidence import ABOUT_INTERVALS, interval_text, names_by_sign
from fewlabel.report.figures import Figure, grid, legend_above
from fewlabel.report.formatting import SIMULATED, counted, listed, marked
from fewlabel.report.panel import SPLIT_COLUMNS, Panel, panels_across_tasks
from fewlabel.report.results import Results
from fewlabel.report.styles import line_styles
from fewlabel.report.tables import ReportTable
from fewlabel.report.view import View

# Each factor's title, and what its level measures.
FACTORS = {
    "mismatch": ("Class mismatch", "share of unlabelled rows from other classes"),
    "shift": ("Distribution shift", "shift of the unlabelled rows in standard deviations"),
    "irrelevant": ("Irrelevant columns", "number of irrelevant columns for each real one"),
    "unlabeled": ("Amount of data", "number of unlabelled rows"),
}
ABOUT_GAINS = f"Gains in inductive accuracy are means over datasets, with 95% t intervals. {ABOUT_INTERVALS}"


@dataclass(frozen=True)
class GainCurve:
    """One method's gains over its twin under one factor. `gains` is datasets × levels, in rising order."""

    method: str
    twin: str
    gains: pd.DataFrame

    def gain_at(self, level: float) -> Interval:
        """The mean gain over the twin at a level."""
        return mean_interval(self.gains[level])

    def change_at(self, level: float) -> Interval:
        """How far the gain at a level lies from that at the lowest level, paired by dataset."""
        return mean_interval(self.gains[level] - self.gains.iloc[:, 0])


@dataclass(frozen=True)
class FactorCurves:
    """The curves of all methods under one factor, on the real datasets or on the simulated ones."""

    name: str
    origin: str
    levels: list[float]
    baseline: float
    curves: list[GainCurve]

    @property
    def title(self) -> str:
        """The factor's title, such as `Class mismatch (simulated)`."""
        title, _ = FACTORS[self.name]
        return marked(title, self.origin == SIMULATED)

    @property
    def quantity(self) -> str:
        """What the factor's level measures, in words."""
        _, quantity = FACTORS[self.name]
        return quantity

    @property
    def level_names(self) -> list[str]:
        """The levels as text, with the baseline marked."""
        return [f"{level:g} (baseline)" if level == self.baseline else f"{level:g}" for level in self.levels]


def factor_curves(results: Results) -> Iterator[FactorCurves]:
    """The curves of each factor that was varied, on the real datasets and then on the simulated ones."""
    n_unlabeled = float(results.plot_data("baseline")["unlabeled"].iloc[0])
    for origin, panel in panels_across_tasks(results.ok):
        pairs = panel.scores.loc[panel.scores["twin"] != "", ["method", "twin"]].drop_duplicates().to_numpy()
        for factor in FACTORS:
            varied = _variants_by_level(panel, factor)
            if not varied:
                continue
            baseline = n_unlabeled if factor == "unlabeled" else 0.0
            variants = dict(sorted({baseline: "baseline", **varied}.items()))

            curves = [GainCurve(method, twin, _gains(panel, method, twin, variants)) for method, twin in pairs]
            curves = [curve for curve in curves if len(curve.gains)]
            if curves:
                yield FactorCurves(factor, origin, list(variants), baseline, curves)


def _variants_by_level(panel: Panel, factor: str) -> dict[float, str]:
    """The variants that vary a factor, such as `{2.0: "shift=2"}`."""
    prefix = f"{factor}="
    variants = [variant for variant in panel.scores["variant"].unique() if variant.startswith(prefix)]
    return {float(variant.removeprefix(prefix)): variant for variant in variants}


def _gains(panel: Panel, method: str, twin: str, variants: Mapping[float, str]) -> pd.DataFrame:
    """A method's gains over its twin, as datasets × levels, on the splits that have a score at every level."""
    scores = panel.scores[panel.scores["method"].isin([method, twin]) & panel.scores["variant"].isin(variants.values())]

    # A split that lacks a level would bend the curve by its absence.
    n_fits = scores.groupby(SPLIT_COLUMNS)["value"].transform("size")
    complete = replace(panel, scores=scores[n_fits == 2 * len(variants)])
    return pd.DataFrame(
        {level: complete.gains(f"{method} ({variant})", f"{twin} ({variant})") for level, variant in variants.items()}
    )


def _methods(factors: list[FactorCurves]) -> list[str]:
    """The methods that have a curve under any factor."""
    return list(dict.fromkeys(curve.method for factor in factors for curve in factor.curves))


def findings(results: Results) -> Iterator[str]:
    """A finding for each factor: whose gain it moves and who ends below the twin, with each method as a detail."""
    for factor in factor_curves(results):
        lowest = factor.levels[0]
        highest = factor.levels[-1]
        opening = f"{factor.title}: as the {factor.quantity} goes from {lowest:g} to {highest:g}"
        details = [
            f"{curve.method} against {curve.twin}, on {counted(len(curve.gains), 'dataset')}: the gain goes from "
            f"{interval_text(curve.gain_at(lowest))} to {interval_text(curve.gain_at(highest))}, "
            f"a change of {interval_text(curve.change_at(highest))}."
            for curve in factor.curves
        ]
        yield "\n".join([f"{opening}, {_conclusion(factor.curves, highest)}", *details, ABOUT_GAINS])


def _conclusion(curves: list[GainCurve], highest: float) -> str:
    """What the intervals show at a factor's highest level, as the end of a sentence."""
    tested = [curve for curve in curves if len(curve.gains) >= MIN_DATASETS]
    if not tested:
        return f"there are too few datasets to tell what the gain does: it takes {MIN_DATASETS}."

    changes = {curve.method: curve.change_at(highest) for curve in tested}
    moves = names_by_sign(changes, "the gain rises for", "the gain falls for", "no change is shown for")
    hurt = [curve.method for curve in tested if curve.gain_at(highest).sign < 0]
    verb = "does" if len(hurt) == 1 else "do"
    who = f"{listed(hurt)} {verb}" if hurt else "no method is shown to do"
    return f"{moves}. At {highest:g}, {who} worse than without unlabelled rows."


def tables(results: Results) -> Iterator[ReportTable]:
    """One table of the gain at each level, and of its change over each factor's range.

    The CSV file has the change at every level.
    """
    factors = list(factor_curves(results))
    if not factors:
        return
    methods = _methods(factors)
    sections = [(f"{factor.title}: {factor.quantity}", _rows(factor, methods)) for factor in factors]
    records = [record for factor in factors for record in _records(factor)]

    caption = (
        f"The gain over the supervised twin under each condition. {ABOUT_GAINS} Bold intervals leave out zero; "
        f"under {MIN_DATASETS} datasets there are none."
    )
    yield ReportTable("harm", caption, pd.DataFrame(records), ["Level", *methods], sections)


def _rows(factor: FactorCurves, methods: list[str]) -> list[list[str]]:
    """A factor's section of the table, with a column for each of the `methods`."""
    names = [*factor.level_names, f"Change, {factor.levels[0]:g} to {factor.levels[-1]:g}", "Datasets"]
    columns = {method: [""] * len(names) for method in methods}
    for curve in factor.curves:
        gains = [interval_text(curve.gain_at(level)) for level in factor.levels]
        columns[curve.method] = [*gains, interval_text(curve.change_at(factor.levels[-1])), str(len(curve.gains))]
    return [list(row) for row in zip(names, *columns.values(), strict=True)]


def _records(factor: FactorCurves) -> Iterator[dict[str, object]]:
    """A factor's rows of the CSV file."""
    for curve in factor.curves:
        for level in factor.levels:
            yield {
                "origin": factor.origin,
                "factor": factor.name,
                "level": level,
                "method": curve.method,
                "twin": curve.twin,
                "datasets": len(curve.gains),
                **curve.gain_at(level).columns("gain"),
                **curve.change_at(level).columns("change"),
            }


def figures(results: Results) -> Iterator[Figure]:
    """One figure of the gains with their intervals, with a plot for each factor."""
    factors = list(factor_curves(results))
    if not factors:
        return
    styles = line_styles(results, _methods(factors))
    drawing, axes = grid(len(factors), columns=2, height=2.0, min_width=2.2, sharey=True)

    for ax, factor in zip(axes, factors, strict=True):
        ax.axhline(0, color="black", linewidth=0.6)
        positions = np.arange(len(factor.levels))
        n_curves = len(factor.curves)
        for number, curve in enumerate(factor.curves):
            gains, _, highs = np.array([curve.gain_at(level) for level in factor.levels]).T
            shift = 0.25 * (number - (n_curves - 1) / 2) / n_curves  # So that the bars do not overlap.
            style = styles[curve.method]
            ax.errorbar(positions + shift, gains, highs - gains, elinewidth=0.6, label=curve.method, **style)
        ax.set_xticks(positions, factor.level_names)
        ax.set(title=factor.title, xlabel=factor.quantity.capitalize())

    drawing.supylabel("Gain in accuracy over the supervised twin")
    legend_above(drawing, columns=5)
    caption = (
        f"One factor at a time moves away from the baseline. Below zero, the unlabelled rows hurt. {ABOUT_GAINS} "
        f"Under {MIN_DATASETS} datasets there are none. The levels are evenly spaced."
    )
    yield Figure("harm", caption, drawing)


VIEW = View(
    question="When do unlabelled rows hurt?", subject="Tables", findings=findings, tables=tables, figures=figures
)
