"""Datasets × methods: the mean score, its spread, and each method's mean rank."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.protocol.scores import FAILED
from fewlabel.core.protocol.significance import DECIMALS, ranks
from fewlabel.report.results import Panel, Results, labels_of
from fewlabel.report.tables import Bold, Table
from fewlabel.report.words import listed


def tables(results: Results) -> Iterator[Table]:
    """One table for each task, setting and metric, with a section for each label count."""
    failed = results.scores[results.scores["status"].str.startswith(FAILED)]
    failed = failed.assign(label=labels_of(failed))
    for panel in results.panels():
        failed_here = failed[failed["task"] == panel.task]
        labels = list(dict.fromkeys([*panel.labels, *failed_here["label"]]))
        sections, data = [], []
        for count, part in panel.by_count():
            cells = _cells(part, failed_here, results)
            sections.append(("" if count == "0" else f"{count} labelled rows", _rows(cells, labels)))
            data.append(cells)
        frame = pd.concat(data)
        caption = (
            f"{panel.title}: mean ± SD over repeats, the best in bold ({'higher' if panel.sign > 0 else 'lower'} is "
            "better). Ranks use the splits that all methods finished, and count datasets that share rows once."
        )
        if frame["published"].notna().any():
            caption += f" Published figures are from {listed(results.published['source'].unique())}."
        yield Table(f"summary_{panel.slug}", caption, frame, ["Dataset", *labels], sections, folded=True)


def _cells(part: Panel, failed: pd.DataFrame, results: Results) -> pd.DataFrame:
    """One row for each dataset and method."""
    keys = ["dataset", "simulated", "n_labeled", "label"]
    cells = part.scores.groupby(keys, sort=False)["value"].agg(mean="mean", sd="std", repeats="size").reset_index()
    failures = failed[failed["n_labeled"].isin(cells["n_labeled"])].groupby(keys).size().rename("failed").reset_index()
    order = {dataset: k for k, dataset in enumerate(results.scores["dataset"].unique())}
    cells = cells.merge(failures, how="outer").sort_values("dataset", key=lambda names: names.map(order), kind="stable")
    cells = cells.fillna({"failed": 0, "repeats": 0}).astype({"failed": int, "repeats": int})
    oriented = (part.sign * cells["mean"]).round(DECIMALS)
    mean_ranks = {origin == "simulated": ranks(own.means()).mean() for origin, own in part.by_origin()}
    published = [
        results.published_value(dataset=cell.dataset, method=cell.label, n_labeled=cell.n_labeled, metric=part.metric)
        for cell in cells.itertuples()
    ]
    return cells.assign(
        best=oriented == oriented.groupby(cells["dataset"]).transform("max"),
        mean_rank=[mean_ranks.get(cell.simulated, {}).get(cell.label, np.nan) for cell in cells.itertuples()],
        published=np.array(published, float),
    ).rename(columns={"label": "method"})


def _rows(cells: pd.DataFrame, labels: list[str]) -> list[list[str]]:
    rows = []
    for simulated, origin in cells.groupby("simulated"):
        mark = " (simulated)" if simulated else ""
        for dataset, own in origin.groupby("dataset", sort=False):
            texts = {cell.method: _text(cell) for cell in own.itertuples()}
            rows.append([f"{dataset}{mark}", *(texts.get(label, "n/a") for label in labels)])
            if own["published"].notna().any():
                published = own.set_index("method")["published"].reindex(labels)
                rows.append([f"{dataset}, published", *("" if np.isnan(v) else f"{v:.3f}" for v in published)])
        mean_ranks = origin.groupby("method")["mean_rank"].first().reindex(labels)
        if mean_ranks.count() > 1:
            texts = {label: f"{rank:.2f}" for label, rank in mean_ranks.dropna().items()}
            best = f"{mean_ranks.min():.2f}"
            shown = (Bold(best) if texts.get(label) == best else texts.get(label, "") for label in labels)
            rows.append([f"Mean rank{mark}", *shown])
    return rows


def _text(cell: Any) -> str:
    if not cell.repeats:
        return "failed"
    text = f"{cell.mean:.3f}" + ("" if np.isnan(cell.sd) else f" ± {cell.sd:.3f}")
    text += f" ({cell.failed} failed)" if cell.failed else ""
    return Bold(text) if cell.best else text
