"""What the linked tables add to the target's own, and which of them the forest uses."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from fewlabel.core.protocol.significance import DECIMALS
from fewlabel.report.figures import BLUE, Figure, grid
from fewlabel.report.formatting import fixed, listed, metric_name, signed
from fewlabel.report.leaders import contests
from fewlabel.report.results import Results
from fewlabel.report.tables import Table
from fewlabel.report.view import View

PARTS = ("relations", "attributes", "aggregates")
N_BARS, N_FEATURES = 5, 3


def findings(results: Results) -> Iterator[str]:
    """The forest's gain from the other tables, on each dataset."""
    gains = [
        f"{signed(gain)} in {metric_name(panel.metric)} on {results.dataset_name(dataset)}"
        for panel in results.leading_panels()
        for dataset, scores in panel.scores.groupby("dataset", sort=False)
        for gain in replace(panel, scores=scores).gains(results.roles.linked_tables, results.roles.one_table)
    ]
    if gains:
        yield (
            f"Against the same forest on the target's table alone, {results.roles.linked_tables} gains {listed(gains)} "
            f"({results.main_setting}, mean over label counts and repeats)."
        )


def _rankings(results: Results) -> pd.DataFrame:
    """The mean importance over the repeats, highest first. A name that a repeat lacks counts as 0 there."""
    if not results.has_plot_data("rankings"):  # The ranked method was not run.
        return pd.DataFrame()
    saved = results.plot_data("rankings")
    shares = saved["importance"] / saved.groupby("dataset")["repeat"].transform("nunique")
    means = (
        shares.groupby([saved[key] for key in ("method", "dataset", "of", "name")], sort=False).sum().round(DECIMALS)
    )
    return means.rename("importance").reset_index().sort_values("importance", ascending=False, kind="stable")


def _datasets(results: Results, rankings: pd.DataFrame) -> dict[str, str]:
    """Those with a ranking, in the config's order, each with the name to show."""
    ranked = set(rankings["dataset"])
    return {name: results.dataset_name(name) for name in results.ok["dataset"].unique() if name in ranked}


def tables(results: Results) -> Iterator[Table]:
    """The most important features, as sentences. The CSV file holds all rankings in full."""
    if (rankings := _rankings(results)).empty:
        return
    features = rankings[rankings["of"] == "features"]
    sections = []
    for dataset, shown in _datasets(results, rankings).items():
        top = features[features["dataset"] == dataset].head(N_FEATURES)
        sections.append((shown, [[name, fixed(share)] for name, share in top[["name", "importance"]].to_numpy()]))
    caption = f"The features with the largest share of the Genie3 importance in {rankings['method'].iloc[0]}."
    yield Table("rankings", caption, rankings, ["Feature", "Share"], sections)


def figures(results: Results) -> Iterator[Figure]:
    """A row of three rankings for each dataset."""
    if (rankings := _rankings(results)).empty:
        return
    datasets = _datasets(results, rankings)
    drawing, axes = grid(len(PARTS) * len(datasets), columns=len(PARTS), height=1.2, sharex=True)
    for ax, (dataset, of) in zip(axes, ((dataset, of) for dataset in datasets for of in PARTS), strict=True):
        top = rankings[(rankings["dataset"] == dataset) & (rankings["of"] == of)].head(N_BARS)
        ax.barh(range(len(top)), top["importance"], color=BLUE, tick_label=[str(name)[:28] for name in top["name"]])
        ax.set(ylim=(N_BARS - 0.5, -0.5), title=f"{datasets[dataset]}\n{of}")
    drawing.supxlabel("Share of the Genie3 importance")
    caption = (
        f"The tables, columns and aggregates that {rankings['method'].iloc[0]} relies on most, at the largest label "
        "count, averaged over repeats. A table that lies on many paths is credited by each."
    )
    yield Figure("rankings", caption, drawing)


VIEW = View(
    question="What do the linked tables add?",
    subject="Linked tables",
    findings=findings,
    tables=tables,
    figures=figures,
    contests=contests,
)
