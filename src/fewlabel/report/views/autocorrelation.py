"""The autocorrelation of the target on each network, beside what chance gives."""

from collections.abc import Iterator

import pandas as pd

from fewlabel.core.protocol.significance import ALPHA
from fewlabel.report.figures import BLUE, GREY, Figure, grid, legend_above
from fewlabel.report.formatting import listed, p_value, signed
from fewlabel.report.results import Results
from fewlabel.report.tables import ReportTable
from fewlabel.report.view import View


def _measures(results: Results) -> pd.DataFrame:
    """A row for each dataset, with its `name` for readers and its `statistic`, `expected`, `adjusted` and `p_value`."""
    scores = results.ok.assign(name=results.ok["dataset"].map(results.dataset_name))
    return scores.pivot_table("value", ["dataset", "name", "method", "setting"], "metric", sort=False).reset_index()


def findings(results: Results) -> Iterator[str]:
    """Sentences on where neighbours agree more than by chance, and where less."""
    measures = _measures(results)
    directions = (measures["adjusted"] > 0).map({True: "more alike than", False: "less alike than"})
    verdicts = directions.where(measures["p_value"] < ALPHA, "not told apart from")
    for verdict, datasets in measures.groupby(verdicts, sort=False):
        yield f"Neighbours are {verdict} random pairs in {listed(datasets['name'])}."


def tables(results: Results) -> Iterator[ReportTable]:
    """One table of each dataset's statistic and its permutation test."""
    measures = _measures(results)
    rows = []
    for row in measures.itertuples():
        values = [signed(row.statistic), signed(row.expected), signed(row.adjusted)]
        rows.append([row.name, row.method, row.setting, *values, p_value(row.p_value)])

    header = ["Dataset", "Measure", "Neighbours by", "Value", "By chance", "Adjusted", "p"]
    caption = "Autocorrelation of the target. Adjusted is 0 by chance and 1 at full agreement. p is two-sided."
    yield ReportTable("autocorrelation", caption, measures.drop(columns="name"), header, [("", rows)])


def figures(results: Results) -> Iterator[Figure]:
    """One figure of each observed value against the range of the permutations."""
    measures = _measures(results).merge(results.plot_data("chance"), on="dataset")
    labels = measures["name"] + ", " + measures["method"]

    drawing, (ax,) = grid(1, height=0.3 + 0.2 * len(measures))
    ax.barh(labels, measures["high"] - measures["low"], left=measures["low"], color=GREY, label="95% of permutations")
    ax.plot(measures["statistic"], labels, "o", color=BLUE, markersize=4, label="Observed")
    ax.use_sticky_edges = False
    ax.set(xlabel="Moran's I or homophily", ylim=(len(measures) - 0.4, -0.6))
    legend_above(drawing)

    caption = "Where the dot lies right of the bar, neighbours tend to share the target."
    yield Figure("autocorrelation", caption, drawing)


VIEW = View(
    question="Do neighbours share their target?", subject="Networks", findings=findings, tables=tables, figures=figures
)
