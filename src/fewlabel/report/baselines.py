"""What the views of the network systems share: a system beside its baselines, and the variants of one fit."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from fewlabel.report.results import Results
from fewlabel.report.tables import Bold, Table
from fewlabel.report.words import listed, metric_name


def without_variants(results: Results) -> Results:
    """The scores of the methods as they are configured."""
    return replace(results, scores=results.scores[results.scores["variant"] == ""])


def dataset_names(scores: pd.DataFrame) -> pd.Series:
    """Each row's dataset, marked if it is simulated."""
    return scores["dataset"].where(~scores["simulated"], scores["dataset"] + " (simulated)")


def mean_scores(results: Results, setting: str, metric: str) -> pd.DataFrame:
    """(Method, variant) × datasets, averaged over repeats and label counts."""
    ok = results.ok[(results.ok["setting"] == setting) & (results.ok["metric"] == metric)]
    return ok.assign(dataset=dataset_names(ok)).pivot_table("value", ["method", "variant"], "dataset", sort=False)


def against_baselines(results: Results, metric: str) -> Iterator[str]:
    """For each dataset, which methods beat the experiment's first. Scores that read the same tie."""
    system = results.scores["method"].iloc[0]
    for dataset, column in mean_scores(without_variants(results), "transductive", metric).items():
        scores = column.droplevel("variant").dropna().round(3).sort_values(ascending=False)
        if system not in scores or len(scores) < 2:
            continue
        others = scores.drop(system)
        winners = others[others > scores[system]]
        shown = listed(f"{name} ({value:.3f})" for name, value in (winners if len(winners) else others[:1]).items())
        verb = (
            "loses to"
            if len(winners)
            else "ties with"
            if others.iloc[0] == scores[system]
            else "beats the best baseline,"
        )
        yield f"On {dataset}, {system} ({metric_name(metric)} {scores[system]:.3f}) {verb} {shown}."


def variants_table(results: Results, measures: list[tuple[str, str]], caption: str) -> Iterator[Table]:
    """Variants × datasets, with a section for each (setting, metric)."""
    means = {measure: mean_scores(results, *measure).drop("", level="variant", errors="ignore") for measure in measures}
    if not (means := {measure: frame.dropna(how="all", axis=1) for measure, frame in means.items() if len(frame)}):
        return
    data = pd.concat(means, names=["setting", "metric"])
    sections = []
    for (setting, metric), frame in means.items():
        frame = frame.reindex(columns=data.columns).round(3)
        rows = [[f"{method}, {variant}", *map(_cell, row, frame.max())] for (method, variant), row in frame.iterrows()]
        sections.append((metric_name(metric) + ("" if setting == "transductive" else f", {setting} nodes"), rows))
    yield Table("variants", caption, data.reset_index(), ["Variant", *data.columns], sections, folded=True)


def _cell(value: float, best: float) -> str:
    return "n/a" if pd.isna(value) else Bold(f"{value:.3f}") if value == best else f"{value:.3f}"
