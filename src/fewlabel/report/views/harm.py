"""Each method's gain over its twin as one factor at a time moves away from a clean baseline."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fewlabel.core.protocol.significance import MIN_DATASETS, Interval, mean_interval
from fewlabel.report.figures import Figure, grid, legend_above
from fewlabel.report.formatting import counted, listed, marked
from fewlabel.report.intervals import CAVEAT, interval_text, verdicts
from fewlabel.report.pairs import pooled_panels
from fewlabel.report.results import Results
from fewlabel.report.styles import line_styles
from fewlabel.report.tables import Table
from fewlabel.report.view import View

# A factor's name, and what its level is.
FACTORS = {
    "mismatch": ("Class mismatch", "share of unlabelled rows from other classes"),
    "shift": ("Distribution shift", "shift of the unlabelled rows in standard deviations"),
    "irrelevant": ("Irrelevant columns", "number of irrelevant columns for each real one"),
    "unlabeled": ("Amount of data", "number of unlabelled rows"),
}
METHOD = f"Gains in inductive accuracy are means over datasets, with 95% t intervals. {CAVEAT}"


@dataclass(frozen=True)
class Curve:
    """One method under one factor. `gains` is datasets × levels, in rising order."""

    method: str
    twin: str
    baseline: float
    gains: pd.DataFrame

    def at(self, level: float) -> Interval:
        """The gain over the twin."""
        return mean_interval(self.gains[level])

    def change(self, level: float) -> Interval:
        """How far the gain lies from that at the lowest level, paired by dataset."""
        return mean_interval(self.gains[level] - self.gains.iloc[:, 0])


def curves(results: Results) -> Iterator[tuple[str, str, list[Curve]]]:
    """For the real and the simulated datasets and each factor, a curve for each method that has a twin."""
    n_unlabeled = float(results.plot_data("baseline")["unlabeled"].iloc[0])
    for origin, panel in pooled_panels(results.ok):
        scores = panel.scores
        pairs = scores.loc[scores["twin"] != "", ["method", "twin"]].drop_duplicates().to_numpy()
        for factor in FACTORS:
            baseline = n_unlabeled if factor == "unlabeled" else 0.0
            levels = {float(v.partition("=")[2]): v for v in scores["variant"].unique() if v.startswith(f"{factor}=")}
            variants = dict(sorted({baseline: "baseline", **levels}.items()))
            found = []
            for method, twin in pairs if levels else ():
                own = scores[scores["method"].isin([method, twin]) & scores["variant"].isin(variants.values())]
                # A split that lacks a level would bend the curve by its absence.
                fits = own.groupby(["dataset", "n_labeled", "repeat"])["value"].transform("size")
                if len(own := own[fits == 2 * len(variants)]):
                    part = replace(panel, scores=own)
                    gains = {level: part.gains(f"{method} ({v})", f"{twin} ({v})") for level, v in variants.items()}
                    found.append(Curve(method, twin, baseline, pd.DataFrame(gains)))
            if found:
                yield origin, factor, found


def _heading(origin: str, factor: str) -> str:
    return marked(FACTORS[factor][0], origin == "simulated")


def _level_name(curve: Curve, level: float) -> str:
    return f"{level:g}" + (" (baseline)" if level == curve.baseline else "")


def findings(results: Results) -> Iterator[str]:
    """For each factor, whose gain it moves and who ends below the twin, as far as the intervals tell."""
    for origin, factor, found in curves(results):
        lowest, highest = found[0].gains.columns[[0, -1]]
        opening = f"{_heading(origin, factor)}: as the {FACTORS[factor][1]} goes from {lowest:g} to {highest:g}"
        tested = [curve for curve in found if len(curve.gains) >= MIN_DATASETS]
        if tested:
            changes = {curve.method: curve.change(highest) for curve in tested}
            moves = verdicts(changes, "the gain rises for", "the gain falls for", "no change is shown for")
            hurt = [curve.method for curve in tested if curve.at(highest).sign < 0]
            ending = f"{listed(hurt)} {'does' if len(hurt) == 1 else 'do'}" if hurt else "no method is shown to do"
            verdict = f"{moves}. At {highest:g}, {ending} worse than without unlabelled rows."
        else:
            verdict = f"there are too few datasets to tell what the gain does: it takes {MIN_DATASETS}."
        details = (
            f"{curve.method} against {curve.twin}, on {counted(len(curve.gains), 'dataset')}: the gain goes from "
            f"{interval_text(curve.at(lowest))} to {interval_text(curve.at(highest))}, "
            f"a change of {interval_text(curve.change(highest))}."
            for curve in found
        )
        yield "\n".join([f"{opening}, {verdict}", *details, METHOD])


def tables(results: Results) -> Iterator[Table]:
    """The gain at each level, and its change over the factor's range. The CSV file has the change at every level."""
    data, sections = [], []
    every = list(curves(results))
    methods = list(dict.fromkeys(curve.method for *_, found in every for curve in found))
    for origin, factor, found in every:
        levels = found[0].gains.columns
        names = [*(_level_name(found[0], v) for v in levels), f"Change, {levels[0]:g} to {levels[-1]:g}", "Datasets"]
        cells = {
            curve.method: [
                *(interval_text(curve.at(v)) for v in levels),
                interval_text(curve.change(levels[-1])),
                str(len(curve.gains)),
            ]
            for curve in found
        }
        rows = [[name, *(cells[m][k] if m in cells else "" for m in methods)] for k, name in enumerate(names)]
        sections.append((f"{_heading(origin, factor)}: {FACTORS[factor][1]}", rows))
        data += [
            {"origin": origin, "factor": factor, "level": level, "method": curve.method, "twin": curve.twin}
            | {"datasets": len(curve.gains), **curve.at(level).columns("gain"), **curve.change(level).columns("change")}
            for curve in found
            for level in levels
        ]
    if every:
        caption = (
            f"The gain over the supervised twin under each condition. {METHOD} Bold intervals leave out zero; "
            f"under {MIN_DATASETS} datasets there are none."
        )
        yield Table("harm", caption, pd.DataFrame(data), ["Level", *methods], sections)


def figures(results: Results) -> Iterator[Figure]:
    """A panel for each factor."""
    every = list(curves(results))
    if not every:
        return
    styles = line_styles(results, list(dict.fromkeys(curve.method for *_, found in every for curve in found)))
    drawing, axes = grid(len(every), columns=2, height=2.0, sharey=True)
    for ax, (origin, factor, found) in zip(axes, every, strict=True):
        levels = found[0].gains.columns
        ax.axhline(0, color="black", linewidth=0.6)
        for k, curve in enumerate(found):
            gain, _, high = np.array([curve.at(level) for level in levels]).T
            x = np.arange(len(levels)) + 0.25 * (k - (len(found) - 1) / 2) / len(found)  # So that bars do not overlap.
            ax.errorbar(x, gain, high - gain, elinewidth=0.6, label=curve.method, **styles[curve.method])
        ax.set_xticks(range(len(levels)), [_level_name(found[0], level) for level in levels])
        ax.set(title=_heading(origin, factor), xlabel=FACTORS[factor][1].capitalize())
    drawing.supylabel("Gain in accuracy over the supervised twin")
    legend_above(drawing, columns=5)
    caption = (
        f"One factor at a time moves away from the baseline. Below zero, the unlabelled rows hurt. {METHOD} "
        f"Under {MIN_DATASETS} datasets there are none. The levels are evenly spaced."
    )
    yield Figure("harm", caption, drawing)


VIEW = View(
    question="When do unlabelled rows hurt?", subject="Tables", findings=findings, tables=tables, figures=figures
)
