"""Datasets × methods: the mean score, its spread, and each method's mean rank."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from fewlabel.core.protocol.significance import DECIMALS, ranks
from fewlabel.report.formatting import budgets_text, fixed, listed, marked, mean_and_sd
from fewlabel.report.leaders import contests
from fewlabel.report.panel import Panel
from fewlabel.report.results import Results
from fewlabel.report.tables import Bold, Table
from fewlabel.report.view import View

KEYS = ["dataset", "simulated", "n_labeled", "label"]
UNSCORED = {"mean": np.nan, "sd": np.nan, "repeats": 0}


def tables(results: Results) -> Iterator[Table]:
    """One table for each task, setting and metric, with a section for each label count."""
    order = list(results.scores["dataset"].unique())
    for panel in results.panels():
        failed = Counter(results.failed.loc[results.failed["task"] == panel.task, KEYS].itertuples(False, None))
        labels = list(dict.fromkeys([*panel.labels, *(key[-1] for key in failed)]))
        sections, data = [], []
        for count, part in panel.by_budget():
            cells = sorted(_cells(part, failed, results), key=lambda cell: order.index(cell["dataset"]))
            sections.append(("" if count == "0" else budgets_text([count]), list(_rows(cells, labels))))
            data += cells
        frame = pd.DataFrame(data)
        caption = (
            f"{panel.title}: mean ± SD over repeats, the best in bold ({'higher' if panel.sign > 0 else 'lower'} is "
            "better). Ranks use the splits that all methods finished, and count datasets that share rows once."
        )
        if frame["published"].notna().any():
            caption += f" Published figures are from {listed(results.published['source'].unique())}."
        yield Table(f"summary_{panel.slug}", caption, frame, ["Dataset", *labels], sections, folded=True)


def _cells(part: Panel, failed: Counter, results: Results) -> Iterator[dict[str, Any]]:
    """One for each dataset and method. `failed` counts the failed fits by `KEYS`."""
    scored = part.scores.groupby(KEYS, sort=False)["value"].agg(mean="mean", sd="std", repeats="size").to_dict("index")
    counts = {count for _, _, count, _ in scored}
    mean_ranks = {origin == "simulated": ranks(own.means()).mean().to_dict() for origin, own in part.by_origin()}
    oriented = {key: round(part.sign * score["mean"], DECIMALS) for key, score in scored.items()}
    best = {key[0]: value for key, value in sorted(oriented.items(), key=lambda item: item[1])}
    for key in dict.fromkeys([*scored, *failed]):
        dataset, simulated, count, label = key
        if count in counts:
            about = {"dataset": dataset, "simulated": simulated, "n_labeled": count, "method": label}
            published = results.published_value(dataset=dataset, method=label, n_labeled=count, metric=part.metric)
            yield {
                **about,
                **scored.get(key, UNSCORED),
                "failed": failed[key],
                "best": key in oriented and oriented[key] == best[dataset],
                "mean_rank": mean_ranks.get(simulated, {}).get(label, np.nan),
                "published": published,
            }


def _rows(cells: list[dict[str, Any]], labels: list[str]) -> Iterator[list[str]]:
    for simulated in (False, True):
        origin = [cell for cell in cells if cell["simulated"] == simulated]
        for dataset, group in groupby(origin, itemgetter("dataset")):
            own = {cell["method"]: cell for cell in group}
            yield [marked(dataset, simulated), *(_text(own[label]) if label in own else "n/a" for label in labels)]
            if published := _known(own.values(), "published", 3):
                yield [f"{dataset}, published", *(published.get(label, "") for label in labels)]
        if len(mean_ranks := _known(origin, "mean_rank", 2)) > 1:
            best = min(mean_ranks.values(), key=float)
            shown = (Bold(best) if mean_ranks.get(label) == best else mean_ranks.get(label, "") for label in labels)
            yield [marked("Mean rank", simulated), *shown]


def _known(cells: Iterable[dict[str, Any]], column: str, decimals: int) -> dict[str, str]:
    return {cell["method"]: fixed(cell[column], decimals) for cell in cells if not np.isnan(cell[column])}


def _text(cell: dict[str, Any]) -> str:
    if not cell["repeats"]:
        return "failed"
    text = mean_and_sd(cell["mean"], cell["sd"]) + (f" ({cell['failed']} failed)" if cell["failed"] else "")
    return Bold(text) if cell["best"] else text


VIEW = View(tables=tables, contests=contests)
