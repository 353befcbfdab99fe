"""Precision, recall and F1 of a tree for each amount of supervision w and each leaf size.

The experiment names them in the column `variant`, as in `w 0.7; leaf 1`. The supervised twin has only a leaf size, and
the majority class has neither.

The supervised twin is the same tree without unlabelled rows.
"""

from collections.abc import Iterator

import pandas as pd

from fewlabel.report.formatting import counted, listed, mean_and_sd, metric_name
from fewlabel.report.results import Results
from fewlabel.report.tables import ReportTable
from fewlabel.report.view import View

METRICS = ("precision", "recall", "f1", "accuracy")


def _summaries(results: Results) -> Iterator[tuple[str, int, pd.DataFrame]]:
    """Each dataset and label count, with a frame that has a row for each method, variant and metric.

    Its columns hold the score's `mean`, `sd` and `repeats`, the variant's `w` and `leaf`, and the `published` score.
    """
    for (dataset, count), scores in results.ok.groupby(["dataset", "n_labeled"], sort=False):
        repeats = scores.groupby(["label", "method", "variant", "metric"], sort=False)["value"]
        summary = repeats.agg(mean="mean", sd="std", repeats="size").reset_index()
        w_and_leaf = summary["variant"].str.extract(r"(?:w (?P<w>.+); )?leaf (?P<leaf>\d+)").fillna("")
        published = [
            results.published_value(dataset=dataset, method=row.label, metric=row.metric)
            for row in summary.itertuples()
        ]
        yield dataset, count, summary.join(w_and_leaf).assign(published=pd.Series(published, dtype=float))


def findings(results: Results) -> Iterator[str]:
    """Findings on how far w moves F1, beside how far the test set does, and on the published F1."""
    for dataset, count, summary in _summaries(results):
        f1 = summary[(summary["metric"] == "f1") & (summary["w"] != "")]
        if f1.empty:
            continue

        accuracies = summary[summary["metric"] == "accuracy"]
        is_tree = accuracies["leaf"] != ""
        trees = accuracies.loc[is_tree, "mean"]
        majority = accuracies.loc[~is_tree, "mean"]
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


def tables(results: Results) -> Iterator[ReportTable]:
    """A table for each dataset and label count, with a section for each leaf size."""
    for dataset, count, summary in _summaries(results):
        has_published = summary["published"].notna().any()
        sections = []
        for leaf, of_leaf in summary.groupby("leaf", sort=False):
            rows = [_row(of_method, has_published) for _, of_method in of_leaf.groupby("label", sort=False)]
            sections.append((f"Leaf size {leaf}" if leaf else "", rows))

        header = ["Method", "w", "Precision", "Recall", "F1", "Accuracy"]
        caption = (
            f"{results.dataset_name(dataset)} with {count} labels: mean ± SD over "
            f"{counted(summary['repeats'].max(), 'test set')}. Precision, recall and F1 are means over the classes. "
            "The accuracy of the majority class is the majority rate."
        )
        if has_published:
            header.append("Published P / R / F1")
            source = listed(results.published["source"].unique())
            caption += f" Published figures are from {source}, which states neither its split nor its label count."
        yield ReportTable(f"{dataset}_{count}", caption, summary.drop(columns=["label", "variant"]), header, sections)


def _row(summary: pd.DataFrame, has_published: bool) -> list[str]:
    """The cells of one method and variant, from its `summary` with a row for each metric."""
    metrics = summary.set_index("metric").reindex(METRICS)
    row = [metrics["method"].iloc[0], metrics["w"].iloc[0]]
    row += [mean_and_sd(mean, sd) for mean, sd in metrics[["mean", "sd"]].to_numpy()]
    if has_published:
        row.append(" / ".join(f"{value:.3f}" for value in metrics["published"].dropna()))
    return row


VIEW = View(
    question="How much does the amount of supervision matter?",
    subject="Linked tables",
    findings=findings,
    tables=tables,
)
