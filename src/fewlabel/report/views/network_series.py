"""Series on a network: the gain over the best baseline, beside the autocorrelation that it rests on."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.protocol.significance import mean_interval
from fewlabel.report.baselines import systems_panel
from fewlabel.report.figures import Figure, grid, legend_above
from fewlabel.report.formatting import counted, fixed
from fewlabel.report.leaders import Contest
from fewlabel.report.results import Results
from fewlabel.report.styles import line_styles
from fewlabel.report.tables import Bold, Table
from fewlabel.report.view import View

NO_LINE: dict[str, Any] = {"linestyle": ""}


def _system(results: Results) -> str:
    """The method that the others are baselines of: the first with a twin, or else the first."""
    return results.scores.sort_values("twin", key=lambda twins: twins == "", kind="stable")["method"].iloc[0]


def _summary(results: Results) -> tuple[pd.DataFrame, list[str]]:
    """A row for each budget and dataset, with each method's RMSE on the splits that all finished; and the methods."""
    panel, system, keys = systems_panel(results, "rmse").on_common_splits(), _system(results), ["count", "dataset"]
    rows = panel.scores.pivot_table("value", keys, "label", sort=False, observed=True)[panel.labels]
    best = rows.drop(columns=system, errors="ignore").min(axis=1)
    covered = results.ok[(results.ok["metric"] == "coverage") & (results.ok["method"] == system)]
    rows = rows.assign(gain=1 - rows.get(system, np.nan) / best, coverage=covered.groupby(keys)["value"].mean())
    rows = rows.reset_index().merge(results.plot_data("autocorrelation"), on="dataset")
    return rows.assign(simulated=rows["dataset"].map(results.dataset_name) != rows["dataset"]), panel.labels


def contests(results: Results) -> Iterator[Contest]:
    """The methods, by their relative error."""
    yield Contest("Filling a table", replace(systems_panel(results, "rrmse"), task="network_series"))


def findings(results: Results) -> Iterator[str]:
    """The mean gain for each budget, on real and simulated networks apart."""
    for (is_simulated, count), own in _summary(results)[0].dropna(subset="gain").groupby(["simulated", "count"]):
        networks, mean = (
            counted(len(own), "simulated network" if is_simulated else "network"),
            mean_interval(own["gain"]),
        )
        interval = f" (95% interval {mean.low:.0%} to {mean.high:.0%})" if np.isfinite(mean.low) else ""
        covered = own["coverage"].dropna()
        yield (
            f"With {count} known, {_system(results)} has a lower RMSE than the best baseline on {sum(own['gain'] > 0)} "
            f"of {networks}. Its mean gain is {mean.value:.0%}{interval}."
        ) + (f" Its intervals cover {covered.min():.1%} to {covered.max():.1%}." if len(covered) else "")


def tables(results: Results) -> Iterator[Table]:
    """Autocorrelation, errors, gain and coverage."""
    summary, methods = _summary(results)

    def cells(row: pd.Series) -> list[str]:
        errors = [(Bold if own == row[methods].min() else str)(f"{own:#.3g}") for own in row[methods]]
        shares = ["n/a" if np.isnan(row[name]) else f"{row[name]:.1%}" for name in ("gain", "coverage")]
        return [results.dataset_name(row["dataset"]), fixed(row["space"], 2), fixed(row["time"], 2), *errors, *shares]

    sections = [
        (f"{count} known", [cells(row) for _, row in own.iterrows()]) for count, own in summary.groupby("count")
    ]
    caption = (
        f"RMSE on the hidden cells: the mean over repeats, the best in bold. The gain is that of {_system(results)} "
        "over the best of the others, and the coverage that of its intervals. Autocorrelation is Moran's I within a "
        "time step, and the correlation from one step to the next."
    )
    yield Table("errors", caption, summary, ["Network", "In space", "In time", *methods, "Gain", "Coverage"], sections)


def figures(results: Results) -> Iterator[Figure]:
    """Each network's errors, and its autocorrelation beside them."""
    summary, methods = _summary(results)
    names = summary["dataset"].map(results.dataset_name) + ", " + summary["count"].astype(str)
    drawing, (left, right) = grid(2, height=0.5 + 0.25 * len(summary), sharey=True, width_ratios=[2, 1])
    best = summary[methods].drop(columns=_system(results), errors="ignore").min(axis=1)
    left.axvline(1, color="grey", linewidth=0.6)
    for method, style in line_styles(results, methods).items():
        left.plot(summary[method] / best, names, label=method, **(style | NO_LINE))
    for column, marker, label in (("space", "<", "Autocorrelation in space"), ("time", ">", "Autocorrelation in time")):
        right.plot(
            summary[column], names, marker, color="black", fillstyle="none" if column == "time" else "full", label=label
        )
    left.set(xlabel="RMSE ÷ that of the best baseline", ylim=(len(summary) - 0.4, -0.6))
    right.set(xlabel="Autocorrelation", xlim=(min(0, summary[["space", "time"]].min(axis=None) - 0.05), 1.05))
    legend_above(drawing, columns=3)
    yield Figure("gains", "Left of the line, a method is better than every baseline on that network.", drawing)


VIEW = View(
    question="How well can series on a network be filled in from few known cells?",
    subject="Series on a network",
    findings=findings,
    tables=tables,
    figures=figures,
    contests=contests,
)
