"""What the views of the network systems share: a system beside its baselines, and the variants of one fit."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from fewlabel.report.formatting import fixed, listed, metric_name
from fewlabel.report.panel import Panel
from fewlabel.report.results import Results
from fewlabel.report.tables import Bold, Table


def without_variants(results: Results) -> Results:
    """The scores of the methods as they are configured."""
    return replace(results, scores=results.scores[results.scores["variant"] == ""])


def mean_scores(results: Results, setting: str, metric: str) -> pd.DataFrame:
    """(Method, variant) × datasets, averaged over repeats and label counts."""
    ok = results.ok[(results.ok["setting"] == setting) & (results.ok["metric"] == metric)]
    return ok.pivot_table("value", ["method", "variant"], "dataset", sort=False).rename(columns=results.dataset_name)


def systems_panel(results: Results, metric: str) -> Panel:
    """The transductive scores of the methods as they are configured, on all datasets."""
    ok = without_variants(results).ok
    return Panel("", "transductive", metric, ok[(ok["setting"] == "transductive") & (ok["metric"] == metric)])


def against_baselines(results: Results, metric: str) -> Iterator[str]:
    """For each dataset, which methods are above the experiment's first on the same splits. No test backs this."""
    system, panel = results.scores["method"].iloc[0], systems_panel(results, metric)
    for dataset, own in panel.scores.groupby("dataset", sort=False):
        # Scores that read the same are level.
        scores = replace(panel, scores=own).means().mean().dropna().map(fixed).astype(float)
        if system not in scores or len(scores) < 2:
            continue
        others = scores.drop(system).sort_values(ascending=False, kind="stable")
        above = others[others > scores[system]]
        verb = (
            "loses to"
            if len(above)
            else "is level with"
            if others.iloc[0] == scores[system]
            else "is above the best baseline,"
        )
        shown = listed(f"{name} ({fixed(value)})" for name, value in (above if len(above) else others[:1]).items())
        score = f"{metric_name(metric)} {fixed(scores[system])}"
        yield f"On {results.dataset_name(dataset)}, {system} ({score}) {verb} {shown}."


def variants_table(results: Results, measures: list[tuple[str, str]], caption: str) -> Iterator[Table]:
    """Variants × datasets, with a section for each (setting, metric)."""
    means = {measure: mean_scores(results, *measure).drop("", level="variant", errors="ignore") for measure in measures}
    if not (means := {measure: frame.dropna(how="all", axis=1) for measure, frame in means.items() if len(frame)}):
        return
    data = pd.concat(means, names=["setting", "metric"])
    sections = []
    for (setting, metric), frame in means.items():
        frame = frame.reindex(columns=data.columns).map(fixed).astype(float)
        rows = [[f"{method}, {variant}", *map(_cell, row, frame.max())] for (method, variant), row in frame.iterrows()]
        sections.append((metric_name(metric) + ("" if setting == "transductive" else f", {setting} nodes"), rows))
    yield Table("variants", caption, data.reset_index(), ["Variant", *data.columns], sections, folded=True)


def _cell(value: float, best: float) -> str:
    return "n/a" if pd.isna(value) else Bold(fixed(value)) if value == best else fixed(value)
