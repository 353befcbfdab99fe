"""Precision, recall and F1 for each w and leaf size, with their spread, the majority class and published figures."""

from collections.abc import Iterator

import pandas as pd

from fewlabel.report.formatting import counted, listed, mean_and_sd, metric_name
from fewlabel.report.results import Results
from fewlabel.report.tables import Table
from fewlabel.report.view import View

METRICS = ("precision", "recall", "f1", "accuracy")


def _cells(results: Results) -> Iterator[tuple[str, int, pd.DataFrame]]:
    """For each dataset and label count, one row for each method, variant and metric."""
    for (dataset, count), scores in results.ok.groupby(["dataset", "n_labeled"], sort=False):
        groups = scores.groupby(["label", "method", "variant", "metric"], sort=False)["value"]
        cells = groups.agg(mean="mean", sd="std", repeats="size").reset_index()
        published = [
            results.published_value(dataset=dataset, method=cell.label, metric=cell.metric)
            for cell in cells.itertuples()
        ]
        parts = cells["variant"].str.extract(r"(?:w (?P<w>.+); )?leaf (?P<leaf>\d+)").fillna("")
        yield dataset, count, cells.join(parts).assign(published=pd.Series(published, dtype=float))


def tables(results: Results) -> Iterator[Table]:
    """One table for each dataset and label count, with a section for each leaf size."""
    for dataset, count, cells in _cells(results):
        has_published = cells["published"].notna().any()
        sections = []
        for leaf, section in cells.groupby("leaf", sort=False):
            rows = [_row(own.set_index("metric"), has_published) for _, own in section.groupby("label", sort=False)]
            sections.append((f"Leaf size {leaf}" if leaf else "", rows))
        header = [
            "Method",
            "w",
            "Precision",
            "Recall",
            "F1",
            "Accuracy",
            *["Published P / R / F1"] * int(has_published),
        ]
        caption = (
            f"{results.dataset_name(dataset)} with {count} labels: mean ± SD over "
            f"{counted(cells['repeats'].max(), 'test set')}. Precision, recall and F1 are means over the classes. The "
            "accuracy of the majority class is the majority rate."
        )
        if has_published:
            source = listed(results.published["source"].unique())
            caption += f" Published figures are from {source}, which states neither its split nor its label count."
        yield Table(f"{dataset}_{count}", caption, cells.drop(columns=["label", "variant"]), header, sections)


def _row(own: pd.DataFrame, has_published: bool) -> list[str]:
    own = own.reindex(METRICS)
    texts = [mean_and_sd(mean, sd) for mean, sd in own[["mean", "sd"]].to_numpy()]
    published = " / ".join(f"{value:.3f}" for value in own["published"].dropna())
    return [own["method"].iloc[0], own["w"].iloc[0], *texts, *[published] * int(has_published)]


def findings(results: Results) -> Iterator[str]:
    """How far w moves F1, beside how far the test set does."""
    for dataset, count, cells in _cells(results):
        f1 = cells[(cells["metric"] == "f1") & (cells["w"] != "")]
        if f1.empty:
            continue
        accuracies = cells[cells["metric"] == "accuracy"]
        majority, trees = (accuracies.loc[(accuracies["leaf"] == "") == side, "mean"] for side in (True, False))
        spread = f", and its SD between test sets is about {f1['sd'].median():.3f}" if f1["sd"].notna().any() else ""
        yield (
            f"On {results.dataset_name(dataset)} with {count} labels, mean {metric_name('f1')} runs from "
            f"{f1['mean'].min():.3f} to {f1['mean'].max():.3f} over w and leaf size{spread}. Accuracy runs from "
            f"{trees.min():.3f} to {trees.max():.3f}, where the majority class scores {majority.mean():.3f}."
        )
        if f1["published"].notna().any():
            best = f1.loc[f1["published"].idxmax()]
            yield (
                f"The published F1 runs from {f1['published'].min():.3f} to {best['published']:.3f}. At its best "
                f"setting, w = {best['w']} with leaf size {best['leaf']}, ours is {best['mean']:.3f}."
            )


VIEW = View(
    question="How much does the amount of supervision matter?",
    subject="Linked tables",
    findings=findings,
    tables=tables,
)
