"""Autocorrelation on each dataset, beside what chance gives."""

from collections.abc import Iterator

import pandas as pd

from fewlabel.core.protocol.significance import ALPHA
from fewlabel.report.figures import BLUE, GREY, Figure, grid, legend_above
from fewlabel.report.formatting import listed, p_value, signed
from fewlabel.report.results import Results
from fewlabel.report.tables import Table
from fewlabel.report.view import View


def _measures(results: Results) -> pd.DataFrame:
    ok = results.ok.assign(name=results.ok["dataset"].map(results.dataset_name))
    return ok.pivot_table("value", ["dataset", "name", "method", "setting"], "metric", sort=False).reset_index()


def findings(results: Results) -> Iterator[str]:
    """Where neighbours agree more than by chance, and where less."""
    measures = _measures(results)
    signs = (measures["adjusted"] > 0).map({True: "more alike than", False: "less alike than"})
    for verdict, own in measures.groupby(signs.where(measures["p_value"] < ALPHA, "not told apart from"), sort=False):
        yield f"Neighbours are {verdict} random pairs in {listed(own['name'])}."


def tables(results: Results) -> Iterator[Table]:
    """Each dataset's statistic and test."""
    measures = _measures(results)
    rows = [
        [
            row.name,
            row.method,
            row.setting,
            *map(signed, (row.statistic, row.expected, row.adjusted)),
            p_value(row.p_value),
        ]
        for row in measures.itertuples()
    ]
    header = ["Dataset", "Measure", "Neighbours by", "Value", "By chance", "Adjusted", "p"]
    caption = "Autocorrelation of the target. Adjusted is 0 by chance and 1 at full agreement. p is two-sided."
    yield Table("autocorrelation", caption, measures.drop(columns="name"), header, [("", rows)])


def figures(results: Results) -> Iterator[Figure]:
    """The observed value against the range of the permutations."""
    measures = _measures(results).merge(results.plot_data("chance"), on="dataset")
    labels = measures["name"] + ", " + measures["method"]
    drawing, (ax,) = grid(1, height=0.3 + 0.2 * len(measures))
    ax.barh(labels, measures["high"] - measures["low"], left=measures["low"], color=GREY, label="95% of permutations")
    ax.plot(measures["statistic"], labels, "o", color=BLUE, markersize=4, label="Observed")
    ax.use_sticky_edges = False
    ax.set(xlabel="Moran's I or homophily", ylim=(len(measures) - 0.4, -0.6))
    legend_above(drawing)
    yield Figure(
        "autocorrelation", "Where the dot lies right of the bar, neighbours tend to share the target.", drawing
    )


VIEW = View(
    question="Do neighbours share their target?", subject="Networks", findings=findings, tables=tables, figures=figures
)
